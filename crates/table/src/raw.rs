//! What a format's reader returns: cells, and whatever the file declares about them.

use frame::Kind;
use frame::schema::Notation;
use pipeline::Decimal;

use crate::cells::Cells;
use crate::note::Note;

/// A table as the file has it.
pub struct RawTable {
    pub columns: Vec<RawColumn>,
    pub row_numbers: RowNumbers,
    /// The decimal mark, if the file shows which it uses.
    pub decimal: Option<Decimal>,
    /// Whether the file quotes its text and never `NA`, as R writes a missing value.
    pub has_bare_na: bool,
    pub notes: Vec<Note>,
}

impl RawTable {
    /// Makes a table of a format that has types, and whose rows are simply counted.
    pub fn typed(columns: Vec<RawColumn>, notes: Vec<Note>) -> Self {
        Self {
            columns,
            row_numbers: RowNumbers::new("row", Vec::new()),
            decimal: None,
            has_bare_na: false,
            notes,
        }
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }
}

/// A column as the file has it.
pub struct RawColumn {
    pub heading: Heading,
    pub cells: Cells,
}

/// What a file says about a column, apart from its cells.
#[derive(Clone, Debug, Default)]
pub struct Heading {
    /// Tidy, and distinct within the table.
    pub name: String,
    /// The kind that a text file's header declares.
    pub kind: Option<Kind>,
    /// Whether the numbers are declared to be times of day or durations, in days.
    pub is_duration: bool,
    /// What the column is, if the file declares it to be no predictor.
    pub excluded_as: Option<&'static str>,
    pub notation: Notation,
}

impl Heading {
    /// Declares the codes from `low` to `high` missing. An open end is stored as the largest finite number.
    pub fn add_missing_range(&mut self, low: f64, high: f64) {
        if low <= high {
            self.notation.missing_ranges.push([low, high].map(|end| end.clamp(f64::MIN, f64::MAX)));
        }
    }
}

/// Where each row of the table lies in the file.
pub struct RowNumbers {
    /// What the file calls a row, such as "line".
    unit: &'static str,
    /// Empty where rows are simply counted.
    numbers: Vec<u32>,
}

impl RowNumbers {
    pub fn new(unit: &'static str, numbers: Vec<u32>) -> Self {
        Self { unit, numbers }
    }

    /// Says where a row lies, as in "line 7".
    pub fn describe(&self, row: usize) -> String {
        format!("{} {}", self.unit, self.numbers.get(row).map_or(row + 1, |&number| number as usize))
    }
}
