//! CSV, TSV and whitespace-separated text.
//!
//! polars parses the cells, a block at a time. It pads a short line in silence and cannot say on which line
//! a fault lies, so each record is checked on its way into the block.

use std::collections::VecDeque;
use std::io::Cursor;
use std::sync::Arc;

use pipeline::Decimal;
use polars::prelude::{CsvParseOptions, CsvReadOptions, DataFrame, DataType, Field, Schema, SerReader};
use rayon::prelude::*;

use crate::cells::{Cells, Gathered, Gatherer, Places};
use crate::dialect::{Dialect, Unfinished};
use crate::layout::{HEAD_ROWS, Layout, Row, TAIL_ROWS};
use crate::lines::{Line, Lines};
use crate::read::{Note, Request};
use crate::{Result, limits, number};

/// A quoted cell that runs on for longer than this was never closed.
const LINES_IN_A_CELL: usize = 1000;

pub fn gather(lines: Lines, request: &Request) -> Result<Gathered> {
    let dialect = choose_dialect(lines.restart()?, request)?;
    let head = sample(Records { lines: lines.restart()?, dialect })?;
    let head: Vec<_> = head.iter().map(|record| to_row(record, dialect)).collect();
    let layout = Layout::find(head, request, "line", dialect != Dialect::Separator(b','))?;
    let by_separator = (dialect == Dialect::Separator(b';')).then_some(Decimal::Comma);
    let decimal = request.reading.decimal.or_else(|| number::decimal_mark(layout.sample_cells()));
    let decimal = decimal.or(request.earlier.decimal);
    let body = Body { lines, dialect, layout, request, decimal: decimal.unwrap_or(Decimal::Point) };

    let mut columns: Vec<_> = request.wanted(&body.layout.names)?.into_iter().map(Gatherer::new).collect();
    let (places, below) = body.read(&mut columns)?;
    if columns.iter().any(Gatherer::gave_up) {
        columns = columns.into_iter().map(Gatherer::for_second_pass).collect();
        body.read(&mut columns)?;
    }
    let columns: Vec<Cells> = columns.into_iter().map(Gatherer::finish).collect();
    Ok(body.layout.finish(columns, places, decimal.or(by_separator), below))
}

fn choose_dialect(lines: Lines, request: &Request) -> Result<Dialect> {
    if let Some(name) = &request.reading.separator {
        return Dialect::named(name);
    }
    let head = sample(lines)?;
    let texts: Vec<_> = head.iter().map(|line| line.text.as_str()).collect();
    // Excel's way for a file to name its own separator.
    if let Some(name) = texts.first().and_then(|text| text.strip_prefix("sep=")) {
        return Dialect::named(name);
    }
    let uncommented: Vec<_> = texts.iter().copied().filter(|text| !text.starts_with('#')).collect();
    Ok(Dialect::guess(if uncommented.len() > 1 { &uncommented } else { &texts }))
}

/// The first lines; fewer where they are very long.
fn sample(lines: impl Iterator<Item = Result<Line>>) -> Result<Vec<Line>> {
    let (mut head, mut bytes) = (Vec::new(), 0);
    for line in lines.take(HEAD_ROWS) {
        let line = line?;
        bytes += line.text.len();
        head.push(line);
        if head.len() >= 12 && bytes > 1 << 18 {
            break;
        }
    }
    Ok(head)
}

fn to_row(record: &Line, dialect: Dialect) -> Row {
    let cells = dialect.split(&record.text).expect("a record is whole");
    // NumPy writes its header as a comment.
    let comment_mark = usize::from(dialect == Dialect::Whitespace && cells[0] == "#");
    Row::new(record.number, cells.iter().skip(comment_mark))
}

/// The lines that hold something, joined where a quoted cell spans several.
struct Records {
    lines: Lines,
    dialect: Dialect,
}

impl Records {
    fn complete(&mut self, mut record: Line) -> Result<Line> {
        let start = record.number;
        let unclosed = || {
            format!(
                "line {start}: a cell starts with a quote (\") that is never closed; close or remove the quote"
            )
        };
        let mut state = self.dialect.split(&record.text).err();
        while state == Some(Unfinished::Open) {
            let line = self.lines.next().transpose()?;
            let line = line.filter(|line| line.number < start + LINES_IN_A_CELL).ok_or_else(unclosed)?;
            record.text.push('\n');
            record.text.push_str(&line.text);
            if line.text.contains('"') {
                state = self.dialect.split(&record.text).err();
            }
        }
        if state.is_some() { Err(unclosed()) } else { Ok(record) }
    }
}

impl Iterator for Records {
    type Item = Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        let separator = char::from(self.dialect.separator());
        // The last is the end-of-file mark of old DOS programs.
        let is_filler = |c: char| c == separator || c.is_whitespace() || c == '\0' || c == '\x1a';
        loop {
            let record = match self.lines.next()? {
                Ok(line) if line.text.contains('"') => self.complete(line),
                other => other,
            };
            if !record.as_ref().is_ok_and(|record| record.text.chars().all(|c| is_filler(c) || c == '"')) {
                return Some(record);
            }
        }
    }
}

/// The rows of data in a file whose layout is known.
struct Body<'a> {
    lines: Lines,
    dialect: Dialect,
    layout: Layout,
    request: &'a Request<'a>,
    decimal: Decimal,
}

