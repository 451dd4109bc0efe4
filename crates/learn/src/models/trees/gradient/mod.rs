//! Gradient boosting (Friedman 2001) with histogram trees that are grown leaf by leaf, as in LightGBM (Ke and
//! others 2017). It takes missing values and categories as they are.
//!
//! The rows are binned once. In each round, `booster` works out the gradients and Hessians, `grow` fits a
//! tree to them, and `split` finds each leaf's best split in its histogram.

mod booster;
mod family;
mod fit;
mod grow;
mod settings;
mod split;
#[cfg(test)]
mod tests;

pub use fit::GradientFit;
pub use settings::GradientBoosting;
