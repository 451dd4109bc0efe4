//! From lines to records: a record is one line, or several where a quoted cell spans them.

use super::dialect::{Dialect, QuoteError};
use crate::Result;
use crate::layout::head::Row;
use crate::text::{self, Line};

/// A quoted cell that runs on for longer than this was never closed.
const MAX_LINES_IN_A_CELL: usize = 1000;

/// Splits a text into records. Each is a [`Line`] with the number of its first line, and its quotes are closed.
pub fn records(text: &str, dialect: Dialect) -> impl Iterator<Item = Result<Line<'_>>> {
    let mut lines = text::lines(text);
    std::iter::from_fn(move || {
        let mut record = lines.next()?;
        let has_quote = |line: &Line| memchr::memchr(b'"', line.text.as_bytes()).is_some();
        let mut fault = if has_quote(&record) { dialect.width(record.text).err() } else { None };
        while fault == Some(QuoteError::Open) {
            let Some(line) = lines.next().filter(|line| line.number < record.number + MAX_LINES_IN_A_CELL)
            else {
                break;
            };
            record.text = &text[record.start..line.start + line.text.len()];
            if has_quote(&line) {
                fault = dialect.width(record.text).err();
            }
        }
        Some(match fault {
            None => Ok(record),
            Some(_) => Err(format!(
                "line {}: a cell starts with a quote (\") that is never closed; close or remove the quote",
                record.number
            )),
        })
    })
}

/// Whether a record holds nothing but separators, quotes and white space.
pub fn is_blank(record: &Line, dialect: Dialect) -> bool {
    // The last is the end-of-file mark of old DOS programs.
    let is_filler = |letter: char| letter.is_whitespace() || matches!(letter, '"' | '\0' | '\x1a');
    record
        .text
        .chars()
        .all(|letter| is_filler(letter) || (letter.is_ascii() && dialect.separates(letter as u8)))
}

/// Splits a record into its cells.
pub fn to_row<'a>(record: &Line<'a>, dialect: Dialect) -> Row<'a> {
    let cells = dialect.split(record.text).expect("a record's quotes are closed");
    // NumPy writes its header as a comment.
    let comment_marks = usize::from(dialect == Dialect::Whitespace && cells[0] == "#");
    Row::new(record.number, cells.into_iter().skip(comment_marks))
}