impl Body<'_> {
    /// Adds every row to the columns. Returns the rows' lines, and a note on what lay below them.
    fn read(&self, columns: &mut [Gatherer]) -> Result<(Places, Option<Note>)> {
        // polars sets up each column many times a block, so a wide table needs larger blocks.
        let block_bytes = (columns.len() << 12).clamp(1 << 21, 1 << 26);
        let mut records = Records { lines: self.lines.restart()?, dialect: self.dialect };
        let mut places = Places::new("line");
        // The last records are held back until it is known whether they are notes.
        let mut tail = VecDeque::new();
        // The next block; with the last comes its note, if any.
        let mut fill = || -> Result<(Vec<u8>, Option<Option<Note>>)> {
            let mut block = vec![b'\n'];
            for record in records.by_ref() {
                tail.extend(Some(record?).filter(|record| record.number >= self.layout.first_line));
                if tail.len() > TAIL_ROWS {
                    self.append(&tail.pop_front().expect("it is not empty"), &mut block, &mut places)?;
                }
                if block.len() > block_bytes {
                    return Ok((block, None));
                }
            }
            let rows: Vec<_> = tail.iter().map(|record| to_row(record, self.dialect)).collect();
            let (data_rows, below) = self.layout.data_rows(&rows);
            tail.iter()
                .take(data_rows)
                .try_for_each(|record| self.append(record, &mut block, &mut places))?;
            Ok((block, Some(below)))
        };
        let (mut block, mut end) = fill()?;
        let file_bytes = std::fs::metadata(self.request.path).map_or(0, |metadata| metadata.len());
        let mut blocks = Some(file_bytes as f64 / block.len() as f64);
        while end.is_none() {
            let (parsed, next) = rayon::join(|| self.parse(block, columns), &mut fill);
            (block, end) = parsed.and(next)?;
            if let Some(blocks) = blocks.take() {
                columns.iter_mut().for_each(|column| column.make_room(blocks));
            }
        }
        self.parse(block, columns)?;
        Ok((places, end.flatten()))
    }

    /// Checks a record, and adds it to the block in the strict form that polars reads.
    fn append(&self, record: &Line, block: &mut Vec<u8>, places: &mut Places) -> Result<()> {
        let (width, text) = (self.layout.names.len(), &record.text);
        if self.layout.may_repeat_header(text) && self.layout.is_header(&to_row(record, self.dialect)) {
            return Ok(());
        }
        if self.dialect != Dialect::Whitespace && !text.contains('"') && self.dialect.width(text) == Ok(width)
        {
            block.extend_from_slice(text.as_bytes());
        } else {
            let cells = self.dialect.split(text).expect("a record is whole");
            if cells.len() < self.layout.least_width || cells.iter().skip(width).any(|cell| !cell.is_empty())
            {
                return Err(self.ragged(record.number, &Row::new(record.number, &cells).cells));
            }
            for (index, cell) in cells.iter().take(width).enumerate() {
                block.extend((index > 0).then_some(self.dialect.separator()));
                block.push(b'"');
                for byte in cell.bytes() {
                    block.extend((byte == b'"').then_some(b'"'));
                    block.push(byte);
                }
                block.push(b'"');
            }
        }
        block.push(b'\n');
        places.lines.push(record.number as u32);
        limits::check(places.lines.len(), width)
    }

    fn ragged(&self, line: usize, cells: &[String]) -> String {
        let names = &self.layout.names;
        let counts =
            format!("line {line} has {} cells where the table has {} columns", cells.len(), names.len());
        let Some(extra) = cells.iter().skip(names.len()).find(|cell| !cell.is_empty()) else {
            let lacking = &names[cells.len()];
            return format!("{counts}, so it ends before column `{lacking}`; complete or remove the line");
        };
        let separator = match self.dialect {
            Dialect::Separator(b'\t') => "a tab".into(),
            Dialect::Separator(byte) => format!("`{}`", char::from(byte)),
            _ => "a space".into(),
        };
        let last = &names[names.len() - 1];
        format!(
            "{counts}: `{extra}` comes after the last column, `{last}`; put quotes round any cell that holds \
             {separator}, or name the right separator with --separator"
        )
    }

    fn parse(&self, block: Vec<u8>, columns: &mut [Gatherer]) -> Result<()> {
        if block.len() == 1 {
            return Ok(());
        }
        let frame =
            to_frame(block, columns.len(), self.dialect.separator()).map_err(|cause| cause.to_string())?;
        columns.par_iter_mut().zip(frame.columns()).for_each(|(gatherer, column)| {
            let texts = column.str().expect("every column is read as text");
            let cells =
                || texts.downcast_iter().flat_map(|array| array.iter().map(Option::unwrap_or_default));
            gatherer.extend(cells, self.decimal, &self.request.missing);
        });
        Ok(())
    }
}

/// A block starts with an empty line, so that polars never takes its first bytes for a compressed file's.
fn to_frame(block: Vec<u8>, width: usize, separator: u8) -> polars::prelude::PolarsResult<DataFrame> {
    let schema: Schema =
        (0..width).map(|index| Field::new(index.to_string().into(), DataType::String)).collect();
    let options = CsvReadOptions {
        has_header: false,
        skip_lines: 1,
        schema: Some(Arc::new(schema)),
        // This sets only how finely the block is cut: into sixteen pieces, which run in parallel.
        n_threads: Some(1),
        parse_options: Arc::new(CsvParseOptions { separator, ..Default::default() }),
        ..Default::default()
    };
    options.into_reader_with_file_handle(Cursor::new(block)).finish()
}
