//! What refit writes.

use crate::record::record;
use crate::{Record, file_name};

record! {
    /// A task's winner, fitted on all its rows. Each has a file of its own.
    ModelFile in "refit/models" {
        task: String,
        model: String,
        /// The version of `cbor`.
        format: usize,
        /// The checksum of `cbor`, in hexadecimal.
        blake3: String,
        /// A `predict::SavedModel`. A very large one goes on in the next rows.
        #[serde(with = "serde_bytes")]
        cbor: Vec<u8>,
    }

    /// How much the winner's held-out score falls when a column is shuffled.
    Importance in "refit/importance.parquet" {
        task: String,
        model: String,
        column: String,
        metric: String,
        importance: f64,
        /// Its standard error.
        sd: f64,
        /// Its 95% interval.
        low: Option<f64>,
        high: Option<f64>,
        /// Whether it is above 0 by more than the luckiest of the columns would be.
        stands_out: bool,
    }

    /// How often `top` chose a column.
    ColumnSelection in "refit/selections.parquet" {
        task: String,
        column: String,
        /// In how many of `splits` it was chosen.
        chosen: usize,
        splits: usize,
    }

    /// A learner within a saved model. An ensemble has several.
    SavedMember in "refit/members.parquet" {
        task: String,
        model: String,
        member: String,
        weight: f64,
        /// What it was fitted with, as JSON.
        settings: String,
    }

    /// The probability from which a saved model calls a row positive, where the run sets a threshold.
    SavedThreshold in "refit/thresholds.parquet" {
        task: String,
        model: String,
        threshold: f64,
    }

    /// The winner's mean probability of a class with a column set to one value or level.
    Dependence in "refit/dependence.parquet" {
        task: String,
        model: String,
        column: String,
        value: Option<f64>,
        level: Option<String>,
        class: String,
        probability: f64,
    }

    /// A weight of a linear model that ties with the winner, per unit of its term.
    Coefficient in "refit/coefficients.parquet" {
        task: String,
        model: String,
        class: String,
        /// A column, `column = level`, or `(intercept)`.
        term: String,
        coefficient: f64,
    }

    /// A node of a tree that ties with the winner, in depth-first order.
    TreeNode in "refit/trees.parquet" {
        task: String,
        model: String,
        depth: usize,
        /// What leads here from the parent: `age < 41.5`. Null at the root.
        condition: Option<String>,
        predicted: String,
        /// The predicted class's share of the node's training rows.
        share: f64,
        rows: usize,
        leaf: bool,
        /// Whether the tree goes on below it, in branches that are left out because they set a few people apart.
        pruned: bool,
    }
}

impl ModelFile {
    pub fn path(task: &str) -> String {
        format!("{}/{}.parquet", Self::PATH, file_name(task))
    }
}
