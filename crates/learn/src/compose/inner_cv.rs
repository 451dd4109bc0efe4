//! Cross-validation within the training rows: the one source of out-of-fold predictions for every wrapper.

use std::sync::OnceLock;

use numeric::Matrix;
use rayon::prelude::*;
use seed::Seed;
use stats::metrics::{Design, Fold, Metric, Predicted, Scorer};
use stats::ordered_folds::TrainTest;

use super::decision::Prediction;
use super::learner_model::{LearnerModel, Prepared, TrainedLearner};
use crate::grouping::{KeyGroup, group_by_key, in_order_of_index, take};
use crate::{Cache, Dataset, Error, Inputs, Result};

/// This many folds keep their preprocessed rows between calls whatever the memory. More do so only if they
/// fit.
const MIN_KEPT_FOLDS: usize = 10;
/// About how many copies of the table a fold keeps: the preprocessed rows, the standardised rows and the
/// ranks.
const COPIES_PER_FOLD: usize = 3;

/// A model that [`InnerCv`] can fit. [`Model`](super::Model) and [`LearnerModel`] are.
pub trait CrossValidate: Sync {
    /// The model as a learner, if nothing is wrapped around it. Such models share their work.
    fn as_learner(&self) -> Option<&LearnerModel>;

    /// Trains on the split's training rows, and predicts its test rows.
    fn fit_and_predict(
        &self,
        data: &Dataset,
        split: &TrainTest,
        seed: Seed,
        memory: usize,
    ) -> Result<Prediction>;
}

