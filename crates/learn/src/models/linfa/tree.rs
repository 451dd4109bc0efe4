//! linfa's decision tree, made repeatable.
//!
//! linfa keeps class totals in a hash map, whose order differs from run to run. With two classes that cannot
//! change a split, since a + b = b + a. It does decide tied leaves, and through them which leaves are merged.
//! So only the splits are copied, and the leaves are worked out here.

use linfa::DatasetBase;
use linfa::traits::Fit;
use linfa_trees::{DecisionTree, TreeNode};
use ndarray::{Array1, Array2};
use numeric::Matrix;
use serde::{Deserialize, Serialize};
use stats::describe::sorted;

use super::convert::linfa_error;
use crate::Result;
use crate::models::common::multiclass::Sample;

/// Weights are rounded to multiples of this. linfa adds them in single precision, where such multiples add
/// exactly, so its ties are ours.
const WEIGHT_STEP: f64 = 1.0 / 16.0;

/// A copy of linfa's tree for two classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LinfaTree {
    /// Children come before their parent, so the root is last.
    nodes: Vec<LinfaNode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum LinfaNode {
    /// The weight of each of the two classes.
    Leaf([f64; 2]),
    /// A value up to the threshold goes to the first child.
    Branch {
        column: usize,
        #[serde(rename = "cut")]
        threshold: f64,
        children: [usize; 2],
    },
}

impl LinfaTree {
    /// Has linfa fit the sample's rows of `x`, which are of two classes.
    pub fn fit(x: &Matrix, sample: &Sample, max_depth: usize) -> Result<Self> {
        let x = x.take_rows(&sample.rows);
        // linfa never splits between values that are within 1e-5, so it is given their ranks.
        let distinct: Vec<Vec<f64>> =
            (0..x.columns()).map(|j| distinct_values(x.column(j).collect())).collect();
        let rank = |(i, j): (usize, usize)| distinct[j].partition_point(|&value| value < x.row(i)[j]) as f64;
        let ranks = Array2::from_shape_fn((x.rows(), x.columns()), rank);
        let labels: Array1<usize> = sample.labels.iter().map(|&label| label as usize).collect();
        let round = |weight: &f64| (weight / WEIGHT_STEP).round().max(1.0) * WEIGHT_STEP;
        let weights: Vec<f64> = sample.weights.iter().map(round).collect();

        let dataset =
            DatasetBase::new(ranks, labels).with_weights(weights.iter().map(|&w| w as f32).collect());
        let settings = DecisionTree::params().max_depth(Some(max_depth)).min_weight_leaf(WEIGHT_STEP as f32);
        let grown = settings.fit(&dataset).map_err(linfa_error)?;

        let mut copier = TreeCopier {
            x: &x,
            distinct: &distinct,
            labels: &sample.labels,
            weights: &weights,
            nodes: Vec::new(),
        };
        copier.copy_node(grown.root_node(), (0..x.rows()).collect());
        Ok(Self { nodes: copier.nodes })
    }

    /// Returns the second class's share of the row's leaf minus the first's, from −1 to 1.
    pub fn margin(&self, row: &[f64]) -> f64 {
        let mut index = self.nodes.len() - 1;
        loop {
            match self.nodes[index] {
                LinfaNode::Leaf([negative, positive]) => {
                    return (positive - negative) / (positive + negative);
                }
                LinfaNode::Branch { column, threshold, children } => {
                    index = children[usize::from(row[column] > threshold)]
                }
            }
        }
    }
}

/// Sends the training rows down linfa's tree, and writes our copy of each node.
struct TreeCopier<'a> {
    x: &'a Matrix,
    /// For each column, the value of each rank.
    distinct: &'a [Vec<f64>],
    labels: &'a [u32],
    weights: &'a [f64],
    nodes: Vec<LinfaNode>,
}

impl TreeCopier<'_> {
    /// Copies the node that these rows reach, with all below it, and returns its index.
    fn copy_node(&mut self, node: &TreeNode<f64, usize>, rows: Vec<usize>) -> usize {
        let copy = match node.children()[..] {
            [Some(left), Some(right)] => self.copy_branch(node, [left, right], rows),
            _ => {
                let mut totals = [0.0; 2];
                rows.iter().for_each(|&row| totals[self.labels[row] as usize] += self.weights[row]);
                LinfaNode::Leaf(totals)
            }
        };
        self.nodes.push(copy);
        self.nodes.len() - 1
    }

    fn copy_branch(
        &mut self,
        node: &TreeNode<f64, usize>,
        [left, right]: [&TreeNode<f64, usize>; 2],
        rows: Vec<usize>,
    ) -> LinfaNode {
        let (column, rank, _) = node.split();
        let value = |row: &usize| self.x.row(*row)[column];
        let (left_rows, right_rows): (Vec<_>, Vec<_>) =
            rows.iter().partition(|row| value(row) <= self.distinct[column][rank as usize]);
        let highest_left = left_rows.iter().map(value).fold(f64::MIN, f64::max);
        let lowest_right = right_rows.iter().map(value).fold(f64::MAX, f64::min);
        let threshold = highest_left.midpoint(lowest_right).min(lowest_right.next_down());

        let children = [self.copy_node(left, left_rows), self.copy_node(right, right_rows)];
        match children.map(|child| self.nodes[child]) {
            // Two leaves are merged unless they favour different classes, so a tie always counts as
            // agreement.
            [LinfaNode::Leaf(a), LinfaNode::Leaf(b)] if (a[1] - a[0]) * (b[1] - b[0]) >= 0.0 => {
                self.nodes.truncate(children[0]);
                LinfaNode::Leaf([a[0] + b[0], a[1] + b[1]])
            }
            _ => LinfaNode::Branch { column, threshold, children },
        }
    }
}

fn distinct_values(values: Vec<f64>) -> Vec<f64> {
    let mut values = sorted(values);
    values.dedup();
    values
}
