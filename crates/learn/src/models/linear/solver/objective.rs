//! A linear model's objective, with its gradient and Hessian.
//!
//! A *point* lists each output's coefficients and then its intercept. They are for columns that have been
//! centred and scaled, so that the Hessian's diagonal is about even. The penalty is scaled to match, so the
//! solution is unchanged.

use numeric::linalg::{self, Accum, Cholesky, MatMut, MatRef, add_scaled, dot, multiply};
use numeric::{Matrix, simd};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::scores::Linear;
use crate::models::common::cross_entropy;
use crate::models::common::multiclass::Sample;

/// Rows in a chunk: few enough to stay in cache between the two products of a gradient.
const CHUNK_ROWS: usize = 240;
/// The hinge's corner is rounded over this stretch of margin (Chapelle 2007), which gives it a second
/// derivative.
const HINGE_SMOOTHING: f64 = 0.1;
/// A Hessian with more rows than this would take over 128 MB.
pub(super) const MAX_HESSIAN_SIZE: usize = 4000;

/// The loss that a linear model minimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// The hinge of a support vector machine. The scores are margins.
    Hinge,
    /// The loss of logistic regression. The scores are probabilities.
    Logistic,
}

/// The penalty on a linear model's coefficients.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Penalty {
    /// L2: λ/2 times the sum of the squared coefficients.
    Ridge,
    /// L1: λ times the sum of their absolute values, which sets some to exactly zero.
    Lasso,
}

/// The mean loss of some rows plus a penalty, as a function of a point.
pub(super) struct LinearObjective {
    chunks: Vec<RowChunk>,
    loss: Loss,
    outputs: usize,
    /// What was subtracted from each column.
    means: Vec<f64>,
    /// What each column was then divided by.
    scales: Vec<f64>,
    /// The strength of the L2 penalty on each coordinate of a point. Empty under a lasso.
    ridge: Vec<f64>,
    /// The same for the L1 penalty, which L-BFGS applies itself. Empty under a ridge.
    pub lasso: Vec<f64>,
}

/// Some consecutive rows of the sample.
struct RowChunk {
    /// Transposed: a row for each column, then a row of ones.
    x: Matrix,
    labels: Vec<u32>,
    /// The rows' weights, divided by the number of rows in the sample.
    weights: Vec<f64>,
}

impl LinearObjective {
    /// Copies the sample's rows of `x` into chunks, and scales their columns. `lambda` is 1/n if unset.
    pub fn new(x: &Matrix, sample: &Sample, loss: Loss, penalty: Penalty, lambda: Option<f64>) -> Self {
        let n = sample.rows.len() as f64;
        let lambda = lambda.unwrap_or(1.0 / n);
        let mut chunks = Vec::new();
        for start in (0..sample.rows.len()).step_by(CHUNK_ROWS) {
            let range = start..sample.rows.len().min(start + CHUNK_ROWS);
            chunks.push(RowChunk {
                x: transposed_with_ones(x, &sample.rows[range.clone()]),
                labels: sample.labels[range.clone()].to_vec(),
                weights: sample.weights[range].iter().map(|weight| weight / n).collect(),
            });
        }
        let means: Vec<f64> = (0..x.columns()).map(|j| centre_column(&mut chunks, j, n)).collect();
        let scales: Vec<f64> = (0..x.columns()).map(|j| scale_column(&mut chunks, j, n, lambda)).collect();

        // A scaled column's coefficient is `scale` times the true one. The intercept comes last, and is free.
        let outputs = cross_entropy::outputs(sample.classes);
        let strengths = |power| {
            let of_one_output: Vec<f64> =
                scales.iter().map(|scale| lambda / scale.powi(power)).chain([0.0]).collect();
            of_one_output.repeat(outputs)
        };
        let (ridge, lasso) = match penalty {
            Penalty::Ridge => (strengths(2), Vec::new()),
            Penalty::Lasso => (Vec::new(), strengths(1)),
        };
        Self { chunks, loss, outputs, means, scales, ridge, lasso }
    }

    /// Returns the point that gives every row the class shares: intercepts alone.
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

    /// Converts a point into coefficients of the columns as they were given.
    pub fn coefficients(&self, point: &[f64]) -> Linear {
        let (columns, width) = (self.means.len(), self.width());
        let weights = Matrix::from_fn(self.outputs, columns, |k, j| point[k * width + j] / self.scales[j]);
        let intercept = |k: usize| point[k * width + columns] - dot(weights.row(k), &self.means);
        Linear { intercepts: (0..self.outputs).map(intercept).collect(), weights }
    }

