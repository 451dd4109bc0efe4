//! What every source of data tells the stages, so that none after gen needs to know its kind.

use std::path::Path;

use frame::{SequenceColumns, Transform};
use serde::Serialize;

/// A table to import, or a simulator.
pub(crate) trait Source {
    fn tasks(&self) -> Vec<TaskPlan>;

    fn inputs(&self) -> Vec<&Path> {
        Vec::new()
    }

    /// Says which setting is out of range, and what it must be.
    fn check(&self) -> Result<(), String>;
}

/// How featurize makes one task from gen's tables.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TaskPlan {
    pub name: String,
    /// The tables whose rows the task stacks.
    pub tables: Vec<TaskTable>,
    /// The external test table.
    pub test: Option<String>,
    pub target: String,
    pub positive: Option<String>,
    /// A column, or `none`. Unset, the audit decides.
    pub group: Option<String>,
    /// Set where gen made each row from a sequence, and kept its steps.
    pub sequence: Option<SequenceColumns>,
    pub drop: Vec<String>,
    pub keep: Vec<String>,
    pub transforms: Vec<Transform>,
    pub synthetic: bool,
    pub credit: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TaskTable {
    /// Its name among gen's tables.
    pub name: String,
    /// The label of all its rows. Unset, the table has the target as a column.
    pub label: Option<String>,
}
