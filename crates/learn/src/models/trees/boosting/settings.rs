//! The settings of boosted trees.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A sequence of small trees that vote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Boost {
    /// How the rows are reweighted, and how the trees vote.
    pub method: BoostMethod,
    /// The most trees. AdaBoost and RUSBoost stop sooner at a tree that is perfect or worse than chance.
    pub trees: usize,
    /// The most splits in a tree.
    pub max_splits: usize,
    /// The share of each tree's full vote that counts: above 0, and at most 1.
    pub learning_rate: f64,
}

/// A way of boosting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum BoostMethod {
    /// AdaBoost.M1 for two classes, and AdaBoost.M2 for more.
    Adaboost,
    /// AdaBoost on samples in which every class is as small as the smallest.
    Rusboost,
    /// Regression trees on the exponential loss; each class against the rest if there are more than two.
    Gentleboost,
    /// Regression trees on the logistic loss; each class against the rest if there are more than two.
    Logitboost,
}

impl Default for Boost {
    fn default() -> Self {
        Self { method: BoostMethod::Adaboost, trees: 30, max_splits: 20, learning_rate: 0.1 }
    }
}
