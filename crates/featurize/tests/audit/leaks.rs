//! Columns that give the label away, batches, and numbers that are codes.

use artifact::records::{Finding, Question};
use frame::{Column, Values};
use rand::RngExt;

use crate::harness::*;

fn missing_cells(outcome: &AuditResult, column: &str) -> usize {
    outcome.features.column(column).unwrap().values.numbers().unwrap().iter().filter(|x| x.is_nan()).count()
}

#[test]
fn cells_that_were_filled_from_the_label_are_missing_again_in_the_test_table_too() {
    let case = |fill: fn(usize) -> f64| {
        let rng = &mut rng(1);
        let cell = |row: usize| {
            if row.is_multiple_of(3) {
                fill(row)
            } else {
                100.0 + 10.0 * (row % 2) as f64 + 20.0 * normal(rng)
            }
        };
        Case::plain(600).with(numbers("c", (0..600).map(cell)))
    };
    let by_class = || case(|row| [100.0, 110.0][row % 2]);
    let outcome = by_class().set(|case| case.external = Some(by_class().table)).run();
    assert_says(&outcome.found("filled"), "in `c`, 200 cells");
    assert_eq!(missing_cells(&outcome, "c"), 400);
    assert_eq!(missing_cells(&by_class().set(|case| case.source.keep = vec!["c".into()]).run(), "c"), 0);
    assert_eq!(missing_cells(&case(|_| 105.0).run(), "c"), 0);
}

#[test]
fn a_follow_up_time_is_dropped_and_a_time_that_is_known_at_the_start_is_not() {
    let role = |name: &str| {
        let rng = &mut rng(1);
        let events: Vec<f64> = (0..400).map(|_| -2000.0 * rng.random::<f64>().ln()).collect();
        let times = numbers(name, events.iter().map(|event| event.min(rng.random_range(1000.0..2000.0))));
        Case::plain(400)
            .with(text("y", events.iter().map(|&event| u8::from(event < 1000.0))))
            .with(times)
            .run()
            .role(name)
            .to_owned()
    };
    assert_eq!(["futime", "OS_months", "days to death", "time"].map(role), ["dropped"; 4]);
    assert_eq!(["months_since_surgery", "reaction_time", "T3"].map(role), ["predictor"; 3]);
}

#[test]
fn a_batch_is_no_predictor_and_new_batches_get_a_second_score() {
    let outcome = Case::plain(90).with(numbers("Batch", (0..90).map(|row| f64::from(row / 30)))).run();
    assert_eq!((outcome.role("Batch"), outcome.group()), ("dropped", None));
    let [alternative] = &outcome.alternatives[..] else { panic!("{:?}", outcome.alternatives) };
    assert_eq!(alternative.question, Question::NewLevels);
    let splits = outcome.scheme(&alternative.scheme);
    assert!(
        splits.len() == 3
            && splits.iter().all(|split| split.test == Vec::from_iter(split.test[0]..split.test[0] + 30))
    );
}

#[test]
fn codes_become_a_category_by_their_name_or_by_their_labels() {
    let is_category = |name: &str, label: fn(usize) -> bool| {
        let rng = &mut rng(1);
        let levels: Vec<usize> = (0..600).map(|_| rng.random_range(0..30)).collect();
        let outcome = Case::plain(600)
            .with(numbers(name, levels.iter().map(|&level| 100.0 + level as f64)))
            .with(text("y", levels.iter().map(|&level| label(level) != rng.random_bool(0.1))))
            .run();
        assert_eq!((outcome.role(name), outcome.group()), ("predictor", None));
        matches!(outcome.features.column(name).unwrap().values, Values::Text { .. })
    };
    assert!(is_category("c", |level| level * level % 7 < 2));
    assert!(is_category("Zip Code", |level| level < 15));
    assert!(!is_category("c", |level| (10..20).contains(&level)));
}

#[test]
fn columns_that_together_define_the_label_are_named_and_left_out_of_a_variant() {
    let rng = &mut rng(1);
    let [real, planned] =
        [(); 2].map(|()| (0..400).map(|_| f64::from(rng.random_range(1..20))).collect::<Vec<_>>());
    let labels = text("y", real.iter().zip(&planned).map(|(real, planned)| real > planned));
    let outcome = Case::plain(400).with(numbers("a", real)).with(numbers("b", planned)).with(labels).run();
    assert_says(&outcome.findings[0].message, "`a` and `b` together");
    assert_eq!(outcome.variants[1].predictors, Some(["x0", "x1", "x2"].map(String::from).into()));
}

#[test]
fn classes_that_are_simply_far_apart_are_not_said_to_be_defined() {
    let rng = &mut rng(1);
    let shifted = |j| -> Column {
        numbers(&format!("x{j}"), (0..400).map(|row| 3.2 * f64::from(row % 2) + normal(rng)))
    };
    let outcome = Case::new((0..4).map(shifted)).with(text("y", (0..400).map(|row| row % 2))).run();
    assert_eq!(outcome.found(Finding::DEFINES_LABEL), "");
}
