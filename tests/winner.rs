//! The model that a run saves: the ensemble, its probabilities, its threshold, free text, and its explanation.

use artifact::records::{
    ColumnSelection, Fit, Importance, SavedMember, SavedThreshold, SchemeScore, Standing, Status, Verdict,
};
use rand::RngExt;
use rand::seq::IndexedRandom;
use seed::Seed;

use crate::Scratch;

/// Writes a synthetic cohort in which about one in six is a `case`. Only `dose` tells, and only with `signal`.
fn write_cohort(scratch: &Scratch, name: &str, rows: usize, signal: f64, seed: u64) {
    let mut rng = Seed::new(seed).rng();
    let mut text = String::from("dose,a,b,c,y\n");
    for _ in 0..rows {
        let [dose, a, b, c]: [f64; 4] = std::array::from_fn(|_| rng.random_range(-2.0..2.0));
        let is_case = rng.random_bool(1.0 / (1.0 + (2.0 - signal * dose).exp()));
        text += &format!("{dose:.3},{a:.3},{b:.3},{c:.3},{}\n", if is_case { "case" } else { "control" });
    }
    scratch.write(name, &text);
}

/// One column of a CSV file without quotes.
fn column(scratch: &Scratch, file: &str, name: &str) -> Vec<String> {
    let text = scratch.text(file);
    let index = text.lines().next().unwrap().split(',').position(|heading| heading == name).unwrap();
    text.lines().skip(1).map(|line| line.split(',').nth(index).unwrap().into()).collect()
}

