//! Stage 4 of bakeoff: metrics, intervals, tests and verdicts.
//!
//! Each kind of task has a module that turns stored predictions into a `Scoreboard`: `classification` scores
//! rows, and `ranking` scores queries. The `verdict` and the `comparisons` work on either.

mod analysis;
mod classification;
mod comparisons;
mod metrics;
mod out_of_fold;
mod population;
mod ranking;
mod results;
mod scores;
mod stress;
mod studies;
mod units;
mod verdict;

use artifact::records::{Model, Task};
use artifact::{Output, StageRun};
use error::Result;
use pipeline::{EvaluateSettings, TaskKind};
use rayon::prelude::*;
use stats::metrics::Metric;

pub use crate::analysis::{Analysed, analyse};
pub use crate::comparisons::{Test, TestSettings, differ};
use crate::results::Results;

/// A run, as this stage sees it.
type Run<'a> = StageRun<'a, EvaluateSettings>;

/// How one kind of task is evaluated.
struct Evaluator {
    /// The metrics that can rank its models. The first is the default.
    ranking_metrics: &'static [Metric],
    /// The metrics that it reports beside those.
    other_metrics: &'static [Metric],
    /// Says why a test does not suit such tasks, given how many there are.
    refuse_test: fn(&Test, usize) -> Option<&'static str>,
    /// Scores and judges each task.
    evaluate: EvaluateTasks,
}

type EvaluateTasks = fn(&Run, &Output, &[Task], &[Model]) -> Result<Vec<Results>>;

impl Evaluator {
    fn of(kind: TaskKind) -> &'static Self {
        match kind {
            TaskKind::Classification => &classification::EVALUATOR,
            TaskKind::Ranking => &ranking::EVALUATOR,
        }
    }
}

/// Runs the stage.
pub fn run(run: &Run, output: &Output) -> Result<()> {
    let evaluator = Evaluator::of(run.settings.kind);
    let (tasks, models) = (run.read::<Task>()?, run.read::<Model>()?);
    let mut results = (evaluator.evaluate)(run, output, &tasks, &models)?;
    let published = studies::add_to(run, &tasks, &mut results)?;

    let mut all = Results::join(results);
    let (over_tasks, ranks) =
        comparisons::over_tasks(run, &all.scores, &models, metrics::common_metric(run, &all.verdicts)?);
    let analysed = analysis::of_pipeline(run, &tasks)?;
    all.comparisons.extend(over_tasks.into_iter().chain(analysed.comparisons));
    all.descriptives =
        analysis::descriptives::distinct(all.descriptives.into_iter().chain(analysed.descriptives));
    let metrics =
        evaluator.ranking_metrics.iter().chain(evaluator.other_metrics).map(metrics::record).collect();
    Results { ranks, published, metrics, ..all }.write(output)
}

/// Refuses settings that this stage could not follow, before any stage does work.
pub fn check(settings: &EvaluateSettings) -> Result<()> {
    let evaluator = Evaluator::of(settings.kind);
    metrics::among(evaluator.ranking_metrics, settings.evaluate.metric.as_deref())?;
    for name in &settings.evaluate.tests {
        if let Some(fault) = (evaluator.refuse_test)(Test::named(name)?, settings.tasks.len()) {
            return Err(error::Error::input(format!("the test `{name}` {fault}")));
        }
    }
    settings.evaluate.analysis.iter().try_for_each(|analysis| analysis::check(&settings.tasks, analysis))
}

/// Refuses settings that do not suit the data, after featurize and before any model is trained.
pub fn check_data(run: &Run) -> Result<()> {
    let tasks = run.read::<Task>()?;
    analysis::check_columns(run, &tasks)?;
    studies::check(run, &tasks)
}

/// Evaluates the tasks side by side. All are finished first, so that the error does not depend on the threads.
fn each_task(
    tasks: &[Task],
    evaluate: impl Fn(&Task) -> Result<Results> + Sync + Send,
) -> Result<Vec<Results>> {
    tasks.par_iter().map(evaluate).collect::<Vec<_>>().into_iter().collect()
}
