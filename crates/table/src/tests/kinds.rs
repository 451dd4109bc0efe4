//! Deciding what a column holds.

use frame::Kind;
use pipeline::{DateOrder, Decimal};

use super::*;
use crate::read_like;

/// A tab-separated file whose second column, `x`, has these cells.
fn table_of(cells: &str) -> String {
    let rows = cells.split('|').enumerate().map(|(row, cell)| format!("{row}\t{cell}\n"));
    "n\tx\n".to_owned() + &rows.collect::<String>()
}

#[track_caller]
fn assert_reads(cells: &str, reading: &Reading, expected: &str) -> Read {
    let read = read_with(table_of(cells), reading);
    assert_eq!(show(&read.table)[1], format!("x {expected}"));
    read
}

#[track_caller]
fn assert_guesses(cells: &str, expected: &str) -> Read {
    assert_reads(cells, &Reading::default(), expected)
}

fn of_kind(kind: Kind) -> Reading {
    Reading { kinds: [("x".into(), kind)].into(), ..Reading::default() }
}

#[test]
fn a_column_shows_its_own_decimal_mark() {
    assert_guesses("1,250|1,300.5|999", "number: 1250|1300.5|999");
    assert_guesses("1.250|1.300,5|999", "number: 1250|1300.5|999");
    assert_guesses("1.250|2.500", "number: 1.25|2.5");
}

#[test]
fn a_number_that_reads_both_ways_follows_the_file_and_is_noted() {
    assert_noted(&assert_guesses("1,250|999", "number: 1250|999"), "--decimal comma");
    assert_reads(
        "1,250|999",
        &Reading { decimal: Some(Decimal::Comma), ..Reading::default() },
        "number: 1.25|999",
    );
    assert_eq!(show(&guess("a;b\n0,5;1.250\n1,5;999\n").table)[1], "b number: 1250|999");
}

#[test]
fn codes_that_a_number_would_change_stay_text() {
    assert_guesses("007|7|12", "text: 007|7|12");
    assert_guesses("9007199254740993|9007199254740992", "text: 9007199254740993|9007199254740992");
    assert_reads("007|12", &of_kind(Kind::Number), "number: 7|12");
    assert_reads("1.10|1.1", &of_kind(Kind::Category), "text: 1.10|1.1");
}

#[test]
fn a_stray_word_or_an_infinity_is_missing_and_named() {
    assert_noted(&assert_guesses("1|about 2|3|4", "number: 1||3|4"), "`about 2` in line 3");
    assert_noted(&assert_guesses("1|2|-inf", "number: 1|2|"), "infinite in line 4");
    let error = read(file(table_of("low|high")).path(), &of_kind(Kind::Number)).unwrap_err();
    assert!(error.to_string().contains("must hold numbers, and has `low` in line 2"));
}

#[test]
fn bounds_are_numbers_among_measurements_and_levels_among_codes() {
    assert_guesses("1|2|3|4|5|6|7|8|9|10|11|<0.5|None", "number: 1|2|3|4|5|6|7|8|9|10|11|0.5|");
    assert_guesses("1|2|>2|None|1", "text: 1|2|>2|None|1");
    assert_guesses("1|2|3+|1|2|3+", "text: 1|2|3+|1|2|3+");
}

#[test]
fn a_shared_unit_comes_off_measurements_and_stays_on_levels() {
    let weights = "1 kg|2 kg|3kg|4 kg|5 kg|6 kg|7 kg|8 kg|9 kg|10 kg|11.5 kg|12|13 lb";
    assert_noted(&assert_guesses(weights, "number: 1|2|3|4|5|6|7|8|9|10|11.5|12|"), "`13 lb` in line 14");
    assert_guesses("10 mg|20 mg|10 mg", "text: 10 mg|20 mg|10 mg");
}

#[test]
fn words_that_may_be_answers_are_not_missing() {
    assert_guesses("Mild|None|NA|?|unknown|-|Na", "text: Mild|None|||unknown|-|Na");
    assert_guesses("EU|NA|AS|SA", "text: EU|NA|AS|SA");
    assert_guesses("1|-|.|n/a|#N/A|2", "number: 1|||||2");
}

#[test]
fn given_missing_tokens_replace_the_usual_ones() {
    let reading = Reading { missing: Some(vec!["-999".into(), "refused".into()]), ..Reading::default() };
    assert_reads("1|-999.0|refused", &reading, "number: 1||");
    assert_reads("yes|NA|refused", &reading, "text: yes|NA|");
}

#[test]
fn a_stray_spelling_joins_its_level_and_common_ones_stay_apart() {
    assert_noted(&assert_guesses("yes|Yes|yes|no|no|no.", "text: yes|yes|yes|no|no|no"), "`Yes` in line 3");
    assert_noted(&assert_guesses("AA|Aa|AA|Aa", "text: AA|Aa|AA|Aa"), "stay apart");
    assert_guesses("true|TRUE|true|TRUE", "text: true|true|true|true");
}

#[test]
fn the_order_of_day_and_month_is_never_guessed() {
    assert_guesses("01/02/2024|13/02/2024", "date: 2024-02-01|2024-02-13");
    assert_guesses("01/02/2024|02/13/2024", "date: 2024-01-02|2024-02-13");
    assert_noted(
        &assert_guesses("01/02/2024|03/04/2024", "text: 01/02/2024|03/04/2024"),
        "--dates day-first",
    );
    assert_noted(&assert_guesses("13/02/2024|02/13/2024", "text: 13/02/2024|02/13/2024"), "one way");
    let reading = Reading { dates: Some(DateOrder::MonthFirst), ..Reading::default() };
    assert_reads("01/02/2024", &reading, "date: 2024-01-02");
    assert!(read(file(table_of("01/02/2024")).path(), &of_kind(Kind::Date)).is_err());
    assert_reads("20240131|45322", &of_kind(Kind::Date), "date: 2024-01-31|2024-01-31");
}

#[test]
fn more_rows_take_the_names_kinds_and_levels_of_the_first() {
    let first = guess("Age,grade,dx\n5,01,sick\n6,2b,well\n").table;
    let more = read_like(file("DX,grade,age\nSick.,1,\nother,1.0,?\n").path(), &Reading::default(), &first);
    assert_eq!(show(&more.unwrap().table), ["dx text: sick|other", "grade text: 01|01", "Age number: |"]);
}

#[test]
fn an_earlier_tables_marks_settle_only_what_more_rows_leave_open() {
    let earlier =
        Reading { decimal: Some(Decimal::Comma), dates: Some(DateOrder::MonthFirst), ..Reading::default() };
    let first = read_with("a;b;c;d\n1,5;2,5;01/02/2024;01/02/2024\n", &earlier).table;
    let more = |row: &str| {
        show(&read_like(file(format!("a;b;c;d\n{row}\n")).path(), &earlier, &first).unwrap().table)
    };
    let shown = more("2.288;33.6;01/02/2024;31/01/2024");
    assert_eq!([&shown[0], &shown[2]], ["a number: 2.288", "c date: 2024-02-01"]);
    let open = more("2.288;33;01/02/2024;03/01/2024");
    assert_eq!([&open[0], &open[2]], ["a number: 2288", "c date: 2024-01-02"]);
}
