//! Boosted trees: each tree is grown on weights that stress the rows that the trees before it got wrong.
//!
//! `adaptive` has AdaBoost and RUSBoost, and `additive` has GentleBoost and LogitBoost. They follow MATLAB.

mod adaptive;
mod additive;
mod family;
mod round;
mod settings;
#[cfg(test)]
mod tests;

pub use family::BoostFit;
pub use settings::{Boost, BoostMethod};
