//! Sequential minimal optimisation (SMO) of a small problem, with the second-order choice of pairs of Fan,
//! Chen and Lin (2005).
//!
//! Each step scans the variables twice. A scan writes the index into the low bits of each score, so that
//! finding the best one is an integer maximum, which has no branches and is vectorised.

use super::dual::{Budget, Dual, KktExtremes};
use numeric::panel::{LANES, Lanes, larger};
use numeric::simd;

/// The most variables that a problem may have.
pub(super) const MAX_VARIABLES: usize = 4096;

/// The bits of a score that hold the index. That leaves the score right to one part in 2,048.
const INDEX_BITS: i32 = MAX_VARIABLES as i32 - 1;

/// Stands in for the curvature between equal rows, so that their step runs to a bound: LIBSVM's τ.
const MIN_CURVATURE: f32 = 1e-12;

/// A pair whose violation is below this share of the tolerance is not worth a step.
const NEGLIGIBLE_VIOLATION: f32 = 0.125;

/// After this many steps, the solver extrapolates along their net movement.
const STEPS_PER_EXTRAPOLATION: usize = 64;
/// It goes on by at most this many times that movement.
const MAX_EXTRAPOLATION: f64 = 1000.0;

/// Takes steps until the gap is below `tolerance`, or for about one step a variable, after which the caller
/// may shrink.
pub(super) fn run(
    dual: &mut Dual,
    cache: &mut RowCache,
    extremes: KktExtremes,
    tolerance: f64,
    budget: &mut Budget,
) {
    let max_steps = budget.steps.min(dual.len() + STEPS_PER_EXTRAPOLATION);
    let mut smo = Smo::new(dual, extremes);
    // A little below the tolerance, since the scans are not exact.
    let tolerance = 0.99 * tolerance as f32;
    let mut steps = 0;
    simd::dispatch(
        #[inline(always)]
        || {
            while steps < max_steps {
                progress::checkpoint();
                let start = smo.gradient.clone();
                let taken =
                    smo.take_steps(dual, cache, tolerance, STEPS_PER_EXTRAPOLATION.min(max_steps - steps));
                steps += taken;
                if taken < STEPS_PER_EXTRAPOLATION {
                    break;
                }
                smo.extrapolate(dual, cache, &start);
            }
        },
    );
    budget.steps -= steps.max(1);
    for (entry, centred) in dual.gradient.iter_mut().zip(smo.gradient) {
        *entry = extremes.middle() + f64::from(centred);
    }
}

/// What the scans read, in single precision and padded to whole panels.
struct Smo {
    /// The gradient, less the middle of the gap, which keeps its precision.
    gradient: Vec<f32>,
    /// K(x, x) for each variable.
    diagonal: Vec<f32>,
    /// 0 for a weight that can increase, and otherwise −∞. Adding it to a score rules the variable out
    /// without a branch.
    increase_masks: Vec<f32>,
    /// The same for the weights that can decrease.
    decrease_masks: Vec<f32>,
    /// A value safely below the highest gradient whose weight can increase. Scores are measured from it, so
    /// that the best are positive.
    floor: f32,
    /// How far each weight has moved since the last extrapolation.
    moves: Vec<f64>,
}

impl Smo {
    fn new(dual: &Dual, extremes: KktExtremes) -> Self {
        let padded = |value| vec![value; dual.len().next_multiple_of(LANES)];
        let mut smo = Self {
            gradient: padded(0.0),
            diagonal: padded(0.0),
            increase_masks: padded(f32::NEG_INFINITY),
            decrease_masks: padded(f32::NEG_INFINITY),
            floor: -extremes.gap() as f32,
            moves: vec![0.0; dual.len()],
        };
        for (i, &point) in dual.targets.rows.iter().enumerate() {
            smo.gradient[i] = (dual.gradient[i] - extremes.middle()) as f32;
            smo.diagonal[i] = dual.matrix.diagonal(point as usize);
            smo.update_masks(dual, i);
        }
        smo
    }

