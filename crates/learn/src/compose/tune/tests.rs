use std::f64::consts::PI;

use numeric::Matrix;
use rand::RngExt;
use seed::Seed;
use serde_json::json;

use super::settings::{SearchMethod, Tuning};
use super::space::SearchSpace;
use super::tuned_model::{SearchResult, TunedModel, minimise};
use crate::search_space::{Dimension, Domain};
use crate::{Dataset, Shape, catalogue};

fn cube(dimensions: usize) -> SearchSpace {
    let dimension = |axis: usize| Dimension::new(&axis.to_string(), Domain::Real([0.0, 1.0]));
    SearchSpace::new((0..dimensions).map(dimension).collect(), 0).unwrap()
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

fn least_found(tuning: &Tuning, space: &SearchSpace, function: impl Fn(&[f64]) -> f64, seed: u64) -> f64 {
    let start = space.draw(&mut Seed::new(seed).child("start").rng(), None);
    let history = minimise(tuning, space, start, Seed::new(seed), &mut |points| {
        points.iter().map(|point| Some(function(point))).collect()
    });
    history.trials.iter().filter_map(|trial| trial.error).fold(f64::INFINITY, f64::min)
}

/// The mean least value of a search and of a random one of as many steps, over 20 seeds.
fn against_random(search: SearchMethod, space: &SearchSpace, function: fn(&[f64]) -> f64) -> [f64; 2] {
    let steps = Some(Tuning { search, ..Tuning::default() }.steps());
    let means = [search, SearchMethod::Random].map(|search| {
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
    let [bayesian, random] = against_random(SearchMethod::Bayesian, &cube(2), branin);
    assert!(bayesian < 0.6 && random > 1.0, "{bayesian} {random}");
    let [bayesian, random] = against_random(SearchMethod::Bayesian, &cube(6), hartmann);
    assert!(bayesian < random - 0.7, "{bayesian} {random}");
}

#[test]
fn genetic_search_beats_random_search_at_finding_a_subset() {
    let wrong_bits =
        |point: &[f64]| point.iter().enumerate().map(|(j, bit)| (bit - f64::from(j % 3 == 0)).abs()).sum();
    let [genetic, random] =
        against_random(SearchMethod::Genetic, &SearchSpace::new(Vec::new(), 30).unwrap(), wrong_bits);
    assert!(genetic < random - 2.0, "{genetic} {random}");
}

#[test]
fn every_search_ends_when_it_has_tried_all_of_a_small_space() {
    let dimensions = json!([
        { "key": "kind", "over": { "choices": ["plain", "sized"] } },
        { "key": "size", "over": { "integer": [1, 3] }, "when": { "kind": ["sized"] } },
    ]);
    let space = SearchSpace::new(serde_json::from_value(dimensions).unwrap(), 0).unwrap();
    for search in [SearchMethod::Bayesian, SearchMethod::Random, SearchMethod::Grid, SearchMethod::Genetic] {
        let mut errors = |points: &[Vec<f64>]| {
            points.iter().map(|point| (point[1] > 0.0).then(|| point[0] * 4.0 + point[1])).collect()
        };
        let history = minimise(
            &Tuning { search, ..Tuning::default() },
            &space,
            vec![0.75, 1.0],
            Seed::new(1),
            &mut errors,
        );
        assert_eq!(history.trials.len(), 4, "{search:?}");
        assert_eq!(history.trials[history.chosen().unwrap()].point, [0.25, 0.5], "{search:?}");
    }
}

fn rings(rows: usize, noise_columns: usize, seed: u64) -> Dataset {
    let mut rng = Seed::new(seed).rng();
    let x = Matrix::from_fn(rows, 2 + noise_columns, |_, _| rng.random_range(-1.0..1.0));
    let labels = x.iter_rows().map(|row| u32::from(row[0].hypot(row[1]) < 0.8)).collect();
    Dataset { features: x.into(), labels, classes: vec!["out".into(), "in".into()], ..Dataset::default() }
}

fn tuned(preset: &str, tuning: Tuning) -> TunedModel {
    TunedModel { learner: catalogue::preset(preset).unwrap().settings.into(), tuning }
}

fn run(model: &TunedModel, data: &Dataset, rows: u32) -> SearchResult {
    model.search(data, &Vec::from_iter(0..rows), Seed::new(1), 1 << 30).unwrap()
}

#[test]
fn every_familys_space_fits_it_and_its_first_step_is_the_model_itself() {
    let data = rings(40, 1, 1);
    let starts = catalogue::search_starts();
    for preset in catalogue::presets() {
        let Some(start) = preset.settings.search_start() else { continue };
        assert!(starts.iter().any(|found| found.name == start), "{start} is no preset of its family");
    }
    for preset in starts {
        let model = tuned(preset.name, Tuning { steps: Some(3), folds: 2, ..Tuning::default() });
        assert_eq!(model.check(), Ok(()), "{}", preset.name);
        let steps = run(&model, &data, 40).steps;
        assert_eq!(steps[0].model, model.learner, "{}", preset.name);
        assert!(steps.len() == 3 && steps.iter().all(|step| step.error.is_some()), "{}", preset.name);
    }
}

#[test]
fn held_out_rows_cannot_alter_a_search() {
    let (data, mut scrambled) = (rings(90, 1, 2), rings(90, 1, 3));
    (0..60).for_each(|row| {
        scrambled.features.values.row_mut(row).copy_from_slice(data.features.values.row(row))
    });
    scrambled.labels[..60].copy_from_slice(&data.labels[..60]);
    let model = tuned("knn-medium", Tuning { steps: Some(8), ..Tuning::default() });
    assert_eq!(run(&model, &data, 60).steps, run(&model, &scrambled, 60).steps);
}

#[test]
fn a_search_over_subsets_keeps_the_predictors_that_matter() {
    let tune = Tuning {
        search: SearchMethod::Genetic,
        features: true,
        space: Some(Vec::new()),
        ..Tuning::default()
    };
    let model = tuned("knn-fine", tune);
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
        let error = tuned("knn-medium", tune).check().unwrap_err();
        assert!(error.to_string().contains(phrase), "{error}");
    }
}

#[test]
fn a_population_beyond_the_steps_draws_only_the_steps_and_one_beyond_any_search_is_refused() {
    let genetic = |population| Tuning {
        search: SearchMethod::Genetic,
        steps: Some(6),
        population,
        ..Tuning::default()
    };
    let data = rings(40, 1, 5);
    let [exact, large] =
        [6, 100_000].map(|population| run(&tuned("logistic-l2", genetic(population)), &data, 40).steps);
    assert_eq!(exact, large);
    let error = tuned("logistic-l2", genetic(1_000_000_000)).check().unwrap_err();
    assert!(error.to_string().contains("tune.population"), "{error}");
}

#[test]
fn the_estimates_of_a_search_cover_the_far_end_of_the_users_space() {
    let shape = Shape { rows: 200, columns: 5, classes: 2 };
    let up_to = |trees| {
        let space = Some(vec![Dimension::log_integer("trees", 1.0, trees)]);
        tuned("bagged-trees", Tuning { space, ..Tuning::default() })
    };
    let (small, huge) = (up_to(30.0), up_to(3e8));
    assert_eq!(small.cost(shape), 151.0 * small.learner.settings.cost(shape));
    assert!(huge.cost(shape) > 1e4 * small.cost(shape));
    assert!(huge.memory(shape) > 1e6 * small.memory(shape));
}
