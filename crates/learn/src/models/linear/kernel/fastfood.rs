//! Random Fourier features, whose dot products estimate a Gaussian kernel (Rahimi and Recht 2007).
//!
//! They are φ(x) = √(2/D)·cos(Vx + b). Fastfood (Le, Sarlós and Smola 2013) stands in for the Gaussian matrix
//! V with blocks S·H·G·Π·H·B of diagonal, Hadamard and permutation matrices, so a fit stores O(D) numbers.

use std::f64::consts::TAU;

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::{ChiSquared, StandardNormal};
use rayon::prelude::*;
use seed::Rng;
use serde::{Deserialize, Serialize};

use numeric::Matrix;
use numeric::linalg;
use numeric::simd;

/// Rows are mapped this many at a time, one in each lane.
const LANES: usize = 8;
type RowLanes = [f64; LANES];

/// A random map of rows to features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Fastfood {
    dimensions: usize,
    blocks: Vec<FastfoodBlock>,
}

/// One block S·H·G·Π·H·B, with its part of b. Each list has the block's size, a power of two.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct FastfoodBlock {
    /// The diagonal of B.
    signs: Vec<f64>,
    /// The permutation Π.
    order: Vec<usize>,
    /// The diagonal of G.
    gaussians: Vec<f64>,
    /// The diagonal of S, in turns and not in radians.
    lengths: Vec<f64>,
    /// b, in turns.
    phases: Vec<f64>,
}

impl Fastfood {
    /// Draws `dimensions` features of rows with so many columns, for the kernel exp(−‖x − z‖² / scale²).
    pub fn draw(columns: usize, dimensions: usize, scale: f64, rng: &mut Rng) -> Self {
        // The rows of a tiny block would be far from independent.
        let size = columns.next_power_of_two().max(16);
        let blocks = (0..dimensions.div_ceil(size)).map(|_| FastfoodBlock::draw(size, scale, rng)).collect();
        Self { dimensions, blocks }
    }

    /// Returns the features of each row of `x`.
    pub fn apply(&self, x: &Matrix) -> Matrix {
        let mut features = Matrix::zeros(x.rows(), self.dimensions);
        let outputs = features.values_mut().par_chunks_mut(LANES * self.dimensions);
        let inputs = x.values().par_chunks(LANES * x.columns());
        outputs.zip(inputs).for_each(|(features, rows)| self.apply_to_lanes(rows, x.columns(), features));
        features
    }

    /// Writes the features of up to [`LANES`] rows, which have so many columns.
    fn apply_to_lanes(&self, rows: &[f64], columns: usize, features: &mut [f64]) {
        let size = self.blocks[0].order.len();
        let amplitude = (2.0 / self.dimensions as f64).sqrt();
        let [mut input, mut scratch, mut output] = [(); 3].map(|()| vec![[0.0; LANES]; size]);
        for (lane, row) in rows.chunks(columns).enumerate() {
            input.iter_mut().zip(row).for_each(|(input, x)| input[lane] = *x);
        }
        for (block, start) in self.blocks.iter().zip((0..).step_by(size)) {
            simd::dispatch(
                #[inline(always)]
                || block.cosines(&input, &mut scratch, &mut output),
            );
            for (lane, features) in features.chunks_mut(self.dimensions).enumerate() {
                for (feature, cosines) in features[start..].iter_mut().zip(&output) {
                    *feature = amplitude * cosines[lane];
                }
            }
        }
    }
}

impl FastfoodBlock {
    fn draw(size: usize, scale: f64, rng: &mut Rng) -> Self {
        let signs = (0..size).map(|_| if rng.random() { 1.0 } else { -1.0 }).collect();
        let mut order: Vec<usize> = (0..size).collect();
        order.shuffle(rng);
        let gaussians: Vec<f64> = (0..size).map(|_| rng.sample(StandardNormal)).collect();
        // Each row of HGΠHB has squared length size·‖G‖². A Gaussian row would have χ² times 2/scale².
        let squared_length = size as f64 * linalg::dot(&gaussians, &gaussians);
        let chi_squared = ChiSquared::new(size as f64).expect("the size is positive");
        let lengths = (0..size)
            .map(|_| (2.0 * rng.sample(chi_squared) / squared_length).sqrt() / (scale * TAU))
            .collect();
        Self { signs, order, gaussians, lengths, phases: (0..size).map(|_| rng.random()).collect() }
    }

    /// Writes cos(Vx + b) for this block's part of V and b.
    #[inline(always)]
    fn cosines(&self, input: &[RowLanes], scratch: &mut [RowLanes], output: &mut [RowLanes]) {
        for ((to, from), sign) in scratch.iter_mut().zip(input).zip(&self.signs) {
            *to = from.map(|x| sign * x);
        }
        hadamard(scratch);
        for ((to, &from), gaussian) in output.iter_mut().zip(&self.order).zip(&self.gaussians) {
            *to = scratch[from].map(|x| gaussian * x);
        }
        hadamard(output);
        for ((lanes, length), phase) in output.iter_mut().zip(&self.lengths).zip(&self.phases) {
            *lanes = lanes.map(|x| length * x + phase);
        }
        for turns in output.as_flattened_mut() {
            *turns = cosine(*turns);
        }
    }
}

/// Applies the fast Walsh-Hadamard transform in each lane.
#[inline(always)]
fn hadamard(values: &mut [RowLanes]) {
    for level in 0..values.len().ilog2() {
        for pair in values.chunks_exact_mut(2 << level) {
            let (low, high) = pair.split_at_mut(1 << level);
            for (a, b) in low.iter_mut().zip(high) {
                (*a, *b) = (std::array::from_fn(|i| a[i] + b[i]), std::array::from_fn(|i| a[i] - b[i]));
            }
        }
    }
}

/// Returns cos(2π·turns) to within 1e-9, without branches. It is the sine's Taylor series, a quarter of a
/// turn along.
#[inline(always)]
fn cosine(turns: f64) -> f64 {
    let angle = TAU * (0.25 - (turns - turns.round_ties_even()).abs());
    let mut series = 1.0_f64;
    for k in (1..=6).rev() {
        series = (series * angle * angle).mul_add(-1.0 / f64::from(2 * k * (2 * k + 1)), 1.0);
    }
    angle * series
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;

    #[test]
    fn the_cosine_is_right_over_many_turns() {
        for turns in (-3000..3000).map(|step| f64::from(step) / 700.0) {
            assert!((cosine(turns) - (TAU * turns).cos()).abs() < 1e-9, "{turns}");
        }
    }

    #[test]
    fn dot_products_of_features_estimate_the_gaussian_kernel() {
        for columns in [1, 5, 40] {
            let x = Matrix::from_fn(11, columns, |i, j| ((i * columns + j).pow(2) as f64).sin());
            let scale = (columns as f64).sqrt();
            let features = Fastfood::draw(columns, 40_000, scale, &mut Seed::new(1).rng()).apply(&x);
            for i in 0..11 {
                let distance: f64 = x.row(0).iter().zip(x.row(i)).map(|(a, b)| (a - b).powi(2)).sum();
                let estimate = linalg::dot(features.row(0), features.row(i));
                assert!((estimate - (-distance / scale.powi(2)).exp()).abs() < 0.03, "{columns} columns");
            }
        }
    }
}
