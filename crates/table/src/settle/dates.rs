//! A column of words as dates.

use pipeline::DateOrder::{self, DayFirst, MonthFirst};

use super::{Settler, Survey};
use crate::Result;
use crate::cells::{Cells, Words};
use crate::date::Spelled;

impl Settler<'_> {
    /// Each row's date, or nothing if the column is not one of dates.
    pub(super) fn dates(&mut self, words: &Words) -> Result<Option<Vec<f64>>> {
        let is_known = self.wanted.kind().is_some();
        let parse = if is_known { Spelled::parse_known } else { Spelled::parse };
        let Some(survey) = self.survey(words, parse) else { return Ok(None) };
        if !is_known && (survey.readable == 0 || !survey.has_only_slips()) {
            return Ok(None);
        }
        let name = self.name;
        let order = match self.date_order(words, &survey) {
            Ok(order) => order,
            Err(Doubt { cause, cure }) if is_known => return Err(format!("column `{name}` {cause}; {cure}")),
            Err(Doubt { cause, cure }) => {
                self.note(&format!("{cause}, so it is read as text; {cure}"));
                return Ok(None);
            }
        };
        self.note_strays(words, &survey.strays, survey.readable, "dates")?;
        let days =
            survey.readings.iter().map(|date| date.and_then(|date| date.value(order)).unwrap_or(f64::NAN));
        Ok(Some(words.spread(&days.collect::<Vec<_>>())))
    }

    /// The order under which every date exists. It is never guessed: a wrong guess would scramble the column.
    fn date_order(&self, words: &Words, survey: &Survey<Spelled>) -> Result<DateOrder, Doubt> {
        let first = |test: &dyn Fn(Spelled) -> bool| {
            let index = survey.readings.iter().position(|date| date.is_some_and(test))?;
            Some(self.cite(words, &[index]))
        };
        let against = |order| first(&|date| date.value(order).is_none());
        let ambiguous = || first(&|date| date.value(DayFirst) != date.value(MonthFirst));
        match (against(DayFirst), against(MonthFirst), self.dates) {
            (Some(month_first), Some(day_first), _) => Err(Doubt {
                cause: format!("has the day first, as {day_first}, and the month first, as {month_first}"),
                cure: "write its dates one way",
            }),
            (Some(_), None, _) => Ok(MonthFirst),
            (None, Some(_), _) => Ok(DayFirst),
            (None, None, Some(order)) => Ok(order),
            (None, None, None) => ambiguous().map_or(Ok(DayFirst), |cell| {
                Err(Doubt {
                    cause: format!("has {cell}, and no date shows whether the day or the month comes first"),
                    cure: "pass --dates day-first or --dates month-first",
                })
            }),
        }
    }
}

/// The order that a file's dates show, if some exist in one order only and none in the other only.
pub fn shown_date_order(columns: &[Cells]) -> Option<DateOrder> {
    const ENOUGH: usize = 500;
    let words =
        columns.iter().filter_map(|cells| if let Cells::Words(words) = cells { Some(words) } else { None });
    let cells = words.flat_map(|words| words.spellings.iter().take(ENOUGH));
    let dates: Vec<_> = cells.filter_map(|cell| Spelled::parse(cell)).collect();
    let fits = |order| dates.iter().all(|date| date.value(order).is_some());
    match (fits(DayFirst), fits(MonthFirst)) {
        (true, false) => Some(DayFirst),
        (false, true) => Some(MonthFirst),
        _ => None,
    }
}

/// Why a column's dates have no one order.
struct Doubt {
    cause: String,
    cure: &'static str,
}
