//! A model of any kind, and the form in which it is recorded.

use seed::Seed;
use serde::Serialize;
use stats::ordered_folds::TrainTest;

use super::calibrated::CalibratedModel;
use super::decision::Prediction;
use super::inner_cv::CrossValidate;
use super::learner_model::LearnerModel;
use super::trained::Trained;
use super::tune::{TunedModel, Tuning};
use crate::default_set::{ENSEMBLE, ENSEMBLE_FACTS};
use crate::preprocess::Preprocess;
use crate::{Dataset, FamilyFacts, FamilyRole, LearnerSettings, Result, Shape};

/// Any model may take this much memory.
const ALWAYS_ALLOWED_BYTES: f64 = (1 << 30) as f64;
/// On a large table the presets take more, and a model may take this many times as much: 1,000 trees for 100.
const ALLOWED_MULTIPLE_OF_PRESETS: f64 = 10.0;

/// Anything that can be fitted to rows and then predict their classes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(into = "ModelRecord")]
pub enum Model {
    /// A learner with fixed settings and preprocessing.
    Learner(LearnerModel),
    /// A learner whose settings are chosen by cross-validation within the training rows.
    Tuned(TunedModel),
    /// A learner, or an ensemble of several, with calibrated probabilities.
    Calibrated(CalibratedModel),
}

impl Model {
    /// Trains on the given rows of `data`, with `memory` bytes for caches. No other row is read.
    pub fn fit(&self, data: &Dataset, rows: &[u32], seed: Seed, memory: usize) -> Result<Trained> {
        match self {
            Self::Learner(learner) => learner.fit(data, rows, seed, memory).map(Trained::Learner),
            Self::Tuned(tuned) => {
                let chosen = tuned.search(data, rows, seed, memory)?.model;
                chosen.fit(data, rows, seed, memory).map(Trained::Learner)
            }
            Self::Calibrated(calibrated) => {
                let fit = CalibratedModel::fit_together(&[calibrated], data, rows, seed, memory).remove(0)?;
                Ok(Trained::Calibrated(fit.trained))
            }
        }
    }

