//! Whole files, through the crate's public functions.

mod arff;
mod arrow;
mod codes;
mod encodings;
mod kinds;
mod layouts;
mod new_rows;
mod statistical;
mod workbooks;
mod writers;

use frame::{Table, Values, as_text};
use pipeline::Reading;
use table::{Imported, KnownTable, NamedColumns, Source};

fn source(contents: &(impl AsRef<[u8]> + ?Sized)) -> Source<'_> {
    Source::Bytes { name: "the file", bytes: contents.as_ref() }
}

#[track_caller]
fn read_with(contents: impl AsRef<[u8]>, reading: &Reading) -> Imported {
    table::read(source(&contents), reading).unwrap()
}

#[track_caller]
fn guess(contents: impl AsRef<[u8]>) -> Imported {
    read_with(contents, &Reading::default())
}

fn target(name: &str) -> NamedColumns {
    NamedColumns { target: Some(name.into()), ..NamedColumns::default() }
}

#[track_caller]
fn read_with_target(contents: impl AsRef<[u8]>, name: &str) -> Imported {
    table::read_named(source(&contents), &Reading::default(), &target(name)).unwrap()
}

/// Reads a table, and describes it as one all of whose columns are needed.
#[track_caller]
fn known(contents: impl AsRef<[u8]>) -> KnownTable {
    guess(contents).to_known(&Reading::default(), &NamedColumns::default())
}

#[track_caller]
fn new_rows(contents: impl AsRef<[u8]>, known: &KnownTable) -> Imported {
    table::read_new_rows(source(&contents), &Reading::default(), known).unwrap()
}

#[track_caller]
fn refusal_with(contents: impl AsRef<[u8]>, reading: &Reading) -> String {
    let error = table::read(source(&contents), reading).unwrap_err();
    assert!(error.is_input());
    error.to_string()
}

#[track_caller]
fn refusal(contents: impl AsRef<[u8]>) -> String {
    refusal_with(contents, &Reading::default())
}

/// Lists the columns that the file declares to be no predictors.
fn excluded(read: &Imported) -> Vec<&str> {
    read.origins
        .iter()
        .filter(|origin| origin.excluded_as.is_some())
        .map(|origin| origin.name.as_str())
        .collect()
}

/// Makes a tab-separated file whose second column, `x`, has these cells.
fn table_of(cells: &str) -> String {
    let rows = cells.split('|').enumerate().map(|(row, cell)| format!("{row}\t{cell}\n"));
    "n\tx\n".to_owned() + &rows.collect::<String>()
}

#[track_caller]
fn assert_reads(cells: &str, reading: &Reading, expected: &str) -> Imported {
    let read = read_with(table_of(cells), reading);
    assert_eq!(show(&read.table)[1], format!("x {expected}"));
    read
}

#[track_caller]
fn assert_guesses(cells: &str, expected: &str) -> Imported {
    assert_reads(cells, &Reading::default(), expected)
}

/// Spells each column as `name kind: cell|cell`, with nothing for a missing cell.
fn show(table: &Table) -> Vec<String> {
    let show = |column: &frame::Column| {
        let kind = match column.values {
            Values::Number(_) => "number",
            Values::Date(_) => "date",
            Values::Text { .. } => "text",
        };
        let Values::Text { levels, codes } = as_text(&column.values) else { unreachable!() };
        let cells: Vec<_> =
            codes.iter().map(|&code| levels.get(code as usize).map_or("", String::as_str)).collect();
        format!("{} {kind}: {}", column.name, cells.join("|"))
    };
    table.columns.iter().map(show).collect()
}

#[track_caller]
fn assert_noted(read: &Imported, words: &str) {
    assert!(read.notes.iter().any(|note| note.message.contains(words)), "{:?}", read.notes);
}
