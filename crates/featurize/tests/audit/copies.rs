//! Copies of a row stay on one side of every split; rows that are equal by chance do not.

use artifact::records::{Question, Task};
use frame::Column;
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::harness::*;

/// Six columns of noise, whose `cell`s are drawn anew for each row.
fn drawn(rows: usize, mut cell: impl FnMut() -> f64) -> Case {
    let case = Case::new((0..6).map(|j| numbers(&format!("x{j}"), (0..rows).map(|_| cell()))));
    case.with(text("y", (0..rows).map(|row| row % 2 == 0)))
}

fn oversampled() -> (Case, Vec<u32>) {
    let rng = &mut rng(1);
    let sources: Vec<u32> = (0..60).chain((0..120).map(|_| rng.random_range(0..60))).collect();
    (drawn(60, || normal(rng)).set(|case| case.table = case.table.take(&sources)), sources)
}

#[test]
fn no_split_parts_a_row_from_its_copies() {
    let (case, sources) = oversampled();
    let outcome = case.run();
    assert_says(&outcome.found("group"), "120 of 180 rows copy an earlier one");
    assert_eq!(outcome.splits.len(), 25);
    for split in &outcome.splits {
        let tested: Vec<_> = split.test.iter().map(|&row| sources[row as usize]).collect();
        assert!(split.train(180).iter().all(|&row| !tested.contains(&sources[row as usize])));
    }
}

#[test]
fn copies_may_be_parted_when_grouping_is_off() {
    let outcome = oversampled().0.set(|case| case.source.group = Some("none".into())).run();
    assert_eq!(outcome.found("group"), "");
}

#[test]
fn rows_that_are_equal_by_chance_are_no_copies() {
    for (rows, levels) in [(100, 2), (1000, 3), (5000, 5)] {
        let rng = &mut rng(1);
        let outcome = drawn(rows, || f64::from(rng.random_range(0..levels))).run();
        assert_eq!(outcome.found("group"), "");
    }
}

#[test]
fn indicators_that_are_equal_by_chance_are_no_copies() {
    let rng = &mut rng(1);
    let answers: Vec<Vec<u32>> = (0..6).map(|_| (0..500).map(|_| rng.random_range(0..2)).collect()).collect();
    let indicator =
        |j: usize| numbers(&format!("x{j}"), answers[j / 2].iter().map(|&a| f64::from(a == j as u32 % 2)));
    let case = Case::new((0..12).map(indicator)).with(text("y", answers[0].iter().map(|&a| a == 0)));
    assert_eq!(case.run().found("group"), "");
}

#[test]
fn one_common_row_is_no_sign_of_copying() {
    let (rng, mut cells) = (&mut rng(1), 0..);
    let outcome = drawn(300, || if cells.next().unwrap() % 5 == 0 { 0.0 } else { normal(rng) }).run();
    assert_eq!(outcome.found("group"), "");
}

#[test]
fn a_class_of_two_equal_rows_is_no_sign_of_copying() {
    let rng = &mut rng(1);
    let rows: Vec<u32> = (0..100).chain([0]).collect();
    let case = drawn(100, || f64::from(rng.random_range(0..5))).with(text("y", (0..100).map(|row| row == 0)));
    assert_eq!(case.set(|case| case.table = case.table.take(&rows)).run().found("group"), "");
}

/// The rows in random order, after one in `every`, all of one class, got so many copies.
fn with_copies(case: Case, every: u32, copies: usize, seed: u64) -> Case {
    case.set(|case| {
        let times =
            |row: u32| std::iter::repeat_n(row, if row.is_multiple_of(every) { 1 + copies } else { 1 });
        let mut rows: Vec<u32> = (0..case.table.rows() as u32).flat_map(times).collect();
        rows.shuffle(&mut rng(seed));
        case.table = case.table.take(&rows);
    })
}

#[test]
fn an_oversampled_class_is_found_among_few_or_coarse_predictors() {
    // The number of values in each predictor, one row in how many is copied, and how often.
    let cases: [(&[u32], u32, usize); 4] =
        [(&[50_000, 2, 2, 60], 6, 4), (&[5; 7], 6, 4), (&[50_000; 2], 6, 4), (&[50_000; 6], 50, 2)];
    for ((values, every, copies), seed) in cases.into_iter().zip(0..) {
        let rng = &mut rng(seed);
        let column = |(j, &values)| {
            numbers(&format!("x{j}"), (0..600).map(|_| f64::from(rng.random_range(0..values)) / 7.0))
        };
        let case = Case::new(values.iter().enumerate().map(column))
            .with(text("y", (0..600).map(|row| row % every == 0)));
        let outcome = with_copies(case, every, copies, seed).run();
        assert_says(&outcome.found("group"), "copy an earlier one");
    }
}

