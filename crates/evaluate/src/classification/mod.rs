//! Evaluating a table's task: every metric of the predicted classes, the verdict, and what explains it.

mod anti_learning;
mod classes;
mod curves;
mod details;
mod drift;
mod feature_sets;
mod learning_curve;
mod permutations;
mod subgroups;

use artifact::records::{ColumnRole, Model, ModelRole, SchemeScore, Task};
use artifact::{EXTERNAL, MAIN, NONE, Output};
use error::{Error, Result};
use frame::groups::by_key;
use rayon::prelude::*;
use stats::metrics::{Metric, Scorer, rare_class};
use stats::selection::{Contestant, Selection};

use crate::analysis::descriptives;
use crate::comparisons::{self, Procedure, differ};
use crate::metrics::named_metric;
use crate::out_of_fold::{OutOfFold, Reader};
use crate::population::{Population, characteristics, odds_ratios, sample_size};
use crate::scores::{self, ScoreColumns, Scoreboard};
use crate::verdict::{Context, External, Judgement};
use crate::{Evaluator, Results, Run, Test, each_task, stress, units};

pub(crate) const EVALUATOR: Evaluator =
    Evaluator { ranking_metrics: Metric::ALL, other_metrics: &[], refuse_test, evaluate: evaluate_all };

fn refuse_test(test: &Test, tasks: usize) -> Option<&'static str> {
    match test.procedure {
        Procedure::Hits(_) | Procedure::DeLong | Procedure::Folds(_) => None,
        Procedure::Ranks(_) | Procedure::Paired(_) => (tasks == 1)
            .then_some("needs several tables, as the folds of one are not independent; use `corrected-t`"),
        _ => {
            Some("works on a table's columns, not on models; use `bakeoff test`, or an [[evaluate.analysis]]")
        }
    }
}

fn evaluate_all(run: &Run, _: &Output, tasks: &[Task], models: &[Model]) -> Result<Vec<Results>> {
    let roles = by_key(run.read::<ColumnRole>()?, |role| role.task.clone());
    each_task(tasks, |task| evaluate(run, task, models, &roles[&task.task]))
}

fn evaluate(run: &Run, task: &Task, models: &[Model], roles: &[ColumnRole]) -> Result<Results> {
    let (alpha, margin) = (run.settings.evaluate.alpha, run.settings.evaluate.rope);
    let reader = Reader::new(run, task, models)?;
    let (schemes, population) =
        rayon::join(|| reader.read(|fit| fit.variant == NONE), || Population::read(run, task, roles));
    let (mut schemes, population) = (schemes?, population?);
    let main = schemes.extract_if(.., |set| set.scheme == MAIN).next();
    let main = main.ok_or_else(|| Error::failed(format!("no model was trained on task `{}`", task.task)))?;

    let scorers = main.scorers();
    let board = Scoreboard::of_rows(&main, &scorers, Metric::ALL);
    let selection = selection(run, &main)?;
    let metric = selection.metric;
    let contestants = enter(&selection, &main, &scorers);
    let judgement = Judgement::new(&board, selection, &contestants)?;
    let scheme_scores: Vec<_> =
        schemes.iter().flat_map(|set| scores::of_scheme(set, Metric::ALL, alpha)).collect();

    let existing_scores =
        models.iter().filter(|model| model.role == ModelRole::Score).map(|model| model.model.as_str());
    let leading: Vec<&str> =
        judgement.leading(margin).into_iter().map(|model| board.name(model)).chain(existing_scores).collect();
    let ((details, described), mut comparisons) = rayon::join(
        || {
            rayon::join(
                || details::of(run, &population, &main, &scorers, &leading),
                || describe(&population, &board, alpha),
            )
        },
        || comparisons::within_task(run, &main, &schemes, metric),
    );
    let (units, units_in_blocks) = units::counted(task);
    let external = schemes.iter().find(|set| set.scheme == EXTERNAL);
    let (learning_curve, learning_points) =
        learning_curve::measure(&reader, &main, judgement.order(), metric)?.unzip();
    let context = Context {
        new_units: units::new_units(task),
        units,
        units_in_blocks,
        guessing: "always guessing",
        baseline_may_be_low: !main.design.folds_mix_classes() && metric.uses_labels(),
        rare_class: rare_class_behind(metric, &main).filter(|_| run.settings.evaluate.metric.is_none()),
        margin,
        learning_curve,
        external: external
            .map(|set| on_external_table(set, &scheme_scores, board.name(judgement.winner()), metric)),
        permutations: permutations::test(&reader, &main, metric)?,
        tests: &comparisons,
        addenda: judgement.second_scores(&reader, enter)?,
    };
    let verdict = judgement.record(&context);
    let (differences, answer) = differ::test(run, &main, roles)?.unzip();
    comparisons.extend(differences.into_iter().flatten());
    let score_damaged = |set: &OutOfFold| Scoreboard::of_rows(set, &set.scorers(), &[metric]).records(alpha);
    let sets =
        feature_sets::compare(&reader, &selection, &main, &Vec::from_iter(judgement.order()), external)?;
    let on_external = external.map(|set| Results {
        comparisons: comparisons::on_external_table(run, set, metric),
        characteristics: characteristics::of_external(&population, &described.characteristics),
        ..details::of(run, &population, set, &set.scorers(), &leading)
    });
    let scored = Results {
        verdicts: vec![verdict],
        leaderboard: judgement.leaderboard(),
        scores: board.records(alpha),

        schemes: scheme_scores,
        subject_scores: subgroups::of_subjects(run, &population, &main, judgement.winner(), metric),
        learning_curve: learning_points.unwrap_or_default(),
        external: on_external.into_iter().collect(),
        comparisons,

        stress: stress::curves(&reader, &task.task, score_damaged)?,
        diagnoses: stress::diagnoses(run, task)?,
        findings: answer.into_iter().chain(anti_learning::find(run, &main, &board, roles)?).collect(),
        ..Results::default()
    };
    Ok(Results::join(vec![scored, details, described, sets]))
}

