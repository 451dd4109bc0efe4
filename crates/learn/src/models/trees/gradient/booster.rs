//! Rounds of boosting on the cross-entropy, and early stopping.

use numeric::{Matrix, simd};
use rayon::prelude::*;

use super::fit::{GradientFit, RegressionTree};
use super::grow::{HistogramGrower, RowGradient};
use super::settings::GradientBoosting;
use crate::TrainingSet;
use crate::models::trees::bins::Binned;

/// Early stopping ends after this many rounds that have not lowered the validation loss by [`TOLERANCE`].
const PATIENCE: usize = 10;
const TOLERANCE: f64 = 1e-4;
/// A probability counts as at least this in the validation loss.
const MIN_PROBABILITY: f64 = 1e-15;

/// A fit in the making.
pub(super) struct Booster<'a> {
    rows: BoosterRows<'a>,
    /// One for each thread that may work on a round.
    growers: Vec<HistogramGrower<'a>>,
    /// A row for each raw score, with a column for each row of the training set.
    raw_scores: Matrix,
    /// The probability of each raw score's class, laid out likewise.
    probabilities: Matrix,
    fit: GradientFit,
}

/// The training set, and what each of its rows is used for.
#[derive(Clone, Copy)]
struct BoosterRows<'a> {
    train: &'a TrainingSet,
    /// The rows that trees are grown on.
    fitted: &'a [u32],
    /// The rows that decide when to stop.
    validation: &'a [u32],
}

impl<'a> Booster<'a> {
    /// Starts from the class shares. Trees will be grown on the rows `fitted`, and judged on the rows
    /// `validation`.
    pub fn new(
        settings: &'a GradientBoosting,
        train: &'a TrainingSet,
        binned: &'a Binned,
        fitted: &'a [u32],
        validation: &'a [u32],
    ) -> Self {
        let mut initial_scores: Vec<f64> = train.priors().into_iter().map(libm::log).collect();
        if let [first, second] = initial_scores[..] {
            initial_scores = vec![second - first];
        }
        let min_leaf = settings.min_leaf_for(train.shape());
        let threads = rayon::current_num_threads().min(initial_scores.len());
        let raw_scores =
            Matrix::from_fn(initial_scores.len(), train.rows(), |output, _| initial_scores[output]);
        let mut booster = Self {
            rows: BoosterRows { train, fitted, validation },
            growers: (0..threads).map(|_| HistogramGrower::new(settings, min_leaf, binned)).collect(),
            probabilities: raw_scores.clone(),
            raw_scores,
            fit: GradientFit { initial_scores, rounds: Vec::new() },
        };
        booster.update_probabilities();
        booster
    }

    /// Boosts for so many rounds.
    pub fn run(mut self, rounds: usize) -> GradientFit {
        (0..rounds).for_each(|_| self.add_round());
        self.fit
    }

    /// Boosts until the validation loss stops improving, and keeps the rounds up to its lowest.
    pub fn run_with_early_stopping(mut self, max_rounds: usize) -> GradientFit {
        let (mut best_rounds, mut best_loss) = (0, f64::INFINITY);
        while self.fit.rounds.len() < max_rounds.min(best_rounds + PATIENCE) {
            self.add_round();
            let loss = self.validation_loss();
            if loss < best_loss - TOLERANCE {
                best_rounds = self.fit.rounds.len();
                best_loss = loss;
            }
        }
        // On a handful of validation rows the loss can rise from the start by luck alone, so some rounds are
        // always kept.
        self.fit.rounds.truncate(best_rounds.max(PATIENCE));
        self.fit
    }

    /// Grows a tree for each raw score. Each grower takes an equal share of them.
    fn add_round(&mut self) {
        progress::checkpoint();
        let (rows, probabilities) = (self.rows, &self.probabilities);
        let first_class = rows.train.classes - probabilities.rows();
        let per_grower = probabilities.rows().div_ceil(self.growers.len());
        let shares = self
            .raw_scores
            .values_mut()
            .par_chunks_mut(per_grower * rows.train.rows())
            .zip(&mut self.growers);
        let trees = shares.enumerate().flat_map_iter(|(share, (raw_scores, grower))| {
            let outputs = (share * per_grower..).zip(raw_scores.chunks_mut(rows.train.rows()));
            outputs.map(move |(output, raw_scores)| {
                rows.grow_tree(grower, first_class + output, probabilities.row(output), raw_scores)
            })
        });
        self.fit.rounds.push(trees.collect());
        self.update_probabilities();
    }

    /// Works out the softmax of each row's raw scores, or the logistic function of a single one.
    fn update_probabilities(&mut self) {
        let Self { raw_scores, probabilities, .. } = self;
        if raw_scores.rows() == 1 {
            probabilities.values_mut().iter_mut().zip(raw_scores.values()).for_each(|(p, score)| *p = -score);
            simd::exp(probabilities.values_mut());
            probabilities.values_mut().iter_mut().for_each(|p| *p = 1.0 / (1.0 + *p));
            return;
        }
        let largest = fold_rows(raw_scores, f64::max);
        for (probabilities, raw_scores) in probabilities.iter_rows_mut().zip(raw_scores.iter_rows()) {
            for ((p, score), largest) in probabilities.iter_mut().zip(raw_scores).zip(&largest) {
                *p = score - largest;
            }
            simd::exp(probabilities);
        }
        let totals = fold_rows(probabilities, |total, exponential| total + exponential);
        for probabilities in probabilities.iter_rows_mut() {
            probabilities.iter_mut().zip(&totals).for_each(|(p, total)| *p /= total);
        }
    }

    /// Returns the mean weighted cross-entropy of the validation rows.
    fn validation_loss(&self) -> f64 {
        let BoosterRows { train, validation, .. } = self.rows;
        let loss = |&row: &u32| {
            let (row, label) = (row as usize, train.labels[row as usize] as usize);
            let probability = match (self.probabilities.rows(), label) {
                (1, 0) => 1.0 - self.probabilities.row(0)[row],
                (1, _) => self.probabilities.row(0)[row],
                _ => self.probabilities.row(label)[row],
            };
            -train.class_weights[label] * libm::log(probability.max(MIN_PROBABILITY))
        };
        validation.iter().map(loss).sum::<f64>() / validation.len() as f64
    }
}

impl BoosterRows<'_> {
    /// Grows the next tree for one class, whose probabilities so far are given, and adds it to that class's
    /// raw scores.
    ///
    /// With y = 1 for a row of the class and 0 for any other, a row's gradient is p − y and its Hessian
    /// p·(1 − p).
    fn grow_tree(
        self,
        grower: &mut HistogramGrower,
        class: usize,
        probabilities: &[f64],
        raw_scores: &mut [f64],
    ) -> RegressionTree {
        let train = self.train;
        let gradients = self.fitted.iter().map(|&row| {
            let (p, label) = (probabilities[row as usize], train.labels[row as usize] as usize);
            let (y, weight) = (f64::from(label == class), train.class_weights[label]);
            RowGradient { row, gradient: (weight * (p - y)) as f32, hessian: (weight * p * (1.0 - p)) as f32 }
        });
        let tree = grower.grow(gradients, raw_scores);
        for &row in self.validation {
            raw_scores[row as usize] += tree.predict(train.inputs.native().row(row as usize));
        }
        tree
    }
}

/// Combines the rows of a matrix into one, column by column.
fn fold_rows(matrix: &Matrix, combine: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let mut folded = matrix.row(0).to_vec();
    for row in matrix.iter_rows().skip(1) {
        folded.iter_mut().zip(row).for_each(|(folded, &value)| *folded = combine(*folded, value));
    }
    folded
}
