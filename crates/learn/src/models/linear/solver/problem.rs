//! A linear model's objective, with its gradient and Hessian.
//!
//! A point lists each output's coefficients and then its intercept, for columns that have been centred
//! and scaled to have like curvature. The penalty is scaled to match, so the solution is unchanged.

use numeric::linalg::{Accum, MatMut, MatRef};
use rayon::prelude::*;

use super::{Linear, Loss, Penalty, Solver};
use crate::models::common::cross_entropy;
use crate::models::common::multiclass::Sample;
use numeric::Matrix;
use numeric::linalg::{self, Cholesky, add_scaled, dot, multiply};
use numeric::simd;

/// Rows in a chunk: few enough to stay in cache between the two products of a gradient.
const CHUNK: usize = 240;
/// The hinge's corner is rounded over this stretch of margin (Chapelle 2007), which gives it a curvature.
const CORNER: f64 = 0.1;
/// A Hessian with more rows than this would take over 128 MB.
pub(super) const LARGEST_HESSIAN: usize = 4000;

pub(super) struct LinearObjective {
    chunks: Vec<RowChunk>,
    loss: Loss,
    outputs: usize,
    means: Vec<f64>,
    scales: Vec<f64>,
    /// For each coordinate of a point. The penalty that is not in use is empty.
    ridge: Vec<f64>,
    pub lasso: Vec<f64>,
}

struct RowChunk {
    /// Transposed: a row for each column, then a row of ones.
    x: Matrix,
    labels: Vec<u32>,
    /// Divided by n.
    weights: Vec<f64>,
}

impl LinearObjective {
    pub fn new(x: &Matrix, sample: &Sample, solver: Solver) -> Self {
        let n = sample.rows.len() as f64;
        let lambda = solver.lambda.unwrap_or(1.0 / n);
        let parts =
            sample.rows.chunks(CHUNK).zip(sample.labels.chunks(CHUNK)).zip(sample.weights.chunks(CHUNK));
        let chunk = |((rows, labels), weights): ((_, &[u32]), &[f64])| RowChunk {
            x: transposed_with_ones(x, rows),
            labels: labels.to_vec(),
            weights: weights.iter().map(|weight| weight / n).collect(),
        };
        let mut chunks: Vec<RowChunk> = parts.map(chunk).collect();
        let (means, scales): (Vec<_>, Vec<_>) =
            (0..x.columns()).map(|j| condition(&mut chunks, j, n, lambda)).unzip();
        let outputs = cross_entropy::outputs(sample.classes);
        let penalties = |power| {
            scales
                .iter()
                .map(|scale: &f64| lambda / scale.powi(power))
                .chain([0.0])
                .collect::<Vec<_>>()
                .repeat(outputs)
        };
        let (ridge, lasso) = match solver.penalty {
            Penalty::Ridge => (penalties(2), Vec::new()),
            Penalty::Lasso => (Vec::new(), penalties(1)),
        };
        Self { chunks, loss: solver.loss, outputs, means, scales, ridge, lasso }
    }

    /// The point that gives every row the classes' shares.
    pub fn start(&self, sample: &Sample) -> Vec<f64> {
        let mut totals = vec![0.0; sample.classes];
        sample
            .labels
            .iter()
            .zip(&sample.weights)
            .for_each(|(&class, weight)| totals[class as usize] += weight);
        let mut point = vec![0.0; self.outputs * self.width()];
        for (output, total) in point.chunks_mut(self.width()).rev().zip(totals.iter().rev()) {
            output[self.means.len()] = libm::log(total / totals[0]);
        }
        point
    }

    /// A point in terms of the columns as they were given.
    pub fn linear(&self, point: &[f64]) -> Linear {
        let (columns, width) = (self.means.len(), self.width());
        let weights = Matrix::from_fn(self.outputs, columns, |k, j| point[k * width + j] / self.scales[j]);
        let intercept = |k: usize| point[k * width + columns] - dot(weights.row(k), &self.means);
        Linear { intercepts: (0..self.outputs).map(intercept).collect(), weights }
    }

