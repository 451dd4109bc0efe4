//! The dual problem of one two-class machine, solved a part at a time.
//!
//! With βᵢ = yᵢαᵢ, it is to maximise Σ yᵢβᵢ − ½ ΣΣ βᵢβⱼKᵢⱼ, where Σ βᵢ = 0 and βᵢ lies between 0
//! and yᵢCᵢ. The gradient is the residual yᵢ − Σ βⱼKᵢⱼ. At the optimum no weight that can rise has a
//! larger residual than one that can fall; the amount by which that fails is the KKT gap.
//!
//! A part is a problem of the same form, with the other weights held fixed (Osuna, Freund and Girosi
//! 1997), so one loop serves at every size. Only the smallest parts keep kernel rows. The others
//! bring their residuals up to date in one pass, which is about as quick as reading stored rows.

use super::kernel::{KernelMatrix, WeightedPoint};
use super::points::Targets;
use super::smo::{self, RowCache};
use numeric::panel::{LANES, sort_key};

/// A problem this small goes straight to SMO, and a part has at least half as many variables. The
/// linear kernel's residuals cost little to update, so smaller parts pay.
const SMALL: usize = 2048;
const SMALL_IF_LINEAR: usize = 512;

/// The share of the gap that is left by a round on the worst violators, and on all that are active.
const GAP_AFTER_PART: f64 = 0.2;
const GAP_AFTER_SHRINKING: f64 = 0.03;

pub(super) struct Dual<'a> {
    pub matrix: &'a KernelMatrix<'a>,
    pub targets: Targets,
    /// βᵢ.
    pub weights: Vec<f64>,
    /// yᵢCᵢ.
    pub bounds: Vec<f64>,
    pub residuals: Vec<f64>,
}

/// What a solver may still spend.
pub(super) struct Budget {
    pub steps: usize,
    /// Bytes for kernel rows.
    pub memory: usize,
}

/// The residuals that decide the KKT gap.
#[derive(Clone, Copy)]
pub(super) struct Extremes {
    /// The highest among weights that can rise.
    pub highest: f64,
    /// The lowest among weights that can fall.
    pub lowest: f64,
}

impl Extremes {
    pub fn gap(self) -> f64 {
        self.highest - self.lowest
    }

    pub fn middle(self) -> f64 {
        self.highest.midpoint(self.lowest)
    }
}

impl<'a> Dual<'a> {
    pub fn new(matrix: &'a KernelMatrix<'a>, points: Vec<u32>, bounds: Vec<f64>) -> Self {
        Self {
            matrix,
            targets: matrix.points.targets(points),
            weights: vec![0.0; bounds.len()],
            residuals: bounds.iter().map(|bound| bound.signum()).collect(),
            bounds,
        }
    }

