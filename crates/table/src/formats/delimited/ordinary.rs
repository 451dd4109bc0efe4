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
            projection: plans.iter().map(|plan| plan.index).collect(),
        })
    }

    /// Returns what [`super::general::parse`] would, or `None` if the records are not ordinary.
    pub fn parse(&self, records: &[Line]) -> Option<Vec<Option<Cells>>> {
        let chunk = self.well_formed_text(records)?;
        let has_thousands_marks = self.options.decimal_comma && memchr::memchr(b'.', chunk).is_some();
        let schema =
            if has_thousands_marks || has_padded_integer(chunk) { &self.untyped } else { &self.typed };
        let (rows, tokens) = (records.len(), Some(&self.null_tokens));
        let frame = read_chunk(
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
        );
        let frame = frame.ok().filter(|frame| frame.height() == rows)?;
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

/// Whether the bytes hold digits that start with a needless zero, such as `007`, and are no part of a date,
/// a time or a decimal number.
fn has_padded_integer(bytes: &[u8]) -> bool {
    const BLOCK: usize = 256;
    // `-`, `.`, `/`, the digits and `:` are adjacent in ASCII.
    let continues_number = |byte: u8| (b'-'..=b':').contains(&byte);
    let may_start = |before: u8, first: u8, second: u8| {
        !continues_number(before) & (first == b'0') & second.is_ascii_digit()
    };
    let is_padded = |start: usize| {
        let before = start.checked_sub(1).map_or(b'\n', |index| bytes[index]);
        let is_start = may_start(before, bytes[start], bytes[start + 1]);
        is_start
            && !bytes[start..]
                .iter()
                .find(|byte| !byte.is_ascii_digit())
                .is_some_and(|&byte| continues_number(byte))
    };
    if bytes.len() < 2 {
        return false;
    }
    // Each block is first screened without branches, which the compiler turns into vector instructions.
    let mut block_starts = (1..bytes.len() - 1).step_by(BLOCK);
    is_padded(0)
        || block_starts.any(|start| {
            let end = (start + BLOCK).min(bytes.len() - 1);
            let triples = bytes[start - 1..].iter().zip(&bytes[start..end]).zip(&bytes[start + 1..]);
            let is_suspect = triples
                .fold(false, |any, ((&before, &first), &second)| any | may_start(before, first, second));
            is_suspect && (start..end).any(is_padded)
        })
}
