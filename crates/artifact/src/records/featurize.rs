//! What featurize writes.

use crate::file_name;
use crate::record::{record, words};
use frame::Damage;

words! {
    /// What a column is for.
    Role {
        /// Nothing. An identifier is still carried into the predictions.
        Dropped = "dropped",
        Predictor = "predictor",
        Target = "target",
        /// It names each row's subject.
        Group = "group",
    }

    /// What a column holds.
    ColumnKind {
        Number = "number",
        Date = "date",
        Category = "category",
        Identifier = "identifier",
        /// Free text.
        Text = "text",
    }
}

record! {
    /// One labelled table to classify.
    Task in "featurize/tasks.parquet" {
        task: String,
        /// The column of labels. In the features file it is text, and never missing.
        target: String,
        /// In the order of the scores: a tie goes to the first.
        classes: Vec<String>,
        /// Set when there are two classes.
        positive: Option<String>,
        /// The column that names each row's subject. In the features file it is text, and never missing.
        group: Option<String>,
        groups: Option<usize>,
        /// Labelled rows, numbered from 0.
        rows: usize,
        /// Rows of the external test table, numbered from `rows`.
        external_rows: usize,
        /// Rows that were left out for want of a label.
        unlabelled_rows: usize,
        predictors: usize,
        /// How the `main` scheme was made, in words: "stratified 5-fold cross-validation, repeated 10 times".
        design: String,
        synthetic: bool,
        /// Who made the data.
        credit: Option<String>,
    }

    /// What the audit decided about a column.
    ColumnRole in "featurize/columns.parquet" {
        task: String,
        column: String,
        /// A user's column `row` is listed as `row (original)`.
        role: Role,
        /// In the features file a predictor is text if it is a category, and numbers otherwise.
        kind: ColumnKind,
        reason: String,
        /// Whether a transform made the column, so that new rows need not bring it.
        derived: bool,
    }

    /// Something that the audit noticed.
    Finding in "featurize/findings.parquet" {
        task: String,
        kind: String,
        column: Option<String>,
        message: String,
    }

    /// A seeded change to the data, which train applies on the first repeat of `main`. The variant
    /// `none` runs on every split.
    Variant in "featurize/variants.parquet" {
        task: String,
        variant: String,
        /// `none`, `permutation`, or a kind of damage.
        kind: String,
        strength: Option<f64>,
    }
}

impl Task {
    /// The group that the audit makes of each row and its copies.
    pub const COPY_OF: &str = "(copy of)";

    /// The file of `row`, the target, the predictors, the group, identifiers and subgroup columns.
    pub fn features_path(&self) -> String {
        format!("featurize/features/{}.parquet", file_name(&self.task))
    }
}

impl ColumnRole {
    pub fn is_predictor(&self) -> bool {
        self.role == Role::Predictor
    }
}

impl Finding {
    /// The kind of finding that heads the report: one column all but gives the label.
    pub const GIVES_LABEL: &str = "gives-label";
}

impl Variant {
    pub const PERMUTATION: &str = "permutation";

    pub fn of_damage(task: &str, damage: Damage, strength: f64) -> Self {
        Self {
            task: task.into(),
            variant: format!("{}-{strength}", damage.name()),
            kind: damage.name(),
            strength: Some(strength),
        }
    }
}
