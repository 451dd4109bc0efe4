//! Scores class by class, and confusion matrices.

use artifact::records::{self, ClassScore};
use stats::metrics::{Confusion, Metric, Scorer};

use crate::out_of_fold::OutOfFold;

/// Each metric that has a value for one class against the rest.
pub(super) fn scores(main: &OutOfFold, scorers: &[Option<Scorer>]) -> Vec<ClassScore> {
    let (all_classes, scored_classes) =
        (Vec::from_iter(0..main.design.classes), main.design.scored_classes());
    let mut rows = Vec::new();
    for (model, scorer) in scorers.iter().enumerate() {
        let Some(scorer) = scorer else { continue };
        for &metric in Metric::ALL.iter().filter(|metric| metric.is_of_class()) {
            for &class in if metric.uses_labels() { &all_classes } else { &scored_classes } {
                rows.push(class_score(main, model, class, metric.name, scorer.of_class(metric, class)));
            }
        }
    }
    rows
}

pub(super) fn class_score(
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
        low: None,
        high: None,
    }
}

/// Each model's confusion matrix, without the cells that are empty in every repeat.
pub(super) fn confusion(set: &OutOfFold) -> Vec<records::Confusion> {
    let (design, classes) = (&set.design, &set.task.classes);
    let (first, repeats) = (design.first_repeat(), design.repeats().count() as f64);
    let matrices = set.predictions().flat_map(|(model, predicted)| {
        let in_first =
            Confusion::new(classes.len(), &design.truth[first.clone()], &predicted.labels[first.clone()])
                .cells;
        let in_all = Confusion::new(classes.len(), &design.truth, &predicted.labels).cells;
        in_all.into_iter().map(move |(truth, predicted, total)| records::Confusion {
            task: set.task.task.clone(),
            model: set.name(model).into(),
            truth: classes[truth].clone(),
            predicted: classes[predicted].clone(),
            count: in_first
                .binary_search_by_key(&(truth, predicted), |cell| (cell.0, cell.1))
                .map_or(0, |cell| in_first[cell].2),
            mean: total as f64 / repeats,
        })
    });
    matrices.collect()
}
