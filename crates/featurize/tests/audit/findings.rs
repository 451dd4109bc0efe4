//! What is reported, and what must not be.

use artifact::records::Finding;
use rand::RngExt;

use crate::harness::*;

#[test]
fn a_column_that_all_but_gives_the_label_is_kept_and_named() {
    for rows in [200, 20_000] {
        let shown = |row: usize| row.is_multiple_of(2) != row.is_multiple_of(50);
        let rng = &mut rng(1);
        let marker = numbers("c", (0..rows).map(|row| f64::from(shown(row)) + 0.1 * normal(rng)));
        for column in [marker, text("c", (0..rows).map(shown))] {
            let outcome = Case::plain(rows).with(column).run();
            assert_eq!(outcome.role("c"), "predictor");
            assert_says(&outcome.found(Finding::GIVES_LABEL), "`c` alone gives the label in 98.");
        }
    }
}

#[test]
fn a_column_that_gives_a_rare_label_is_named() {
    let is_rare = |row: usize| row % 1000 == 7;
    let case = Case::plain(20_000)
        .with(text("y", (0..20_000).map(is_rare)))
        .with(numbers("c", (0..20_000).map(|row| if is_rare(row) { 9.5 } else { 0.5 })));
    assert_says(&case.run().found(Finding::GIVES_LABEL), "`c`");
}

#[test]
fn missingness_that_predicts_the_label_is_reported() {
    let values = (0..200).map(|row| if row % 4 == 0 { f64::NAN } else { f64::from(row).sin() });
    assert_says(
        &Case::plain(200).with(numbers("c", values)).run().found("missingness"),
        "50% of `a` and 0% of `b`",
    );
}

#[test]
fn a_sorted_table_with_a_few_duplicates_gets_no_line_that_asks_for_nothing() {
    let rows: Vec<_> = (0..100).chain([3, 3, 8]).collect();
    let case = Case::plain(100).with(text("y", (0..100).map(|row| row < 40)));
    let outcome = case.set(|case| case.table = case.table.take(&rows)).run();
    assert!(outcome.findings.iter().all(|finding| finding.kind == "positive"), "{:?}", outcome.findings);
}

#[test]
fn a_wide_table_of_noise_raises_no_alarm() {
    for (seed, rows) in (0..).zip([12, 24, 40, 100]) {
        let rng = &mut rng(seed);
        let column = |j: usize| {
            let scale = [0.5, 3.0, 20.0, 1234.5678][j % 4];
            let cell = |_| if rng.random_bool(0.1) { f64::NAN } else { (scale * normal(rng).exp()).round() };
            numbers(&format!("g{j}"), (0..rows).map(cell))
        };
        let case = Case::new((0..2000).map(column)).with(text("y", (0..rows).map(|row| row % 2)));
        let outcome = case.shuffled(rng).run();
        let is_expected = |kind: &str| ["positive", "rare-class", "constant"].contains(&kind);
        assert!(outcome.findings.iter().all(|found| is_expected(&found.kind)), "{:?}", outcome.findings);
    }
}

#[test]
fn no_finding_quotes_a_cell() {
    let outcome = Case::plain(120)
        .with(text("a", (0..120).map(|row| format!("secret{row}"))))
        .with(text("patient", (0..120).map(|row| format!("secret{}", row / 4))))
        .with(text("c", (0..120).map(|row| format!("secret{}", row % 2))))
        .with(text("d", ["secret"; 120]))
        .run();
    assert!(outcome.findings.len() >= 5);
    assert!(!format!("{:?}{:?}", outcome.findings, outcome.columns).contains("secret"));
}

#[test]
fn a_code_for_missing_is_pointed_out_in_a_predictor_and_in_the_target() {
    let found = |code: f64| {
        let ages = (0..100).map(|row| if row % 10 == 0 { code } else { f64::from(20 + row % 67) });
        Case::plain(100).with(numbers("age", ages)).run().found("missing-code")
    };
    assert_says(&found(-999.0), "--missing age=-999");
    assert_says(&found(999.0), "`age` is 999 in 10 rows");
    assert_eq!(found(99.0), "");
    let labels = text("y", ["ill", "well", "Unknown"].repeat(20));
    assert_says(&Case::plain(60).with(labels).run().found("missing-code"), "--missing=Unknown");
}

#[test]
fn other_codes_and_another_unit_in_the_test_table_are_reported() {
    let case = |sexes: [&str; 2], unit: f64| {
        let grams = (0..60).map(|row| 100.0 * f64::from(1 + row * 7 % 40));
        Case::plain(60)
            .with(text("sex", sexes.repeat(30)))
            .with(numbers("mass", grams.map(|mass| mass / unit)))
    };
    let against =
        |test: Case| case(["male", "female"], 1.0).set(|case| case.external = Some(test.table)).run();
    let other = against(case(["m", "female"], 1000.0));
    assert_says(&other.found("external-levels"), "`sex` has a level that the training table lacks in 30 of");
    assert_says(&other.found("external-range"), "`mass` lies outside the training range in 60 of");
    let alike = against(case(["female", "male"], 0.99));
    assert_eq!(alike.found("external-levels") + &alike.found("external-range"), "");
}
