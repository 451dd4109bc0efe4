//! Whole numbers that stand for the levels of a category, such as postcodes.

use frame::{Hint, MISSING, Values};
use stats::distribution::chi_square_tail;

use super::profile::{Profile, Shape};
use crate::audit::thresholds::{
    ALPHA, CLEAR_MAJORITY, CODE_DISPERSION, CODE_ROUGHNESS, MAX_LEVELS, MIN_NAMED_SUBJECTS, MIN_VALUES,
};
use crate::labels::Labels;
use crate::levels::{Levels, share};

/// Says why a predictor is a category, if it is one that is written as numbers.
///
/// The test runs on `independent` rows, and is one of `tests`.
pub fn reason(profile: &Profile, labels: &Labels, independent: &[u32], tests: usize) -> Option<&'static str> {
    let Values::Number(_) = profile.column.values else { return None };
    let levels = profile.levels.as_ref().filter(|levels| levels.count() <= MAX_LEVELS)?;
    match profile.hint {
        Hint::Code | Hint::Site if levels.count() >= MIN_NAMED_SUBJECTS => Some("going by its name"),
        Hint::Measurement | Hint::Time | Hint::Birth => None,
        _ if levels.count() < MIN_VALUES || levels.is_nearly_unique() => None,
        Hint::Anonymous | Hint::Unknown if profile.shape() == Shape::Measurement => None,
        _ => is_rough(levels, labels, independent, ALPHA / tests as f64)
            .then_some("since adjacent numbers have unrelated labels"),
    }
}

/// Whether the label depends on the level in a way that the order of the levels does not explain.
///
/// Pearson's χ² is summed over pairs of adjacent levels. If the label is a smooth function of the number,
/// the sum is about its degrees of freedom. For codes it is as large as for pairs of distant levels.
pub fn is_rough(levels: &Levels, labels: &Labels, rows: &[u32], alpha: f64) -> bool {
    let mut counts = vec![vec![0; labels.classes.len()]; levels.count()];
    for &row in rows.iter().filter(|&&row| levels.codes[row as usize] != MISSING) {
        counts[levels.codes[row as usize] as usize][labels.codes[row as usize] as usize] += 1;
    }
    counts.retain(|level| level.iter().sum::<usize>() > 1);
    // Where most rows are alone in their level, a category would leave a model nothing to learn.
    if counts.len() < MIN_VALUES || share(counts.iter().flatten().sum(), rows.len()) < CLEAR_MAJORITY {
        return false;
    }
    // A rare class counts as a tenth of the rows, or a few of its rows would outweigh all others.
    let priors: Vec<f64> =
        labels.sizes.iter().map(|&size| share(size, labels.codes.len()).max(0.1)).collect();
    let chi_square = |a: usize, b: usize| chi_square(&counts[a], &counts[b], &priors);
    let (pairs, half) = (counts.len() - 1, counts.len() / 2);
    let adjacent = (0..pairs).map(|level| chi_square(level, level + 1)).sum::<f64>() / pairs as f64;
    let distant = (0..half).map(|level| chi_square(level, level + half)).sum::<f64>() / half as f64;
    // Overlapping pairs share their levels, so only half of them count as independent.
    let df = (priors.len() - 1) as f64;
    adjacent >= CODE_DISPERSION * df
        && adjacent - df >= CODE_ROUGHNESS * (distant - df)
        && chi_square_tail(adjacent * half as f64, df * half as f64).value() < alpha
}

/// Pearson's χ² for the class counts of two levels, with the variance that the whole table's class shares give.
fn chi_square(a: &[usize], b: &[usize], priors: &[f64]) -> f64 {
    let [a_rows, b_rows] = [a, b].map(|counts| counts.iter().sum::<usize>() as f64);
    let term = |class: usize| (a[class] as f64 / a_rows - b[class] as f64 / b_rows).powi(2) / priors[class];
    (0..priors.len()).map(term).sum::<f64>() / (1.0 / a_rows + 1.0 / b_rows)
}
