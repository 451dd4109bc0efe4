//! The settings of a hyperparameter search.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use stats::metrics::Metric;

use crate::error::require;
use crate::search_space::Dimension;
use crate::{Error, Result};

/// The most settings that a search may try, and so the largest population that it could use.
const MAX_STEPS: usize = 100_000;
/// Each step fits a Gaussian process, in time cubic in the number of steps.
const MAX_BAYESIAN_STEPS: usize = 300;

/// The settings of a hyperparameter search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tuning {
    /// How the next settings to try are chosen.
    pub search: SearchMethod,
    /// How many settings are tried, the model's own among them. The default is 30, or 200 for the genetic
    /// search.
    pub steps: Option<usize>,
    /// The number of folds within the training rows on which each is scored.
    pub folds: usize,
    /// The metric to improve.
    pub metric: String,
    /// The settings to vary. The default is the family's space.
    pub space: Option<Vec<Dimension>>,
    /// Search over subsets of the predictors too. It needs the genetic or the random search.
    pub features: bool,
    /// For the genetic search: how many settings a generation has.
    pub population: usize,
    /// For the genetic search: the probability that a child mixes two parents.
    pub crossover: f64,
    /// For the genetic search: the probability that a gene is drawn anew.
    pub mutation: f64,
}

/// How a search chooses the next settings to try.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SearchMethod {
    /// Expected improvement under a Gaussian process.
    Bayesian,
    /// Distinct random settings.
    Random,
    /// Ten values of each number, in random order.
    Grid,
    /// A genetic algorithm.
    Genetic,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            search: SearchMethod::Bayesian,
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

impl Tuning {
    /// Refuses a setting that is out of range for any model.
    pub(super) fn check(&self) -> Result<()> {
        require(
            (1..=MAX_STEPS).contains(&self.steps()),
            &format!("tune.steps must be from 1 to {MAX_STEPS}"),
        )?;
        require(
            self.search != SearchMethod::Bayesian || self.steps() <= MAX_BAYESIAN_STEPS,
            &format!("a Bayesian search takes at most {MAX_BAYESIAN_STEPS} steps"),
        )?;
        require(self.folds >= 2, "tune.folds must be at least 2")?;
        require(
            (2..=MAX_STEPS).contains(&self.population),
            &format!("tune.population must be from 2 to {MAX_STEPS}"),
        )?;
        require(
            [self.crossover, self.mutation].iter().all(|probability| (0.0..=1.0).contains(probability)),
            "tune.crossover and tune.mutation must be from 0 to 1",
        )?;
        require(
            !self.features || matches!(self.search, SearchMethod::Genetic | SearchMethod::Random),
            "tune.features needs the genetic or the random search",
        )
    }

    /// The most settings to try.
    pub(super) fn steps(&self) -> usize {
        self.steps.unwrap_or(if self.search == SearchMethod::Genetic { 200 } else { 30 })
    }

    /// Looks the metric up by its name.
    pub(super) fn metric(&self) -> Result<Metric> {
        Metric::named(&self.metric).ok_or_else(|| {
            Error::Setting(format!(
                "tune.metric is `{}`; name a metric, such as accuracy or auc",
                self.metric
            ))
        })
    }
}
