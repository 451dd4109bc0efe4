//! Bagged trees and random forests (Breiman 1996, 2001): the mean class shares of trees that are grown on
//! bootstrap samples, and that search a fresh draw of columns at each node.

use std::sync::Arc;

use numeric::Matrix;
use rand::RngExt;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::exact::{
    Criterion, Examples, Grower, GrownTree, GrowthRules, TreeFit, check_max_splits, expected_bytes,
    expected_depth, max_splits_dimension,
};
use crate::cache::Cached;
use crate::error::require;
use crate::grouping::map_groups;
use crate::search_space::{Dimension, Domain};
use crate::{
    Cache, Classifier, DefaultSearch, FamilyFacts, FamilyRole, Inputs, Learner, LearnerScores, Preset,
    Result, Shape, TrainingSet,
};

/// Trees grown on bootstrap samples of the rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Bagging {
    /// The number of trees.
    pub trees: usize,
    /// The most splits in a tree. Unset, each grows until no leaf can be split.
    pub max_splits: Option<usize>,
    /// How many columns are drawn at each node: a number, "sqrt-up", "sqrt-down" or "all".
    pub columns_per_split: ColumnsPerSplit,
}

/// How many columns are drawn at a node. Each level of a category is a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", expecting = "a whole number, \"sqrt-up\", \"sqrt-down\" or \"all\"")]
pub enum ColumnsPerSplit {
    /// The square root of the number of columns, rounded up.
    SqrtUp,
    /// The square root of the number of columns, rounded down.
    SqrtDown,
    /// Every column.
    All,
    /// This many, or all if there are fewer.
    #[serde(untagged)]
    Count(usize),
}

impl ColumnsPerSplit {
    /// How many of so many columns are drawn.
    pub(super) fn of(self, columns: usize) -> usize {
        match self {
            Self::SqrtUp => (columns as f64).sqrt().ceil() as usize,
            Self::SqrtDown => columns.isqrt(),
            Self::All => columns,
            Self::Count(count) => count.min(columns),
        }
    }

    pub(super) fn check(self) -> Result<()> {
        require(self != Self::Count(0), "columns_per_split must be at least 1")
    }

    /// The search dimension of `columns_per_split`: from one column to all.
    pub(super) fn dimension(shape: Shape) -> Dimension {
        let columns = shape.columns as f64;
        Dimension::new("columns_per_split", Domain::Integer([1.0, columns.max(2.0)]))
            .starting_at(columns.sqrt())
    }
}

/// A fitted forest: of [`Bagging`], or of [`ExtraTrees`](super::ExtraTrees).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaggingFit {
    pub(super) trees: Vec<TreeFit>,
}

impl Default for Bagging {
    fn default() -> Self {
        Self { trees: 30, max_splits: None, columns_per_split: ColumnsPerSplit::SqrtUp }
    }
}

