//! The wrapper that calibrates a learner, or blends several into an ensemble, and then decides on the class.
//!
//! One cross-validation within the training rows serves every step:
//!
//! 1. `validation` chooses each member's setting along its path, and calibrates its out-of-fold scores.
//! 2. `weights` blends the members.
//! 3. `fitting` trains the members that have weight on all rows, and sets the decision rule.

mod fitting;
#[cfg(test)]
mod tests;
mod trained;
mod validation;
mod weights;

pub use fitting::CalibratedFit;
use serde::{Deserialize, Serialize};
pub use trained::{TrainedCalibrated, TrainedMember};

use super::Model;
use super::learner_model::LearnerModel;
use super::threshold::Threshold;
use super::tune::{TunedModel, Tuning};
use crate::error::require;
use crate::{LearnerSettings, Result, Shape};

/// A model whose probabilities can be taken at their word, like scikit-learn's `CalibratedClassifierCV`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalibratedModel {
    /// One learner, or those that an ensemble may blend.
    pub members: Vec<Member>,
    /// How a class follows from the probabilities.
    pub rule: DecisionRule,
}

/// A learner within a [`CalibratedModel`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// The name under which an ensemble lists it.
    pub name: String,
    /// The learner and its preprocessing.
    pub learner: LearnerModel,
    /// Settings to use in place of the learner's own, from the most cautious to the most flexible. They are tried in
    /// order for as long as the log loss falls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<LearnerSettings>,
    /// A search that comes before all else.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<Tuning>,
}

/// How a [`CalibratedModel`] predicts a class.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DecisionRule {
    /// The class that its one learner predicts, whatever calibration does to the probabilities.
    OfLearner,
    /// The class with the least expected cost, which is the likeliest unless the preprocessing has class weights or
    /// costs. Those move the decision alone: the learners do not see them, so the probabilities stay risks.
    LeastCost,
    /// The positive class, where its probability reaches a threshold.
    Threshold(Threshold),
}

impl CalibratedModel {
    /// Calibrates a model under this rule. One that is calibrated already only changes its rule.
    pub fn of(model: &Model, name: &str, rule: DecisionRule) -> Self {
        let member = |learner: &LearnerModel, tuning: Option<&Tuning>| Member {
            name: name.into(),
            learner: learner.clone(),
            path: Vec::new(),
            tuning: tuning.cloned(),
        };
        let members = match model {
            Model::Learner(learner) => vec![member(learner, None)],
            Model::Tuned(TunedModel { learner, tuning }) => vec![member(learner, Some(tuning))],
            Model::Calibrated(calibrated) => calibrated.members.clone(),
        };
        Self { members, rule }
    }

    /// Whether it blends several learners.
    pub fn is_ensemble(&self) -> bool {
        self.members.len() > 1
    }

    pub(super) fn check(&self) -> Result<()> {
        require(!self.members.is_empty(), "a calibrated model needs a learner")?;
        require(
            !self.is_ensemble() || self.rule != DecisionRule::OfLearner,
            "an ensemble has no one learner whose classes it could keep",
        )?;
        self.members.iter().try_for_each(|member| {
            member.path.iter().try_for_each(LearnerSettings::check)?;
            member.uncalibrated().check()
        })
    }

    pub(super) fn cost(&self, shape: Shape) -> f64 {
        self.members.iter().map(|member| member.cost(shape)).sum()
    }

    pub(super) fn memory(&self, shape: Shape) -> f64 {
        self.members.iter().map(|member| member.uncalibrated().memory(shape)).sum()
    }
}

impl Member {
    /// Estimates the seconds of its validation and its fit. A path is taken to cost two of the learner's fits.
    pub fn cost(&self, shape: Shape) -> f64 {
        let inner_fits = validation::inner_fits(shape.rows) * if self.path.is_empty() { 1.0 } else { 2.0 };
        self.uncalibrated().cost(shape) + inner_fits * self.learner.cost(shape)
    }

    fn uncalibrated(&self) -> Model {
        match self.tuning.clone() {
            Some(tuning) => Model::Tuned(TunedModel { learner: self.learner.clone(), tuning }),
            None => Model::Learner(self.learner.clone()),
        }
    }
}
