//! Sequential minimal optimisation of a small problem, with the second-order choice of pairs of
//! Fan, Chen and Lin (2005).
//!
//! Each step scans the variables twice. A scan writes the index into the low bits of each score, so
//! that finding the best one is an integer maximum, which has no branches and is vectorised.

use super::dual::{Budget, Dual, Extremes};
use numeric::panel::{LANES, Lanes, larger};
use numeric::simd;

/// The most variables that a problem may have.
pub(super) const LARGEST: usize = 4096;

/// The bits of a score that give way to the index. That leaves it right to one part in 2,048.
const INDEX_BITS: i32 = LARGEST as i32 - 1;

/// Stands in for the curvature between equal rows, so that their step runs to a bound.
const LEAST_CURVATURE: f32 = 1e-12;

/// The share of the tolerance below which a slope is not worth a step.
const NEGLIGIBLE: f32 = 0.125;

/// The steps between leaps, and the most that a leap may be of their net movement.
const LAP: usize = 64;
const LONGEST_LEAP: f64 = 1000.0;

/// Takes steps until the gap is below `tolerance`, or it is time to think of shrinking.
pub(super) fn run(
    dual: &mut Dual,
    cache: &mut RowCache,
    extremes: Extremes,
    tolerance: f64,
    budget: &mut Budget,
) {
    let most = budget.steps.min(dual.len() + LAP);
    let mut smo = Smo::new(dual, extremes);
    // A little below the tolerance, since the scans are not exact.
    let tolerance = 0.99 * tolerance as f32;
    let mut steps = 0;
    simd::dispatch(
        #[inline(always)]
        || {
            while steps < most {
                let start = smo.residuals.clone();
                let taken = smo.take_steps(dual, cache, tolerance, LAP.min(most - steps));
                steps += taken;
                if taken < LAP {
                    break;
                }
                smo.leap(dual, cache, &start);
            }
        },
    );
    budget.steps -= steps.max(1);
    for (residual, centred) in dual.residuals.iter_mut().zip(smo.residuals) {
        *residual = extremes.middle() + f64::from(centred);
    }
}

/// What the scans read, in single precision and padded to whole panels.
struct Smo {
    residuals: Vec<f32>,
    diagonal: Vec<f32>,
    /// 0 for a weight that can rise, and otherwise −∞.
    rise_bars: Vec<f32>,
    fall_bars: Vec<f32>,
    /// A value safely below the highest residual whose weight can rise. Scores are measured from it.
    floor: f32,
    /// How far each weight has moved in this lap.
    moves: Vec<f64>,
}

impl Smo {
    fn new(dual: &Dual, extremes: Extremes) -> Self {
        let padded = |value| vec![value; dual.len().next_multiple_of(LANES)];
        let mut smo = Self {
            residuals: padded(0.0),
            diagonal: padded(0.0),
            rise_bars: padded(f32::NEG_INFINITY),
            fall_bars: padded(f32::NEG_INFINITY),
            floor: -extremes.gap() as f32,
            moves: vec![0.0; dual.len()],
        };
        for (i, &point) in dual.targets.rows.iter().enumerate() {
            smo.residuals[i] = (dual.residuals[i] - extremes.middle()) as f32;
            smo.diagonal[i] = dual.matrix.diagonal(point as usize);
            smo.set_bars(dual, i);
        }
        smo
    }

    #[inline(always)]
    fn take_steps(&mut self, dual: &mut Dual, cache: &mut RowCache, tolerance: f32, most: usize) -> usize {
        let zeros = &[0.0; LARGEST];
        let mut riser = self.shift(0.0, zeros, zeros);
        for step in 0..most {
            let Some(i) = riser else { return step };
            cache.make_room_for_two();
            cache.fill(dual, i);
            let (j, gap) = self.best_partner(i, cache.row(i), NEGLIGIBLE * tolerance);
            if gap < tolerance || j >= dual.len() {
                return step;
            }
            cache.fill(dual, j);
            self.floor = self.residuals[i] - 2.0 * gap;
            let length = self.move_pair(dual, i, j, cache.row(i), cache.row(j));
            riser = self.shift(length, cache.row(i), cache.row(j));
        }
        most
    }

    /// In a narrow valley the steps zigzag, at worst a million times. A lap's net movement d points
    /// along the valley, so go on that way: the objective's slope is d·r, and its curvature d·(r₀ − r).
    #[inline(always)]
    fn leap(&mut self, dual: &mut Dual, cache: &mut RowCache, start: &[f32]) {
        let moves: Vec<(usize, f64)> =
            self.moves.iter().copied().enumerate().filter(|&(_, d)| d != 0.0).collect();
        self.moves.fill(0.0);
        let (mut slope, mut curvature, mut room) = (0.0, 0.0, LONGEST_LEAP);
        for &(i, d) in &moves {
            slope += d * f64::from(self.residuals[i]);
            curvature += d * f64::from(start[i] - self.residuals[i]);
            room = room.min((dual.bound_towards(i, d) - dual.weights[i]) / d);
        }
        let length = room.min(slope / f64::max(curvature, f64::MIN_POSITIVE));
        if length < 0.5 {
            return;
        }
        for (i, d) in moves {
            let bound = dual.bound_towards(i, d);
            dual.weights[i] =
                if length < (bound - dual.weights[i]) / d { dual.weights[i] + length * d } else { bound };
            self.set_bars(dual, i);
            cache.make_room_for_two();
            cache.fill(dual, i);
            for (residual, kernel) in self.residuals.iter_mut().zip(cache.row(i)) {
                *residual = kernel.mul_add((-length * d) as f32, *residual);
            }
        }
    }

