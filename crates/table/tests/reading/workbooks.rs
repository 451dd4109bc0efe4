//! Workbooks. `scripts/fixtures/tables.py` makes the fixtures.

use super::writers::{Cell, Placed, from_corner, ods, xlsx};
use super::*;

const WORKBOOK: &[u8] = include_bytes!("../fixtures/visits.xlsx");
const MERGED: &[u8] = include_bytes!("../fixtures/merged.xlsx");

/// Lays out lines of comma-separated cells, which are numbers where they can be.
fn sheet(lines: &str) -> Vec<Placed> {
    let cell = |text: &str| match text.parse() {
        Ok(number) => Cell::Number(number),
        Err(_) if text.is_empty() => Cell::Empty,
        Err(_) => Cell::Text(text.into()),
    };
    from_corner(&lines.lines().map(|line| line.split(',').map(cell).collect()).collect::<Vec<_>>())
}

#[test]
fn a_workbook_gives_its_table_whatever_lies_around_it() {
    let read = guess(WORKBOOK);
    let expected = [
        "id text: 001|002|003|004",
        "seen date: 2024-01-31|2024-02-01|2024-02-02 12:00:00|",
        "weight number: 71.5|80.25||90",
        "smoker text: true|false|true|false",
        "dx text: sick|well|well|sick",
    ];
    assert_eq!(show(&read.table), expected);
    assert_noted(&read, "read sheet `Visits`");
    assert_noted(&read, "row 9 (`Total`)");
}

#[test]
fn a_merged_cell_holds_for_all_its_rows() {
    let expected = ["id text: K1|K1|K1|K2|K2|", "age number: 50|50|50|61||70", "dose number: 1|2|3|4|5|6"];
    assert_eq!(show(&guess(MERGED).table), expected);
}

#[test]
fn a_mistyped_sheet_gets_the_nearest_name() {
    let reading = Reading { sheet: Some("Vists".into()), ..Reading::default() };
    assert!(refusal_with(WORKBOOK, &reading).contains("did you mean `Visits`?"));
}

#[test]
fn a_workbook_that_was_cut_short_is_refused() {
    assert!(refusal(&WORKBOOK[..WORKBOOK.len() / 2]).contains("damaged"));
}

#[test]
fn formatted_cells_give_their_values() {
    let names = ["pay", "share", "at", "on"].map(|name| Cell::Text(name.into())).to_vec();
    let rows =
        [names, vec![Cell::Currency(12.5), Cell::Percentage(0.9), Cell::Time(360), Cell::Date(19_753)]];
    for workbook in [xlsx(&[("data", from_corner(&rows))]), ods(&rows)] {
        let expected = ["pay number: 12.5", "share number: 0.9", "at number: 0.25", "on date: 2024-01-31"];
        assert_eq!(show(&guess(workbook).table), expected);
    }
}

#[test]
fn the_sheet_that_has_the_target_or_the_predictors_is_read() {
    let log = sheet(&format!("time,signal\n{}", "1,2\n".repeat(200)));
    let code_book = sheet("variable,meaning\nage,in years\ndx,the diagnosis\nsite,the hospital");
    let book = xlsx(&[("Log", log), ("Code book", code_book), ("Patients", sheet("age,dx\n50,a\n60,b"))]);
    let read = read_with_target(&book, "DX");
    assert_eq!(show(&read.table), ["age number: 50|60", "DX text: a|b"]);
    assert_noted(&read, "read sheet `Patients`");
    assert_eq!(new_rows(&book, &known("age\n1\n")).table.rows(), 2);
    assert_eq!(guess(&book).table.rows(), 200);
}

/// As a rectangle, either sheet would have 17 thousand million cells.
#[test]
fn a_cell_in_the_far_corner_costs_nothing() {
    let (table, corner) =
        (sheet("age,dx\n50,a\n60,b\n70,a\n80,b"), (1_048_575, 16_383, Cell::Text("oops".into())));
    let beside = xlsx(&[("Data", [table.clone(), vec![corner.clone()]].concat())]);
    let elsewhere = xlsx(&[("Scrap", vec![(0, 0, Cell::Number(1.0)), corner]), ("Data", table)]);
    for book in [&beside, &elsewhere] {
        for read in [guess(book), read_with_target(book, "dx"), new_rows(book, &known("age\n1\n"))] {
            assert_eq!(show(&read.table), ["age number: 50|60|70|80", "dx text: a|b|a|b"]);
        }
    }
    assert_noted(&guess(&beside), "`oops` in row 1048576, far beside the table");
}

#[test]
fn new_rows_keep_their_blank_rows_and_totals() {
    let book = xlsx(&[("Data", sheet("New patients\nname,age,dose\n\nAnn,50,1\n\nMax,60,2"))]);
    let rows = new_rows(book, &known("age,dose\n1,2\n"));
    assert_eq!(show(&rows.table), ["name text: |Ann||Max", "age number: |50||60", "dose number: |1||2"]);
}

#[test]
fn a_transposed_sheet_is_turned() {
    let book = xlsx(&[("Data", sheet("A title\n,s1,s2\ndx,a,b\nTP53,1.5,2"))]);
    let read = read_with(book, &Reading { transpose: true, ..Reading::default() });
    assert_eq!(show(&read.table), ["1 text: s1|s2", "dx text: a|b", "TP53 number: 1.5|2"]);
    assert_eq!(excluded(&read), ["1"]);
}
