//! Stage 4 of bakeoff: metrics, intervals, tests and verdicts.

mod anti_learning;
mod comparisons;
mod curves;
mod descriptives;
mod flattened;
mod out_of_fold;
mod permutations;
mod published;
mod ranking;
mod schemes;
mod scores;
mod stress;
mod subgroups;
mod verdict;
mod wording;

use artifact::records::{self, ColumnRole, Model, Task};
use artifact::{MAIN, NONE, Output, Record, Run};
use error::{Error, Result, suggestion};
use pipeline::Pipeline;
use rayon::prelude::*;
use stats::metrics::Metric;
use stats::selection::Contest;

pub use crate::comparisons::{Analysed, Settings, Test, analyse, differ};
use crate::out_of_fold::{OutOfFold, Reader};
use crate::scores::Card;
use crate::verdict::Outcome;

pub fn run(run: &Run, output: &Output) -> Result<()> {
    check(&run.pipeline)?;
    let (tasks, models) = (run.read::<Task>()?, run.read::<Model>()?);
    let roles = run.read::<ColumnRole>()?;
    let analysed = comparisons::analyses(run, &tasks)?;
    let of_task = |task| match run.pipeline.ranks() {
        true => ranking::evaluate(run, output, task, &models),
        false => evaluate(run, task, &models, &roles),
    };
    let results = tasks.par_iter().map(of_task).collect::<Vec<_>>();
    let mut results = results.into_iter().collect::<Result<Vec<_>>>()?;

    let scores: Vec<_> = results.iter().flat_map(|task| &task.scores).collect();
    let (over_tasks, ranks) = comparisons::over_tasks(run, &scores, &models, ranking_metric(&run.pipeline)?);
    let within_tasks = take(&mut results, |task| &mut task.comparisons);
    let comparisons = within_tasks.chain(over_tasks).chain(analysed.comparisons).collect();
    let descriptives = take(&mut results, |task| &mut task.descriptives).chain(analysed.descriptives);
    let descriptives = descriptives::distinct(descriptives);

    let metrics = if run.pipeline.ranks() {
        [Metric::OF_QUERIES, ranking::ACCURACIES].concat()
    } else {
        Metric::ALL.into()
    };
    let metrics = metrics.iter().map(|metric| records::Metric {
        metric: metric.name.into(),
        label: metric.label.into(),
        higher_is_better: metric.higher_is_better(),
        percent: metric.percent,
    });
    let files = [
        file(output, comparisons),
        file(output, ranks),
        file(output, descriptives),
        file(output, metrics.collect()),
        file(output, published::compare(run, &tasks, &results)?),
        gather(output, &mut results, |task| &mut task.verdicts),
        gather(output, &mut results, |task| &mut task.leaderboard),
        gather(output, &mut results, |task| &mut task.scores),
        gather(output, &mut results, |task| &mut task.classes),
        gather(output, &mut results, |task| &mut task.schemes),
        gather(output, &mut results, |task| &mut task.confusion),
        gather(output, &mut results, |task| &mut task.curves),
        gather(output, &mut results, |task| &mut task.subgroups),
        gather(output, &mut results, |task| &mut task.findings),
        gather(output, &mut results, |task| &mut task.stress),
        gather(output, &mut results, |task| &mut task.diagnoses),
    ];
    files.into_par_iter().try_for_each(|write| write())
}

/// Refuses settings that this stage could not follow, so that no time is spent on the earlier ones.
pub fn check(pipeline: &Pipeline) -> Result<()> {
    ranking_metric(pipeline).and(comparisons::check(pipeline))
}

/// The metric that ranks a pipeline's models.
fn ranking_metric(pipeline: &Pipeline) -> Result<Metric> {
    metric_among(
        if pipeline.ranks() { Metric::OF_QUERIES } else { Metric::ALL },
        pipeline.evaluate.metric.as_deref(),
    )
}

/// Accuracy, unless another metric is named.
fn metric_named(name: Option<&str>) -> Result<Metric> {
    metric_among(Metric::ALL, name)
}

