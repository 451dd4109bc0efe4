//! Scores on the schemes beside `main`, such as an external test table.

use artifact::records::SchemeScore;
use pipeline::BestOf;
use rayon::prelude::*;
use stats::metrics::{Metric, Predicted, Scorer};

use crate::out_of_fold::{OutOfFold, Trained};
use crate::scores::columns;

pub(crate) fn scores(scheme: &OutOfFold, alpha: f64) -> Vec<SchemeScore> {
    let confidence = scheme.design.confidence(alpha);
    let of_model = |model: &Trained| -> Vec<_> {
        let scorer = model.predicted.as_ref().map(|predicted| Scorer::new(&scheme.design, predicted));
        let row = |&metric: &Metric| {
            let score = scorer.as_ref().and_then(|scorer| scorer.score(metric).ok());
            let [value, low, high] = columns(&confidence, metric, score);
            SchemeScore {
                task: scheme.task.task.clone(),
                scheme: scheme.scheme.clone(),
                model: model.model.model.clone(),
                metric: metric.name.into(),
                value,
                low,
                high,
            }
        };
        scheme.metrics.iter().map(row).collect()
    };
    scheme.models.par_iter().flat_map_iter(of_model).collect()
}

/// Under the best-of protocol, each model's best score among its fits. It has no interval: it is a
/// maximum, and estimates nothing.
pub(crate) fn best_fits(scheme: &OutOfFold, metric: Metric) -> Vec<SchemeScore> {
    let best = |(model, predicted): (usize, &Predicted)| {
        let merits = scheme.design.folds.iter().filter_map(|fit| {
            let places: Vec<_> = fit.range.clone().map(|place| place as u32).collect();
            Scorer::new(&scheme.design.take(&places), &predicted.take(&places)).value(metric).ok()
        });
        SchemeScore {
            task: scheme.task.task.clone(),
            scheme: BestOf::BEST.into(),
            model: scheme.name(model).into(),
            metric: metric.name.into(),
            value: merits.map(|value| metric.merit(value)).reduce(f64::max).map(|merit| metric.merit(merit)),
            ..SchemeScore::default()
        }
    };
    scheme.predictions().filter(|_| scheme.scheme == BestOf::SCHEME).map(best).collect()
}
