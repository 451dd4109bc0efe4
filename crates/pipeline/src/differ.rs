//! `[[differ]]`: two tables as one task, whose label is the table that a row comes from.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Reading, Source, TaskPlan, TaskTable};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DifferSource {
    /// The two files, relative to the pipeline file.
    pub paths: [PathBuf; 2],
    /// The column that names each row's subject, or "none". By default the audit looks for one.
    pub group: Option<String>,
    /// Columns that are not compared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drop: Vec<String>,
    /// Columns that are compared whatever the audit thinks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keep: Vec<String>,
    /// Overrides for what the reader guesses.
    #[serde(default)]
    pub read: Reading,
}

impl DifferSource {
    /// The column of labels, named so that no column of the user's is.
    pub const TARGET: &str = "(source table)";

    /// The files' stems, marked where they would be one name.
    pub fn labels(&self) -> [String; 2] {
        let [a, b] = self.paths.each_ref().map(|path| frame::names::file_stem(path));
        if a.to_lowercase() == b.to_lowercase() { [format!("{a}-1"), format!("{b}-2")] } else { [a, b] }
    }

    /// The name of the task.
    pub fn name(&self) -> String {
        self.labels().join("-vs-")
    }

    /// The names of the two tables in gen.
    pub fn table_names(&self) -> [String; 2] {
        ["a", "b"].map(|side| format!("{}-{side}", self.name()))
    }
}

impl Source for DifferSource {
    fn tasks(&self) -> Vec<TaskPlan> {
        let tables = self.table_names().into_iter().zip(self.labels());
        let [first, _] = self.labels();
        vec![TaskPlan {
            name: self.name(),
            tables: tables.map(|(name, label)| TaskTable { name, label: Some(label) }).collect(),
            target: Self::TARGET.into(),
            positive: Some(first),
            group: self.group.clone(),
            drop: self.drop.clone(),
            keep: self.keep.clone(),
            ..TaskPlan::default()
        }]
    }

    fn inputs(&self) -> Vec<&Path> {
        self.paths.iter().chain(&self.read.catalog).map(PathBuf::as_path).collect()
    }

    fn check(&self) -> Result<(), String> {
        crate::table::check_columns(&self.drop, &self.keep)
    }
}
