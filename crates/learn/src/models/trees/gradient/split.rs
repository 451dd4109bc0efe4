//! The best split of a leaf, from its histogram.
//!
//! With G and H the sums of the loss's first and second derivatives over some rows, a Newton step
//! of −G / (H + λ) lowers their loss by half of G² / (H + λ). A split maximises that fall over both sides.

use std::ops::{Add, Sub};

use super::bins::{BinKind, Binned};

/// A category with more levels has so many subsets that one will fit by luck, so it pays a higher λ.
const FEW_LEVELS: usize = 4;
const MANY_LEVELS_PENALTY: f64 = 10.0;
/// A level with fewer rows in a leaf stays with the rest.
const RARE_LEVEL: f64 = 10.0;

/// G, H and the number of rows, padded to the width of a vector.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct GradientSums([f64; 4]);

impl GradientSums {
    #[inline(always)]
    pub fn of_row([slope, curvature]: [f32; 2]) -> Self {
        Self([slope.into(), curvature.into(), 1.0, 0.0])
    }

    #[inline(always)]
    pub fn rows(self) -> f64 {
        self.0[2]
    }

    pub fn step(self, l2: f64) -> f64 {
        -self.0[0] / (self.0[1] + l2)
    }

    fn fall(self, l2: f64) -> f64 {
        -self.0[0] * self.step(l2)
    }
}

impl Add for GradientSums {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] + other.0[i]))
    }
}

impl Sub for GradientSums {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] - other.0[i]))
    }
}

pub(super) struct CandidateSplit {
    pub column: usize,
    pub left: LeftBins,
    pub missing_left: bool,
    pub left_sums: GradientSums,
    pub gain: f64,
}

/// The bins that go left, apart from that of missing values.
pub(super) enum LeftBins {
    Below(usize),
    Among(Vec<u32>),
}

/// The search of one leaf.
pub(super) struct SplitFinder {
    total: GradientSums,
    min_leaf: f64,
    l2: f64,
    /// The fall without a split, and the largest with one so far.
    unsplit: f64,
    bar: f64,
    best: Option<CandidateSplit>,
}

impl SplitFinder {
    pub fn new(total: GradientSums, min_leaf: usize, l2: f64) -> Self {
        let unsplit = total.fall(l2);
        Self { total, min_leaf: min_leaf as f64, l2, unsplit, bar: unsplit * (1.0 + 1e-9) + 1e-9, best: None }
    }

    /// The split with the largest gain, if any gains. Of equals, the first column wins.
    pub fn run(mut self, binned: &Binned, histogram: &[GradientSums]) -> Option<CandidateSplit> {
        numeric::simd::dispatch(
            #[inline(always)]
            || {
                for (index, column) in binned.columns.iter().enumerate() {
                    let bins = &histogram[column.slots.clone()];
                    match column.kind {
                        BinKind::Number { .. } => self.number(index, bins),
                        BinKind::Category => self.category(index, bins),
                    }
                }
            },
        );
        self.best
    }

    /// Tries each cut with the missing values on either side. Where the leaf has none, those of new
    /// rows will join the larger side.
    #[inline(always)]
    fn number(&mut self, column: usize, bins: &[GradientSums]) {
        let (values, missing) = (&bins[..bins.len() - 1], bins[bins.len() - 1]);
        let has_missing = missing.rows() > 0.0;
        if let Some((bin, right)) = self.cuts(values, GradientSums::default()) {
            let missing_left = has_missing || 2.0 * right.rows() <= self.total.rows();
            self.keep(column, LeftBins::Below(bin), missing_left, self.total - right);
        }
        if has_missing && let Some((bin, right)) = self.cuts(values, missing) {
            self.keep(column, LeftBins::Below(bin), false, self.total - right);
        }
    }

    /// Moves bins to the right side from the top down. Returns the best cut, if it raises the bar.
    #[inline(always)]
    fn cuts(&mut self, bins: &[GradientSums], mut right: GradientSums) -> Option<(usize, GradientSums)> {
        let (total, l2, mut bar, mut best) = (self.total, self.l2, self.bar, None);
        let (least, most) = (self.min_leaf, total.rows() - self.min_leaf);
        let mut bin = bins.len();
        while bin > 0 && right.rows() <= most {
            if right.rows() >= least {
                let ([g_left, h_left, ..], [g_right, h_right, ..]) = ((total - right).0, right.0);
                let (h_left, h_right) = (h_left + l2, h_right + l2);
                let numerator = g_left * g_left * h_right + g_right * g_right * h_left;
                if numerator > bar * (h_left * h_right) {
                    std::hint::cold_path();
                    (best, bar) = (Some((bin, right)), numerator / (h_left * h_right) * (1.0 + 1e-12));
                }
            }
            bin -= 1;
            right = right + bins[bin];
        }
        self.bar = bar;
        best
    }

    /// The best subset of levels is a run at one end of their order by step (Fisher 1958). A missing
    /// value is one more level. Rare and unseen levels go right.
    fn category(&mut self, column: usize, bins: &[GradientSums]) {
        let lowest = bins[1..].iter().fold(self.total, |rest, &bin| rest - bin);
        let levels = (0..).zip([lowest].into_iter().chain(bins[1..].iter().copied()));
        let mut levels: Vec<(u32, GradientSums)> =
            levels.filter(|(_, sums)| sums.rows() >= RARE_LEVEL.min(self.min_leaf)).collect();
        let l2 = self.l2 + if bins.len() > FEW_LEVELS + 1 { MANY_LEVELS_PENALTY } else { 0.0 };
        levels.sort_by(|a, b| a.1.step(l2).total_cmp(&b.1.step(l2)));
        for _ in ["from the lowest step", "from the highest"] {
            let (mut left, mut best) = (GradientSums::default(), None);
            for (i, &(_, sums)) in levels.iter().enumerate().take(levels.len().div_ceil(2)) {
                left = left + sums;
                let fall = left.fall(l2) + (self.total - left).fall(l2);
                if fall > self.bar && left.rows().min((self.total - left).rows()) >= self.min_leaf {
                    (best, self.bar) = (Some((i, left)), fall);
                }
            }
            if let Some((last, left)) = best {
                let mut chosen: Vec<u32> = levels[..=last].iter().map(|&(level, _)| level).collect();
                chosen.sort_unstable();
                let missing_left = chosen.pop_if(|level| *level as usize == bins.len() - 1).is_some();
                self.keep(column, LeftBins::Among(chosen), missing_left, left);
            }
            levels.reverse();
        }
    }

    fn keep(&mut self, column: usize, left: LeftBins, missing_left: bool, left_sums: GradientSums) {
        self.best =
            Some(CandidateSplit { column, left, missing_left, left_sums, gain: self.bar - self.unsplit });
    }
}
