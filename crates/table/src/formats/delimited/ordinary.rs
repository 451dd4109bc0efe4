//! Parsing an ordinary chunk of records with polars: in one pass, and straight into numbers.
//!
//! polars pads a short line in silence, and reads `007` as 7. So it gets a chunk only if every record is well
//! formed, and its numbers count only if the general parser would have found the same. Any other chunk is left
//! to that parser. polars' parser of one chunk starts no threads, so the caller's thread pool decides how many work.

use pipeline::Decimal;
use polars::io::csv::read::_csv_read_internal::{NullValuesCompiled, read_chunk};
use polars::prelude::{ChunkedArray, Column, CsvParseOptions, DataType, Field, PolarsNumericType, Schema};

use super::dialect::{Dialect, SEPARATORS};
use super::general::{ColumnPlan, Grammar};
use crate::cells::Cells;
use crate::formats::cell_type::CellType;
use crate::parse::number::MAX_EXACT;
use crate::text::Line;

/// What polars needs to know to parse any chunk of one file.
pub struct OrdinaryParser<'a> {
    text: &'a str,
    grammar: &'a Grammar<'a>,
    plans: &'a [ColumnPlan<'a>],
    options: CsvParseOptions,
    /// The columns in the types of their plans.
    typed: Schema,
    /// All columns as text, for a chunk with numbers that polars would misread.
    untyped: Schema,
    null_tokens: NullValuesCompiled,
    /// Whether the tokens are likely to occur. Looking for them costs a tenth of the time.
    expects_tokens: bool,
    projection: Vec<usize>,
}

impl<'a> OrdinaryParser<'a> {
    /// Prepares to parse the planned columns of a text, if it has one of the usual separators.
    ///
    /// polars takes one token for a missing number in each column. `null_token` gives the likeliest.
    pub fn new(
        text: &'a str,
        grammar: &'a Grammar<'a>,
        plans: &'a [ColumnPlan<'a>],
        null_token: impl Fn(&ColumnPlan) -> &'a str,
        expects_tokens: bool,
    ) -> Option<Self> {
        let Dialect::Separator(separator) = grammar.dialect else { return None };
        if !SEPARATORS.contains(&separator) || plans.is_empty() {
            return None;
        }
        let mut types = vec![DataType::String; grammar.headings.len()];
        let untyped = schema(&types);
        let mut null_tokens = vec!["".into(); types.len()];
        for plan in plans.iter().filter(|plan| plan.cell_type != CellType::Text) {
            types[plan.index] =
                if plan.cell_type == CellType::Integer { DataType::Int64 } else { DataType::Float64 };
            null_tokens[plan.index] = null_token(plan).into();
        }
        let decimal_comma = grammar.decimal == Decimal::Comma;
        Some(Self {
            text,
            grammar,
            plans,
            options: CsvParseOptions { separator, decimal_comma, ..CsvParseOptions::default() },
            typed: schema(&types),
            untyped,
            null_tokens: NullValuesCompiled::Columns(null_tokens),
            expects_tokens,
            projection: plans.iter().map(|plan| plan.index).collect(),
        })
    }

    /// Returns what [`super::general::parse`] would, or `None` if the records are not ordinary.
    pub fn parse(&self, records: &[Line]) -> Option<Vec<Option<Cells>>> {
        let chunk = self.well_formed_text(records)?;
        let schema = if self.would_misread_numbers(chunk) { &self.untyped } else { &self.typed };
        let rows = records.len();
        let read = |tokens| {
            read_chunk(
                chunk,
                &self.options,
                schema,
                false,
                &self.projection,
                0,
                rows,
                tokens,
                rows,
                chunk.len(),
                Some(0),
            )
            .ok()
        };
        let without_tokens = if self.expects_tokens { None } else { read(None) };
        let frame = without_tokens
            .or_else(|| read(Some(&self.null_tokens)))
            .filter(|frame| frame.height() == rows)?;
        frame.columns().iter().zip(self.plans).map(|(column, plan)| self.collect(column, plan)).collect()
    }

    /// Returns the records' bytes, if they are adjacent lines that follow RFC 4180 and have all their cells.
    fn well_formed_text(&self, records: &[Line]) -> Option<&'a [u8]> {
        let (first, last) = (records.first()?, records.last()?);
        let bytes = self.text.as_bytes();
        let follows =
            |pair: &[Line]| pair[1].number == pair[0].number + 1 && bytes[pair[1].start - 1] == b'\n';
        let is_whole =
            |record: &Line| self.grammar.dialect.strict_width(record.text) == Some(self.typed.len());
        let is_well_formed = records.windows(2).all(follows)
            && !last.text.contains(['\n', '\r'])
            && records.iter().all(is_whole);
        is_well_formed.then(|| &bytes[first.start..last.start + last.text.len()])
    }

    /// Whether a column of numbers has a cell that polars reads otherwise than we do: `007`, which is a code, or
    /// `1.250` beside decimal commas.
    fn would_misread_numbers(&self, chunk: &[u8]) -> bool {
        let mut suspects = padded_integers(chunk);
        if self.options.decimal_comma {
            suspects.extend(memchr::memchr_iter(b'.', chunk));
            suspects.sort_unstable();
        }
        // Each suspect's column is counted on from the suspect before it, or else from the start of its line.
        let (mut counted_to, mut column, mut is_in_quotes) = (0, 0, false);
        suspects.into_iter().any(|suspect| {
            if let Some(line_end) = memchr::memrchr(b'\n', &chunk[counted_to..suspect]) {
                (counted_to, column, is_in_quotes) = (counted_to + line_end + 1, 0, false);
            }
            for &byte in &chunk[counted_to..suspect] {
                is_in_quotes ^= byte == b'"';
                column += usize::from(byte == self.options.separator && !is_in_quotes);
            }
            counted_to = suspect;
            self.typed.get_at_index(column).is_some_and(|(_, dtype)| !dtype.is_string())
        })
    }

    /// Converts one of polars' columns. The outer `None` means that its numbers cannot be trusted.
    fn collect(&self, column: &Column, plan: &ColumnPlan) -> Option<Option<Cells>> {
        let numbers = match column.dtype() {
            DataType::Float64 => exact_numbers(column.f64().ok()?, |number| number)?,
            DataType::Int64 => exact_numbers(column.i64().ok()?, |integer| integer as f64)?,
            _ => {
                let cells = column.str().ok()?.downcast_iter().flat_map(|array| array.iter());
                return Some(plan.collect(cells.map(Option::unwrap_or_default), self.grammar.decimal));
            }
        };
        Some(Some(Cells::Numbers(numbers)))
    }
}

