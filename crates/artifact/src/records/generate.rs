//! What gen writes.

use crate::cell::record;
use crate::file_name;

/// Where a simulated or imported table lies.
pub fn table_path(name: &str) -> String {
    format!("gen/tables/{}.parquet", file_name(name))
}

record! {
    /// Something that a simulator knows about a task, or measured on a table.
    Truth in "gen/truths.parquet" {
        /// A task's name, or a table's.
        task: String,
        /// `ceiling` (the best accuracy that any classifier can have), `threshold`, …
        quantity: String,
        value: f64,
    }

    /// A choice that was made in reading a user's file.
    ReadingNote in "gen/notes.parquet" {
        table: String,
        column: Option<String>,
        message: String,
    }
}
