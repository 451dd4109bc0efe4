//! The kernels, worked out for one point against a panel of 64 others at a time. A value has the same bits
//! whenever it is worked out.

use rayon::prelude::*;

use super::points::{MAX_MAGNITUDE, Points, SparseEntry, Targets, add_products};
use numeric::panel::{LANES, Lanes, larger};
use numeric::simd;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Expanding ‖x − z‖² as x·x + z·z − 2x·z loses about 10⁻⁷ of x·x. So where γ·x·x is above this, the Gaussian
/// kernel takes differences instead.
const MAX_EXPANDED_NORM: f32 = 128.0;

/// A sum has at most this many terms in single precision, before it goes on in double.
const SINGLE_PRECISION_TERMS: usize = 32;

/// The kernel of a support vector machine, with s its scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SvmKernel {
    /// x·z / s².
    Linear,
    /// (1 + x·z / s²) to the power of `degree`.
    Polynomial,
    /// exp(−‖x − z‖² / s²).
    Gaussian,
}

/// The kernel values of some points, worked out on demand.
pub(super) struct KernelMatrix<'a> {
    pub points: &'a Points,
    kernel: SvmKernel,
    degree: u32,
    gamma: f32,
    /// The squared norm from which a point's distances are taken from differences.
    max_expanded_norm: f32,
}

/// A point and its weight in a sum of kernel values. It is saved as a pair.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(u32, f64)", into = "(u32, f64)")]
pub(super) struct WeightedPoint {
    pub point: u32,
    pub weight: f64,
}

impl From<(u32, f64)> for WeightedPoint {
    fn from((point, weight): (u32, f64)) -> Self {
        Self { point, weight }
    }
}

impl From<WeightedPoint> for (u32, f64) {
    fn from(WeightedPoint { point, weight }: WeightedPoint) -> Self {
        (point, weight)
    }
}

impl<'a> KernelMatrix<'a> {
    pub fn new(points: &'a Points, kernel: SvmKernel, degree: u32, gamma: f64) -> Self {
        let gamma = gamma as f32;
        Self {
            points,
            kernel,
            degree,
            gamma,
            max_expanded_norm: MAX_EXPANDED_NORM / gamma - points.squared_norm_of_modes(),
        }
    }

    /// Whether single precision holds every value.
    pub fn is_finite(&self) -> bool {
        let is_in_range = |value: f32| value < MAX_MAGNITUDE * MAX_MAGNITUDE;
        is_in_range(self.gamma)
            && (0..self.points.len()).all(|point| {
                is_in_range(self.points.squared_norm(point)) && is_in_range(self.diagonal(point))
            })
    }

    pub fn is_linear(&self) -> bool {
        self.kernel == SvmKernel::Linear
    }

    /// Returns K(x, x).
    pub fn diagonal(&self, point: usize) -> f32 {
        let dot = self.gamma * self.points.squared_norm(point);
        match self.kernel {
            SvmKernel::Linear => dot,
            SvmKernel::Polynomial => (0..self.degree).fold(1.0, |power, _| power * (1.0 + dot)),
            SvmKernel::Gaussian => 1.0,
        }
    }

    /// Appends K(x, z) for every target z.
    pub fn push_row(&self, point: usize, targets: &Targets, row: &mut Vec<Lanes>) {
        simd::dispatch(
            #[inline(always)]
            || {
                for panel in 0..targets.panels.count() {
                    row.push(self.values(point, targets, panel));
                }
            },
        );
    }

    /// Subtracts Σ weight·K(x, z) over the terms x from the total of each target z. The weights must sum to
    /// zero.
    pub fn subtract_sums(&self, terms: &[WeightedPoint], targets: &Targets, totals: &mut [f64]) {
        /// A task gets about this many terms times panels, which pays for handing it to another thread.
        const WORK_PER_TASK: usize = 4096;
        let linear_weights = self.is_linear().then(|| self.weight_vector(terms));
        let work_per_panel = if self.is_linear() { 1 } else { terms.len().max(1) };
        let panels = totals.par_chunks_mut(LANES).with_min_len(WORK_PER_TASK.div_ceil(work_per_panel));
        panels.enumerate().for_each(|(panel, totals)| {
            simd::dispatch(
                #[inline(always)]
                || {
                    let sums = match &linear_weights {
                        Some(weights) => {
                            add_products(Lanes::splat(0.0), weights, targets.panels.panel(panel))
                                .map(f64::from)
                        }
                        None => weighted_sums(
                            terms,
                            #[inline(always)]
                            |point| self.values(point, targets, panel),
                        ),
                    };
                    totals.iter_mut().zip(&sums).for_each(|(total, sum)| *total -= sum);
                },
            );
        });
    }

