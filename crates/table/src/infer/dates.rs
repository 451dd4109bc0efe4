//! A column of text as dates.

use pipeline::DateOrder::{self, DayFirst, MonthFirst};

use super::column::{Inference, Parsed};
use crate::Result;
use crate::cells::{Cells, TextCells};
use crate::parse::date::WrittenDate;
use crate::raw::RawColumn;

/// Why a column's dates have no one order.
struct Ambiguity {
    cause: String,
    hint: &'static str,
}

/// Returns each row's date, or `None` if the column is not one of dates.
pub fn read(column: &mut Inference, cells: &TextCells) -> Result<Option<Vec<f64>>> {
    let must_be_dates = column.kind().is_some();
    let parse = if must_be_dates { WrittenDate::parse_known } else { WrittenDate::parse };
    let Some(parsed) = column.parse_each(cells, parse) else { return Ok(None) };
    if !must_be_dates && (parsed.readable_cells == 0 || !parsed.has_only_typos()) {
        return Ok(None);
    }
    let order = match choose_order(column, cells, &parsed) {
        Ok(order) => order,
        Err(Ambiguity { cause, hint }) if must_be_dates => {
            return Err(format!("column `{}` {cause}; {hint}", column.name));
        }
        Err(Ambiguity { cause, hint }) => {
            column.note("the order of dates", &format!("{cause}, so it is read as text; {hint}"));
            return Ok(None);
        }
    };
    column.note_unreadable(cells, &parsed, "dates")?;
    Ok(Some(parsed.expand(cells, |date| date.value(order))))
}

/// Chooses the order under which every date exists. It is never guessed: a wrong guess would scramble the column.
fn choose_order(
    column: &mut Inference,
    cells: &TextCells,
    parsed: &Parsed<WrittenDate>,
) -> Result<DateOrder, Ambiguity> {
    let cite_first = |test: &dyn Fn(WrittenDate) -> bool| {
        let index = parsed.values.iter().position(|date| date.is_some_and(test))?;
        Some(column.cite_one(cells, index))
    };
    let only_month_first = cite_first(&|date| date.value(DayFirst).is_none());
    let only_day_first = cite_first(&|date| date.value(MonthFirst).is_none());
    let ambiguous = cite_first(&|date| date.value(DayFirst) != date.value(MonthFirst));
    let shown = match (only_day_first, only_month_first) {
        (Some(day_first), Some(month_first)) => {
            let cause = format!("has the day first, as {day_first}, and the month first, as {month_first}");
            return Err(Ambiguity { cause, hint: "write its dates one way" });
        }
        (Some(_), None) => Some(DayFirst),
        (None, Some(_)) => Some(MonthFirst),
        (None, None) => None,
    };
    column.notation.date_order = shown;
    let in_training = column.known_notation().and_then(|known| known.date_order);
    match (shown.or(column.table.date_order), ambiguous, in_training) {
        (Some(order), ..) => Ok(order),
        (None, None, _) => Ok(DayFirst),
        (None, Some(cited), Some(order)) => {
            let (first, other) = if order == DayFirst { ("day", "month") } else { ("month", "day") };
            let predicate = format!(
                "has {cited}, which is read with the {first} first, as in the training table; --dates {other}-first says \
                 otherwise"
            );
            column.note("the order of dates", &predicate);
            Ok(order)
        }
        (None, Some(cited), None) => Err(Ambiguity {
            cause: format!("has {cited}, and no date shows whether the day or the month comes first"),
            hint: "pass --dates day-first or --dates month-first",
        }),
    }
}

/// Finds the order that a file's dates show, if some exist in one order only and none in the other only.
pub fn order_in_table(columns: &[RawColumn]) -> Option<DateOrder> {
    const SPELLINGS_SAMPLED: usize = 500;
    let texts = columns
        .iter()
        .filter_map(|column| if let Cells::Text(text) = &column.cells { Some(text) } else { None });
    let cells = texts.flat_map(|text| text.spellings.iter().take(SPELLINGS_SAMPLED));
    let dates: Vec<_> = cells.filter_map(|cell| WrittenDate::parse(cell)).collect();
    let fits = |order| dates.iter().all(|date| date.value(order).is_some());
    match (fits(DayFirst), fits(MonthFirst)) {
        (true, false) => Some(DayFirst),
        (false, true) => Some(MonthFirst),
        _ => None,
    }
}
