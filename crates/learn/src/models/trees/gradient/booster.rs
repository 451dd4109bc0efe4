//! Rounds of boosting on the cross-entropy, and the choice of when to stop.

use rayon::prelude::*;

use super::bins::Binned;
use super::grow::{HistogramGrower, RowGradient};
use super::nodes::RegressionTree;
use super::{GradientBoosting, GradientFit};
use crate::TrainingSet;
use numeric::Matrix;
use numeric::simd;

/// Boosting stops after this many rounds in which the held-out loss fell by less than the tolerance.
const PATIENCE: usize = 10;
const TOLERANCE: f64 = 1e-4;

/// A model in the making. Two classes need one margin, the log-odds of the second; more have one each.
pub(super) struct Booster<'a> {
    train: &'a TrainingSet,
    /// The rows that trees are grown on, and those held out.
    rows: &'a [u32],
    held: &'a [u32],
    /// One for each thread that may work on a round.
    growers: Vec<HistogramGrower<'a>>,
    /// A row for each margin, with a column for each training row.
    margins: Matrix,
    /// The probability of each margin's class, laid out likewise.
    chances: Matrix,
    fit: GradientFit,
}

impl<'a> Booster<'a> {
    /// `held` is in ascending order.
    pub fn new(
        settings: &'a GradientBoosting,
        train: &'a TrainingSet,
        binned: &'a Binned,
        rows: &'a [u32],
        held: &'a [u32],
    ) -> Self {
        let mut start: Vec<f64> = train.priors().into_iter().map(libm::log).collect();
        if let [first, second] = start[..] {
            start = vec![second - first];
        }
        let min_leaf = settings.min_leaf_for(train.shape());
        let threads = rayon::current_num_threads().min(start.len());
        let margins = Matrix::from_fn(start.len(), train.rows(), |margin, _| start[margin]);
        let mut booster = Self {
            train,
            rows,
            held,
            growers: (0..threads).map(|_| HistogramGrower::new(settings, min_leaf, binned)).collect(),
            chances: margins.clone(),
            margins,
            fit: GradientFit { start, rounds: Vec::new() },
        };
        booster.update_chances();
        booster
    }

    pub fn run(mut self, rounds: usize) -> GradientFit {
        (0..rounds).for_each(|_| self.round());
        self.fit
    }

    /// Boosts until the held-out rows stop improving, and keeps the rounds up to their best.
    pub fn run_until_no_better(mut self, most_rounds: usize) -> GradientFit {
        let (mut best, mut lowest) = (0, f64::INFINITY);
        while self.fit.rounds.len() < most_rounds.min(best + PATIENCE) {
            self.round();
            let loss = self.held_out_loss();
            if loss < lowest - TOLERANCE {
                (best, lowest) = (self.fit.rounds.len(), loss);
            }
        }
        // A handful of held-out rows can turn against the first rounds by luck alone.
        self.fit.rounds.truncate(best.max(PATIENCE));
        self.fit
    }

    /// Grows a tree for each margin. The derivatives of a row's loss are p − y and p · (1 − p).
    fn round(&mut self) {
        let Self { train, rows, held, chances, .. } = self;
        let first_class = train.classes - chances.rows();
        let grow = |grower: &mut HistogramGrower, margin: usize, margins: &mut [f64]| {
            let chances = chances.row(margin);
            let row = |&index: &u32| {
                let (p, label) = (chances[index as usize], train.labels[index as usize] as usize);
                let (y, weight) = (f64::from(label == first_class + margin), train.class_weights[label]);
                RowGradient {
                    index,
                    derivatives: [(weight * (p - y)) as f32, (weight * p * (1.0 - p)) as f32],
                }
            };
            let tree = grower.grow(rows.iter().map(row), margins);
            for &row in held.iter() {
                margins[row as usize] += tree.output(train.inputs.native().row(row as usize));
            }
            tree
        };
        let share = chances.rows().div_ceil(self.growers.len());
        let shares = self.margins.values_mut().par_chunks_mut(share * train.rows()).zip(&mut self.growers);
        let trees: Vec<RegressionTree> = shares
            .enumerate()
            .flat_map_iter(|(i, (margins, grower))| {
                let margins = (i * share..).zip(margins.chunks_mut(train.rows()));
                margins.map(|(margin, margins)| grow(grower, margin, margins)).collect::<Vec<_>>()
            })
            .collect();
        self.fit.rounds.push(trees);
        self.update_chances();
    }

    /// The softmax of each row's margins. With two classes, the first's margin is 0.
    fn update_chances(&mut self) {
        let Self { margins, chances, .. } = self;
        if margins.rows() == 1 {
            chances.values_mut().iter_mut().zip(margins.values()).for_each(|(p, margin)| *p = -margin);
            simd::exp(chances.values_mut());
            chances.values_mut().iter_mut().for_each(|p| *p = 1.0 / (1.0 + *p));
            return;
        }
        let largest = fold_rows(margins, f64::max);
        for (chances, margins) in chances.iter_rows_mut().zip(margins.iter_rows()) {
            chances
                .iter_mut()
                .zip(margins)
                .zip(&largest)
                .for_each(|((p, margin), largest)| *p = margin - largest);
            simd::exp(chances);
        }
        let totals = fold_rows(chances, |total, power| total + power);
        for chances in chances.iter_rows_mut() {
            chances.iter_mut().zip(&totals).for_each(|(p, total)| *p /= total);
        }
    }

    fn held_out_loss(&self) -> f64 {
        let loss = |&row: &u32| {
            let (row, label) = (row as usize, self.train.labels[row as usize] as usize);
            let chance = match (self.chances.rows(), label) {
                (1, 0) => 1.0 - self.chances.row(0)[row],
                (1, _) => self.chances.row(0)[row],
                _ => self.chances.row(label)[row],
            };
            -self.train.class_weights[label] * libm::log(chance.max(1e-15))
        };
        self.held.iter().map(loss).sum::<f64>() / self.held.len() as f64
    }
}

/// Combines the rows of a matrix, column by column.
fn fold_rows(matrix: &Matrix, combine: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let mut folded = matrix.row(0).to_vec();
    for row in matrix.iter_rows().skip(1) {
        folded.iter_mut().zip(row).for_each(|(folded, &value)| *folded = combine(*folded, value));
    }
    folded
}
