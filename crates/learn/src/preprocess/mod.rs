//! What is learned from the training rows before a learner sees them.
//!
//! [`Preprocess`] is the settings, and [`Preprocessor`] the fitted steps. In order, they code the levels of
//! categories, rescale columns of extreme magnitude, impute missing values, select predictors, standardise,
//! take principal components, and turn categories into indicators.

mod impute;
mod levels;
mod nearest;
pub(crate) mod patterns;
mod pca;
mod preprocessor;
mod rescale;
mod selection;
mod settings;
#[cfg(test)]
mod tests;
mod text;

pub use levels::MAX_LEVELS;
pub use preprocessor::{Meaning, Preprocessor};
pub use settings::{CategoryCoding, ClassWeights, FeatureRanking, Impute, Preprocess};
