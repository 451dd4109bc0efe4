//! From bytes to text, and from text to lines.

use std::borrow::Cow;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use crate::note::Note;
use crate::{Result, source};

/// A file's text.
#[derive(Clone, Debug)]
pub struct DecodedText<'a> {
    /// The text, without a byte-order mark.
    pub text: Cow<'a, str>,
    /// Set if the encoding had to be assumed.
    pub note: Option<Note>,
}

/// Reads a text file, which gzip may have compressed, by the rules for a table's.
///
/// The error says what is wrong, and does not name the file.
pub fn read_text(path: &Path, encoding: Option<&str>) -> Result<DecodedText<'static>> {
    let bytes = source::load(path)?;
    let DecodedText { text, note } = decode(&bytes, encoding, None)?;
    Ok(DecodedText { text: text.into_owned().into(), note })
}

/// Decodes bytes by their byte-order mark, or else in the `given` encoding, or else as UTF-8.
///
/// Bytes that are not UTF-8 either are read in the `fallback` encoding, which is Windows-1252 unless it is set.
pub(crate) fn decode<'a>(
    bytes: &'a [u8],
    given: Option<&str>,
    fallback: Option<&str>,
) -> Result<DecodedText<'a>> {
    let (text, encoding, is_malformed) = given.map_or(Ok(UTF_8), encoding_named)?.decode(bytes);
    if !is_malformed {
        return Ok(DecodedText { text, note: None });
    }
    let is_replaced = |line: &Line| line.text.contains(char::REPLACEMENT_CHARACTER);
    let line = lines(&text).find(is_replaced).map_or(1, |line| line.number);
    if given.is_some() || Encoding::for_bom(bytes).is_some() {
        let name = encoding.name();
        return Err(format!("line {line} is not {name}; name the right encoding with --encoding"));
    }
    let fallback = fallback.map_or(Ok(WINDOWS_1252), encoding_named)?;
    let note = format!(
        "line {line} is not UTF-8, so the file is read as {}; --encoding names another encoding",
        fallback.name()
    );
    Ok(DecodedText { text: fallback.decode(bytes).0, note: Some(Note::on_table(note)) })
}

/// Finds an encoding by its name on the web, in Python or in R, such as `latin-1`, `shift_jis` or `cp932`.
pub(crate) fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let lower = name.trim().to_lowercase();
    let stem = lower.trim_end_matches("-sig").trim_end_matches("-bom");
    let spellings = [stem.to_owned(), stem.replace('_', "-"), stem.replace(['_', '-'], "")];
    let by_label = spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let by_code_page = || codepage::to_encoding_no_replacement(stem.strip_prefix("cp")?.parse().ok()?);
    by_label.or_else(by_code_page).ok_or_else(|| {
        format!(
            "the encoding `{name}` is unknown; give one such as utf-8, utf-16le, windows-1250, windows-1251, \
             macintosh, shift_jis, gbk, big5 or euc-kr"
        )
    })
}

/// One line of a text, without its ending.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// Its number, from 1, as an editor counts.
    pub number: usize,
    /// The offset of its first byte in the whole text.
    pub start: usize,
    /// What it holds.
    pub text: &'a str,
}

/// Splits a text into lines, which end at LF, CR or CRLF.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let (mut number, mut start) = (0, 0);
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        number += 1;
        let line = Line { number, start, text: &rest[..length] };
        start += length + if rest[length..].starts_with("\r\n") { 2 } else { 1 };
        Some(line)
    })
}
