//! What the verdict must say in clear cases. Its error rates are measured by the calibration crate.

use rand::RngExt;
use seed::Seed;
use stats::metrics::{Design, Metric, Predicted, Scorer};
use stats::selection::{Choice, Contestant, Estimate, LearningCurve, Selection};

use crate::simulated::{design, forecast, labels, majority, right_with};

/// The baseline is model 0, and the given models follow it.
fn judge(
    design: &Design,
    models: &[Predicted],
    metric: &str,
    criterion: Option<Metric>,
    curve: Option<LearningCurve>,
) -> (Choice, Estimate) {
    let metric = Metric::named(metric).unwrap();
    let association = if metric.uses_labels() { (Metric::KAPPA, 0.0) } else { (Metric::AUC, 0.5) };
    let selection = Selection {
        units: &design.units,
        metric,
        criterion,
        association: Some(association),
        alpha: 0.05,
        seed: Seed::new(1),
    };
    let enter = |predicted| {
        let scorer = Scorer::new(design, predicted);
        let linearised = |metric| scorer.linearised(metric).unwrap();
        Contestant::new(linearised(metric), criterion.map(linearised), scorer.score(association.0).ok())
    };
    let baseline = majority(design);
    let contestants: Vec<_> = [&baseline].into_iter().chain(models).map(enter).collect();
    let contestants: Vec<_> = contestants.iter().collect();
    let choice = selection.choose(&contestants, Some(0));
    let estimate = selection.estimate(&choice, &contestants, choice.order[0], curve);
    (choice, estimate)
}

fn verdict(design: &Design, models: &[Predicted], metric: &str) -> Choice {
    judge(design, models, metric, None, None).0
}

fn models(design: &Design, accuracies: &[f64]) -> Vec<Predicted> {
    accuracies
        .iter()
        .enumerate()
        .map(|(model, &accuracy)| right_with(accuracy, design, Seed::new(1).nth(model)))
        .collect()
}

#[test]
fn a_clear_winner_stands_alone_and_keeps_its_own_score() {
    let design = design(&labels(1000, 2), None, 5, 1);
    let models = models(&design, &[0.6, 0.9, 0.6]);
    let (verdict, estimate) = judge(&design, &models, "accuracy", None, None);
    assert_eq!((verdict.beats_chance, verdict.tied), (true, vec![2]));
    assert!(
        (estimate.value - Scorer::new(&design, &models[1]).value(Metric::ACCURACY).unwrap()).abs() < 1e-9
    );
}

#[test]
fn where_lower_is_better_the_lowest_wins() {
    let design = design(&labels(1000, 2), None, 5, 1);
    let (verdict, estimate) = judge(&design, &models(&design, &[0.6, 0.95]), "log-loss", None, None);
    let [low, high] = estimate.interval.unwrap();
    assert_eq!((verdict.beats_chance, verdict.tied), (true, vec![2]));
    assert!([0.0, low, estimate.value, high, 2_f64.ln()].is_sorted());
}

#[test]
fn the_luckiest_of_many_coins_gets_no_credit() {
    let design = design(&labels(200, 2), None, 5, 1);
    let coins = models(&design, &[0.5; 25]);
    let (verdict, estimate) = judge(&design, &coins, "accuracy", None, None);
    let own = Scorer::new(&design, &coins[verdict.order[0] - 1]).value(Metric::ACCURACY).unwrap();
    assert!(!verdict.beats_chance && verdict.tied.len() >= 23);
    assert!(own > 0.55 && estimate.value < 0.52, "{own}, {}", estimate.value);
}

#[test]
fn models_that_always_agree_tie_and_the_first_leads() {
    let design = design(&labels(300, 2), None, 5, 2);
    let model = right_with(0.9, &design, Seed::new(1));
    assert_eq!(verdict(&design, &[model.clone(), model], "auc").tied, [1, 2]);
}

#[test]
fn a_coin_does_not_beat_chance_where_the_baseline_scores_zero() {
    let rare = design(&labels(600, 6), None, 5, 1);
    assert!(!verdict(&rare, &models(&rare, &[0.5]), "f1").beats_chance);
    let one_out = design(&labels(600, 2), None, 600, 1);
    assert!(!verdict(&one_out, &models(&one_out, &[0.5]), "accuracy").beats_chance);
}

#[test]
fn many_rows_of_few_subjects_prove_little() {
    let subjects: Vec<_> = (0..600).map(|row| row % 10).collect();
    let says = |design: &Design| {
        let is_right = |row: u32| row % 10 >= 3;
        forecast(
            design
                .rows
                .iter()
                .zip(&design.truth)
                .map(|(&row, &truth)| f64::from(is_right(row) == (truth == 1))),
        )
    };
    for (subjects, beats_chance) in [(None, true), (Some(&subjects[..]), false)] {
        let design = design(&labels(600, 2), subjects, 5, 1);
        assert_eq!(verdict(&design, &[says(&design)], "accuracy").beats_chance, beats_chance);
    }
}

