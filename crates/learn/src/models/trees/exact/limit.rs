//! The setting `max_splits`, which single trees and their ensembles share, and what follows from it.

use super::nodes::{DecisionNode, TreeFit};
use crate::error::require;
use crate::search_space::Dimension;
use crate::{Result, Shape};

/// A tree, with the limit under which it grew.
pub(crate) struct GrownTree {
    pub tree: TreeFit,
    pub max_splits: Option<usize>,
}

impl GrownTree {
    /// Whether the tree of another limit can be pruned from this one. A tree that stopped short of its own
    /// limit contains that of any. The two limits must be both set, or both unset.
    pub fn contains(&self, max_splits: Option<usize>) -> bool {
        max_splits <= self.max_splits || Some(self.tree.splits()) < self.max_splits
    }
}

/// Refuses a limit of no splits.
pub(crate) fn check_max_splits(max_splits: Option<usize>) -> Result<()> {
    require(max_splits != Some(0), "max_splits must be at least 1")
}

/// Returns the search dimension of `max_splits`: from a stump to a full tree.
pub(crate) fn max_splits_dimension(shape: Shape) -> Dimension {
    let rows = shape.rows as f64;
    Dimension::log_integer("max_splits", 1.0, (rows - 1.0).max(2.0)).starting_at(rows)
}

/// Estimates how many nodes a row passes on its way to a leaf.
pub(crate) fn expected_depth(max_splits: Option<usize>, rows: usize) -> f64 {
    1.3 * (max_splits.unwrap_or(rows).min(rows) as f64 + 1.0).log2()
}

/// Estimates the bytes of one fitted tree, taking a full tree to have a split for every five rows.
pub(crate) fn expected_bytes(max_splits: Option<usize>, shape: Shape) -> f64 {
    let splits = max_splits.unwrap_or(usize::MAX).min(shape.rows.div_ceil(5));
    let per_node = size_of::<DecisionNode>() + size_of::<f64>() * shape.classes;
    size_of::<TreeFit>() as f64 + (2 * splits + 1) as f64 * per_node as f64
}
