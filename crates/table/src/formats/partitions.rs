//! A folder of Parquet files, as Spark, DuckDB and pyarrow write one table.
//!
//! A subfolder named `column=value` gives that value to all the rows below it.

use std::path::Path;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::parquet;
use crate::cells::{Cells, TextCells};
use crate::raw::{Heading, RawColumn, RawTable};
use crate::{Result, limits, source};

/// The value in a folder's name that stands for a missing one.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// A column's heading, and its cells from the files so far.
struct ColumnParts {
    heading: Heading,
    parts: Vec<Cells>,
    rows: usize,
}

impl ColumnParts {
    /// Adds missing cells up to a row, for files that lack the column.
    fn pad(&mut self, rows: usize) {
        if rows > self.rows {
            self.parts.push(Cells::missing(rows - self.rows));
            self.rows = rows;
        }
    }
}

/// Reads the files below a folder, in order of their paths, and matches their columns by name.
pub fn read(folder: &Path) -> Result<RawTable> {
    let files = pipeline::files_below(folder).map_err(|cause| cause.to_string())?;
    if files.is_empty() {
        return Err("the folder is empty; name a table's file, or a folder of Parquet files".into());
    }
    let tables: Vec<_> = files.par_iter().map(|file| read_part(folder, file)).collect();
    let (mut columns, mut notes, mut rows) = (IndexMap::<String, ColumnParts>::new(), Vec::new(), 0);
    for table in tables {
        let table = table?;
        let rows_after = rows + table.rows();
        for RawColumn { heading, cells } in table.columns {
            let column = columns.entry(heading.name.clone()).or_insert(ColumnParts {
                heading,
                parts: Vec::new(),
                rows: 0,
            });
            column.pad(rows);
            column.parts.push(cells);
            column.rows = rows_after;
        }
        for note in table.notes {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        rows = rows_after;
        limits::check(rows, columns.len())?;
    }
    let join = |mut column: ColumnParts| {
        column.pad(rows);
        RawColumn { heading: column.heading, cells: Cells::concat(column.parts) }
    };
    Ok(RawTable::typed(columns.into_values().map(join).collect(), notes))
}

/// Reads one file, with a column for each of its folders that names a value.
fn read_part(folder: &Path, file: &Path) -> Result<RawTable> {
    let relative = file.strip_prefix(folder).unwrap_or(file);
    let in_file = |cause| format!("{}: {cause}", relative.display());
    let bytes = source::load(file).map_err(in_file)?;
    if !bytes.starts_with(b"PAR1") {
        return Err(format!(
            "a folder is a table only if all its files are Parquet, and {} is not; name a table's file, or leave \
             out --target if the folder holds a collection",
            relative.display()
        ));
    }
    let mut table = parquet::read(&bytes.into()).map_err(in_file)?;
    for name in relative.parent().into_iter().flatten().map(|name| name.to_string_lossy()) {
        let Some((name, value)) = name.split_once('=') else { continue };
        let (name, value) = (percent_decode(name), percent_decode(value));
        if table.columns.iter().all(|column| column.heading.name != name) {
            let value = if value == NULL_PARTITION { "" } else { &value };
            let cells: TextCells = std::iter::repeat_n(value, table.rows()).collect();
            table.columns.push(RawColumn {
                heading: Heading { name, ..Heading::default() },
                cells: Cells::Text(cells),
            });
        }
    }
    Ok(table)
}

fn percent_decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}
