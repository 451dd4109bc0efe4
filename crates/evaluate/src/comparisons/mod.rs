//! Statistical tests: of a run's models, and of two tables against each other.

pub(crate) mod catalogue;
pub mod differ;
mod models;
pub(crate) mod rows;

use artifact::records::{Comparison, MeanRank, Model, Score, Task};
pub(crate) use catalogue::Procedure;
pub use catalogue::{Test, TestSettings};
pub(crate) use rows::{present, row};
use stats::metrics::Metric;

use self::rows::Numbers;
use crate::Run;
use crate::out_of_fold::OutOfFold;

/// One task's tests. McNemar's is always among them, and the corrected t wherever there are folds.
pub(crate) fn within_task(
    run: &Run,
    main: &OutOfFold,
    schemes: &[OutOfFold],
    metric: Metric,
) -> Vec<Comparison> {
    let defaults: &[_] = if main.design.folds.len() > 1 { &["mcnemar", "corrected-t"] } else { &["mcnemar"] };
    models::within_task(main, schemes, &chosen(run, defaults), metric, settings(run))
}

/// The paired tests on an external table, where one fit of each model is tested on rows that none has seen.
pub(crate) fn on_external_table(run: &Run, external: &OutOfFold, metric: Metric) -> Vec<Comparison> {
    let has_auc_test = external.design.positive.is_some() && external.task.group.is_none();
    let mut tests = chosen(run, if has_auc_test { &["mcnemar", "delong"] } else { &["mcnemar"] });
    tests.retain(|test| matches!(test.procedure, Procedure::Hits(_) | Procedure::DeLong));
    models::within_task(external, &[], &tests, metric, settings(run))
}

/// A collection's tests, from each model's score on each query. The paired t and Wilcoxon's always run.
pub(crate) fn by_query(run: &Run, task: &Task, scores: &Numbers, metric: Metric) -> Vec<Comparison> {
    models::by_query(&task.task, scores, &chosen(run, &["paired-t", "wilcoxon"]), metric, settings(run))
}

/// The tests over several tasks, from their scores in order of task. One task has none.
pub(crate) fn over_tasks(
    run: &Run,
    scores: &[Score],
    models: &[Model],
    metric: Metric,
) -> (Vec<Comparison>, Vec<MeanRank>) {
    if scores.iter().all(|score| score.task == scores[0].task) {
        return Default::default();
    }
    let tests = chosen(run, &["friedman", "iman-davenport", "nemenyi", "bonferroni-dunn"]);
    models::over_tasks(scores, models, &tests, metric, settings(run))
}

fn chosen(run: &Run, defaults: &[&str]) -> Vec<&'static Test> {
    let is_listed = |test: &Test| run.settings.evaluate.tests.iter().any(|name| name == test.name);
    Test::ALL.iter().filter(|test| defaults.contains(&test.name) || is_listed(test)).collect()
}

pub(crate) fn settings(run: &Run) -> TestSettings {
    let evaluate = &run.settings.evaluate;
    TestSettings { alpha: evaluate.alpha, rope: evaluate.rope, seed: run.seed().child("tests") }
}
