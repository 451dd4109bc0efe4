//! Bagged trees and random forests (Breiman 1996, 2001): the mean class shares of trees that are
//! grown on bootstrap samples, and search a fresh draw of columns at each node.

use rand::RngExt;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::tree::{Criterion, Example, Grower, Growth, TreeFit, check_splits, layers};
use crate::{Classifier, Inputs, Learner, Matrix, Preset, Result, Scored, Shape, Train};

/// Trees grown on bootstrap samples of the rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Bag {
    /// The number of trees.
    pub trees: usize,
    /// The most splits in a tree. Unset, each grows until no leaf can be split.
    pub max_splits: Option<usize>,
    /// How many columns are drawn at each node: a number, "sqrt-up", "sqrt-down" or "all".
    pub columns_per_split: Draw,
}

/// How many columns are drawn at a node. Each level of a category is a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", expecting = "a whole number, \"sqrt-up\", \"sqrt-down\" or \"all\"")]
pub enum Draw {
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
pub struct BagFit {
    trees: Vec<TreeFit>,
}

impl Default for Bag {
    fn default() -> Self {
        Self { trees: 30, max_splits: None, columns_per_split: Draw::SqrtUp }
    }
}

impl Learner for Bag {
    type Fit = BagFit;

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
                settings: Self { trees: 100, max_splits: None, columns_per_split: Draw::SqrtDown },
            },
        ]
    }

    fn check(&self) -> Result<()> {
        require(self.trees > 0, "trees must be at least 1")?;
        require(self.columns_per_split != Draw::Count(0), "columns_per_split must be at least 1")?;
        check_splits(self.max_splits)
    }

    fn gives_probabilities(&self) -> bool {
        true
    }

    fn cost(&self, shape: Shape) -> f64 {
        let visits = self.trees as f64 * shape.rows as f64 * layers(self.max_splits, shape.rows);
        3e-8 * (shape.rows * shape.columns) as f64 + 2e-9 * visits * (self.drawn(shape.columns) + 1) as f64
    }

    fn fit(&self, train: &Train) -> Result<BagFit> {
        Ok(BagFit { trees: self.grow(train, 0..self.trees) })
    }

    /// Bags that differ only in size share their trees. Trees are grown a few at a time and dropped
    /// once they have voted, since a whole forest on a tall table takes gigabytes.
    fn fit_and_score(models: &[&Self], train: &Train, test: &Inputs) -> Vec<Result<Scored>> {
        let mut order: Vec<usize> = (0..models.len()).collect();
        let kin = |model: usize| (models[model].max_splits, models[model].drawn(train.x().columns()));
        order.sort_by_key(|&model| (kin(model), models[model].trees));
        let mut scores = vec![Matrix::default(); models.len()];
        for relatives in order.chunk_by(|&a, &b| kin(a) == kin(b)) {
            let (mut totals, mut grown) = (Matrix::zeros(test.rows(), train.classes), 0);
            for &model in relatives {
                while grown < models[model].trees {
                    let end = models[model].trees.min(grown + 8 * rayon::current_num_threads());
                    for tree in models[model].grow(train, grown..end) {
                        tree.add_scores(&test.dense, &mut totals);
                    }
                    grown = end;
                }
                scores[model] = mean(totals.clone(), grown);
            }
        }
        scores.into_iter().map(|scores| Ok(Scored { scores, unconverged: None })).collect()
    }
}

impl Bag {
    /// Each member has its own seed, so a smaller bag is the start of a larger one.
    fn grow(&self, train: &Train, members: std::ops::Range<usize>) -> Vec<TreeFit> {
        let ranks = train.ranks();
        let draw = Some(self.drawn(train.x().columns()));
        let growth = Growth { criterion: Criterion::Gini, max_splits: self.max_splits, min_parent: 2, draw };
        let grow = |grower: &mut Grower, member| {
            let seed = train.seed.child("bag").nth(member);
            let (mut rng, mut copies) = (seed.child("rows").rng(), vec![0; ranks.rows()]);
            for _ in 0..train.rows() {
                copies[ranks.distinct[rng.random_range(0..train.rows())] as usize] += 1;
            }
            grower.grow(Example::list(ranks, &copies, &train.class_weights), seed.child("columns"))
        };
        members.into_par_iter().map_init(|| Grower::new(train, train.classes, growth), grow).collect()
    }

    fn drawn(&self, columns: usize) -> usize {
        match self.columns_per_split {
            Draw::SqrtUp => (columns as f64).sqrt().ceil() as usize,
            Draw::SqrtDown => columns.isqrt(),
            Draw::All => columns,
            Draw::Count(count) => count.min(columns),
        }
    }
}

impl Classifier for BagFit {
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
    use crate::simd::tests::assert_same_at_every_level;
    use crate::tree::tests::{accuracy, reference, table, tied};

    #[test]
    fn bags_that_share_trees_score_as_they_would_alone() {
        let (train, test) = (tied(1, 120, 5, 3), tied(2, 30, 5, 3).inputs);
        let models = [(20, Draw::SqrtUp), (3, Draw::Count(3)), (4, Draw::All), (7, Draw::SqrtDown)]
            .map(|(trees, columns_per_split)| Bag { trees, max_splits: None, columns_per_split });
        let alone = models.each_ref().map(|model| Ok(Scored::of(&model.fit(&train).unwrap(), &test)));
        assert_eq!(Bag::fit_and_score(&models.each_ref(), &train, &test), alone);
    }

    #[test]
    fn threads_and_instructions_never_change_a_bag() {
        assert_same_at_every_level(|| Bag::default().fit(&tied(3, 200, 6, 2)));
    }

    #[test]
    fn a_forest_is_close_to_scikit_learns() {
        let (train, test, truth) = table("wdbc").halves();
        let scores =
            Bag { trees: 500, ..Bag::presets()[1].settings.clone() }.fit(&train).unwrap().scores(&test);
        let expected = reference("forest");
        let gap: f64 = scores.column(1).zip(&expected).map(|(ours, theirs)| (ours - theirs).abs()).sum();
        assert!(gap / (expected.len() as f64) < 0.01, "{gap}");
        assert!(accuracy(&scores, &truth) > 0.92);
    }

    #[test]
    fn the_draw_is_a_word_or_a_number() {
        let read = |text| serde_json::from_str::<Draw>(text).map_err(|error| error.to_string());
        assert_eq!((read("\"sqrt-up\""), read("4")), (Ok(Draw::SqrtUp), Ok(Draw::Count(4))));
        assert!(read("\"half\"").unwrap_err().contains("sqrt-down"));
    }
}
