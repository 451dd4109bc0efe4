//! Tests of a run's models: within each task, and over the tasks.

use std::cell::OnceCell;

use artifact::MAIN;
use artifact::records::{Comparison, MeanRank, Model, Order, Score};
use pipeline::Adjustment;
use stats::metrics::{Design, Fold, Metric, Predicted, Scorer};
use stats::{Placements, Undefined};

use super::catalogue::{Procedure, Test, TestSettings};
use super::rows::{Numbers, Samples, family, measuring, row, scheme_of};
use crate::out_of_fold::OutOfFold;

/// Every pair of one task's models under each test that works within a task.
pub(super) fn within_task(
    main: &OutOfFold,
    schemes: &[OutOfFold],
    tests: &[&Test],
    metric: Metric,
    settings: TestSettings,
) -> Vec<Comparison> {
    let first = main.design.first_repeat();
    let are_dependent = main.task.group.is_some() || main.task.order != Order::Random;
    let subjects = are_dependent.then(|| &main.design.units.of_prediction[first.clone()]);
    let main_scores = OnceCell::new();
    let run = |test: &Test| match (test.procedure, scheme_of(test.name).map_or(MAIN, |scheme| scheme.name)) {
        (Procedure::Hits(test), _) => {
            measuring(hits(main).on_hits(test, subjects, settings.alpha), "accuracy")
        }
        (Procedure::DeLong, _) => match main.design.positive {
            Some(positive) => {
                let rows = placements(main, positive).delong(subjects.is_some(), settings.alpha);
                let stratified = main.design.repeats().next().is_some_and(|folds| folds.len() > 1);
                measuring(rows.into_iter().map(|row| Comparison { stratified, ..row }).collect(), "auc")
            }
            None => vec![row(Err(Undefined("it needs a task of two classes".into())))],
        },
        (Procedure::Folds(test), MAIN) => {
            let scores = main_scores.get_or_init(|| fold_scores(main, metric));
            measuring(scores.on_folds(test, test_to_train(main), settings), metric.name)
        }
        (Procedure::Folds(test), name) => match schemes.iter().find(|scheme| scheme.scheme == name) {
            Some(scheme) => measuring(
                fold_scores(scheme, metric).on_folds(test, test_to_train(scheme), settings),
                metric.name,
            ),
            None => vec![row(Err(Undefined(format!("the task has no {name} splits"))))],
        },
        _ => Vec::new(),
    };
    tests
        .iter()
        .flat_map(|test| family(run(test), Some(&main.task.task), test.name, Adjustment::Holm))
        .collect()
}

/// Every pair of a collection's models under each paired test.
pub(super) fn by_query(
    task: &str,
    scores: &Numbers,
    tests: &[&Test],
    metric: Metric,
    settings: TestSettings,
) -> Vec<Comparison> {
    let run = |test: &&Test| {
        let Procedure::Paired(paired) = test.procedure else { return Vec::new() };
        let rows = measuring(scores.paired(paired, settings), metric.name);
        family(rows, Some(task), test.name, Adjustment::Holm)
    };
    tests.iter().flat_map(run).collect()
}

fn each_model<T>(predictions: &OutOfFold, measure: impl Fn(&Predicted) -> T) -> Samples<T> {
    predictions
        .predictions()
        .map(|(model, predicted)| (predictions.name(model).into(), measure(predicted)))
        .collect()
}

/// Whether each model is right on each row of the first repeat: later repeats test the same rows again.
fn hits(main: &OutOfFold) -> Samples<Vec<bool>> {
    let truth = &main.design.truth[main.design.first_repeat()];
    each_model(main, |predicted| {
        truth.iter().zip(&predicted.labels).map(|(truth, label)| truth == label).collect()
    })
}

