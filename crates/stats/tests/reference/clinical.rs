//! A clinical study's figures, against the answers that `scripts/fixtures/clinical.py` stored.

use seed::Seed;
use serde_json::{Value, from_value};
use stats::logistic::Regression;
use stats::metrics::curves::{CalibrationIntervals, Discrimination, Forecasts};
use stats::metrics::{Design, Metric, Predicted, Scorer};
use stats::sample_size::Riley;
use stats::selection::{Contestant, Lead, Selection};

use crate::simulated::{design, forecast, labels, right_with};

fn answers() -> Value {
    serde_json::from_str(include_str!("../fixtures/clinical.json")).unwrap()
}

fn numbers(value: &Value) -> Vec<f64> {
    from_value(value.clone()).unwrap()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near && found.len() == expected.len(), "{found:?} against {expected:?}");
}

fn test_set(answers: &Value) -> Design {
    Design::single(2, Some(1), from_value(answers["outcomes"].clone()).unwrap())
}

fn lead(design: &Design, a: &[Predicted], b: &[Predicted], metric: Metric) -> Lead {
    let selection = Selection {
        units: &design.units,
        metric,
        criterion: None,
        association: None,
        alpha: 0.05,
        seed: Seed::new(1),
    };
    let enter =
        |predicted| Contestant::new(Scorer::new(design, predicted).linearised(metric).unwrap(), None, None);
    let [a, b]: [Vec<_>; 2] = [a, b].map(|models| models.iter().map(enter).collect());
    selection.lead(&Vec::from_iter(&a), &Vec::from_iter(&b)).unwrap()
}

#[test]
fn a_logistic_regression_agrees_with_statsmodels_with_and_without_clusters() {
    let answers = answers();
    let terms: Vec<Vec<f64>> = from_value(answers["terms"].clone()).unwrap();
    let outcomes: Vec<bool> = numbers(&answers["outcomes"]).iter().map(|&outcome| outcome == 1.0).collect();
    let clusters: Vec<u32> = from_value(answers["clusters"].clone()).unwrap();
    for (name, clusters) in [("independent", None), ("clustered", Some(&clusters[..]))] {
        let fit = Regression { terms: &terms, outcomes: &outcomes, clusters }.fit();
        for (term, wald) in fit.into_iter().map(Option::unwrap).enumerate() {
            let expected = &answers[name];
            assert_near(
                &[wald.value, wald.p().value()],
                &["values", "p"].map(|key| numbers(&expected[key])[term]),
                1e-6,
            );
            assert_near(&wald.interval(0.05), &numbers(&expected["intervals"][term]), 1e-6);
        }
    }
}

#[test]
fn an_aliased_or_separating_term_has_no_estimate_and_the_others_keep_theirs() {
    let answers = answers();
    let mut terms: Vec<Vec<f64>> = from_value(answers["terms"].clone()).unwrap();
    let outcomes: Vec<bool> = numbers(&answers["outcomes"]).iter().map(|&outcome| outcome == 1.0).collect();
    terms.push(terms[1].iter().zip(&terms[2]).map(|(a, b)| a - 2.0 * b).collect());
    let fit = Regression { terms: &terms, outcomes: &outcomes, clusters: None }.fit();
    assert!(fit[4].is_none());
    assert_near(&[fit[1].unwrap().value], &numbers(&answers["independent"]["values"])[1..2], 1e-6);

    terms[4] = outcomes.iter().zip(0..).map(|(&outcome, row)| f64::from(outcome && row < 40)).collect();
    let fit = Regression { terms: &terms, outcomes: &outcomes, clusters: None }.fit();
    assert!(fit[4].is_none() && fit[..4].iter().all(Option::is_some));
}