/// What is said of the rows themselves.
fn describe(population: &Population, board: &Scoreboard, alpha: f64) -> Results {
    let learners = (0..board.models.len()).filter(|&model| board.model(model).role == ModelRole::Contestant);
    let least_log_loss =
        learners.filter_map(|model| Some(board.score(model, Metric::LOG_LOSS)?.value)).reduce(f64::min);
    Results {
        descriptives: descriptives::of_task(population),
        characteristics: characteristics::by_class(population),
        odds_ratios: odds_ratios::fit(population, alpha),
        sample_sizes: sample_size::criteria(population, least_log_loss),
        ..Results::default()
    }
}

/// How the winner is chosen. A metric that the user named both chooses and is quoted. Otherwise the quoted metric
/// follows the table, and log loss chooses if every model's probabilities are calibrated: it tells good models
/// apart on far fewer rows than a count of errors does.
fn selection<'a>(run: &Run, main: &'a OutOfFold) -> Result<Selection<'a>> {
    let named = named_metric(run)?;
    let metric = named.unwrap_or_else(|| default_metric(main));
    let is_calibrated = |model: &Model| model.calibrated || model.is_baseline();
    let all_calibrated = main.predictions().all(|(model, _)| is_calibrated(main.model(model)));
    Ok(Selection {
        units: &main.design.units,
        metric,
        criterion: (named.is_none() && all_calibrated).then_some(Metric::LOG_LOSS),
        association: Some(if metric.uses_labels() { (Metric::KAPPA, 0.0) } else { (Metric::AUC, 0.5) }),
        alpha: run.settings.evaluate.alpha,
        seed: run.seed().child("verdict"),
    })
}

/// The metric that suits the table, or its counterpart for predicted classes where a model gives no scores.
fn default_metric(main: &OutOfFold) -> Metric {
    let metric = Metric::default_for(&rows_by_class(main));
    let all_have_scores = main.predictions().all(|(_, predicted)| !predicted.scores.is_empty());
    if metric.uses_labels() || all_have_scores { metric } else { Metric::BALANCED_ACCURACY }
}

/// Each model as a contestant. `scorers` are those of [`OutOfFold::scorers`].
fn enter(selection: &Selection, set: &OutOfFold, scorers: &[Option<Scorer>]) -> Vec<Option<Contestant>> {
    let of_model = |(model, scorer): (usize, &Option<Scorer>)| {
        contestant(selection, scorer.as_ref()?, drift::variance(set, model, selection.metric))
    };
    scorers.par_iter().enumerate().map(of_model).collect()
}

/// None for a model whose metric is undefined. The variance of `drift` widens its estimate, and no comparison.
fn contestant(selection: &Selection, scorer: &Scorer, drift: f64) -> Option<Contestant> {
    let criterion = selection.criterion.map(|criterion| scorer.linearised(criterion)).transpose().ok()?;
    let association = selection.association.and_then(|(metric, _)| scorer.score(metric).ok());
    let mut quoted = scorer.linearised(selection.metric).ok()?;
    quoted.score.variance += drift;
    Some(Contestant::new(quoted, criterion, association))
}

/// How many of the tested rows each class has.
fn rows_by_class(main: &OutOfFold) -> Vec<usize> {
    let design = &main.design;
    design
        .class_sizes
        .iter()
        .map(|predictions| predictions * design.units.distinct_rows() / design.len().max(1))
        .collect()
}

/// The rare class and its share of the rows, if that is why the default metric is not accuracy.
fn rare_class_behind<'a>(metric: Metric, main: &'a OutOfFold) -> Option<(&'a str, f64)> {
    let class = rare_class(&rows_by_class(main)).filter(|_| metric != Metric::ACCURACY)?;
    Some((&main.task.classes[class], main.design.class_sizes[class] as f64 / main.design.len() as f64))
}

fn on_external_table<'a>(
    set: &'a OutOfFold,
    scores: &[SchemeScore],
    winner: &str,
    metric: Metric,
) -> External<'a> {
    let score = scores
        .iter()
        .find(|score| score.scheme == EXTERNAL && score.model == winner && score.metric == metric.name);
    let classes = set.task.classes.iter().zip(&set.design.class_sizes);
    External {
        score: score
            .map(|&SchemeScore { value, low, high, .. }| ScoreColumns { value, low, high })
            .unwrap_or_default(),
        absent_classes: classes.filter(|(_, rows)| **rows == 0).map(|(class, _)| class.as_str()).collect(),
    }
}