fn risks(scratch: &Scratch, file: &str) -> Vec<f64> {
    column(scratch, file, "p_case").iter().map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn the_saved_ensemble_is_the_one_that_the_external_table_scored() {
    let scratch = Scratch::new();
    write_cohort(&scratch, "a.csv", 300, 1.5, 1);
    write_cohort(&scratch, "b.csv", 300, 1.5, 2);
    scratch.run("compare a.csv --target y --test b.csv --models ensemble --repeats 1");
    let weights: Vec<f64> =
        scratch.read::<SavedMember>("runs/a").iter().map(|member| member.weight).collect();
    assert!(weights.len() >= 2 && (weights.iter().sum::<f64>() - 1.0).abs() < 1e-9);

    scratch.run("predict runs/a b.csv --out p.csv");
    let rows = risks(&scratch, "p.csv").into_iter().zip(column(&scratch, "b.csv", "y"));
    let loss = rows.map(|(risk, y)| -(if y == "case" { risk } else { 1.0 - risk }).ln()).sum::<f64>() / 300.0;
    let scores = scratch.read::<SchemeScore>("runs/a");
    let scored = scores.iter().find(|score| score.model == "ensemble" && score.metric == "log-loss").unwrap();
    assert!((scored.value.unwrap() - loss).abs() < 1e-4);
}

#[test]
fn a_balanced_preset_calls_more_rows_cases_and_still_gives_their_true_risk() {
    let scratch = Scratch::new();
    write_cohort(&scratch, "a.csv", 1000, 1.0, 3);
    let share = |cells: Vec<String>| cells.iter().filter(|cell| *cell == "case").count() as f64 / 1000.0;
    let prevalence = share(column(&scratch, "a.csv", "y"));
    scratch
        .run("compare a.csv --target y --models logistic --balance --metric balanced-accuracy --repeats 1");
    scratch.run("predict runs/a a.csv --out p.csv");
    assert!((risks(&scratch, "p.csv").iter().sum::<f64>() / 1000.0 - prevalence).abs() < 0.01);
    assert!(share(column(&scratch, "p.csv", "predicted")) > 2.0 * prevalence);
}

#[test]
fn a_threshold_is_chosen_in_every_fit_and_saved_with_the_model() {
    let scratch = Scratch::new();
    write_cohort(&scratch, "a.csv", 600, 1.0, 4);
    scratch
        .run("compare a.csv --target y --models logistic,svm-linear --threshold sensitivity=0.9 --repeats 1");
    assert!(
        scratch.read::<Fit>("runs/a").iter().all(|fit| fit.threshold.is_some() == (fit.model != "majority"))
    );
    let threshold = scratch.read::<SavedThreshold>("runs/a")[0].threshold;
    scratch.run("predict runs/a a.csv --out p.csv");
    for (risk, class) in risks(&scratch, "p.csv").into_iter().zip(column(&scratch, "p.csv", "predicted")) {
        assert!((class == "case") == (risk >= threshold) || (risk - threshold).abs() < 1e-4);
    }
    scratch.refuses("compare a.csv --target y --threshold 90", &["90", "sensitivity=0.9"]);
    scratch.refuses("compare iris.csv --target species --threshold 0.2", &["3 classes", "needs two"]);
}

#[test]
fn prose_is_a_predictor_by_default_and_new_sentences_are_read() {
    let scratch = Scratch::new();
    let filler = ["the", "visit", "was", "on", "time", "and", "it", "rained", "at", "noon", "with", "tea"];
    let mut rng = Seed::new(5).rng();
    let mut notes = |name: &str| {
        let row = |row: usize| {
            let mut words: Vec<&str> = (0..9).map(|_| *filler.choose(&mut rng).unwrap()).collect();
            let (phrase, y) = [("not well", "case"), ("well", "control")][usize::from(row.is_multiple_of(3))];
            words.insert(rng.random_range(0..9), phrase);
            format!("{},{y}\n", words.join(" "))
        };
        scratch.write(name, &format!("remark,y\n{}", (0..150).map(row).collect::<String>()));
    };
    notes("a.csv");
    notes("b.csv");
    assert!(
        scratch.run("compare a.csv --target y --models logistic --repeats 1").stderr.contains("free text")
    );
    scratch.run("predict runs/a b.csv --out p.csv");
    let pairs = column(&scratch, "p.csv", "predicted").into_iter().zip(column(&scratch, "b.csv", "y"));
    assert!(pairs.filter(|(predicted, y)| predicted == y).count() >= 140);
    scratch.refuses("compare iris.csv --target species --text sepal_length", &["sepal_length", "no text"]);
}

#[test]
fn only_the_column_that_tells_stands_out_and_is_always_selected() {
    let scratch = Scratch::new();
    write_cohort(&scratch, "a.csv", 500, 1.5, 6);
    scratch.run("compare a.csv --target y --models logistic --metric log-loss --top 2 --repeats 2");
    let importance = scratch.read::<Importance>("runs/a");
    let standing_out: Vec<_> = importance.iter().filter(|it| it.stands_out).map(|it| &it.column).collect();
    assert_eq!(standing_out, ["dose"]);
    assert!(importance[0].low > Some(0.0) && importance[0].high > Some(importance[0].importance));
    let selections = scratch.read::<ColumnSelection>("runs/a");
    assert_eq!((&*selections[0].column, selections[0].chosen, selections[0].splits), ("dose", 10, 10));
    assert_eq!(selections.iter().map(|selection| selection.chosen).sum::<usize>(), 20);
}

#[test]
fn a_time_limit_judges_what_finished_and_the_same_command_then_gives_the_whole_result() {
    let scratch = Scratch::new();
    let compare = "compare wine.csv --target cultivar --repeats 1";
    let outcome = |run: &str| {
        let standings =
            scratch.read::<Standing>(run).into_iter().map(|row| (row.model, row.value, row.status));
        (standings.collect::<Vec<_>>(), scratch.read::<Verdict>(run))
    };
    assert!(scratch.run(&format!("{compare} --out cut --time-limit 0s")).stderr.contains("time limit"));
    let (standings, _) = outcome("cut");
    assert_eq!(standings.iter().filter(|(.., status)| *status != Status::Skipped).count(), 2);

    assert!(scratch.run(&format!("{compare} --out cut --time-limit 1h")).stderr.contains("finished fits"));
    scratch.run(&format!("{compare} --out whole"));
    assert_eq!(outcome("cut"), outcome("whole"));
}
