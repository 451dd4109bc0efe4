//! Boosted trees: each tree is grown on weights that stress the rows its forerunners got wrong.

mod adaptive;
mod additive;
#[cfg(test)]
mod tests;

use super::exact::{expected_bytes, max_splits_dimension};
use crate::search_space::Dimension;
use crate::{DefaultSearch, FamilyFacts, FamilyRole};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cache::Cached;
use crate::error::require;
use crate::grouping::map_groups;
use crate::models::trees::exact::{Criterion, Grower, Growth, TreeFit, check_max_splits, expected_depth};
use crate::{Cache, Classifier, Inputs, Learner, Preset, Result, Scored, Shape, TrainingSet};
use numeric::Matrix;

/// A sequence of small trees that vote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Boost {
    /// How the rows are reweighted, and how the trees vote.
    pub method: BoostMethod,
    /// The most trees. AdaBoost and RUSBoost stop sooner at a tree that is perfect or worse than chance.
    pub trees: usize,
    /// The most splits in a tree.
    pub max_splits: usize,
    /// The share of each tree's full vote that counts: above 0, and at most 1.
    pub learning_rate: f64,
}

/// A way of boosting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum BoostMethod {
    /// AdaBoost.M1 for two classes, and AdaBoost.M2 for more.
    Adaboost,
    /// AdaBoost on samples in which every class is as small as the smallest.
    Rusboost,
    /// Regression trees on the exponential loss; each class against the rest if there are more than two.
    Gentleboost,
    /// Regression trees on the logistic loss; each class against the rest if there are more than two.
    Logitboost,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoostFit {
    /// One committee whose trees vote on every class, or one for each class against the rest.
    committees: Vec<Vec<TreeFit>>,
}

/// One step of boosting.
struct Round {
    /// A tree whose scores are its votes.
    tree: TreeFit,
    /// The tree's weighted error, by the method's own measure.
    #[cfg_attr(not(test), expect(dead_code, reason = "tests hold it against published figures"))]
    error: f64,
}

impl Default for Boost {
    fn default() -> Self {
        Self { method: BoostMethod::Adaboost, trees: 30, max_splits: 20, learning_rate: 0.1 }
    }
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
        let committees = if shape.classes > 2 { shape.classes as f64 } else { 1.0 };
        let passes = match self.method {
            BoostMethod::Adaboost | BoostMethod::Rusboost => 1.0,
            BoostMethod::Gentleboost => committees,
            BoostMethod::Logitboost => 3.0 * committees,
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
        Ok(self.committees(train))
    }

    /// Models that differ only in their number of trees share the trees of the largest.
    fn fit_and_score(
        models: &[&Self],
        train: &TrainingSet,
        test: &Inputs,
        cache: &Cache,
    ) -> Vec<Result<Scored>> {
        let kin = |model: &Self| (model.method, model.max_splits, model.learning_rate);
        map_groups(models, kin, |kin, relatives| {
            let largest = relatives.iter().max_by_key(|model| model.trees).expect("a kin has a model");
            let boost = || Boosted { fit: largest.committees(train), trees: largest.trees };
            let boosted = cache.get_or_make(kin, |boosted: &Boosted| boosted.trees >= largest.trees, boost);
            relatives.iter().map(|model| Ok(boosted.fit.votes(test, model.trees).into())).collect()
        })
    }
}

/// A fit with the most trees that it was allowed.
struct Boosted {
    fit: BoostFit,
    trees: usize,
}

impl Cached for Boosted {
    type Key = (BoostMethod, usize, f64);

    fn bytes(&self) -> usize {
        self.fit.committees.iter().flatten().map(TreeFit::bytes).sum()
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

    fn committees(&self, train: &TrainingSet) -> BoostFit {
        let trees = |rounds: Vec<Round>| rounds.into_iter().map(|round| round.tree).collect();
        BoostFit { committees: self.boost(train).into_iter().map(trees).collect() }
    }

    /// The rounds of each committee.
    fn boost(&self, train: &TrainingSet) -> Vec<Vec<Round>> {
        let against_rest = |boost: fn(&Self, &TrainingSet, u32) -> Vec<Round>| {
            let committees = if train.classes == 2 { 1 } else { train.classes as u32 };
            (0..committees).into_par_iter().map(|class| boost(self, train, class)).collect()
        };
        match self.method {
            BoostMethod::Adaboost if train.classes == 2 => vec![adaptive::m1(self, train)],
            BoostMethod::Adaboost => vec![adaptive::m2(self, train)],
            BoostMethod::Rusboost => {
                let smallest = train.class_counts().into_iter().min().unwrap_or(0);
                vec![adaptive::undersampled(self, train, &vec![smallest; train.classes])]
            }
            BoostMethod::Gentleboost => against_rest(additive::gentle),
            BoostMethod::Logitboost => against_rest(additive::logit),
        }
    }
}

fn grower(train: &TrainingSet, classes: usize, min_parent: usize) -> Grower<'_> {
    Grower::new(train, classes, Growth { criterion: Criterion::Gini, min_parent, draw: None })
}

/// The weight of each distinct row before the first round. Each class sums to its prior.
fn start_weights(train: &TrainingSet) -> Vec<f64> {
    let rows = train.ranks().copies.iter().zip(&train.ranks().labels);
    let mut weights: Vec<f64> =
        rows.map(|(&copies, &class)| f64::from(copies) * train.class_weights[class as usize]).collect();
    normalise(&mut weights);
    weights
}

/// Makes the weights sum to 1, and returns their former sum.
#[inline]
fn normalise(weights: &mut [f64]) -> f64 {
    let total: f64 = weights.iter().sum();
    let scale = 1.0 / total;
    weights.iter_mut().for_each(|weight| *weight *= scale);
    total
}

impl BoostFit {
    /// The votes of each committee's first `trees` trees.
    fn votes(&self, inputs: &Inputs, trees: usize) -> Matrix {
        let poll = |committee: &Vec<TreeFit>| {
            let mut votes = Matrix::zeros(inputs.rows(), committee[0].scores.columns());
            committee.iter().take(trees).for_each(|tree| tree.add_scores(&inputs.dense, &mut votes));
            votes
        };
        let mut polls: Vec<Matrix> = self.committees.iter().map(poll).collect();
        match polls.len() {
            1 => polls.remove(0),
            classes => Matrix::from_fn(inputs.rows(), classes, |row, class| polls[class].row(row)[0]),
        }
    }
}

impl Classifier for BoostFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        self.votes(inputs, usize::MAX)
    }
}
