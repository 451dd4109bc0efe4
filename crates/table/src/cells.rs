//! A column's cells as they are gathered, before anything is decided about them.

use frame::{Kind, MISSING, Values};
use indexmap::IndexSet;
use pipeline::Decimal;
use rustc_hash::FxBuildHasher;

use crate::missing::Missing;
use crate::number;
use crate::read::{Note, Wanted};

/// What a format's reader found.
pub(crate) struct Gathered {
    pub names: Vec<String>,
    pub columns: Vec<Cells>,
    pub places: Places,
    /// The decimal mark, if the file shows which it uses.
    pub decimal: Option<Decimal>,
    pub notes: Vec<Note>,
}

/// Where each row of the table lies in the file.
pub(crate) struct Places {
    unit: &'static str,
    /// Empty where rows are simply counted.
    pub lines: Vec<u32>,
}

impl Places {
    pub fn new(unit: &'static str) -> Self {
        Self { unit, lines: Vec::new() }
    }

    pub fn of(&self, row: usize) -> String {
        format!("{} {}", self.unit, self.lines.get(row).map_or(row + 1, |&line| line as usize))
    }
}

pub(crate) enum Cells {
    /// The file gave their kind, or they are all plain numbers.
    Typed(Values),
    /// They have still to be understood.
    Words(Words),
}

impl Cells {
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Typed(values) => values.is_empty(),
            Self::Words(words) => words.codes.is_empty(),
        }
    }

    pub fn is_blank(&self) -> bool {
        match self {
            Self::Typed(values) => (0..values.len()).all(|row| values.is_missing(row)),
            Self::Words(words) => words.spellings.is_empty(),
        }
    }
}

/// Text cells, with each spelling kept once, so that later work is done once a spelling.
#[derive(Default)]
pub(crate) struct Words {
    pub spellings: IndexSet<String, FxBuildHasher>,
    /// [`MISSING`] for an empty cell.
    pub codes: Vec<u32>,
}

impl Words {
    pub fn push(&mut self, cell: &str) {
        let code = match self.spellings.get_index_of(cell) {
            Some(index) => index as u32,
            None if cell.is_empty() => MISSING,
            None => self.spellings.insert_full(cell.to_owned()).0 as u32,
        };
        self.codes.push(code);
    }

    /// How many rows have each spelling.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.spellings.len()];
        self.codes.iter().filter(|&&code| code != MISSING).for_each(|&code| counts[code as usize] += 1);
        counts
    }

    pub fn first_row(&self, spelling: usize) -> usize {
        self.codes.iter().position(|&code| code as usize == spelling).expect("every spelling has a row")
    }

    /// Each row's number, from the number of each spelling.
    pub fn spread(&self, numbers: &[f64]) -> Vec<f64> {
        self.codes.iter().map(|&code| numbers.get(code as usize).copied().unwrap_or(f64::NAN)).collect()
    }

    pub fn into_text(self) -> Values {
        Values::Text { levels: self.spellings.into_iter().collect(), codes: self.codes }
    }
}

impl From<&Values> for Words {
    fn from(values: &Values) -> Self {
        let Values::Text { levels, codes } = frame::as_text(values) else { unreachable!("it was made text") };
        Self { spellings: levels.into_iter().collect(), codes }
    }
}

/// Gathers a column a block at a time, as numbers for as long as its cells are plain ones.
pub(crate) enum Gatherer {
    Numbers(Vec<f64>),
    Words(Words),
    /// A word came after the spellings of earlier blocks were thrown away.
    GaveUp,
    /// Waits while others have their second pass.
    Done(Cells),
}

impl Gatherer {
    pub fn new(wanted: Wanted) -> Self {
        match wanted.kind() {
            Some(Kind::Category | Kind::Date) => Self::Words(Words::default()),
            Some(Kind::Number) | None => Self::Numbers(Vec::new()),
        }
    }

    pub fn extend<'a, I>(&mut self, cells: impl Fn() -> I, decimal: Decimal, missing: &Missing)
    where
        I: Iterator<Item = &'a str>,
    {
        if let Self::Numbers(numbers) = self {
            let is_first_block = numbers.is_empty();
            let parse = |cell: &str| {
                number::plain(cell.trim_ascii(), decimal)
                    .or_else(|| missing.among_numbers(trim(cell)).then_some(f64::NAN))
            };
            if cells().try_for_each(|cell| parse(cell).map(|x| numbers.push(x))).is_none() {
                *self = if is_first_block { Self::Words(Words::default()) } else { Self::GaveUp };
            }
        }
        if let Self::Words(words) = self {
            cells().for_each(|cell| words.push(trim(cell)));
        }
    }

    /// Makes room for this many blocks like the first. Growing by doubling would take half as much memory again.
    pub fn make_room(&mut self, blocks: f64) {
        if let Self::Numbers(numbers) = self {
            // It is only an estimate: without the room, the column grows as it must.
            let _ = numbers.try_reserve_exact((1.02 * blocks * numbers.len() as f64) as usize);
        }
    }

    pub fn gave_up(&self) -> bool {
        matches!(self, Self::GaveUp)
    }

    pub fn for_second_pass(self) -> Self {
        if self.gave_up() { Self::Words(Words::default()) } else { Self::Done(self.finish()) }
    }

    pub fn finish(self) -> Cells {
        match self {
            Self::Numbers(numbers) => Cells::Typed(Values::Number(numbers)),
            Self::Words(words) => Cells::Words(words),
            Self::Done(cells) => cells,
            Self::GaveUp => unreachable!("a column that gave up gets a second pass"),
        }
    }
}

/// A cell without its padding, or the single quotes that some programs put round text.
pub(crate) fn trim(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}'));
    let unquoted = cell.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    unquoted.filter(|inside| !inside.contains('\'')).map_or(cell, str::trim)
}
