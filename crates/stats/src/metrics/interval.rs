//! From a score's variance to its interval.

use super::{Metric, Scale, Score, Units};
use crate::distribution::t_critical;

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
        Confidence { units: self, critical: self.degrees_of_freedom().map(|df| t_critical(alpha, df)) }
    }

    /// One less than Kish's effective number of units, which is small where a few subjects hold most rows.
    pub fn degrees_of_freedom(&self) -> Option<f64> {
        let squares: f64 = self.sizes.iter().map(|&size| f64::from(size).powi(2)).sum();
        (self.count() > 1).then(|| ((self.predictions() as f64).powi(2) / squares - 1.0).max(1.0))
    }

    /// How many separate chances to err a score rests on. A subject with one label is one chance. Where labels
    /// vary within subjects each row is one, and the subjects' spread gives the variance.
    pub(crate) fn trials(&self, score: Score) -> f64 {
        score.support * if self.are_pure { self.count() } else { self.distinct_rows() } as f64
    }
}

impl<'a> Confidence<'a> {
    /// For intervals with a half-width of `critical` standard errors.
    pub(crate) fn at(units: &'a Units, critical: f64) -> Self {
        Self { units, critical: Some(critical) }
    }

    /// Wilson's interval for a bounded metric, at the number of rows that would give a proportion the
    /// score's variance (Korn and Graubard 1998); for a loss, the normal interval of its logarithm.
    /// A variance is blind to errors that did not happen, so neither claims more than a perfect score
    /// on as many trials could.
    pub fn interval(&self, metric: Metric, score: Score) -> Option<[f64; 2]> {
        let critical = self.critical?;
        let variance = score.variance + score.training_variance;
        let unseen = wilson(0.0, self.units.trials(score), critical)[1];
        if metric.scale == Scale::Logarithmic {
            let factor = libm::exp(critical * variance.sqrt() / score.value.max(f64::MIN_POSITIVE));
            return Some([score.value / factor, (score.value * factor).max(unseen)]);
        }
        let [least, greatest] = metric.range;
        let width = greatest - least;
        let share = ((score.value - least) / width).clamp(0.0, 1.0);
        let equivalent_rows = share * (1.0 - share) * width * width / variance;
        let rows = self.units.distinct_rows() as f64 * score.support;
        // Repeats average away a learner's own randomness, which a single fit will still have. So a
        // share of rows never counts as more precise than one pass over them.
        let most = if metric.is_share_of_rows() { rows } else { f64::INFINITY };
        let varies = variance > ROUNDING && equivalent_rows > 0.0;
        let [low, high] = wilson(share, if varies { equivalent_rows.min(most) } else { rows }, critical);
        let [low, high] = [low.min(1.0 - unseen), high.max(unseen)].map(|share| least + width * share);
        Some([low.clamp(least, score.value.max(least)), high.min(greatest).max(score.value)])
    }
}

fn wilson(share: f64, rows: f64, z: f64) -> [f64; 2] {
    let pull = z * z / rows;
    let centre = share + pull / 2.0;
    let half = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt();
    [centre - half, centre + half].map(|end| end / (1.0 + pull))
}
