//! Gradient boosting (Friedman 2001) with histogram trees grown leaf by leaf (Ke and others 2017).
//! It takes missing values and categories as they are.

mod bins;
mod booster;
mod grow;
mod nodes;
mod split;
#[cfg(test)]
mod tests;

use crate::search_space::Dimension;
use crate::{DefaultSearch, FamilyFacts, FamilyRole};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::bins::{Binned, max_bins};
use self::booster::Booster;
use self::nodes::RegressionNode;
use self::nodes::RegressionTree;
use self::split::GradientSums;
use crate::RowOrder;
use crate::error::require;
use crate::grouping::{count_by_id, take};
use crate::{Classifier, Inputs, Learner, Preset, Result, Shape, TrainingSet};
use numeric::Matrix;
use stats::ordered_folds::TrainTest;

/// A table with fewer rows needs a fifth of them to judge when to stop, and cannot spare them from
/// its fit, so it is boosted again on all. A larger one gives up a tenth for good.
const SMALL_TABLE: usize = 2_000;
/// The most rounds when early stopping has nothing to hold out, as with a single subject.
const BLIND_ROUNDS: usize = 100;

/// Trees that each take a small Newton step on the cross-entropy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GradientBoosting {
    /// The most rounds. A round grows one tree, or one for each class if there are more than two.
    pub rounds: usize,
    /// The share of each tree's step that is taken: above 0, and at most 1.
    pub learning_rate: f64,
    /// The most leaves in a tree.
    pub max_leaves: usize,
    /// The fewest rows in a leaf. Unset, it is 20, or a fifth of the rows per class if that is less.
    pub min_leaf: Option<usize>,
    /// The penalty on the square of a leaf's value.
    pub l2: f64,
    /// Whether some training rows are held out to choose the number of rounds.
    pub early_stopping: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GradientFit {
    /// The margins before any tree: one for each class, or the log-odds of the second of two.
    start: Vec<f64>,
    /// In each round, a tree for each margin.
    rounds: Vec<Vec<RegressionTree>>,
}

impl Default for GradientBoosting {
    fn default() -> Self {
        Self {
            rounds: 300,
            learning_rate: 0.1,
            max_leaves: 31,
            min_leaf: None,
            l2: 0.1,
            early_stopping: true,
        }
    }
}

impl Learner for GradientBoosting {
    type Fitted = GradientFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "opaque: many trees",
        incremental: false,
        parameters: "rate and size; it picks its own count",
        attributes: "numbers, categories and missing values as they are",
    };

    const SEARCH: Option<DefaultSearch<Self>> =
        Some(DefaultSearch { start: "gradient-boosting", space: Self::search_space });

    fn presets() -> Vec<Preset<Self>> {
        vec![Preset {
            name: "gradient-boosting",
            description: "trees that correct each other, added until held-out rows stop improving",
            matlab: None,
            complexity: 66,
            settings: Self::default(),
        }]
    }

    fn check(&self) -> Result<()> {
        require(self.rounds > 0, "rounds must be at least 1")?;
        require(
            self.learning_rate > 0.0 && self.learning_rate <= 1.0,
            "learning_rate must be above 0 and at most 1",
        )?;
        require(self.max_leaves >= 2, "max_leaves must be at least 2")?;
        require(self.min_leaf != Some(0), "min_leaf must be at least 1")?;
        require(self.l2 > 0.0 && self.l2.is_finite(), "l2 must be a number above 0")
    }

    fn gives_probabilities(&self) -> bool {
        true
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        let (rows, columns) = (shape.rows as f64, shape.columns as f64);
        let bins_per_column = (2.0 * rows.sqrt()).min(255.0) * (self.max_leaves as f64).min(rows / 20.0);
        let per_tree = 2e-8 * rows + 1.5e-9 * columns * (rows + bins_per_column);
        3e-8 * rows * columns + self.expected_trees(shape) * per_tree
    }

    fn memory(&self, shape: Shape) -> f64 {
        let leaves = self.max_leaves.min(1 + shape.rows / self.min_leaf_for(shape)) as f64;
        let nodes = self.expected_trees(shape) * 2.0 * leaves;
        // Each leaf of the tree in hand keeps a histogram, and each row a raw score and a probability.
        let bins = leaves * shape.columns as f64 * max_bins(shape.rows) as f64;
        let scores = 2.0 * shape.rows as f64 * shape.outputs() as f64;
        shape.bytes()
            + size_of::<RegressionNode>() as f64 * nodes
            + size_of::<GradientSums>() as f64 * bins
            + 8.0 * scores
    }

    fn fit(&self, train: &TrainingSet) -> Result<GradientFit> {
        let binned = Binned::new(train);
        let fit_all_rows = |rounds| {
            let rows = Vec::from_iter(0..train.rows() as u32);
            Booster::new(self, train, &binned, &rows, &[]).run(rounds)
        };
        if !self.early_stopping {
            return Ok(fit_all_rows(self.rounds));
        }
        let Some(split) = validation_split(train) else {
            return Ok(fit_all_rows(self.rounds.min(BLIND_ROUNDS)));
        };
        let fit =
            Booster::new(self, train, &binned, &split.train, &split.test).run_until_no_better(self.rounds);
        Ok(if needs_refit(train, &split) { fit_all_rows(fit.rounds.len()) } else { fit })
    }
}

