//! Writing predictions as they are made, so that only a few chunks are ever in memory.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use artifact::write_atomically;
use error::{Error, Result};
use frame::safe_text::is_formula;
use frame::{Column, MISSING, Table, Values, spell};
use rayon::prelude::*;

use crate::NewRows;
use crate::rows::FLAGS;

/// How many chunks are predicted side by side before they are written.
const CHUNKS_AT_ONCE: usize = 32;

/// The format of a file of predictions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// With this separator.
    Text(u8),
    Parquet,
}

impl Format {
    /// Chooses the format by a file's extension.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Ok(Self::Text(b',')),
            Some("tsv") => Ok(Self::Text(b'\t')),
            Some("parquet") => Ok(Self::Parquet),
            _ => Err(Error::input(format!("{} must end in .csv, .tsv or .parquet", path.display()))),
        }
    }

    /// Whether nothing of the user's is lost by writing to `path`: there is no file, an empty one, or one whose
    /// last columns are still those of predictions.
    pub fn may_replace(self, path: &Path) -> bool {
        if std::fs::metadata(path).map_or(true, |file| file.len() == 0) {
            return true;
        }
        let names = match self {
            Self::Parquet => artifact::column_names(path).unwrap_or_default(),
            Self::Text(separator) => {
                let reader = csv::ReaderBuilder::new().delimiter(separator).from_path(path);
                reader
                    .and_then(|mut reader| Ok(reader.headers()?.iter().map(String::from).collect()))
                    .unwrap_or_default()
            }
        };
        let mut from_the_end = names.iter().rev().peekable();
        from_the_end.next().is_some_and(|last| last == FLAGS)
            && from_the_end.peek().is_some_and(|name| name.starts_with("p_"))
            && from_the_end.find(|name| !name.starts_with("p_")).is_some_and(|name| name == "predicted")
    }
}

/// What was written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    pub rows: usize,
    pub flagged_rows: usize,
    /// The flags of the first row that has any.
    pub first_flags: Option<String>,
    /// Whether a cell got an apostrophe, lest a spreadsheet take it for a formula.
    pub has_guarded_cells: bool,
}

impl NewRows<'_> {
    /// Predicts every row into a file, which is written whole or not at all.
    pub fn write(&self, path: &Path) -> Result<Summary> {
        let format = Format::of(path)?;
        let mut summary = Summary { rows: self.rows, ..Summary::default() };
        let written = write_atomically(path, |file| match format {
            Format::Text(separator) => self.write_text(file, separator, &mut summary),
            Format::Parquet => self.write_parquet(file, &mut summary),
        });
        written.map(|()| summary)
    }

    fn write_text(&self, file: &mut File, separator: u8, summary: &mut Summary) -> io::Result<()> {
        for chunks in self.chunks().chunks(CHUNKS_AT_ONCE) {
            let tables = self.predict_all(chunks, summary)?;
            let render = |(table, rows): (&Table, &Range<usize>)| to_text(table, separator, rows.start == 0);
            for text in tables.par_iter().zip(chunks).map(render).collect::<io::Result<Vec<_>>>()? {
                summary.has_guarded_cells |= text.has_guarded_cells;
                file.write_all(&text.bytes)?;
            }
        }
        Ok(())
    }

    fn write_parquet(&self, file: &mut File, summary: &mut Summary) -> io::Result<()> {
        let integers: Vec<_> = self.carried.iter().map(|column| column.values.is_whole()).collect();
        let chunks = self.chunks();
        let mut batches = chunks.chunks(CHUNKS_AT_ONCE);
        let first = self.predict_all(batches.next().expect("a table has rows"), summary)?;
        let mut failure = Ok(());
        let rest = batches
            .map_while(|chunks| self.predict_all(chunks, summary).map_err(|cause| failure = Err(cause)).ok());
        artifact::write_parquet(file, first.into_iter().chain(rest.flatten()), &integers)?;
        failure
    }

    /// Predicts some chunks side by side, and adds their flags to the summary.
    fn predict_all(&self, chunks: &[Range<usize>], summary: &mut Summary) -> io::Result<Vec<Table>> {
        let tables = chunks.par_iter().map(|rows| self.predict(rows.clone())).collect::<Result<Vec<_>>>();
        let tables = tables.map_err(io::Error::other)?;
        for flags in tables.iter().filter_map(|table| table.column(FLAGS)) {
            if let Values::Text { levels, codes } = &flags.values {
                summary.flagged_rows += codes.iter().filter(|&&code| code != MISSING).count();
                summary.first_flags = summary.first_flags.take().or(levels.first().cloned());
            }
        }
        Ok(tables)
    }
}

/// Some rows as delimited text.
struct TextChunk {
    bytes: Vec<u8>,
    has_guarded_cells: bool,
}

/// Spells a table's rows. Text that a spreadsheet would compute gets an apostrophe.
fn to_text(table: &Table, separator: u8, with_header: bool) -> io::Result<TextChunk> {
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    let mut has_guarded_cells = false;
    let mut guard = |text: &str| {
        let needs_guard = is_formula(text);
        has_guarded_cells |= needs_guard;
        if needs_guard { format!("'{text}") } else { text.to_owned() }
    };
    if with_header {
        writer.write_record(table.names().map(&mut guard))?;
    }
    let guarded_levels = |column: &Column| match &column.values {
        Values::Text { levels, .. } => levels.iter().map(|level| guard(level)).collect(),
        Values::Number(_) | Values::Date(_) => Vec::new(),
    };
    let levels: Vec<Vec<String>> = table.columns.iter().map(guarded_levels).collect();
    for row in 0..table.rows() {
        for (column, levels) in table.columns.iter().zip(&levels) {
            match &column.values {
                values if values.is_missing(row) => writer.write_field("")?,
                Values::Number(numbers) => writer.write_field(spell::number(numbers[row]))?,
                Values::Date(days) => writer.write_field(spell::date(days[row]))?,
                Values::Text { codes, .. } => writer.write_field(&levels[codes[row] as usize])?,
            }
        }
        writer.write_record(None::<&[u8]>)?;
    }
    Ok(TextChunk { bytes: writer.into_inner().map_err(|cause| cause.into_error())?, has_guarded_cells })
}
