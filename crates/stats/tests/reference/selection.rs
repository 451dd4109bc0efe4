//! What the verdict must say in clear cases. Its error rates are measured by the calibration crate.

use rand::RngExt;
use seed::Seed;
use stats::metrics::{Design, Metric, Predicted, Scorer};
use stats::selection::{Contest, Verdict};

use crate::simulated::{design, forecast, labels, majority, right_with};

/// The baseline is model 0, and the given models follow it.
fn verdict(design: &Design, models: &[Predicted], metric: &str) -> Verdict {
    let metric = Metric::named(metric).unwrap();
    let association = if metric.uses_labels() { (Metric::KAPPA, 0.0) } else { (Metric::AUC, 0.5) };
    let contest = Contest::new(&design.units, metric, Some(association), Seed::new(1));
    let enter = |predicted| {
        let scorer = Scorer::new(design, predicted);
        contest.enter(scorer.linearised(metric).unwrap(), scorer.score(association.0).ok())
    };
    let baseline = majority(design);
    let entries: Vec<_> = [&baseline].into_iter().chain(models).map(enter).collect();
    contest.verdict(&entries.iter().collect::<Vec<_>>(), Some(0), 0.05)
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
    let verdict = verdict(&design, &models, "accuracy");
    assert_eq!((verdict.beats_chance, verdict.tied), (true, vec![2]));
    assert!(
        (verdict.estimate - Scorer::new(&design, &models[1]).value(Metric::ACCURACY).unwrap()).abs() < 1e-9
    );
}

#[test]
fn where_lower_is_better_the_lowest_wins() {
    let design = design(&labels(1000, 2), None, 5, 1);
    let verdict = verdict(&design, &models(&design, &[0.6, 0.95]), "log-loss");
    let [low, high] = verdict.interval.unwrap();
    assert_eq!((verdict.beats_chance, verdict.tied), (true, vec![2]));
    assert!([0.0, low, verdict.estimate, high, 2_f64.ln()].is_sorted());
}

#[test]
fn the_luckiest_of_many_coins_gets_no_credit() {
    let design = design(&labels(200, 2), None, 5, 1);
    let coins = models(&design, &[0.5; 25]);
    let verdict = verdict(&design, &coins, "accuracy");
    let own = Scorer::new(&design, &coins[verdict.order[0] - 1]).value(Metric::ACCURACY).unwrap();
    assert!(!verdict.beats_chance && verdict.tied.len() == 26);
    assert!(own > 0.55 && verdict.estimate < 0.52, "{own}, {}", verdict.estimate);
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
    let verdict = verdict(&design, &models(&design, &[0.9]), "accuracy");
    assert_eq!((verdict.interval, verdict.beats_chance, verdict.tied), (None, false, vec![1, 0]));
}

/// Five rankers on 40 queries of uneven difficulty. The last, the baseline, is worse than the others by `deficit`.
fn rankers(deficit: f64, seed: Seed) -> Verdict {
    let (units, mut rng) = (stats::metrics::Units::independent(40), seed.rng());
    let ease: Vec<f64> = (0..40).map(|_| 0.2 * rng.random::<f64>()).collect();
    let contest = Contest::new(&units, Metric::MAP, None, seed);
    let entry = |model: usize| {
        let lead = if model == 4 { 0.0 } else { deficit };
        let scores: Vec<_> =
            ease.iter().map(|ease| ease + lead + 0.6 * rng.random::<f64>().powi(4)).collect();
        contest.enter(units.mean(&scores), None)
    };
    let entries: Vec<_> = (0..5).map(entry).collect();
    contest.verdict(&entries.iter().collect::<Vec<_>>(), Some(4), 0.05)
}

/// At a true rate of 5%, more than 30 false alarms in 400 trials come once in a hundred times.
#[test]
fn equal_rankers_tie_and_only_better_ones_beat_a_random_order() {
    let count = |deficit, holds: fn(&Verdict) -> bool| {
        (0..400).filter(|&trial| holds(&rankers(deficit, Seed::new(trial)))).count()
    };
    let parted = count(0.0, |verdict| (0..4).any(|model| !verdict.tied.contains(&model)));
    let [lucky, found] = [0.0, 0.12].map(|deficit| count(deficit, |verdict| verdict.beats_chance));
    assert!(parted <= 30 && lucky <= 30 && found >= 320, "{parted}, {lucky} and {found} of 400");
}
