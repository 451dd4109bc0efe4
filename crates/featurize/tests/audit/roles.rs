//! Identifiers, constants, free text, dates, transforms and the flags that name columns.

use frame::{Column, Transform, Values};
use rand::RngExt;

use crate::harness::*;

#[test]
fn whatever_is_unique_to_a_row_is_carried_along_but_predicts_nothing() {
    let rng = &mut rng(1);
    let identifiers = [
        numbers("a", (0..200).map(f64::from)),
        numbers("a", permutation(200, rng).into_iter().map(|row| f64::from(row) + 5001.0)),
        numbers("a", (0..200).map(|row| f64::from(row * 50 + rng.random_range(0..50)))),
        numbers("a", (0..200).map(|_| f64::from(rng.random_range(1_000_000..9_999_999)))),
        text("a", (0..200).map(|row| format!("K-{row}"))),
        text("a", (0..200).map(word)),
    ];
    for (index, column) in identifiers.into_iter().enumerate() {
        let outcome = Case::plain(200).set(|case| case.table.columns.insert(0, column)).run();
        assert_eq!(outcome.role("a"), "dropped", "{index}");
        assert_says(&outcome.found("identifier"), "--keep a");
        assert!(outcome.features.column("a").is_some());
    }
}

#[test]
fn a_measurement_that_never_repeats_is_still_a_predictor() {
    let rng = &mut rng(2);
    let mut sorted: Vec<_> = (0..200).map(|_| (5e4 + 1e4 * normal(rng)).round()).collect();
    sorted.sort_by(f64::total_cmp);
    let outcome = Case::plain(200)
        .with(numbers("a", sorted))
        .with(numbers("b", (0..200).map(|_| (3e5 * normal(rng).exp()).round())))
        .with(numbers("income", (0..200).map(|_| f64::from(rng.random_range(100_000..900_000)))))
        .run();
    assert_eq!(outcome.task.predictors, 6, "{:?}", outcome.findings);
}

#[test]
fn constants_are_dropped_and_free_text_and_a_tick_box_are_not() {
    let outcome = Case::plain(40)
        .with(numbers("same", [3.0; 40]))
        .with(numbers("empty", [f64::NAN; 40]))
        .with(text("story", (0..40).map(|row| format!("came in with {} again", word(row)))))
        .with(text("ticked", (0..40).map(|row| if row % 3 == 0 { "x" } else { "" })))
        .run();
    let roles = ["same", "empty", "story", "ticked"].map(|column| outcome.role(column));
    assert_eq!(roles, ["dropped", "dropped", "predictor", "predictor"]);
    assert_says(&outcome.found("free-text"), "--drop story");
}

#[test]
fn a_date_becomes_a_number_and_its_calendar_parts() {
    let days: Vec<_> = (19_000..19_040).map(f64::from).collect();
    let outcome = Case::plain(40).with(Column::new("seen on", Values::Date(days.clone()))).run();
    assert_eq!(outcome.features.column("seen on").unwrap().values, Values::Number(days));
    assert!(outcome.features.names().skip(6).eq(["month(seen on)", "day(seen on)", "weekday(seen on)"]));
    assert_says(&outcome.found("date"), "--drop 'seen on'");
}

#[test]
fn keep_and_drop_overrule_the_audit_in_silence() {
    let outcome = Case::plain(40)
        .with(numbers("id", (0..40).map(f64::from)))
        .set(|case| (case.source.keep, case.source.drop) = (vec!["id".into()], vec!["x0".into()]))
        .run();
    assert_eq!((outcome.role("id"), outcome.role("x0")), ("predictor", "dropped"));
    assert!(outcome.findings.iter().all(|finding| finding.kind == "positive"), "{:?}", outcome.findings);
}

#[test]
fn a_mistyped_column_gets_the_nearest_name() {
    let changes: [fn(&mut Case); 5] = [
        |case| case.source.drop = vec!["Wieght".into()],
        |case| case.source.keep = vec!["Wieght".into()],
        |case| case.source.group = Some("Wieght".into()),
        |case| case.source.target = "Wieght".into(),
        |case| case.pipeline.evaluate.by = vec!["Wieght".into()],
    ];
    for change in changes {
        let case = Case::plain(20).with(numbers("weight", [0.5; 20])).set(change);
        assert_says(&case.refusal(), "did you mean `weight`?");
    }
}

#[test]
fn very_many_decisions_are_summarised() {
    let case = (0..300).fold(Case::plain(20), |case, j| case.with(numbers(&format!("c{j}"), [1.0; 20])));
    let message = case.run().found("constant");
    assert_eq!(message.lines().count(), 5);
    assert_says(&message, "likewise 296 more columns");
}

#[test]
fn a_users_own_row_column_survives() {
    let seats = numbers("row", (0..40).map(|row| f64::from(row % 4)));
    let outcome = Case::plain(40).with(seats.clone()).run();
    assert_eq!(outcome.role("row (original)"), "predictor");
    assert_eq!(outcome.features.column("row (original)").unwrap().values, seats.values);
    assert_eq!(outcome.features.columns[0], numbers("row", (0..40).map(f64::from)));
}

#[test]
fn a_derived_column_outlives_its_dropped_source_and_a_subgroup_column_is_carried() {
    let outcome = Case::plain(40)
        .set(|case| case.source.transform = vec![Transform::Ratio(["x0".into(), "x1".into()])])
        .set(|case| case.source.drop = vec!["x0".into(), "x1".into()])
        .set(|case| case.pipeline.evaluate.by = vec!["x1".into()])
        .run();
    assert!(outcome.features.names().eq(["row", "y", "x1", "x2", "x0/x1"]));
    assert!(outcome.columns.iter().all(|column| column.derived == (column.column == "x0/x1")));
}

#[test]
fn a_transform_may_not_read_the_target() {
    let case = Case::plain(40).set(|case| case.source.transform = vec![Transform::Log(vec!["y".into()])]);
    assert_says(&case.refusal(), "reads the target");
}