    /// Of the weights that can fall, the one that gains most by trading with `i`; and the gap. Slopes
    /// count from `least`: between near twins, one of mere rounding would promise the largest gain.
    #[inline(always)]
    fn best_partner(&self, i: usize, row: &[f32], least: f32) -> (usize, f32) {
        let (top, own) = (self.residuals[i] - least, self.diagonal[i]);
        let count = self.residuals.len();
        let (residuals, bars, diagonal, row) =
            (&self.residuals[..count], &self.fall_bars[..count], &self.diagonal[..count], &row[..count]);
        let (mut best, mut gap) = (0, 0);
        for j in 0..count {
            let slope = larger(top - residuals[j] + bars[j], 0.0);
            best = best.max(tagged(slope * slope / curvature(own, diagonal[j], row[j]), j));
            gap = gap.max(slope.to_bits());
        }
        ((best & INDEX_BITS) as usize, f32::from_bits(gap) + least)
    }

    /// Raises weight `i` and lowers weight `j` by the best length that their bounds allow.
    #[inline(always)]
    fn move_pair(&mut self, dual: &mut Dual, i: usize, j: usize, row_i: &[f32], row_j: &[f32]) -> f32 {
        // The curvature that the residuals will feel. With the exact diagonal, rounding in the rows
        // can make near twins overshoot each other for ever.
        let curvature = larger((row_i[i] - row_j[i]) + (row_j[j] - row_i[j]), LEAST_CURVATURE);
        let best = (self.residuals[i] - self.residuals[j]) / curvature;
        let (ceiling, floor) = (dual.bound_towards(i, 1.0), dual.bound_towards(j, -1.0));
        let (room_i, room_j) = (ceiling - dual.weights[i], dual.weights[j] - floor);
        let length = f64::from(best).max(0.0).min(room_i).min(room_j);
        dual.weights[i] = if length < room_i { dual.weights[i] + length } else { ceiling };
        dual.weights[j] = if length < room_j { dual.weights[j] - length } else { floor };
        self.set_bars(dual, i);
        self.set_bars(dual, j);
        self.moves[i] += length;
        self.moves[j] -= length;
        length as f32
    }

    /// Brings the residuals up to date after a step, and finds the highest whose weight can rise.
    #[inline(always)]
    fn shift(&mut self, length: f32, row_i: &[f32], row_j: &[f32]) -> Option<usize> {
        let (count, floor) = (self.residuals.len(), self.floor);
        let (residuals, bars, row_i, row_j) =
            (&mut self.residuals[..count], &self.rise_bars[..count], &row_i[..count], &row_j[..count]);
        let mut best = -1;
        for k in 0..count {
            let residual = (row_j[k] - row_i[k]).mul_add(length, residuals[k]);
            residuals[k] = residual;
            best = best.max(tagged(residual - floor + bars[k], k));
        }
        (0..f32::INFINITY.to_bits() as i32).contains(&best).then_some((best & INDEX_BITS) as usize)
    }

    #[inline(always)]
    fn set_bars(&mut self, dual: &Dual, i: usize) {
        let bar = |open| if open { 0.0 } else { f32::NEG_INFINITY };
        (self.rise_bars[i], self.fall_bars[i]) = (bar(dual.can_rise(i)), bar(dual.can_fall(i)));
    }
}

#[inline(always)]
fn curvature(k_ii: f32, k_jj: f32, k_ij: f32) -> f32 {
    larger(k_ij.mul_add(-2.0, k_ii + k_jj), LEAST_CURVATURE)
}

/// Positive floats are ordered as their bits are, and negative ones become negative integers.
#[inline(always)]
fn tagged(score: f32, index: usize) -> i32 {
    (score.to_bits() as i32 & !INDEX_BITS) | index as i32
}

/// The kernel rows of a small problem, each filled when first needed.
pub(super) struct RowCache {
    panels: usize,
    /// Where each row starts in `values`.
    starts: Vec<Option<u32>>,
    values: Vec<Lanes>,
    /// The most that `values` may hold.
    room: usize,
}

impl RowCache {
    pub fn new(rows: usize, memory: usize) -> Self {
        let panels = rows.div_ceil(LANES);
        let room = (memory / size_of::<Lanes>()).clamp(2 * panels, (rows + 2) * panels);
        Self { panels, starts: vec![None; rows], values: Vec::with_capacity(room), room }
    }

    #[inline(always)]
    fn make_room_for_two(&mut self) {
        if self.values.len() + 2 * self.panels > self.room {
            self.values.clear();
            self.starts.fill(None);
        }
    }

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