impl CrossValidate for LearnerModel {
    fn as_learner(&self) -> Option<&LearnerModel> {
        Some(self)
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

/// Fixed folds of some training rows, on which any number of models can be cross-validated.
///
/// The folds follow the dataset's [`Resampling`](crate::Resampling), and preprocessing is fitted again in
/// each. Work is kept from one call of [`Self::predict`] to the next, and never changes a result.
///
/// ```
/// use learn::compose::InnerCv;
/// use learn::{Dataset, Matrix, Model, Seed, catalogue};
///
/// let data = Dataset {
///     features: Matrix::from_fn(60, 1, |row, _| (row % 2 * 100 + row) as f64).into(),
///     labels: (0..60).map(|row| row % 2).collect(),
///     classes: vec!["even".into(), "odd".into()],
///     ..Dataset::default()
/// };
/// let training_rows: Vec<u32> = (0..50).collect();
/// let tree = Model::from(catalogue::preset("tree-coarse").expect("it is a preset").settings);
///
/// let mut cv = InnerCv::new(&data, &training_rows, 5, Seed::new(1), 1 << 20);
/// let out_of_fold = cv.predict(&[&tree]).remove(0)?;
/// assert_eq!(out_of_fold.predicted, cv.labels());
/// # Ok::<(), learn::Error>(())
/// ```
pub struct InnerCv {
    /// A copy of the training rows, so that no other row can be reached.
    data: Dataset,
    folds: Vec<InnerFold>,
    /// The tested rows, fold after fold, as rows of the caller's dataset.
    rows: Vec<u32>,
    /// Their classes.
    labels: Vec<u32>,
    design: OnceLock<Design>,
}

struct InnerFold {
    split: TrainTest,
    seed: Seed,
    /// This fold's share of the bytes for caches.
    memory: usize,
    keeps_workspace: bool,
    /// The workspace of the first preprocessing that was asked for. Most steps of a search share it.
    workspace: Option<Workspace>,
}

/// A fold's rows after one kind of preprocessing, and the work that learners have done on them.
struct Workspace {
    /// A model with that preprocessing.
    model: LearnerModel,
    prepared: Prepared,
    test: Inputs,
    cache: Cache,
}

impl InnerCv {
    /// Divides the given rows of `data` into up to `folds` folds, which share `memory` bytes for caches.
    pub fn new(data: &Dataset, rows: &[u32], folds: usize, seed: Seed, memory: usize) -> Self {
        let data = data.take_rows(rows);
        let splits = data.resampling.folds(&data.labels, folds, seed.child("folds"));
        Self::of_splits(data, rows, splits, seed, memory)
    }

    /// The same with a single split, which tests about `share` of the rows.
    pub fn with_holdout(data: &Dataset, rows: &[u32], share: f64, seed: Seed, memory: usize) -> Self {
        let data = data.take_rows(rows);
        let split = data.resampling.holdout(&data.labels, share, seed.child("folds"));
        Self::of_splits(data, rows, Vec::from_iter(split), seed, memory)
    }

    /// `data` is a copy of the caller's `rows`, and the splits are of that copy.
    fn of_splits(data: Dataset, rows: &[u32], splits: Vec<TrainTest>, seed: Seed, memory: usize) -> Self {
        let tested: Vec<u32> = splits.iter().flat_map(|split| &split.test).copied().collect();

        let bytes_per_fold = COPIES_PER_FOLD * size_of_val(data.features.values.values());
        let kept_folds = MIN_KEPT_FOLDS.max(memory / bytes_per_fold.max(1));
        let memory = memory / splits.len().max(1);
        let fold = |(index, split)| InnerFold {
            split,
            seed: seed.nth(index),
            memory,
            keeps_workspace: index < kept_folds,
            workspace: None,
        };
        Self {
            folds: splits.into_iter().enumerate().map(fold).collect(),
            rows: take(rows, &tested),
            labels: take(&data.labels, &tested),
            design: OnceLock::new(),
            data,
        }
    }

    /// The rows that get a prediction, in the order of the predictions. None comes twice. Splits by time or
    /// by blocks leave some training rows untested, such as the earliest.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// The training rows.
    pub(super) fn data(&self) -> &Dataset {
        &self.data
    }

    /// Trains a learner on the first split, and returns the fit with its predictions for that split's test rows.
    pub(super) fn fit_first_split(&mut self, learner: &LearnerModel) -> Result<(TrainedLearner, Prediction)> {
        self.folds[0].in_workspace(&self.data, learner, |Workspace { prepared, test, .. }| {
            let fit = prepared.fit(&learner.settings)?;
            fit.predict_inputs(test).map(|prediction| (fit, prediction))
        })?
    }

    /// The true class of each of [`Self::rows`].
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// Returns each model's out-of-fold predictions for [`Self::rows`], or its error on the first fold where
    /// it fails.
    ///
    /// Learners with the same preprocessing share their work, as in [`Prepared::fit_and_predict`]. All the
    /// predictions are in memory at once.
    pub fn predict<M: CrossValidate>(&mut self, models: &[&M]) -> Vec<Result<Prediction>> {
        if self.folds.is_empty() {
            let reason =
                "the training rows cannot be divided into folds; that takes two rows, subjects or times";
            return vec![Err(Error::Unfit(reason.into())); models.len()];
        }
        let data = &self.data;
        let by_fold: Vec<_> = self.folds.par_iter_mut().map(|fold| fold.predict(data, models)).collect();
        (0..models.len()).map(|model| concatenate(by_fold.iter().map(|fold| &fold[model]))).collect()
    }

    /// Scores out-of-fold predictions as the outer folds are scored. None if the metric is undefined for
    /// them. `probabilities` says whether their scores are probabilities.
    pub fn score(&self, prediction: &Prediction, probabilities: bool, metric: Metric) -> Option<f64> {
        let classes = if metric.uses_labels() { 0 } else { prediction.scores.columns() };
        let predicted = Predicted {
            labels: prediction.predicted.clone(),
            scores: (0..classes).map(|class| prediction.scores.column(class).collect()).collect(),
            probabilities,
        };
        Scorer::new(self.design.get_or_init(|| self.make_design()), &predicted).value(metric).ok()
    }

    /// Describes the folds to the metrics.
    fn make_design(&self) -> Design {
        let Dataset { labels, classes, positive, resampling, .. } = &self.data;
        let mut tested = Vec::new();
        let mut folds = Vec::new();
        for InnerFold { split, .. } in &self.folds {
            let mut priors = vec![0.0; classes.len()];
            for &row in &split.train {
                priors[labels[row as usize] as usize] += 1.0 / split.train.len() as f64;
            }
            folds.push(Fold { repeat: 0, range: tested.len()..tested.len() + split.test.len(), priors });
            tested.extend(&split.test);
        }
        Design::new(
            classes.len(),
            *positive,
            self.labels.clone(),
            tested,
            resampling.groups.as_deref(),
            folds,
        )
    }
}

impl InnerFold {
    /// Returns each model's predictions for this fold's test rows.
    fn predict<M: CrossValidate>(&mut self, data: &Dataset, models: &[&M]) -> Vec<Result<Prediction>> {
        let keys = models.iter().map(|model| model.as_learner().map(LearnerModel::preparation_key));
        let mut predictions = Vec::with_capacity(models.len());
        for KeyGroup { key, indices } in group_by_key(keys) {
            let members = indices.iter().map(|&index| models[index]);
            let answers = match key {
                Some(_) => {
                    let learners: Vec<&LearnerModel> = members.filter_map(M::as_learner).collect();
                    self.predict_together(data, &learners)
                        .unwrap_or_else(|error| vec![Err(error); learners.len()])
                }
                None => members
                    .map(|model| model.fit_and_predict(data, &self.split, self.seed, self.memory))
                    .collect(),
            };
            predictions.extend(indices.into_iter().zip(answers));
        }
        in_order_of_index(predictions)
    }

    /// Predicts with learners that share their preprocessing. It fails as a whole if the preprocessing does.
    fn predict_together(
        &mut self,
        data: &Dataset,
        learners: &[&LearnerModel],
    ) -> Result<Vec<Result<Prediction>>> {
        self.in_workspace(data, learners[0], |workspace| workspace.predict(learners))
    }

    /// Does some work on the rows after this learner's preprocessing.
    fn in_workspace<T>(
        &mut self,
        data: &Dataset,
        learner: &LearnerModel,
        work: impl FnOnce(&Workspace) -> T,
    ) -> Result<T> {
        progress::checkpoint();
        if let Some(kept) = self.workspace.as_ref().filter(|kept| kept.model.prepares_like(learner)) {
            return Ok(work(kept));
        }
        let prepared = learner.prepare(data, &self.split.train, self.seed, self.memory / 2)?;
        let test = prepared.preprocessor.apply(data.features.take_rows(&self.split.test));
        let workspace =
            Workspace { model: learner.clone(), prepared, test, cache: Cache::new(self.memory / 2) };
        let result = work(&workspace);
        if self.keeps_workspace && self.workspace.is_none() {
            self.workspace = Some(workspace);
        }
        Ok(result)
    }
}

impl Workspace {
    fn predict(&self, learners: &[&LearnerModel]) -> Vec<Result<Prediction>> {
        let settings: Vec<_> = learners.iter().map(|learner| &learner.settings).collect();
        self.prepared.fit_and_predict(&settings, &self.test, &self.cache)
    }
}

/// Joins one model's predictions, fold after fold.
fn concatenate<'a>(folds: impl Iterator<Item = &'a Result<Prediction>>) -> Result<Prediction> {
    let (mut scores, mut predicted) = (Vec::new(), Vec::new());
    let (mut classes, mut unconverged) = (0, None);
    for fold in folds {
        let fold = fold.as_ref().map_err(Error::clone)?;
        classes = fold.scores.columns();
        scores.extend_from_slice(fold.scores.values());
        predicted.extend_from_slice(&fold.predicted);
        unconverged = unconverged.or_else(|| fold.unconverged.clone());
    }
    Ok(Prediction { scores: Matrix::new(predicted.len(), classes, scores), predicted, unconverged })
}
