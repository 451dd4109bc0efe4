//! An ensemble of nearest-neighbour learners, each on a random subset of the predictors.

use crate::{DefaultSearch, FamilyFacts, FamilyRole};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::metric::DistanceMetric;
use super::search::search_cost;
use super::vote::{Voters, VotingRule, Weighting};
use crate::data::distinct::Distinct;
use crate::error::require;
use crate::grouping::take;
use crate::models::common::subspace;
use crate::{Classifier, Inputs, Learner, Preset, Result, Shape, TrainingSet};
use numeric::Matrix;

/// Euclidean neighbours in random subspaces, not standardised. Its scores are the learners' mean votes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SubspaceKnn {
    /// How many learners vote.
    pub learners: usize,
    /// How many predictors each learner sees. If unset, half of them, rounded up.
    pub predictors: Option<usize>,
    /// How many neighbours each learner asks.
    pub k: usize,
}

/// A fitted [`SubspaceKnn`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SubspaceKnnFit {
    k: usize,
    /// Each learner's columns.
    subspaces: Vec<Vec<usize>>,
    rows: Matrix,
    voters: Voters,
}

impl Default for SubspaceKnn {
    fn default() -> Self {
        Self { learners: 30, predictors: None, k: 1 }
    }
}

impl Learner for SubspaceKnn {
    type Fitted = SubspaceKnnFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "similar training rows",
        incremental: true,
        parameters: "k and the distance matter",
        attributes: FamilyFacts::NUMBERS,
    };

    const SEARCH: Option<DefaultSearch<Self>> = None;

    fn presets() -> Vec<Preset<Self>> {
        vec![Preset {
            name: "subspace-knn",
            description: "30 nearest-neighbour learners, each on a random half of the predictors",
            matlab: Some("Subspace KNN"),
            complexity: 64,
            settings: Self::default(),
        }]
    }

    fn check(&self) -> Result<()> {
        require((1..=10_000).contains(&self.learners), "learners must be from 1 to 10,000")?;
        require(self.predictors != Some(0), "predictors must be at least 1")?;
        require(self.k > 0, "k must be at least 1")
    }

    fn gives_probabilities(&self) -> bool {
        true
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        let columns = self.predictors.unwrap_or(shape.columns.div_ceil(2)).min(shape.columns);
        self.learners as f64 * search_cost(shape.rows, columns, self.k)
    }

    fn memory(&self, shape: Shape) -> f64 {
        3.0 * shape.bytes() + 8.0 * self.learners as f64 * shape.columns as f64
    }

    fn fit(&self, train: &TrainingSet) -> Result<SubspaceKnnFit> {
        self.check()?;
        // Only the first k of some equal rows can ever be neighbours.
        let distinct = Distinct::rows(train.x());
        let mut seen = vec![0; distinct.first_rows.len()];
        let mut kept: Vec<u32> = (0..train.rows() as u32).collect();
        kept.retain(|&row| {
            let seen = &mut seen[distinct.group_of[row as usize] as usize];
            *seen += 1;
            *seen <= self.k
        });
        let labels = take(&train.labels, &kept);
        Ok(SubspaceKnnFit {
            k: self.k,
            subspaces: subspace::draw(train, self.learners, self.predictors),
            rows: train.x().take_rows(&kept),
            voters: Voters { labels, class_weights: train.class_weights.clone() },
        })
    }
}

impl Classifier for SubspaceKnnFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let distinct = Distinct::rows(&inputs.dense);
        let queries = inputs.dense.take_rows(&distinct.first_rows);
        // With few predictors several learners draw the same ones, and then the first votes for them all.
        let subspaces = Distinct::keys(self.subspaces.iter());
        let copies = subspaces.counts();

        // Taking a few learners at a time bounds the memory. Their votes are added in order whatever their
        // number.
        let at_once = 4 * rayon::current_num_threads();
        let mut totals = Matrix::zeros(queries.rows(), self.voters.class_weights.len());
        for (learners, copies) in subspaces.first_rows.chunks(at_once).zip(copies.chunks(at_once)) {
            let votes: Vec<Matrix> =
                learners.par_iter().map(|&learner| self.vote(learner, &queries)).collect();
            for (shares, &copies) in votes.iter().zip(copies) {
                numeric::linalg::add_scaled(totals.values_mut(), f64::from(copies), shares.values());
            }
        }
        totals.divide_by(self.subspaces.len() as f64);
        totals.take_rows(&distinct.group_of)
    }
}

impl SubspaceKnnFit {
    /// Returns one learner's class shares for each query.
    fn vote(&self, learner: u32, queries: &Matrix) -> Matrix {
        let columns = &self.subspaces[learner as usize];
        let (rows, queries) = (self.rows.take_columns(columns), queries.take_columns(columns));
        let rule = VotingRule { k: self.k, weighting: Weighting::Equal };
        self.voters.search_and_vote(&rows, &queries, DistanceMetric::Euclidean, &[rule])
    }
}
