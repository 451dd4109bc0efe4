//! Solving a dual problem a working set at a time (Osuna, Freund and Girosi 1997).
//!
//! With the other weights held fixed, a working set is a problem of the same form, so one loop serves at
//! every size. Only the smallest sets go to SMO and keep kernel rows. The larger ones bring their gradients
//! up to date in one pass, which is about as quick as reading stored rows.

use numeric::panel::{LANES, sort_key};

use super::dual::{Budget, Dual, KktExtremes};
use super::kernel::WeightedPoint;
use super::smo::{self, RowCache};
use crate::grouping::take;

/// A problem with no more variables goes straight to SMO, and a working set has at least half as many.
const SMO_SIZE: usize = 2048;
/// The same under the linear kernel. Its gradient costs little to update, so smaller sets pay.
const SMO_SIZE_IF_LINEAR: usize = 512;
/// A working set of the worst violators is solved until this share of the whole problem's gap is left.
const GAP_AFTER_WORKING_SET: f64 = 0.2;
/// The same for the variables that remain after shrinking.
const GAP_AFTER_SHRINKING: f64 = 0.03;

impl Dual<'_> {
    /// Improves the weights until the KKT gap is below `tolerance` or the budget is spent.
    pub fn solve(&mut self, tolerance: f64, budget: &mut Budget) {
        let mut row_cache = None;
        let mut working_set = Vec::new();
        loop {
            progress::checkpoint();
            let extremes = self.extremes();
            let gap = extremes.gap();
            if gap < tolerance || !gap.is_finite() || budget.steps == 0 {
                return;
            }
            // A small problem is often solved before shrinking could pay, so SMO runs first.
            if row_cache.is_none() && self.suits_smo() {
                row_cache = Some(RowCache::new(self.len(), budget.memory));
            } else if let Some(active) = self.shrink(extremes) {
                self.solve_subproblem(&active, tolerance.max(GAP_AFTER_SHRINKING * gap), budget);
                continue;
            }
            if let Some(row_cache) = &mut row_cache {
                smo::run(self, row_cache, extremes, tolerance, budget);
            } else {
                working_set = self.next_working_set(working_set);
                // Going below the tolerance leaves room for the next set to disturb this one.
                self.solve_subproblem(
                    &working_set,
                    f64::max(0.3 * tolerance, GAP_AFTER_WORKING_SET * gap),
                    budget,
                );
            }
        }
    }

    fn smo_size(&self) -> usize {
        if self.matrix.is_linear() { SMO_SIZE_IF_LINEAR } else { SMO_SIZE }
    }

    /// Whether SMO should take the whole problem. Free weights change again and again, so where there are
    /// many, keeping their kernel rows pays in a larger problem too.
    fn suits_smo(&self) -> bool {
        let many_are_free = || 8 * (0..self.len()).filter(|&i| self.is_free(i)).count() > self.len();
        self.len() <= self.smo_size()
            || (self.len() <= smo::MAX_VARIABLES && !self.matrix.is_linear() && many_are_free())
    }

    /// Returns the variables that violate the KKT conditions or nearly do, if they are at most three fifths
    /// of all.
    fn shrink(&self, extremes: KktExtremes) -> Option<Vec<u32>> {
        let slack = 0.2 * extremes.gap();
        let mut active = vec![0; self.len()];
        let mut count = 0;
        for (i, &gradient) in self.gradient.iter().enumerate() {
            // To avoid a branch, every variable is written, and only an active one is kept.
            active[count] = i as u32;
            let may_increase = self.can_increase(i) & (gradient >= extremes.lowest - slack);
            let may_decrease = self.can_decrease(i) & (gradient <= extremes.highest + slack);
            count += usize::from(may_increase | may_decrease);
        }
        active.truncate(count);
        (self.len() > LANES && 5 * count <= 3 * self.len()).then_some(active)
    }

    /// Returns the worst violators on each side, and the free variables of the last set, in ascending order.
    /// Without the free ones each set would undo the one before: ten times the work on overlapping classes.
    fn next_working_set(&self, mut set: Vec<u32>) -> Vec<u32> {
        let size = (self.smo_size() / 2).max(self.len() / 16);
        set.retain(|&i| self.is_free(i as usize));
        if set.len() > size.max(SMO_SIZE / 2) || set.len() + size >= self.len() {
            set.clear();
        }
        set.extend(self.lowest(size / 2, |i| self.can_increase(i), |i| -self.gradient[i]));
        set.extend(self.lowest(size / 2, |i| self.can_decrease(i), |i| self.gradient[i]));
        set.sort_unstable();
        set.dedup();
        set
    }

    /// Returns the `count` eligible variables with the lowest values.
    fn lowest(
        &self,
        count: usize,
        is_eligible: impl Fn(usize) -> bool,
        value_of: impl Fn(usize) -> f64,
    ) -> Vec<u32> {
        // Keeps the lowest `count` keys, and returns the value that a later variable must be below.
        let prune = |keys: &mut Vec<u64>| {
            let (_, &mut last, _) = keys.select_nth_unstable(count - 1);
            keys.truncate(count);
            value_of(last as u32 as usize)
        };
        let mut keys = Vec::with_capacity(4 * count);
        let mut limit = f64::INFINITY;
        for i in 0..self.len() {
            let value = value_of(i);
            if is_eligible(i) & (value < limit) {
                keys.push(sort_key(value as f32, i as u32));
                if keys.len() == 4 * count {
                    limit = prune(&mut keys);
                }
            }
        }
        if keys.len() > count {
            prune(&mut keys);
        }
        keys.into_iter().map(|key| key as u32).collect()
    }

    /// Solves for the ascending `members` with the other weights fixed, and updates the whole gradient.
    fn solve_subproblem(&mut self, members: &[u32], tolerance: f64, budget: &mut Budget) {
        let mut subproblem = Dual {
            matrix: self.matrix,
            targets: self.matrix.points.targets(take(&self.targets.rows, members)),
            weights: take(&self.weights, members),
            bounds: take(&self.bounds, members),
            gradient: take(&self.gradient, members),
        };
        // Every subproblem costs some steps, so that a solver that rounding has stalled still comes to an
        // end.
        let max_steps_left = budget.steps.saturating_sub(members.len().div_ceil(4));
        subproblem.solve(tolerance, budget);
        budget.steps = budget.steps.min(max_steps_left);

        let mut changes = Vec::new();
        for ((&i, &point), &weight) in members.iter().zip(&subproblem.targets.rows).zip(&subproblem.weights) {
            let change = weight - std::mem::replace(&mut self.weights[i as usize], weight);
            if change != 0.0 {
                changes.push(WeightedPoint { point, weight: change });
            }
        }

        // The subproblem knows its own gradient. To leave its members out, the others must be packed anew,
        // which pays only if much has changed.
        let packing_cost = 4 * self.len() * self.matrix.points.columns();
        if self.matrix.is_linear() || changes.len() * members.len() <= packing_cost {
            self.matrix.subtract_sums(&changes, &self.targets, &mut self.gradient);
        } else {
            self.update_gradient_outside(members, &changes);
            self.set_gradient(members, &subproblem.gradient);
        }
    }

    /// Applies changes of weight to the gradient of every variable but the ascending `members`.
    fn update_gradient_outside(&mut self, members: &[u32], changes: &[WeightedPoint]) {
        let mut members = members.iter().copied().peekable();
        let others: Vec<u32> = (0..self.len() as u32).filter(|i| members.next_if_eq(i).is_none()).collect();
        let targets = self.matrix.points.targets(take(&self.targets.rows, &others));
        let mut gradient = take(&self.gradient, &others);
        self.matrix.subtract_sums(changes, &targets, &mut gradient);
        self.set_gradient(&others, &gradient);
    }

    fn set_gradient(&mut self, variables: &[u32], values: &[f64]) {
        variables.iter().zip(values).for_each(|(&i, &value)| self.gradient[i as usize] = value);
    }
}
