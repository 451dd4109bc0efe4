//! Bagged trees and random forests (Breiman 1996, 2001): the mean class shares of trees that are
//! grown on bootstrap samples, and search a fresh draw of columns at each node.

use super::exact::{expected_bytes, max_splits_dimension};
use crate::search_space::{Dimension, Domain};
use crate::{DefaultSearch, FamilyFacts, FamilyRole};
use std::sync::Arc;

use rand::RngExt;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cache::Cached;
use crate::error::require;
use crate::grouping::map_groups;
use crate::models::trees::exact::{
    Criterion, Examples, Grower, GrownTree, Growth, TreeFit, check_max_splits, expected_depth,
};
use crate::{Cache, Classifier, Inputs, Learner, Preset, Result, Scored, Shape, TrainingSet};
use numeric::Matrix;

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaggingFit {
    trees: Vec<TreeFit>,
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
        require(self.columns_per_split != ColumnsPerSplit::Count(0), "columns_per_split must be at least 1")?;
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
            + per_visit * visits * (self.drawn(shape.columns) + 1) as f64
    }

    fn memory(&self, shape: Shape) -> f64 {
        self.trees as f64 * expected_bytes(self.max_splits, shape)
    }

    fn fit(&self, train: &TrainingSet) -> Result<BaggingFit> {
        let (draw, members) = (self.drawn(train.x().columns()), (0..self.trees).into_par_iter());
        let grow = |grower: &mut Grower, member| grow(grower, train, member, self.max_splits);
        Ok(BaggingFit { trees: members.map_init(|| grower(train, draw), grow).collect() })
    }

    /// Bags that draw as many columns share their trees, whatever their number and their limit.
    fn fit_and_score(
        models: &[&Self],
        train: &TrainingSet,
        test: &Inputs,
        cache: &Cache,
    ) -> Vec<Result<Scored>> {
        let kin = |model: &Self| (model.drawn(train.x().columns()), model.max_splits.is_some());
        map_groups(models, kin, |kin, relatives| {
            let totals = vote(relatives, kin, train, test, cache).into_iter().zip(relatives);
            totals.map(|(totals, model)| Ok(mean(totals, model.trees).into())).collect()
        })
    }
}

/// The first trees of a kin's bags.
#[derive(Default)]
struct Forest(Vec<Arc<GrownTree>>);

impl Cached for Forest {
    /// How many columns are drawn, and whether the trees have a limit.
    type Key = (usize, bool);

    fn bytes(&self) -> usize {
        self.0.iter().map(|grown| grown.tree.bytes()).sum()
    }
}

/// The sum of each bag's trees' scores. Trees are grown a few at a time and, beyond what the cache
/// can hold, dropped once they have voted: a whole forest on a tall table takes gigabytes.
fn vote(
    bags: &[&Bagging],
    kin: (usize, bool),
    train: &TrainingSet,
    test: &Inputs,
    cache: &Cache,
) -> Vec<Matrix> {
    let earlier = cache.get::<Forest>(&kin).unwrap_or_default();
    let tree = |grower: &mut Grower, &member: &usize| {
        let max_splits = bags.iter().filter(|bag| member < bag.trees).filter_map(|bag| bag.max_splits).max();
        let found = earlier.0.get(member).filter(|grown| grown.contains(max_splits)).cloned();
        found.unwrap_or_else(|| {
            Arc::new(GrownTree { tree: grow(grower, train, member, max_splits), max_splits })
        })
    };
    let mut totals = vec![Matrix::zeros(test.rows(), train.classes); bags.len()];
    let (mut kept, mut bytes) = (Vec::new(), 0);
    let members: Vec<usize> = (0..bags.iter().map(|bag| bag.trees).max().unwrap_or(0)).collect();
    let at_once = 4 * rayon::current_num_threads();
    for members in members.chunks(at_once) {
        let trees: Vec<_> = members.par_iter().map_init(|| grower(train, kin.0), tree).collect();
        for (&member, grown) in members.iter().zip(trees) {
            for (bag, totals) in bags.iter().zip(&mut totals).filter(|(bag, _)| member < bag.trees) {
                match bag.max_splits {
                    Some(splits) if splits < grown.tree.splits() => {
                        grown.tree.pruned(Some(splits), false).add_scores(&test.dense, totals);
                    }
                    _ => grown.tree.add_scores(&test.dense, totals),
                }
            }
            bytes += grown.tree.bytes();
            kept.extend(cache.has_room_for(bytes).then_some(grown));
        }
    }
    let is_cached = |(member, grown): (usize, &Arc<GrownTree>)| {
        earlier.0.get(member).is_some_and(|old| Arc::ptr_eq(old, grown))
    };
    if !kept.iter().enumerate().all(is_cached) {
        kept.extend(earlier.0.iter().skip(kept.len()).cloned());
        cache.insert(kin, Forest(kept));
    }
    totals
}

