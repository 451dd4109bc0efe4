//! The first rows of a text file or a sheet, and what they show about any other row.
//!
//! The columns of numbers tell rows apart: a header has words in them, and a row of data has numbers.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use pipeline::Decimal;
use rustc_hash::FxHashSet;

use crate::cells::trim;
use crate::missing::Missing;
use crate::parse::date::WrittenDate;
use crate::parse::number::{self, WrittenNumber};
use crate::parse::time::WrittenTime;

/// How many cells of a column decide whether it holds numbers.
const CELLS_SAMPLED: usize = 15;
/// The first cell of a row that sums up the table.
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

/// A row's cells, without their padding.
#[derive(Clone)]
pub struct Row<'a> {
    /// The number of its line or row in the file, from 1.
    pub number: usize,
    pub cells: Vec<Cow<'a, str>>,
}

impl<'a> Row<'a> {
    pub fn new(number: usize, cells: impl IntoIterator<Item = Cow<'a, str>>) -> Self {
        let trimmed = |cell: Cow<'a, str>| match cell {
            Cow::Borrowed(cell) => Cow::Borrowed(trim(cell)),
            Cow::Owned(cell) => Cow::Owned(trim(&cell).to_owned()),
        };
        Self { number, cells: cells.into_iter().map(trimmed).collect() }
    }

    /// Returns a cell, which is empty if the row ends before it.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", Cow::as_ref)
    }

    /// Lists the cells that are not empty, each after its column.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(Cow::as_ref).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    /// Counts the different cells that are not empty.
    pub fn distinct(&self) -> usize {
        self.filled().map(|(_, cell)| cell).collect::<FxHashSet<_>>().len()
    }
}

/// The first rows that are not empty, and what their lower half, which is taken to be data, looks like.
pub struct Head<'a> {
    pub rows: Vec<Row<'a>>,
    /// The usual number of cells in a row.
    pub width: usize,
    /// The usual number of them that are filled.
    filled: usize,
    /// Whether each column holds numbers, dates or times.
    numeric: Vec<bool>,
    missing: Missing<'a>,
}

/// What a row has in the numeric columns.
#[derive(Default)]
pub struct Tally {
    pub numbers: usize,
    pub words: usize,
}

impl<'a> Head<'a> {
    /// Describes some rows, of which there is at least one.
    pub fn new(rows: Vec<Row<'a>>, missing: Missing<'a>) -> Self {
        // Notes below a small table may fill its lower half, so rows of a single cell have no say.
        let mut voters: Vec<_> = rows.iter().filter(|row| row.filled().count() > 1).collect();
        if voters.is_empty() {
            voters = rows.iter().collect();
        }
        let lower = &voters[voters.len() / 2..];
        let width = mode(lower.iter().map(|row| row.cells.len())).value;
        let filled = mode(lower.iter().map(|row| row.filled().count())).value;
        let is_numeric = |column: usize| {
            let cells = lower.iter().map(|row| row.cell(column)).filter(|cell| !missing.among_numbers(cell));
            let numbers = cells.clone().take(CELLS_SAMPLED).filter(|cell| is_quantity(cell)).count();
            numbers > 0 && 2 * numbers >= cells.take(CELLS_SAMPLED).count()
        };
        let numeric = (0..width).map(is_numeric).collect();
        Self { rows, width, filled, numeric, missing }
    }

    /// Guesses which row is the header, if any is.
    pub fn guess_header(&self) -> Option<usize> {
        let top = self.first_full_row();
        if !self.numeric.contains(&true) {
            let start = self.rows.iter().enumerate().skip(top).take(2);
            return fullest(start.take_while(|(_, row)| 2 * self.recurring(row) < row.filled().count()));
        }
        let above_data = self.rows.iter().enumerate().take_while(|(_, row)| !self.is_full_of_numbers(row));
        fullest(above_data.filter(|(_, row)| self.is_heading(row)))
            .or_else(|| self.has_numbers_for_names(&self.rows[top]).then_some(top))
    }

    fn is_full_of_numbers(&self, row: &Row) -> bool {
        let Tally { numbers, words } = self.tally(row);
        numbers > 0 && numbers >= words && row.filled().count() >= self.filled
    }

    /// Whether a row is mostly filled, with words that no other row has.
    fn is_heading(&self, row: &Row) -> bool {
        let Tally { numbers, words } = self.tally(row);
        let (filled, recurring) = (row.filled().count(), self.recurring(row));
        // Where a frame's unnamed index is the only column of numbers, a header has no word above any.
        let is_wordy = words > numbers || (numbers == 0 && recurring == 0);
        is_wordy && 2 * (filled + usize::from(row.cell(0).is_empty())) > self.filled && 2 * recurring < filled
    }

