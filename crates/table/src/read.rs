//! From a path to a table: which format the file has, and what is done for all of them.

use std::fs::File;
use std::io::Read as _;
use std::path::Path;

use error::{Error, suggestion};
use frame::{Column, Kind, Table, Values};
use pipeline::{Decimal, Reading};
use rayon::prelude::*;

use crate::cells::{Cells, Gathered};
use crate::lines::Lines;
use crate::missing::Missing;
use crate::settle::{Settler, shown_date_order};
use crate::{Result, arff, delimited, libsvm, parquet, workbook};
use frame::find_name;

#[derive(Clone, Debug)]
pub struct Read {
    pub table: Table,
    pub notes: Vec<Note>,
}

/// A choice that was made in reading. The message stands alone: it names its column.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub column: Option<String>,
    pub message: String,
}

impl Note {
    pub(crate) fn on_table(message: String) -> Self {
        Self { column: None, message }
    }

    pub(crate) fn on_column(name: &str, message: &str) -> Self {
        Self { column: Some(name.into()), message: format!("column `{name}` {message}") }
    }
}

/// Reads a table of at least one row, guessing whatever `reading` leaves open.
pub fn read(path: &Path, reading: &Reading) -> error::Result<Read> {
    Request { path, reading, missing: Missing::new(reading), like: None, earlier: &Reading::default() }.read()
}

/// Reads more rows of a known table, of which only the names, kinds and levels matter.
///
/// A column that `like` has takes its name, its kind and the spelling of its levels from there. One that
/// cannot be read as that kind stays text, with a note. Any other column is left as it was written.
/// `reading` is the known table's, so its decimal mark and date order settle only what the file leaves open.
pub fn read_like(path: &Path, reading: &Reading, like: &Table) -> error::Result<Read> {
    read_after(path, &Reading { decimal: None, dates: None, ..reading.clone() }, reading, like)
}

/// As [`read_like`], for a file with a `reading` of its own beside the `earlier` one of the known table.
pub fn read_after(path: &Path, reading: &Reading, earlier: &Reading, like: &Table) -> error::Result<Read> {
    Request { path, reading, missing: Missing::new(reading), like: Some(like), earlier }.read()
}

pub(crate) struct Request<'a> {
    pub path: &'a Path,
    pub reading: &'a Reading,
    pub missing: Missing,
    pub like: Option<&'a Table>,
    /// How `like` was read. Its decimal mark and date order yield to those that this file shows.
    pub earlier: &'a Reading,
}

/// What a column is to become, where that is known before its cells are seen.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    Guess,
    Kind(Kind),
    Like(&'a Column),
    AsWritten,
}

impl Wanted<'_> {
    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Guess | Self::AsWritten => None,
            Self::Kind(kind) => Some(kind),
            Self::Like(column) => Some(match column.values {
                Values::Number(_) => Kind::Number,
                Values::Date(_) => Kind::Date,
                Values::Text { .. } => Kind::Category,
            }),
        }
    }
}

impl Request<'_> {
    fn read(&self) -> error::Result<Read> {
        let read = self.gather().and_then(|gathered| self.settle(gathered));
        read.map_err(|cause| Error::input(format!("{}: {cause}", self.path.display())))
    }

    /// The contents decide the format, since files are often misnamed.
    fn gather(&self) -> Result<Gathered> {
        let mut start = Vec::new();
        File::open(self.path)
            .and_then(|file| file.take(512).read_to_end(&mut start))
            .map_err(|cause| format!("{cause}; name a file that holds a table"))?;
        match start[..] {
            [b'P', b'A', b'R', b'1', 0..b' ', ..] => parquet::gather(self.path),
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => workbook::gather(self),
            [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [0xfd, b'7', b'z', b'X', b'Z', ..] => {
                Err("the file is compressed; unpack it first".into())
            }
            _ => self.gather_text(),
        }
    }

    fn gather_text(&self) -> Result<Gathered> {
        let lines = Lines::open(self.path)?;
        let is_comment = |text: &str| text.starts_with(['%', '#']);
        let mut first = String::new();
        for line in lines.restart()? {
            first = line?.text;
            if !first.trim().is_empty() && !is_comment(first.trim_start()) {
                break;
            }
        }
        let controls = first.chars().filter(|c| c.is_control() && *c != '\t').count();
        if controls * 10 > first.len() || first.starts_with(['{', '[']) && first.contains("\":") {
            Err("the file is not a table that bakeoff reads; save it as CSV, Parquet or xlsx".into())
        } else if arff::starts(&first) {
            arff::gather(lines)
        } else if libsvm::starts(&first) && self.reading.separator.is_none() {
            libsvm::gather(lines, self.like)
        } else {
            delimited::gather(lines, self)
        }
    }

    /// What is wanted of each of a file's columns.
    pub fn wanted(&self, names: &[String]) -> Result<Vec<Wanted<'_>>> {
        let Some(like) = self.like else {
            let mut wanted = vec![Wanted::Guess; names.len()];
            let names = || names.iter().map(String::as_str);
            for (name, &kind) in &self.reading.kinds {
                let index = find_name(name, names()).ok_or_else(|| {
                    format!("--kind names `{name}`, which is not a column; {}", suggestion(name, names()))
                })?;
                wanted[index] = Wanted::Kind(kind);
            }
            return Ok(wanted);
        };
        let partners = frame::names::pair(names, &like.names().collect::<Vec<_>>());
        let wanted = |partner: Option<usize>| partner.map(|index| Wanted::Like(&like.columns[index]));
        Ok(partners.into_iter().map(|partner| wanted(partner).unwrap_or(Wanted::AsWritten)).collect())
    }

    fn settle(&self, gathered: Gathered) -> Result<Read> {
        let Gathered { names, columns, places, decimal, mut notes } = gathered;
        if columns.first().is_none_or(Cells::is_empty) {
            return Err("the table has no rows of data; check that the export finished".into());
        }
        let decimal = self.reading.decimal.or(decimal).or(self.earlier.decimal).unwrap_or(Decimal::Point);
        let inherited = || self.earlier.dates.map(|earlier| shown_date_order(&columns).unwrap_or(earlier));
        let dates = self.reading.dates.or_else(inherited);
        let settled: Vec<_> = (self.wanted(&names)?, &names, columns)
            .into_par_iter()
            .map(|(wanted, name, cells)| {
                let name = if let Wanted::Like(column) = wanted { &column.name } else { name };
                Settler { name, wanted, request: self, places: &places, decimal, dates, notes: Vec::new() }
                    .settle(cells)
            })
            .collect();
        let mut table = Table::default();
        for outcome in settled {
            let (column, column_notes) = outcome?;
            table.columns.push(column);
            notes.extend(column_notes);
        }
        Ok(Read { table, notes })
    }
}
