//! Deciding what each column holds: numbers, dates or text. The rules are the same for every format.

mod column;
mod dates;
mod labels;
mod levels;
mod numbers;
mod pairs;
mod scale;
mod times;
mod tokens;

use frame::schema::{Notation, Scale};
use frame::{Column, Kind, MILLISECONDS_A_DAY, Table, Values};
use pipeline::Decimal;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::column::{Inference, TableFacts};
use crate::Result;
use crate::cells::{Cells, TextCells};
use crate::imported::{ColumnOrigin, Imported};
use crate::names::pair_names;
use crate::note::{Note, and_more};
use crate::raw::{RawColumn, RawTable};
use crate::request::{Expected, Goal, Purpose, Request};

/// What one of the file's columns became: one column, or two.
struct Inferred {
    columns: Vec<Column>,
    excluded_as: Option<&'static str>,
    notation: Notation,
    notes: Vec<Note>,
}

/// Decides what each column of a table holds.
pub fn table(raw: RawTable, request: &Request) -> Result<Imported> {
    let RawTable { columns, row_numbers, decimal, has_bare_na, mut notes } = raw;
    let (given, earlier) = (&request.reading, &request.known.reading);
    let shown_order =
        || (request.purpose != Purpose::First).then(|| dates::order_in_table(&columns)).flatten();
    let facts = TableFacts {
        row_numbers,
        given_decimal: given.decimal,
        decimal: given.decimal.or(decimal).or(earlier.decimal).unwrap_or(Decimal::Point),
        date_order: given.dates.or_else(shown_order).or(earlier.dates),
        has_bare_na,
    };
    let mut expected = request.expect(columns.iter().map(|column| &column.heading))?;
    if request.named.has_predictions {
        expect_predictions(&columns, &mut expected);
    }
    let names: FxHashSet<String> = columns.iter().map(|column| column.heading.name.clone()).collect();
    let infer = |(column, expected)| infer_column(column, expected, &facts, &names);
    // All columns are done before any error is picked, so that the one shown does not depend on the threads.
    let inferred: Vec<_> = (columns, expected).into_par_iter().map(infer).collect();

    let (mut table, mut origins) = (Table::default(), Vec::new());
    for inferred in inferred {
        let Inferred { columns, excluded_as, notation, notes: own_notes } = inferred?;
        for mut column in columns {
            adopt_name_of_part(&mut column.name, &names, request);
            let (name, kind, notation) = (column.name.clone(), column.values.kind(), notation.clone());
            origins.push(ColumnOrigin { name, kind, excluded_as, notation });
            table.columns.push(column);
        }
        notes.extend(own_notes);
    }
    Ok(Imported { table, origins, notes })
}

/// Has each column that holds nothing but the target's labels read as the target is.
fn expect_predictions(columns: &[RawColumn], expected: &mut [Expected]) {
    let Some(target) = expected.iter().position(|expected| expected.goal == Goal::Target) else { return };
    let Cells::Text(labels) = &columns[target].cells else { return };
    for (column, expected) in
        columns.iter().zip(expected).filter(|(_, expected)| expected.goal == Goal::Infer)
    {
        if matches!(&column.cells, Cells::Text(text) if text.spellings.is_subset(&labels.spellings)) {
            expected.goal = Goal::Target;
        }
    }
}

/// Gives a column that was made from a pair the spelling that the settings have for it.
fn adopt_name_of_part(name: &mut String, names_in_file: &FxHashSet<String>, request: &Request) {
    if !names_in_file.contains(name) && crate::names::pair_origin(name).is_some() {
        let typed = request.named.all();
        if let Some(index) = frame::find_name(name, typed.iter().copied()) {
            *name = typed[index].to_owned();
        }
    }
}

