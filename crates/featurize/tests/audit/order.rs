//! Splits by time, by blocks and by the user's folds, and when the audit chooses the first two.

use std::collections::BTreeSet;

use artifact::MAIN;
use artifact::records::{Order, Task};
use frame::{Column, Values};
use rand::RngExt;
use seed::Rng;

use crate::harness::*;

/// Values that keep this share of the one before.
fn series(rows: usize, persistence: f64, rng: &mut Rng) -> Vec<f64> {
    let next = |last: &mut f64, _| {
        *last = persistence * *last + normal(rng);
        Some(*last)
    };
    (0..rows).scan(0.0, next).collect()
}

/// Four random walks, and a label that persists but has nothing to do with them.
fn drifting(rng: &mut Rng) -> Case {
    let labels = text("y", series(600, 0.95, rng).into_iter().map(|x| x > 0.0));
    Case::new((0..4).map(|j| numbers(&format!("x{j}"), series(600, 1.0, rng)))).with(labels)
}

fn days(name: &str, days: impl IntoIterator<Item = usize>) -> Column {
    Column::new(name, Values::Date(days.into_iter().map(|day| 19_000.0 + day as f64).collect()))
}

#[test]
fn with_a_time_no_split_trains_on_a_row_later_than_its_test_rows() {
    for seed in 0..24 {
        let rng = &mut rng(seed);
        let (rows, span) = (rng.random_range(40..200), rng.random_range(12..300));
        let times: Vec<usize> = (0..rows).map(|_| rng.random_range(0..span)).collect();
        let subjects: Vec<usize> =
            (0..rows).map(|row| if seed % 2 == 0 { row } else { rng.random_range(0..20) }).collect();
        let outcome = Case::plain(rows)
            .with(days("seen", times.iter().copied()))
            .with(text("patient", subjects.iter().map(|subject| format!("K{subject}"))))
            .set(|case| case.source.time = Some("seen".into()))
            .set(|case| case.pipeline.splits.holdout = (seed % 3 == 0).then_some(0.25))
            .run();
        assert_eq!((outcome.role("seen"), outcome.task.order), ("time", Order::Time));
        assert!(!outcome.splits.is_empty());
        for split in &outcome.splits {
            let of = |values: &[usize], rows: &[u32]| {
                BTreeSet::from_iter(rows.iter().map(|&row| values[row as usize]))
            };
            assert!(of(&times, &split.train(rows)).last() < of(&times, &split.test).first());
            assert!(of(&subjects, &split.train(rows)).is_disjoint(&of(&subjects, &split.test)));
        }
    }
}

#[test]
fn a_drifting_series_is_split_by_its_dates_in_any_row_order() {
    for seed in 0..3 {
        let dated = || drifting(&mut rng(seed)).with(days("b", 0..600));
        for case in [dated(), dated().shuffled(&mut rng(seed))] {
            let outcome = case.run();
            assert_eq!((outcome.task.time.as_deref(), outcome.task.predictors), (Some("b"), 4));
            assert_says(&outcome.found("time"), "--time none");
        }
        let random = dated().set(|case| case.source.time = Some("none".into())).run();
        assert_eq!((random.task.order, random.role("b")), (Order::Random, "predictor"));
    }
}

#[test]
fn a_series_without_dates_is_split_into_blocks_with_a_gap() {
    let outcome = drifting(&mut rng(1)).run();
    assert_eq!((outcome.task.order, outcome.scheme(MAIN).len()), (Order::Blocks, 5));
    assert!(outcome.task.gap >= 8, "{}", outcome.task.gap);
    for split in outcome.scheme(MAIN) {
        let gap = outcome.task.gap as u32;
        let guarded = split.test[0].saturating_sub(gap)..=split.test[split.test.len() - 1] + gap;
        assert!(split.train(600).iter().all(|row| !guarded.contains(row)));
    }
}

#[test]
fn recordings_that_are_strung_together_stay_whole() {
    let rng = &mut rng(1);
    let mut channel = |j| {
        numbers(
            &format!("x{j}"),
            (0..12).flat_map(|_| series(90, 0.9, rng).split_off(40)).collect::<Vec<_>>(),
        )
    };
    let outcome = Case::new((0..8).map(&mut channel)).with(text("y", (0..600).map(|row| row / 50 % 2))).run();
    assert_eq!((outcome.group(), outcome.task.groups), (Some(Task::RECORDING), Some(12)));
}

#[test]
fn a_table_that_is_merely_sorted_keeps_random_folds() {
    let rng = &mut rng(1);
    let hidden = stats::describe::sorted((0..600).map(|_| normal(rng)).collect());
    let mut near = |spread: f64| hidden.iter().map(|x| x + spread * normal(rng)).collect::<Vec<_>>();
    for label_noise in [0.0, 0.5] {
        let labels = text("y", near(label_noise).into_iter().map(|x| x > 0.0));
        let case = Case::new([0.0, 0.1, 0.3, 1.0].map(|spread| numbers(&format!("x{spread}"), near(spread))));
        let outcome = case.with(labels).with(days("seen", (0..600).map(|row| row * 7 % 600))).run();
        assert_eq!((outcome.task.order, outcome.group()), (Order::Random, None));
    }
}

#[test]
fn the_blocks_of_a_table_that_is_sorted_by_its_label_hold_every_class() {
    let outcome = Case::plain(200)
        .with(text("y", (0..200).map(|row| row < 80)))
        .set(|case| (case.pipeline.splits.blocks, case.pipeline.splits.gap) = (true, Some(2)))
        .run();
    for split in outcome.scheme(MAIN) {
        assert_eq!((split.test.len(), split.test.partition_point(|&row| row < 80)), (40, 16));
        assert!(
            split.train(200).iter().all(|row| split
                .test
                .iter()
                .all(|test| row.abs_diff(*test) > 2 || (*row < 80) != (*test < 80)))
        );
    }
}

#[test]
fn the_users_folds_are_taken_as_they_are() {
    let run = |folds: Column| {
        let patients = text("patient", (0..60).map(|row| format!("K{}", row / 2)));
        Case::plain(60).with(patients).with(folds).set(|case| case.source.fold = Some("part".into()))
    };
    let outcome = run(numbers("part", (0..60).map(|row| f64::from(row / 20 - 1)))).run();
    let tests: Vec<_> = outcome.splits.iter().map(|split| split.test.clone()).collect();
    assert_eq!(tests, [Vec::from_iter(20..40), Vec::from_iter(40..60)]);
    assert_eq!((outcome.role("part"), outcome.found("ungrouped").as_str()), ("fold", ""));

    let divided = run(text("part", (0..60).map(|row| if row < 41 { "Train" } else { "test" }))).run();
    assert_eq!(divided.splits.len(), 1);
    assert_says(&divided.found("ungrouped"), "divide the rows of one `patient`");
    assert_says(&run(numbers("part", [1.0; 60])).refusal(), "check --fold");
}

#[test]
fn a_time_that_allows_no_split_is_refused_with_its_cause() {
    let timed =
        |column: Column| Case::plain(40).with(column).set(|case| case.source.time = Some("when".into()));
    assert_says(&timed(text("when", (0..40).map(word))).refusal(), "--kind when=date");
    assert_says(&timed(numbers("when", [3.0; 40])).refusal(), "earlier and later");
    let with_test =
        timed(days("when", 0..40)).set(|case| case.pipeline.evaluate.tests = vec!["5x2cv-f".into()]);
    assert_says(&with_test.refusal(), "needs random folds");
}