    /// Refuses a setting that is out of range.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Learner(learner) => learner.check(),
            Self::Tuned(tuned) => tuned.check(),
            Self::Calibrated(calibrated) => calibrated.check(),
        }
    }

    /// Refuses a weight or a cost for a class that is not among `classes`.
    pub fn check_classes(&self, classes: &[String]) -> Result<()> {
        self.learners().into_iter().try_for_each(|learner| learner.preprocess.check_classes(classes))
    }

    /// Refuses a subset that names a predictor beyond the number that there are.
    pub fn check_columns(&self, predictors: usize) -> Result<()> {
        let mut named =
            self.learners().into_iter().flat_map(|learner| learner.preprocess.subset.iter().flatten());
        match named.find(|&&column| column >= predictors) {
            Some(column) => Err(crate::Error::Setting(format!(
                "`subset` names predictor {column}, and they are numbered from 0 to {}; change it",
                predictors - 1
            ))),
            None => Ok(()),
        }
    }

    /// Estimates the seconds on one core for [`Self::fit`], inner fits included, and for scoring a quarter as
    /// many rows.
    pub fn cost(&self, shape: Shape) -> f64 {
        match self {
            Self::Learner(learner) => learner.cost(shape),
            Self::Tuned(tuned) => tuned.cost(shape),
            Self::Calibrated(calibrated) => calibrated.cost(shape),
        }
    }

    /// Estimates the bytes that [`Self::fit`] holds at its peak on one thread, beside copies of the table and
    /// caches.
    pub fn memory(&self, shape: Shape) -> f64 {
        match self {
            Self::Learner(learner) => learner.settings.memory(shape),
            Self::Tuned(tuned) => tuned.memory(shape),
            Self::Calibrated(calibrated) => calibrated.memory(shape),
        }
    }

    /// Returns [`Self::memory`] if the settings make it too large to start without being asked twice: more
    /// than 1 GiB, and more than ten times what the largest preset of the family takes on the same table.
    pub fn excessive_memory(&self, shape: Shape) -> Option<f64> {
        let bytes = Some(self.memory(shape)).filter(|&bytes| bytes > ALWAYS_ALLOWED_BYTES)?;
        let mut presets = LearnerSettings::presets();
        presets.retain(|preset| {
            self.learners().iter().any(|learner| learner.settings.family() == preset.settings.family())
        });
        let usual = presets.iter().map(|preset| preset.settings.memory(shape)).fold(shape.bytes(), f64::max);
        (bytes > ALLOWED_MULTIPLE_OF_PRESETS * usual).then_some(bytes)
    }

    /// Whether the scores are probabilities. Otherwise they are margins.
    pub fn gives_probabilities(&self) -> bool {
        match self {
            Self::Learner(learner) | Self::Tuned(TunedModel { learner, .. }) => {
                learner.settings.gives_probabilities()
            }
            Self::Calibrated(_) => true,
        }
    }

    /// The name of the model's family.
    pub fn family(&self) -> &'static str {
        match self.learners()[..] {
            [only] => only.settings.family(),
            _ => ENSEMBLE,
        }
    }

    /// What is true of the model's family on any table.
    pub fn facts(&self) -> FamilyFacts {
        match self.learners()[..] {
            [only] => only.settings.facts(),
            _ => ENSEMBLE_FACTS,
        }
    }

    /// The model, if it is calibrated. Such models share their members' work.
    pub fn as_calibrated(&self) -> Option<&CalibratedModel> {
        match self {
            Self::Calibrated(calibrated) => Some(calibrated),
            Self::Learner(_) | Self::Tuned(_) => None,
        }
    }

    /// Whether the model ignores the predictors.
    pub fn is_baseline(&self) -> bool {
        self.facts().role == FamilyRole::Baseline
    }

    /// The model as a learner, if nothing is wrapped around it. Only such models share work with others.
    pub fn as_learner(&self) -> Option<&LearnerModel> {
        match self {
            Self::Learner(learner) => Some(learner),
            Self::Tuned(_) | Self::Calibrated(_) => None,
        }
    }

    /// Whether both models are plain learners that one [`Prepared`](super::Prepared) serves.
    pub fn prepares_like(&self, other: &Self) -> bool {
        self.as_learner().zip(other.as_learner()).is_some_and(|(ours, theirs)| ours.prepares_like(theirs))
    }

    /// The learners within the model, whatever is wrapped around them.
    pub fn learners(&self) -> Vec<&LearnerModel> {
        match self {
            Self::Learner(learner) | Self::Tuned(TunedModel { learner, .. }) => vec![learner],
            Self::Calibrated(calibrated) => calibrated.members.iter().map(|member| &member.learner).collect(),
        }
    }

    /// The learners within the model, for changing.
    pub fn learners_mut(&mut self) -> Vec<&mut LearnerModel> {
        match self {
            Self::Learner(learner) | Self::Tuned(TunedModel { learner, .. }) => vec![learner],
            Self::Calibrated(calibrated) => {
                calibrated.members.iter_mut().map(|member| &mut member.learner).collect()
            }
        }
    }

    /// Whether fitting the model takes a hyperparameter search.
    pub fn is_tuned(&self) -> bool {
        match self {
            Self::Learner(_) => false,
            Self::Tuned(_) => true,
            Self::Calibrated(calibrated) => calibrated.members.iter().any(|member| member.tuning.is_some()),
        }
    }
}

impl CrossValidate for Model {
    fn as_learner(&self) -> Option<&LearnerModel> {
        Model::as_learner(self)
    }

    fn fit_and_predict(
        &self,
        data: &Dataset,
        split: &TrainTest,
        seed: Seed,
        memory: usize,
    ) -> Result<Prediction> {
        self.fit(data, &split.train, seed, memory)?.predict(data.features.take_rows(&split.test))
    }
}

impl From<LearnerModel> for Model {
    fn from(learner: LearnerModel) -> Self {
        Self::Learner(learner)
    }
}

impl From<LearnerSettings> for Model {
    /// Gives the learner the default preprocessing.
    fn from(settings: LearnerSettings) -> Self {
        Self::Learner(settings.into())
    }
}

/// A model as a run records it, in JSON. A wrapper is one more key beside those of the model inside it.
#[derive(Serialize)]
struct ModelRecord {
    /// Unset for an ensemble.
    settings: Option<LearnerSettings>,
    preprocess: Preprocess,
    tune: Option<Tuning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    calibrated: Option<CalibratedModel>,
}

impl From<Model> for ModelRecord {
    fn from(model: Model) -> Self {
        match model {
            Model::Learner(LearnerModel { settings, preprocess }) => {
                Self { settings: Some(settings), preprocess, tune: None, calibrated: None }
            }
            Model::Tuned(TunedModel { learner, tuning }) => {
                Self { tune: Some(tuning), ..Model::Learner(learner).into() }
            }
            Model::Calibrated(calibrated) => {
                let first = calibrated.members[0].clone();
                Self {
                    settings: (!calibrated.is_ensemble()).then_some(first.learner.settings),
                    preprocess: first.learner.preprocess,
                    tune: first.tuning,
                    calibrated: Some(calibrated),
                }
            }
        }
    }
}