/// The first, unless another is named.
fn metric_among(metrics: &[Metric], name: Option<&str>) -> Result<Metric> {
    let Some(name) = name else { return Ok(metrics[0]) };
    metrics.iter().copied().find(|metric| metric.name == name).ok_or_else(|| {
        let cure = suggestion(name, metrics.iter().map(|metric| metric.name));
        Error::input(format!("there is no metric `{name}`; {cure}"))
    })
}

/// One task's rows of each file.
#[derive(Default)]
struct Results {
    verdicts: Vec<records::Verdict>,
    leaderboard: Vec<records::Standing>,
    scores: Vec<records::Score>,
    classes: Vec<records::ClassScore>,
    schemes: Vec<records::SchemeScore>,
    confusion: Vec<records::Confusion>,
    curves: Vec<records::CurvePoint>,
    subgroups: Vec<records::Subgroup>,
    findings: Vec<records::ScoreFinding>,
    comparisons: Vec<records::Comparison>,
    descriptives: Vec<records::Descriptive>,
    flattened: Vec<flattened::Flattened>,
    stress: Vec<records::Stress>,
    diagnoses: Vec<records::Diagnosis>,
}

fn evaluate(run: &Run, task: &Task, models: &[Model], roles: &[ColumnRole]) -> Result<Results> {
    let (metric, alpha) = (ranking_metric(&run.pipeline)?, run.pipeline.evaluate.alpha);
    let reader = Reader::new(run, task, models)?;
    let (schemes, descriptives) =
        rayon::join(|| reader.read(|fit| fit.variant == NONE), || descriptives::of_task(run, task, roles));
    let mut schemes = schemes?;
    let main: OutOfFold = match schemes.iter().position(|scheme| scheme.scheme == MAIN) {
        Some(place) => schemes.remove(place),
        None => return Err(Error::failed(format!("no model was trained on task `{}`", task.task))),
    };

    let contest = Contest::new(&main.design, metric, run.seed().child("verdict"));
    let cards = Card::all(&main, &contest);
    let outcome = Outcome::new(&main, &cards, &contest, metric, alpha)?;
    let scheme_scores: Vec<_> = schemes
        .iter()
        .flat_map(|scheme| [schemes::scores(scheme, alpha), schemes::best_fits(scheme, metric)].concat())
        .collect();
    let permutations = permutations::test(&reader, &main, metric)?;
    let leading = outcome.leading();

    let mut classes = scores::classes(&main, &cards);
    let ((curves, calibration), mut comparisons) = rayon::join(
        || curves::draw(&main, &leading),
        || comparisons::within_task(run, &main, &schemes, metric),
    );
    classes.extend(calibration);
    let flattened = flattened::tests(run, task, roles)?;
    let (differences, answer) = differ::test(run, &main, roles)?.unzip();
    comparisons.extend(differences.into_iter().flatten());
    comparisons.extend(flattened.iter().map(|test| test.comparison(task)));
    Ok(Results {
        verdicts: vec![outcome.record(&scheme_scores, permutations)],
        leaderboard: outcome.leaderboard(),
        scores: scores::overall(&main, &cards, alpha),
        classes,
        schemes: scheme_scores,
        confusion: scores::confusion(&main),
        curves,
        subgroups: subgroups::scores(run, &main, &leading)?,
        comparisons,
        descriptives: descriptives?,
        flattened,
        stress: stress::curves(&reader, &task.task, metric, |set| set)?,
        diagnoses: stress::diagnoses(&reader, task)?,
        findings: answer.into_iter().chain(anti_learning::find(run, &main, &cards)?).collect(),
    })
}

/// The writing of one file, so that all can be written at once.
type File<'a> = Box<dyn FnOnce() -> Result<()> + Send + 'a>;

fn file<'a, R: Record + Send + 'a>(output: &'a Output, rows: Vec<R>) -> File<'a> {
    Box::new(move || output.write(&rows))
}

/// A file of every task's rows of one kind.
fn gather<'a, R: Record + Send + 'a>(
    output: &'a Output,
    results: &mut [Results],
    rows: fn(&mut Results) -> &mut Vec<R>,
) -> File<'a> {
    file(output, take(results, rows).collect())
}

fn take<R>(results: &mut [Results], rows: fn(&mut Results) -> &mut Vec<R>) -> impl Iterator<Item = R> {
    results.iter_mut().flat_map(move |task| std::mem::take(rows(task)))
}
