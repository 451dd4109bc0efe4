//! CSV, TSV and whitespace-separated text.
//!
//! The text is split into records, and the first of those give the layout and each column's type. Chunks of
//! records are then parsed in parallel: by polars if they are `ordinary`, and otherwise by the `general` parser.

mod dialect;
mod general;
mod ordinary;
mod records;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use frame::names::pair;
use pipeline::Decimal;
use rayon::prelude::*;

use self::dialect::{Dialect, SEPARATORS};
use self::general::{ColumnPlan, Grammar};
use self::ordinary::OrdinaryParser;
use self::records::{is_blank, records, to_row};
use super::cell_type::CellType;
use super::grid::Grid;
use crate::cells::{Cells, ColumnBuilder};
use crate::layout::{HEAD_ROWS, RowNames, RowStyle, TableLayout};
use crate::parse::number;
use crate::raw::RawTable;
use crate::request::{Purpose, Request};
use crate::text::{self, Line};
use crate::{Result, limits};

/// The head of a wide file ends at this many bytes, once it has [`MIN_HEAD_ROWS`] rows.
const MAX_HEAD_BYTES: usize = 1 << 18;
const MIN_HEAD_ROWS: usize = 12;
/// A chunk of about this many cells stays in the processor's cache.
const CHUNK_CELLS: usize = 1 << 16;
/// Setting up a column costs as much as parsing dozens of its cells, so a wide table's chunks have this many rows,
const WIDE_CHUNK_ROWS: usize = 256;
/// or else this many cells.
const MAX_CHUNK_CELLS: usize = 1 << 22;
/// Each thread gets about this many chunks at a time.
const CHUNKS_PER_THREAD: usize = 16;

/// Reads a delimited text.
pub fn read(text: &str, request: &Request) -> Result<RawTable> {
    let dialect = choose_dialect(text, request)?;
    let mut rows = Vec::new();
    for record in records(text, dialect) {
        let record = record?;
        let names_separator = record.number == 1 && record.text.starts_with("sep=");
        if !names_separator && (request.keeps_every_row() || !is_blank(&record, dialect)) {
            rows.push(record);
            limits::check(rows.len().saturating_sub(HEAD_ROWS), 0)?;
        }
    }
    if request.reading.transpose {
        let rows =
            rows.iter().filter(|record| !is_blank(record, dialect)).map(|record| to_row(record, dialect));
        return Grid::from_text_rows(rows, decimal_by_separator(dialect))?.read(request);
    }

    let head = head(rows.iter().copied().filter(|record| !is_blank(record, dialect)));
    let style = RowStyle { unit: "line", row_names: row_names(&head, dialect) };
    let mut layout =
        TableLayout::find(head.iter().map(|record| to_row(record, dialect)).collect(), request, style)?;
    keep_data(&mut rows, &mut layout, dialect);
    limits::check(rows.len(), layout.headings.len())?;

    let decimal = request.reading.decimal.or_else(|| layout.decimal_mark()).or(request.known.reading.decimal);
    let grammar = Grammar {
        dialect,
        decimal: decimal.unwrap_or(Decimal::Point),
        headings: &layout.headings,
        min_width: layout.min_width,
    };
    let columns = read_columns(text, &rows, &grammar, &layout, request)?;
    let row_numbers = rows.iter().map(|record| record.number as u32).collect();
    let mut raw = layout.into_table(columns, row_numbers, decimal.or(decimal_by_separator(dialect)));
    raw.has_bare_na = has_bare_na(text, &head);
    Ok(raw)
}

