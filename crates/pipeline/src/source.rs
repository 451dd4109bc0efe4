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
    /// A column, or `none`. Unset, the audit decides.
    pub time: Option<String>,
    /// The column that names each row's fold.
    pub fold: Option<String>,
    /// Whether the rows are those of one file, as its author made them. Only then does the audit look for leaks
    /// that come from how a table was put together.
    pub is_one_file: bool,
    /// Whether rows that look interpolated stay.
    pub keep_rows: bool,
    /// The columns that the user declared to be numbers.
    pub declared_numbers: Vec<String>,
    /// Set where gen made each row from a sequence, and kept its steps.
    pub sequence: Option<SequenceColumns>,
    pub drop: Vec<String>,
    pub keep: Vec<String>,
    /// The columns that the user named as free text.
    pub text: Vec<String>,
    /// The columns that hold an existing score.
    pub scores: Vec<String>,
    pub transforms: Vec<Transform>,
    pub synthetic: bool,
    pub credit: Option<String>,
}

impl TaskPlan {
    /// The word that turns `group` or `time` off.
    pub const NONE: &str = "none";

    /// The column that the user named as the time, if any.
    pub fn time_column(&self) -> Option<&String> {
        self.time.as_ref().filter(|time| *time != Self::NONE)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TaskTable {
    /// Its name among gen's tables.
    pub name: String,
    /// The label of all its rows. Unset, the table has the target as a column.
    pub label: Option<String>,
}
