//! The formats beside delimited text. `scripts/fixtures/tables.py` makes the fixtures.

use super::*;

const WORKBOOK: &[u8] = include_bytes!("../../tests/fixtures/visits.xlsx");
const MERGED: &[u8] = include_bytes!("../../tests/fixtures/merged.xlsx");
const KINDS: &[u8] = include_bytes!("../../tests/fixtures/kinds.parquet");
const SPLIT: &[u8] = include_bytes!("../../tests/fixtures/split.parquet");

const ARFF: &str = "% A comment\n@RELATION trial\n@attribute 'body mass' real\n\
    @attribute dx {well, 'very, very \\'ill\\''}\n@attribute seen date \"yyyy-MM-dd\"\n@data\n";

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
    assert!(
        read(file(WORKBOOK).path(), &reading).unwrap_err().to_string().contains("did you mean `Visits`?")
    );
}

#[test]
fn parquet_keeps_its_kinds_and_sets_lists_aside() {
    let read = guess(KINDS);
    let expected = [
        "id text: 9007199254740993|9007199254740994",
        "small number: 1|",
        "price number: 1.25|",
        "day date: 2024-01-31|",
        "time date: 1970-01-02 12:00:00|1970-01-01",
        "smoker text: true|false",
        "site text: 1|2",
    ];
    assert_eq!(show(&read.table), expected);
    assert_noted(&read, "`doses` holds lists");
}

#[test]
fn an_encoding_that_polars_lacks_is_read_too() {
    assert_eq!(show(&guess(SPLIT).table), ["price number: 1.25|"]);
}

#[test]
fn a_file_that_was_cut_short_is_refused() {
    assert!(refusal(&KINDS[..KINDS.len() / 2]).contains("Parquet file cannot be read"));
    assert!(refusal(&WORKBOOK[..WORKBOOK.len() / 2]).contains("damaged"));
}

#[test]
fn sparse_arff_means_the_same_as_dense() {
    let dense = guess(format!("{ARFF}0, well, 2024-01-31\n?,'very, very \\'ill\\'',?\n")).table;
    let sparse = guess(format!("{ARFF}{{2 2024-01-31}}\n{{0 ?, 1 'very, very \\'ill\\''}}\n")).table;
    assert_eq!(
        show(&dense),
        ["body mass number: 0|", "dx text: well|very, very 'ill'", "seen date: 2024-01-31|"]
    );
    assert_eq!(show(&sparse), show(&dense));
}

#[test]
fn arff_is_held_to_its_declarations() {
    assert!(refusal(format!("{ARFF}1,wel,?\n")).contains("line 7: attribute `dx` does not declare `wel`"));
    assert!(refusal(format!("{ARFF}heavy,well,?\n")).contains("`body mass` is numeric and has `heavy`"));
}

#[test]
fn libsvm_fills_absent_features_with_zero() {
    let table = guess("+1 qid:7 1:0.5 10:2 # first\n-1 qid:8 2:-1\n").table;
    let expected =
        ["label number: 1|-1", "qid text: 7|8", "1 number: 0.5|0", "2 number: 0|-1", "10 number: 2|0"];
    assert_eq!(show(&table), expected);
    let more = crate::read_like(file("1 2:3\n").path(), &Reading::default(), &table).unwrap().table;
    assert_eq!(show(&more)[1..], ["1 number: 0", "2 number: 3", "10 number: 0"]);
    assert!(refusal("1 1:2\n0 1:x\n").contains("line 2: `1:x`"));
}
