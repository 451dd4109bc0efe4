use std::f64::consts::PI;

use rand::RngExt;
use serde_json::json;

use super::*;
use crate::{Matrix, catalogue};

fn cube(dimensions: usize) -> Space {
    let dimension = |axis: usize| Dimension {
        key: axis.to_string(),
        over: Domain::Real([0.0, 1.0]),
        when: Default::default(),
        own: None,
    };
    Space::new((0..dimensions).map(dimension).collect(), 0).unwrap()
}

/// Its minimum is 0.398.
fn branin(point: &[f64]) -> f64 {
    let (x, y) = (15.0 * point[0] - 5.0, 15.0 * point[1]);
    (y - 5.1 / (4.0 * PI * PI) * x * x + 5.0 / PI * x - 6.0).powi(2)
        + 10.0 * (1.0 - 1.0 / (8.0 * PI)) * x.cos()
        + 10.0
}

/// Its minimum is −3.322.
fn hartmann(point: &[f64]) -> f64 {
    const WELLS: [(f64, [f64; 6], [f64; 6]); 4] = [
        (1.0, [10.0, 3.0, 17.0, 3.5, 1.7, 8.0], [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886]),
        (1.2, [0.05, 10.0, 17.0, 0.1, 8.0, 14.0], [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991]),
        (3.0, [3.0, 3.5, 1.7, 10.0, 17.0, 8.0], [0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650]),
        (3.2, [17.0, 8.0, 0.05, 10.0, 0.1, 14.0], [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381]),
    ];
    let well = |(depth, steepness, centre): &(f64, [f64; 6], [f64; 6])| {
        depth * (-(0..6).map(|j| steepness[j] * (point[j] - centre[j]).powi(2)).sum::<f64>()).exp()
    };
    -WELLS.iter().map(well).sum::<f64>()
}

fn least_found(tuning: &Tuning, space: &Space, function: impl Fn(&[f64]) -> f64, seed: u64) -> f64 {
    let start = space.draw(&mut Seed::new(seed).child("start").rng(), None);
    let history = search::minimise(tuning, space, start, Seed::new(seed), |points| {
        points.iter().map(|point| Some(function(point))).collect()
    });
    history.visits.iter().filter_map(|visit| visit.error).fold(f64::INFINITY, f64::min)
}

/// The mean least value of a search and of a random one of as many steps, over 20 seeds.
fn against_random(search: Search, space: &Space, function: fn(&[f64]) -> f64) -> [f64; 2] {
    let steps = Some(Tuning { search, ..Tuning::default() }.steps());
    let means = [search, Search::Random].map(|search| {
        (1..=20)
            .map(|seed| least_found(&Tuning { search, steps, ..Tuning::default() }, space, function, seed))
            .sum::<f64>()
            / 20.0
    });
    println!("{search:?} and random: {means:?}");
    means
}

#[test]
fn bayesian_search_beats_random_search_on_branin_and_hartmann() {
    assert!((hartmann(&[0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573]) + 3.32237).abs() < 1e-4);
    let [bayesian, random] = against_random(Search::Bayesian, &cube(2), branin);
    assert!(bayesian < 0.6 && random > 1.0, "{bayesian} {random}");
    let [bayesian, random] = against_random(Search::Bayesian, &cube(6), hartmann);
    assert!(bayesian < random - 0.7, "{bayesian} {random}");
}

#[test]
fn genetic_search_beats_random_search_at_finding_a_subset() {
    let wrong_bits =
        |point: &[f64]| point.iter().enumerate().map(|(j, bit)| (bit - f64::from(j % 3 == 0)).abs()).sum();
    let [genetic, random] = against_random(Search::Genetic, &Space::new(Vec::new(), 30).unwrap(), wrong_bits);
    assert!(genetic < random - 2.0, "{genetic} {random}");
}

