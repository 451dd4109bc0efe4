//! What gen writes.

use crate::file_name;
use crate::record::record;

/// Where a simulated or imported table lies.
pub fn table_path(name: &str) -> String {
    format!("gen/tables/{}.parquet", file_name(name))
}

/// Where the steps of a table's sequences lie.
pub fn sequences_path(name: &str) -> String {
    format!("gen/sequences/{}.parquet", file_name(name))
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

    /// A point of a simulated search table: a draw, and the click cell in the same position.
    ClickProfile in "gen/profiles.parquet" {
        table: String,
        draw: f64,
        /// A rank, or 0 for no click.
        click: usize,
    }

    /// A figure of a paper, as the pipeline's `published` table lists it.
    PublishedFigure in "gen/published.parquet" {
        /// The caption of the paper's table.
        table: String,
        task: String,
        model: Option<String>,
        quantity: String,
        published: Option<f64>,
        /// How far a reproduction may lie from it.
        tolerance: Option<f64>,
        /// Why it cannot be compared.
        note: Option<String>,
    }

    /// A choice that was made in reading a user's file.
    ReadingNote in "gen/notes.parquet" {
        table: String,
        column: Option<String>,
        message: String,
    }
}
