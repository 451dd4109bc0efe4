//! Classifiers and fitted preprocessing. This crate touches no files.
//!
//! Settings and fits are different types: a [`Learner`] takes a [`Train`], which cannot reach
//! held-out rows, and returns a [`Classifier`].

pub mod bag;
pub mod boost;
pub mod catalogue;
mod dataset;
mod distinct;
mod error;
mod family;
pub mod knn;
mod learner;
pub mod linalg;
pub mod majority;
mod matrix;
mod model;
pub mod preprocess;
mod panel;
mod ranks;
mod scaler;
pub mod simd;
pub mod subspace;
pub mod svm;
mod train;
pub mod tree;

pub use dataset::{Dataset, Features};
pub use error::{Error, Result};
pub use family::{Fit, Settings};
pub use learner::{Classifier, Learner, Preset, Scored, Shape};
pub use matrix::{Matrix, argmax};
pub use model::{Model, Prediction, Prepared, Trained};
pub use scaler::Scaler;
pub use seed::Seed;
pub use train::{Inputs, Term, Train};