    /// Improves the weights until the gap is below `tolerance` or the budget is spent.
    pub fn solve(&mut self, tolerance: f64, budget: &mut Budget) {
        let (mut cache, mut part) = (None, Vec::new());
        loop {
            let extremes = self.extremes();
            let gap = extremes.gap();
            if gap < tolerance || !gap.is_finite() || budget.steps == 0 {
                return;
            }
            // A small problem is often over before shrinking could pay, so SMO has the first go.
            if cache.is_none() && self.suits_smo() {
                cache = Some(RowCache::new(self.len(), budget.memory));
            } else if let Some(active) = self.shrink(extremes) {
                self.solve_part(&active, tolerance.max(GAP_AFTER_SHRINKING * gap), budget);
                continue;
            }
            if let Some(cache) = &mut cache {
                smo::run(self, cache, extremes, tolerance, budget);
            } else {
                part = self.next_part(part);
                // Going below the tolerance leaves room for the next part to disturb this one.
                self.solve_part(&part, f64::max(0.3 * tolerance, GAP_AFTER_PART * gap), budget);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.weights.len()
    }

    /// The bound that a weight meets if it moves with the sign of `direction`.
    #[inline(always)]
    pub fn bound_towards(&self, i: usize, direction: f64) -> f64 {
        if (self.bounds[i] > 0.0) == (direction > 0.0) { self.bounds[i] } else { 0.0 }
    }

    #[inline(always)]
    pub fn can_rise(&self, i: usize) -> bool {
        self.weights[i] < self.bound_towards(i, 1.0)
    }

    #[inline(always)]
    pub fn can_fall(&self, i: usize) -> bool {
        self.weights[i] > self.bound_towards(i, -1.0)
    }

    fn is_free(&self, i: usize) -> bool {
        self.can_rise(i) & self.can_fall(i)
    }

    pub fn extremes(&self) -> Extremes {
        let (mut highest, mut lowest) = (f64::NEG_INFINITY, f64::INFINITY);
        for (i, &residual) in self.residuals.iter().enumerate() {
            if self.can_rise(i) & (residual > highest) {
                highest = residual;
            }
            if self.can_fall(i) & (residual < lowest) {
                lowest = residual;
            }
        }
        Extremes { highest, lowest }
    }

    /// The residual that the weights inside their bounds share, or the middle of its range if there are none.
    pub fn bias(&self) -> f64 {
        let free = (0..self.len()).filter(|&i| self.is_free(i));
        let (sum, count) = free.fold((0.0, 0_u32), |(sum, count), i| (sum + self.residuals[i], count + 1));
        if count > 0 { sum / f64::from(count) } else { self.extremes().middle() }
    }

    /// The support vectors and their weights.
    pub fn terms(&self) -> Vec<WeightedPoint> {
        self.targets
            .rows
            .iter()
            .copied()
            .zip(self.weights.iter().copied())
            .filter(|&(_, weight)| weight != 0.0)
            .collect()
    }

    fn small(&self) -> usize {
        if self.matrix.is_linear() { SMALL_IF_LINEAR } else { SMALL }
    }

    /// Free weights change again and again, so where there are many, keeping their rows pays in a larger problem too.
    fn suits_smo(&self) -> bool {
        let many_are_free = || 8 * (0..self.len()).filter(|&i| self.is_free(i)).count() > self.len();
        self.len() <= self.small()
            || (self.len() <= smo::LARGEST && !self.matrix.is_linear() && many_are_free())
    }

    /// The variables that violate the KKT conditions or nearly do, if that leaves out enough of the others.
    fn shrink(&self, extremes: Extremes) -> Option<Vec<u32>> {
        let slack = 0.2 * extremes.gap();
        let mut active = vec![0; self.len()];
        let mut count = 0;
        for (i, &residual) in self.residuals.iter().enumerate() {
            active[count] = i as u32;
            let may_rise = self.can_rise(i) & (residual >= extremes.lowest - slack);
            let may_fall = self.can_fall(i) & (residual <= extremes.highest + slack);
            count += usize::from(may_rise | may_fall);
        }
        active.truncate(count);
        (self.len() > LANES && 5 * count <= 3 * self.len()).then_some(active)
    }

    /// The weights that most want to rise, those that most want to fall, and the last part's free ones.
    /// Without those, each part would undo the one before: ten times the work on overlapping classes.
    fn next_part(&self, mut part: Vec<u32>) -> Vec<u32> {
        let size = (self.small() / 2).max(self.len() / 16);
        part.retain(|&i| self.is_free(i as usize));
        if part.len() > size.max(SMALL / 2) || part.len() + size >= self.len() {
            part.clear();
        }
        part.extend(self.lowest_keys(size / 2, |i| (self.can_rise(i), -self.residuals[i])));
        part.extend(self.lowest_keys(size / 2, |i| (self.can_fall(i), self.residuals[i])));
        part.sort_unstable();
        part.dedup();
        part
    }

    /// The `count` eligible variables with the lowest keys.
    fn lowest_keys(&self, count: usize, key: impl Fn(usize) -> (bool, f64)) -> Vec<u32> {
        let mut kept = Vec::with_capacity(4 * count);
        let mut limit = f64::INFINITY;
        let keep_lowest = |kept: &mut Vec<u64>| {
            let last = *kept.select_nth_unstable(count - 1).1 as u32;
            kept.truncate(count);
            key(last as usize).1
        };
        for i in 0..self.len() {
            let (eligible, value) = key(i);
            if eligible & (value < limit) {
                kept.push(sort_key(value as f32, i as u32));
                if kept.len() == 4 * count {
                    limit = keep_lowest(&mut kept);
                }
            }
        }
        if kept.len() > count {
            keep_lowest(&mut kept);
        }
        kept.into_iter().map(|key| key as u32).collect()
    }

    fn solve_part(&mut self, members: &[u32], tolerance: f64, budget: &mut Budget) {
        let take = |values: &[f64]| members.iter().map(|&i| values[i as usize]).collect();
        let points = members.iter().map(|&i| self.targets.rows[i as usize]).collect();
        let mut part = Dual {
            matrix: self.matrix,
            targets: self.matrix.points.targets(points),
            weights: take(&self.weights),
            bounds: take(&self.bounds),
            residuals: take(&self.residuals),
        };
        // A round is never free, so that a solver stalled by rounding still comes to an end.
        let steps_at_most = budget.steps.saturating_sub(members.len().div_ceil(4));
        part.solve(tolerance, budget);
        budget.steps = budget.steps.min(steps_at_most);

        let mut changes = Vec::new();
        for ((&i, &point), &weight) in members.iter().zip(&part.targets.rows).zip(&part.weights) {
            let change = weight - std::mem::replace(&mut self.weights[i as usize], weight);
            if change != 0.0 {
                changes.push((point, change));
            }
        }
        // The part knows its own residuals. Leaving it out is worth packing the others if much has changed.
        let packing = 4 * self.len() * self.matrix.points.columns();
        if self.matrix.is_linear() || changes.len() * members.len() <= packing {
            self.matrix.subtract_sums(&changes, &self.targets, &mut self.residuals);
        } else {
            self.update_all_but(members, &changes);
            members
                .iter()
                .zip(part.residuals)
                .for_each(|(&i, residual)| self.residuals[i as usize] = residual);
        }
    }

    /// `members` is in ascending order.
    fn update_all_but(&mut self, members: &[u32], changes: &[WeightedPoint]) {
        let mut members = members.iter().peekable();
        let others: Vec<usize> =
            (0..self.len()).filter(|&i| members.next_if_eq(&&(i as u32)).is_none()).collect();
        let targets = self.matrix.points.targets(others.iter().map(|&i| self.targets.rows[i]).collect());
        let mut residuals: Vec<f64> = others.iter().map(|&i| self.residuals[i]).collect();
        self.matrix.subtract_sums(changes, &targets, &mut residuals);
        others.into_iter().zip(residuals).for_each(|(i, residual)| self.residuals[i] = residual);
    }
}
