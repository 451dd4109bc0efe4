//! The simplest whole model: preprocessing, one learner and a decision rule.

use rand::seq::SliceRandom;
use seed::Seed;
use serde::{Deserialize, Serialize};

use super::decision::{ClassDecision, Prediction};
use crate::grouping::{count_by_id, take};
use crate::models::baseline::MajorityFit;
use crate::preprocess::{Preprocess, Preprocessor, patterns};
use crate::{
    Cache, Dataset, Error, Features, Inputs, LearnerFit, LearnerScores, LearnerSettings, Result, Shape,
    TrainingSet,
};

/// A learner with its preprocessing: everything that decides a fit, apart from the rows and the seed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LearnerModel {
    /// The learner.
    pub settings: LearnerSettings,
    /// What is done to the rows before the learner sees them, and the weights and costs of the classes.
    pub preprocess: Preprocess,
}

/// All that [`LearnerModel::prepare`] reads of a model. Models with equal keys can share one [`Prepared`].
#[derive(PartialEq)]
pub(super) struct PreparationKey<'a> {
    preprocess: &'a Preprocess,
    takes_costs_as_weights: bool,
    reads_sequences: bool,
}

impl From<LearnerSettings> for LearnerModel {
    /// Gives the learner the default preprocessing.
    fn from(settings: LearnerSettings) -> Self {
        Self { settings, preprocess: Preprocess::default() }
    }
}

impl LearnerModel {
    /// Refuses a setting that is out of range.
    pub fn check(&self) -> Result<()> {
        self.settings.check()?;
        self.preprocess.check()
    }

    /// Estimates the seconds of one fit, as [`Learner::cost`](crate::Learner::cost) defines them, with those of the
    /// preprocessing that grows faster than the table.
    pub fn cost(&self, shape: Shape) -> f64 {
        let columns = self.preprocess.top.map_or(shape.columns, |top| top.min(shape.columns));
        self.preprocess.cost(shape) + self.settings.cost(Shape { columns, ..shape })
    }

    /// Trains on the given rows of `data`, with `memory` bytes for caches. No other row is read.
    pub fn fit(&self, data: &Dataset, rows: &[u32], seed: Seed, memory: usize) -> Result<TrainedLearner> {
        self.prepare(data, rows, seed, memory)?.fit(&self.settings)
    }

    /// Does the part of [`Self::fit`] that comes before the learner.
    pub fn prepare(&self, data: &Dataset, rows: &[u32], seed: Seed, memory: usize) -> Result<Prepared> {
        self.preprocess.check()?;
        if rows.is_empty() {
            return Err(Error::Unfit("there are no training rows".into()));
        }
        // Learners settle ties by row order, and a file sorted by class must not sway them.
        let mut rows = rows.to_vec();
        rows.shuffle(&mut seed.child("row order").rng());
        let Dataset { mut features, mut labels, classes, mut resampling, .. } = data.take_rows(&rows);
        if !self.settings.reads_sequences() {
            features.sequences = None;
        }
        let present = renumber_classes(&mut labels, classes.len());

        let (preprocessor, mut inputs) =
            Preprocessor::fit(&self.preprocess, features, &labels, &resampling, seed);
        let terms = preprocessor.terms();
        if let Some(share) = self.preprocess.reduce {
            let kept = patterns::reduced(&inputs.dense, &terms, &labels, share);
            inputs = inputs.take_rows(&kept);
            labels = take(&labels, &kept);
            resampling = resampling.take_rows(&kept);
        }
        if let Some(deviations) = self.preprocess.noise {
            patterns::add_noise(&mut inputs, &terms, deviations, seed.child("noise"));
        }

        let mut train = TrainingSet::new(inputs, labels, seed);
        train.terms = terms;
        train.levels = preprocessor.levels();
        train.resampling = resampling;
        train.memory = memory;

        let mut costs = self.preprocess.cost_matrix(&classes)?;
        let costs_as_weights = costs.take_if(|_| self.takes_costs_as_weights());
        train.class_weights = self.preprocess.class_weights(
            &classes,
            &present,
            &train.class_counts(),
            costs_as_weights.as_ref(),
        );
        Ok(Prepared {
            preprocessor,
            train,
            decision: ClassDecision { classes: classes.len(), present, costs },
        })
    }

