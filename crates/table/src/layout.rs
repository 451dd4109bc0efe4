//! Where the table lies among the rows of a text file or a sheet: titles, header, units, data and notes.
//!
//! The columns of numbers tell these apart: a header has words in them, and a row of data has numbers.

use std::cmp::Reverse;
use std::collections::HashSet;

use pipeline::Decimal;

use crate::cells::{Cells, Gathered, Places, trim};
use crate::dialect::commonest;
use crate::missing::Missing;
use crate::read::{Note, Request};
use crate::{Result, date, limits, names, number};

/// How many rows at the top are searched for the header.
pub const HEAD_ROWS: usize = 120;
/// How many rows at the bottom may be notes.
pub const TAIL_ROWS: usize = 30;

const SUMMARIES: [&str; 12] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "mean",
    "average",
    "median",
    "sd",
    "min",
    "max",
    "summe",
    "gesamt",
];

/// A row that is not empty.
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    pub fn new(line: usize, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { line, cells: cells.into_iter().map(|cell| trim(cell.as_ref()).to_owned()).collect() }
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(String::as_str).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    /// The number of cells up to the last that is filled.
    fn extent(&self) -> usize {
        self.filled().last().map_or(0, |(column, _)| column + 1)
    }
}

pub struct Layout {
    /// Distinct, one for each column.
    pub names: Vec<String>,
    /// A row may leave out only the columns from here on, which have no names.
    pub least_width: usize,
    /// The line of the first row of data.
    pub first_line: usize,
    /// The names as they were written. Empty if there is no header.
    header: Vec<String>,
    head: Head,
    unit: &'static str,
    notes: Vec<Note>,
}

impl Layout {
    /// `unit` is what the file calls a row. With `row_names`, a header may lack the first name, as R's do.
    pub fn find(rows: Vec<Row>, request: &Request, unit: &'static str, row_names: bool) -> Result<Self> {
        if rows.is_empty() {
            return Err("the file is empty; check that the export finished".into());
        }
        let head = Head::new(rows, request.missing.clone());
        limits::check(0, head.width)?;
        let header_row = match request.reading.header {
            Some(false) => None,
            Some(true) => head.header().or(Some(head.first_full_row())),
            None => head.header(),
        };
        let top = header_row.unwrap_or_else(|| head.first_full_row());
        let mut notes = Vec::new();
        let mut note = |message| notes.push(Note::on_table(message));
        if top > 0 {
            note(format!("{}, above the table", left_out(unit, &head.rows[..top])));
        }
        let mut first = top + usize::from(header_row.is_some());
        if header_row.is_some() && head.rows.get(first).is_some_and(|row| head.holds_units(row)) {
            note(format!(
                "{}, which holds units or a second header",
                left_out(unit, &head.rows[first..=first])
            ));
            first += 1;
        }
        if header_row.is_none() && request.reading.header.is_none() {
            note("there is no header, so columns are named by their numbers; --header says otherwise".into());
        }
        let mut header = header_row.map_or(Vec::new(), |row| head.rows[row].cells.clone());
        let data = &head.rows[first..];
        if row_names && header.len() + 1 == head.width && starts_with_row_names(data, head.width) {
            header.insert(0, String::new());
        }
        let named = header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let (least_width, width) =
            if header.is_empty() { (head.width, head.width) } else { (named, header.len()) };
        let names =
            names::distinct((0..width).map(|index| header.get(index).map_or("", String::as_str)), &mut notes);
        let first_line = data.first().map_or(usize::MAX, |row| row.line);
        Ok(Self { names, least_width, first_line, header, head, unit, notes })
    }

    /// The cells of the first rows of data.
    pub fn sample_cells(&self) -> impl Iterator<Item = &str> {
        let data = self.head.rows.iter().filter(|row| row.line >= self.first_line);
        data.flat_map(Row::filled).map(|(_, cell)| cell)
    }

    /// A quick test that spares most lines from [`Self::is_header`].
    pub fn may_repeat_header(&self, line: &str) -> bool {
        let name = self.header.iter().find(|name| !name.is_empty());
        let name = name.filter(|name| !name.starts_with(|c: char| c.is_ascii_digit()));
        name.is_some_and(|name| {
            line.trim_start_matches(['"', ',', ';', '\t', ' ']).starts_with(name.as_str())
        })
    }

    /// Files that were joined end to end repeat their header.
    pub fn is_header(&self, row: &Row) -> bool {
        row.cells == self.header && self.head.tally(row).words > 0
    }