fn placements(main: &OutOfFold, positive: usize) -> Samples<Result<Placements, Undefined>> {
    let folds = main.design.repeats().next().unwrap_or_default();
    each_model(main, |predicted| {
        let scores = predicted.scores.get(positive).ok_or(Undefined("a model gives no scores".into()))?;
        let by_class = |fold: &Fold| {
            let mut classes = [Vec::new(), Vec::new()];
            for i in fold.range.clone() {
                classes[usize::from(main.design.truth[i] as usize != positive)].push(scores[i]);
            }
            classes
        };
        Placements::new(&folds.iter().map(by_class).collect::<Vec<_>>())
    })
}

/// Each model's score on each fold, missing where the metric is undefined there.
fn fold_scores(predictions: &OutOfFold, metric: Metric) -> Numbers {
    let Design { classes, positive, truth, folds, .. } = &predictions.design;
    let alone = |fold: &Fold| Design::single(*classes, *positive, truth[fold.range.clone()].to_vec());
    let designs: Vec<_> = folds.iter().map(alone).collect();
    each_model(predictions, |predicted| {
        let scores = if metric.uses_labels() { &[] } else { &predicted.scores[..] };
        let score = |(fold, design): (&Fold, &Design)| {
            let predicted = Predicted {
                labels: predicted.labels[fold.range.clone()].to_vec(),
                scores: scores.iter().map(|scores| scores[fold.range.clone()].to_vec()).collect(),
                probabilities: predicted.probabilities,
            };
            Scorer::new(design, &predicted).value(metric).unwrap_or(f64::NAN)
        };
        folds.iter().zip(&designs).map(score).collect()
    })
}

fn test_to_train(predictions: &OutOfFold) -> f64 {
    let test = predictions.design.len() as f64 / predictions.design.folds.len() as f64;
    test / (predictions.task.rows as f64 - test)
}

/// The tests that take each task's score as one observation, and the mean ranks.
pub(super) fn over_tasks(
    scores: &[Score],
    models: &[Model],
    tests: &[&Test],
    metric: Metric,
    settings: TestSettings,
) -> (Vec<Comparison>, Vec<MeanRank>) {
    let scores = task_scores(scores, models, metric);
    if scores.names.len() < 2 {
        return Default::default();
    }
    let ranking = scores.ranking(metric.higher_is_better, settings.alpha);
    let run = |test: &&Test| {
        let rows = match test.procedure {
            Procedure::Ranks(test) => scores.on_ranks(test, &ranking),
            Procedure::Paired(test) => scores.paired(test, settings),
            _ => Vec::new(),
        };
        family(measuring(rows, metric.name), None, test.name, Adjustment::Holm)
    };
    let ranks = ranking.iter().flat_map(|ranking| {
        scores.names.iter().zip(&ranking.mean_ranks).map(|(model, &rank)| MeanRank {
            model: model.clone(),
            metric: metric.name.into(),
            rank,
            tasks: ranking.tasks,
            critical_difference: ranking.critical_difference,
        })
    });
    (tests.iter().flat_map(run).collect(), ranks.collect())
}

/// The learners that have a score in every task. The baseline is left out, as its sure last place
/// would make any ranking look significant. The simplest comes first, to be the control: unlike the
/// leader, it is known before the scores are.
fn task_scores(scores: &[Score], models: &[Model], metric: Metric) -> Numbers {
    let tasks = scores.chunk_by(|a, b| a.task == b.task).count();
    let mut learners: Vec<_> = models.iter().filter(|model| !model.is_baseline()).collect();
    learners.sort_by_key(|model| model.complexity);
    let ranked: Vec<_> = scores.iter().filter(|score| score.metric == metric.name).collect();
    let of_model = |model: &Model| {
        let values: Vec<_> = ranked
            .iter()
            .filter(|score| score.model == model.model)
            .filter_map(|score| score.value)
            .collect();
        (values.len() == tasks).then(|| (model.model.clone(), values))
    };
    learners.into_iter().filter_map(of_model).collect()
}
