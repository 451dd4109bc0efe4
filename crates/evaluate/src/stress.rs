//! How each model bears damage, how quick it is, and how far it overfits.

use crate::Run;
use artifact::records::{Diagnosis, Fit, Score, Stress, Task, Variant};
use artifact::{MAIN, NONE};
use error::Result;
use frame::Damage;
use stats::describe::mean;

use crate::out_of_fold::{OutOfFold, Reader};

/// Each model's score under each damage. A curve starts at strength 0, from the undamaged first repeat.
/// `score` gives the ranking metric of a set of predictions.
pub(crate) fn curves(
    reader: &Reader,
    task: &str,
    score: impl Fn(&OutOfFold) -> Vec<Score>,
) -> Result<Vec<Stress>> {
    let damages = &reader.run.settings.evaluate.stress;
    if damages.is_empty() {
        return Ok(Vec::new());
    }
    let scores_of = |variant: &str| -> Result<Vec<Score>> {
        let is_wanted = |fit: &Fit| fit.scheme == MAIN && fit.repeat == 0 && fit.variant == variant;
        let sets = reader.read(|fit| is_wanted(fit) && !reader.is_outside(&fit.model))?;
        Ok(sets.iter().flat_map(&score).collect())
    };
    let (undamaged, mut rows) = (scores_of(NONE)?, Vec::new());
    for &damage in damages {
        rows.extend(undamaged.iter().map(|score| point(score.clone(), damage, 0.0)));
        for strength in damage.strengths() {
            let damaged = scores_of(&Variant::of_damage(task, damage, strength).variant)?;
            rows.extend(damaged.into_iter().map(|score| point(score, damage, strength)));
        }
    }
    Ok(rows)
}

fn point(
    Score { task, model, metric, value, low, high, .. }: Score,
    damage: Damage,
    strength: f64,
) -> Stress {
    Stress { task, model, damage: damage.name(), strength, metric, value, low, high }
}

/// Means over the folds of the first repeat, for the models that train diagnosed on all of them.
pub(crate) fn diagnoses(run: &Run, task: &Task) -> Result<Vec<Diagnosis>> {
    if run.settings.diagnosed_scheme.is_none() {
        return Ok(Vec::new());
    }
    let blocks = run.predictions(task, |fit| fit.is_diagnosed(run.settings.diagnosed_scheme))?;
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