/// Chooses the dialect: the user's, or the file's own, or one that yields the known names, or else a guess.
fn choose_dialect(text: &str, request: &Request) -> Result<Dialect> {
    if let Some(name) = &request.reading.separator {
        return Dialect::named(name);
    }
    let head = head(text::lines(text).filter(|line| !line.text.trim().is_empty()));
    let lines: Vec<_> = head.iter().map(|line| line.text).collect();
    // This is Excel's way for a file to name its own separator.
    if let Some(name) = lines.first().and_then(|line| line.strip_prefix("sep=")) {
        return Dialect::named(name);
    }
    let uncommented: Vec<_> = lines.iter().copied().filter(|line| !line.starts_with('#')).collect();
    let guess = Dialect::guess(if uncommented.len() > 1 { &uncommented } else { &lines });
    if request.purpose == Purpose::First {
        return Ok(guess);
    }
    // A few new rows, or rows of many words, may mislead the guess.
    let words: Vec<_> =
        request.sought_names().into_iter().filter(|name| name.parse::<f64>().is_err()).collect();
    let names_in_first_line = |dialect: &Dialect| {
        let cells = lines.first().and_then(|line| dialect.split(line).ok()).unwrap_or_default();
        let cells: Vec<_> = cells.iter().map(|cell| cell.trim()).collect();
        pair(&words, &cells).iter().flatten().count()
    };
    let candidates =
        std::iter::once(guess).chain(b",\t".iter().copied().chain(SEPARATORS).map(Dialect::Separator));
    Ok(candidates.min_by_key(|dialect| Reverse(names_in_first_line(dialect))).unwrap_or(guess))
}

/// Takes the first lines; fewer where they are very long.
fn head<'a>(lines: impl Iterator<Item = Line<'a>>) -> Vec<Line<'a>> {
    let (mut head, mut bytes) = (Vec::new(), 0);
    for line in lines.take(HEAD_ROWS) {
        bytes += line.text.len();
        head.push(line);
        if head.len() >= MIN_HEAD_ROWS && bytes > MAX_HEAD_BYTES {
            break;
        }
    }
    head
}

/// Returns the decimal mark for a file that shows none: those who separate by semicolons write decimal commas.
fn decimal_by_separator(dialect: Dialect) -> Option<Decimal> {
    (dialect == Dialect::Separator(b';')).then_some(Decimal::Comma)
}

/// Decides whether the lines may start with row names. R puts those in quotes, which no decimal number has.
fn row_names(head: &[Line], dialect: Dialect) -> RowNames {
    if dialect != Dialect::Separator(b',') || head.iter().all(|record| record.text.starts_with('"')) {
        RowNames::Possible
    } else {
        RowNames::PossibleIfNoNumbers
    }
}

/// Whether the file quotes the text in each line, but never `NA`. That is how R writes a missing value.
fn has_bare_na(text: &str, head: &[Line]) -> bool {
    let quoted_lines = head.iter().filter(|record| record.text.contains('"')).count();
    head.first().is_some_and(|header| header.text.starts_with('"'))
        && 2 * quoted_lines > head.len() + 1
        && memchr::memmem::find(text.as_bytes(), b"\"NA\"").is_none()
}

/// Leaves only the records that are rows of the table.
fn keep_data(rows: &mut Vec<Line>, layout: &mut TableLayout, dialect: Dialect) {
    let first_name = layout.first_name().map(|(_, name)| name);
    let may_repeat_header = |record: &Line| {
        first_name.is_some_and(|name| {
            record.text.trim_start_matches(['"', ',', ';', '\t', ' ', '\u{feff}']).starts_with(name)
        })
    };
    // Among new rows, `,,` is a row of missing values. An empty line is one only in a table of one column.
    let is_empty_line = |record: &Line| {
        let has_separator =
            || matches!(dialect, Dialect::Separator(byte) if record.text.as_bytes().contains(&byte));
        is_blank(record, dialect) && !has_separator() && !record.text.contains('"')
    };
    while rows.pop_if(|record| is_empty_line(record)).is_some() {}
    let is_outside = |record: &Line| {
        record.number < layout.data_start || (layout.headings.len() > 1 && is_empty_line(record))
    };
    let is_repeat =
        |record: &Line| may_repeat_header(record) && layout.repeats_header(&to_row(record, dialect));
    let left_out: Vec<_> =
        rows.par_iter().copied().filter(|record| is_outside(record) || is_repeat(record)).collect();
    let repeats: Vec<_> =
        left_out.iter().filter(|record| !is_outside(record)).map(|record| record.number).collect();
    let mut left_out = left_out.iter().peekable();
    rows.retain(|record| left_out.next_if(|next| next.number == record.number).is_none());
    layout.note_repeats(&repeats);
    let data_rows = layout.count_data_rows(rows.len(), |row| to_row(&rows[row], dialect));
    rows.truncate(data_rows);
}

