//! One classification tree (Breiman, Friedman, Olshen and Stone 1984).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::exact::{
    Criterion, Examples, Grower, GrownTree, GrowthRules, TreeFit, check_max_splits, expected_bytes,
    expected_depth, max_splits_dimension,
};
use crate::cache::Cached;
use crate::error::require;
use crate::grouping::map_groups;
use crate::search_space::Dimension;
use crate::{
    Cache, DefaultSearch, FamilyFacts, FamilyRole, Inputs, Learner, LearnerScores, Preset, Result, Shape,
    TrainingSet,
};

/// One decision tree, grown level by level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DecisionTree {
    /// The most splits that the tree may have. Unset, it grows until no leaf can be split.
    pub max_splits: Option<usize>,
    /// What a split tries to improve.
    pub criterion: Criterion,
    /// A node with fewer rows is not split.
    pub min_parent: usize,
    /// Whether sibling leaves that predict the same class are merged.
    pub merge_leaves: bool,
}

impl Default for DecisionTree {
    fn default() -> Self {
        Self { max_splits: None, criterion: Criterion::Gini, min_parent: 10, merge_leaves: true }
    }
}

impl Learner for DecisionTree {
    type Fitted = TreeFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "readable rules",
        incremental: false,
        parameters: "the size matters",
        attributes: FamilyFacts::NUMBERS_ON_ANY_SCALE,
    };

    const SEARCH: Option<DefaultSearch<Self>> =
        Some(DefaultSearch { start: "tree-fine", space: Self::search_space });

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
        check_max_splits(self.max_splits)?;
        require(self.min_parent >= 2, "min_parent must be at least 2")
    }

    fn gives_probabilities(&self) -> bool {
        true
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        let per_cell = if self.criterion == Criterion::Gini { 2e-9 } else { 1e-8 * shape.classes as f64 };
        (shape.rows * shape.columns) as f64 * (3e-8 + per_cell * expected_depth(self.max_splits, shape.rows))
    }

    /// Counts the tree three times: in the grower, as it grew, and pruned.
    fn memory(&self, shape: Shape) -> f64 {
        3.0 * expected_bytes(self.max_splits, shape)
    }

    fn fit(&self, train: &TrainingSet) -> Result<TreeFit> {
        Ok(self.prune(&self.grow(train)))
    }

    /// Trees that differ only in their limits are pruned from the largest of them.
    fn fit_and_score(
        models: &[&Self],
        train: &TrainingSet,
        test: &Inputs,
        cache: &Cache,
    ) -> Vec<Result<LearnerScores>> {
        map_groups(models, Self::sharing_key, |key, group| {
            let largest = group.iter().max_by_key(|model| model.max_splits).expect("a group has a model");
            let grow = || GrownTree { tree: largest.grow(train), max_splits: largest.max_splits };
            let grown = cache.get_or_make(key, |grown: &GrownTree| grown.contains(largest.max_splits), grow);
            group.iter().map(|model| Ok(LearnerScores::of(&model.prune(&grown.tree), test))).collect()
        })
    }
}

/// The settings in which trees must agree for one to be the start of the other.
#[derive(PartialEq)]
pub(crate) struct TreeSharingKey {
    criterion: Criterion,
    min_parent: usize,
    /// A tree without a limit also makes splits that gain nothing.
    has_limit: bool,
}

impl Cached for GrownTree {
    type Key = TreeSharingKey;

    fn bytes(&self) -> usize {
        self.tree.bytes()
    }
}

impl DecisionTree {
    fn search_space(&self, shape: Shape) -> Vec<Dimension> {
        let criteria = [Criterion::Gini, Criterion::Deviance, Criterion::Twoing];
        vec![max_splits_dimension(shape), Dimension::choice("criterion", criteria)]
    }

    fn sharing_key(&self) -> TreeSharingKey {
        TreeSharingKey {
            criterion: self.criterion,
            min_parent: self.min_parent,
            has_limit: self.max_splits.is_some(),
        }
    }

    fn grow(&self, train: &TrainingSet) -> TreeFit {
        let Self { criterion, max_splits, min_parent, .. } = *self;
        let examples = Examples::counted(train.ranks(), &train.ranks().copies, &train.class_weights);
        let rules = GrowthRules { criterion, min_parent, columns_per_split: None };
        Grower::new(train, train.classes, rules).grow(examples, max_splits, train.seed)
    }

    fn prune(&self, grown: &TreeFit) -> TreeFit {
        grown.pruned(self.max_splits, self.merge_leaves)
    }
}
