//! How a line of text divides into cells.

use std::borrow::Cow;
use std::cmp::Reverse;

use crate::Result;
use crate::layout::head::{Mode, mode};

/// The separators that are recognised without a flag, from the rarest in ordinary text to the commonest.
pub const SEPARATORS: [u8; 4] = *b"\t;,|";

/// What stands between cells. In either dialect a cell may be in double quotes, and `""` within it is one quote.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// One ASCII character.
    Separator(u8),
    /// Runs of spaces and tabs.
    Whitespace,
}

/// Why a line does not divide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum QuoteError {
    /// A quoted cell goes on in the next line.
    Open,
    /// A quote that opened in an earlier line closes in the middle of a cell.
    ClosedMidCell,
}

impl Dialect {
    /// Finds the dialect that `--separator` names.
    pub fn named(name: &str) -> Result<Self> {
        match (name, name.as_bytes()) {
            ("tab" | "\\t", _) => Ok(Self::Separator(b'\t')),
            ("whitespace" | "space" | " ", _) => Ok(Self::Whitespace),
            (_, &[byte]) if !b"\"\r\n".contains(&byte) => Ok(Self::Separator(byte)),
            _ => Err(format!("the separator `{name}` is unknown; give one character, `tab` or `whitespace`")),
        }
    }

    /// Guesses the dialect under which most lines have the same number of cells.
    ///
    /// Ties go to the rarer separator: commas also stand inside numbers, and spaces inside anything.
    pub fn guess(lines: &[&str]) -> Self {
        let usual_width = |dialect: Self| -> Mode {
            mode(lines.iter().filter_map(|line| dialect.width(line).ok()).filter(|&width| width > 1))
        };
        let candidates = SEPARATORS.map(Self::Separator).map(|dialect| (dialect, usual_width(dialect)));
        let (best, separated) =
            candidates.into_iter().min_by_key(|(_, width)| Reverse(width.count)).expect("there are four");
        if separated.count == lines.len() {
            return best;
        }
        let spaced = usual_width(Self::Whitespace);
        if spaced.count > separated.count
            && (spaced.value > separated.value || spaced.count > 2 * separated.count)
        {
            Self::Whitespace
        } else if separated.count > 0 {
            best
        } else {
            Self::Separator(b',')
        }
    }

    /// Counts the cells of a record.
    pub fn width(self, record: &str) -> Result<usize, QuoteError> {
        self.strict_width(record).map_or_else(|| self.split(record).map(|cells| cells.len()), Ok)
    }

    /// Counts the cells of a record that follows RFC 4180, where quotes only ever enclose whole cells.
    pub fn strict_width(self, record: &str) -> Option<usize> {
        let Self::Separator(separator) = self else { return None };
        let count_separators = |bytes: &[u8]| memchr::memchr_iter(separator, bytes).count();
        let (mut rest, mut width) = (record.as_bytes(), 1);
        while let Some(opening) = memchr::memchr(b'"', rest) {
            if opening > 0 && rest[opening - 1] != separator {
                return None;
            }
            width += count_separators(&rest[..opening]);
            rest = &rest[opening + 1..];
            rest = &rest[memchr::memchr(b'"', rest)? + 1..];
            // A second quote at once is an escaped one, which the next turn takes for another opening.
            if rest.first().is_some_and(|&next| next != separator && next != b'"') {
                return None;
            }
        }
        Some(width + count_separators(rest))
    }

    /// Splits a record into its cells, without their quotes and the padding outside those.
    pub fn split(self, record: &str) -> Result<Vec<Cow<'_, str>>, QuoteError> {
        let mut cells = Vec::new();
        self.split_into(record, &mut cells).map(|()| cells)
    }

    /// Does what [`Self::split`] does, and adds the cells to a list.
    pub fn split_into<'a>(self, record: &'a str, cells: &mut Vec<Cow<'a, str>>) -> Result<(), QuoteError> {
        let mut rest = if self == Self::Whitespace { record.trim() } else { record };
        loop {
            let (cell, after) = self.first_cell(rest)?;
            cells.push(cell);
            match after.get(1..) {
                Some(after) => rest = after,
                None => return Ok(()),
            }
        }
    }

    /// Returns the first cell, and the rest of the text from the separator on.
    fn first_cell(self, text: &str) -> Result<(Cow<'_, str>, &str), QuoteError> {
        let text = self.skip_padding(text);
        if let Some(after_quote) = text.strip_prefix('"') {
            let (inside, after) = split_at_closing_quote(after_quote).ok_or(QuoteError::Open)?;
            let after = if self == Self::Whitespace { after } else { self.skip_padding(after) };
            if after.bytes().next().is_none_or(|byte| self.separates(byte)) {
                return Ok((unescape(inside), after));
            }
            if inside.contains(['\n', '\r']) {
                return Err(QuoteError::ClosedMidCell);
            }
            // As in `"Big" Joe`, the quotes are part of the text.
        }
        let end = text.bytes().position(|byte| self.separates(byte)).unwrap_or(text.len());
        Ok((text[..end].into(), &text[end..]))
    }

    pub fn separates(self, byte: u8) -> bool {
        match self {
            Self::Separator(separator) => byte == separator,
            Self::Whitespace => byte == b' ' || byte == b'\t',
        }
    }

    fn skip_padding(self, text: &str) -> &str {
        let is_padding = |byte: u8| byte == b' ' || (byte == b'\t' && self != Self::Separator(b'\t'));
        &text[text.bytes().position(|byte| !is_padding(byte)).unwrap_or(text.len())..]
    }
}

/// Splits the text after an opening quote into what the quotes enclose and what follows them.
fn split_at_closing_quote(text: &str) -> Option<(&str, &str)> {
    let mut start = 0;
    loop {
        let quote = start + memchr::memchr(b'"', &text.as_bytes()[start..])?;
        if text.as_bytes().get(quote + 1) != Some(&b'"') {
            return Some((&text[..quote], &text[quote + 1..]));
        }
        start = quote + 2;
    }
}

/// Turns each pair of quotes into one, and each line ending into LF.
fn unescape(inside: &str) -> Cow<'_, str> {
    match memchr::memchr2(b'"', b'\r', inside.as_bytes()) {
        Some(_) => inside.replace("\"\"", "\"").replace("\r\n", "\n").replace('\r', "\n").into(),
        None => inside.into(),
    }
}
