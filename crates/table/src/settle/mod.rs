//! Deciding what a column holds: numbers, dates or text.

mod dates;
mod levels;
mod numbers;

use frame::{Column, Kind, Values};
use pipeline::{DateOrder, Decimal};

pub use self::dates::shown_date_order;
use crate::Result;
use crate::cells::{Cells, Places, Words};
use crate::read::{Note, Request, Wanted};

/// The work on one column.
pub struct Settler<'a> {
    pub name: &'a str,
    pub wanted: Wanted<'a>,
    pub request: &'a Request<'a>,
    pub places: &'a Places,
    /// The file's decimal mark, for a column that does not show its own.
    pub decimal: Decimal,
    /// The same for the order of dates.
    pub dates: Option<DateOrder>,
    pub notes: Vec<Note>,
}

impl Settler<'_> {
    pub fn settle(mut self, cells: Cells) -> Result<(Column, Vec<Note>)> {
        let mut values = match (cells, self.wanted.kind()) {
            (Cells::Typed(values), None)
            | (Cells::Typed(values @ Values::Date(_)), Some(Kind::Date))
            | (Cells::Typed(values @ Values::Number(_)), Some(Kind::Number)) => values,
            (Cells::Typed(Values::Date(days)), Some(Kind::Number)) => Values::Number(days),
            (Cells::Typed(values), Some(_)) => {
                self.decimal = Decimal::Point;
                self.understand(Words::from(&values))?
            }
            (Cells::Words(words), _) => self.understand(words)?,
        };
        if let Values::Number(numbers) = &mut values {
            self.request.missing.blank(numbers);
            self.blank_infinities(numbers);
        }
        Ok((Column::new(self.name, values), self.notes))
    }

    fn understand(&mut self, words: Words) -> Result<Values> {
        if matches!(self.wanted, Wanted::AsWritten) {
            return Ok(words.into_text());
        }
        match self.quantities(&words) {
            Ok(Some(values)) => Ok(values),
            Ok(None) => Ok(self.levels(words)),
            // Only the caller knows whether it needs this column of a known table.
            Err(message) if matches!(self.wanted, Wanted::Like(_)) => {
                self.notes.push(Note { column: Some(self.name.into()), message });
                Ok(words.into_text())
            }
            Err(cause) => Err(cause),
        }
    }

    /// The column as numbers or as dates, if it is either.
    fn quantities(&mut self, words: &Words) -> Result<Option<Values>> {
        match self.wanted.kind() {
            Some(Kind::Category) => Ok(None),
            Some(Kind::Date) => Ok(self.dates(words)?.map(Values::Date)),
            Some(Kind::Number) => Ok(self.numbers(words)?.map(Values::Number)),
            None => match self.numbers(words)? {
                Some(numbers) => Ok(Some(Values::Number(numbers))),
                None => Ok(self.dates(words)?.map(Values::Date)),
            },
        }
    }

    fn blank_infinities(&mut self, numbers: &mut [f64]) {
        let Some(first) = numbers.iter().position(|x| x.is_infinite()) else { return };
        let count = numbers.iter_mut().filter(|x| x.is_infinite()).map(|x| *x = f64::NAN).count();
        let place = self.places.of(first);
        self.note(&format!("is infinite in {place}{}, which is read as missing", and_more(count - 1)));
    }

    /// Notes that the `strays`, which are spellings, become missing. A column of nothing else is refused.
    fn note_strays(&mut self, words: &Words, strays: &[usize], readable: usize, kind: &str) -> Result<()> {
        if strays.is_empty() {
            return Ok(());
        }
        let (name, cells) = (self.name, self.cite(words, strays));
        if readable == 0 {
            return Err(format!("column `{name}` must hold {kind}, and has {cells}; correct the cells"));
        }
        let cure = match self.wanted {
            Wanted::Guess => format!(", or pass --kind '{name}=category'"),
            _ => String::new(),
        };
        self.note(&format!("holds {kind} but has {cells}, which is read as missing; correct the file{cure}"));
        Ok(())
    }

    /// The first of some spellings, where it stands, and how many other cells have one of them.
    fn cite(&self, words: &Words, spellings: &[usize]) -> String {
        let counts = words.counts();
        let cells: usize = spellings.iter().map(|&spelling| counts[spelling]).sum();
        let shown: String = words.spellings[spellings[0]].chars().take(40).collect();
        let place = self.places.of(words.first_row(spellings[0]));
        format!("`{}` in {place}{}", shown.replace(char::is_control, " "), and_more(cells - 1))
    }

    fn note(&mut self, message: &str) {
        self.notes.push(Note::on_column(self.name, message));
    }

    /// Each spelling's reading, or nothing as soon as most cells are known to have none.
    fn survey<T>(&self, words: &Words, parse: impl Fn(&str) -> Option<T>) -> Option<Survey<T>> {
        let counts = words.counts();
        let is_missing = |spelling: &str| self.request.missing.among_numbers(spelling);
        let present = words.spellings.iter().zip(&counts).filter(|(spelling, _)| !is_missing(spelling));
        let present: usize = present.map(|(_, count)| count).sum();
        let mut survey = Survey { readings: Vec::new(), strays: Vec::new(), readable: present, counts };
        for (index, spelling) in words.spellings.iter().enumerate() {
            let reading = if is_missing(spelling) { None } else { parse(spelling) };
            if reading.is_none() && !is_missing(spelling) {
                survey.strays.push(index);
                survey.readable -= survey.counts[index];
                if 2 * survey.readable < present && self.wanted.kind().is_none() {
                    return None;
                }
            }
            survey.readings.push(reading);
        }
        Some(survey)
    }
}

/// How a column's spellings read as one kind.
struct Survey<T> {
    /// For each spelling; none for a stray or a missing one.
    readings: Vec<Option<T>>,
    /// The spellings that are neither readable nor missing.
    strays: Vec<usize>,
    /// The number of cells that have a reading.
    readable: usize,
    counts: Vec<usize>,
}

impl<T> Survey<T> {
    fn stray_cells(&self) -> usize {
        self.strays.iter().map(|&spelling| self.counts[spelling]).sum()
    }

    /// Whether the strays are slips: a single cell, or at most one in ten.
    fn has_only_slips(&self) -> bool {
        let strays = self.stray_cells();
        strays == 0 || (strays == 1 && self.readable >= 3) || 9 * strays <= self.readable
    }
}

fn and_more(others: usize) -> String {
    match others {
        0 => String::new(),
        1 => " (and 1 more cell)".into(),
        _ => format!(" (and {others} more cells)"),
    }
}