fn infer_column(
    raw: RawColumn,
    expected: Expected,
    table: &TableFacts,
    names: &FxHashSet<String>,
) -> Result<Inferred> {
    let RawColumn { heading, cells } = raw;
    let name = expected.name.unwrap_or(&heading.name);
    let mut column = Inference { name, expected, table, notation: heading.notation, notes: Vec::new() };
    if heading.is_duration {
        column.notation.scale = Scale::Fractions;
    }
    let is_free_to_split =
        expected.goal == Goal::Infer && expected.name.is_none() && heading.excluded_as.is_none();
    let pair = match &cells {
        Cells::Text(text) if is_free_to_split && text.spellings.iter().any(|cell| cell.contains('/')) => {
            let are_names_free = pair_names(name).iter().all(|part| !names.contains(part));
            if are_names_free { pairs::read(&mut column, text)? } else { None }
        }
        Cells::Text(text) | Cells::Categories(text) if expected.goal == Goal::Pair => {
            pairs::read(&mut column, text)?
        }
        blank if expected.goal == Goal::Pair && blank.is_blank() => {
            Some([0, 1].map(|_| vec![f64::NAN; blank.len()]))
        }
        _ => None,
    };
    let columns = match pair {
        Some(parts) => pair_names(name)
            .into_iter()
            .zip(parts)
            .map(|(name, part)| Column::new(name, Values::Number(part)))
            .collect(),
        None => vec![Column::new(name, values(&mut column, cells)?)],
    };
    Ok(Inferred { columns, excluded_as: heading.excluded_as, notation: column.notation, notes: column.notes })
}

/// Turns a column's cells into values of the kind that is expected, or else of the kind that they show.
fn values(column: &mut Inference, cells: Cells) -> Result<Values> {
    match (cells, column.kind()) {
        (Cells::Numbers(numbers), _) => from_numbers(column, numbers),
        (Cells::Dates(days), None | Some(Kind::Date)) => Ok(to_dates(days)),
        (Cells::Dates(days), Some(Kind::Number)) => Ok(Values::Number(days)),
        (cells @ Cells::Dates(_), Some(Kind::Category))
        | (cells @ Cells::Categories(_), None | Some(Kind::Category)) => {
            Ok(from_categories(column, cells.into_text()))
        }
        (Cells::Text(text), None | Some(Kind::Category)) if !column.notation.value_labels.is_empty() => {
            Ok(from_categories(column, text))
        }
        (Cells::Text(text) | Cells::Categories(text), _) => from_text(column, text),
    }
}

/// Converts declared or plain numbers. Those that all have value labels are a category.
fn from_numbers(column: &mut Inference, mut numbers: Vec<f64>) -> Result<Values> {
    blank_missing_numbers(column, &mut numbers);
    let is_labelled = || levels::are_all_labelled(&numbers, &column.notation.value_labels);
    match column.kind() {
        Some(Kind::Date) => from_text(column, Cells::Numbers(numbers).into_text()),
        Some(Kind::Category) => Ok(from_categories(column, Cells::Numbers(numbers).into_text())),
        None if is_labelled() => Ok(from_categories(column, Cells::Numbers(numbers).into_text())),
        None | Some(Kind::Number) => Ok(to_numbers(column, numbers)),
    }
}

/// Converts cells that are declared to be levels. Only the user's own codes are missing among them.
fn from_categories(column: &mut Inference, cells: TextCells) -> Values {
    let (missing, known) = (column.expected.missing, column.expected.known);
    let cells = match known.filter(|known| !known.levels.is_empty()) {
        Some(known) => levels::match_known(column, cells, &known.levels),
        None => levels::apply_value_labels(cells, &column.notation.value_labels),
    };
    if matches!(column.expected.goal, Goal::Identifier(_))
        || !cells.spellings.iter().any(|cell| missing.is_code(cell))
    {
        return cells.into_values();
    }
    cells.respell(|_, cell| (!missing.is_code(&cell)).then_some(cell)).into_values()
}