impl Learner for Bagging {
    type Fitted = BaggingFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "opaque: many trees",
        incremental: false,
        parameters: "the defaults mostly serve",
        attributes: FamilyFacts::NUMBERS_ON_ANY_SCALE,
    };

    const SEARCH: Option<DefaultSearch<Self>> =
        Some(DefaultSearch { start: "bagged-trees", space: Self::search_space });

    fn presets() -> Vec<Preset<Self>> {
        vec![
            Preset {
                name: "bagged-trees",
                description: "the average of 30 deep trees, each grown on a resample of the rows",
                matlab: Some("Bagged Trees"),
                complexity: 62,
                settings: Self::default(),
            },
            Preset {
                name: "random-forest",
                description: "the average of 100 deep trees, each grown on a resample of the rows",
                matlab: None,
                complexity: 65,
                settings: Self { trees: 100, max_splits: None, columns_per_split: ColumnsPerSplit::SqrtDown },
            },
        ]
    }

    fn check(&self) -> Result<()> {
        require(self.trees > 0, "trees must be at least 1")?;
        self.columns_per_split.check()?;
        check_max_splits(self.max_splits)
    }

    fn gives_probabilities(&self) -> bool {
        true
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        let visits = self.trees as f64 * shape.rows as f64 * expected_depth(self.max_splits, shape.rows);
        let per_visit = 2e-9 + 5e-11 * shape.classes as f64;
        3e-8 * (shape.rows * shape.columns) as f64
            + per_visit * visits * (self.columns_per_split.of(shape.columns) + 1) as f64
    }

    fn memory(&self, shape: Shape) -> f64 {
        self.trees as f64 * expected_bytes(self.max_splits, shape)
    }

    fn fit(&self, train: &TrainingSet) -> Result<BaggingFit> {
        let columns = self.columns_per_split.of(train.x().columns());
        let trees = (0..self.trees).into_par_iter().map_init(
            || new_grower(train, columns),
            |grower, index| grow_tree(grower, train, index, self.max_splits),
        );
        Ok(BaggingFit { trees: trees.collect() })
    }

    /// Forests that draw as many columns share their trees, whatever their number of trees and their limit on
    /// splits.
    fn fit_and_score(
        models: &[&Self],
        train: &TrainingSet,
        test: &Inputs,
        cache: &Cache,
    ) -> Vec<Result<LearnerScores>> {
        let sharing_key = |model: &Self| ForestSharingKey {
            columns_per_split: model.columns_per_split.of(train.x().columns()),
            has_limit: model.max_splits.is_some(),
        };
        map_groups(models, sharing_key, |key, group| {
            score_together(group, key, train, &test.dense, cache)
                .into_iter()
                .map(|scores| Ok(scores.into()))
                .collect()
        })
    }
}

/// The settings in which forests must agree to share their trees.
#[derive(Clone, Copy, PartialEq)]
struct ForestSharingKey {
    columns_per_split: usize,
    /// A tree without a limit also makes splits that gain nothing.
    has_limit: bool,
}

/// The first trees of the forests that have one sharing key.
#[derive(Default)]
struct CachedTrees {
    trees: Vec<Arc<GrownTree>>,
}

impl Cached for CachedTrees {
    type Key = ForestSharingKey;

    fn bytes(&self) -> usize {
        self.trees.iter().map(|grown| grown.tree.bytes()).sum()
    }
}

/// Returns each forest's mean scores for `test`.
///
/// Trees are grown a few at a time and, beyond what the cache can hold, dropped once they have voted: a whole
/// forest on a tall table takes gigabytes.
fn score_together(
    forests: &[&Bagging],
    key: ForestSharingKey,
    train: &TrainingSet,
    test: &Matrix,
    cache: &Cache,
) -> Vec<Matrix> {
    let cached = cache.get::<CachedTrees>(&key).unwrap_or_default();
    let find_or_grow = |grower: &mut Grower, index: usize| {
        let max_splits =
            forests.iter().filter(|forest| index < forest.trees).filter_map(|forest| forest.max_splits).max();
        match cached.trees.get(index) {
            Some(grown) if grown.contains(max_splits) => Arc::clone(grown),
            _ => Arc::new(GrownTree { tree: grow_tree(grower, train, index, max_splits), max_splits }),
        }
    };

    let mut totals = vec![Matrix::zeros(test.rows(), train.classes); forests.len()];
    let (mut kept, mut bytes) = (Vec::new(), 0);
    let tree_count = forests.iter().map(|forest| forest.trees).max().unwrap_or(0);
    let at_once = 4 * rayon::current_num_threads();
    for start in (0..tree_count).step_by(at_once) {
        let indices = (start..tree_count.min(start + at_once)).into_par_iter();
        let trees: Vec<_> =
            indices.map_init(|| new_grower(train, key.columns_per_split), find_or_grow).collect();
        for (index, grown) in (start..).zip(trees) {
            for (forest, totals) in forests.iter().zip(&mut totals).filter(|(forest, _)| index < forest.trees)
            {
                add_scores_within_limit(&grown.tree, forest.max_splits, test, totals);
            }
            bytes += grown.tree.bytes();
            if cache.has_room_for(bytes) {
                kept.push(grown);
            }
        }
    }

    let is_cached = |index: usize| cached.trees.get(index).is_some_and(|old| Arc::ptr_eq(old, &kept[index]));
    if !(0..kept.len()).all(is_cached) {
        kept.extend(cached.trees.iter().skip(kept.len()).cloned());
        cache.insert(key, CachedTrees { trees: kept });
    }
    totals.iter_mut().zip(forests).for_each(|(totals, forest)| totals.divide_by(forest.trees as f64));
    totals
}

