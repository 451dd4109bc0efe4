//! Reading more rows of a known table.

use frame::schema::Scale;
use pipeline::{DateOrder, Decimal};

use super::*;

#[test]
fn more_rows_take_the_names_kinds_and_levels_of_the_first() {
    let known = known("Age,grade,dx\n5,01,sick\n6,2b,well\n");
    let more = table::read_like(source("DX,grade,age\nSick.,1,\nother,1.0,?\n"), &known).unwrap();
    assert_eq!(show(&more.table), ["dx text: sick|other", "grade text: 01|01", "Age number: |"]);
}

#[test]
fn an_earlier_tables_marks_settle_only_what_more_rows_leave_open() {
    let earlier =
        Reading { decimal: Some(Decimal::Comma), dates: Some(DateOrder::MonthFirst), ..Reading::default() };
    let known = read_with("a;b;c;d\n1,5;2,5;01/02/2024;01/02/2024\n", &earlier)
        .to_known(&earlier, &NamedColumns::default());
    let more = |row: &str| show(&new_rows(format!("a;b;c;d\n{row}\n"), &known).table);
    let shown = more("2.288;33.6;01/02/2024;31/01/2024");
    assert_eq!([&shown[0], &shown[2]], ["a number: 2.288", "c date: 2024-02-01"]);
    let open = more("2.288;33;01/02/2024;03/01/2024");
    assert_eq!([&open[0], &open[2]], ["a number: 2288", "c date: 2024-01-02"]);
}

#[test]
fn an_ambiguous_date_follows_the_training_table_with_a_note() {
    let rows = new_rows("seen\n01/02/2024\n", &known("seen\n01/31/2024\n"));
    assert_eq!(show(&rows.table), ["seen date: 2024-01-02"]);
    assert_noted(&rows, "--dates day-first says otherwise");
}

#[test]
fn percentages_land_on_the_training_tables_scale() {
    let read = |training: &str, new: &str| {
        show(&new_rows(table_of(new), &known(table_of(training))).table).remove(1)
    };
    for fractions in ["10%|95%", "0.1|0.95"] {
        assert_eq!([read(fractions, "90%|1%"), read(fractions, "0.9|0.01")], ["x number: 0.9|0.01"; 2]);
    }
    assert_eq!(read("10%|95%", "90|40|1"), "x number: 0.9|0.4|0.01");
    assert_eq!([read("10|95", "90%|1%"), read("10|95", "90|1")], ["x number: 90|1"; 2]);
    assert_eq!(read("250%|400%", "3|3.5"), "x number: 3|3.5");
    assert_eq!(guess(table_of("10|95")).origins[1].notation.scale, Scale::Points);
}

#[test]
fn a_time_is_not_taken_for_a_number_of_hours() {
    let rows = new_rows(table_of("06:00"), &known(table_of("6.5|18.25")));
    assert_noted(&rows, "must hold numbers, and has `06:00`");
    assert_eq!(show(&new_rows(table_of("06:00"), &known(table_of("0.3|0.8"))).table)[1], "x number: 0.25");
}

#[test]
fn a_pair_is_split_as_it_was_in_training() {
    let known = known("n,BP\n1,120/80\n2,140/90\n");
    assert_eq!(show(&new_rows("bp,n\n9/6,1\n", &known).table)[..2], ["BP (1) number: 9", "BP (2) number: 6"]);
    assert_eq!(show(&new_rows("bp,n\n,1\n", &known).table)[..2], ["BP (1) number: ", "BP (2) number: "]);
}

#[test]
fn no_row_under_the_header_is_left_out() {
    let known = known("a,b\n1,2\n");
    let rows = new_rows(
        "Batch 7\nid,a,b\nA1,pending,pending\n,,\n\nA3,1,2\nMax,3,4\nA5,,\n,,\nChecked by two of us\n",
        &known,
    );
    assert_eq!(show(&rows.table), ["id text: A1||A3|Max|A5|", "a number: ||1|3||", "b number: ||2|4||"]);
    let lone = new_rows("a\n\n1\n\n\"\"\n2\n\n", &super::known("a\n1\n"));
    assert_eq!(show(&lone.table), ["a number: |1|||2"]);
}

#[test]
fn a_table_without_a_header_keeps_a_first_row_of_words() {
    let rows = new_rows("pending,pending\n1,2\n,\n3,4\n", &known("5,6\n7,9\n8,1\n"));
    assert_eq!(show(&rows.table), ["1 number: |1||3", "2 number: |2||4"]);
}

#[test]
fn a_row_of_units_is_passed_over_only_if_training_had_the_same() {
    let known = known("age,weight\nyears,kg\n50,70\n60,80\n");
    assert_eq!(new_rows("weight,age\nkg,years\n70,50\n", &known).table.rows(), 1);
    assert_eq!(new_rows("weight,age\nsoon,later\n70,50\n", &known).table.rows(), 2);
}

#[test]
fn the_known_names_find_the_header_and_the_separator() {
    let known = known("colour,shape\nred,round\nblue,square\n");
    assert_eq!(show(&new_rows("colour,shape\nshape,colour\n", &known).table)[0], "colour text: shape");
    let notes = super::known("home town,age\nNew York,50\nSan Jose,60\n");
    assert_eq!(show(&new_rows("home town\nNew York\n", &notes).table), ["home town text: New York"]);
    let years = super::known("2001,2002,name\n5,6,a\n8,7,a\n9,3,b\n4,1,b\n");
    assert_eq!(new_rows("2002,2001,name\n5,6,a\n", &years).table.rows(), 1);
}
