//! Statistical tests: of a run's models, of a table's own columns, and of two tables against each other.

mod analysis;
mod catalogue;
pub mod differ;
mod models;
mod rows;

pub(crate) use analysis::of_pipeline as analyses;
pub use analysis::{Analysed, analyse};
use artifact::Run;
use artifact::records::{Comparison, MeanRank, Model, Score};
use catalogue::Procedure;
pub use catalogue::{Settings, Test};
use error::{Error, Result};
use pipeline::Pipeline;
pub(crate) use rows::{present, row};
use stats::metrics::Metric;

use crate::out_of_fold::OutOfFold;

/// Refuses a test that does not exist, or that the design of the run cannot support.
pub(crate) fn check(pipeline: &Pipeline) -> Result<()> {
    for name in &pipeline.evaluate.tests {
        let fault = match Test::named(name)?.procedure {
            Procedure::Paired(_) if pipeline.ranks() => continue,
            _ if pipeline.ranks() => "does not pair queries; use `wilcoxon`, `sign` or `paired-permutation`",
            Procedure::Hits(_) | Procedure::DeLong | Procedure::Folds(_) => continue,
            Procedure::Ranks(_) | Procedure::Paired(_) if pipeline.tasks().len() > 1 => continue,
            Procedure::Ranks(_) | Procedure::Paired(_) => {
                "needs several tables, as the folds of one are not independent; use `corrected-t`"
            }
            _ => "works on a table's columns, not on models; use `bakeoff test`, or an [[evaluate.analysis]]",
        };
        return Err(Error::input(format!("the test `{name}` {fault}")));
    }
    pipeline.evaluate.analysis.iter().try_for_each(|analysis| analysis::check(pipeline, analysis))
}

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

/// A collection's tests, from each model's score on each query. The paired t and Wilcoxon's always run.
pub(crate) fn by_query(run: &Run, main: &OutOfFold, metric: Metric) -> Vec<Comparison> {
    models::by_query(main, &chosen(run, &["paired-t", "wilcoxon"]), metric, settings(run))
}

/// The tests over several tasks, from their scores in order of task. One task has none.
pub(crate) fn over_tasks(
    run: &Run,
    scores: &[&Score],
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
    let is_listed = |test: &Test| run.pipeline.evaluate.tests.iter().any(|name| name == test.name);
    Test::ALL.iter().filter(|test| defaults.contains(&test.name) || is_listed(test)).collect()
}

fn settings(run: &Run) -> Settings {
    let evaluate = &run.pipeline.evaluate;
    Settings { alpha: evaluate.alpha, rope: evaluate.rope, seed: run.seed().child("tests") }
}
