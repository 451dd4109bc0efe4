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
    }
}

/// Each model's confusion matrix, without its empty cells.
pub(super) fn confusion(main: &OutOfFold) -> Vec<records::Confusion> {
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
