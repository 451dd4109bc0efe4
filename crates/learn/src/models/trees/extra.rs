//! Extremely randomised trees (Geurts, Ernst and Wehenkel 2006): each node tries one random threshold in each of a
//! few random columns, and keeps the best.

use std::ops::Range;

use numeric::Matrix;
use rand::RngExt;
use rayon::prelude::*;
use schemars::JsonSchema;
use seed::{Rng, Seed};
use serde::{Deserialize, Serialize};

use super::bagging::{BaggingFit, ColumnsPerSplit};
use super::exact::{Branch, DecisionNode, TreeFit, expected_bytes, expected_depth};
use super::partition::partition;
use crate::error::require;
use crate::search_space::Dimension;
use crate::{DefaultSearch, FamilyFacts, FamilyRole, Learner, Preset, Result, Shape, TrainingSet};

/// The mean class shares of trees with random thresholds, each grown on all rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ExtraTrees {
    /// The number of trees.
    pub trees: usize,
    /// How many columns are tried at each node: a number, "sqrt-up", "sqrt-down" or "all".
    pub columns_per_split: ColumnsPerSplit,
    /// A node with fewer rows than this is not split.
    pub min_parent: usize,
}

impl Default for ExtraTrees {
    fn default() -> Self {
        Self { trees: 50, columns_per_split: ColumnsPerSplit::SqrtUp, min_parent: 5 }
    }
}

impl Learner for ExtraTrees {
    type Fitted = BaggingFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "opaque: many trees",
        incremental: false,
        parameters: "the defaults mostly serve",
        attributes: FamilyFacts::NUMBERS,
    };

    const SEARCH: Option<DefaultSearch<Self>> =
        Some(DefaultSearch { start: "extra-trees", space: Self::search_space });

    fn presets() -> Vec<Preset<Self>> {
        vec![Preset {
            name: "extra-trees",
            description: "the average of 50 deep trees with random thresholds",
            matlab: None,
            complexity: 65,
            settings: Self::default(),
        }]
    }

    fn check(&self) -> Result<()> {
        require(self.trees > 0, "trees must be at least 1")?;
        require(self.min_parent >= 2, "min_parent must be at least 2")?;
        self.columns_per_split.check()
    }

    fn gives_probabilities(&self) -> bool {
        true
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        let visits = self.trees as f64 * shape.rows as f64 * expected_depth(None, shape.rows);
        1e-8 * (shape.rows * shape.columns) as f64
            + 2e-9 * visits * (self.columns_per_split.of(shape.columns) + 1) as f64
    }

    fn memory(&self, shape: Shape) -> f64 {
        shape.bytes() + self.trees as f64 * expected_bytes(None, shape)
    }

    fn fit(&self, train: &TrainingSet) -> Result<BaggingFit> {
        let table = SortedByClass::new(train);
        let seed = train.seed.child("extra-trees");
        let grow = |index| RandomGrower::new(self, &table, seed.nth(index)).grow();
        Ok(BaggingFit { trees: (0..self.trees).into_par_iter().map(grow).collect() })
    }
}

impl ExtraTrees {
    fn search_space(&self, shape: Shape) -> Vec<Dimension> {
        vec![ColumnsPerSplit::dimension(shape), Dimension::log_integer("min_parent", 2.0, 50.0)]
    }
}

/// The training rows in order of class. A stable partition keeps that order, so within a node each class is a run.
struct SortedByClass<'a> {
    /// A row for each column.
    columns: Matrix,
    labels: Vec<u32>,
    class_weights: &'a [f64],
}

impl<'a> SortedByClass<'a> {
    fn new(train: &'a TrainingSet) -> Self {
        let mut order: Vec<usize> = (0..train.rows()).collect();
        order.sort_by_key(|&row| train.labels[row]);
        Self {
            columns: Matrix::from_fn(train.x().columns(), train.rows(), |j, i| train.x().row(order[i])[j]),
            labels: order.iter().map(|&row| train.labels[row]).collect(),
            class_weights: &train.class_weights,
        }
    }
}

/// A node that may still be split.
struct OpenNode {
    index: usize,
    /// Its part of [`RandomGrower::rows`].
    rows: Range<usize>,
    /// So many of the first [`RandomGrower::columns`] are known to be constant in it.
    constant_columns: usize,
}

/// The rows of one class in the node in hand.
struct ClassRun {
    rows: usize,
    weight_of_row: f64,
}

/// Grows one tree, depth first.
struct RandomGrower<'a> {
    settings: &'a ExtraTrees,
    table: &'a SortedByClass<'a>,
    rng: Rng,
    rows: Vec<u32>,
    columns: Vec<u32>,
    runs: Vec<ClassRun>,
    /// The node's values in the column that is being tried.
    values: Vec<f64>,
}

impl<'a> RandomGrower<'a> {
    fn new(settings: &'a ExtraTrees, table: &'a SortedByClass, seed: Seed) -> Self {
        Self {
            settings,
            table,
            rng: seed.rng(),
            rows: (0..table.labels.len() as u32).collect(),
            columns: (0..table.columns.rows() as u32).collect(),
            runs: Vec::new(),
            values: Vec::new(),
        }
    }

