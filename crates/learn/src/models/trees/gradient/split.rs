//! Finding the best split of a leaf in its histogram.
//!
//! With G and H the sums of the gradients and the Hessians of some rows, the Newton step −G / (H + λ) lowers
//! their loss by half of their *score*, G² / (H + λ). A split's gain is the score of its two sides, less that
//! of the leaf.

use std::ops::{Add, Sub};

use numeric::simd;

use crate::models::trees::bins::{BinKind, Binned};

/// A category with more levels has so many subsets that one will fit by luck, so it gets [`CATEGORY_L2`] too.
const MAX_UNPENALISED_LEVELS: usize = 4;
/// What is added to λ for such a category: LightGBM's `cat_l2`.
const CATEGORY_L2: f64 = 10.0;
/// A level with fewer rows in a leaf always goes right.
const MIN_LEVEL_ROWS: f64 = 10.0;

/// Sums over some rows: a bin of a histogram, or a leaf.
///
/// With the padding it fills a vector register, so that adding a row to a bin is one instruction.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub(super) struct GradientSums {
    gradient: f64,
    hessian: f64,
    count: f64,
    padding: f64,
}

impl GradientSums {
    /// The sums over one row.
    #[inline(always)]
    pub fn of_row(gradient: f32, hessian: f32) -> Self {
        Self { gradient: gradient.into(), hessian: hessian.into(), count: 1.0, padding: 0.0 }
    }

    /// The best value for a leaf of these rows: −G / (H + λ).
    pub fn newton_step(self, l2: f64) -> f64 {
        -self.gradient / (self.hessian + l2)
    }

    /// G² / (H + λ).
    fn score(self, l2: f64) -> f64 {
        -self.gradient * self.newton_step(l2)
    }

    #[inline(always)]
    fn zip_with(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            gradient: combine(self.gradient, other.gradient),
            hessian: combine(self.hessian, other.hessian),
            count: combine(self.count, other.count),
            padding: combine(self.padding, other.padding),
        }
    }
}

impl Add for GradientSums {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip_with(other, f64::add)
    }
}

impl Sub for GradientSums {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip_with(other, f64::sub)
    }
}

/// A way to split a leaf.
pub(super) struct CandidateSplit {
    pub column: usize,
    pub left: LeftBins,
    pub missing_left: bool,
    pub left_sums: GradientSums,
    pub gain: f64,
}

/// The bins that go left, apart from that of missing values.
pub(super) enum LeftBins {
    /// The bins of a number that are below this one.
    Below(usize),
    /// These levels of a category, in ascending order.
    Among(Vec<u32>),
}

/// A split of a number: this bin and those above it go right.
struct BinSplit {
    bin: usize,
    right: GradientSums,
}

/// A level of a category, with its sums in the leaf.
struct LevelSums {
    level: u32,
    sums: GradientSums,
}

/// The search for one leaf's best split.
///
/// A histogram leaves each column's bin 0 empty, to save time on sparse columns. Its sums follow from the
/// leaf's.
pub(super) struct SplitFinder {
    total: GradientSums,
    min_leaf: f64,
    l2: f64,
    /// The leaf's score without a split.
    leaf_score: f64,
    /// The score that a split must exceed: the best so far, and a little more so that rounding decides
    /// nothing.
    score_to_beat: f64,
    best: Option<CandidateSplit>,
}

impl SplitFinder {
    /// Starts the search of a leaf whose rows have these sums.
    pub fn new(total: GradientSums, min_leaf: usize, l2: f64) -> Self {
        let leaf_score = total.score(l2);
        let score_to_beat = leaf_score * (1.0 + 1e-9) + 1e-9;
        Self { total, min_leaf: min_leaf as f64, l2, leaf_score, score_to_beat, best: None }
    }

    /// Returns the split with the largest gain, if any gains. Of equals, the first column wins.
    pub fn find(mut self, binned: &Binned, histogram: &[GradientSums]) -> Option<CandidateSplit> {
        simd::dispatch(
            #[inline(always)]
            || {
                for (index, column) in binned.columns.iter().enumerate() {
                    let bins = &histogram[column.slots.clone()];
                    match column.kind {
                        BinKind::Number { .. } => self.search_number(index, bins),
                        BinKind::Category => self.search_category(index, bins),
                    }
                }
            },
        );
        self.best
    }

