//! Choosing a model's settings, and perhaps its predictors, by cross-validation within its training rows.

mod bayesian;
mod gaussian_process;
mod genetic;
mod objective;
mod search;
mod space;
mod spaces;

use objective::Objective;
use schemars::JsonSchema;
use seed::Seed;
use serde::{Deserialize, Serialize};
use space::Space;
pub use space::{Dimension, Domain};
pub use spaces::{TUNABLE, tuned};
use stats::metrics::Metric;

use crate::error::require;
use crate::{Dataset, Error, Learner, Model, Result, Settings, Shape};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tuning {
    pub search: Search,
    /// How many settings are tried, the model's own among them. The default is 30, or 200 for the
    /// genetic search.
    pub steps: Option<usize>,
    /// The folds within the training rows on which each is scored.
    pub folds: usize,
    /// The metric to improve.
    pub metric: String,
    /// The settings to vary. The default is the family's space.
    pub space: Option<Vec<Dimension>>,
    /// Search over subsets of the predictors too. It needs the genetic or the random search.
    pub features: bool,
    /// Of the genetic search: how many settings a generation has.
    pub population: usize,
    /// Of the genetic search: the chance that a child mixes two parents.
    pub crossover: f64,
    /// Of the genetic search: the chance that a gene is drawn anew.
    pub mutation: f64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            search: Search::Bayesian,
            steps: None,
            folds: 5,
            metric: Metric::ACCURACY.name.into(),
            space: None,
            features: false,
            population: 20,
            crossover: 0.8,
            mutation: 0.01,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Search {
    /// Expected improvement under a Gaussian process.
    Bayesian,
    Random,
    /// Ten values of each number, in random order.
    Grid,
    Genetic,
}

/// The outcome of a search.
pub struct Tuned {
    /// The chosen model, which needs no more tuning.
    pub model: Model,
    pub steps: Vec<Step>,
    /// The step of `model`. In a Bayesian search that is the best point, which may differ from the
    /// step with the least error.
    pub chosen: usize,
}

/// One setting that was tried.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub model: Model,
    /// 1 − the metric, or the metric itself where that is a loss. Unset if the fit failed.
    pub error: Option<f64>,
    /// The Gaussian process's estimate of the error at its best point so far.
    pub estimate: Option<f64>,
}

impl Tuning {
    /// Searches from `model`'s own settings. No row of `data` but `rows` is read.
    pub fn run(
        &self,
        model: &Model,
        data: &Dataset,
        rows: &[u32],
        seed: Seed,
        memory: usize,
    ) -> Result<Tuned> {
        let data = data.take_rows(rows);
        let shape =
            Shape { rows: rows.len(), columns: data.features.values.columns(), classes: data.classes.len() };
        let space = self.space_of(&model.settings, shape)?;
        let own = Model { tune: None, ..model.clone() };
        let seed = seed.child("tune");
        let objective = Objective::new(&data, self.folds, self.metric()?, seed, memory);

        let start = space.locate(&own.settings);
        let model_at =
            |point: &[f64]| if point == start { Ok(own.clone()) } else { space.model_at(point, &own) };
        let errors = |points: &[Vec<f64>]| {
            objective.errors(&points.iter().map(|point| model_at(point).ok()).collect::<Vec<_>>())
        };
        let history = search::minimise(self, &space, start.clone(), seed, errors);
        let chosen = history.chosen().unwrap_or(0);
        let steps = history.visits.into_iter().map(|visit| {
            Ok(Step { model: model_at(&visit.point)?, error: visit.error, estimate: visit.estimate })
        });
        let steps = steps.collect::<Result<Vec<_>>>()?;
        Ok(Tuned { model: steps[chosen].model.clone(), steps, chosen })
    }

    /// Refuses a setting that is out of range, and a space that does not fit the model.
    pub fn check(&self, model: &Model) -> Result<()> {
        require((1..=100_000).contains(&self.steps()), "tune.steps must be from 1 to 100000")?;
        require(
            self.search != Search::Bayesian || self.steps() <= 300,
            "a Bayesian search takes at most 300 steps",
        )?;
        require(self.folds >= 2, "tune.folds must be at least 2")?;
        require(self.population >= 2, "tune.population must be at least 2")?;
        require(
            [self.crossover, self.mutation].iter().all(|p| (0.0..=1.0).contains(p)),
            "tune.crossover and tune.mutation must be from 0 to 1",
        )?;
        require(
            !self.features || matches!(self.search, Search::Genetic | Search::Random),
            "tune.features needs the genetic or the random search",
        )?;
        let needs_probabilities = !self.metric()?.higher_is_better();
        require(
            !needs_probabilities || model.settings.gives_probabilities(),
            "a model that gives margins cannot be tuned for a loss",
        )?;
        self.space_of(&model.settings, Shape { rows: 100, columns: 10, classes: 2 })?.check(model)
    }

    /// How many fits a search makes, the last one included.
    pub fn fits(&self) -> usize {
        self.steps() * self.folds + 1
    }

    fn steps(&self) -> usize {
        self.steps.unwrap_or(if self.search == Search::Genetic { 200 } else { 30 })
    }

    fn metric(&self) -> Result<Metric> {
        Metric::named(&self.metric).ok_or_else(|| {
            Error::Setting(format!(
                "tune.metric is `{}`; name a metric, such as accuracy or auc",
                self.metric
            ))
        })
    }

    fn space_of(&self, settings: &Settings, shape: Shape) -> Result<Space> {
        let dimensions = self.space.clone().or_else(|| spaces::of(settings, shape));
        let dimensions = dimensions.ok_or_else(|| {
            Error::Setting(format!(
                "the family `{}` has no space of its own; give tune.space",
                settings.family()
            ))
        })?;
        Space::new(dimensions, if self.features { shape.columns } else { 0 })
    }
}

#[cfg(test)]
mod tests;
