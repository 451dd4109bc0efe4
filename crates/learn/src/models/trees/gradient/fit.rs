//! A fitted gradient booster: regression trees on numbers, categories and missing values.

use numeric::Matrix;
use serde::{Deserialize, Serialize};

use crate::{Classifier, Inputs};

/// Rows are scored in blocks of this many, which stay in the CPU's cache from one tree to the next.
const BLOCK_ROWS: usize = 256;

/// A fitted [`GradientBoosting`](super::GradientBoosting).
///
/// Its *raw scores* are sums of trees, and their softmax is the probabilities. Two classes have one raw
/// score, the log-odds of the second; more have one each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GradientFit {
    /// The raw scores before any tree.
    #[serde(rename = "start")]
    pub(super) initial_scores: Vec<f64>,
    /// For each round, a tree for each raw score.
    pub(super) rounds: Vec<Vec<RegressionTree>>,
}

/// A tree on the columns of [`Inputs::native`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct RegressionTree {
    /// The root comes first.
    pub nodes: Vec<RegressionNode>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum RegressionNode {
    /// The value that is added to the raw score, the learning rate included.
    Leaf(f64),
    Branch {
        column: u32,
        left: SplitRule,
        missing_left: bool,
        children: [u32; 2],
    },
}

/// Which values go to the first child.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum SplitRule {
    /// The numbers below this threshold.
    Below(f64),
    /// These levels, in ascending order.
    Among(Vec<u32>),
}

impl RegressionTree {
    /// Returns the value of the leaf that a row reaches.
    #[inline]
    pub fn predict(&self, row: &[f64]) -> f64 {
        let mut node = 0;
        loop {
            match &self.nodes[node] {
                RegressionNode::Leaf(value) => return *value,
                RegressionNode::Branch { column, left, missing_left, children } => {
                    let goes_left = match (row[*column as usize], left) {
                        (value, _) if value.is_nan() => *missing_left,
                        (value, SplitRule::Below(threshold)) => value < *threshold,
                        (value, SplitRule::Among(levels)) => levels.binary_search(&(value as u32)).is_ok(),
                    };
                    node = children[usize::from(!goes_left)] as usize;
                }
            }
        }
    }
}

impl Classifier for GradientFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let x = inputs.native();
        let classes = self.initial_scores.len().max(2);
        // With two classes, the first's raw score stays 0.
        let first_class = classes - self.initial_scores.len();
        let mut scores = Matrix::zeros(x.rows(), classes);
        scores.iter_rows_mut().for_each(|scores| scores[first_class..].copy_from_slice(&self.initial_scores));
        for (block, start) in
            scores.values_mut().chunks_mut(BLOCK_ROWS * classes).zip((0..).step_by(BLOCK_ROWS))
        {
            for (class, tree) in self.rounds.iter().flat_map(|trees| (first_class..).zip(trees)) {
                for (scores, row) in block.chunks_exact_mut(classes).zip(start..) {
                    scores[class] += tree.predict(x.row(row));
                }
            }
        }
        scores.softmax_rows();
        scores
    }
}
