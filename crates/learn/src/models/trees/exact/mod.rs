//! The tree grower that considers every threshold of every column. Single trees, bagging and boosting share it.

mod criterion;
mod examples;
mod grow;
mod limit;
mod nodes;
mod places;
mod scan;
mod screen;
mod sieve;
mod sweep;
mod tally;

pub use criterion::Criterion;
pub(super) use examples::Examples;
pub(super) use grow::{Grower, Growth};
pub(super) use limit::{GrownTree, check_max_splits, expected_bytes, expected_depth, max_splits_dimension};
pub use nodes::{Branch, DecisionNode, TreeFit};

pub(crate) use screen::Bins;
