//! Mistakes that other tools make in scoring.

use rand::RngExt;
use seed::Seed;
use stats::metrics::curves::Forecasts;
use stats::metrics::{Design, Metric, Predicted, Scorer, Undefined};

use crate::simulated::{design, forecast, labels, majority, right_with};

fn value(design: &Design, predicted: &Predicted, metric: &str) -> Result<f64, Undefined> {
    Scorer::new(design, predicted).value(Metric::named(metric).unwrap())
}

#[test]
fn the_order_of_the_classes_changes_no_number() {
    let design = Design::single(2, Some(1), labels(90, 3));
    let predicted = right_with(0.8, &design, Seed::new(1));
    let flip = |labels: &[u32]| labels.iter().map(|label| 1 - label).collect();
    let renamed = Design::single(2, Some(0), flip(&design.truth));
    let scores = predicted.scores.iter().rev().cloned().collect();
    let repredicted = Predicted { labels: flip(&predicted.labels), scores, probabilities: true };
    for Metric { name, .. } in Metric::ALL {
        let difference =
            value(&design, &predicted, name).unwrap() - value(&renamed, &repredicted, name).unwrap();
        assert!(difference.abs() < 1e-12, "{name}");
    }
}

#[test]
fn auc_comes_from_the_scores_and_is_never_flipped() {
    let design = Design::single(2, Some(1), vec![0, 0, 1, 1]);
    assert_eq!(value(&design, &forecast([0.1, 0.2, 0.3, 0.4]), "auc"), Ok(1.0));
    assert_eq!(value(&design, &forecast([0.4, 0.3, 0.2, 0.1]), "auc"), Ok(0.0));
}

#[test]
fn a_model_that_knows_only_the_prior_ranks_at_chance_under_any_folds() {
    for folds in [4, 7, 44, 46] {
        let design = design(&labels(46, 3), None, folds, 2);
        assert_eq!(value(&design, &majority(&design), "auc"), Ok(0.5), "{folds} folds");
        let precision = value(&design, &majority(&design), "average-precision").unwrap();
        assert!((precision - 16.0 / 46.0).abs() < 1e-12, "{folds} folds");
    }
}

#[test]
fn taking_out_the_prior_does_not_leak_the_label_through_tied_votes() {
    let design = design(&labels(2000, 2), None, 2000, 1);
    let mut rng = Seed::new(1).rng();
    let votes = forecast((0..2000).map(|_| f64::from(rng.random_range(1..3)) / 3.0));
    assert!((value(&design, &votes, "auc").unwrap() - 0.5).abs() < 0.04);
}

#[test]
fn leaving_one_row_out_still_finds_a_real_ranking() {
    let design = design(&labels(200, 2), None, 200, 1);
    assert!(value(&design, &right_with(0.9, &design, Seed::new(1)), "auc").unwrap() > 0.8);
}

#[test]
fn repeats_that_agree_do_not_narrow_an_interval() {
    let intervals = |repeats| {
        let design = design(&labels(100, 3), None, 5, repeats);
        let predicted = right_with(0.8, &design, Seed::new(1));
        let interval = |&metric| {
            design
                .units
                .confidence(0.05)
                .interval(metric, Scorer::new(&design, &predicted).score(metric).ok()?)
        };
        Metric::ALL.iter().flat_map(|metric| interval(metric).unwrap()).collect::<Vec<_>>()
    };
    assert!(intervals(2).iter().zip(intervals(10)).all(|(twice, often)| (twice - often).abs() < 1e-6));
}

#[test]
fn a_perfect_score_on_few_rows_has_a_wide_interval() {
    let design = design(&labels(20, 2), None, 5, 10);
    let score =
        Scorer::new(&design, &right_with(1.0, &design, Seed::new(1))).score(Metric::ACCURACY).unwrap();
    let [low, high] = design.units.confidence(0.05).interval(Metric::ACCURACY, score).unwrap();
    assert!(low < 0.85 && high == 1.0);
}

#[test]
fn margins_are_never_graded_as_probabilities() {
    let design = Design::single(2, Some(1), labels(30, 2));
    let margins = Predicted { probabilities: false, ..right_with(0.8, &design, Seed::new(1)) };
    assert_eq!(value(&design, &margins, "log-loss"), Err(Undefined::NoProbabilities));
    assert_eq!(value(&design, &margins, "brier"), Err(Undefined::NoProbabilities));
    assert!(Forecasts::new(&design, &margins, 1).is_none());
    assert!(value(&design, &margins, "auc").is_ok());
}

#[test]
fn an_undefined_metric_has_a_reason_and_leaves_the_others_alone() {
    let (design, never) = (Design::single(2, Some(1), vec![0, 0, 0, 1]), forecast([0.1; 4]));
    for metric in ["precision", "precision-macro", "mcc"] {
        assert_eq!(value(&design, &never, metric), Err(Undefined::NeverPredicted), "{metric}");
    }
    assert_eq!(
        ["accuracy", "recall", "kappa"].map(|metric| value(&design, &never, metric)),
        [0.75, 0.0, 0.0].map(Ok)
    );

    let one_class = Design::single(2, Some(1), vec![0; 4]);
    for metric in ["auc", "average-precision", "sensitivity", "balanced-accuracy"] {
        assert_eq!(value(&one_class, &never, metric), Err(Undefined::ClassAbsent), "{metric}");
    }
}

#[test]
fn separated_outcomes_have_no_calibration_slope() {
    let design = Design::single(2, Some(1), vec![0, 0, 1, 1]);
    assert_eq!(
        Forecasts::new(&design, &forecast([0.1, 0.2, 0.8, 0.9]), 1).unwrap().recalibration().slope,
        None
    );
}
