//! How each model bears damage, how quick it is, and how far it overfits.

use artifact::records::{Diagnosis, Fit, Stress, Task, Variant};
use artifact::{MAIN, NONE};
use error::Result;
use stats::describe::mean;
use stats::metrics::{Metric, Scorer};

use crate::out_of_fold::{OutOfFold, Reader};
use crate::scores::columns;

/// Each damage's curve starts at strength 0, from the undamaged first repeat.
/// `prepare` puts a set of predictions into the form that the metric takes.
pub(crate) fn curves(
    reader: &Reader,
    task: &str,
    metric: Metric,
    prepare: impl Fn(OutOfFold) -> OutOfFold,
) -> Result<Vec<Stress>> {
    let evaluate = &reader.run.pipeline.evaluate;
    if evaluate.stress.is_empty() {
        return Ok(Vec::new());
    }
    let scored = |variant: &str| -> Result<Vec<Stress>> {
        let sets = reader.read(|fit| fit.scheme == MAIN && fit.repeat == 0 && fit.variant == variant)?;
        Ok(sets.into_iter().flat_map(|set| scores(&prepare(set), metric, evaluate.alpha)).collect())
    };
    let (undamaged, mut rows) = (scored(NONE)?, Vec::new());
    for &damage in &evaluate.stress {
        rows.extend(undamaged.iter().map(|row| Stress { damage: damage.name(), ..row.clone() }));
        for strength in damage.strengths() {
            let damaged = scored(&Variant::of_damage(task, damage, strength).variant)?;
            rows.extend(damaged.into_iter().map(|row| Stress { damage: damage.name(), strength, ..row }));
        }
    }
    Ok(rows)
}

fn scores(set: &OutOfFold, metric: Metric, alpha: f64) -> Vec<Stress> {
    let confidence = set.design.confidence(alpha);
    let rows = set.models.iter().map(|trained| {
        let score = trained
            .predicted
            .as_ref()
            .and_then(|predicted| Scorer::new(&set.design, predicted).score(metric).ok());
        let [value, low, high] = columns(&confidence, metric, score);
        let (task, model) = (set.task.task.clone(), trained.model.model.clone());
        Stress { task, model, metric: metric.name.into(), value, low, high, ..Stress::default() }
    });
    rows.collect()
}

/// Means over the folds of the first repeat, for the models that train diagnosed on all of them.
pub(crate) fn diagnoses(reader: &Reader, task: &Task) -> Result<Vec<Diagnosis>> {
    if !reader.run.pipeline.diagnoses() {
        return Ok(Vec::new());
    }
    let blocks = reader.run.predictions(task, |fit| fit.is_diagnosed(&reader.run.pipeline))?;
    let diagnoses = blocks.chunk_by(|a, b| a.fit.model == b.fit.model).filter_map(|folds| {
        let each = |field: fn(&Fit) -> Option<f64>| {
            folds.iter().map(|fold| field(&fold.fit)).collect::<Option<Vec<_>>>()
        };
        let training_accuracy = mean(&each(|fit| fit.training_accuracy)?);
        let rows = folds.iter().map(|fold| fold.rows.len()).sum::<usize>() as f64;
        let right =
            folds.iter().flat_map(|fold| fold.truth.iter().zip(&fold.predicted)).filter(|(a, b)| a == b);
        let test_accuracy = right.count() as f64 / rows;
        Some(Diagnosis {
            task: task.task.clone(),
            model: folds[0].fit.model.clone(),
            fit_seconds: mean(&each(|fit| Some(fit.seconds - fit.predict_seconds?))?),
            rows_per_second: rows / each(|fit| fit.predict_seconds)?.iter().sum::<f64>(),
            training_accuracy,
            test_accuracy,
            gap: training_accuracy - test_accuracy,
        })
    });
    Ok(diagnoses.collect())
}
