//! A regression tree on numbers, categories and missing values.

use serde::{Deserialize, Serialize};

/// The root comes first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct RegressionTree(pub Vec<RegressionNode>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum RegressionNode {
    Leaf(f64),
    Branch { column: u32, left: SplitRule, missing_left: bool, children: [u32; 2] },
}

/// Which values go to the first child.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum SplitRule {
    Below(f64),
    /// These levels, in ascending order.
    Among(Vec<u32>),
}

impl RegressionTree {
    /// The value of the leaf that a row of native values reaches.
    pub fn output(&self, row: &[f64]) -> f64 {
        let mut node = 0;
        loop {
            match &self.0[node] {
                RegressionNode::Leaf(value) => return *value,
                RegressionNode::Branch { column, left, missing_left, children } => {
                    let goes_left = match (row[*column as usize], left) {
                        (value, _) if value.is_nan() => *missing_left,
                        (value, SplitRule::Below(cut)) => value < *cut,
                        (value, SplitRule::Among(levels)) => levels.binary_search(&(value as u32)).is_ok(),
                    };
                    node = children[usize::from(!goes_left)] as usize;
                }
            }
        }
    }
}
