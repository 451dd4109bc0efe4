//! Decision trees and their ensembles.
//!
//! Single trees, bagging and AdaBoost's kind of boosting share the grower in `exact`, which considers every
//! threshold. Gradient boosting, symmetric boosting and extra trees each have a grower of their own.

mod bagging;
mod bins;
mod boosting;
mod decision_tree;
mod exact;
mod extra;
mod gradient;
mod partition;
mod symmetric;
#[cfg(test)]
mod tests;

pub use bagging::{Bagging, BaggingFit, ColumnsPerSplit};
pub use boosting::{Boost, BoostFit, BoostMethod};
pub use decision_tree::DecisionTree;
pub use exact::{Branch, Criterion, DecisionNode, TreeFit};
pub use extra::ExtraTrees;
pub use gradient::{GradientBoosting, GradientFit};
pub use symmetric::{SymmetricBoosting, SymmetricFit};
