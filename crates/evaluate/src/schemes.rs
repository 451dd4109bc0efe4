//! Scores on the schemes beside `main`, such as an external test table.

use artifact::records::SchemeScore;
use rayon::prelude::*;
use stats::metrics::{Metric, Scorer};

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
        Metric::ALL.iter().map(row).collect()
    };
    scheme.models.par_iter().flat_map_iter(of_model).collect()
}
