//! Decision trees and their ensembles.
//!
//! Single trees, bagging and AdaBoost's kind of boosting share the grower in `exact`, which considers every
//! threshold. Gradient boosting has a grower of its own, on histograms.

mod bagging;
mod boosting;
mod decision_tree;
mod exact;
mod gradient;
mod partition;
#[cfg(test)]
mod tests;

pub use bagging::{Bagging, BaggingFit, ColumnsPerSplit};
pub use boosting::{Boost, BoostFit, BoostMethod};
pub use decision_tree::DecisionTree;
pub use exact::{Branch, Criterion, DecisionNode, TreeFit};
pub use gradient::{GradientBoosting, GradientFit};