    /// Returns the objective without the lasso, and writes its gradient.
    pub fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        // One row of sums: the loss, and then the gradient.
        let sums = self.sum_over_chunks(point, 1, point.len() + 1, |chunk, scores, sums, _| {
            self.add_loss_and_gradient(chunk, scores, sums.values_mut());
        });
        let mut value = sums.values()[0];
        gradient.copy_from_slice(&sums.values()[1..]);
        for ((gradient, ridge), x) in gradient.iter_mut().zip(&self.ridge).zip(point) {
            *gradient += ridge * x;
            value += 0.5 * ridge * x * x;
        }
        value
    }

    /// Adds a chunk's loss to the first of `sums`, and its gradient to the rest. `scores` is overwritten.
    fn add_loss_and_gradient(&self, chunk: &RowChunk, scores: &mut [f64], sums: &mut [f64]) {
        let (loss, gradient) = sums.split_first_mut().expect("the sums start with the loss");
        *loss += match self.loss {
            Loss::Logistic => cross_entropy::loss(scores, &chunk.labels, &chunk.weights),
            Loss::Hinge => hinge(scores, chunk),
        };
        let score_gradients = MatRef::from_row_major_slice(scores, self.outputs, chunk.labels.len());
        let gradient = MatMut::from_row_major_slice_mut(gradient, self.outputs, self.width());
        multiply(gradient, Accum::Add, score_gradients, chunk.x.view().transpose());
    }

    /// Estimates how many gradients cost as much as one Hessian. None if no Hessian is to be used.
    pub fn gradients_per_hessian(&self) -> Option<usize> {
        let (size, rows) = (self.outputs * self.width(), self.chunks.len() * CHUNK_ROWS);
        let hessian = size * size / self.outputs.min(2) + size * size * size / (3 * rows);
        let gradient = 8 * size + 100 * self.outputs;
        (self.lasso.is_empty() && size <= MAX_HESSIAN_SIZE).then_some(3 + hessian / gradient)
    }

    /// Returns the factor of the Hessian at a point, unless rounding leaves it indefinite.
    pub fn hessian(&self, point: &[f64]) -> Option<Cholesky> {
        let mut hessian =
            if self.outputs == 1 { self.binary_hessian(point) } else { self.multinomial_hessian(point) };
        self.ridge.iter().enumerate().for_each(|(i, ridge)| hessian.row_mut(i)[i] += ridge);
        // Shifting all intercepts alike changes nothing, so without this small ridge the Hessian would be
        // singular.
        Cholesky::new(&hessian, 1e-12)
    }

    /// Returns the upper triangle of Σ h·xxᵀ, where h is the second derivative of a row's loss.
    fn binary_hessian(&self, point: &[f64]) -> Matrix {
        self.sum_over_chunks(point, self.width(), self.width(), |chunk, scores, sum, scaled| {
            for ((score, &label), weight) in scores.iter_mut().zip(&chunk.labels).zip(&chunk.weights) {
                *score = (weight * second_derivative(self.loss, margin(*score, label))).sqrt();
            }
            let scaled =
                elementwise_products(scaled, scores.len(), chunk.x.iter_rows().map(|x| (x, &*scores)));
            linalg::add_gram(sum, scaled);
        })
    }

    /// Returns the upper triangle of the Hessian for more than two classes.
    ///
    /// The entry for coefficients (k, i) and (l, j) is Σ w·pₖ([k = l] − pₗ)·xᵢxⱼ. It is symmetric in k and l
    /// and in i and j, and each row of blocks sums to zero. So one product of the pairs k < l with the pairs
    /// i ≤ j gives all of it.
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
                to_weighted_probabilities(scores, chunk);
                let p = |k: usize| &scores[k * rows..][..rows];
                let of_classes = class_pairs.iter().map(|&(k, l)| (p(k), p(l)));
                let of_columns = column_pairs.iter().map(|&(i, j)| (chunk.x.row(i), chunk.x.row(j)));
                let products = elementwise_products(buffer, rows, of_classes.chain(of_columns));
                let (class_products, column_products) = products.split_at_row(class_pairs.len());
                multiply(sums.view_mut(), Accum::Add, class_products, column_products.transpose());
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

    /// Returns a `rows` × `columns` sum over the chunks. `add` gets each chunk, its scores at `point`, the
    /// sum so far, and a scratch buffer.
    ///
    /// The chunks are divided among tasks by their number alone, so the threads never change the rounding.
    fn sum_over_chunks(
        &self,
        point: &[f64],
        rows: usize,
        columns: usize,
        add: impl Fn(&RowChunk, &mut [f64], &mut Matrix, &mut Vec<f64>) + Sync,
    ) -> Matrix {
        let coefficients = MatRef::from_row_major_slice(point, self.outputs, self.width());
        let sum_of_task = |chunks: &[RowChunk]| {
            let (mut sum, mut scores, mut buffer) = (Matrix::zeros(rows, columns), Vec::new(), Vec::new());
            for chunk in chunks {
                scores.resize(self.outputs * chunk.labels.len(), 0.0);
                let out = MatMut::from_row_major_slice_mut(&mut scores, self.outputs, chunk.labels.len());
                multiply(out, Accum::Replace, coefficients, chunk.x.view());
                add(chunk, &mut scores, &mut sum, &mut buffer);
            }
            sum
        };
        let chunks_per_task = self.chunks.len().div_ceil(8).max(32);
        let mut sums: Vec<Matrix> = self.chunks.par_chunks(chunks_per_task).map(sum_of_task).collect();
        let mut total = sums.pop().expect("a sample has rows");
        sums.iter().for_each(|sum| add_scaled(total.values_mut(), 1.0, sum.values()));
        total
    }

    /// The number of coordinates for one output: the columns and the intercept.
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

