//! Gradient boosting as a family of models: its preset, its estimates, and how a fit chooses its number of
//! rounds.

use stats::ordered_folds::TrainTest;

use super::booster::Booster;
use super::fit::{GradientFit, RegressionNode};
use super::settings::GradientBoosting;
use super::split::GradientSums;
use crate::error::{require, require_positive};
use crate::grouping::{count_by_id, take};
use crate::models::trees::bins::{Binned, max_bins};
use crate::search_space::Dimension;
use crate::{DefaultSearch, FamilyFacts, FamilyRole, Learner, Preset, Result, RowOrder, Shape, TrainingSet};

/// A table with fewer rows needs a fifth of them for validation, and cannot spare them from its fit, so it is
/// boosted again on all. A larger one gives up a tenth for good.
const SMALL_TABLE_ROWS: usize = 2_000;
/// The most rounds when early stopping has no rows to hold out, as with a single subject.
const ROUNDS_WITHOUT_VALIDATION: usize = 100;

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
        require_positive("l2", self.l2)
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
            return Ok(fit_all_rows(self.rounds.min(ROUNDS_WITHOUT_VALIDATION)));
        };
        let fit = Booster::new(self, train, &binned, &split.train, &split.test)
            .run_with_early_stopping(self.rounds);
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

    /// Estimates the number of trees. With early stopping, expect about √rows rounds, and at least 120.
    fn expected_trees(&self, shape: Shape) -> f64 {
        let rounds =
            if self.early_stopping { self.rounds.min(shape.rows.isqrt().max(120)) } else { self.rounds };
        rounds as f64 * shape.outputs() as f64
    }
}

/// Divides the rows into those that trees are grown on and those that decide when to stop.
pub(super) fn validation_split(train: &TrainingSet) -> Option<TrainTest> {
    let share = if train.rows() < SMALL_TABLE_ROWS { 0.2 } else { 0.1 };
    train.resampling.holdout(&train.labels, share, train.seed.child("early-stopping"))
}

/// Whether the model must be boosted again on all rows, once early stopping has chosen the number of rounds.
fn needs_refit(train: &TrainingSet, split: &TrainTest) -> bool {
    // Whole subjects, or a gap, can take more rows from the fit than were asked for.
    let lacks_many_rows = train.rows() - split.train.len() > train.rows() / 8;
    let lacks_a_class = count_by_id(&take(&train.labels, &split.train), train.classes).contains(&0);
    // The latest rows are those most like the rows to come.
    let lacks_the_latest_rows = matches!(train.resampling.order, RowOrder::Time { .. });
    train.rows() < SMALL_TABLE_ROWS || lacks_many_rows || lacks_a_class || lacks_the_latest_rows
}
