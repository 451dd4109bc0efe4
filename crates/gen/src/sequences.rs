//! Writing a long table as its sequences' rows and their steps.

use artifact::Output;
use artifact::records::sequences_path;
use error::Result;
use frame::Table;
use frame::sequences::{Collapsed, SequenceLayout};

/// Writes the steps of the table `name`, and returns its rows.
pub(crate) fn collapse(output: &Output, name: &str, layout: &SequenceLayout, long: &Table) -> Result<Table> {
    let Collapsed { rows, steps } = layout.collapse(long)?;
    output.write_table(&sequences_path(name), &steps)?;
    Ok(rows)
}