    /// The objective without the lasso, and its gradient.
    pub fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let sums = self.sum_over_chunks(point, 1, point.len() + 1, |chunk, scores, sums, _| {
            let (loss, gradient) = sums.values_mut().split_first_mut().expect("the sums start with the loss");
            *loss += match self.loss {
                Loss::Logistic => cross_entropy::loss(scores, &chunk.labels, &chunk.weights),
                Loss::Hinge => hinge(scores, chunk),
            };
            let slopes = MatRef::from_row_major_slice(scores, self.outputs, chunk.labels.len());
            let gradient = MatMut::from_row_major_slice_mut(gradient, self.outputs, self.width());
            multiply(gradient, Accum::Add, slopes, chunk.x.view().transpose());
        });
        let mut value = sums.values()[0];
        gradient.copy_from_slice(&sums.values()[1..]);
        for ((slope, ridge), x) in gradient.iter_mut().zip(&self.ridge).zip(point) {
            *slope += ridge * x;
            value += 0.5 * ridge * x * x;
        }
        value
    }

    /// Roughly how many gradients cost as much as one Hessian. None if no Hessian is to be used.
    pub fn gradients_per_hessian(&self) -> Option<usize> {
        let (size, rows) = (self.outputs * self.width(), self.chunks.len() * CHUNK);
        let hessian = size * size / self.outputs.min(2) + size * size * size / (3 * rows);
        let gradient = 8 * size + 100 * self.outputs;
        (self.lasso.is_empty() && size <= LARGEST_HESSIAN).then_some(3 + hessian / gradient)
    }

    pub fn hessian(&self, point: &[f64]) -> Option<Cholesky> {
        let mut hessian =
            if self.outputs == 1 { self.binary_hessian(point) } else { self.multinomial_hessian(point) };
        self.ridge.iter().enumerate().for_each(|(i, ridge)| hessian.row_mut(i)[i] += ridge);
        // Without this, a shift of all intercepts alike would have no curvature.
        Cholesky::new(&hessian, 1e-12)
    }

    /// The upper triangle of Σ c·xxᵀ, where c is the curvature of a row's loss.
    fn binary_hessian(&self, point: &[f64]) -> Matrix {
        self.sum_over_chunks(point, self.width(), self.width(), |chunk, scores, sum, scaled| {
            for ((score, &label), weight) in scores.iter_mut().zip(&chunk.labels).zip(&chunk.weights) {
                *score = (weight * curvature(self.loss, margin(*score, label))).sqrt();
            }
            let scaled = products(scaled, scores.len(), chunk.x.iter_rows().map(|x| (x, &*scores)));
            linalg::add_gram(sum, scaled);
        })
    }

    /// The entry for coefficients (k, i) and (l, j) is Σ w·pₖ([k = l] − pₗ)·xᵢxⱼ. It is symmetric in k and l
    /// and in i and j, and each row of blocks sums to zero. So one product of the pairs k < l with the
    /// pairs i ≤ j gives all of it.
    fn multinomial_hessian(&self, point: &[f64]) -> Matrix {
        let (classes, width) = (self.outputs, self.width());
        let class_pairs: Vec<_> = (0..classes).flat_map(|l| (0..l).map(move |k| (k, l))).collect();
        let column_pairs: Vec<_> = (0..width).flat_map(|j| (0..=j).map(move |i| (i, j))).collect();
        let sums = self.sum_over_chunks(
            point,
            class_pairs.len(),
            column_pairs.len(),
            |chunk, scores, sums, buffer| {
                let rows = chunk.labels.len();
                // The slopes are w·(p − [k is true]), and √w·p is wanted.
                cross_entropy::loss(scores, &chunk.labels, &chunk.weights);
                for (i, (&label, weight)) in chunk.labels.iter().zip(&chunk.weights).enumerate() {
                    scores[label as usize * rows + i] += weight;
                    let scale = weight.sqrt().recip();
                    scores[i..].iter_mut().step_by(rows).for_each(|score| *score *= scale);
                }
                let p = |k: usize| &scores[k * rows..][..rows];
                let of_classes = class_pairs.iter().map(|&(k, l)| (p(k), p(l)));
                let of_columns = column_pairs.iter().map(|&(i, j)| (chunk.x.row(i), chunk.x.row(j)));
                let (p, x) =
                    products(buffer, rows, of_classes.chain(of_columns)).split_at_row(class_pairs.len());
                multiply(sums.view_mut(), Accum::Add, p, x.transpose());
            },
        );
        let mut hessian = Matrix::zeros(classes * width, classes * width);
        for (&(k, l), sums) in class_pairs.iter().zip(sums.iter_rows()) {
            for (&(i, j), &sum) in column_pairs.iter().zip(sums) {
                hessian.row_mut(k * width + i)[k * width + j] += sum;
                hessian.row_mut(l * width + i)[l * width + j] += sum;
                hessian.row_mut(k * width + i)[l * width + j] = -sum;
                hessian.row_mut(k * width + j)[l * width + i] = -sum;
            }
        }
        hessian
    }

    /// Calls `add` with each chunk, its scores at `point`, a sum of the given size, and a spare buffer.
    /// The chunks are shared out by their number alone, so the threads never change the rounding.
    fn sum_over_chunks(
        &self,
        point: &[f64],
        rows: usize,
        columns: usize,
        add: impl Fn(&RowChunk, &mut [f64], &mut Matrix, &mut Vec<f64>) + Sync,
    ) -> Matrix {
        let coefficients = MatRef::from_row_major_slice(point, self.outputs, self.width());
        let sum_share = |chunks: &[RowChunk]| {
            let (mut sum, mut scores, mut buffer) = (Matrix::zeros(rows, columns), Vec::new(), Vec::new());
            for chunk in chunks {
                scores.resize(self.outputs * chunk.labels.len(), 0.0);
                let out = MatMut::from_row_major_slice_mut(&mut scores, self.outputs, chunk.labels.len());
                multiply(out, Accum::Replace, coefficients, chunk.x.view());
                add(chunk, &mut scores, &mut sum, &mut buffer);
            }
            sum
        };
        let share = self.chunks.len().div_ceil(8).max(32);
        let mut sums: Vec<Matrix> = self.chunks.par_chunks(share).map(sum_share).collect();
        let mut total = sums.pop().expect("a sample has rows");
        sums.iter().for_each(|sum| add_scaled(total.values_mut(), 1.0, sum.values()));
        total
    }

    fn width(&self) -> usize {
        self.means.len() + 1
    }
}

