//! How a line of text divides into cells.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// One byte between cells, which may be in double quotes.
    Separator(u8),
    /// Runs of spaces and tabs between cells, which may be in double quotes.
    Whitespace,
    /// Commas between cells, either kind of quote, and backslash escapes.
    Arff,
}

/// Why a line does not divide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unfinished {
    /// A quoted cell goes on in the next line.
    Open,
    /// A quote that opened in an earlier line closes in the middle of a cell.
    Stray,
}

impl Dialect {
    pub fn named(name: &str) -> Result<Self> {
        match (name, name.as_bytes()) {
            ("tab" | "\\t", _) => Ok(Self::Separator(b'\t')),
            ("whitespace" | "space" | " ", _) => Ok(Self::Whitespace),
            (_, &[byte]) if !b"\"\r\n".contains(&byte) => Ok(Self::Separator(byte)),
            _ => Err(format!("the separator `{name}` is unknown; give one character, `tab` or `whitespace`")),
        }
    }

    /// The dialect under which most lines have the same number of cells.
    ///
    /// Ties go to the rarer separator: commas also stand inside numbers, and spaces inside anything.
    pub fn guess(lines: &[&str]) -> Self {
        let lines: Vec<_> = lines.iter().filter(|line| !line.trim().is_empty()).collect();
        let agreement = |dialect: Self| {
            let widths = lines.iter().filter_map(|line| dialect.width(line).ok());
            commonest(widths.filter(|&width| width > 1)).unwrap_or_default()
        };
        let separators = b"\t;,|".map(|byte| (Self::Separator(byte), agreement(Self::Separator(byte))));
        let (best, (width, count)) =
            separators.into_iter().min_by_key(|(_, (_, count))| Reverse(*count)).expect("there are four");
        if count == lines.len() {
            return best;
        }
        match agreement(Self::Whitespace) {
            (spaced_width, spaced) if spaced > count && (spaced_width > width || spaced > 2 * count) => {
                Self::Whitespace
            }
            _ if count > 0 => best,
            _ => Self::Separator(b','),
        }
    }

    /// The number of cells in a line.
    pub fn width(self, line: &str) -> Result<usize, Unfinished> {
        match self {
            Self::Separator(byte) if !line.contains('"') => {
                Ok(memchr::memchr_iter(byte, line.as_bytes()).count() + 1)
            }
            _ => self.split(line).map(|cells| cells.len()),
        }
    }

    /// The cells, without their quotes and the padding outside them.
    pub fn split(self, line: &str) -> Result<Vec<Cow<'_, str>>, Unfinished> {
        let mut cells = Vec::new();
        let mut rest = if self == Self::Whitespace { line.trim() } else { line };
        loop {
            let (cell, after) = self.first_cell(rest)?;
            cells.push(cell);
            match after.get(1..) {
                Some(after) => rest = after,
                None => return Ok(cells),
            }
        }
    }

    /// The first cell, and the rest of the text from the separator on.
    pub fn first_cell(self, text: &str) -> Result<(Cow<'_, str>, &str), Unfinished> {
        let text = self.skip_padding(text);
        if let Some((cell, after)) = self.quoted(text)? {
            let after = if self == Self::Whitespace { after } else { self.skip_padding(after) };
            if after.bytes().next().is_none_or(|byte| self.separates(byte)) {
                return Ok((cell, after));
            }
            if cell.contains('\n') {
                return Err(Unfinished::Stray);
            }
            // As in `"Big" Joe`, the quotes are part of the text.
        }
        let end = text.bytes().position(|byte| self.separates(byte)).unwrap_or(text.len());
        Ok((text[..end].trim_end().into(), &text[end..]))
    }

    /// The quoted text at the start, if there is one, and what follows it.
    pub fn quoted(self, text: &str) -> Result<Option<(Cow<'_, str>, &str)>, Unfinished> {
        let quote = match text.chars().next() {
            Some('"') => '"',
            Some('\'') if self == Self::Arff => '\'',
            _ => return Ok(None),
        };
        let escape = if self == Self::Arff { '\\' } else { quote };
        let mut unescaped = String::new();
        let mut rest = &text[1..];
        loop {
            let (before, from_mark) = rest.split_at(rest.find([quote, escape]).ok_or(Unfinished::Open)?);
            let mut after = from_mark[1..].chars();
            let escaped = match after.next() {
                Some(next) if from_mark.starts_with(escape) && (escape != quote || next == quote) => next,
                _ if unescaped.is_empty() => return Ok(Some((before.into(), &from_mark[1..]))),
                _ => return Ok(Some(((unescaped + before).into(), &from_mark[1..]))),
            };
            unescaped.push_str(before);
            unescaped.push(match escaped {
                'n' => '\n',
                't' => '\t',
                other => other,
            });
            rest = after.as_str();
        }
    }

    /// The byte that stands between cells once a line is rewritten for polars.
    pub fn separator(self) -> u8 {
        match self {
            Self::Separator(byte) => byte,
            Self::Whitespace | Self::Arff => b',',
        }
    }

    fn separates(self, byte: u8) -> bool {
        if self == Self::Whitespace { byte == b' ' || byte == b'\t' } else { byte == self.separator() }
    }

    fn skip_padding(self, text: &str) -> &str {
        text.trim_start_matches(|c| c == ' ' || (c == '\t' && self != Self::Separator(b'\t')))
    }
}

/// The commonest value and its count. Ties go to the larger value.
pub fn commonest(values: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count)
}