/// Collects every column: as numbers where it has nothing else, and otherwise as text.
fn read_columns(
    text: &str,
    rows: &[Line],
    grammar: &Grammar,
    layout: &TableLayout,
    request: &Request,
) -> Result<Vec<Option<Cells>>> {
    let expected = request.expect(grammar.headings.iter())?;
    let sample: Vec<_> =
        layout.sample().filter(|row| rows.last().is_some_and(|last| row.number <= last.number)).collect();
    let sampled = |index: usize| sample.iter().map(move |row| row.cell(index));
    let plan = |index: usize| {
        let missing = expected[index].missing;
        let hoped = CellType::for_column(&grammar.headings[index].name, &expected[index], request);
        let fits = sampled(index).all(|cell| hoped.parse(cell, grammar.decimal, missing).is_some());
        ColumnPlan { index, cell_type: if fits { hoped } else { CellType::Text }, missing }
    };
    let plans: Vec<_> = (0..expected.len()).into_par_iter().map(plan).collect();

    let is_token = |cell: &&str| !cell.is_empty() && number::plain(cell, grammar.decimal).is_none();
    let numeric = plans.iter().filter(|plan| plan.cell_type != CellType::Text);
    let usual_token = numeric.flat_map(|plan| sampled(plan.index)).find(is_token);
    let null_token = |plan: &ColumnPlan| {
        let token = sampled(plan.index).find(is_token).or(usual_token).unwrap_or("NA");
        if plan.missing.among_numbers(token) { token } else { "" }
    };
    let parser = OrdinaryParser::new(text, grammar, &plans, null_token, usual_token.is_some());
    let mut columns = parse_in_chunks(rows, grammar, &plans, parser.as_ref())?;

    // A word far down a column of numbers makes all its spellings matter, so such columns are parsed again.
    let failed = plans.iter().filter(|plan| columns[plan.index].is_none());
    let plans: Vec<_> = failed.map(|plan| ColumnPlan { cell_type: CellType::Text, ..*plan }).collect();
    if !plans.is_empty() {
        let parser = OrdinaryParser::new(text, grammar, &plans, |_| "", false);
        for (plan, cells) in plans.iter().zip(parse_in_chunks(rows, grammar, &plans, parser.as_ref())?) {
            columns[plan.index] = cells;
        }
    }
    Ok(columns)
}

/// Parses the planned columns of all rows. `None` stands for a column that was to be numbers and is not.
fn parse_in_chunks(
    rows: &[Line],
    grammar: &Grammar,
    plans: &[ColumnPlan],
    ordinary: Option<&OrdinaryParser>,
) -> Result<Vec<Option<Cells>>> {
    let width = grammar.headings.len();
    let chunk_rows = (CHUNK_CELLS / width).max(WIDE_CHUNK_ROWS.min(MAX_CHUNK_CELLS / width)).max(1);
    let parse = |chunk: &[Line]| match ordinary.and_then(|parser| parser.parse(chunk)) {
        Some(columns) => Ok(columns),
        None => general::parse(chunk, grammar, plans),
    };
    let mut columns: Vec<_> = plans.iter().map(|_| Some(ColumnBuilder::new(rows.len()))).collect();
    // Each batch of chunks is added to the columns before the next is parsed, so that its memory is used again.
    for batch in rows.chunks(chunk_rows * CHUNKS_PER_THREAD * rayon::current_num_threads()) {
        // All its chunks are parsed before any error is picked, so that the one shown does not depend on the threads.
        let chunks: Vec<_> = batch.par_chunks(chunk_rows).map(parse).collect();
        let mut parts: Vec<Vec<_>> = plans.iter().map(|_| Vec::with_capacity(chunks.len())).collect();
        for chunk in chunks {
            parts.iter_mut().zip(chunk?).for_each(|(parts, part)| parts.push(part));
        }
        columns.par_iter_mut().zip(parts).for_each(|(column, parts)| {
            *column = column
                .take()
                .and_then(|top| parts.into_iter().try_fold(top, |top, part| Some(top.push(part?))));
        });
    }
    Ok(columns.into_iter().map(|column| column.map(ColumnBuilder::finish)).collect())
}
