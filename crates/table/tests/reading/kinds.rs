//! Deciding what a column holds.

use frame::Kind;
use pipeline::{DateOrder, Decimal};

use super::*;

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
fn a_lone_word_or_an_infinity_is_missing_and_named() {
    assert_noted(&assert_guesses("1|about 2|3|4", "number: 1||3|4"), "`about 2` in line 3");
    assert_noted(&assert_guesses("1|2|-inf", "number: 1|2|"), "infinite in line 4");
    let error = refusal_with(table_of("low|high"), &of_kind(Kind::Number));
    assert!(error.contains("must hold numbers, and has `low` in line 2"));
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
fn a_rare_spelling_joins_its_level_and_common_ones_stay_apart() {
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
    assert!(refusal_with(table_of("01/02/2024"), &of_kind(Kind::Date)).contains("--dates day-first"));
    assert_reads("20240131|45322", &of_kind(Kind::Date), "date: 2024-01-31|2024-01-31");
}

#[test]
fn a_percentage_is_a_fraction_and_a_forgotten_sign_is_supplied() {
    assert_guesses("12.3%|90 %|0|-5%", "number: 0.123|0.9|0|-0.05");
    assert_noted(
        &assert_guesses("12%|13|15%", "number: 0.12|0.13|0.15"),
        "`13` in line 3, which is read as 13%",
    );
    assert_guesses("0.5|0.9|12%", "number: 0.5|0.9|0.12");
}

#[test]
fn a_time_of_day_or_a_duration_is_a_number_of_days() {
    assert_guesses("06:00|18:00:00|3:00 AM||36:00:00", "number: 0.25|0.75|0.125||1.5");
    assert_guesses("PT06H00M00S|0.5|1 days 12:00:00", "number: 0.25|0.5|1.5");
    assert_guesses("1:20|1:40|1:20|1:40|1:80", "text: 1:20|1:40|1:20|1:40|1:80");
    assert_noted(&assert_guesses("59:30|1:02:10", "text: 59:30|1:02:10"), "may be hours or minutes");
}

#[test]
fn the_dates_of_stata_and_sas_are_dates() {
    assert_guesses("01jan2020|15OCT2021|15OCT21:06:00:00", "date: 2020-01-01|2021-10-15|2021-10-15 06:00:00");
}

#[test]
fn a_blood_pressure_is_two_numbers_unless_it_is_named() {
    let pressures = table_of("120/80|135 / 90||110/70 mmHg");
    let read = guess(&pressures);
    assert_eq!(show(&read.table)[1..], ["x (1) number: 120|135||110", "x (2) number: 80|90||70"]);
    assert_noted(&read, "--kind 'x=category'");

    let named = NamedColumns { others: vec!["X".into()], ..NamedColumns::default() };
    let whole = table::read_named(source(&pressures), &Reading::default(), &named).unwrap();
    assert_eq!(whole.table.names().collect::<Vec<_>>(), ["n", "X"]);
    assert_guesses("0/1|1/1|0/0", "text: 0/1|1/1|0/0");
    assert_guesses("01/2020|11/2021", "text: 01/2020|11/2021");
    assert_eq!(guess("n,patient_id\n1,12/34\n2,12/35\n").table.columns.len(), 2);
}
