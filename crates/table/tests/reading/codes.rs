//! Cells whose spelling matters: missing values, codes, labels and subjects.

use super::*;

fn with_codes(all: &[&str], of_x: Option<&[&str]>) -> Reading {
    let strings = |codes: &[&str]| codes.iter().map(|&code| code.to_owned()).collect::<Vec<_>>();
    let missing_in = of_x.into_iter().map(|codes| ("x".into(), strings(codes))).collect();
    Reading { missing: Some(strings(all)), missing_in, ..Reading::default() }
}

#[track_caller]
fn assert_labels(cells: &str, expected: &str) -> Imported {
    let read = read_with_target(table_of(cells), "x");
    assert_eq!(show(&read.table)[1], format!("x {expected}"));
    read
}

#[test]
fn na_is_a_level_beside_upper_case_codes_and_is_otherwise_missing_with_a_count() {
    assert_noted(&assert_guesses("EMEA|NA|LATAM|NA", "text: EMEA|NA|LATAM|NA"), "--missing 'x=NA'");
    assert_guesses("US|NA|NO|N/A", "text: US|NA|NO|");
    assert_labels("APAC|NA|EUR", "text: APAC|NA|EUR");
    assert_noted(&assert_guesses("yes|NA|no|NA|NA", "text: yes||no||"), "`NA` in line 3 (and 2 more cells)");
    for (first, second) in
        [("TRUE", "FALSE"), ("M", "F"), ("MALE", "FEMALE"), ("T1", "T2"), ("PLACEBO", "ASPIRIN")]
    {
        assert_guesses(&format!("{first}|NA|{second}"), &format!("text: {first}||{second}"));
    }
}

#[test]
fn r_shows_by_its_quotes_whether_na_is_missing() {
    let from_r =
        |na: &str| show(&guess(format!("\"n\",\"x\"\n1,\"EU\"\n2,{na}\n3,\"US\"\n")).table).remove(1);
    assert_eq!([from_r("NA"), from_r("\"NA\"")], ["x text: EU||US", "x text: EU|NA|US"]);
}

#[test]
fn the_missing_values_of_matlab_and_stata_are_missing() {
    assert_labels("yes|<undefined>|no|<missing>", "text: yes||no|");
    assert_guesses("1.5|.a|.|2", "number: 1.5|||2");
}

#[test]
fn codes_add_to_the_usual_tokens_and_a_columns_own_replace_them() {
    assert_reads("1|-999.0|refused|NA|NA", &with_codes(&["-999", "refused"], None), "number: 1||||");
    assert_reads("yes|NA|refused", &with_codes(&["refused"], None), "text: yes||");

    let own = with_codes(&["2"], Some(&["1", "9"]));
    assert_eq!(
        show(&read_with(table_of("1|2|9|NA|NA"), &own).table),
        ["n number: 0|1||3|4", "x number: |2|||"]
    );
    assert_reads("yes|NA|9", &own, "text: yes|NA|");
    assert_reads("1|NA|2|NA", &with_codes(&[], Some(&[])), "text: 1|NA|2|NA");
    assert!(refusal_with("a,b\n1,2\n", &own).contains("--missing names `x`, which is not a column"));
}

#[test]
fn a_few_lettered_codes_make_a_column_of_diagnoses_a_category() {
    let numbers: Vec<_> = (1..40).map(|code| format!("{}.1", 250 + code)).collect();
    for lettered in ["V57.89", "E885.9|V58"] {
        let cells = format!("{}|{lettered}", numbers.join("|"));
        assert_noted(&assert_guesses(&cells, &format!("text: {cells}")), "has codes such as");
    }
    assert_guesses(&format!("{}|O.5", numbers.join("|")), &format!("number: {}|", numbers.join("|")));
    assert_guesses("1|2-|2|3-", "text: 1|2-|2|3-");
}

#[test]
fn labels_stay_as_they_were_typed() {
    for labels in [
        "1.1|1.10|1.2",
        "2|2-|3-",
        "1E5|1|2",
        "01|02|10",
        "10%|20%|30%",
        "0|1|1|0|maybe",
        "1/2/2020|3/4/2020",
    ] {
        assert_labels(labels, &format!("text: {labels}"));
    }
    assert_noted(&assert_labels("null|alt|null", "text: null|alt|null"), "--missing 'x=null'");
    assert_noted(&assert_labels("yes|null|no", "text: yes||no"), "`null` in line 3");
    assert_labels("1.10|.|1.1", "text: 1.10||1.1");
    assert_labels("1.0|+1|1|0.000000e+00|2.5|.", "number: 1|1|1|0|2.5|");
}

#[test]
fn a_target_that_is_a_measurement_stays_numbers() {
    let prices: Vec<_> = (0..40).map(|price| format!("${price}.50")).collect();
    let read = read_with_target(table_of(&prices.join("|")), "x");
    assert_eq!(read.table.columns[1].values.numbers().unwrap()[39], 39.5);
}

#[test]
fn subjects_stay_as_they_were_typed_whether_a_flag_or_their_name_says_what_they_are() {
    let rows = "1.1,5\n1.10,6\n1.1,7\n";
    let named = NamedColumns { groups: vec!["who".into()], ..NamedColumns::default() };
    let read = table::read_named(source(&format!("who,x\n{rows}")), &Reading::default(), &named).unwrap();
    assert_eq!(show(&read.table)[0], "who text: 1.1|1.10|1.1");
    assert_eq!(show(&guess(format!("subject,x\n{rows}")).table)[0], "subject text: 1.1|1.10|1.1");
    assert_eq!(show(&guess(format!("weight,x\n{rows}")).table)[0], "weight number: 1.1|1.1|1.1");
}

#[test]
fn a_test_tables_labels_match_the_training_tables() {
    let known = read_with_target(table_of("1|2-|2"), "x").to_known(&Reading::default(), &target("x"));
    let test = table::read_like(source(&table_of("1.0|2-|2.0")), &known).unwrap();
    assert_eq!(show(&test.table)[1], "x text: 1|2-|2");
}

#[test]
fn predictions_of_the_target_are_read_as_it_is() {
    let text = "truth,guess,score\n1.1,1.10,0.50\n1.10,1.1,1.10\n";
    let named = NamedColumns { has_predictions: true, ..target("truth") };
    let read = table::read_named(source(text), &Reading::default(), &named).unwrap();
    assert_eq!(show(&read.table)[1..], ["guess text: 1.10|1.1", "score number: 0.5|1.1"]);
}

#[test]
fn many_notes_on_one_topic_are_summarised() {
    let names: Vec<_> = (0..20).map(|index| format!("q{index}")).collect();
    let rows = ["yes", "no", "NA", "yes"].map(|cell| vec![cell; 20].join(",")).join("\n");
    let read = guess(format!("{}\n{rows}\n", names.join(",")));
    let lines = table::summarise(&read.notes);
    assert_eq!((read.notes.len(), lines.len()), (20, 4));
    assert!(
        lines[3].starts_with("17 more columns have such a note on missing values: `q3`, `q4`"),
        "{lines:?}"
    );
}
