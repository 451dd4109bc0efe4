//! Metrics, curves and intervals against scikit-learn, statsmodels and SciPy, and against plain twins.

use proptest::prelude::*;
use seed::Seed;
use serde_json::{Value, from_value};
use stats::bootstrap::Bootstrap;
use stats::describe::{mean, variance};
use stats::metrics::curves::{Curve, Discrimination, Forecasts};
use stats::metrics::{Design, Metric, Predicted, Scorer};

use crate::simulated::{design, forecast, labels, right_with};

fn fixture() -> Value {
    serde_json::from_str(include_str!("../fixtures/metrics.json")).unwrap()
}

fn cases() -> Vec<(Design, Predicted, Value)> {
    let read = |case: Value| {
        let (labels, scores) =
            (from_value(case["labels"].clone()).unwrap(), from_value(case["scores"].clone()).unwrap());
        let predicted = Predicted { labels, scores, probabilities: true };
        let classes = predicted.scores.len();
        let truth = from_value(case["truth"].clone()).unwrap();
        (Design::single(classes, (classes == 2).then_some(1), truth), predicted, case)
    };
    fixture()["cases"].as_array().unwrap().iter().cloned().map(read).collect()
}

#[track_caller]
fn assert_near(found: f64, expected: &Value, tolerance: f64, what: &str) {
    assert!((found - expected.as_f64().unwrap()).abs() < tolerance, "{what}: {found} is not {expected}");
}

#[track_caller]
fn assert_same_curve(found: &[[f64; 2]], expected: &Value) {
    let expected: Curve = from_value(expected.clone()).unwrap();
    let are_near =
        found.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-12);
    assert!(found.len() == expected.len() && are_near, "{found:?} is not {expected:?}");
}

#[test]
fn every_metric_agrees_with_scikit_learn() {
    for (design, predicted, case) in cases() {
        let scorer = Scorer::new(&design, &predicted);
        for &metric in Metric::ALL {
            assert_near(
                scorer.score(metric).unwrap().value,
                &case["metrics"][metric.name],
                1e-12,
                metric.name,
            );
        }
    }
}

#[test]
fn curves_and_calibration_agree_with_scikit_learn_and_statsmodels() {
    for (design, predicted, case) in cases() {
        let expected = &case["curves"];
        let discrimination = Discrimination::new(&design, &predicted, 1).unwrap();
        // Negatives between two positives' scores are one step, so the corners are a subset of the points.
        for (found, name) in
            [(&discrimination.roc[..], "roc"), (&discrimination.precision_recall[1..], "precision_recall")]
        {
            let points: Curve = from_value(expected[name].clone()).unwrap();
            let is_known =
                |[x, y]: &[f64; 2]| points.iter().any(|[a, b]| (a - x).abs() + (b - y).abs() < 1e-12);
            assert!(found.iter().all(is_known), "{name}");
        }
        let area = discrimination
            .roc
            .windows(2)
            .map(|step| (step[1][0] - step[0][0]) * (step[0][1] + step[1][1]) / 2.0);
        let auc = Scorer::new(&design, &predicted).of_class(Metric::AUC, 1).unwrap();
        assert_near(area.sum(), &auc.into(), 1e-12, "area");

        let forecasts = Forecasts::new(&design, &predicted, 1).unwrap();
        assert_same_curve(&forecasts.calibration(), &expected["calibration"]);
        assert_near(forecasts.recalibration().slope.unwrap(), &expected["slope"], 5e-5, "slope");
        assert_near(forecasts.recalibration().intercept.unwrap(), &expected["intercept"], 5e-5, "intercept");
        for (index, percent) in [10, 50, 90].into_iter().enumerate() {
            assert_near(
                forecasts.net_benefit()[percent - 1][1],
                &expected["net_benefit"][index],
                1e-12,
                "benefit",
            );
        }
    }
}

#[test]
fn a_long_curve_is_thinned_and_keeps_its_area() {
    let design = Design::single(2, Some(1), labels(5000, 3));
    let predicted = right_with(0.8, &design, Seed::new(1));
    let roc = Discrimination::new(&design, &predicted, 1).unwrap().roc;
    let area: f64 =
        roc.windows(2).map(|step| (step[1][0] - step[0][0]) * (step[0][1] + step[1][1]) / 2.0).sum();
    assert!(roc.len() <= 110 && roc[0] == [0.0, 0.0] && roc[roc.len() - 1] == [1.0, 1.0]);
    assert!((area - Scorer::new(&design, &predicted).value(Metric::AUC).unwrap()).abs() < 1e-3);
}

