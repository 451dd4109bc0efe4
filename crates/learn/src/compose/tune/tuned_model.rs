//! The wrapper that tunes a learner.

use seed::Seed;
use stats::metrics::Metric;

use super::search::{BatchObjective, SearchHistory, SearchState};
use super::settings::{SearchMethod, Tuning};
use super::space::SearchSpace;
use super::{bayesian, genetic};
use crate::compose::inner_cv::InnerCv;
use crate::compose::learner_model::LearnerModel;
use crate::error::require;
use crate::{Dataset, Error, Result, Shape};

/// How many values of each number a grid has.
const GRID_VALUES: u32 = 10;
/// This many settings are cross-validated at once. They share work, and all their predictions are in memory
/// together.
const BATCH: usize = 32;

/// A learner whose settings are chosen by cross-validation within its training rows, like scikit-learn's
/// `RandomizedSearchCV`.
#[derive(Clone, Debug, PartialEq)]
pub struct TunedModel {
    /// The learner that the search starts from. Its settings are the first to be tried.
    pub learner: LearnerModel,
    /// How to search.
    pub tuning: Tuning,
}

/// The outcome of a search.
#[derive(Clone)]
pub struct SearchResult {
    /// The chosen learner.
    pub model: LearnerModel,
    /// Every setting that was tried, in order.
    pub steps: Vec<SearchStep>,
    /// The index of `model` in `steps`. A Bayesian search chooses by its estimates, so this may differ from
    /// the step with the least error.
    pub chosen: usize,
}

/// One setting that was tried.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchStep {
    /// The learner with that setting.
    pub model: LearnerModel,
    /// 1 − the metric, or the metric itself where that is a loss. Unset if a fit failed.
    pub error: Option<f64>,
    /// In a Bayesian search, the Gaussian process's estimate of the error at its best point so far.
    pub estimate: Option<f64>,
}

impl TunedModel {
    /// Searches for the best settings on the given rows of `data`. No other row is read. If every setting
    /// fails, the learner's own is chosen.
    pub fn search(&self, data: &Dataset, rows: &[u32], seed: Seed, memory: usize) -> Result<SearchResult> {
        let shape =
            Shape { rows: rows.len(), columns: data.features.values.columns(), classes: data.classes.len() };
        let space = self.space(shape)?;
        let metric = self.tuning.metric()?;
        let seed = seed.child("tune");
        let mut cv = InnerCv::new(data, rows, self.tuning.folds, seed, memory);

        // The start is only the point nearest to the learner's own settings, but it stands for them exactly.
        let start = space.locate(&self.learner.settings);
        let model_at = |point: &[f64]| {
            if point == start { Ok(self.learner.clone()) } else { space.model_at(point, &self.learner) }
        };
        let mut objective = |points: &[Vec<f64>]| {
            let mut errors = Vec::with_capacity(points.len());
            for batch in points.chunks(BATCH) {
                let models: Vec<_> = batch.iter().map(|point| model_at(point).ok()).collect();
                errors.extend(cross_validated_errors(&mut cv, &models, metric));
            }
            errors
        };
        let history = minimise(&self.tuning, &space, start.clone(), seed, &mut objective);

        let chosen = history.chosen().unwrap_or(0);
        let mut steps = Vec::new();
        for trial in history.trials {
            steps.push(SearchStep {
                model: model_at(&trial.point)?,
                error: trial.error,
                estimate: trial.estimate,
            });
        }
        Ok(SearchResult { model: steps[chosen].model.clone(), steps, chosen })
    }

    /// Refuses a setting that is out of range, and a space that does not fit the learner.
    pub fn check(&self) -> Result<()> {
        self.learner.check()?;
        self.tuning.check()?;
        let needs_probabilities = !self.tuning.metric()?.higher_is_better;
        require(
            !needs_probabilities || self.learner.settings.gives_probabilities(),
            "a model that gives margins cannot be tuned for a loss",
        )?;
        // The shape only sets the ends of a family's own ranges, so any will do.
        let space = self.space(Shape { rows: 100, columns: 10, classes: 2 })?;
        space.corners().iter().try_for_each(|point| space.model_at(point, &self.learner)?.settings.check())
    }

