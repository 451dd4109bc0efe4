//! A fitted [`CalibratedModel`](super::CalibratedModel).

use std::sync::Arc;

use numeric::Matrix;
use serde::{Deserialize, Serialize};

use super::weights::add_weighted;
use crate::compose::TrainedLearner;
use crate::compose::calibration::Calibration;
use crate::compose::decision::{ClassDecision, Prediction};
use crate::preprocess::Preprocessor;
use crate::{Features, Inputs, LearnerSettings, Result};

/// Calibrated learners, their weights, and a decision rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainedCalibrated {
    /// Those with a weight above 0.
    pub members: Vec<TrainedMember>,
    /// Set for an ensemble: a mean of calibrated probabilities is too cautious, so it is calibrated again.
    pub(super) calibration: Option<Calibration>,
    pub(super) rule: FittedRule,
}

/// A fitted [`Member`](super::Member).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainedMember {
    /// The member's name.
    pub name: String,
    /// Its share of the blend.
    pub weight: f64,
    /// The settings that it was fitted with.
    pub settings: LearnerSettings,
    /// The fit. Models that were fitted together share it.
    pub learner: Arc<TrainedLearner>,
    pub(super) calibration: Calibration,
}

/// A [`DecisionRule`](super::DecisionRule), with what it needs from the training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum FittedRule {
    OfLearner,
    LeastCost(ClassDecision),
    Threshold { positive: u32, risk: f64 },
}

/// Some rows, and what has been worked out for them so far.
struct Scoring<'a> {
    features: &'a Features,
    inputs: Vec<(&'a Preprocessor, Inputs)>,
    /// With calibrated scores.
    predictions: Vec<(&'a TrainedMember, Prediction)>,
}

impl<'a> Scoring<'a> {
    fn predict(&mut self, member: &'a TrainedMember) -> Result<&Prediction> {
        let is_known = |(other, _): &(&TrainedMember, _)| Arc::ptr_eq(&other.learner, &member.learner);
        if let Some(index) = self.predictions.iter().position(is_known) {
            return Ok(&self.predictions[index].1);
        }
        let mut prediction = member.learner.predict_inputs(self.inputs(&member.learner.preprocessor))?;
        member.calibration.apply(&mut prediction.scores);
        Ok(&self.predictions.push_mut((member, prediction)).1)
    }

    fn inputs(&mut self, preprocessor: &'a Preprocessor) -> &Inputs {
        match self.inputs.iter().position(|(other, _)| *other == preprocessor) {
            Some(index) => &self.inputs[index].1,
            None => &self.inputs.push_mut((preprocessor, preprocessor.apply(self.features.clone()))).1,
        }
    }
}

impl TrainedCalibrated {
    /// Predicts new rows.
    pub fn predict(&self, features: &Features) -> Result<Prediction> {
        Self::predict_together(&[self], features).remove(0)
    }

    /// Predicts new rows with several models. A member that they share predicts once.
    pub fn predict_together(models: &[&Self], features: &Features) -> Vec<Result<Prediction>> {
        let mut scoring = Scoring { features, inputs: Vec::new(), predictions: Vec::new() };
        models.iter().map(|model| model.blend(&mut scoring)).collect()
    }

    fn blend<'a>(&'a self, scoring: &mut Scoring<'a>) -> Result<Prediction> {
        let Prediction { scores: first, predicted, mut unconverged } =
            scoring.predict(&self.members[0])?.clone();
        let mut scores = Matrix::zeros(first.rows(), first.columns());
        for member in &self.members {
            add_weighted(&mut scores, member.weight, &scoring.predict(member)?.scores);
        }
        if let Some(calibration) = &self.calibration {
            calibration.apply(&mut scores);
            // The members earned their weights as they are.
            unconverged = None;
        }
        let predicted = match &self.rule {
            FittedRule::OfLearner => predicted,
            FittedRule::LeastCost(decision) => decision.best_classes(&scores),
            &FittedRule::Threshold { positive, risk } => scores
                .column(positive as usize)
                .map(|p| if p >= risk { positive } else { 1 - positive })
                .collect(),
        };
        Ok(Prediction { scores, predicted, unconverged })
    }

    /// The probability from which a row is called positive, if a threshold decides.
    pub fn threshold(&self) -> Option<f64> {
        match self.rule {
            FittedRule::Threshold { risk, .. } => Some(risk),
            FittedRule::OfLearner | FittedRule::LeastCost(_) => None,
        }
    }
}