impl GradientBoosting {
    fn search_space(&self, _: Shape) -> Vec<Dimension> {
        vec![
            Dimension::log_real("learning_rate", 0.02, 0.3),
            Dimension::log_integer("max_leaves", 2.0, 128.0),
            Dimension::log_integer("min_leaf", 1.0, 100.0).starting_at(20.0),
            Dimension::log_real("l2", 1e-3, 100.0),
        ]
    }

    /// The fewest rows in a leaf, on a table of this shape.
    fn min_leaf_for(&self, shape: Shape) -> usize {
        self.min_leaf.unwrap_or((shape.rows / (5 * shape.classes.max(1))).clamp(1, 20))
    }

    /// Estimates the number of trees. With early stopping, expect about √rows rounds, and at least 120.
    fn expected_trees(&self, shape: Shape) -> f64 {
        let rounds =
            if self.early_stopping { self.rounds.min(shape.rows.isqrt().max(120)) } else { self.rounds };
        rounds as f64 * shape.outputs() as f64
    }
}

/// Divides the rows into those that trees are grown on and those that decide when to stop.
fn validation_split(train: &TrainingSet) -> Option<TrainTest> {
    let share = if train.rows() < SMALL_TABLE { 0.2 } else { 0.1 };
    train.resampling.holdout(&train.labels, share, train.seed.child("early-stopping"))
}

/// Whether the model must be boosted again on all rows, once early stopping has chosen the number of rounds.
fn needs_refit(train: &TrainingSet, split: &TrainTest) -> bool {
    // Whole subjects, or a gap, can take more rows from the fit than were asked for.
    let lacks_many_rows = train.rows() - split.train.len() > train.rows() / 8;
    let lacks_a_class = count_by_id(&take(&train.labels, &split.train), train.classes).contains(&0);
    // The latest rows are those most like the rows to come.
    let lacks_the_latest_rows = matches!(train.resampling.order, RowOrder::Time { .. });
    train.rows() < SMALL_TABLE || lacks_many_rows || lacks_a_class || lacks_the_latest_rows
}

impl Classifier for GradientFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let classes = self.start.len().max(2);
        let first = classes - self.start.len();
        let mut margins = Matrix::zeros(inputs.rows(), classes);
        margins.iter_rows_mut().for_each(|margins| margins[first..].copy_from_slice(&self.start));
        // A block of rows stays in the cache from one tree to the next.
        const BLOCK: usize = 256;
        for (block, start) in margins.values_mut().chunks_mut(BLOCK * classes).zip((0..).step_by(BLOCK)) {
            for (class, tree) in self.rounds.iter().flat_map(|trees| (first..).zip(trees)) {
                for (margins, row) in block.chunks_exact_mut(classes).zip(start..) {
                    margins[class] += tree.output(inputs.native().row(row));
                }
            }
        }
        margins.softmax_rows();
        margins
    }
}
