//! From a row's neighbours to each class's share of their vote.

use numeric::Matrix;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::metric::DistanceMetric;
use super::search::{Neighbour, NeighbourSearch};

/// How much a neighbour's vote counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Weighting {
    /// Every neighbour counts the same.
    Equal,
    /// 1 / distance. If any neighbours are at distance 0, only they vote.
    Inverse,
    /// 1 / distance², with the same rule at distance 0.
    InverseSquare,
}

/// How many neighbours vote, and how. One search serves several rules.
#[derive(Clone, Copy)]
pub(super) struct VotingRule {
    pub k: usize,
    pub weighting: Weighting,
}

/// Returns how many neighbours must be found, among so many rows, to serve all the rules.
pub(super) fn largest_k(rules: &[VotingRule], rows: usize) -> usize {
    rules.iter().map(|rule| rule.k.min(rows)).max().unwrap_or(1)
}

/// What each training row votes for, and with what weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Voters {
    pub labels: Vec<u32>,
    pub class_weights: Vec<f64>,
}

impl Voters {
    /// Finds each query's neighbours among the training `rows`, and returns the class shares under the first
    /// rule, followed in the same row by those under the second, and so on.
    pub fn search_and_vote(
        &self,
        rows: &Matrix,
        queries: &Matrix,
        metric: DistanceMetric,
        rules: &[VotingRule],
    ) -> Matrix {
        let width = rules.len() * self.class_weights.len();
        let search =
            NeighbourSearch { rows, queries, distance: metric.distance(), k: largest_k(rules, rows.rows()) };
        let shares =
            search.map_neighbours(width, |neighbours, shares| self.vote(neighbours, metric, rules, shares));
        Matrix::new(queries.rows(), width, shares)
    }

    /// Writes one query's class shares under each rule in turn. `neighbours` has the nearest first, and
    /// `shares` must start at zero.
    pub fn vote(
        &self,
        neighbours: &[Neighbour],
        metric: DistanceMetric,
        rules: &[VotingRule],
        shares: &mut [f64],
    ) {
        for (rule, shares) in rules.iter().zip(shares.chunks_mut(self.class_weights.len())) {
            self.count_votes(&neighbours[..rule.k.min(neighbours.len())], metric, rule.weighting, shares);
        }
    }

    fn count_votes(
        &self,
        neighbours: &[Neighbour],
        metric: DistanceMetric,
        weighting: Weighting,
        shares: &mut [f64],
    ) {
        // Inverse distances are taken relative to the nearest neighbour's, so none is infinite.
        let nearest = neighbours[0].distance;
        let inverse = |distance: f64| if distance > nearest { metric.root(nearest / distance) } else { 1.0 };
        for &Neighbour { row, distance } in neighbours {
            shares[self.labels[row as usize] as usize] += match weighting {
                Weighting::Equal => 1.0,
                Weighting::Inverse => inverse(distance),
                Weighting::InverseSquare => inverse(distance).powi(2),
            };
        }
        shares.iter_mut().zip(&self.class_weights).for_each(|(share, weight)| *share *= weight);
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
    }
}