fn transposed_with_ones(x: &Matrix, rows: &[u32]) -> Matrix {
    let mut values = vec![1.0; (x.columns() + 1) * rows.len()];
    for (i, &row) in rows.iter().enumerate() {
        x.row(row as usize).iter().enumerate().for_each(|(j, &x)| values[j * rows.len() + i] = x);
    }
    Matrix::new(x.columns() + 1, rows.len(), values)
}

/// Centres column j and divides it by √(variance + 4λ), which gives its coefficient a curvature of at
/// most ¼. Returns the mean and that divisor.
fn condition(chunks: &mut [RowChunk], j: usize, n: f64, lambda: f64) -> (f64, f64) {
    let ones = chunks[0].x.rows() - 1;
    let mean = chunks.iter().map(|chunk| dot(chunk.x.row(j), chunk.x.row(ones))).sum::<f64>() / n;
    let mut squares = 0.0;
    for chunk in &mut *chunks {
        chunk.x.row_mut(j).iter_mut().for_each(|x| *x -= mean);
        squares += dot(chunk.x.row(j), chunk.x.row(j));
    }
    let scale = (squares / n + 4.0 * lambda).sqrt();
    let shrink = scale.recip();
    chunks.iter_mut().for_each(|chunk| chunk.x.row_mut(j).iter_mut().for_each(|x| *x *= shrink));
    (mean, scale)
}

/// A matrix with a row for each pair of vectors: their product, entry by entry.
fn products<'a, 'b>(
    buffer: &'a mut Vec<f64>,
    length: usize,
    pairs: impl Iterator<Item = (&'b [f64], &'b [f64])> + Clone,
) -> MatRef<'a, f64> {
    let count = pairs.clone().count();
    buffer.resize(count * length, 0.0);
    simd::dispatch(
        #[inline(always)]
        || {
            for (row, (a, b)) in buffer.chunks_exact_mut(length).zip(pairs) {
                for ((product, a), b) in row.iter_mut().zip(a).zip(b) {
                    *product = a * b;
                }
            }
        },
    );
    MatRef::from_row_major_slice(buffer, count, length)
}

fn margin(score: f64, label: u32) -> f64 {
    if label == 1 { score } else { -score }
}

/// Like [`cross_entropy::loss`], for max(0, 1 − margin) with its corner rounded.
fn hinge(scores: &mut [f64], chunk: &RowChunk) -> f64 {
    let mut total = 0.0;
    for ((score, &label), weight) in scores.iter_mut().zip(&chunk.labels).zip(&chunk.weights) {
        let shortfall = 1.0 + 0.5 * CORNER - margin(*score, label);
        let slope = (shortfall * CORNER.recip()).clamp(0.0, 1.0);
        total += weight * slope * (shortfall - 0.5 * CORNER * slope);
        *score = -margin(weight * slope, label);
    }
    total
}

fn curvature(loss: Loss, margin: f64) -> f64 {
    match loss {
        Loss::Hinge => f64::from((margin - 1.0).abs() < 0.5 * CORNER) / CORNER,
        Loss::Logistic => {
            let odds = libm::exp(-margin.abs());
            odds / ((1.0 + odds) * (1.0 + odds))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Seed, TrainingSet};

    #[test]
    fn the_gradient_and_the_hessian_match_finite_differences() {
        for (loss, classes) in [(Loss::Logistic, 2), (Loss::Logistic, 4), (Loss::Hinge, 2)] {
            let wave = |i: usize| (i.pow(2) as f64).sin();
            let x = Matrix::from_fn(500, 3, |i, j| wave(3 * i + j));
            let mut train = TrainingSet::new(x, (0..500).map(|i| i % classes).collect(), Seed::new(1));
            train.class_weights[0] = 1.5;
            let solver = Solver { loss, penalty: Penalty::Ridge, lambda: Some(0.1), max_iterations: 1 };
            let problem = LinearObjective::new(train.x(), &Sample::all(&train), solver);
            let point: Vec<f64> = (1..=problem.ridge.len()).map(wave).collect();
            let hessian = problem.hessian(&point).unwrap();
            let (mut here, mut there) = (point.clone(), point.clone());
            let value = problem.evaluate(&point, &mut here);
            // A shift of every intercept changes nothing, so the Hessian can only give back coefficients.
            let coefficients = || (0..point.len()).filter(|j| j % 4 < 3);
            for j in 0..point.len() {
                let mut moved = point.clone();
                moved[j] += 1e-7;
                assert!(((problem.evaluate(&moved, &mut there) - value) / 1e-7 - here[j]).abs() < 1e-5);
                add_scaled(&mut there, -1.0, &here);
                hessian.solve(&mut there);
                assert!(coefficients().all(|i| (there[i] / 1e-7 - f64::from(i == j)).abs() < 1e-4));
            }
        }
    }
}
