//! The tree grower that finds the best of all thresholds in all columns. Single trees, bagging and boosting
//! share it.
//!
//! It works on ranks, so it never sorts. `grow` builds the tree level by level, and `scan` finds one column's
//! best split in one node, by tallying the weights by rank and class (`compress`, `tally`).
//!
//! Three shortcuts rule out thresholds that cannot win, and never change the tree:
//!
//! | Module | Used for | Bounds the gain by |
//! |---|---|---|
//! | `screen` | nodes that search every column | a histogram, which the children inherit |
//! | `sieve` | large nodes with two classes | buckets of ranks that are made for the node |
//! | `sweep` | nodes with many classes | a running sum, in place of a tally of every class |

mod compress;
mod criterion;
mod examples;
mod grow;
mod limit;
mod nodes;
mod scan;
mod screen;
mod sieve;
mod sweep;
mod tally;

pub use criterion::Criterion;
pub(super) use examples::Examples;
pub(super) use grow::{Grower, GrowthRules};
pub(super) use limit::{GrownTree, check_max_splits, expected_bytes, expected_depth, max_splits_dimension};
pub use nodes::{Branch, DecisionNode, TreeFit};
