//! Models that score reliably below chance, and the reason why (Kowalczyk and Chapelle 2005).
//!
//! Where a predictor's covariance with the label is zero over the whole table, whatever covariance the
//! training rows show is the opposite of the test rows'. A model learns the first and meets the second.

use crate::Run;
use artifact::records::{ColumnRole, ScoreFinding};
use error::Result;
use frame::Values;
use stats::metrics::{Design, Metric};

use crate::out_of_fold::OutOfFold;
use crate::scores::Scoreboard;
use crate::verdict::wording::{count, percent};

/// The chance of a false alarm over all models. Cross-validated scores on noise have a long lower tail,
/// and the finding casts doubt on the whole table, so this is far stricter than the run's own level.
const ALPHA: f64 = 1e-4;

pub(crate) fn find(
    run: &Run,
    main: &OutOfFold,
    board: &Scoreboard,
    roles: &[ColumnRole],
) -> Result<Option<ScoreFinding>> {
    // Folds of one class put any model that follows the prior below chance, even on noise.
    if !main.design.folds_mix_classes() {
        return Ok(None);
    }
    let confidence = main.design.units.confidence(ALPHA / board.models.len() as f64);
    let auc_if_below = |model: usize| {
        let auc = board.score(model, Metric::AUC)?;
        (confidence.interval(Metric::AUC, auc)?[1] < 0.5).then_some(auc.value)
    };
    let below: Vec<_> =
        (0..board.models.len()).filter_map(|model| Some((model, auc_if_below(model)?))).collect();
    let Some(&(worst, auc)) = below.iter().min_by(|a, b| a.1.total_cmp(&b.1)) else { return Ok(None) };

    let accuracy = board.score(worst, Metric::ACCURACY);
    let accuracy =
        accuracy.map_or_else(String::new, |score| format!(" and an accuracy of {}", percent(score.value)));
    let (name, others) = (main.name(worst), below.len() - 1);
    let mut message = format!("{name} scores reliably below chance, with an AUC of {auc:.3}{accuracy}");
    message += &match others {
        0 => ".".into(),
        1 => "; so does one other model.".into(),
        _ => format!("; so do {} other models.", count(others)),
    };
    if let Some(correlation) = mirror(&main.design, &predictors(run, main, roles)?) {
        message += &format!(
            " The predictors' covariances with the label in the training rows correlate at {correlation:.2} with \
             those in the test rows; independent noise gives about 0, and a real signal more."
        );
    }
    message += " This happens when a table is balanced by design, so that what the training rows teach is the \
                opposite of what the test rows hold. Inverting the predictions would not carry over to new rows.";
    Ok(Some(ScoreFinding {
        task: main.task.task.clone(),
        kind: "anti-learning".into(),
        column: None,
        message,
    }))
}

/// The predictors as numbers, with an indicator for each of a category's first levels.
fn predictors(run: &Run, main: &OutOfFold, roles: &[ColumnRole]) -> Result<Vec<Vec<f64>>> {
    const MAX_LEVELS: usize = 20;
    let names: std::collections::HashSet<_> =
        roles.iter().filter(|role| role.is_predictor()).map(|role| role.column.as_str()).collect();
    let table = run.read_columns(&main.task.features_path(), |name| names.contains(name))?;
    let as_numbers = |values| match values {
        Values::Number(numbers) | Values::Date(numbers) => vec![numbers],
        Values::Text { levels, codes } => (0..levels.len().min(MAX_LEVELS) as u32)
            .map(|level| codes.iter().map(|&code| f64::from(u8::from(code == level))).collect())
            .collect(),
    };
    Ok(table.columns.into_iter().flat_map(|column| as_numbers(column.values)).collect())
}

/// The correlation, about zero, between standardised predictors' covariances with each class in a fold
/// and in the other folds, over the first repeat. None where there are no other folds.
fn mirror(design: &Design, predictors: &[Vec<f64>]) -> Option<f64> {
    let (folds, first) = (design.repeats().next()?, design.first_repeat());
    let [mut both, mut train_squares, mut test_squares] = [0.0; 3];
    for predictor in predictors {
        let z = standardise(design.rows[first.clone()].iter().map(|&row| predictor[row as usize]).collect());
        for class in design.scored_classes() {
            let share = design.class_sizes[class] as f64 / design.len() as f64;
            let product = |i: usize| z[i] * (f64::from(u8::from(design.truth[i] as usize == class)) - share);
            let tests: Vec<f64> = folds.iter().map(|fold| fold.range.clone().map(product).sum()).collect();
            let whole: f64 = tests.iter().sum();
            for test in tests {
                both += (whole - test) * test;
                train_squares += (whole - test).powi(2);
                test_squares += test * test;
            }
        }
    }
    Some(both / (train_squares * test_squares).sqrt()).filter(|correlation| correlation.is_finite())
}

/// Missing values, and all those of a constant column, become zero.
fn standardise(values: Vec<f64>) -> Vec<f64> {
    let known = || values.iter().filter(|value| value.is_finite());
    let mean = known().sum::<f64>() / known().count() as f64;
    let norm = known().map(|value| (value - mean).powi(2)).sum::<f64>().sqrt();
    values.iter().map(|value| (value - mean) / norm).map(|z| if z.is_finite() { z } else { 0.0 }).collect()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use stats::metrics::Fold;

    use super::*;

    fn hadamard(row: u32, column: u32) -> f64 {
        f64::from((row & column).count_ones() % 2)
    }

    #[test]
    fn orthogonal_columns_mirror_exactly_and_noise_does_not() {
        let folds = (0..5).map(|fold| Fold {
            repeat: 0,
            range: fold * 256 / 5..(fold + 1) * 256 / 5,
            priors: vec![],
        });
        let truth = (0..256).map(|row| hadamard(row, 77) as u32).collect();
        let design = Design::new(2, Some(1), truth, (0..256).collect(), None, folds.collect());

        let orthogonal: Vec<_> =
            (100..200).map(|column| (0..256).map(|row| hadamard(row, column)).collect()).collect();
        assert!((mirror(&design, &orthogonal).unwrap() + 1.0).abs() < 1e-9);

        let mut rng = seed::Seed::new(1).rng();
        let noise: Vec<_> = (0..100).map(|_| (0..256).map(|_| rng.random::<f64>()).collect()).collect();
        assert!(mirror(&design, &noise).unwrap().abs() < 0.25);
    }
}
