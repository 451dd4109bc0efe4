//! Whether whole numbers were handed out, as keys and codes are, or measured.

use frame::Hint;

use crate::audit::thresholds::{
    CLEAR_MAJORITY, ERA_RATIO, EXPECTED_REPEATS, LONG_NUMBER, MAX_QUARTER_RATIO, MIN_COMPLETE_SERIES,
    MIN_SERIES, MIN_VALUES, NEARLY_ALL, UNIFORM_DEVIATION, UNIFORM_MEAN,
};
use crate::levels::{Levels, share};

/// A column of whole numbers.
pub struct WholeNumbers<'a> {
    /// In the order of the rows.
    pub values: &'a [f64],
    /// Ascending.
    pub distinct: Vec<f64>,
    pub levels: &'a Levels,
}

impl WholeNumbers<'_> {
    /// Whether the numbers name rows. A measurement may well never repeat, so that alone is not enough.
    pub fn identify_rows(&self, hint: Hint, is_first: bool) -> bool {
        if self.is_series() {
            return true;
        }
        if !self.levels.is_nearly_unique() {
            return false;
        }
        if hint.is_key() || hint == Hint::Site {
            return true;
        }
        let is_named_measurement = matches!(hint, Hint::Measurement | Hint::Time) && !self.is_dense();
        if self.distinct.len() < MIN_VALUES || self.distinct[0] < 0.0 || is_named_measurement {
            return false;
        }
        let counts_up = self.share_of_rises() == 1.0 && self.is_dense();
        counts_up || self.avoids_repeats() || self.looks_like_registry(hint == Hint::Anonymous, is_first)
    }

    /// Whether numbers that seldom repeat leave next to no gaps. A measurement fills nine in ten values of its
    /// range only once most of them have come up twice.
    fn is_series(&self) -> bool {
        let (count, present) = (self.distinct.len(), self.levels.present());
        if unit_steps(&self.distinct) + 1 == present {
            return present >= MIN_COMPLETE_SERIES;
        }
        count >= MIN_SERIES
            && 3 * count >= 2 * present
            && share(unit_steps(&self.distinct), count) >= NEARLY_ALL
    }

    /// Whether the column uses most of the whole numbers in its range.
    fn is_dense(&self) -> bool {
        CLEAR_MAJORITY * (self.distinct[self.distinct.len() - 1] - self.distinct[0])
            <= self.distinct.len() as f64
    }

    fn share_of_rises(&self) -> f64 {
        share(self.values.windows(2).filter(|pair| pair[1] > pair[0]).count(), self.values.len() - 1)
    }

    /// The birthday problem: n measurements that lie a median gap g apart repeat about n / 3g times. Numbers that
    /// repeat under an eighth as often were handed out.
    fn avoids_repeats(&self) -> bool {
        let mut gaps: Vec<_> = self.distinct.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let (_, gap, _) = gaps.select_nth_unstable_by(self.distinct.len() / 2, f64::total_cmp);
        let expected = self.levels.present() as f64 / (3.0 * *gap);
        8.0 * (self.levels.present() - self.distinct.len()) as f64 <= expected - EXPECTED_REPEATS
    }

    /// The weaker signs. They need many values, and a column that comes first or has no telling name.
    fn looks_like_registry(&self, is_anonymous: bool, is_first: bool) -> bool {
        if self.distinct.len() < MIN_SERIES || !(is_first || is_anonymous) {
            return false;
        }
        let is_long = self.distinct[self.distinct.len() / 10] >= LONG_NUMBER;
        let is_uniform = is_uniform(&self.distinct);
        if self.share_of_rises() >= CLEAR_MAJORITY {
            return is_long || is_uniform;
        }
        is_long && (self.has_eras() || is_uniform && is_first && is_anonymous)
    }

    /// Whether the numbers, away from their tails, fall into eras with different numbers of digits.
    fn has_eras(&self) -> bool {
        let tail = self.distinct.len() / 20;
        let middle = &self.distinct[tail..self.distinct.len() - tail];
        middle.windows(2).any(|pair| pair[1] >= LONG_NUMBER.max(ERA_RATIO * pair[0]))
    }
}

/// Whether ascending `distinct` numbers, with so many rows each, count up or spread evenly, and lack a
/// measurement's thin tails.
pub fn are_even(distinct: &[f64], sizes: &[usize]) -> bool {
    if distinct.len() < 4 {
        return false;
    }
    let mean_sizes = [0, 1, 2, 3].map(|quarter| {
        let sizes = &sizes[quarter * sizes.len() / 4..(quarter + 1) * sizes.len() / 4];
        share(sizes.iter().sum(), sizes.len())
    });
    let is_flat = mean_sizes.iter().all(|a| mean_sizes.iter().all(|b| *a < MAX_QUARTER_RATIO * b));
    // A few numbers cannot show their spread, but long ones that repeat evenly were not measured.
    let are_few_and_long = distinct.len() < MIN_SERIES && distinct[0] >= LONG_NUMBER;
    is_flat
        && (are_few_and_long
            || share(unit_steps(distinct), distinct.len()) >= CLEAR_MAJORITY
            || is_uniform(distinct))
}

/// Counts the numbers that are one more than the one before.
fn unit_steps(distinct: &[f64]) -> usize {
    distinct.windows(2).filter(|pair| pair[1] - pair[0] == 1.0).count()
}

/// Whether ascending numbers have the mean and the standard deviation of a uniform distribution over their range.
pub fn is_uniform(distinct: &[f64]) -> bool {
    let (count, least, greatest) = (distinct.len() as f64, distinct[0], distinct[distinct.len() - 1]);
    let scaled = distinct.iter().map(|x| (x - least) / (greatest - least));
    let mean = scaled.clone().sum::<f64>() / count;
    let deviation = (scaled.map(|x| (x - mean).powi(2)).sum::<f64>() / count).sqrt();
    UNIFORM_MEAN.contains(&mean) && UNIFORM_DEVIATION.contains(&deviation)
}
