//! From a score's variance to its interval.

use super::{Metric, Scale, Score, Units};
use crate::distribution::t_critical;

/// How many times larger a cross-validated score's variance is than its test units alone suggest.
///
/// Row i helps to predict row j, and j helps to predict i. For a learner that works through pairs of
/// rows, as nearest centroid and nearest neighbours do, each pair so enters the score twice, and on
/// noise the variance doubles. No resampling of stored predictions can see this (Bengio and
/// Grandvalet 2004), so it is allowed for, and the calibration measures the result.
const CROSS_VALIDATION: f64 = 2.0;

/// A variance below this is only the error of the numerical derivatives.
const ROUNDING: f64 = 1e-14;

/// Makes the intervals of one set of units at one level.
#[derive(Clone, Copy, Debug)]
pub struct Confidence<'a> {
    units: &'a Units,
    /// The half-width in standard errors. None where a single unit leaves nothing to compare.
    critical: Option<f64>,
}

impl Units {
    /// For intervals that miss with probability `alpha`.
    pub fn confidence(&self, alpha: f64) -> Confidence<'_> {
        let critical = |df| t_critical(alpha, df) * self.inflation().sqrt();
        Confidence { units: self, critical: self.degrees_of_freedom().map(critical) }
    }

    /// The factor by which training on one another's test rows raises the variance of the splits' score.
    pub(crate) fn inflation(&self) -> f64 {
        if self.train_one_another { CROSS_VALIDATION } else { 1.0 }
    }

    /// One less than Kish's effective number of units, which is small where a few subjects hold most rows.
    pub(crate) fn degrees_of_freedom(&self) -> Option<f64> {
        let squares: f64 = self.sizes.iter().map(|&size| f64::from(size).powi(2)).sum();
        (self.sizes.len() > 1).then(|| ((self.predictions() as f64).powi(2) / squares - 1.0).max(1.0))
    }

    /// How many units a score rests on.
    pub(crate) fn supporting_units(&self, score: Score) -> f64 {
        let units = self.sizes.len() as f64;
        if self.are_pure { units * score.support } else { units.min(self.supporting_rows(score)) }
    }

    fn supporting_rows(&self, score: Score) -> f64 {
        self.distinct_rows as f64 * score.support
    }
}

impl Confidence<'_> {
    /// Wilson's interval for a bounded metric, at the number of rows that would give a proportion the
    /// score's variance (Korn and Graubard 1998); for a loss, the normal interval of its logarithm.
    /// A variance is blind to errors that did not happen, so neither claims more than a perfect score
    /// on as many units could.
    pub fn interval(&self, metric: Metric, score: Score) -> Option<[f64; 2]> {
        let z = self.critical?;
        let unseen = wilson(0.0, self.units.supporting_units(score), z)[1];
        let [least, greatest] = metric.range;
        if metric.scale == Scale::Logarithmic {
            let factor = libm::exp(z * score.variance.sqrt() / score.value.max(f64::MIN_POSITIVE));
            return Some([score.value / factor, (score.value * factor).max(unseen)]);
        }
        let width = greatest - least;
        let share = ((score.value - least) / width).clamp(0.0, 1.0);
        let equivalent_rows = share * (1.0 - share) * width * width / score.variance;
        let rows = self.units.supporting_rows(score);
        // Repeats average away a learner's own randomness, which a single fit will still have. So a
        // proportion never counts as more precise than one pass over its rows.
        let most = if metric.uses_labels() && least == 0.0 { rows } else { f64::INFINITY };
        let varies = score.variance > ROUNDING && equivalent_rows > 0.0;
        let [low, high] = wilson(share, if varies { equivalent_rows.min(most) } else { rows }, z);
        let [low, high] = [low.min(1.0 - unseen), high.max(unseen)].map(|share| least + width * share);
        Some([low.clamp(least, score.value.max(least)), high.min(greatest).max(score.value)])
    }

    /// The same, with a half-width of `t` standard errors before the allowance for cross-validation.
    pub(crate) fn at(units: &Units, t: f64) -> Confidence<'_> {
        Confidence { units, critical: Some(t * units.inflation().sqrt()) }
    }
}

fn wilson(share: f64, rows: f64, z: f64) -> [f64; 2] {
    let pull = z * z / rows;
    let centre = share + pull / 2.0;
    let half = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt();
    [centre - half, centre + half].map(|end| end / (1.0 + pull))
}
