//! Classification trees (Breiman, Friedman, Olshen and Stone 1984).
//!
//! Every cut of every column is considered. `grow` builds the layers, `scan` finds a column's best
//! cut, and `screen` spares it the cuts that cannot win.

mod criterion;
mod grow;
mod nodes;
mod scan;
mod screen;
#[cfg(test)]
pub(crate) mod tests;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use criterion::Criterion;
pub(crate) use grow::{Example, Grower, Growth};
pub(crate) use nodes::partition;
pub use nodes::{Branch, Node, TreeFit};
pub(crate) use screen::Bins;

use crate::error::require;
use crate::{Inputs, Learner, Preset, Result, Scored, Shape, Train};

/// One decision tree, grown layer by layer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tree {
    /// The most splits that the tree may have. Unset, it grows until no leaf can be split.
    pub max_splits: Option<usize>,
    /// What a split tries to improve.
    pub criterion: Criterion,
    /// A node with fewer rows is not split.
    pub min_parent: usize,
    /// Whether sibling leaves that predict the same class are merged.
    pub merge_leaves: bool,
}

impl Default for Tree {
    fn default() -> Self {
        Self { max_splits: None, criterion: Criterion::Gini, min_parent: 10, merge_leaves: true }
    }
}

impl Learner for Tree {
    type Fit = TreeFit;

    fn presets() -> Vec<Preset<Self>> {
        let limited = |name, description, matlab, complexity, splits| Preset {
            name,
            description,
            matlab: Some(matlab),
            complexity,
            settings: Self { max_splits: Some(splits), ..Self::default() },
        };
        vec![
            limited("tree-fine", "a decision tree with up to 100 splits", "Fine Tree", 27, 100),
            limited("tree-medium", "a decision tree with up to 20 splits", "Medium Tree", 23, 20),
            limited("tree-coarse", "a decision tree with up to 4 splits", "Coarse Tree", 10, 4),
            Preset {
                name: "tree-full",
                description: "a decision tree grown until its leaves are pure",
                matlab: None,
                complexity: 29,
                settings: Self { min_parent: 2, merge_leaves: false, ..Self::default() },
            },
        ]
    }

    fn check(&self) -> Result<()> {
        check_splits(self.max_splits)?;
        require(self.min_parent >= 2, "min_parent must be at least 2")
    }

    fn gives_probabilities(&self) -> bool {
        true
    }

    fn cost(&self, shape: Shape) -> f64 {
        let per_cell = if self.criterion == Criterion::Gini { 2e-9 } else { 1e-8 * shape.classes as f64 };
        (shape.rows * shape.columns) as f64 * (3e-8 + per_cell * layers(self.max_splits, shape.rows))
    }

    fn fit(&self, train: &Train) -> Result<TreeFit> {
        Ok(self.prune(&self.grow(train)))
    }

    /// Trees that differ only in their limits are cut from the largest of them.
    fn fit_and_score(models: &[&Self], train: &Train, test: &Inputs) -> Vec<Result<Scored>> {
        let kin = |model: &Self| (model.criterion, model.min_parent, model.max_splits.is_some());
        let mut grown = vec![None; models.len()];
        let score = |model: &&Self| {
            let relatives = (0..models.len()).filter(|&other| kin(models[other]) == kin(model));
            let largest =
                relatives.max_by_key(|&other| models[other].max_splits).expect("a model is its own kin");
            let tree = grown[largest].get_or_insert_with(|| models[largest].grow(train));
            Ok(Scored::of(&model.prune(tree), test))
        };
        models.iter().map(score).collect()
    }
}

impl Tree {
    fn grow(&self, train: &Train) -> TreeFit {
        let Self { criterion, max_splits, min_parent, .. } = *self;
        let examples = Example::list(train.ranks(), &train.ranks().copies, &train.class_weights);
        let growth = Growth { criterion, max_splits, min_parent, draw: None };
        Grower::new(train, train.classes, growth).grow(examples, train.seed)
    }

    fn prune(&self, grown: &TreeFit) -> TreeFit {
        grown.pruned(self.max_splits.unwrap_or(usize::MAX), self.merge_leaves)
    }
}

pub(crate) fn check_splits(max_splits: Option<usize>) -> Result<()> {
    require(max_splits != Some(0), "max_splits must be at least 1")
}

/// About how many layers a row passes through.
pub(crate) fn layers(max_splits: Option<usize>, rows: usize) -> f64 {
    1.3 * (max_splits.unwrap_or(rows).min(rows) as f64 + 1.0).log2()
}
