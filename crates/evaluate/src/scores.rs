//! Every metric of every model on one scheme, whatever the kind of task.

use artifact::records::{self, SchemeScore, Status, Task};
use rayon::prelude::*;
use stats::metrics::{Confidence, Metric, Score, Scorer, Undefined, Units};

use crate::out_of_fold::{OutOfFold, Training};

/// The scores of a task's models.
pub(crate) struct Scoreboard<'a> {
    pub task: &'a Task,
    /// What the scores are means over.
    pub units: &'a Units,
    pub metrics: &'a [Metric],
    /// In the order of the catalogue.
    pub models: Vec<ModelScores<'a>>,
}

/// The scores of one model.
pub(crate) struct ModelScores<'a> {
    pub training: &'a Training<'a>,
    /// One for each of the board's metrics. None for a model without predictions.
    pub scores: Option<Vec<Result<Score, Undefined>>>,
}

/// The `value`, `low` and `high` columns of a score.
#[derive(Clone, Copy, Default)]
pub(crate) struct ScoreColumns {
    pub value: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl ScoreColumns {
    pub fn new(confidence: &Confidence, metric: Metric, score: Option<Score>) -> Self {
        let interval = score.and_then(|score| confidence.interval(metric, score));
        let (low, high) = interval.map(|[low, high]| (low, high)).unzip();
        Self { value: score.map(|score| score.value), low, high }
    }
}

impl<'a> Scoreboard<'a> {
    /// Scores predicted classes. `scorers` are those of [`OutOfFold::scorers`].
    pub fn of_rows(set: &'a OutOfFold, scorers: &[Option<Scorer>], metrics: &'a [Metric]) -> Self {
        let all_metrics = |scorer: &Scorer| metrics.iter().map(|&metric| scorer.score(metric)).collect();
        let models = set.models.par_iter().zip(scorers).map(|(model, scorer)| ModelScores {
            training: &model.training,
            scores: scorer.as_ref().map(all_metrics),
        });
        Self { task: set.task, units: &set.design.units, metrics, models: models.collect() }
    }

    pub fn model(&self, index: usize) -> &'a records::Model {
        self.models[index].training.model
    }

    pub fn name(&self, index: usize) -> &'a str {
        &self.model(index).model
    }

    /// A model's score, if it has one.
    pub fn score(&self, model: usize, metric: Metric) -> Option<Score> {
        self.attempt(model, metric)?.ok()
    }

    /// Why a model that has predictions has no score.
    pub fn why_undefined(&self, model: usize, metric: Metric) -> Option<Undefined> {
        self.attempt(model, metric)?.err()
    }

    fn attempt(&self, model: usize, metric: Metric) -> Option<Result<Score, Undefined>> {
        let index = self.metrics.iter().position(|&known| known == metric)?;
        Some(self.models[model].scores.as_ref()?[index])
    }

    /// The rows of `evaluate/scores.parquet`.
    pub fn records(&self, alpha: f64) -> Vec<records::Score> {
        let confidence = self.units.confidence(alpha);
        let mut rows = Vec::new();
        for (index, model) in self.models.iter().enumerate() {
            for &metric in self.metrics {
                let ScoreColumns { value, low, high } =
                    ScoreColumns::new(&confidence, metric, self.score(index, metric));
                let reason = match model.scores {
                    Some(_) => self.why_undefined(index, metric).map(|reason| reason.to_string()),
                    None => Some(why_unscored(model.training)),
                };
                let (task, model) = (self.task.task.clone(), self.name(index).into());
                rows.push(records::Score {
                    task,
                    model,
                    metric: metric.name.into(),
                    value,
                    low,
                    high,
                    reason,
                });
            }
        }
        rows
    }
}

/// The scores on a scheme beside `main`, such as an external test table.
pub(crate) fn of_scheme(set: &OutOfFold, metrics: &[Metric], alpha: f64) -> Vec<SchemeScore> {
    let in_scheme = |records::Score { task, model, metric, value, low, high, .. }| SchemeScore {
        task,
        scheme: set.scheme.clone(),
        model,
        metric,
        value,
        low,
        high,
    };
    Scoreboard::of_rows(set, &set.scorers(), metrics).records(alpha).into_iter().map(in_scheme).collect()
}

fn why_unscored(training: &Training) -> String {
    let what = if training.status == Status::Skipped { "the model was skipped" } else { "the model failed" };
    training.reason.as_ref().map_or_else(|| what.into(), |reason| format!("{what}: {reason}"))
}