#[test]
fn the_intervals_of_calibration_agree_with_statsmodels() {
    let answers = answers();
    let (design, predicted) = (test_set(&answers), forecast(numbers(&answers["risks"])));
    let forecasts = Forecasts::new(&design, &predicted, 1).unwrap();
    let intervals = CalibrationIntervals::new(&forecasts, &design, &predicted, 1, 0.05);
    assert_near(&intervals.slope.unwrap(), &numbers(&answers["slope"]["intervals"][1]), 1e-3);
    assert_near(&intervals.intercept.unwrap(), &numbers(&answers["intercept"]["intervals"][0]), 1e-3);
    for ([_, share], interval) in forecasts.calibration().into_iter().zip(intervals.bins) {
        assert!(interval.is_some_and(|[low, high]| (low..=high).contains(&share)));
    }
}

/// They differ by Student's t, by the floor under the variance, and by the classes' sharing one divisor.
#[test]
fn the_lead_of_one_model_over_another_is_near_the_delong_test_of_proc() {
    let answers = answers();
    let (design, expected) = (test_set(&answers), &answers["proc"]);
    let [risks, rival] = ["risks", "rival"].map(|name| [forecast(numbers(&answers[name]))]);
    let auc = Scorer::new(&design, &risks[0]).score(Metric::AUC).unwrap();
    assert_near(&[auc.value], &[expected["auc"].as_f64().unwrap()], 1e-12);
    assert_near(&[auc.variance / expected["variance"].as_f64().unwrap()], &[1.0], 0.01);
    let found = lead(&design, &risks, &rival, Metric::AUC);
    assert_near(&found.interval, &numbers(&expected["interval"]), 1e-3);
    assert_near(&[found.p], &[expected["p"].as_f64().unwrap()], 0.01);
}

/// Ten equally good models face one. The best of ten is nearly always ahead, and often by two standard errors.
#[test]
fn many_models_do_not_make_a_set_better_and_a_better_model_does() {
    const TRIALS: usize = 100;
    let design = Design::single(2, Some(1), labels(400, 2));
    let mut wrong = 0;
    for seed in (0..TRIALS).map(|trial| Seed::new(1).nth(trial)) {
        let models: Vec<_> = (0..11).map(|model| right_with(0.75, &design, seed.nth(model))).collect();
        let found = lead(&design, &models[1..], &models[..1], Metric::ACCURACY);
        assert_eq!(found.p < 0.05, found.interval[0] > 0.0 || found.interval[1] < 0.0);
        wrong += usize::from(found.interval[0] > 0.0);
    }
    assert!(wrong <= TRIALS / 20, "{wrong}");
    let models = [0.7, 0.88, 0.75, 0.7]
        .map(|accuracy| right_with(accuracy, &design, Seed::new((100.0 * accuracy) as u64)));
    assert!(lead(&design, &models[..2], &models[2..], Metric::ACCURACY).interval[0] > 0.0);
    assert!(lead(&design, &models[2..], &models[..2], Metric::ACCURACY).interval[1] < 0.0);
}

#[test]
fn the_area_under_the_curve_of_several_repeats_is_their_auc() {
    let design = design(&labels(60, 3), None, 5, 3);
    // The folds score on different scales, and with ties.
    let score = |(i, &truth): (usize, &u32)| {
        ((i * 7919 % 5) as f64 + 2.0 * f64::from(truth)) / (8.0 + (i / 12) as f64)
    };
    let predicted = forecast(design.truth.iter().enumerate().map(score));
    let roc = Discrimination::new(&design, &predicted, 1).unwrap().roc;
    let area: f64 = roc.array_windows().map(|[a, b]| (b[0] - a[0]) * (a[1] + b[1]) / 2.0).sum();
    assert_near(&[area], &[Scorer::new(&design, &predicted).value(Metric::AUC).unwrap()], 1e-9);
}

#[test]
fn rileys_criteria_agree_with_pmsampsize() {
    for case in answers()["riley"].as_array().unwrap() {
        let [parameters, prevalence, r_squared] =
            ["parameters", "prevalence", "r_squared"].map(|key| case[key].as_f64().unwrap());
        let riley = Riley::new(parameters as usize, prevalence, r_squared).unwrap();
        assert_near(
            &[riley.shrinkage, riley.optimism, riley.overall_risk].map(|rows| rows as f64),
            &numbers(&case["rows"]),
            0.0,
        );
    }
}
