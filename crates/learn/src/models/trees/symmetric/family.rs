//! Symmetric boosting as a family of models: its settings, its estimates and the work that its models share.

use std::sync::Mutex;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::booster::SymmetricBooster;
use super::fit::{Question, SymmetricFit};
use crate::cache::Cached;
use crate::error::{require, require_positive};
use crate::grouping::map_groups;
use crate::search_space::Dimension;
use crate::{
    Cache, DefaultSearch, FamilyFacts, FamilyRole, Inputs, Learner, LearnerScores, Preset, Result, Shape,
    TrainingSet,
};

/// Symmetric trees that each take a small Newton step on the cross-entropy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SymmetricBoosting {
    /// The number of trees. One tree serves all classes.
    pub rounds: usize,
    /// The share of each tree's step that is taken: above 0, and at most 1.
    pub learning_rate: f64,
    /// The number of questions in a tree, from 1 to 8.
    pub depth: usize,
    /// How many random questions are tried at each depth. It is rounded up to a multiple of 32.
    pub candidates: usize,
    /// The share of the rows that choose a tree's questions. All rows set its values.
    pub row_share: f64,
    /// The L2 penalty on a leaf's value.
    pub l2: f64,
}

impl Default for SymmetricBoosting {
    fn default() -> Self {
        Self { rounds: 120, learning_rate: 0.125, depth: 6, candidates: 32, row_share: 0.6, l2: 3.0 }
    }
}

/// A booster that a later call may take further.
struct CachedBooster {
    booster: Mutex<SymmetricBooster>,
    bytes: usize,
}

impl Cached for CachedBooster {
    /// The settings, with no rounds.
    type Key = SymmetricBoosting;

    fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Learner for SymmetricBoosting {
    type Fitted = SymmetricFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "opaque: many trees",
        incremental: false,
        parameters: "mostly the number of rounds",
        attributes: "numbers, categories and missing values as they are",
    };

    const SEARCH: Option<DefaultSearch<Self>> =
        Some(DefaultSearch { start: "symmetric-boosting", space: Self::search_space });

    fn presets() -> Vec<Preset<Self>> {
        vec![Preset {
            name: "symmetric-boosting",
            description: "trees that correct each other, and ask one question at each depth",
            matlab: None,
            complexity: 66,
            settings: Self::default(),
        }]
    }

    fn check(&self) -> Result<()> {
        let is_share = |share: f64| share > 0.0 && share <= 1.0;
        require(self.rounds > 0, "rounds must be at least 1")?;
        require(is_share(self.learning_rate), "learning_rate must be above 0 and at most 1")?;
        require((1..=8).contains(&self.depth), "depth must be from 1 to 8")?;
        require((1..=100_000).contains(&self.candidates), "candidates must be from 1 to 100000")?;
        require(is_share(self.row_share), "row_share must be above 0 and at most 1")?;
        require_positive("l2", self.l2)
    }

    fn gives_probabilities(&self) -> bool {
        true
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        let (rows, terms) = (shape.rows as f64, 1.0 + shape.outputs() as f64);
        let visits = self.depth as f64 * self.row_share * rows + 4.0 * f64::from(1 << self.depth.min(8));
        let per_tree = terms * (5e-11 * self.candidates as f64 * visits + 4e-9 * rows);
        3e-8 * rows * shape.columns as f64 + self.rounds as f64 * per_tree
    }

    fn memory(&self, shape: Shape) -> f64 {
        let values = f64::from(1 << self.depth.min(8)) * shape.outputs() as f64;
        let per_tree = 4.0 * values + 2.0 * (self.depth * size_of::<Question>()) as f64;
        let per_row = (2 * shape.columns + self.candidates + 16 * shape.outputs()) as f64;
        self.rounds as f64 * per_tree + shape.rows as f64 * per_row
    }

    fn fit(&self, train: &TrainingSet) -> Result<SymmetricFit> {
        let mut booster = SymmetricBooster::new(self, train);
        booster.run(self, train);
        Ok(booster.fit)
    }

    /// Models that differ only in their rounds share their trees.
    fn fit_and_score(
        models: &[&Self],
        train: &TrainingSet,
        test: &Inputs,
        cache: &Cache,
    ) -> Vec<Result<LearnerScores>> {
        map_groups(
            models,
            |model| Self { rounds: 0, ..model.clone() },
            |key, group| {
                let start = || {
                    let booster = SymmetricBooster::new(group[0], train);
                    CachedBooster { bytes: booster.bytes(), booster: Mutex::new(booster) }
                };
                let cached = cache.get_or_make(key, |_| true, start);
                let mut booster = cached.booster.lock().expect("no panic leaves a cache in use");
                let score = |model: &&Self| {
                    booster.run(model, train);
                    Ok(booster.fit.probabilities(test.native(), model.rounds).into())
                };
                group.iter().map(score).collect()
            },
        )
    }
}

impl SymmetricBoosting {
    fn search_space(&self, _: Shape) -> Vec<Dimension> {
        vec![
            Dimension::log_integer("rounds", 20.0, 1000.0),
            Dimension::log_integer("depth", 2.0, 8.0),
            Dimension::log_real("l2", 0.1, 30.0),
        ]
    }
}
