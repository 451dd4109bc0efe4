//! Every metric of every model on the scheme `main`: overall, by class, and as a confusion matrix.

use artifact::records::{self, ClassScore, Fit};
use rayon::prelude::*;
use stats::metrics::{Confidence, Confusion, Metric, Score, Scorer, Undefined};
use stats::selection::{Contest, Entry};

use crate::out_of_fold::{OutOfFold, Trained};

/// All that is measured of one model.
pub(crate) struct Card {
    scores: Vec<(Metric, Result<Score, Undefined>)>,
    by_class: Vec<(Metric, usize, Option<f64>)>,
    pub entry: Result<Entry, Undefined>,
}

impl Card {
    /// One for each model; None for a model without predictions.
    pub fn all(main: &OutOfFold, contest: &Contest) -> Vec<Option<Self>> {
        let card = |model: &Trained| {
            let scorer = Scorer::new(&main.design, model.predicted.as_ref()?);
            let by_class = main.metrics.iter().filter(|metric| metric.is_of_class()).flat_map(|&metric| {
                let classes = if metric.uses_labels() {
                    (0..main.design.classes).collect()
                } else {
                    main.design.scored_classes()
                };
                classes.into_iter().map(move |class| (metric, class))
            });
            Some(Self {
                scores: main.metrics.iter().map(|&metric| (metric, scorer.score(metric))).collect(),
                by_class: by_class
                    .map(|(metric, class)| (metric, class, scorer.of_class(metric, class)))
                    .collect(),
                entry: contest.enter(&scorer),
            })
        };
        main.models.par_iter().map(card).collect()
    }

    pub fn score(&self, metric: Metric) -> Result<Score, Undefined> {
        self.scores
            .iter()
            .find(|(known, _)| *known == metric)
            .map_or(Err(Undefined::NoScores), |(_, score)| *score)
    }
}

/// The `value`, `low` and `high` columns of a score.
pub(crate) fn columns(confidence: &Confidence, metric: Metric, score: Option<Score>) -> [Option<f64>; 3] {
    let interval = score.and_then(|score| confidence.interval(metric, score));
    [score.map(|score| score.value), interval.map(|[low, _]| low), interval.map(|[_, high]| high)]
}

pub(crate) fn overall(main: &OutOfFold, cards: &[Option<Card>], alpha: f64) -> Vec<records::Score> {
    let confidence = main.design.confidence(alpha);
    let mut rows = Vec::new();
    for (model, card) in main.models.iter().zip(cards) {
        for &metric in main.metrics {
            let score = match card {
                Some(card) => card.score(metric).map_err(|reason| reason.to_string()),
                None => Err(why_unscored(model)),
            };
            let [value, low, high] = columns(&confidence, metric, score.as_ref().ok().copied());
            let (task, model, metric) =
                (main.task.task.clone(), model.model.model.clone(), metric.name.into());
            rows.push(records::Score { task, model, metric, value, low, high, reason: score.err() });
        }
    }
    rows
}

fn why_unscored(model: &Trained) -> String {
    let what = if model.status == Fit::SKIPPED { "the model was skipped" } else { "the model failed" };
    model.reason.as_ref().map_or_else(|| what.into(), |reason| format!("{what}: {reason}"))
}

pub(crate) fn classes(main: &OutOfFold, cards: &[Option<Card>]) -> Vec<ClassScore> {
    let of_model = |(model, card): (usize, &'_ Option<Card>)| -> Vec<_> {
        let by_class = card.iter().flat_map(|card| &card.by_class);
        by_class.map(|&(metric, class, value)| class_score(main, model, class, metric.name, value)).collect()
    };
    cards.iter().enumerate().flat_map(of_model).collect()
}

pub(crate) fn class_score(
    main: &OutOfFold,
    model: usize,
    class: usize,
    metric: &str,
    value: Option<f64>,
) -> ClassScore {
    ClassScore {
        task: main.task.task.clone(),
        model: main.name(model).into(),
        class: main.task.classes[class].clone(),
        metric: metric.into(),
        value,
    }
}

pub(crate) fn confusion(main: &OutOfFold) -> Vec<records::Confusion> {
    let (first, classes) = (main.design.first_repeat(), &main.task.classes);
    let matrices = main.predictions().flat_map(|(model, predicted)| {
        let confusion = Confusion::new(
            classes.len(),
            &main.design.truth[first.clone()],
            &predicted.labels[first.clone()],
        );
        confusion.cells.into_iter().map(move |(truth, predicted, count)| records::Confusion {
            task: main.task.task.clone(),
            model: main.name(model).into(),
            truth: classes[truth].clone(),
            predicted: classes[predicted].clone(),
            count,
        })
    });
    matrices.collect()
}