    fn grow(mut self) -> TreeFit {
        progress::checkpoint();
        let classes = self.table.class_weights.len();
        let leaf = |rows: &Range<usize>| DecisionNode { rows: rows.len() as u32, branch: None };
        let mut open = vec![OpenNode { index: 0, rows: 0..self.rows.len(), constant_columns: 0 }];
        let (mut nodes, mut shares, mut scratch) = (vec![leaf(&open[0].rows)], Vec::new(), Vec::new());
        while let Some(mut node) = open.pop() {
            shares.resize(nodes.len() * classes, 0.0);
            self.count_classes(&node, &mut shares[node.index * classes..][..classes]);
            if self.runs.len() < 2 || node.rows.len() < self.settings.min_parent {
                continue;
            }
            let Some((column, threshold)) = self.best_split(&mut node) else { continue };
            let values = self.table.columns.row(column as usize);
            let goes_left = |&row: &u32| values[row as usize] < threshold;
            let middle =
                node.rows.start + partition(&mut self.rows[node.rows.clone()], &mut scratch, goes_left);
            let first_child = nodes.len() as u32;
            nodes[node.index].branch =
                Some(Branch { column, threshold, children: [first_child, first_child + 1] });
            for rows in [node.rows.start..middle, middle..node.rows.end] {
                nodes.push(leaf(&rows));
                open.push(OpenNode { index: nodes.len() - 1, rows, ..node });
            }
        }
        TreeFit { scores: Matrix::new(nodes.len(), classes, shares), nodes }
    }

    /// Finds the node's runs, and writes each class's share of its weight.
    fn count_classes(&mut self, node: &OpenNode, shares: &mut [f64]) {
        let class_of = |row: &u32| self.table.labels[*row as usize] as usize;
        let (mut rest, mut total) = (&self.rows[node.rows.clone()], 0.0);
        self.runs.clear();
        while let Some(class) = rest.first().map(class_of) {
            let rows = rest.partition_point(|row| class_of(row) == class);
            let weight_of_row = self.table.class_weights[class];
            shares[class] = rows as f64 * weight_of_row;
            total += shares[class];
            self.runs.push(ClassRun { rows, weight_of_row });
            rest = &rest[rows..];
        }
        shares.iter_mut().for_each(|share| *share /= total);
    }

    /// Draws columns without replacement until enough of them vary, and returns the best with its threshold.
    fn best_split(&mut self, node: &mut OpenNode) -> Option<(u32, f64)> {
        let wanted = self.settings.columns_per_split.of(self.columns.len());
        let (mut best, mut best_purity) = (None, f64::NEG_INFINITY);
        // Constant columns move to the front, where the node's children know them too, and tried ones to the back.
        let mut untried_end = self.columns.len();
        while self.columns.len() - untried_end < wanted && node.constant_columns < untried_end {
            let drawn = self.rng.random_range(node.constant_columns as u32..untried_end as u32) as usize;
            let column = self.columns[drawn];
            let (lowest, highest) = self.gather(column, node);
            if lowest == highest {
                self.columns.swap(drawn, node.constant_columns);
                node.constant_columns += 1;
                continue;
            }
            untried_end -= 1;
            self.columns.swap(drawn, untried_end);
            let threshold = (highest - self.rng.random::<f64>() * (highest - lowest)).max(lowest.next_up());
            let purity = self.purity(threshold);
            if purity > best_purity {
                (best, best_purity) = (Some((column, threshold)), purity);
            }
        }
        best
    }

    /// Copies the node's values of a column, and returns the lowest and the highest.
    fn gather(&mut self, column: u32, node: &OpenNode) -> (f64, f64) {
        let all = self.table.columns.row(column as usize);
        let (mut lowest, mut highest) = (f64::INFINITY, f64::NEG_INFINITY);
        self.values.clear();
        self.values.extend(self.rows[node.rows.clone()].iter().map(|&row| all[row as usize]));
        for &value in &self.values {
            lowest = if value < lowest { value } else { lowest };
            highest = if value > highest { value } else { highest };
        }
        (lowest, highest)
    }

    /// Σ weight² / Σ weight over the classes, summed over both sides. The highest has the least Gini impurity.
    fn purity(&self, threshold: f64) -> f64 {
        let (mut squares, mut totals, mut rest) = ([0.0; 2], [0.0; 2], &self.values[..]);
        for run in &self.runs {
            let values;
            (values, rest) = rest.split_at(run.rows);
            let below = values.iter().filter(|&&value| value < threshold).count();
            for (side, rows) in [below, run.rows - below].into_iter().enumerate() {
                let weight = rows as f64 * run.weight_of_row;
                squares[side] += weight * weight;
                totals[side] += weight;
            }
        }
        squares[0] / totals[0] + squares[1] / totals[1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Classifier;
    use crate::testing::{reference, table};

    #[test]
    fn a_forest_is_close_to_scikit_learns() {
        let (train, test, _) = table("wdbc").halves();
        let settings =
            ExtraTrees { trees: 1000, columns_per_split: ColumnsPerSplit::SqrtDown, min_parent: 2 };
        let (scores, expected) = (settings.fit(&train).unwrap().scores(&test), reference("extra-trees"));
        let difference: f64 =
            scores.column(1).zip(&expected).map(|(ours, theirs)| (ours - theirs).abs()).sum();
        assert!(difference / (expected.len() as f64) < 0.01, "{difference}");
    }
}
