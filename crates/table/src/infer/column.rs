//! The state of the work on one column, and what the rules for numbers, times and dates share.

use frame::Kind;
use frame::schema::Notation;
use pipeline::{DateOrder, Decimal};

use crate::Result;
use crate::cells::TextCells;
use crate::note::{Note, and_more, excerpt};
use crate::raw::RowNumbers;
use crate::request::{Expected, Goal};

/// A column with more distinct numbers than this is a measurement, and not a set of codes.
pub const MAX_CODES: usize = 10;

/// A column that starts with more distinct words than this, and no readable cell, is text.
const MAX_LEADING_WORDS: usize = 1000;

/// What holds for all the columns of a table.
pub struct TableFacts {
    pub row_numbers: RowNumbers,
    /// The decimal mark that the user gave.
    pub given_decimal: Option<Decimal>,
    /// The decimal mark for a column that does not show its own.
    pub decimal: Decimal,
    /// The order of dates for a column that does not show its own.
    pub date_order: Option<DateOrder>,
    /// Whether the file writes `NA` as R writes a missing value.
    pub has_bare_na: bool,
}

/// The work on one column.
pub struct Inference<'a> {
    pub name: &'a str,
    pub expected: Expected<'a>,
    pub table: &'a TableFacts,
    /// What the file declared, to which the rules add what the cells show.
    pub notation: Notation,
    pub notes: Vec<Note>,
}

impl<'a> Inference<'a> {
    /// Returns the kind that the column must have, if that is settled.
    pub fn kind(&self) -> Option<Kind> {
        if let Goal::Kind(kind) = self.expected.goal { Some(kind) } else { None }
    }

    /// Returns how the column was written in the known table, if it is a column of that.
    pub fn known_notation(&self) -> Option<&'a Notation> {
        self.expected.known.map(|known| &known.input.notation)
    }

    pub fn note(&mut self, topic: &'static str, predicate: &str) {
        self.notes.push(Note::on_column(self.name, topic, predicate));
    }

    /// Quotes the first of some spellings, and says where it stands and how many other cells have one of them.
    pub fn cite(&self, cells: &TextCells, spellings: &[usize]) -> String {
        let counts = cells.counts();
        let total = spellings.iter().map(|&spelling| counts[spelling]).sum();
        format!("{}{}", self.cite_one(cells, spellings[0]), and_more(total))
    }

    /// Quotes a spelling, and says where it first stands.
    pub fn cite_one(&self, cells: &TextCells, spelling: usize) -> String {
        let row = self.table.row_numbers.describe(cells.first_row(spelling));
        format!("{} in {row}", excerpt(&cells.spellings[spelling]))
    }

    /// Spells `COL=VALUE` for this column, as it is typed after a flag.
    pub fn flag_value(&self, value: &str) -> String {
        format!("'{}={value}'", self.name.replace('\'', r"'\''"))
    }

    /// Parses each spelling that is not missing.
    ///
    /// Unless the column's kind is settled, this gives up as soon as most cells are known to be unreadable.
    pub fn parse_each<T>(&self, cells: &TextCells, parse: impl Fn(&str) -> Option<T>) -> Option<Parsed<T>> {
        let counts = cells.counts();
        let may_give_up = self.expected.goal == Goal::Infer || self.expected.goal == Goal::Target;
        let filled: usize = counts.iter().sum();
        let mut parsed =
            Parsed { values: Vec::new(), unreadable: Vec::new(), readable_cells: 0, unreadable_cells: 0 };
        for (index, (spelling, &count)) in cells.spellings.iter().zip(&counts).enumerate() {
            let is_missing = self.expected.missing.among_numbers(spelling);
            let value = if is_missing { None } else { parse(spelling) };
            if value.is_some() {
                parsed.readable_cells += count;
            } else if !is_missing {
                parsed.unreadable.push(index);
                parsed.unreadable_cells += count;
            }
            parsed.values.push(value);
            let is_hopeless = parsed.readable_cells == 0 && parsed.unreadable.len() > MAX_LEADING_WORDS;
            if may_give_up && (is_hopeless || 2 * parsed.unreadable_cells > filled) {
                return None;
            }
        }
        (!may_give_up || parsed.unreadable_cells <= parsed.readable_cells).then_some(parsed)
    }

    /// Notes that the unreadable cells become missing. A column with no other cells is refused.
    pub fn note_unreadable<T>(&mut self, cells: &TextCells, parsed: &Parsed<T>, kind: &str) -> Result<()> {
        if parsed.unreadable.is_empty() {
            return Ok(());
        }
        let cited = self.cite(cells, &parsed.unreadable);
        if parsed.readable_cells == 0 {
            return Err(format!(
                "column `{}` must hold {kind}, and has {cited}; correct the cells",
                self.name
            ));
        }
        let hint = match self.expected.goal {
            Goal::Infer => format!(", or pass --kind {}", self.flag_value("category")),
            _ => String::new(),
        };
        self.note(
            "unreadable cells",
            &format!("holds {kind} but has {cited}, which is read as missing; correct the file{hint}"),
        );
        Ok(())
    }
}

/// How a column's spellings read as one kind.
pub struct Parsed<T> {
    /// One for each spelling. A missing or unreadable one has none.
    pub values: Vec<Option<T>>,
    /// The spellings that are neither readable nor missing.
    pub unreadable: Vec<usize>,
    pub readable_cells: usize,
    pub unreadable_cells: usize,
}

impl<T: Copy> Parsed<T> {
    /// Whether the unreadable cells are few enough to be typing errors: a single one, or at most one in ten.
    pub fn has_only_typos(&self) -> bool {
        (self.unreadable_cells == 1 && self.readable_cells >= 3)
            || 9 * self.unreadable_cells <= self.readable_cells
    }

    /// Lists the spellings whose value passes a test.
    pub fn spellings_where(&self, test: impl Fn(T) -> bool) -> Vec<usize> {
        (0..self.values.len()).filter(|&index| self.values[index].is_some_and(&test)).collect()
    }

    /// Returns each row's number, which is NaN where its spelling has no value or `number` gives none.
    pub fn expand(&self, cells: &TextCells, number: impl Fn(T) -> Option<f64>) -> Vec<f64> {
        let numbers: Vec<_> =
            self.values.iter().map(|value| value.and_then(&number).unwrap_or(f64::NAN)).collect();
        cells.expand(&numbers)
    }
}
