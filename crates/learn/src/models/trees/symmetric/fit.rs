//! A fitted sum of symmetric trees.

use numeric::{Matrix, simd};
use serde::{Deserialize, Serialize};

use crate::{Classifier, Inputs};

/// Rows are scored in blocks of this many, a column at a time.
const BLOCK_ROWS: usize = 64;

/// A fitted [`SymmetricBoosting`](super::SymmetricBoosting).
///
/// Its *raw scores* are sums of trees, and their softmax is the probabilities. Two classes have one raw score,
/// the log-odds of the second; more have one each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SymmetricFit {
    pub(super) initial_scores: Vec<f32>,
    pub(super) trees: Vec<SymmetricTree>,
}

/// A tree whose nodes of one depth all ask the same question. A row's answers, read as a binary number, are its leaf.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SymmetricTree {
    pub questions: Vec<Question>,
    /// For each leaf, what it adds to each raw score.
    pub values: Vec<f32>,
}

/// Whether a column of [`Inputs::native`] lies between `low` and `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Question {
    pub column: u32,
    pub low: f64,
    pub high: f64,
    /// The answer for a missing value.
    pub if_missing: bool,
}

impl Question {
    #[inline(always)]
    fn answer(&self, value: f64) -> bool {
        (value >= self.low) & (value <= self.high) | value.is_nan() & self.if_missing
    }
}

impl SymmetricFit {
    /// Returns the probabilities after the first `rounds` trees.
    pub(super) fn probabilities(&self, x: &Matrix, rounds: usize) -> Matrix {
        let outputs = self.initial_scores.len();
        let mut raw_scores = self.initial_scores.repeat(x.rows());
        let mut columns = vec![[0.0; BLOCK_ROWS]; x.columns()];
        for (block, start) in raw_scores.chunks_mut(BLOCK_ROWS * outputs).zip((0..).step_by(BLOCK_ROWS)) {
            for i in 0..block.len() / outputs {
                columns.iter_mut().zip(x.row(start + i)).for_each(|(column, &value)| column[i] = value);
            }
            simd::dispatch(
                #[inline(always)]
                || {
                    for tree in &self.trees[..rounds] {
                        tree.add_values(&tree.leaves(&columns), block, outputs);
                    }
                },
            );
        }
        // With two classes, the first's raw score is 0.
        let first_class = usize::from(outputs == 1);
        let mut scores = Matrix::from_fn(x.rows(), first_class + outputs, |i, class| {
            class.checked_sub(first_class).map_or(0.0, |output| raw_scores[i * outputs + output].into())
        });
        scores.softmax_rows();
        scores
    }
}

impl SymmetricTree {
    /// Returns the leaf of each row of a block.
    #[inline(always)]
    fn leaves(&self, columns: &[[f64; BLOCK_ROWS]]) -> [u8; BLOCK_ROWS] {
        let mut leaves = [0; BLOCK_ROWS];
        for question in &self.questions {
            for (leaf, &value) in leaves.iter_mut().zip(&columns[question.column as usize]) {
                *leaf = 2 * *leaf + u8::from(question.answer(value));
            }
        }
        leaves
    }

    /// Adds the values of each row's leaf to its raw scores.
    #[inline(always)]
    pub fn add_values(&self, leaves: &[u8], raw_scores: &mut [f32], outputs: usize) {
        if outputs == 1 {
            raw_scores.iter_mut().zip(leaves).for_each(|(score, &leaf)| *score += self.values[leaf as usize]);
            return;
        }
        for (scores, &leaf) in raw_scores.chunks_exact_mut(outputs).zip(leaves) {
            let values = &self.values[leaf as usize * outputs..][..outputs];
            scores.iter_mut().zip(values).for_each(|(score, value)| *score += value);
        }
    }
}

impl Classifier for SymmetricFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        self.probabilities(inputs.native(), self.trees.len())
    }
}
