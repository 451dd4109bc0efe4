//! A reader for each format. The contents decide the format, since files are often misnamed.

mod arff;
mod arrow;
mod cell_type;
mod delimited;
mod grid;
mod libsvm;
mod parquet;
mod partitions;
mod sas;
mod spss;
mod stata;
mod workbook;

use std::path::Path;

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use bytes::Bytes;

use self::grid::Grid;
use crate::cells::Cells;
use crate::layout::transposed;
use crate::raw::RawTable;
use crate::request::Request;
use crate::source::{self, Source};
use crate::text::{self, DecodedText};
use crate::{Result, names};

const OTHER_FORMAT: &str = "the file is not a table that bakeoff reads; save it as CSV, Parquet or xlsx";

/// What a [`Source`] holds. Unlike a pipe, it can be read twice.
pub enum Contents<'a> {
    File(Bytes),
    Folder(&'a Path),
    Arrow { schema: &'a Schema, batches: &'a [RecordBatch] },
}

impl<'a> Contents<'a> {
    pub fn load(source: Source<'a>) -> Result<Self> {
        Ok(match source {
            Source::Path(path) if path.is_dir() => Self::Folder(path),
            Source::Path(path) => Self::File(source::load(path)?.into()),
            Source::Bytes { bytes, .. } => Self::File(source::unpack(bytes.to_vec())?.into()),
            Source::Arrow { schema, batches, .. } => Self::Arrow { schema, batches },
        })
    }
}

/// Reads a table of at least one row.
pub fn read(contents: &Contents, request: &Request) -> Result<RawTable> {
    let mut raw = match contents {
        Contents::File(bytes) => read_file(bytes, request)?,
        Contents::Folder(folder) => finish_typed(partitions::read(folder)?, request)?,
        Contents::Arrow { schema, batches } => finish_typed(arrow::read(schema, batches)?, request)?,
    };
    if raw.rows() == 0 {
        return Err("the table has no rows of data; check that the export finished".into());
    }
    names::mark_index(&mut raw.columns);
    let names: Vec<_> = raw.columns.iter().map(|column| column.heading.name.as_str()).collect();
    let index = raw.columns.iter().find(|column| column.heading.excluded_as == Some(names::INDEX));
    if let Cells::Text(text) | Cells::Categories(text) = &index.unwrap_or(&raw.columns[0]).cells {
        transposed::check_first_column(request, &names, (0..raw.rows()).map(|row| text.cell(row)))?;
    }
    Ok(raw)
}

fn read_file(bytes: &Bytes, request: &Request) -> Result<RawTable> {
    match bytes[..] {
        [b'P', b'A', b'R', b'1', 0..b' ', ..] => finish_typed(parquet::read(bytes)?, request),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => workbook::read(bytes, request),
        [0x28, 0xb5, 0x2f, 0xfd, ..]
        | [0xfd, b'7', b'z', b'X', b'Z', ..]
        | [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => {
            Err("the file is compressed, and not by gzip; unpack it first".into())
        }
        _ if spss::recognises(bytes) => finish_typed(spss::read(bytes)?, request),
        _ if stata::recognises(bytes) => finish_typed(stata::read(bytes, &request.reading)?, request),
        _ if sas::recognises(bytes) => finish_typed(sas::read(bytes, &request.reading)?, request),
        _ if bytes.starts_with(b"HEADER RECORD*******") || bytes.starts_with(b"ARROW1\0") => {
            Err(OTHER_FORMAT.into())
        }
        _ => read_text(bytes, request),
    }
}

fn read_text(bytes: &[u8], request: &Request) -> Result<RawTable> {
    let (given, earlier) = (request.reading.encoding.as_deref(), request.known.reading.encoding.as_deref());
    // UTF-16 without a byte-order mark passes for UTF-8 with a zero in every other byte.
    let has_zeros = bytes.iter().take(2).any(|&byte| byte == 0);
    let DecodedText { text, note } = text::decode(bytes, given.or(earlier.filter(|_| has_zeros)), earlier)?;
    let is_content = |line: &&str| !line.is_empty() && !line.starts_with(['%', '#']);
    let first = text::lines(&text).map(|line| line.text.trim_start()).find(is_content).unwrap_or_default();
    let controls = first.chars().filter(|letter| letter.is_control() && *letter != '\t').count();
    let is_json = first.starts_with(['{', '[']) && first.contains("\":");
    if 10 * controls > first.len() || is_json {
        let hint =
            if has_zeros { "; if it is text, name its encoding, such as --encoding utf-16le" } else { "" };
        return Err(format!("{OTHER_FORMAT}{hint}"));
    }
    let mut raw = if arff::recognises(first) {
        transpose_if_asked(arff::read(&text, request)?, request)?
    } else if request.reading.separator.is_none() && libsvm::recognises(&text) {
        transpose_if_asked(libsvm::read(&text, request)?, request)?
    } else {
        delimited::read(&text, request)?
    };
    raw.notes.splice(0..0, note);
    Ok(raw)
}

/// Applies the rules that hold for every format whose columns have types.
fn finish_typed(mut raw: RawTable, request: &Request) -> Result<RawTable> {
    // Where other columns have types, digits in a column of text are codes. Where none has, the writer merely
    // copied a text file. Text such as `£12` or `?` is there because the writer could not parse it.
    if raw.columns.iter().any(|column| !matches!(column.cells, Cells::Text(_))) {
        let is_digits = |cell: &String| cell.bytes().all(|byte| byte.is_ascii_digit());
        for column in &mut raw.columns {
            if let Cells::Text(text) = &mut column.cells
                && text.spellings.iter().all(is_digits)
            {
                column.cells = Cells::Categories(std::mem::take(text));
            }
        }
    }
    transpose_if_asked(raw, request)
}

fn transpose_if_asked(raw: RawTable, request: &Request) -> Result<RawTable> {
    if request.reading.transpose { Grid::from_table(raw).read(request) } else { Ok(raw) }
}