#[test]
fn on_one_test_set_the_interval_of_accuracy_is_wilsons() {
    for (design, predicted, case) in cases() {
        let score = Scorer::new(&design, &predicted).score(Metric::ACCURACY).unwrap();
        let interval = design.units.confidence(0.05).interval(Metric::ACCURACY, score).unwrap();
        // Student's t and the divisor n − 1 widen it a little.
        (0..2).for_each(|end| assert_near(interval[end], &case["wilson"][end], 0.005, "Wilson"));
    }
}

#[test]
fn every_variance_is_what_a_jackknife_over_subjects_finds() {
    let subjects: Vec<_> = (0..600).map(|row| row / 4).collect();
    let design = design(&labels(600, 3), Some(&subjects), 5, 2);
    let predicted = right_with(0.75, &design, Seed::new(1));
    let without = |subject: u32| {
        let kept: Vec<_> =
            (0..1200).filter(|&position| design.units.of_prediction[position as usize] != subject).collect();
        let (design, predicted) = (design.take(&kept), predicted.take(&kept));
        let scorer = Scorer::new(&design, &predicted);
        Metric::ALL.iter().map(|&metric| scorer.value(metric).unwrap()).collect::<Vec<_>>()
    };
    let values: Vec<_> = (0..150).map(without).collect();
    for (index, &metric) in Metric::ALL.iter().enumerate() {
        let jackknife =
            variance(&values.iter().map(|values| values[index]).collect::<Vec<_>>()) * 149.0 * 149.0 / 150.0;
        let influences = Scorer::new(&design, &predicted).linearised(metric).unwrap().influences;
        let ratio = 150.0 * variance(&influences) / jackknife;
        assert!((ratio - 1.0).abs() < 0.06, "{}: {ratio}", metric.name);
    }
}

#[test]
fn the_variance_from_cells_is_the_variance_from_rows() {
    for (design, predicted, _) in cases() {
        let scorer = Scorer::new(&design, &predicted);
        for &metric in Metric::ALL {
            let stats::metrics::Linearised { score: by_rows, influences, .. } =
                scorer.linearised(metric).unwrap();
            assert!((scorer.score(metric).unwrap().variance / by_rows.variance - 1.0).abs() < 1e-9);
            assert!(influences.iter().sum::<f64>().abs() < 1e-6, "{}", metric.name);
        }
    }
}

#[test]
fn the_bca_interval_agrees_with_scipy_and_copies_of_a_subject_add_nothing() {
    let expected = &fixture()["bca"];
    let values: Vec<f64> = from_value(expected["values"].clone()).unwrap();
    let statistic =
        |rows: &[u32]| Some(mean(&rows.iter().map(|&row| values[row as usize % 30]).collect::<Vec<_>>()));
    let subjects: Vec<_> = (0..120).map(|row| row % 30).collect();
    for bootstrap in [Bootstrap::of_rows(30), Bootstrap::of_subjects(&subjects)] {
        let (low, high) = bootstrap.interval(statistic, 0.05, Seed::new(1)).unwrap();
        assert_near(low, &expected["interval"][0], 0.04 * (high - low), "low");
        assert_near(high, &expected["interval"][1], 0.04 * (high - low), "high");
    }
    assert_eq!(Bootstrap::of_rows(5).interval(|_| Some(2.0), 0.05, Seed::new(1)), Ok((2.0, 2.0)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn auc_counts_the_pairs_within_folds(scores in prop::collection::vec(0..6_u8, 12..60)) {
        let design = design(&labels(scores.len(), 2), None, 3, 1);
        let predicted = forecast(scores.iter().map(|&score| f64::from(score) / 5.0));
        let mut outcomes = Vec::new();
        for fold in &design.folds {
            let side = |class| fold.range.clone().filter(|&i| design.truth[i] == class).collect::<Vec<_>>();
            for (positive, negative) in side(1).into_iter().flat_map(|i| side(0).into_iter().map(move |j| (i, j))) {
                outcomes.push(f64::from(scores[positive].cmp(&scores[negative]) as i8 + 1) / 2.0);
            }
        }
        prop_assert!((Scorer::new(&design, &predicted).value(Metric::AUC).unwrap() - mean(&outcomes)).abs() < 1e-12);
    }

    #[test]
    fn an_interval_holds_its_value_and_stays_in_range(rows in prop::collection::vec((0..2_u32, 0..5_u8), 4..30)) {
        let design = design(&rows.iter().map(|row| row.0).collect::<Vec<_>>(), None, 2, 1);
        let predicted = forecast(rows.iter().map(|row| f64::from(row.1) / 4.0));
        let scorer = Scorer::new(&design, &predicted);
        for &metric in Metric::ALL {
            let Ok(score) = scorer.score(metric) else { continue };
            let ([low, high], [least, greatest]) = (design.units.confidence(0.05).interval(metric, score).unwrap(), metric.range);
            prop_assert!([least, low, score.value, high, greatest].is_sorted() && low < high, "{}", metric.name);
            prop_assert!(high.is_finite());
        }
    }
}
