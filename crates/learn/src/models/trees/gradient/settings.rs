//! The settings of gradient boosting.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Shape;

/// Trees that each take a small Newton step on the cross-entropy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GradientBoosting {
    /// The most rounds. A round grows one tree, or one for each class if there are more than two.
    pub rounds: usize,
    /// The share of each tree's step that is taken: above 0, and at most 1.
    pub learning_rate: f64,
    /// The most leaves in a tree.
    pub max_leaves: usize,
    /// The fewest rows in a leaf. Unset, it is 20, or a fifth of the rows per class if that is less.
    pub min_leaf: Option<usize>,
    /// The L2 penalty on a leaf's value.
    pub l2: f64,
    /// Whether some training rows are held out to choose the number of rounds.
    pub early_stopping: bool,
}

impl Default for GradientBoosting {
    fn default() -> Self {
        Self {
            rounds: 300,
            learning_rate: 0.1,
            max_leaves: 31,
            min_leaf: None,
            l2: 0.1,
            early_stopping: true,
        }
    }
}

impl GradientBoosting {
    /// The fewest rows in a leaf, on a table of this shape.
    pub(super) fn min_leaf_for(&self, shape: Shape) -> usize {
        self.min_leaf.unwrap_or((shape.rows / (5 * shape.classes.max(1))).clamp(1, 20))
    }
}