    /// Estimates the seconds of the search and of the last fit.
    ///
    /// A step is taken to cost what the learner does or, in a space that the user gave, what a random point
    /// of it does on average, if that is more.
    pub(crate) fn cost(&self, shape: Shape) -> f64 {
        let samples = self.models_in_given_space(shape, SearchSpace::random_points);
        let total: f64 = samples.iter().map(|model| model.settings.cost(shape)).sum();
        let per_fit = self.learner.settings.cost(shape).max(total / samples.len().max(1) as f64);
        per_fit * (self.tuning.steps() as f64 * self.tuning.folds as f64 + 1.0)
    }

    /// Estimates the bytes of the folds' lists of rows, and of the largest fit: the learner's own, or one at
    /// a corner of a space that the user gave.
    pub(crate) fn memory(&self, shape: Shape) -> f64 {
        let corners = self.models_in_given_space(shape, SearchSpace::corners);
        let fits = corners.iter().chain([&self.learner]).map(|model| model.settings.memory(shape));
        let row_lists = 4.0 * shape.rows as f64 * self.tuning.folds.min(shape.rows) as f64;
        fits.fold(0.0, f64::max) + row_lists
    }

    /// Lists the learners at some points of the user's space. It is empty for a family's own space, whose
    /// ranges follow the size of the table.
    fn models_in_given_space(
        &self,
        shape: Shape,
        points: fn(&SearchSpace) -> Vec<Vec<f64>>,
    ) -> Vec<LearnerModel> {
        let Some(space) = self.tuning.space.as_ref().and_then(|_| self.space(shape).ok()) else {
            return Vec::new();
        };
        points(&space).iter().filter_map(|point| space.model_at(point, &self.learner).ok()).collect()
    }

    /// Returns the user's space, or else the family's own for a table of this shape.
    fn space(&self, shape: Shape) -> Result<SearchSpace> {
        let settings = &self.learner.settings;
        let Some(dimensions) = self.tuning.space.clone().or_else(|| settings.search_space(shape)) else {
            let family = settings.family();
            return Err(Error::Setting(format!(
                "the family `{family}` has no space of its own; give tune.space"
            )));
        };
        SearchSpace::new(dimensions, if self.tuning.features { shape.columns } else { 0 })
    }
}

/// Returns each model's out-of-fold error. It is None for a model that is missing, or that fails on a fold.
fn cross_validated_errors(
    cv: &mut InnerCv,
    models: &[Option<LearnerModel>],
    metric: Metric,
) -> Vec<Option<f64>> {
    let present: Vec<&LearnerModel> = models.iter().flatten().collect();
    let mut predictions = cv.predict(&present).into_iter();
    let error = |model: &Option<LearnerModel>| {
        let probabilities = model.as_ref()?.settings.gives_probabilities();
        let value = cv.score(&predictions.next()?.ok()?, probabilities, metric)?;
        Some(if metric.higher_is_better { 1.0 - value } else { value })
    };
    models.iter().map(error).collect()
}

/// Minimises `objective` over the space with the chosen method, beginning at `start`.
pub(super) fn minimise(
    tuning: &Tuning,
    space: &SearchSpace,
    start: Vec<f64>,
    seed: Seed,
    objective: &mut BatchObjective,
) -> SearchHistory {
    let mut state = SearchState::new(space, tuning.steps(), seed.child("search").rng(), objective);
    match tuning.search {
        SearchMethod::Random => state.try_random_points(start, tuning.steps(), None),
        SearchMethod::Grid => state.try_random_points(start, tuning.steps(), Some(GRID_VALUES)),
        SearchMethod::Bayesian => bayesian::search(&mut state, start),
        SearchMethod::Genetic => genetic::search(&mut state, start, tuning),
    }
    state.history
}
