//! `[[table]]`: a user's file, and how to read it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Source, TaskPlan, TaskTable};
use frame::{Kind, SequenceColumns, Transform};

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
    /// For a long table with a row for each step of a sequence.
    pub sequence: Option<SequenceColumns>,
    /// Columns that are not predictors.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drop: Vec<String>,
    /// Columns that stay predictors whatever the audit thinks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keep: Vec<String>,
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    /// One character, "tab" or "whitespace".
    pub separator: Option<String>,
    /// Whether the table has a row of column names.
    pub header: Option<bool>,
    /// The cells that mean "missing", in place of the usual ones.
    pub missing: Option<Vec<String>>,
    /// A workbook's sheet.
    pub sheet: Option<String>,
    /// The decimal mark, for numbers such as 1,250 that read both ways.
    pub decimal: Option<Decimal>,
    /// The order of dates such as 01/02/2024 that read both ways.
    pub dates: Option<DateOrder>,
    /// The kinds of columns, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub kinds: BTreeMap<String, Kind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl TableSource {
    /// The name of the task, and of its table in gen.
    pub fn name(&self) -> String {
        self.name
            .clone()
            .unwrap_or_else(|| self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned())
    }

    /// The name of the external table in gen.
    pub fn test_name(&self) -> String {
        format!("{}-external", self.name())
    }
}

impl Source for TableSource {
    fn tasks(&self) -> Vec<TaskPlan> {
        vec![TaskPlan {
            name: self.name(),
            tables: vec![TaskTable { name: self.name(), label: None }],
            test: self.test.as_ref().map(|_| self.test_name()),
            target: self.target.clone(),
            positive: self.positive.clone(),
            group: self.group.clone(),
            sequence: self.sequence.clone(),
            drop: self.drop.clone(),
            keep: self.keep.clone(),
            transforms: self.transform.clone(),
            synthetic: self.synthetic,
            credit: self.credit.clone(),
        }]
    }

    fn inputs(&self) -> Vec<&Path> {
        std::iter::once(&self.path).chain(&self.test).map(PathBuf::as_path).collect()
    }

    fn check(&self) -> Result<(), String> {
        check_columns(&self.drop, &self.keep)
    }
}

pub(crate) fn check_columns(drop: &[String], keep: &[String]) -> Result<(), String> {
    match drop.iter().find(|column| keep.contains(column)) {
        Some(column) => Err(format!("column `{column}` is both dropped and kept; name it once")),
        None => Ok(()),
    }
}
