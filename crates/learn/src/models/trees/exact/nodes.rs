//! A fitted classification tree: its nodes, and the way of a row through them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::data::ranks::RankedRows;
use crate::models::trees::partition::partition;
use crate::{Classifier, Inputs};
use numeric::Matrix;
use numeric::argmax;

/// A fitted binary tree on the columns of [`Inputs::dense`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeFit {
    pub(crate) nodes: Vec<DecisionNode>,
    /// A row for each node: its weighted class shares or, in a boosted tree, its votes.
    pub(crate) scores: Matrix,
}

/// A node of a [`TreeFit`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecisionNode {
    /// How many training rows reach it.
    pub rows: u32,
    /// Unset in a leaf.
    pub branch: Option<Branch>,
}

/// The split of a node.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    /// The column of [`Inputs::dense`] that is compared.
    pub column: u32,
    /// A row goes to the first child if its value is below this, and otherwise to the second.
    #[serde(rename = "cut")]
    pub threshold: f64,
    /// Indices into [`TreeFit::nodes`].
    pub children: [u32; 2],
}

impl TreeFit {
    /// The nodes. The root comes first, and each node before its children.
    pub fn nodes(&self) -> &[DecisionNode] {
        &self.nodes
    }

    /// Each class's share of the training weight that reaches a node.
    pub fn shares(&self, node: usize) -> &[f64] {
        self.scores.row(node)
    }

    /// The number of nodes that are not leaves.
    pub(crate) fn splits(&self) -> usize {
        self.nodes.len() / 2
    }

    /// The memory that the tree takes.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(self.scores.values())
    }

    /// Adds to each row of `totals` the scores of the leaf that the same row of `x` reaches.
    pub(crate) fn add_scores(&self, x: &Matrix, totals: &mut Matrix) {
        // Several rows descend in step, so that their loads overlap and one branch ends the loop for them
        // all.
        const ROWS_AT_ONCE: usize = 8;
        for start in (0..x.rows()).step_by(ROWS_AT_ONCE) {
            let mut current = [0; ROWS_AT_ONCE];
            let current = &mut current[..ROWS_AT_ONCE.min(x.rows() - start)];
            while self.descend(current, x, start) {}
            for (i, &leaf) in (start..).zip(&*current) {
                totals
                    .row_mut(i)
                    .iter_mut()
                    .zip(self.scores.row(leaf))
                    .for_each(|(sum, score)| *sum += score);
            }
        }
    }

    /// Moves the rows from `start` on, which are at the `current` nodes, down one level. Returns whether any
    /// moved.
    #[inline]
    fn descend(&self, current: &mut [usize], x: &Matrix, start: usize) -> bool {
        let mut moved = false;
        for (i, node) in (start..).zip(current) {
            let branch = self.nodes[*node].branch;
            // A leaf acts as a split whose children are both itself.
            let Branch { column, threshold, children } =
                branch.unwrap_or(Branch { column: 0, threshold: 0.0, children: [*node as u32; 2] });
            *node = children[usize::from(x.row(i)[column as usize] >= threshold)] as usize;
            moved |= branch.is_some();
        }
        moved
    }

    /// Returns the leaf of each distinct training row.
    pub(crate) fn training_leaves(&self, ranks: &RankedRows) -> Vec<u32> {
        let mut rows: Vec<u32> = (0..ranks.rows() as u32).collect();
        let (mut scratch, mut leaves) = (Vec::new(), vec![0; rows.len()]);
        let mut pending: Vec<(u32, Range<usize>)> = vec![(0, 0..rows.len())];
        while let Some((node, range)) = pending.pop() {
            let Some(Branch { column, threshold, children }) = self.nodes[node as usize].branch else {
                rows[range].iter().for_each(|&row| leaves[row as usize] = node);
                continue;
            };
            let column = &ranks.columns[column as usize];
            let rank = column.values.partition_point(|&value| value < threshold) as u32;
            let goes_left = |&row: &u32| column.ranks.get(row) < rank;
            let middle = range.start + partition(&mut rows[range.clone()], &mut scratch, goes_left);
            pending.extend([(children[0], range.start..middle), (children[1], middle..range.end)]);
        }
        leaves
    }

    /// Returns the tree as it was after its first `splits` splits, with its nodes listed level by level.
    ///
    /// With `merge`, sibling leaves that both predict their parent's class are merged, from the bottom up.
    pub(crate) fn pruned(&self, splits: Option<usize>, merge: bool) -> Self {
        // Split number s made nodes 2s + 1 and 2s + 2.
        let is_within_limit =
            |branch: &Branch| splits.is_none_or(|splits| branch.children[0] as usize / 2 < splits);
        let mut branches: Vec<_> =
            self.nodes.iter().map(|node| node.branch.filter(is_within_limit)).collect();
        for node in (0..branches.len()).rev().filter(|_| merge) {
            let class = argmax(self.shares(node));
            let agrees = |child: u32| {
                let shares = self.shares(child as usize);
                branches[child as usize].is_none() && shares[class] >= shares[argmax(shares)] - 1e-12
            };
            branches[node] = branches[node].filter(|branch| !branch.children.into_iter().all(agrees));
        }
        // Copy the nodes that can still be reached, breadth first.
        let (mut old_indices, mut nodes) = (vec![0], Vec::new());
        while let Some(&old) = old_indices.get(nodes.len()) {
            let branch = branches[old as usize].map(|branch| {
                let first = old_indices.len() as u32;
                old_indices.extend(branch.children);
                Branch { children: [first, first + 1], ..branch }
            });
            nodes.push(DecisionNode { branch, ..self.nodes[old as usize] });
        }
        Self { nodes, scores: self.scores.take_rows(&old_indices) }
    }
}

impl Classifier for TreeFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let mut scores = Matrix::zeros(inputs.rows(), self.scores.columns());
        self.add_scores(&inputs.dense, &mut scores);
        scores
    }
}