    /// Tries each threshold, with the missing values on the left and then on the right. Where the leaf has
    /// none, those of new rows will join the larger side.
    #[inline(always)]
    fn search_number(&mut self, column: usize, bins: &[GradientSums]) {
        let (values, missing) = (&bins[..bins.len() - 1], bins[bins.len() - 1]);
        let has_missing = missing.count > 0.0;
        if let Some(BinSplit { bin, right }) = self.best_threshold(values, GradientSums::default()) {
            let missing_left = has_missing || 2.0 * right.count <= self.total.count;
            self.record(column, LeftBins::Below(bin), missing_left, self.total - right);
        }
        if has_missing && let Some(BinSplit { bin, right }) = self.best_threshold(values, missing) {
            self.record(column, LeftBins::Below(bin), false, self.total - right);
        }
    }

    /// Moves bins to the right side, which starts as `right`, from the top down. Returns the best of those
    /// splits if it is the best so far, and then raises the score to beat.
    #[inline(always)]
    fn best_threshold(&mut self, bins: &[GradientSums], mut right: GradientSums) -> Option<BinSplit> {
        let (total, l2) = (self.total, self.l2);
        let (min_right, max_right) = (self.min_leaf, total.count - self.min_leaf);
        let mut score_to_beat = self.score_to_beat;
        let mut best = None;
        let mut bin = bins.len();
        while bin > 0 && right.count <= max_right {
            if right.count >= min_right {
                // The score of both sides is numerator / denominator. The division is made only for a new
                // best.
                let left = total - right;
                let (left_hessian, right_hessian) = (left.hessian + l2, right.hessian + l2);
                let numerator = left.gradient * left.gradient * right_hessian
                    + right.gradient * right.gradient * left_hessian;
                let denominator = left_hessian * right_hessian;
                if numerator > score_to_beat * denominator {
                    std::hint::cold_path();
                    best = Some(BinSplit { bin, right });
                    score_to_beat = numerator / denominator * (1.0 + 1e-12);
                }
            }
            bin -= 1;
            right = right + bins[bin];
        }
        self.score_to_beat = score_to_beat;
        best
    }

    /// Tries subsets of a category's levels. With the levels sorted by their Newton steps, the best subset is
    /// a run at one end (Fisher 1958).
    ///
    /// A missing value is one more level. Rare levels, and those that were never seen, go right.
    fn search_category(&mut self, column: usize, bins: &[GradientSums]) {
        let first_level = bins[1..].iter().fold(self.total, |rest, &bin| rest - bin);
        let all_levels = (0..).zip([first_level].into_iter().chain(bins[1..].iter().copied()));
        let mut levels: Vec<LevelSums> = all_levels.map(|(level, sums)| LevelSums { level, sums }).collect();
        levels.retain(|level| level.sums.count >= MIN_LEVEL_ROWS.min(self.min_leaf));

        let missing_bin = bins.len() - 1;
        let l2 = self.l2 + if missing_bin > MAX_UNPENALISED_LEVELS { CATEGORY_L2 } else { 0.0 };
        levels.sort_by(|a, b| a.sums.newton_step(l2).total_cmp(&b.sums.newton_step(l2)));
        self.search_prefixes(column, &levels, missing_bin as u32, l2);
        levels.reverse();
        self.search_prefixes(column, &levels, missing_bin as u32, l2);
    }

    /// Tries sending left the first level, the first two, and so on up to half of them.
    fn search_prefixes(&mut self, column: usize, levels: &[LevelSums], missing_bin: u32, l2: f64) {
        let mut left = GradientSums::default();
        let mut best = None;
        for (last, level) in levels.iter().enumerate().take(levels.len().div_ceil(2)) {
            left = left + level.sums;
            let right = self.total - left;
            let score = left.score(l2) + right.score(l2);
            if score > self.score_to_beat && left.count.min(right.count) >= self.min_leaf {
                best = Some((last, left));
                self.score_to_beat = score;
            }
        }
        if let Some((last, left_sums)) = best {
            let mut chosen: Vec<u32> = levels[..=last].iter().map(|level| level.level).collect();
            chosen.sort_unstable();
            let missing_left = chosen.pop_if(|level| *level == missing_bin).is_some();
            self.record(column, LeftBins::Among(chosen), missing_left, left_sums);
        }
    }

    /// Keeps the split that has just raised the score to beat.
    fn record(&mut self, column: usize, left: LeftBins, missing_left: bool, left_sums: GradientSums) {
        let gain = self.score_to_beat - self.leaf_score;
        self.best = Some(CandidateSplit { column, left, missing_left, left_sums, gain });
    }
}
