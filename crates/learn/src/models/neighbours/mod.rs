//! Nearest neighbours (Cover and Hart 1967): the k training rows nearest to a row vote on its class.
//!
//! The search is exact. `kd_tree` and `panel_search` work in single precision to shortlist the rows that can
//! be neighbours, `search` ranks those in double precision, and `vote` turns the neighbours into class
//! shares.

mod kd_tree;
mod knn;
mod metric;
mod panel_search;
mod search;
mod subspace;
#[cfg(test)]
mod tests;
mod vote;

pub use knn::{Knn, KnnFit};
pub use metric::DistanceMetric;
pub use subspace::{SubspaceKnn, SubspaceKnnFit};
pub use vote::Weighting;