    /// Whether one [`Prepared`] serves both models.
    pub fn prepares_like(&self, other: &Self) -> bool {
        self.preparation_key() == other.preparation_key()
    }

    pub(super) fn preparation_key(&self) -> PreparationKey<'_> {
        PreparationKey {
            preprocess: &self.preprocess,
            takes_costs_as_weights: self.takes_costs_as_weights(),
            reads_sequences: self.settings.reads_sequences(),
        }
    }

    /// Margins give no expected cost, so a learner that gives them takes the costs as class weights.
    fn takes_costs_as_weights(&self) -> bool {
        !self.preprocess.costs.is_empty() && !self.settings.gives_probabilities()
    }
}

/// Numbers the classes that occur from 0, and returns their old numbers.
fn renumber_classes(labels: &mut [u32], classes: usize) -> Vec<u32> {
    let counts = count_by_id(labels, classes);
    let present: Vec<u32> = (0..classes as u32).filter(|&class| counts[class as usize] > 0).collect();
    for class in labels {
        *class = present.partition_point(|other| other < class) as u32;
    }
    present
}

/// Training rows after preprocessing, ready for any number of learners.
pub struct Prepared {
    /// The preprocessing that was fitted to the rows. Test rows go through it too.
    pub preprocessor: Preprocessor,
    /// The preprocessed rows.
    pub train: TrainingSet,
    decision: ClassDecision,
}

impl Prepared {
    /// Fits one learner.
    pub fn fit(&self, settings: &LearnerSettings) -> Result<TrainedLearner> {
        settings.check()?;
        let fit = match self.trivial_fit() {
            Some(fit) => fit,
            None => settings.fit(&self.train)?,
        };
        Ok(TrainedLearner {
            preprocessor: self.preprocessor.clone(),
            fit,
            probabilities: settings.gives_probabilities(),
            decision: self.decision.clone(),
        })
    }

    /// Fits several learners and predicts the preprocessed rows `test` with each. They share what work they
    /// can, and each gets exactly what [`Self::fit`] and [`TrainedLearner::predict_inputs`] would give it.
    pub fn fit_and_predict(
        &self,
        models: &[&LearnerSettings],
        test: &Inputs,
        cache: &Cache,
    ) -> Vec<Result<Prediction>> {
        let scored = match self.trivial_fit() {
            Some(fit) => vec![Ok(LearnerScores::of(&fit, test)); models.len()],
            None => LearnerSettings::fit_and_score(models, &self.train, test, cache),
        };
        let scored = scored.into_iter().zip(models);
        scored.map(|(scored, model)| self.decision.decide(scored?, model.gives_probabilities())).collect()
    }

    /// Returns the class shares where nothing else can be learned: with one class, or with no predictor.
    fn trivial_fit(&self) -> Option<LearnerFit> {
        let has_predictors = self.train.x().columns() > 0 || self.train.inputs.sequences.is_some();
        let is_trivial = self.train.classes < 2 || !has_predictors;
        is_trivial.then(|| LearnerFit::Majority(MajorityFit { priors: self.train.priors() }))
    }
}

/// A fitted [`LearnerModel`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainedLearner {
    /// The fitted preprocessing.
    pub preprocessor: Preprocessor,
    /// The fitted learner.
    pub fit: LearnerFit,
    /// Whether the scores are probabilities. Otherwise they are margins.
    pub probabilities: bool,
    pub(super) decision: ClassDecision,
}

impl TrainedLearner {
    /// Predicts new rows.
    pub fn predict(&self, features: Features) -> Result<Prediction> {
        self.predict_inputs(&self.preprocessor.apply(features))
    }

    /// Predicts rows that have been through the preprocessor.
    pub fn predict_inputs(&self, inputs: &Inputs) -> Result<Prediction> {
        self.decision.decide(LearnerScores::of(&self.fit, inputs), self.probabilities)
    }

    /// The dataset's class for each class of [`Self::fit`], which knows only those that had training rows.
    pub fn classes(&self) -> &[u32] {
        &self.decision.present
    }
}
