//! What one column's own values show: whether it is constant, an identifier or free text.

use frame::{Column, Hint, Table, Values};
use rayon::prelude::*;

use super::{numbers, text};
use crate::audit::likeness::evenly_spaced;
use crate::audit::thresholds::{MAX_LEVELS, MIN_VALUES};
use crate::labels::number;
use crate::levels::{Levels, are_whole};
use crate::stack::missing;

/// The wording of a text column is judged on this many of its levels.
const LEVELS_READ: usize = 200;

/// Why a column cannot help to predict a new row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Empty,
    Constant,
    /// A key, a name or an address.
    Identifier,
    /// Text that would be numbers but for a few cells, and so seldom repeats.
    Misread,
    FreeText,
    TooManyLevels,
}

/// How a column's values look, from the least to the most like a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// Numbers that crowd together or trail off.
    Measurement,
    Words,
    /// Whole numbers that are spread evenly, and used about equally often.
    EvenNumbers,
    /// Serial codes, hashes, an identifier, or numbers that are named as a key.
    Key,
}

/// A column, and what can be said of it without looking at the others.
pub struct Profile<'a> {
    pub column: &'a Column,
    pub hint: Hint,
    /// Set for text, whole numbers and subjects' keys. The levels of other numbers say nothing.
    pub levels: Option<Levels>,
    pub flaw: Option<Flaw>,
}

impl<'a> Profile<'a> {
    /// Profiles every column.
    pub fn of_table(table: &'a Table) -> Vec<Self> {
        table.columns.par_iter().enumerate().map(|(index, column)| Self::of(column, index == 0)).collect()
    }

    /// Profiles one column. A table's first column is more often an identifier than the others.
    pub fn of(column: &'a Column, is_first: bool) -> Self {
        let hint = Hint::of(&column.name);
        let has_levels = match &column.values {
            Values::Text { .. } => true,
            Values::Number(numbers) => matches!(hint, Hint::SubjectKey | Hint::Subject) || are_whole(numbers),
            Values::Date(_) => false,
        };
        let levels = has_levels.then(|| Levels::of(&column.values));
        let mut profile = Self { column, hint, levels, flaw: None };
        profile.flaw = profile.find_flaw(is_first);
        profile
    }

    /// Profiles a column that is to be judged as a possible subject, whatever its kind and its name.
    pub fn as_key(column: &'a Column, hint: Hint) -> Self {
        let profile = Self::of(column, false);
        Self { hint, levels: profile.levels.or_else(|| Some(Levels::of(&column.values))), ..profile }
    }

    pub fn name(&self) -> &'a str {
        &self.column.name
    }

    pub fn is_text(&self) -> bool {
        self.column.values.numbers().is_none()
    }

    /// Says how much the values look like a key.
    pub fn shape(&self) -> Shape {
        if self.flaw == Some(Flaw::Identifier) {
            return Shape::Key;
        }
        match &self.levels {
            _ if self.is_text() && self.code_prefix().is_some() => Shape::Key,
            _ if self.is_text() => Shape::Words,
            _ if self.hint.is_key() => Shape::Key,
            Some(levels) if numbers::are_even(&self.distinct_numbers(), &levels.sizes) => Shape::EvenNumbers,
            _ => Shape::Measurement,
        }
    }

    /// Lists the rows of each level. Text is in counting order, so that `C9` lies beside `C10`.
    pub fn members(&self) -> Vec<Vec<u32>> {
        let mut members = self.levels.as_ref().map(Levels::members).unwrap_or_default();
        if let Values::Text { levels, codes } = &self.column.values {
            let text = |rows: &[u32]| &levels[codes[rows[0] as usize] as usize];
            members.sort_by_cached_key(|rows| (text(rows).len(), text(rows)));
        }
        members
    }

    /// For codes such as `S001` and `S002`, returns the letters that they share. Hashes share none.
    pub fn code_prefix(&self) -> Option<String> {
        text::code_prefix(&self.texts())
    }

    /// Returns a sample of the levels of a text column.
    pub fn texts(&self) -> Vec<&'a str> {
        let (Values::Text { levels: texts, codes }, Some(levels)) = (&self.column.values, &self.levels)
        else {
            return Vec::new();
        };
        let text = |&row: &u32| texts[codes[row as usize] as usize].as_str();
        evenly_spaced(&levels.firsts, LEVELS_READ).map(text).collect()
    }

    /// Returns the levels of a column of numbers, ascending.
    fn distinct_numbers(&self) -> Vec<f64> {
        let (Some(numbers), Some(levels)) = (self.column.values.numbers(), &self.levels) else {
            return Vec::new();
        };
        levels.firsts.iter().map(|&row| numbers[row as usize]).collect()
    }

    fn find_flaw(&self, is_first: bool) -> Option<Flaw> {
        let values = &self.column.values;
        if missing(values) == values.len() {
            return Some(Flaw::Empty);
        }
        // One value beside blanks is a tick box, and no constant.
        let is_constant = match values {
            Values::Number(numbers) | Values::Date(numbers) => numbers.iter().all(|&x| x == numbers[0]),
            Values::Text { codes, .. } => codes.iter().all(|&code| code == codes[0]),
        };
        if is_constant {
            return Some(Flaw::Constant);
        }
        let levels = self.levels.as_ref()?;
        let Some(values) = values.numbers() else { return self.flaw_of_text(levels) };
        let column = numbers::WholeNumbers { values, distinct: self.distinct_numbers(), levels };
        (are_whole(values) && column.identify_rows(self.hint, is_first)).then_some(Flaw::Identifier)
    }

    fn flaw_of_text(&self, levels: &Levels) -> Option<Flaw> {
        let texts = self.texts();
        let is_varied = levels.present() >= MIN_VALUES && 2 * levels.count() > levels.present();
        let is_unique = levels.is_nearly_unique() && levels.present() >= MIN_VALUES.min(levels.codes.len());
        let decimals = texts.iter().filter(|text| number(text).is_some() && text.contains('.')).count();
        if is_unique && self.hint.is_key() {
            return Some(Flaw::Identifier);
        }
        match text::wording(&texts, self.hint) {
            text::Wording::Prose if is_varied || self.hint == Hint::Notes => Some(Flaw::FreeText),
            text::Wording::LongNames if is_varied => Some(Flaw::Identifier),
            _ if is_unique && 2 * decimals > texts.len() => Some(Flaw::Misread),
            _ if is_unique => Some(Flaw::Identifier),
            _ => (levels.count() > MAX_LEVELS).then_some(Flaw::TooManyLevels),
        }
    }
}
