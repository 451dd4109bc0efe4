//! Hyperparameter search: choosing a learner's settings, and perhaps its predictors, by cross-validation
//! within its training rows.
//!
//! `space` maps settings to points of the unit cube. The searches in `search`, `bayesian` and `genetic` know
//! only such points and their errors, and [`TunedModel`] gets those errors from [`InnerCv`](super::InnerCv).

mod bayesian;
mod gaussian_process;
mod genetic;
mod search;
mod settings;
mod space;
#[cfg(test)]
mod tests;
mod tuned_model;

pub use settings::{SearchMethod, Tuning};
pub use tuned_model::{SearchResult, SearchStep, TunedModel};
