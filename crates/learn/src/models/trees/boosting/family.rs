//! Boosted trees as a family of models: the presets, the fit and its scores.

use numeric::Matrix;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::round::BoostRound;
use super::settings::{Boost, BoostMethod};
use super::{adaptive, additive};
use crate::cache::Cached;
use crate::error::require;
use crate::grouping::map_groups;
use crate::models::trees::exact::{
    TreeFit, check_max_splits, expected_bytes, expected_depth, max_splits_dimension,
};
use crate::search_space::Dimension;
use crate::{
    Cache, Classifier, DefaultSearch, FamilyFacts, FamilyRole, Inputs, Learner, LearnerScores, Preset,
    Result, Shape, TrainingSet,
};

/// A fitted [`Boost`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoostFit {
    /// One ensemble whose trees vote on every class, or one for each class against the rest.
    #[serde(rename = "committees")]
    pub(super) ensembles: Vec<Vec<TreeFit>>,
}

impl Learner for Boost {
    type Fitted = BoostFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "opaque: many trees",
        incremental: false,
        parameters: "rate, size and count interact",
        attributes: FamilyFacts::NUMBERS_ON_ANY_SCALE,
    };

    const SEARCH: Option<DefaultSearch<Self>> =
        Some(DefaultSearch { start: "boosted-trees", space: Self::search_space });

    fn presets() -> Vec<Preset<Self>> {
        let preset = |name, description, matlab, complexity, method| Preset {
            name,
            description,
            matlab,
            complexity,
            settings: Self { method, ..Self::default() },
        };
        vec![
            preset(
                "boosted-trees",
                "30 small trees, boosted by AdaBoost",
                Some("Boosted Trees"),
                60,
                BoostMethod::Adaboost,
            ),
            preset(
                "rusboosted-trees",
                "30 small trees, boosted on samples with equal classes",
                Some("RUSBoosted Trees"),
                61,
                BoostMethod::Rusboost,
            ),
            preset(
                "gentleboost",
                "30 small regression trees on the exponential loss",
                None,
                63,
                BoostMethod::Gentleboost,
            ),
            preset(
                "logitboost",
                "30 small regression trees on the logistic loss",
                None,
                64,
                BoostMethod::Logitboost,
            ),
        ]
    }

    fn check(&self) -> Result<()> {
        require(self.trees > 0, "trees must be at least 1")?;
        require(
            self.learning_rate > 0.0 && self.learning_rate <= 1.0,
            "learning_rate must be above 0 and at most 1",
        )?;
        check_max_splits(Some(self.max_splits))
    }

    fn gives_probabilities(&self) -> bool {
        false
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        let ensembles = shape.outputs() as f64;
        let passes = match self.method {
            BoostMethod::Adaboost | BoostMethod::Rusboost => 1.0,
            BoostMethod::Gentleboost => ensembles,
            BoostMethod::Logitboost => 3.0 * ensembles,
        };
        let per_row = (3e-10 * (shape.columns + shape.classes) as f64 + 1e-8)
            * expected_depth(Some(self.max_splits), shape.rows);
        shape.rows as f64 * (3e-8 * shape.columns as f64 + passes * self.trees as f64 * per_row)
    }

    fn memory(&self, shape: Shape) -> f64 {
        let weights = 8.0 * shape.rows as f64 * (shape.classes + 4) as f64;
        let trees = match self.method {
            BoostMethod::Adaboost | BoostMethod::Rusboost => expected_bytes(Some(self.max_splits), shape),
            BoostMethod::Gentleboost | BoostMethod::Logitboost => {
                shape.outputs() as f64 * expected_bytes(Some(self.max_splits), Shape { classes: 2, ..shape })
            }
        };
        weights + self.trees as f64 * trees
    }

    fn fit(&self, train: &TrainingSet) -> Result<BoostFit> {
        Ok(self.fit_ensembles(train))
    }

    /// Models that differ only in their number of trees share the trees of the largest.
    fn fit_and_score(
        models: &[&Self],
        train: &TrainingSet,
        test: &Inputs,
        cache: &Cache,
    ) -> Vec<Result<LearnerScores>> {
        let sharing_key = |model: &Self| BoostSharingKey {
            method: model.method,
            max_splits: model.max_splits,
            learning_rate: model.learning_rate,
        };
        map_groups(models, sharing_key, |key, group| {
            let largest = group.iter().max_by_key(|model| model.trees).expect("a group has a model");
            let boost = || CachedBoost { fit: largest.fit_ensembles(train), max_trees: largest.trees };
            let cached =
                cache.get_or_make(key, |cached: &CachedBoost| cached.max_trees >= largest.trees, boost);
            group.iter().map(|model| Ok(cached.fit.votes(test, model.trees).into())).collect()
        })
    }
}