fn schema(types: &[DataType]) -> Schema {
    types
        .iter()
        .enumerate()
        .map(|(index, dtype)| Field::new(index.to_string().into(), dtype.clone()))
        .collect()
}

/// Returns a column's numbers, with NaN for null, unless one is not finite or may have lost digits.
fn exact_numbers<T: PolarsNumericType>(
    column: &ChunkedArray<T>,
    to_float: fn(T::Native) -> f64,
) -> Option<Vec<f64>> {
    let mut numbers = Vec::with_capacity(column.len());
    for array in column.downcast_iter() {
        let start = numbers.len();
        numbers.extend(array.values().iter().map(|&value| to_float(value)));
        if !numbers[start..].iter().fold(true, |all, number| all & (number.abs() < MAX_EXACT as f64)) {
            return None;
        }
        let validity = array.validity().into_iter().flat_map(|validity| validity.iter());
        for (number, _) in numbers[start..].iter_mut().zip(validity).filter(|(_, is_valid)| !is_valid) {
            *number = f64::NAN;
        }
    }
    Some(numbers)
}

/// Finds where digits start with a needless zero, as `007` does, and are no part of a date, a time or a decimal.
fn padded_integers(bytes: &[u8]) -> Vec<usize> {
    const BLOCK: usize = 64;
    // `-`, `.`, `/`, the digits and `:` are adjacent in ASCII.
    let continues_number = |byte: u8| (b'-'..=b':').contains(&byte);
    let may_start = |before: u8, first: u8, second: u8| {
        !continues_number(before) & (first == b'0') & second.is_ascii_digit()
    };
    let is_padded = |&start: &usize| {
        let before = start.checked_sub(1).map_or(b'\n', |index| bytes[index]);
        let after_digits = || bytes[start..].iter().copied().find(|byte| !byte.is_ascii_digit());
        may_start(before, bytes[start], bytes[start + 1]) && !after_digits().is_some_and(continues_number)
    };
    let end = bytes.len().saturating_sub(1);
    let mut found: Vec<_> = (0..end.min(1)).filter(is_padded).collect();
    for start in (1..end).step_by(BLOCK) {
        // Each block is first screened without branches, which the compiler turns into vector instructions.
        let block = start..end.min(start + BLOCK);
        let triples = bytes[start - 1..].iter().zip(&bytes[block.clone()]).zip(&bytes[start + 1..]);
        if triples.fold(false, |any, ((&before, &first), &second)| any | may_start(before, first, second)) {
            found.extend(block.filter(is_padded));
        }
    }
    found
}
