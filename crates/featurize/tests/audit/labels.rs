//! Classes, the positive class, and targets that are refused.

use crate::harness::*;

fn labelled(labels: &[&str]) -> Case {
    Case::plain(10 * labels.len()).with(text("y", labels.repeat(10)))
}

#[test]
fn classes_are_sorted_by_value_where_they_are_numbers() {
    assert_eq!(labelled(&["10", "9", "-1"]).run().task.classes, ["-1", "9", "10"]);
    assert_eq!(labelled(&["b", "10", "9"]).run().task.classes, ["10", "9", "b"]);
}

#[test]
fn one_true_and_yes_are_positive_and_otherwise_the_rarer_class() {
    for (labels, positive) in [
        (["1", "1", "0"], "1"),
        (["TRUE", "TRUE", "FALSE"], "TRUE"),
        (["Yes", "Yes", "No"], "Yes"),
        (["Positive", "Positive", "Negative"], "Positive"),
        (["pos", "pos", "neg"], "pos"),
        (["well", "well", "ill"], "ill"),
    ] {
        let outcome = labelled(&labels).run();
        assert_eq!(outcome.task.positive.as_deref(), Some(positive));
        assert_says(&outcome.found("positive"), "--positive");
    }
}

#[test]
fn the_spelling_of_the_labels_does_not_change_the_splits() {
    assert_eq!(labelled(&["1", "0", "0"]).run().splits, labelled(&["ill", "well", "well"]).run().splits);
}

#[test]
fn a_positive_class_can_be_chosen_and_a_mistyped_one_gets_the_nearest() {
    let case = |label: &str| {
        labelled(&["benign", "malignant"]).set(|case| case.source.positive = Some(label.into()))
    };
    assert_eq!(case("Benign").run().task.positive.as_deref(), Some("benign"));
    assert_says(&case("bening").refusal(), "did you mean `benign`?");
}

#[test]
fn unlabelled_rows_are_left_out_and_counted() {
    let outcome = labelled(&["a", "", "b"]).run();
    assert_eq!((outcome.task.rows, outcome.task.unlabelled_rows, outcome.features.rows()), (20, 10, 20));
    assert_says(&outcome.found("unlabelled"), "10 rows");
}

#[test]
fn a_hopeless_table_is_refused_with_its_cause() {
    let measured = |scale: f64| {
        let rng = &mut rng(1);
        Case::plain(2000).with(numbers("y", (0..2000).map(|_| (15.0 * normal(rng)).round() / scale)))
    };
    for (case, cause) in [
        (Case::plain(2), "only 2 rows"),
        (labelled(&["a"]), "only one class"),
        (labelled(&[""]), "only 0 rows"),
        (measured(10.0), "continuous"),
        (measured(1.0), "continuous"),
        (Case::plain(1002).with(text("y", (0..1002).map(|row| word(row / 2)))), "the limit is 500"),
        (Case::plain(20).with(text("y", (0..20).map(|row| row == 0))), "`true` (1 row)"),
        (Case::new([text("y", ["a", "b"].repeat(10)), numbers("c", [1.0; 20])]), "no predictors"),
    ] {
        assert_says(&case.refusal(), cause);
    }
}

#[test]
fn grades_and_numbered_classes_are_no_measurements() {
    for classes in [18, 100] {
        let case = Case::plain(400).with(numbers("y", (0..400).map(|row| f64::from(row % classes))));
        assert_eq!(case.run().task.classes.len(), classes as usize);
    }
}

#[test]
fn a_class_with_fewer_rows_than_folds_runs_and_is_named() {
    let labels = (0..60).map(|row| if row < 2 { "odd" } else { ["a", "b"][row % 2] });
    let outcome = Case::plain(60).with(text("y", labels)).run();
    assert_says(&outcome.found("rare-class"), "`odd` (2 rows)");
    assert!(outcome.splits.iter().all(|split| !split.test.starts_with(&[0, 1])));
}

#[test]
fn a_class_that_every_subject_has_is_not_rare_for_there_being_few_subjects() {
    let rare_classes = |label: fn(usize) -> bool| {
        let patients = text("patient", (0..600).map(|row| word(row / 100)));
        Case::plain(600).with(patients).with(text("y", (0..600).map(label))).run().found("rare-class")
    };
    assert_eq!(rare_classes(|row| row % 5 == 0), "");
    assert_says(&rare_classes(|row| row < 300), "`true` (3 subjects)");
}