/// The settings in which models must agree for one's trees to be the first of the other's.
#[derive(PartialEq)]
struct BoostSharingKey {
    method: BoostMethod,
    max_splits: usize,
    learning_rate: f64,
}

/// A fit, with the number of trees that it was allowed. It may have stopped sooner.
struct CachedBoost {
    fit: BoostFit,
    max_trees: usize,
}

impl Cached for CachedBoost {
    type Key = BoostSharingKey;

    fn bytes(&self) -> usize {
        self.fit.ensembles.iter().flatten().map(TreeFit::bytes).sum()
    }
}

impl Boost {
    fn search_space(&self, shape: Shape) -> Vec<Dimension> {
        use BoostMethod::{Adaboost, Gentleboost, Logitboost, Rusboost};
        vec![
            Dimension::choice("method", [Adaboost, Rusboost, Gentleboost, Logitboost]),
            Dimension::log_integer("trees", 10.0, 500.0),
            Dimension::log_real("learning_rate", 1e-3, 1.0),
            max_splits_dimension(shape),
        ]
    }

    fn fit_ensembles(&self, train: &TrainingSet) -> BoostFit {
        let trees = |rounds: Vec<BoostRound>| rounds.into_iter().map(|round| round.tree).collect();
        BoostFit { ensembles: self.boost(train).into_iter().map(trees).collect() }
    }

    /// Runs the method, and returns the rounds of each ensemble.
    pub(super) fn boost(&self, train: &TrainingSet) -> Vec<Vec<BoostRound>> {
        let against_rest = |boost: fn(&Self, &TrainingSet, u32) -> Vec<BoostRound>| {
            let ensembles = train.shape().outputs() as u32;
            (0..ensembles).into_par_iter().map(|class| boost(self, train, class)).collect()
        };
        match self.method {
            BoostMethod::Adaboost if train.classes == 2 => vec![adaptive::adaboost_m1(self, train)],
            BoostMethod::Adaboost => vec![adaptive::adaboost_m2(self, train)],
            BoostMethod::Rusboost => {
                let smallest = train.class_counts().into_iter().min().unwrap_or(0);
                vec![adaptive::rusboost(self, train, &vec![smallest; train.classes])]
            }
            BoostMethod::Gentleboost => against_rest(additive::gentleboost),
            BoostMethod::Logitboost => against_rest(additive::logitboost),
        }
    }
}

impl BoostFit {
    /// Returns the summed votes of each ensemble's first `trees` trees.
    fn votes(&self, inputs: &Inputs, trees: usize) -> Matrix {
        let votes_of = |ensemble: &Vec<TreeFit>| {
            let mut votes = Matrix::zeros(inputs.rows(), ensemble[0].scores.columns());
            ensemble.iter().take(trees).for_each(|tree| tree.add_scores(&inputs.dense, &mut votes));
            votes
        };
        let mut by_ensemble: Vec<Matrix> = self.ensembles.iter().map(votes_of).collect();
        match by_ensemble.len() {
            1 => by_ensemble.remove(0),
            classes => Matrix::from_fn(inputs.rows(), classes, |row, class| by_ensemble[class].row(row)[0]),
        }
    }
}

impl Classifier for BoostFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        self.votes(inputs, usize::MAX)
    }
}
