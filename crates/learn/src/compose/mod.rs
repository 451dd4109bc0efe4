//! Whole models, from raw rows to predicted classes, and the ways to build one model from another.
//!
//! * A [`LearnerModel`] is preprocessing, a learner and a decision rule.
//! * A *wrapper* learns something more about a model by cross-validation within the training rows, as
//!   [`tune::TunedModel`] learns its settings, and [`CalibratedModel`] its probabilities, its threshold or an
//!   ensemble's weights. Every wrapper gets its out-of-fold predictions from [`InnerCv`].
//! * [`Model`] is any of these, and [`Trained`] is the result of fitting one.
//!
//! # Adding a wrapper
//!
//! Give it a file here with its settings and what it learns from out-of-fold predictions. Then add a variant
//! to [`Model`], with the inner model in a `Box`, and one to [`Trained`] if anything is left to do at
//! prediction time. The compiler lists the matches to extend. No family changes, and [`InnerCv`] already
//! takes any [`Model`].

mod calibrated;
mod calibration;
mod decision;
mod inner_cv;
mod learner_model;
mod model;
#[cfg(test)]
mod tests;
mod threshold;
mod trained;
pub mod tune;

pub use calibrated::{
    CalibratedFit, CalibratedModel, DecisionRule, Member, TrainedCalibrated, TrainedMember,
};
pub use calibration::Calibration;
pub use decision::Prediction;
pub use inner_cv::{CrossValidate, InnerCv};
pub use learner_model::{LearnerModel, Prepared, TrainedLearner};
pub use model::Model;
pub use threshold::Threshold;
pub use trained::Trained;
