//! An ensemble of nearest-neighbour learners, each on a random subset of the predictors.

use crate::{DefaultSearch, FamilyFacts, FamilyRole};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DistanceMetric, Voters, Weighting, search_cost};
use crate::data::distinct::Distinct;
use crate::error::require;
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
        let mut seen = vec![0; distinct.firsts.len()];
        let mut kept: Vec<u32> = (0..train.rows() as u32).collect();
        kept.retain(|&row| {
            let seen = &mut seen[distinct.group_of[row as usize] as usize];
            *seen += 1;
            *seen <= self.k
        });
        let labels = kept.iter().map(|&row| train.labels[row as usize]).collect();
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
        let queries = inputs.dense.take_rows(&distinct.firsts);
        // With few predictors, several learners draw the same ones.
        let subspaces = Distinct::keys(self.subspaces.iter());
        let poll = |&(learner, _): &(u32, u32)| {
            let columns = &self.subspaces[learner as usize];
            let polls = [(self.k, Weighting::Equal)];
            self.voters.poll(
                &self.rows.take_columns(columns),
                &queries.take_columns(columns),
                DistanceMetric::Euclidean,
                &polls,
            )
        };
        let draws: Vec<(u32, u32)> = subspaces.firsts.iter().copied().zip(subspaces.counts()).collect();
        let mut totals = Matrix::zeros(queries.rows(), self.voters.class_weights.len());
        // A few at a time bounds the memory; they are added in order whatever their number.
        for draws in draws.chunks(4 * rayon::current_num_threads()) {
            let votes: Vec<Matrix> = draws.par_iter().map(poll).collect();
            for (shares, &(_, count)) in votes.iter().zip(draws) {
                totals
                    .values_mut()
                    .iter_mut()
                    .zip(shares.values())
                    .for_each(|(total, share)| *total += f64::from(count) * share);
            }
        }
        totals.values_mut().iter_mut().for_each(|total| *total /= self.subspaces.len() as f64);
        totals.take_rows(&distinct.group_of)
    }
}