    /// Finds the first row that is not a title.
    pub fn first_full_row(&self) -> usize {
        let is_full = |row: &Row| {
            let Tally { numbers, words } = self.tally(row);
            let is_wide = row.cells.len() + 1 >= self.width;
            numbers > words || (is_wide && 2 * row.filled().count() > self.filled)
        };
        self.rows.iter().position(is_full).unwrap_or(0)
    }

    /// Whether a row is a header of years, wavelengths or column numbers. They run in order, beside a name or from 0.
    fn has_numbers_for_names(&self, row: &Row) -> bool {
        let numbers: Vec<f64> = row.filled().filter_map(|(_, cell)| cell.parse().ok()).collect();
        let is_ordered = numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b);
        let counts_from_zero =
            numbers.len() > 3 && numbers.iter().zip(0..).all(|(&number, index)| number == f64::from(index));
        is_ordered
            && self.rows.len() > 1
            && self.recurring(row) == 0
            && (counts_from_zero || row.filled().any(|(column, _)| self.is_name(row, column)))
    }

    /// Whether a cell is a word that its column of numbers or of a few levels has nowhere else.
    fn is_name(&self, row: &Row, column: usize) -> bool {
        let cell = row.cell(column);
        if is_quantity(cell) || self.missing.among_numbers(cell) || self.recurs(row, column) {
            return false;
        }
        let levels: FxHashSet<_> = self.rows.iter().map(|other| other.cell(column)).collect();
        self.is_numeric(column) || 2 * levels.len() <= self.rows.len() + 2
    }

    /// Whether the row below the header gives units, such as `kg` or `-`, in place of numbers.
    pub fn holds_units(&self, row: &Row) -> bool {
        let Tally { numbers, words } = self.tally(row);
        let is_only_in_numeric =
            row.filled().all(|(column, cell)| self.is_numeric(column) && !self.missing.among_text(cell));
        numbers == 0 && self.recurring(row) == 0 && (words > 1 || is_only_in_numeric)
    }

    /// Whether a row is a word such as `Total` and then only numbers.
    pub fn is_summary(&self, row: &Row) -> bool {
        let mut filled = row.filled();
        filled.next().is_some_and(|(column, first)| {
            SUMMARIES.contains(&first.trim_end_matches(':').to_lowercase().as_str())
                && !self.recurs(row, column)
                && filled.all(|(_, cell)| is_quantity(cell))
        })
    }

    /// Whether a row is a few words that no row of data has. A row that was cut short has numbers or levels.
    pub fn is_remark(&self, row: &Row) -> bool {
        let is_sparse = row.cells.len() != self.width || 2 * row.filled().count() <= self.filled;
        is_sparse && self.tally(row).numbers == 0 && self.recurring(row) == 0
    }

    /// Counts the numbers and the words that a row has in the numeric columns.
    pub fn tally(&self, row: &Row) -> Tally {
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

    /// Whether another row has the same cell in a column. A repeated header does not count.
    pub fn recurs(&self, row: &Row, column: usize) -> bool {
        let is_copy_of_header = |other: &Row| other.cells == row.cells && self.tally(other).words > 0;
        let mut others = self.rows.iter().filter(|other| other.number != row.number);
        others.any(|other| other.cell(column) == row.cell(column) && !is_copy_of_header(other))
    }

    /// Counts the cells of a row, in text columns, that are levels which other rows have too.
    fn recurring(&self, row: &Row) -> usize {
        row.filled().filter(|(column, _)| !self.is_numeric(*column) && self.recurs(row, *column)).count()
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.numeric.get(column) == Some(&true)
    }
}

/// Finds the first row with the most distinct cells: names, rather than groups of them or units.
fn fullest<'r>(rows: impl Iterator<Item = (usize, &'r Row<'r>)>) -> Option<usize> {
    // pandas leaves the first name empty, which must not count against its header.
    let score = |row: &Row| row.distinct() + usize::from(row.cell(0).is_empty());
    rows.min_by_key(|(_, row)| Reverse(score(row))).map(|(index, _)| index)
}

/// Whether a cell is a number, a date or a time.
pub fn is_quantity(cell: &str) -> bool {
    number::plain(cell, Decimal::Point).is_some()
        || WrittenNumber::parse(cell).is_some()
        || WrittenDate::parse(cell).is_some()
        || WrittenTime::parse(cell).is_some()
}

/// The commonest of some values.
#[derive(Clone, Copy, Default)]
pub struct Mode {
    pub value: usize,
    pub count: usize,
}

/// Finds the commonest value. Ties go to the larger one, and no values give a count of 0.
pub fn mode(values: impl Iterator<Item = usize>) -> Mode {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts
        .into_iter()
        .map(|(value, count)| Mode { value, count })
        .max_by_key(|mode| mode.count)
        .unwrap_or_default()
}
