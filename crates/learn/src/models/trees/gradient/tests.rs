use super::family::validation_split;
use super::*;
use crate::Seed;
use crate::testing::assert_same_at_every_level;
use crate::testing::{accuracy, assert_close, reference, table, tied};
use crate::{Classifier, Inputs, Learner, RowOrder, TrainingSet};
use numeric::Matrix;

/// Rows with one native column, which the dense form says nothing about.
fn column(values: &[f64]) -> Inputs {
    let native = Matrix::new(values.len(), 1, values.to_vec());
    Inputs { dense: Matrix::zeros(values.len(), 1), native: Some(native), sequences: None }
}

/// Thirty copies of each value, with its class.
fn repeated(values: &[f64], labels: &[u32], levels: Option<u32>) -> TrainingSet {
    let inputs = column(&values.repeat(30));
    let mut train = TrainingSet::new(inputs.dense.clone(), labels.repeat(30), Seed::new(1));
    (train.inputs, train.levels) = (inputs, vec![levels]);
    train
}

fn one_split_gets_right(train: &TrainingSet, values: &[f64], labels: &[u32]) -> bool {
    let stump = GradientBoosting { rounds: 1, learning_rate: 1.0, max_leaves: 2, ..Default::default() };
    accuracy(&stump.fit(train).unwrap().scores(&column(values)), labels) == 1.0
}

#[test]
fn probabilities_are_scikit_learns_where_each_value_has_a_bin() {
    for (name, classes) in [("wdbc", 2), ("wine", 3)] {
        let (whole, ..) = table(name).halves();
        // As in the fixture: tenths of each of the first six columns' largest value.
        let tops: Vec<f64> = (0..6).map(|j| whole.x().column(j).fold(0.0, f64::max)).collect();
        let x = Matrix::from_fn(whole.rows(), 6, |i, j| (whole.x().row(i)[j] / tops[j] * 10.0).floor());
        let mut train = TrainingSet::new(x, whole.labels, whole.seed);
        train.class_weights = [0.5, 1.5, 1.0][..classes].to_vec();
        let settings = GradientBoosting {
            rounds: 20,
            max_leaves: 5,
            min_leaf: Some(10),
            l2: 0.5,
            early_stopping: false,
            ..Default::default()
        };
        let scores = settings.fit(&train).unwrap().scores(&train.inputs);
        assert_close(&scores.column(1).collect::<Vec<_>>(), &reference(&format!("gradient_{name}")), 1e-5);
    }
}

#[test]
fn missing_values_go_to_the_side_that_suits_them() {
    let values = [1.0, 2.0, 3.0, f64::NAN];
    for labels in [[0, 1, 1, 0], [0, 0, 1, 1], [0, 0, 0, 1]] {
        assert!(one_split_gets_right(&repeated(&values, &labels, None), &values, &labels), "{labels:?}");
    }
}

#[test]
fn a_missing_value_never_met_in_training_joins_the_larger_side() {
    for labels in [[0, 1, 1], [0, 0, 1]] {
        assert!(one_split_gets_right(&repeated(&[1.0, 2.0, 3.0], &labels, None), &[f64::NAN], &labels[1..2]));
    }
}

#[test]
fn one_split_parts_any_subset_of_levels() {
    let values = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, f64::NAN];
    for labels in [[0, 1, 0, 1, 1, 0, 1], [1, 0, 0, 1, 0, 0, 1], [1, 1, 0, 1, 1, 1, 0]] {
        assert!(one_split_gets_right(&repeated(&values, &labels, Some(6)), &values, &labels), "{labels:?}");
    }
}

#[test]
fn a_column_without_values_gives_the_class_shares() {
    let train = repeated(&[f64::NAN; 4], &[0, 0, 0, 1], None);
    let scores = GradientBoosting::default().fit(&train).unwrap().scores(&column(&[f64::NAN, 1.0]));
    assert_close(scores.values(), &[0.75, 0.25, 0.75, 0.25], 1e-6);
}

#[test]
fn boosting_stops_early_on_noise_and_goes_on_while_it_learns() {
    let rounds = |train: &TrainingSet| GradientBoosting::default().fit(train).unwrap().rounds.len();
    let mut train = table("wdbc").train(0..569);
    assert!(rounds(&train) > 30);
    train.labels = (0..569).map(|row| row % 2).collect();
    assert!(rounds(&train) < 20);
}

#[test]
fn whole_subjects_are_held_out_and_one_subject_still_gets_a_fit() {
    let mut train = table("iris").train(0..150);
    train.resampling.groups = Some((0..150).map(|row| row / 5).collect());
    let validation = validation_split(&train).unwrap().test;
    assert!(
        !validation.is_empty()
            && validation.chunk_by(|a, b| a / 5 == b / 5).all(|subject| subject.len() == 5)
    );
    train.resampling.groups = Some(vec![0; 150]);
    assert!(
        accuracy(&GradientBoosting::default().fit(&train).unwrap().scores(&train.inputs), &train.labels)
            > 0.95
    );
}

#[test]
fn a_dozen_rows_are_enough_to_learn_from() {
    let (train, all) = (table("iris").train((0..150).step_by(13)), table("iris").train(0..150));
    let scores = GradientBoosting::default().fit(&train).unwrap().scores(&all.inputs);
    // A fixed minimum of 20 rows in a leaf would leave it guessing, and right on a third.
    let accuracy = accuracy(&scores, &all.labels);
    assert!(accuracy > 0.6, "{accuracy}");
}

#[test]
fn threads_and_instructions_never_change_a_fit() {
    assert_same_at_every_level(|| GradientBoosting::default().fit(&tied(3, 300, 6, 4)));
}

/// The class follows the column in the first four fifths of the time, and goes against it in the last.
#[test]
fn early_stopping_by_time_is_judged_on_the_latest_rows() {
    let x = Matrix::from_fn(500, 1, |row, _| (row % 2) as f64);
    let labels = (0..500).map(|row| u32::from((row % 2 == 1) == (row >= 100))).collect();
    let mut train = TrainingSet::new(x, labels, Seed::new(1));
    let rounds = |train: &TrainingSet| GradientBoosting::default().fit(train).unwrap().rounds.len();
    assert!(rounds(&train) > 10);

    // Time runs against the order of the rows.
    train.resampling.order = RowOrder::Time { times: (0..500).map(|row| -f64::from(row)).collect() };
    let split = validation_split(&train).unwrap();
    assert_eq!((split.test, split.train), (Vec::from_iter(0..100), Vec::from_iter(100..500)));
    assert_eq!(rounds(&train), 10);
}

#[test]
fn a_large_table_in_order_of_time_still_learns_from_its_latest_rows() {
    // The value 2 occurs only in the last twentieth of the time, and always with the second class.
    let value = |row: usize| if row >= 2850 { 2 } else { row % 2 };
    let x = Matrix::from_fn(3000, 1, |row, _| value(row) as f64);
    let mut train =
        TrainingSet::new(x, (0..3000).map(|row| u32::from(value(row) != 1)).collect(), Seed::new(1));
    train.resampling.order = RowOrder::Time { times: (0..3000).map(f64::from).collect() };
    let scores = GradientBoosting::default().fit(&train).unwrap().scores(&Matrix::from_rows(&[[2.0]]).into());
    assert!(scores.row(0)[1] > 0.6, "{scores:?}");
}
