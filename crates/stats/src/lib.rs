//! Metrics, hypothesis tests, resampling, and the selection behind the verdict. This crate touches no files.
//!
//! ```
//! let (before, after) = ([7.1, 6.4, 8.0, 5.9, 7.7], [6.2, 6.1, 7.1, 5.8, 6.9]);
//! let outcome = stats::paired_t(&before, &after, 0.05)?;
//! let (low, high) = outcome.effect.interval.unwrap();
//! assert!(outcome.p.value() < 0.05 && 0.0 < low && high < 1.1);
//! # Ok::<(), stats::Undefined>(())
//! ```

#![warn(missing_docs)]

pub mod bootstrap;
pub mod describe;
pub mod distribution;
pub mod folds;
mod hypothesis;
pub mod logistic;
pub mod metrics;
pub mod ordered_folds;
pub mod sample_size;
pub mod selection;

pub use distribution::P;
pub use hypothesis::*;