#[test]
fn noise_does_not_give_the_label_of_three_rows_with_many_copies() {
    let rng = &mut rng(1);
    let case = drawn(300, || normal(rng)).with(text("y", (0..300).map(|row| row % 100 == 0)));
    let outcome = with_copies(case, 100, 98, 1).run();
    assert_says(&outcome.found("group"), "294 of 594 rows");
    assert_eq!(outcome.found("gives-label"), "");
}

#[test]
fn copies_that_lie_under_different_subjects_stay_together_too() {
    let group = |patient: fn(usize, u32) -> usize| {
        let (case, sources) = oversampled();
        let names = sources.iter().enumerate().map(|(row, &source)| format!("K{}", patient(row, source)));
        case.with(text("patient", names)).run().task.group.unwrap()
    };
    assert_eq!(group(|_, source| source as usize / 2), "patient");
    assert_eq!(group(|row, _| row % 177), Task::COPY_OF);
}

/// The longer table goes through the approximate search.
#[test]
fn near_copies_stay_together() {
    for originals in [100, 2000] {
        let rng = &mut rng(1);
        let sources: Vec<usize> =
            permutation(3 * originals, rng).into_iter().map(|row| row as usize / 3).collect();
        let jittered = |column: Column| {
            let values = column.values.numbers().unwrap();
            numbers(&column.name, sources.iter().map(|&source| values[source] + 0.05 * normal(rng)))
        };
        let case = Case::new(noise(8, originals, &mut crate::harness::rng(2)).into_iter().map(jittered));
        let outcome = case.with(text("y", sources.iter().map(|source| source % 2))).run();
        assert_eq!(outcome.group(), Some(Task::CLUMP));
        assert!(
            outcome.task.groups.unwrap().abs_diff(originals) <= originals / 50,
            "{:?}",
            outcome.task.groups
        );
        assert_eq!(outcome.alternatives[0].question, Question::KnownSubjects);
    }
}

/// 300 rows of one class, and 40 of another, to which 260 are added between pairs of them that follow each other.
fn interpolated() -> Case {
    let rng = &mut rng(1);
    let lines: Vec<(usize, f64)> = (0..260).map(|_| (rng.random_range(300..339), rng.random())).collect();
    let extended = |column: Column| {
        let real = column.values.numbers().unwrap();
        let made = lines.iter().map(|&(row, t)| real[row] + t * (real[row + 1] - real[row]));
        numbers(&column.name, real.iter().copied().chain(made).map(|x| (1000.0 * x).round() / 1000.0))
    };
    Case::new(noise(6, 340, rng).into_iter().map(extended)).with(text("y", (0..600).map(|row| row < 300)))
}

#[test]
fn interpolated_rows_are_left_out_unless_the_user_keeps_them() {
    let outcome = interpolated().shuffled(&mut rng(1)).run();
    assert!((250..=262).contains(&outcome.task.interpolated_rows), "{:?}", outcome.task);
    assert_eq!(outcome.features.rows(), 600 - outcome.task.interpolated_rows);
    assert_eq!(interpolated().set(|case| case.source.keep_rows = true).run().task.rows, 600);
}

#[test]
fn coarse_or_collinear_numbers_are_not_taken_for_interpolated() {
    let rng = &mut rng(1);
    assert_eq!(drawn(1000, || (3.0 * normal(rng)).round()).run().task.interpolated_rows, 0);
    let hidden: Vec<f64> = (0..300).map(|_| normal(rng)).collect();
    let multiple = |j| numbers(&format!("x{j}"), hidden.iter().map(|x| (1.5 + f64::from(j)) * x));
    let case = Case::new((0..4).map(multiple)).with(text("y", (0..300).map(|row| row % 2)));
    assert_eq!(case.run().task.interpolated_rows, 0);
}

#[test]
fn the_levels_of_a_category_that_matters_are_no_clumps() {
    for seed in 1..=4 {
        let rng = &mut rng(seed);
        let levels: Vec<usize> = permutation(800, rng).into_iter().map(|row| row as usize % 40).collect();
        let labels = levels.iter().map(|level| (level % 10 == 0) != (normal(rng) > 1.6));
        let mut columns = vec![text("y", labels), text("diagnosis", levels.iter().copied().map(word))];
        columns.extend(noise(2, 800, rng));
        assert_eq!(Case::new(columns).run().group(), None, "seed {seed}");
    }
}
