//! Classifiers, fitted preprocessing and tuning. This crate touches no files.
//!
//! # Overview
//!
//! A [`Model`] says what to fit. [`Model::fit`] takes a [`Dataset`] and the rows to train on, and returns a
//! [`Trained`] model, which predicts new rows. The simplest model is a [`LearnerModel`]:
//! [preprocessing](preprocess) and then one learner, as in a scikit-learn `Pipeline`. [`compose`] builds
//! larger models around it.
//!
//! The learners are in [`models`], a folder for each family, and [`catalogue`] lists their named presets.
//! Settings and fits are different types: a [`Learner`] takes a [`TrainingSet`], which cannot reach held-out
//! rows, and returns a [`Classifier`].
//!
//! Whatever holds rows out within the training rows, such as tuning or early stopping, follows the dataset's
//! [`Resampling`], so it respects subjects and time as the outer splits do.
//!
//! One seed gives one result, whatever the number of threads, the memory, and the other models that are
//! fitted at the same time.
//!
//! # Example
//!
//! ```
//! use learn::{Dataset, Matrix, Model, Seed, catalogue};
//!
//! // One predictor. The class changes at 20.
//! let data = Dataset {
//!     features: Matrix::from_fn(40, 1, |row, _| row as f64).into(),
//!     labels: (0..40).map(|row| u32::from(row >= 20)).collect(),
//!     classes: vec!["low".into(), "high".into()],
//!     ..Dataset::default()
//! };
//! let even_rows: Vec<u32> = (0..40).step_by(2).collect();
//!
//! let model = Model::from(catalogue::preset("logistic").expect("it is a preset").settings);
//! let trained = model.fit(&data, &even_rows, Seed::new(1), 1 << 20)?;
//!
//! let prediction = trained.predict(Matrix::from_rows(&[[3.0], [35.0]]).into())?;
//! assert_eq!(prediction.predicted, [0, 1]);
//! # Ok::<(), learn::Error>(())
//! ```

#![warn(missing_docs)]

mod cache;
pub mod catalogue;
pub mod compose;
mod data;
pub mod default_set;
mod error;
mod grouping;
mod learner;
pub mod models;
pub mod preprocess;
pub mod search_space;
#[cfg(test)]
mod testing;

pub use cache::Cache;
pub use compose::{LearnerModel, Model, Prediction, Prepared, Trained, TrainedLearner};
pub use data::dataset::{Dataset, Features, TextColumn};
pub use data::inputs::{Inputs, Term};
pub use data::resampling::{Resampling, RowOrder};
pub use data::scaler::Scaler;
pub use data::sequences::Sequences;
pub use data::shape::Shape;
pub use data::training_set::TrainingSet;
pub use error::{Error, Result};
pub use learner::{Classifier, DefaultSearch, FamilyFacts, FamilyRole, Learner, LearnerScores, Preset};
pub use models::{LearnerFit, LearnerSettings};
pub use numeric::{Matrix, argmax};
pub use seed::Seed;