/// Adds to `totals` the scores of a tree as it was after `max_splits` splits.
fn add_scores_within_limit(tree: &TreeFit, max_splits: Option<usize>, x: &Matrix, totals: &mut Matrix) {
    match max_splits {
        Some(limit) if limit < tree.splits() => tree.pruned(Some(limit), false).add_scores(x, totals),
        _ => tree.add_scores(x, totals),
    }
}

fn new_grower(train: &TrainingSet, columns_per_split: usize) -> Grower<'_> {
    let rules =
        GrowthRules { criterion: Criterion::Gini, min_parent: 2, columns_per_split: Some(columns_per_split) };
    Grower::new(train, train.classes, rules)
}

/// Grows the tree with this index on its bootstrap sample. Each has its own seed, so a smaller forest is the
/// start of a larger one.
fn grow_tree(grower: &mut Grower, train: &TrainingSet, index: usize, max_splits: Option<usize>) -> TreeFit {
    progress::checkpoint();
    let ranks = train.ranks();
    let seed = train.seed.child("bag").nth(index);
    let mut rng = seed.child("rows").rng();
    let mut copies = vec![0; ranks.rows()];
    for _ in 0..train.rows() {
        copies[ranks.distinct[rng.random_range(0..train.rows())] as usize] += 1;
    }
    grower.grow(Examples::counted(ranks, &copies, &train.class_weights), max_splits, seed.child("columns"))
}

impl Bagging {
    fn search_space(&self, shape: Shape) -> Vec<Dimension> {
        vec![
            Dimension::log_integer("trees", 10.0, 500.0),
            max_splits_dimension(shape),
            ColumnsPerSplit::dimension(shape),
        ]
    }
}

impl Classifier for BaggingFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let mut totals = Matrix::zeros(inputs.rows(), self.trees[0].scores.columns());
        self.trees.iter().for_each(|tree| tree.add_scores(&inputs.dense, &mut totals));
        totals.divide_by(self.trees.len() as f64);
        totals
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_same_at_every_level;
    use crate::testing::{accuracy, reference, table, tied};

    #[test]
    fn threads_and_instructions_never_change_a_bag() {
        assert_same_at_every_level(|| Bagging::default().fit(&tied(3, 200, 6, 2)));
    }

    #[test]
    fn packing_the_ranks_never_changes_a_bag() {
        let mut train = tied(4, 900, 7, 3);
        let [packed, unpacked] = [1 << 30, 0].map(|memory| {
            train.memory = memory;
            Bagging::default().fit(&train)
        });
        assert!(packed == unpacked);
    }

    #[test]
    fn a_forest_is_close_to_scikit_learns() {
        let (train, test, truth) = table("wdbc").halves();
        let scores = Bagging { trees: 500, ..Bagging::presets()[1].settings.clone() }
            .fit(&train)
            .unwrap()
            .scores(&test);
        let expected = reference("forest");
        let difference: f64 =
            scores.column(1).zip(&expected).map(|(ours, theirs)| (ours - theirs).abs()).sum();
        assert!(difference / (expected.len() as f64) < 0.01, "{difference}");
        assert!(accuracy(&scores, &truth) > 0.92);
    }

    #[test]
    fn columns_per_split_is_a_word_or_a_number() {
        let read = |text| serde_json::from_str::<ColumnsPerSplit>(text).map_err(|error| error.to_string());
        assert_eq!(
            (read("\"sqrt-up\""), read("4")),
            (Ok(ColumnsPerSplit::SqrtUp), Ok(ColumnsPerSplit::Count(4)))
        );
        assert!(read("\"half\"").unwrap_err().contains("sqrt-down"));
    }
}