#[test]
fn every_search_ends_when_it_has_tried_all_of_a_small_space() {
    let dimensions = json!([
        { "key": "kind", "over": { "choices": ["plain", "sized"] } },
        { "key": "size", "over": { "integer": [1, 3] }, "when": { "kind": ["sized"] } },
    ]);
    let space = Space::new(serde_json::from_value(dimensions).unwrap(), 0).unwrap();
    for search in [Search::Bayesian, Search::Random, Search::Grid, Search::Genetic] {
        let errors = |points: &[Vec<f64>]| {
            points.iter().map(|point| (point[1] > 0.0).then(|| point[0] * 4.0 + point[1])).collect()
        };
        let history = search::minimise(
            &Tuning { search, ..Tuning::default() },
            &space,
            vec![0.75, 1.0],
            Seed::new(1),
            errors,
        );
        assert_eq!(history.visits.len(), 4, "{search:?}");
        assert_eq!(history.visits[history.chosen().unwrap()].point, [0.25, 0.5], "{search:?}");
    }
}

fn rings(rows: usize, noise_columns: usize, seed: u64) -> Dataset {
    let mut rng = Seed::new(seed).rng();
    let x = Matrix::from_fn(rows, 2 + noise_columns, |_, _| rng.random_range(-1.0..1.0));
    let labels = x.iter_rows().map(|row| u32::from(row[0].hypot(row[1]) < 0.8)).collect();
    Dataset { features: x.into(), labels, classes: vec!["out".into(), "in".into()], ..Dataset::default() }
}

fn run(model: &Model, data: &Dataset, rows: u32) -> Tuned {
    model
        .tune
        .as_ref()
        .unwrap()
        .run(model, data, &(0..rows).collect::<Vec<_>>(), Seed::new(1), 1 << 30)
        .unwrap()
}

#[test]
fn every_familys_space_fits_it_and_its_first_step_is_the_model_itself() {
    let data = rings(40, 1, 1);
    for (family, _) in TUNABLE {
        let model = Model {
            tune: Some(Tuning { steps: Some(3), folds: 2, ..Tuning::default() }),
            ..tuned(family).unwrap().settings.into()
        };
        assert_eq!(model.check(), Ok(()), "{family}");
        let steps = run(&model, &data, 40).steps;
        assert_eq!(steps[0].model.settings, model.settings, "{family}");
        assert!(steps.len() == 3 && steps.iter().all(|step| step.error.is_some()), "{family}");
    }
}

#[test]
fn held_out_rows_cannot_alter_a_search() {
    let (data, mut scrambled) = (rings(90, 1, 2), rings(90, 1, 3));
    (0..60).for_each(|row| {
        scrambled.features.values.row_mut(row).copy_from_slice(data.features.values.row(row))
    });
    scrambled.labels[..60].copy_from_slice(&data.labels[..60]);
    let model = Model {
        tune: Some(Tuning { steps: Some(8), ..Tuning::default() }),
        ..tuned("knn").unwrap().settings.into()
    };
    assert_eq!(run(&model, &data, 60).steps, run(&model, &scrambled, 60).steps);
}

#[test]
fn a_search_over_subsets_keeps_the_predictors_that_matter() {
    let tune =
        Tuning { search: Search::Genetic, features: true, space: Some(Vec::new()), ..Tuning::default() };
    let model = Model { tune: Some(tune), ..catalogue::preset("knn-fine").unwrap().settings.into() };
    let subset = run(&model, &rings(200, 6, 4), 200).model.preprocess.subset.unwrap();
    assert!(subset.starts_with(&[0, 1]) && subset.len() <= 3, "{subset:?}");
}

#[test]
fn a_space_that_does_not_fit_the_model_is_refused() {
    for (dimension, phrase) in [
        (json!({ "key": "depth", "over": { "integer": [1, 3] } }), "`depth`"),
        (json!({ "key": "k", "over": { "integer": [0, 3] } }), "at least 1"),
        (json!({ "key": "k", "over": { "log-integer": [5, 3] } }), "must rise"),
        (json!({ "key": "metric", "over": { "choices": ["taxicab"] } }), "taxicab"),
    ] {
        let tune =
            Tuning { space: Some(vec![serde_json::from_value(dimension).unwrap()]), ..Tuning::default() };
        let error = Model { tune: Some(tune), ..tuned("knn").unwrap().settings.into() }.check().unwrap_err();
        assert!(error.to_string().contains(phrase), "{error}");
    }
}
