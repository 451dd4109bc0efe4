//! A fitted model of any kind, and the form in which it is saved.

use serde::{Deserialize, Serialize, Serializer};

use super::calibrated::TrainedCalibrated;
use super::decision::{ClassDecision, Prediction};
use super::learner_model::TrainedLearner;
use crate::preprocess::Preprocessor;
use crate::{Features, LearnerFit, Result};

/// A fitted [`Model`](super::Model).
///
/// It has a variant for each way of predicting. Tuning needs none: it leaves just the learner that it chose.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "SavedFields")]
#[allow(clippy::large_enum_variant, reason = "only a few fits are alive at a time")]
pub enum Trained {
    /// Fitted preprocessing and one fitted learner.
    Learner(TrainedLearner),
    /// Calibrated learners, their weights and a decision rule.
    Calibrated(TrainedCalibrated),
}

impl Trained {
    /// Predicts new rows.
    pub fn predict(&self, features: Features) -> Result<Prediction> {
        match self {
            Self::Learner(learner) => learner.predict(features),
            Self::Calibrated(calibrated) => calibrated.predict(&features),
        }
    }

    /// Whether the scores are probabilities. Otherwise they are margins.
    pub fn gives_probabilities(&self) -> bool {
        match self {
            Self::Learner(learner) => learner.probabilities,
            Self::Calibrated(_) => true,
        }
    }

    /// The probability from which a row is called positive, if a threshold decides.
    pub fn threshold(&self) -> Option<f64> {
        match self {
            Self::Learner(_) => None,
            Self::Calibrated(calibrated) => calibrated.threshold(),
        }
    }

    /// The fitted learners within it, for reading coefficients and trees.
    pub fn learners(&self) -> Vec<&TrainedLearner> {
        match self {
            Self::Learner(learner) => vec![learner],
            Self::Calibrated(calibrated) => {
                calibrated.members.iter().map(|member| &*member.learner).collect()
            }
        }
    }
}

/// A learner is saved as its bare fields, as in format 1. Any other variant is saved as a map of one
/// key, which is what `serialize_newtype_variant` writes, and read back through a field of that name in
/// `SavedFields`.
impl Serialize for Trained {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Learner(learner) => learner.serialize(serializer),
            Self::Calibrated(calibrated) => {
                serializer.serialize_newtype_variant("Trained", 1, "calibrated", calibrated)
            }
        }
    }
}

/// Every key that a saved [`Trained`] can have. Those that are present tell the variant. serde's `untagged`
/// would do the same by first copying the whole model, at 32 bytes for each number.
#[derive(Deserialize)]
struct SavedFields {
    preprocessor: Option<Preprocessor>,
    fit: Option<LearnerFit>,
    probabilities: Option<bool>,
    decision: Option<ClassDecision>,
    calibrated: Option<TrainedCalibrated>,
}

impl TryFrom<SavedFields> for Trained {
    type Error = &'static str;

    fn try_from(fields: SavedFields) -> Result<Self, Self::Error> {
        match fields {
            SavedFields {
                preprocessor: Some(preprocessor),
                fit: Some(fit),
                probabilities: Some(probabilities),
                decision: Some(decision),
                calibrated: None,
            } => Ok(Self::Learner(TrainedLearner { preprocessor, fit, probabilities, decision })),
            SavedFields { calibrated: Some(calibrated), .. } => Ok(Self::Calibrated(calibrated)),
            _ => Err("the fitted model is incomplete, or of a kind that this version does not know"),
        }
    }
}
