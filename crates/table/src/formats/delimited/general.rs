//! Parsing any chunk of records, however it is padded and quoted, and saying what is wrong with a line.

use std::borrow::Cow;

use pipeline::Decimal;

use super::dialect::Dialect;
use super::records::is_blank;
use crate::Result;
use crate::cells::{Cells, trim};
use crate::formats::cell_type::CellType;
use crate::missing::Missing;
use crate::raw::Heading;
use crate::text::Line;

/// How the records of a file are parsed.
pub struct Grammar<'a> {
    pub dialect: Dialect,
    pub decimal: Decimal,
    pub headings: &'a [Heading],
    /// A record may leave out only the columns from here on.
    pub min_width: usize,
}

/// A column to collect.
#[derive(Clone, Copy)]
pub struct ColumnPlan<'a> {
    /// Its index among the file's columns.
    pub index: usize,
    pub cell_type: CellType,
    pub missing: Missing<'a>,
}

impl ColumnPlan<'_> {
    /// Collects the column's cells. `None` means that they were to be numbers, and one of them is not.
    pub fn collect<'c>(&self, cells: impl Iterator<Item = &'c str>, decimal: Decimal) -> Option<Cells> {
        match self.cell_type {
            CellType::Text => Some(Cells::Text(cells.collect())),
            numeric => numeric.parse_all(cells, decimal, self.missing).map(Cells::Numbers),
        }
    }
}

/// Parses some records, and returns what [`ColumnPlan::collect`] gives for each plan.
pub fn parse(records: &[Line], grammar: &Grammar, plans: &[ColumnPlan]) -> Result<Vec<Option<Cells>>> {
    let width = grammar.headings.len();
    let mut cells = Vec::with_capacity(records.len() * width);
    for record in records {
        let start = cells.len();
        if !is_blank(record, grammar.dialect) {
            grammar.dialect.split_into(record.text, &mut cells).expect("a record's quotes are closed");
            check_width(record, &cells[start..], grammar)?;
        }
        cells.resize(start + width, Cow::Borrowed(""));
    }
    let column = |plan: &ColumnPlan| {
        cells.chunks_exact(width).map({
            let index = plan.index;
            move |row| row[index].as_ref()
        })
    };
    Ok(plans.iter().map(|plan| plan.collect(column(plan), grammar.decimal)).collect())
}

/// Refuses a record that ends early, or that has something after the last column.
pub fn check_width(record: &Line, cells: &[Cow<str>], grammar: &Grammar) -> Result<()> {
    let (line, found, width) = (record.number, cells.len(), grammar.headings.len());
    let noun = if found == 1 { "cell" } else { "cells" };
    let counts = || format!("line {line} has {found} {noun} where the table has {width} columns");
    if found < grammar.min_width {
        let lacking = &grammar.headings[found].name;
        return Err(format!(
            "{}, so it ends before column `{lacking}`; complete or remove the line",
            counts()
        ));
    }
    let Some(extra) = cells.iter().skip(width).map(|cell| trim(cell)).find(|cell| !cell.is_empty()) else {
        return Ok(());
    };
    let separator = match grammar.dialect {
        Dialect::Separator(b'\t') => "a tab".into(),
        Dialect::Separator(byte) => format!("`{}`", char::from(byte)),
        Dialect::Whitespace => "a space".into(),
    };
    Err(format!(
        "{}: {} comes after the last column, `{}`; put quotes round any cell that holds {separator}, or name \
         the right separator with --separator",
        counts(),
        crate::note::excerpt(extra),
        grammar.headings[width - 1].name
    ))
}
