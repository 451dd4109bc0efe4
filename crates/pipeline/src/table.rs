//! `[[table]]`: a user's file, and how to read it.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Reading, Source, TaskPlan, TaskTable};
use frame::{SequenceColumns, Transform};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TableSource {
    /// The file, relative to the pipeline file.
    pub path: PathBuf,
    /// The column of labels.
    pub target: String,
    /// The task's name. The default is the file's stem.
    pub name: Option<String>,
    /// The positive class, where there are two.
    pub positive: Option<String>,
    /// The column that names each row's subject, or "none". By default the audit looks for one.
    pub group: Option<String>,
    /// The column of dates or numbers by which models train on the past and are tested on what follows, or "none"
    /// for random folds. By default the audit checks whether rows depend on their neighbours.
    pub time: Option<String>,
    /// The column that names each row's fold. Rows where it is missing, -1 or "train" always train.
    pub fold: Option<String>,
    /// Keep the rows that look interpolated between two others, as SMOTE makes them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep_rows: bool,
    /// For a long table with a row for each step of a sequence.
    pub sequence: Option<SequenceColumns>,
    /// Columns that are not predictors.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drop: Vec<String>,
    /// Columns that stay predictors whatever the audit thinks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keep: Vec<String>,
    /// Columns of free text, whose words are predictors. By default the audit looks for prose.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub text: Vec<String>,
    /// Columns that hold an existing score. Each competes under its own name, and is no predictor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub score: Vec<String>,
    /// An external table on which the models are scored too.
    pub test: Option<PathBuf>,
    /// Who made the data; the report shows it.
    pub credit: Option<String>,
    /// Whether the data are synthetic; the report says so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub synthetic: bool,
    /// Overrides for what the reader guesses.
    #[serde(default)]
    pub read: Reading,
    /// Row-wise changes to the columns, applied in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub transform: Vec<Transform>,
}

impl TableSource {
    /// The name of the task, and of its table in gen.
    pub fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| frame::names::file_stem(&self.path))
    }

    /// The name of the external table in gen.
    pub fn test_name(&self) -> String {
        format!("{}-external", self.name())
    }
}

impl Source for TableSource {
    fn tasks(&self) -> Vec<TaskPlan> {
        let numbers = self.read.kinds.iter().filter(|(_, kind)| **kind == frame::Kind::Number);
        vec![TaskPlan {
            name: self.name(),
            tables: vec![TaskTable { name: self.name(), label: None }],
            test: self.test.as_ref().map(|_| self.test_name()),
            target: self.target.clone(),
            positive: self.positive.clone(),
            group: self.group.clone(),
            time: self.time.clone(),
            fold: self.fold.clone(),
            is_one_file: true,
            keep_rows: self.keep_rows,
            declared_numbers: numbers.map(|(column, _)| column.clone()).collect(),
            sequence: self.sequence.clone(),
            drop: self.drop.clone(),
            keep: self.keep.clone(),
            text: self.text.clone(),
            scores: self.score.clone(),
            transforms: self.transform.clone(),
            synthetic: self.synthetic,
            credit: self.credit.clone(),
        }]
    }

    fn inputs(&self) -> Vec<&Path> {
        std::iter::once(&self.path)
            .chain(&self.test)
            .chain(&self.read.catalog)
            .map(PathBuf::as_path)
            .collect()
    }

    fn check(&self) -> Result<(), String> {
        let has_another_role = |column: &&String| {
            self.drop
                .iter()
                .chain(&self.keep)
                .chain(&self.text)
                .chain(&self.group)
                .chain(&self.time)
                .chain(&self.fold)
                .any(|other| other == *column)
        };
        if let Some(column) = self.score.iter().find(has_another_role) {
            return Err(format!("column `{column}` is a score, and has another role too; name it once"));
        }
        check_columns(&self.drop, &self.keep).and(check_columns(&self.drop, &self.text))
    }
}

pub(crate) fn check_columns(drop: &[String], keep: &[String]) -> Result<(), String> {
    match drop.iter().find(|column| keep.contains(column)) {
        Some(column) => Err(format!("column `{column}` is both dropped and kept; name it once")),
        None => Ok(()),
    }
}