fn grower(train: &TrainingSet, draw: usize) -> Grower<'_> {
    Grower::new(train, train.classes, Growth { criterion: Criterion::Gini, min_parent: 2, draw: Some(draw) })
}

/// Each member has its own seed, so a smaller bag is the start of a larger one.
fn grow(grower: &mut Grower, train: &TrainingSet, member: usize, max_splits: Option<usize>) -> TreeFit {
    let (ranks, seed) = (train.ranks(), train.seed.child("bag").nth(member));
    let (mut rng, mut copies) = (seed.child("rows").rng(), vec![0; ranks.rows()]);
    for _ in 0..train.rows() {
        copies[ranks.distinct[rng.random_range(0..train.rows())] as usize] += 1;
    }
    grower.grow(Examples::counted(ranks, &copies, &train.class_weights), max_splits, seed.child("columns"))
}

impl Bagging {
    fn search_space(&self, shape: Shape) -> Vec<Dimension> {
        let predictors = shape.columns as f64;
        vec![
            Dimension::log_integer("trees", 10.0, 500.0),
            max_splits_dimension(shape),
            Dimension::new("columns_per_split", Domain::Integer([1.0, predictors.max(2.0)]))
                .starting_at(predictors.sqrt()),
        ]
    }

    fn drawn(&self, columns: usize) -> usize {
        match self.columns_per_split {
            ColumnsPerSplit::SqrtUp => (columns as f64).sqrt().ceil() as usize,
            ColumnsPerSplit::SqrtDown => columns.isqrt(),
            ColumnsPerSplit::All => columns,
            ColumnsPerSplit::Count(count) => count.min(columns),
        }
    }
}

impl Classifier for BaggingFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let mut totals = Matrix::zeros(inputs.rows(), self.trees[0].scores.columns());
        self.trees.iter().for_each(|tree| tree.add_scores(&inputs.dense, &mut totals));
        mean(totals, self.trees.len())
    }
}

fn mean(mut totals: Matrix, trees: usize) -> Matrix {
    totals.values_mut().iter_mut().for_each(|total| *total /= trees as f64);
    totals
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
        let gap: f64 = scores.column(1).zip(&expected).map(|(ours, theirs)| (ours - theirs).abs()).sum();
        assert!(gap / (expected.len() as f64) < 0.01, "{gap}");
        assert!(accuracy(&scores, &truth) > 0.92);
    }

    #[test]
    fn the_draw_is_a_word_or_a_number() {
        let read = |text| serde_json::from_str::<ColumnsPerSplit>(text).map_err(|error| error.to_string());
        assert_eq!(
            (read("\"sqrt-up\""), read("4")),
            (Ok(ColumnsPerSplit::SqrtUp), Ok(ColumnsPerSplit::Count(4)))
        );
        assert!(read("\"half\"").unwrap_err().contains("sqrt-down"));
    }
}