#[test]
fn a_single_subject_gets_no_interval() {
    let design = design(&labels(50, 2), Some(&[0; 50]), 5, 1);
    let (verdict, estimate) = judge(&design, &models(&design, &[0.9]), "accuracy", None, None);
    assert_eq!((estimate.interval, verdict.beats_chance, verdict.tied), (None, false, vec![1, 0]));
}

/// Five rankers on 40 queries of uneven difficulty. The last, the baseline, is worse than the others by `deficit`.
fn rankers(deficit: f64, seed: Seed) -> Choice {
    let (units, mut rng) = (stats::metrics::Units::independent(40), seed.rng());
    let ease: Vec<f64> = (0..40).map(|_| 0.2 * rng.random::<f64>()).collect();
    let selection = Selection {
        units: &units,
        metric: Metric::MAP,
        criterion: None,
        association: None,
        alpha: 0.05,
        seed,
    };
    let entry = |model: usize| {
        let lead = if model == 4 { 0.0 } else { deficit };
        let scores: Vec<_> =
            ease.iter().map(|ease| ease + lead + 0.6 * rng.random::<f64>().powi(4)).collect();
        Contestant::new(units.mean(&scores), None, None)
    };
    let entries: Vec<_> = (0..5).map(entry).collect();
    selection.choose(&entries.iter().collect::<Vec<_>>(), Some(4))
}

/// At a true rate of 5%, more than 30 false alarms in 400 trials come once in a hundred times.
#[test]
fn equal_rankers_tie_and_only_better_ones_beat_a_random_order() {
    let count = |deficit, holds: fn(&Choice) -> bool| {
        (0..400).filter(|&trial| holds(&rankers(deficit, Seed::new(trial)))).count()
    };
    let parted = count(0.0, |verdict| !verdict.tied.contains(&0));
    let [lucky, found] = [0.0, 0.12].map(|deficit| count(deficit, |verdict| verdict.beats_chance));
    assert!(parted <= 30 && lucky <= 30 && found >= 320, "{parted}, {lucky} and {found} of 400");
}

#[test]
fn ten_subjects_whose_labels_vary_are_not_ten_coin_tosses() {
    let subjects: Vec<_> = (0..2000).map(|row| row / 200).collect();
    let design = design(&labels(2000, 2), Some(&subjects), 1, 1);
    let (verdict, estimate) = judge(&design, &models(&design, &[0.85]), "accuracy", None, None);
    let [low, high] = estimate.interval.unwrap();
    assert!(verdict.beats_chance && low > 0.8 && high < 0.9, "{low} to {high}");
}

#[test]
fn a_rising_learning_curve_raises_the_estimate_and_a_falling_one_does_not_lower_it() {
    let design = design(&labels(1000, 2), None, 5, 1);
    let gain = |on_halves| {
        let curve = LearningCurve { on_folds: 0.8, on_halves, training_share: 0.8 };
        let (_, estimate) = judge(&design, &models(&design, &[0.8]), "accuracy", None, Some(curve));
        estimate.size_gain / (1.0 - estimate.value + estimate.size_gain)
    };
    // An error of 25% on halves and 20% on folds falls by a further 1 − 0.8^0.2549 of itself.
    assert!((gain(0.75) - 0.0553).abs() < 1e-4 && gain(0.83) == 0.0);
}

#[test]
fn the_criterion_chooses_only_among_the_models_that_tie() {
    let design = design(&labels(1000, 2), None, 5, 1);
    let sure = |accuracy: f64, confidence: f64, seed| {
        let labels = right_with(accuracy, &design, Seed::new(seed)).labels;
        forecast(labels.into_iter().map(|label| if label == 1 { confidence } else { 1.0 - confidence }))
    };
    let winner =
        |models: &[Predicted]| judge(&design, models, "accuracy", Some(Metric::LOG_LOSS), None).0.order[0];
    assert_eq!(winner(&[sure(0.9, 0.999999, 1), sure(0.9, 0.9, 1)]), 2);
    assert_eq!(winner(&[sure(0.9, 0.999999, 1), sure(0.7, 0.7, 2)]), 1);
}

#[test]
fn a_model_ties_only_if_its_gap_could_be_zero() {
    for seed in 0..20 {
        let design = design(&labels(300, 2), None, 5, 2);
        let models: Vec<_> = (0..8)
            .map(|model| right_with(0.7 + 0.02 * model as f64, &design, Seed::new(seed).nth(model)))
            .collect();
        let verdict = verdict(&design, &models, "accuracy");
        assert!(
            verdict.tied.len() < 9
                && verdict.tied.iter().all(|&model| verdict.gaps[model].interval()[0] <= 0.0)
        );
    }
}