    /// Returns γ·Σ weight·x. Under the linear kernel, this one vector does the work of all the terms.
    fn weight_vector(&self, terms: &[WeightedPoint]) -> Vec<SparseEntry> {
        let mut weights = vec![0.0; self.points.columns()];
        for &WeightedPoint { point, weight } in terms {
            for entry in self.points.entries(point as usize) {
                weights[entry.column as usize] += weight * f64::from(entry.value);
            }
        }
        weights
            .iter()
            .zip(0..)
            .map(|(&sum, column)| SparseEntry { column, value: self.gamma * sum as f32 })
            .collect()
    }

    /// Returns K(x, z) for the point x and each z of one panel.
    #[inline(always)]
    pub fn values(&self, point: usize, targets: &Targets, panel: usize) -> Lanes {
        let gamma = self.gamma;
        let mut values = Lanes::splat(0.0);
        match self.kernel {
            SvmKernel::Linear => {
                values.update(&self.points.dots(point, targets, panel), |_, dot| gamma * dot)
            }
            SvmKernel::Polynomial => {
                let dots = self.points.dots(point, targets, panel);
                values.update(&dots, |_, dot| dot.mul_add(gamma, 1.0));
                for _ in 1..self.degree {
                    values.update(&dots, |power, dot| power * dot.mul_add(gamma, 1.0));
                }
            }
            SvmKernel::Gaussian => {
                let squares = self.squared_distances(point, targets, panel);
                let rate = -gamma * std::f32::consts::LOG2_E;
                values.update(
                    &squares,
                    #[inline(always)]
                    |_, square| fast_exp2(rate * square),
                );
            }
        }
        values
    }

    /// Returns ‖x − z‖² for the point x and each z of one panel.
    #[inline(always)]
    fn squared_distances(&self, point: usize, targets: &Targets, panel: usize) -> Lanes {
        let (norm, columns) = (self.points.squared_norm(point), targets.panels.panel(panel));
        if norm < self.max_expanded_norm {
            let mut squares = self.points.dots(point, targets, panel);
            squares.update(&columns[columns.len() - 1], |dot, other| dot.mul_add(-2.0, norm + other));
            return squares;
        }
        let mut squares = Lanes::splat(0.0);
        for (&x, column) in self.points.row(point).iter().zip(columns) {
            squares.update(column, |sum, z| (x - z).mul_add(x - z, sum));
        }
        squares
    }
}

/// Returns Σ weight·values(point) over the terms, lane by lane.
#[inline(always)]
pub(super) fn weighted_sums(terms: &[WeightedPoint], values: impl Fn(usize) -> Lanes) -> [f64; LANES] {
    let mut totals = [0.0; LANES];
    for terms in terms.chunks(SINGLE_PRECISION_TERMS) {
        let mut sums = Lanes::splat(0.0);
        for &WeightedPoint { point, weight } in terms {
            sums.update(&values(point as usize), |sum, value| value.mul_add(weight as f32, sum));
        }
        totals.iter_mut().zip(&*sums).for_each(|(total, &sum)| *total += f64::from(sum));
    }
    totals
}

/// Returns 2ˣ for x up to about 0, within 3·10⁻⁷ of itself, and never below 2⁻¹⁰⁰. It takes half the time of
/// a Gaussian kernel value, so it gives up the range and the last digit of [`simd::exp`] for a shorter chain
/// of operations.
#[inline(always)]
fn fast_exp2(x: f32) -> f32 {
    /// Adding this rounds to a whole number, and leaves it in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    /// The minimax fit of (2ʳ − 1) / r for |r| ≤ ½.
    #[allow(clippy::approx_constant, reason = "the fit moves the first term off ln 2")]
    const C: [f32; 5] = [0.693147, 0.24022242, 0.055507336, 0.009671513, 0.0013264727];
    let x = larger(x, -100.0);
    let rounded = x + ROUNDER;
    let r = x - (rounded - ROUNDER);
    let [low, middle, high] = [r.mul_add(C[0], 1.0), r.mul_add(C[2], C[1]), r.mul_add(C[4], C[3])];
    let power = high.mul_add(r * r, middle).mul_add(r * r, low);
    f32::from_bits(power.to_bits().wrapping_add(rounded.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    #[test]
    fn fast_exp2_is_two_to_the_power() {
        for x in (0..100_000).map(|step| -0.001 * step as f32) {
            assert!((super::fast_exp2(x) / libm::exp2f(x) - 1.0).abs() < 3e-7, "{x}");
        }
    }
}