    /// Takes up to `max_steps` steps, each of which increases a weight i and decreases a weight j. Returns
    /// how many it took.
    #[inline(always)]
    fn take_steps(
        &mut self,
        dual: &mut Dual,
        cache: &mut RowCache,
        tolerance: f32,
        max_steps: usize,
    ) -> usize {
        let zeros = &[0.0; MAX_VARIABLES];
        let mut next_i = self.update_gradient(0.0, zeros, zeros);
        for step in 0..max_steps {
            let Some(i) = next_i else { return step };
            cache.make_room_for_two();
            cache.fill(dual, i);
            let (j, gap) = self.choose_j(i, cache.row(i), NEGLIGIBLE_VIOLATION * tolerance);
            if gap < tolerance || j >= dual.len() {
                return step;
            }
            cache.fill(dual, j);
            self.floor = self.gradient[i] - 2.0 * gap;
            let length = self.move_pair(dual, i, j, cache.row(i), cache.row(j));
            next_i = self.update_gradient(length, cache.row(i), cache.row(j));
        }
        max_steps
    }

    /// Moves the weights on along their net movement d since the gradient was `start`, by an exact line
    /// search.
    ///
    /// In a narrow valley the steps zigzag, at worst a million times, and d points along the valley. With g
    /// the gradient, the objective's derivative along d is d·g, and its curvature d·(g₀ − g).
    #[inline(always)]
    fn extrapolate(&mut self, dual: &mut Dual, cache: &mut RowCache, start: &[f32]) {
        let moves: Vec<(usize, f64)> =
            self.moves.iter().copied().enumerate().filter(|&(_, d)| d != 0.0).collect();
        self.moves.fill(0.0);
        let (mut derivative, mut curvature, mut room) = (0.0, 0.0, MAX_EXTRAPOLATION);
        for &(i, d) in &moves {
            derivative += d * f64::from(self.gradient[i]);
            curvature += d * f64::from(start[i] - self.gradient[i]);
            room = room.min((dual.bound_towards(i, d) - dual.weights[i]) / d);
        }
        let length = room.min(derivative / f64::max(curvature, f64::MIN_POSITIVE));
        if length < 0.5 {
            return;
        }
        for (i, d) in moves {
            let bound = dual.bound_towards(i, d);
            dual.weights[i] =
                if length < (bound - dual.weights[i]) / d { dual.weights[i] + length * d } else { bound };
            self.update_masks(dual, i);
            cache.make_room_for_two();
            cache.fill(dual, i);
            for (entry, kernel) in self.gradient.iter_mut().zip(cache.row(i)) {
                *entry = kernel.mul_add((-length * d) as f32, *entry);
            }
        }
    }

    /// Returns the weight j whose decrease, with an increase of weight `i`, gains most; and the KKT gap.
    /// `row` is the kernel row of `i`.
    ///
    /// Violations count from `min_violation`: between nearly equal rows, one of mere rounding would promise
    /// the largest gain.
    #[inline(always)]
    fn choose_j(&self, i: usize, row: &[f32], min_violation: f32) -> (usize, f32) {
        let (top, own) = (self.gradient[i] - min_violation, self.diagonal[i]);
        let count = self.gradient.len();
        let (gradient, masks, diagonal, row) =
            (&self.gradient[..count], &self.decrease_masks[..count], &self.diagonal[..count], &row[..count]);
        let (mut best, mut gap) = (0, 0);
        for j in 0..count {
            let violation = larger(top - gradient[j] + masks[j], 0.0);
            best = best.max(with_index(violation * violation / curvature(own, diagonal[j], row[j]), j));
            gap = gap.max(violation.to_bits());
        }
        ((best & INDEX_BITS) as usize, f32::from_bits(gap) + min_violation)
    }

