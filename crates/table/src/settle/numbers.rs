//! A column of words as numbers.

use pipeline::Decimal;

use super::{Settler, Survey};
use crate::Result;
use crate::cells::Words;
use crate::number::{self, Spelled};

/// A column with more distinct numbers than this is a measurement, not a set of codes.
const CODES: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Number(Spelled),
    /// A laboratory's `<0.5`.
    Bound(Spelled),
    /// Python's `None`, which among a few codes is more likely an answer.
    None,
}

impl Reading {
    fn parse(cell: &str) -> Option<Self> {
        match cell.strip_prefix(['<', '>', '≤', '≥']) {
            Some(bound) => Spelled::parse(bound.trim_start_matches('=')).map(Self::Bound),
            None if cell.eq_ignore_ascii_case("none") => Some(Self::None),
            None => Spelled::parse(cell).map(Self::Number),
        }
    }

    fn number(self) -> Option<Spelled> {
        match self {
            Self::Number(number) | Self::Bound(number) => Some(number),
            Self::None => None,
        }
    }
}

impl Settler<'_> {
    /// Each row's number, or nothing if the column is not one of numbers.
    pub(super) fn numbers(&mut self, words: &Words) -> Result<Option<Vec<f64>>> {
        let unit = self.unit(words);
        let parse =
            |cell: &str| Reading::parse(unit.and_then(|unit| cell.strip_suffix(unit)).unwrap_or(cell));
        let Some(survey) = self.survey(words, parse) else { return Ok(None) };
        if self.wanted.kind().is_none() && !self.is_numeric(words, &survey) {
            return Ok(None);
        }
        self.note_strays(words, &survey.strays, survey.readable, "numbers")?;
        if let Some(unit) = unit {
            self.note(&format!("has the unit `{unit}` in its cells, which are read as numbers"));
        }
        let bounds = spellings(&survey, |reading| matches!(reading, Reading::Bound(_)));
        if !bounds.is_empty() {
            self.note(&format!("has {}, which is read as the limit itself", self.cite(words, &bounds)));
        }
        let decimal = self.decimal_mark(words, &survey);
        let value = |reading: &Option<Reading>| Some(reading.as_ref()?.number()?.value(decimal));
        let numbers: Vec<_> =
            survey.readings.iter().map(|reading| value(reading).unwrap_or(f64::NAN)).collect();
        Ok(Some(words.spread(&numbers)))
    }

    /// The unit that most cells end in, as in `71.5 kg`. A few doses such as `10 mg` are levels instead.
    fn unit<'w>(&self, words: &'w Words) -> Option<&'w str> {
        let unit_of = |cell: &'w String| {
            let number = cell.trim_end_matches(|c: char| c.is_alphabetic() || "/°²³".contains(c));
            let unit = &cell[number.len()..];
            // `12a` is a code.
            let is_apart = unit.len() > 1 || number.ends_with(' ');
            (is_apart && !unit.is_empty() && Reading::parse(number).is_some()).then_some(unit)
        };
        let unit = words.spellings.iter().take(CODES).find_map(unit_of)?;
        let sharing = words.spellings.iter().filter(|cell| unit_of(cell) == Some(unit)).count();
        (2 * sharing > words.spellings.len() && (sharing > CODES || self.wanted.kind().is_some()))
            .then_some(unit)
    }

    fn is_numeric(&mut self, words: &Words, survey: &Survey<Reading>) -> bool {
        let cure = format!("so it is read as text; --kind '{}=number' reads it as numbers", self.name);
        let numbers = spellings(survey, |reading| matches!(reading, Reading::Number(_)));
        let is_measurement = numbers.len() > CODES;
        let has_answers = survey.readings.iter().flatten().count() > numbers.len();
        if has_answers && !is_measurement {
            return false;
        }
        let is_whole = numbers.iter().all(|&index| !words.spellings[index].contains(['.', ',']));
        if let Some(&code) =
            numbers.iter().find(|&&index| is_whole && number::is_code(&words.spellings[index]))
        {
            self.note(&format!("has codes such as `{}`, {cure}", words.spellings[code]));
            return false;
        }
        // Among whole numbers, `12a` is another subject or grade rather than a slip.
        let is_label = |&index: &usize| {
            let spelling = &words.spellings[index];
            is_whole && spelling.contains(|c: char| c.is_ascii_digit()) && !spelling.contains(' ')
        };
        let may_be_slips =
            survey.stray_cells() <= 1 || (is_measurement && !survey.strays.iter().all(is_label));
        if !(may_be_slips && survey.has_only_slips()) {
            self.note(&format!("is mostly numbers but has {}, {cure}", self.cite(words, &survey.strays)));
            return false;
        }
        true
    }

    /// The user's mark, or else the one that the column shows, or else the file's.
    fn decimal_mark(&mut self, words: &Words, survey: &Survey<Reading>) -> Decimal {
        let shown = || number::decimal_mark(words.spellings.iter().map(String::as_str));
        if let Some(decimal) = self.request.reading.decimal.or_else(shown) {
            return decimal;
        }
        let ambiguous = spellings(survey, |reading| reading.number().is_some_and(Spelled::is_ambiguous));
        let Some(&first) = ambiguous.first() else { return self.decimal };
        let cell = &words.spellings[first];
        if cell.contains(',') || self.decimal == Decimal::Comma {
            let value =
                survey.readings[first].and_then(Reading::number).map(|number| number.value(self.decimal));
            let other = if self.decimal == Decimal::Point { "comma" } else { "point" };
            let (cell, value) = (self.cite(words, &[first]), value.expect("it has two readings"));
            self.note(&format!("has {cell}, which is read as {value}; --decimal {other} says otherwise"));
        }
        self.decimal
    }
}

/// The indices of the spellings whose reading passes a test.
fn spellings(survey: &Survey<Reading>, test: impl Fn(Reading) -> bool) -> Vec<usize> {
    (0..survey.readings.len()).filter(|&index| survey.readings[index].is_some_and(&test)).collect()
}