    /// How many of the last rows are data, and a note on the rest.
    pub fn data_rows(&self, tail: &[Row]) -> (usize, Option<Note>) {
        let is_data = |row: &Row| row.line == self.first_line || !self.head.is_footnote(row);
        let count = tail.iter().rposition(is_data).map_or(0, |last| last + 1);
        let message = || format!("{}, below the table", left_out(self.unit, &tail[count..]));
        (count, (count < tail.len()).then(|| Note::on_table(message())))
    }

    /// Names the columns, and leaves out those that have neither a name nor a value.
    pub fn finish(
        self,
        columns: Vec<Cells>,
        places: Places,
        decimal: Option<Decimal>,
        below: Option<Note>,
    ) -> Gathered {
        let is_named = |index: usize| self.header.get(index).is_some_and(|name| !name.is_empty());
        let all = self.names.into_iter().zip(columns).enumerate();
        let kept = all.filter(|(index, (_, cells))| is_named(*index) || !cells.is_blank());
        let (names, columns) = kept.map(|(_, column)| column).unzip();
        Gathered { names, columns, places, decimal, notes: self.notes.into_iter().chain(below).collect() }
    }
}

fn left_out(unit: &str, rows: &[Row]) -> String {
    let start: String = rows[0].filled().take(1).flat_map(|(_, cell)| cell.chars()).take(40).collect();
    match (rows[0].line, rows[rows.len() - 1].line) {
        (first, last) if first == last => format!("left out {unit} {first} (`{}`)", start.escape_debug()),
        (first, last) => format!("left out {unit}s {first} to {last} (`{}` …)", start.escape_debug()),
    }
}

fn starts_with_row_names(data: &[Row], width: usize) -> bool {
    let names: HashSet<_> = data.iter().map(|row| row.cell(0)).collect();
    names.len() == data.len() && data.iter().any(|row| row.extent() == width)
}

/// The first rows of a file, and what their lower half, which is taken to be data, looks like.
struct Head {
    rows: Vec<Row>,
    missing: Missing,
    /// The usual number of cells in a row.
    width: usize,
    /// The usual number of them that are filled.
    filled: usize,
    /// Whether each column holds numbers or dates.
    numeric: Vec<bool>,
}

/// What a row has in the numeric columns.
#[derive(Default)]
struct Tally {
    numbers: usize,
    words: usize,
}

impl Head {
    fn new(rows: Vec<Row>, missing: Missing) -> Self {
        // Notes below a small table may fill its lower half, so rows of a single cell have no say.
        let telling: Vec<_> = rows.iter().filter(|row| row.filled().count() > 1).collect();
        let telling = if telling.is_empty() { rows.iter().collect() } else { telling };
        let lower = &telling[telling.len() / 2..];
        let width = commonest(lower.iter().map(|row| row.cells.len())).map_or(0, |(width, _)| width);
        let filled = commonest(lower.iter().map(|row| row.filled().count())).map_or(0, |(filled, _)| filled);
        let is_numeric = |column: usize| {
            let cells = lower.iter().map(|row| row.cell(column)).filter(|cell| !missing.among_numbers(cell));
            let (numbers, words): (Vec<_>, Vec<_>) = cells.take(15).partition(|cell| is_quantity(cell));
            !numbers.is_empty() && numbers.len() >= words.len()
        };
        let numeric = (0..width).map(is_numeric).collect();
        Self { rows, missing, width, filled, numeric }
    }

    fn header(&self) -> Option<usize> {
        let top = self.first_full_row();
        if !self.numeric.contains(&true) {
            let start = &self.rows[top..self.rows.len().min(top + 2)];
            let is_new = |row: &Row| 2 * self.recurring(row) < row.filled().count();
            return fullest(start.iter().enumerate().take_while(|(_, row)| is_new(row))).map(|row| top + row);
        }
        let is_data = |row: &Row| {
            let tally = self.tally(row);
            tally.numbers > 0 && tally.numbers >= tally.words && row.filled().count() >= self.filled
        };
        let is_heading = |row: &Row| {
            let (tally, filled) = (self.tally(row), row.filled().count());
            // Where a frame's unnamed index is the only column of numbers, a header has no word above any.
            let is_wordy = tally.words > tally.numbers || (tally.numbers == 0 && self.recurring(row) == 0);
            is_wordy
                && 2 * (filled + usize::from(row.cell(0).is_empty())) > self.filled
                && 2 * self.recurring(row) < filled
        };
        let above = self.rows.iter().enumerate().take_while(|(_, row)| !is_data(row));
        fullest(above.filter(|(_, row)| is_heading(row)))
            .or_else(|| self.has_numbers_for_names(&self.rows[top]).then_some(top))
    }

