//! linfa's decision tree, made repeatable.
//!
//! linfa keeps class totals in a hash map, whose order differs from run to run. With two classes that
//! cannot change a split, since a + b = b + a. It does decide tied leaves, and through them which leaves
//! are merged. So only the splits are copied, and the leaves are settled here.

use linfa::DatasetBase;
use linfa::traits::Fit;
use linfa_trees::{DecisionTree, TreeNode};
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use super::refusal;
use crate::coding::Sample;
use crate::{Matrix, Result};

/// linfa adds weights in single precision. Multiples of this add exactly, so its ties are ours.
const GRAIN: f64 = 1.0 / 16.0;

/// Children come before their parent, so the root is last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Tree {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Node {
    /// The weight of each of the two classes.
    Leaf([f64; 2]),
    /// A value up to the cut goes to the first child.
    Branch { column: usize, cut: f64, children: [usize; 2] },
}

pub(super) fn fit(x: &Matrix, sample: &Sample, max_depth: usize) -> Result<Tree> {
    let x = x.take_rows(&sample.rows);
    // linfa never splits between values that are within 1e-5, so it is given their ranks.
    let distinct: Vec<Vec<f64>> = (0..x.columns()).map(|j| distinct(x.column(j).collect())).collect();
    let rank = |(i, j): (usize, usize)| distinct[j].partition_point(|&value| value < x.row(i)[j]) as f64;
    let ranks = Array2::from_shape_fn((x.rows(), x.columns()), rank);
    let labels: Array1<usize> = sample.labels.iter().map(|&label| label as usize).collect();
    let weights: Vec<f64> =
        sample.weights.iter().map(|weight| (weight / GRAIN).round().max(1.0) * GRAIN).collect();
    let dataset = DatasetBase::new(ranks, labels).with_weights(weights.iter().map(|&w| w as f32).collect());
    let settings = DecisionTree::params().max_depth(Some(max_depth)).min_weight_leaf(GRAIN as f32);
    let grown = settings.fit(&dataset).map_err(refusal)?;

    let mut copy =
        Copier { x: &x, distinct: &distinct, labels: &sample.labels, weights: &weights, nodes: Vec::new() };
    copy.node(grown.root_node(), (0..x.rows()).collect());
    Ok(Tree { nodes: copy.nodes })
}

impl Tree {
    /// The positive class's share of the row's leaf, minus the other's.
    pub fn lead(&self, row: &[f64]) -> f64 {
        let mut place = self.nodes.len() - 1;
        loop {
            match self.nodes[place] {
                Node::Leaf([negative, positive]) => return (positive - negative) / (positive + negative),
                Node::Branch { column, cut, children } => place = children[usize::from(row[column] > cut)],
            }
        }
    }
}

struct Copier<'a> {
    x: &'a Matrix,
    distinct: &'a [Vec<f64>],
    labels: &'a [u32],
    weights: &'a [f64],
    nodes: Vec<Node>,
}

impl Copier<'_> {
    /// Copies the node that these rows reach, and returns its place.
    fn node(&mut self, node: &TreeNode<f64, usize>, rows: Vec<usize>) -> usize {
        let copy = match node.children()[..] {
            [Some(left), Some(right)] => self.branch(node, [left, right], rows),
            _ => {
                let mut totals = [0.0; 2];
                rows.iter().for_each(|&row| totals[self.labels[row] as usize] += self.weights[row]);
                Node::Leaf(totals)
            }
        };
        self.nodes.push(copy);
        self.nodes.len() - 1
    }

    fn branch(
        &mut self,
        node: &TreeNode<f64, usize>,
        [left, right]: [&TreeNode<f64, usize>; 2],
        rows: Vec<usize>,
    ) -> Node {
        let (column, rank, _) = node.split();
        let value = |row: &usize| self.x.row(*row)[column];
        let (low, high): (Vec<_>, Vec<_>) =
            rows.iter().partition(|row| value(row) <= self.distinct[column][rank as usize]);
        let below = low.iter().map(value).fold(f64::MIN, f64::max);
        let above = high.iter().map(value).fold(f64::MAX, f64::min);
        let cut = below.midpoint(above).min(above.next_down());
        let children = [self.node(left, low), self.node(right, high)];
        match children.map(|child| self.nodes[child]) {
            // Leaves are merged wherever some way of breaking ties would have merged them.
            [Node::Leaf(a), Node::Leaf(b)] if (a[1] - a[0]) * (b[1] - b[0]) >= 0.0 => {
                self.nodes.truncate(children[0]);
                Node::Leaf([a[0] + b[0], a[1] + b[1]])
            }
            _ => Node::Branch { column, cut, children },
        }
    }
}

fn distinct(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    values
}