/// Converts text whose kind the file does not declare, or that is to become another kind.
fn from_text(column: &mut Inference, cells: TextCells) -> Result<Values> {
    let goal = column.expected.goal;
    let quantities = match goal {
        Goal::Unknown | Goal::Pair | Goal::Identifier(Kind::Category) => return Ok(cells.into_values()),
        Goal::Kind(Kind::Category) => Ok(None),
        Goal::Target | Goal::Groups | Goal::Identifier(_) => match labels::as_numbers(column, &cells) {
            Some(numbers) => return from_numbers(column, numbers),
            None if matches!(goal, Goal::Identifier(_)) => return Ok(cells.into_values()),
            None if goal == Goal::Target && labels::may_be_measurement(&cells) => {
                read_numbers(column, &cells)
            }
            None => Ok(None),
        },
        Goal::Kind(Kind::Number) => read_numbers(column, &cells),
        Goal::Kind(Kind::Date) => dates::read(column, &cells).map(|days| days.map(to_dates)),
        Goal::Infer => match read_numbers(column, &cells)? {
            None => dates::read(column, &cells).map(|days| days.map(to_dates)),
            numbers => Ok(numbers),
        },
    };
    match (quantities, column.expected.known) {
        (Ok(Some(values)), _) => Ok(values),
        (Ok(None), Some(known)) if !known.levels.is_empty() => {
            Ok(levels::match_known(column, cells, &known.levels).into_values())
        }
        (Ok(None), _) => {
            let cells = tokens::blank_missing(column, cells);
            Ok(levels::merge_variants(column, cells).into_values())
        }
        // Only the caller knows whether it needs this column of the known table.
        (Err(message), Some(_)) => {
            column.notes.push(Note { column: Some(column.name.into()), message, topic: "its kind" });
            Ok(cells.into_values())
        }
        (Err(cause), None) => Err(cause),
    }
}

/// Reads text as times or as numbers, if it is either.
fn read_numbers(column: &mut Inference, cells: &TextCells) -> Result<Option<Values>> {
    if let Some(days) = times::read(column, cells)? {
        return Ok(Some(Values::Number(days)));
    }
    let Some(mut numbers) = numbers::read(column, cells)? else { return Ok(None) };
    blank_missing_numbers(column, &mut numbers);
    Ok(Some(to_numbers(column, numbers)))
}

/// Blanks the user's codes, those that this file or the known table declares, and infinities.
fn blank_missing_numbers(column: &mut Inference, numbers: &mut [f64]) {
    if !matches!(column.expected.goal, Goal::Identifier(_) | Goal::Unknown) {
        column.expected.missing.blank(numbers);
    }
    for notation in column.known_notation().into_iter().chain([&column.notation]) {
        if !notation.missing_ranges.is_empty() {
            numbers
                .iter_mut()
                .filter(|number| notation.declares_missing(**number))
                .for_each(|number| *number = f64::NAN);
        }
    }
    if let Some(first) = numbers.iter().position(|number| number.is_infinite()) {
        let count =
            numbers.iter_mut().filter(|number| number.is_infinite()).map(|number| *number = f64::NAN).count();
        let row = column.table.row_numbers.describe(first);
        column.note(
            "infinities",
            &format!("is infinite in {row}{}, which is read as missing", and_more(count)),
        );
    }
}

/// Puts numbers on the known table's scale, and records their own.
fn to_numbers(column: &mut Inference, mut numbers: Vec<f64>) -> Values {
    scale::match_known_percentages(column, &mut numbers);
    if column.notation.scale == Scale::Points {
        column.notation.scale = scale::of_bare_numbers(&numbers);
    }
    Values::Number(numbers)
}

/// Rounds dates to the millisecond, as a run stores them, so that every format gives the same bits.
fn to_dates(mut days: Vec<f64>) -> Values {
    for day in &mut days {
        *day =
            if day.is_finite() { (*day * MILLISECONDS_A_DAY).round() / MILLISECONDS_A_DAY } else { f64::NAN };
    }
    Values::Date(days)
}