/// Subtracts its mean from column `j`, and returns the mean.
fn centre_column(chunks: &mut [RowChunk], j: usize, n: f64) -> f64 {
    let ones = chunks[0].x.rows() - 1;
    let mean = chunks.iter().map(|chunk| dot(chunk.x.row(j), chunk.x.row(ones))).sum::<f64>() / n;
    chunks.iter_mut().for_each(|chunk| chunk.x.row_mut(j).iter_mut().for_each(|x| *x -= mean));
    mean
}

/// Divides the centred column `j` by √(variance + 4λ), and returns that divisor. The second derivative in its
/// coefficient is then at most ¼.
fn scale_column(chunks: &mut [RowChunk], j: usize, n: f64, lambda: f64) -> f64 {
    let squares: f64 = chunks.iter().map(|chunk| dot(chunk.x.row(j), chunk.x.row(j))).sum();
    let scale = (squares / n + 4.0 * lambda).sqrt();
    let inverse = scale.recip();
    chunks.iter_mut().for_each(|chunk| chunk.x.row_mut(j).iter_mut().for_each(|x| *x *= inverse));
    scale
}

/// Replaces a chunk's scores by √w·p, from the gradients w·(p − [k is true]) that the loss leaves.
fn to_weighted_probabilities(scores: &mut [f64], chunk: &RowChunk) {
    let rows = chunk.labels.len();
    cross_entropy::loss(scores, &chunk.labels, &chunk.weights);
    for (i, (&label, weight)) in chunk.labels.iter().zip(&chunk.weights).enumerate() {
        scores[label as usize * rows + i] += weight;
        let scale = weight.sqrt().recip();
        scores[i..].iter_mut().step_by(rows).for_each(|score| *score *= scale);
    }
}

/// Fills `buffer` with a row for each pair of vectors, their product entry by entry, and returns it as a
/// matrix.
fn elementwise_products<'a, 'b>(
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

/// Signs a score so that it is positive when it favours the true label.
fn margin(score: f64, label: u32) -> f64 {
    if label == 1 { score } else { -score }
}

/// Does what [`cross_entropy::loss`] does, for the loss max(0, 1 − margin) with its corner rounded.
fn hinge(scores: &mut [f64], chunk: &RowChunk) -> f64 {
    let mut total = 0.0;
    for ((score, &label), weight) in scores.iter_mut().zip(&chunk.labels).zip(&chunk.weights) {
        let shortfall = 1.0 + 0.5 * HINGE_SMOOTHING - margin(*score, label);
        let derivative = (shortfall * HINGE_SMOOTHING.recip()).clamp(0.0, 1.0);
        total += weight * derivative * (shortfall - 0.5 * HINGE_SMOOTHING * derivative);
        *score = -margin(weight * derivative, label);
    }
    total
}

/// Returns the second derivative of one row's loss with respect to its margin.
fn second_derivative(loss: Loss, margin: f64) -> f64 {
    match loss {
        Loss::Hinge => f64::from((margin - 1.0).abs() < 0.5 * HINGE_SMOOTHING) / HINGE_SMOOTHING,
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
            let objective =
                LinearObjective::new(train.x(), &Sample::all(&train), loss, Penalty::Ridge, Some(0.1));
            let point: Vec<f64> = (1..=objective.ridge.len()).map(wave).collect();
            let hessian = objective.hessian(&point).unwrap();
            let (mut gradient_here, mut gradient_moved) = (point.clone(), point.clone());
            let value = objective.evaluate(&point, &mut gradient_here);
            // A shift of every intercept changes nothing, so the Hessian can only give back coefficients.
            let coefficients = || (0..point.len()).filter(|j| j % 4 < 3);
            for j in 0..point.len() {
                let mut moved = point.clone();
                moved[j] += 1e-7;
                assert!(
                    ((objective.evaluate(&moved, &mut gradient_moved) - value) / 1e-7 - gradient_here[j])
                        .abs()
                        < 1e-5
                );
                add_scaled(&mut gradient_moved, -1.0, &gradient_here);
                hessian.solve(&mut gradient_moved);
                assert!(coefficients().all(|i| (gradient_moved[i] / 1e-7 - f64::from(i == j)).abs() < 1e-4));
            }
        }
    }
}
