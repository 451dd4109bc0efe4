//! The flattering protocol that reports the best of many fits.

use artifact::records::{Model, SchemeScore, Task};
use error::Result;
use pipeline::BestOf;
use stats::metrics::{Metric, Predicted, Scorer};

use crate::Run;
use crate::out_of_fold::{OutOfFold, Reader};

/// Each model's best score among its fits. It has no interval: it is a maximum, and estimates nothing.
pub(super) fn scores(run: &Run, task: &Task, metric: Metric) -> Result<Vec<SchemeScore>> {
    let models: Vec<Model> = run.read()?;
    let sets = Reader::new(run, task, &models)?.read(|fit| fit.scheme == BestOf::SCHEME)?;
    Ok(sets.iter().flat_map(|set| best_fits(set, metric)).collect())
}

fn best_fits(scheme: &OutOfFold, metric: Metric) -> Vec<SchemeScore> {
    let best = |(model, predicted): (usize, &Predicted)| {
        let values = scheme.design.folds.iter().filter_map(|fit| {
            let indices: Vec<_> = fit.range.clone().map(|index| index as u32).collect();
            Scorer::new(&scheme.design.take(&indices), &predicted.take(&indices)).value(metric).ok()
        });
        SchemeScore {
            task: scheme.task.task.clone(),
            scheme: BestOf::BEST.into(),
            model: scheme.name(model).into(),
            metric: metric.name.into(),
            value: values.map(|value| metric.signed(value)).reduce(f64::max).map(|best| metric.signed(best)),
            ..SchemeScore::default()
        }
    };
    scheme.predictions().map(best).collect()
}