    /// The first row that is not a title.
    fn first_full_row(&self) -> usize {
        let is_full = |row: &Row| {
            let is_wide = row.cells.len() + 1 >= self.width;
            let tally = self.tally(row);
            tally.numbers > tally.words || (is_wide && 2 * row.filled().count() > self.filled)
        };
        self.rows.iter().position(is_full).unwrap_or(0)
    }

    /// Years, wavelengths and column numbers make headers too. They run in order, beside a name or from 0.
    fn has_numbers_for_names(&self, row: &Row) -> bool {
        let numbers: Vec<f64> = row.filled().filter_map(|(_, cell)| cell.parse().ok()).collect();
        let is_ordered = numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b);
        let counts_from_zero =
            numbers.len() > 3 && numbers.iter().zip(0..).all(|(&x, index)| x == f64::from(index));
        let is_name = |(column, cell): (usize, &str)| {
            let values: HashSet<_> = self.rows.iter().map(|other| other.cell(column)).collect();
            let is_category = 2 * values.len() <= self.rows.len() + 2;
            let is_word = !is_quantity(cell) && !self.missing.among_numbers(cell);
            is_word && !self.recurs(row, column) && (is_category || self.is_numeric(column))
        };
        is_ordered
            && self.rows.len() > 1
            && self.recurring(row) == 0
            && (counts_from_zero || row.filled().any(is_name))
    }

    /// Whether the row below the header gives units, such as `kg` or `-`, in place of numbers.
    fn holds_units(&self, row: &Row) -> bool {
        let tally = self.tally(row);
        let only_in_numeric =
            row.filled().all(|(column, cell)| self.is_numeric(column) && !self.missing.among_words(cell));
        tally.numbers == 0 && self.recurring(row) == 0 && (tally.words > 1 || only_in_numeric)
    }

    /// Whether a row at the bottom is a remark or a row of totals. A row that was cut short is neither.
    fn is_footnote(&self, row: &Row) -> bool {
        let mut filled = row.filled();
        let Some((column, first)) = filled.next() else { return true };
        let is_summary = SUMMARIES.contains(&first.trim_end_matches(':').to_lowercase().as_str());
        if is_summary && !self.recurs(row, column) && filled.all(|(_, cell)| is_quantity(cell)) {
            return true;
        }
        let is_sparse = row.cells.len() != self.width || 2 * row.filled().count() <= self.filled;
        is_sparse && self.tally(row).numbers == 0 && self.recurring(row) == 0
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.numeric.get(column) == Some(&true)
    }

    fn tally(&self, row: &Row) -> Tally {
        let mut tally = Tally::default();
        for (_, cell) in row.filled().filter(|(column, _)| self.is_numeric(*column)) {
            if is_quantity(cell) {
                tally.numbers += 1;
            } else if !self.missing.among_numbers(cell) {
                tally.words += 1;
            }
        }
        tally
    }

    /// How many of a row's cells in text columns are levels that other rows have too.
    fn recurring(&self, row: &Row) -> usize {
        row.filled().filter(|(column, _)| !self.is_numeric(*column) && self.recurs(row, *column)).count()
    }

    fn recurs(&self, row: &Row, column: usize) -> bool {
        let is_copy_of_header = |other: &Row| other.cells == row.cells && self.tally(other).words > 0;
        let mut others = self.rows.iter().filter(|other| other.line != row.line);
        others.any(|other| other.cell(column) == row.cell(column) && !is_copy_of_header(other))
    }
}

/// The index of the first row that has the most distinct cells: names, rather than groups of them or units.
fn fullest<'a>(rows: impl Iterator<Item = (usize, &'a Row)>) -> Option<usize> {
    let distinct = |row: &Row| row.filled().map(|(_, cell)| cell).collect::<HashSet<_>>().len();
    // pandas leaves the first name empty, which must not count against its header.
    let score = |row: &Row| distinct(row) + usize::from(row.cell(0).is_empty());
    rows.min_by_key(|(_, row)| Reverse(score(row))).map(|(index, _)| index)
}

fn is_quantity(cell: &str) -> bool {
    number::Spelled::parse(cell).is_some() || date::Spelled::parse(cell).is_some()
}