    /// Increases weight `i` and decreases weight `j` by the best length that their bounds allow, and returns
    /// that length.
    #[inline(always)]
    fn move_pair(&mut self, dual: &mut Dual, i: usize, j: usize, row_i: &[f32], row_j: &[f32]) -> f32 {
        // This is the curvature by which the gradient will really change. With the exact diagonal, rounding
        // in the rows can make nearly equal rows overshoot each other for ever.
        let curvature = larger((row_i[i] - row_j[i]) + (row_j[j] - row_i[j]), MIN_CURVATURE);
        let best = (self.gradient[i] - self.gradient[j]) / curvature;
        let (ceiling, floor) = (dual.bound_towards(i, 1.0), dual.bound_towards(j, -1.0));
        let (room_i, room_j) = (ceiling - dual.weights[i], dual.weights[j] - floor);
        let length = f64::from(best).max(0.0).min(room_i).min(room_j);
        dual.weights[i] = if length < room_i { dual.weights[i] + length } else { ceiling };
        dual.weights[j] = if length < room_j { dual.weights[j] - length } else { floor };
        self.update_masks(dual, i);
        self.update_masks(dual, j);
        self.moves[i] += length;
        self.moves[j] -= length;
        length as f32
    }

    /// Brings the gradient up to date after a step of `length`, and returns the next i: the weight with the
    /// highest gradient among those that can increase.
    #[inline(always)]
    fn update_gradient(&mut self, length: f32, row_i: &[f32], row_j: &[f32]) -> Option<usize> {
        let (count, floor) = (self.gradient.len(), self.floor);
        let (gradient, masks, row_i, row_j) =
            (&mut self.gradient[..count], &self.increase_masks[..count], &row_i[..count], &row_j[..count]);
        let mut best = -1;
        for k in 0..count {
            let entry = (row_j[k] - row_i[k]).mul_add(length, gradient[k]);
            gradient[k] = entry;
            best = best.max(with_index(entry - floor + masks[k], k));
        }
        (0..f32::INFINITY.to_bits() as i32).contains(&best).then_some((best & INDEX_BITS) as usize)
    }

    #[inline(always)]
    fn update_masks(&mut self, dual: &Dual, i: usize) {
        let mask = |is_allowed| if is_allowed { 0.0 } else { f32::NEG_INFINITY };
        (self.increase_masks[i], self.decrease_masks[i]) =
            (mask(dual.can_increase(i)), mask(dual.can_decrease(i)));
    }
}

/// Returns the second derivative of the objective along a step in the pair i, j, with its sign turned.
#[inline(always)]
fn curvature(k_ii: f32, k_jj: f32, k_ij: f32) -> f32 {
    larger(k_ij.mul_add(-2.0, k_ii + k_jj), MIN_CURVATURE)
}

/// Writes an index into the low bits of a score. Positive floats are ordered as their bits are, and negative
/// ones become negative integers.
#[inline(always)]
fn with_index(score: f32, index: usize) -> i32 {
    (score.to_bits() as i32 & !INDEX_BITS) | index as i32
}

/// The kernel rows of a small problem, each worked out when it is first needed. When it is full, it is
/// emptied.
pub(super) struct RowCache {
    panels: usize,
    /// Where each row starts in `values`.
    starts: Vec<Option<u32>>,
    values: Vec<Lanes>,
    /// The most that `values` may hold.
    capacity: usize,
}

impl RowCache {
    pub fn new(rows: usize, memory: usize) -> Self {
        let panels = rows.div_ceil(LANES);
        let capacity = (memory / size_of::<Lanes>()).clamp(2 * panels, (rows + 2) * panels);
        Self { panels, starts: vec![None; rows], values: Vec::with_capacity(capacity), capacity }
    }

    /// Makes sure that the next two rows can be filled without evicting each other.
    #[inline(always)]
    fn make_room_for_two(&mut self) {
        if self.values.len() + 2 * self.panels > self.capacity {
            self.values.clear();
            self.starts.fill(None);
        }
    }

    /// Works out row `i`, unless it is there.
    #[inline(always)]
    fn fill(&mut self, dual: &Dual, i: usize) {
        if self.starts[i].is_none() {
            self.starts[i] = Some(self.values.len() as u32);
            dual.matrix.push_row(dual.targets.rows[i] as usize, &dual.targets, &mut self.values);
        }
    }

    #[inline(always)]
    fn row(&self, i: usize) -> &[f32] {
        let start = self.starts[i].expect("the row was filled") as usize;
        bytemuck::cast_slice(&self.values[start..][..self.panels])
    }
}
