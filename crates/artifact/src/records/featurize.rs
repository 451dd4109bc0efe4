//! What featurize writes.

use crate::record::{record, words};
use crate::{Folder, Record, file_name};
use error::{Error, Result};
use frame::{Damage, Transform};

words! {
    /// What a column is for.
    Role {
        /// Nothing. An identifier is still carried into the predictions.
        Dropped = "dropped",
        Predictor = "predictor",
        Target = "target",
        /// It names each row's subject.
        Group = "group",
        /// It says when each row happened. Models train on the past, and are tested on what follows.
        Time = "time",
        /// It names each row's fold.
        Fold = "fold",
        /// It holds an existing score, which competes with the models.
        Score = "score",
    }

    /// How the splits of a task, inner ones included, follow the order of its rows.
    Order {
        /// They ignore it.
        Random = "random",
        /// They train on the past and test on what follows.
        Time = "time",
        /// They test on adjacent rows, and leave a gap around them.
        Blocks = "blocks",
    }

    /// What a second score is of.
    Question {
        /// New levels of a column that the `main` splits do not keep together, such as new batches.
        NewLevels = "new-levels",
        /// New rows of the subjects that the `main` splits keep together.
        KnownSubjects = "known-subjects",
        /// The `main` splits without some predictors.
        WithoutColumns = "without-columns",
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
        /// Unless it is `random`, the features file has each row's time or position in `(order)`.
        order: Order,
        /// The column that gives the times.
        time: Option<String>,
        /// How many positions on each side of a block stay out of training.
        gap: usize,
        /// Labelled rows, numbered from 0.
        rows: usize,
        /// Rows of the external test table, numbered from `rows`.
        external_rows: usize,
        /// Rows that were left out for want of a label.
        unlabelled_rows: usize,
        /// Rows that were left out because they lie on the line between two others.
        interpolated_rows: usize,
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

    /// A transform that the audit added after the pipeline's own. New rows go through it too.
    AddedTransform in "featurize/transforms.parquet" {
        task: String,
        /// As JSON.
        transform: String,
    }

    /// Another way to score the models, where the table alone cannot settle which is right.
    Alternative in "featurize/alternatives.parquet" {
        task: String,
        question: Question,
        /// The columns that it is about.
        columns: Vec<String>,
        /// The scheme and the variant whose predictions answer it.
        scheme: String,
        variant: String,
        /// The column of the features file whose levels are its independent units. Null where rows are.
        units: Option<String>,
    }

    /// A named set of predictors that is compared with others. The set of all predictors comes last.
    FeatureSet in "featurize/feature_sets.parquet" {
        task: String,
        set: String,
        predictors: Vec<String>,
        /// The variant whose models see only these.
        variant: String,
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
        /// `none`, `permutation`, `predictors`, or a kind of damage.
        kind: String,
        strength: Option<f64>,
        /// For the kind `predictors`, the only ones that the models see.
        predictors: Option<Vec<String>>,
    }
}

impl Task {
    /// The group that the audit makes of each row and its copies.
    pub const COPY_OF: &str = "(copy of)";
    /// The group that the audit makes of each clump of rows that are nearly equal.
    pub const CLUMP: &str = "(clump)";
    /// The group that the audit makes of each run of alike rows with one label.
    pub const RECORDING: &str = "(recording)";
    /// The column of the features file that holds each row's time or position.
    pub const ORDER: &str = "(order)";

    /// The file of `row`, the target, the predictors, the group, identifiers and subgroup columns.
    pub fn features_path(&self) -> String {
        format!("featurize/features/{}.parquet", file_name(&self.task))
    }
}

impl AddedTransform {
    /// Makes the record of one transform.
    pub fn new(task: &str, transform: &Transform) -> Self {
        Self {
            task: task.into(),
            transform: serde_json::to_string(transform).expect("a transform serialises"),
        }
    }
}

impl Folder {
    /// Reads the transforms that the audit added to a task, in order.
    pub fn added_transforms(&self, task: &str) -> Result<Vec<Transform>> {
        let parse = |added: &AddedTransform| {
            serde_json::from_str(&added.transform)
                .map_err(|cause| Error::damaged(&self.path(AddedTransform::PATH), cause))
        };
        self.read::<AddedTransform>()?.iter().filter(|added| added.task == task).map(parse).collect()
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
    /// Two or three columns together give the label almost exactly.
    pub const DEFINES_LABEL: &str = "defines-label";
}

impl Variant {
    pub const PERMUTATION: &str = "permutation";
    /// The kind of variant that keeps only some of the predictors.
    pub const PREDICTORS: &str = "predictors";

    /// The same for a [`FeatureSet`]. It runs on every repeat of `main`, and on the external table.
    pub const FEATURE_SET: &str = "feature-set";

    /// The variants of the learning curve, each with how often it halves the folds' training rows.
    pub const HALVINGS: [(&str, i32); 3] = [(crate::NONE, 1), ("quarter-size", 2), ("eighth-size", 3)];

    pub fn of_damage(task: &str, damage: Damage, strength: f64) -> Self {
        Self {
            task: task.into(),
            variant: format!("{}-{strength}", damage.name()),
            kind: damage.name(),
            strength: Some(strength),
            predictors: None,
        }
    }
}
