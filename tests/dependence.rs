//! Splits by time and by blocks, and the verdict's second scores, on synthetic tables.

use artifact::records::{Score, Verdict};
use rand::RngExt;
use rand::seq::SliceRandom;
use seed::{Rng, Seed};

use crate::Scratch;

fn csv(header: &str, rows: impl IntoIterator<Item = String>) -> String {
    rows.into_iter().fold(format!("{header}\n"), |text, row| text + &row + "\n")
}

/// Uniform noise around each of the centres, as cells.
fn around(centres: &[f64], width: f64, rng: &mut Rng) -> String {
    let cell = |centre: &f64| format!("{:.4}", centre + width * rng.random_range(-1.0..1.0));
    centres.iter().map(cell).collect::<Vec<_>>().join(",")
}

fn verdict(scratch: &Scratch, table: &str, flags: &str) -> Verdict {
    scratch.write("table.csv", table);
    scratch.run(&format!(
        "compare table.csv --target y --repeats 1 --metric accuracy --force --out run {flags}"
    ));
    scratch.read::<Verdict>("run").remove(0)
}

/// The percentage in the sentence that starts with these words.
fn second_score(verdict: &Verdict, start: &str) -> f64 {
    let (_, rest) = verdict.text.split_once(start).unwrap_or_else(|| panic!("{}", verdict.text));
    rest.split_once('%').unwrap().0.rsplit(' ').next().unwrap().parse().unwrap()
}

/// Tuning and early stopping hold rows out within each fit, so they are among the models.
#[test]
fn under_a_split_by_time_no_later_row_changes_a_prediction() {
    const PIPELINE: &str = r#"
        table = [{ path = "table.csv", target = "y", positive = "1", time = "day", group = "none" }]
        [train]
        models = ["logistic", "gradient-boosting"]
        model = [{ name = "tuned", like = "knn-medium", tune = { steps = 4 } }]"#;
    for seed in (1..=4).map(Seed::new) {
        let rng = &mut seed.rng();
        let days: Vec<u32> = (0..rng.random_range(150..300)).map(|_| rng.random_range(0..100)).collect();
        let mut row = |day: u32| {
            let label = rng.random_range(0..2);
            format!("{day},{},{label}", around(&[label.into(), 0.0, 0.0], 2.0, rng))
        };
        let original: Vec<String> = days.iter().map(|&day| row(day)).collect();
        let redraw = |(&day, old): (&u32, &String)| if day < 60 { old.clone() } else { row(day) };
        let altered: Vec<String> = days.iter().zip(&original).map(redraw).collect();

        let [original, altered] = [original, altered].map(|rows| {
            let scratch = Scratch::new();
            scratch.write("table.csv", &csv("day,a,b,c,y", rows));
            scratch.write("study.toml", PIPELINE);
            for stage in ["gen", "featurize", "train"] {
                scratch.run(&format!("{stage} study.toml --out run"));
            }
            let run = scratch.open("run");
            run.predictions(&run.read().unwrap()[0], |_| true).unwrap()
        });
        let mut early_fits = 0;
        for (before, after) in original.iter().zip(&altered).filter(|(fit, _)| fit.fit.model != "majority") {
            let is_early = before.rows.iter().all(|&row| days[row as usize] < 60);
            assert_eq!(before.scores == after.scores, is_early, "{:?}", before.fit);
            early_fits += usize::from(is_early);
        }
        assert!(early_fits >= 6);
    }
}

/// The predictor is right for 25 rows at a time, or wrong for as many, so 1,200 rows say no more than 48 would.
#[test]
fn intervals_allow_for_errors_that_come_in_runs() {
    let (scratch, rng) = (Scratch::new(), &mut Seed::new(1).rng());
    let is_right: Vec<bool> = (0..48).map(|_| rng.random_bool(0.75)).collect();
    let row = |day: usize| {
        let label = rng.random_bool(0.5);
        format!("{day},{},{label}", around(&[f64::from(label == is_right[day / 25])], 0.4, rng))
    };
    let table = csv("day,x,y", (0..1200).map(row));
    let width = |flags: &str, about: &str| {
        let verdict = verdict(&scratch, &table, &format!("--models discriminant-linear {flags}"));
        assert!(verdict.text.contains(about), "{}", verdict.text);
        let scores = scratch.read::<Score>("run");
        let score = scores.iter().find(|score| score.model == verdict.best && score.metric == "accuracy");
        score.and_then(|score| Some(score.high? - score.low?)).unwrap()
    };
    let independent = width("--time none --drop day", " on new rows;");
    assert!(width("--time day", " on later rows;") > 2.5 * independent);
    assert!(width("--blocks --drop day", " on new stretches of rows;") > 2.5 * independent);
}

/// The predictor is always right at first, and no better than a coin by the last row.
#[test]
fn the_interval_on_later_rows_reaches_where_a_falling_score_is_heading() {
    let rng = &mut Seed::new(1).rng();
    let row = |day: u32| {
        let label = rng.random_bool(0.5);
        let is_right = rng.random_bool(1.0 - f64::from(day) / 6000.0);
        format!("{day},{},{label}", around(&[f64::from(label == is_right)], 0.4, rng))
    };
    let table = csv("day,x,y", (0..3000).map(row));
    let verdict = verdict(&Scratch::new(), &table, "--models discriminant-linear --time day");
    assert!(verdict.estimate > Some(0.65) && verdict.low < Some(0.46), "{}", verdict.text);
}

#[test]
fn the_verdict_gives_the_score_on_new_families_and_on_known_ones() {
    let (rng, mut rows) = (&mut Seed::new(1).rng(), Vec::new());
    for family in 0..80 {
        let (traits, label): ([f64; 8], bool) = (rng.random(), rng.random());
        for subject in (0..6).map(|row| 3 * family + row / 2) {
            rows.push(format!("{subject},F{family},{},{label}", around(&traits, 0.15, rng)));
        }
    }
    let table = csv("subject_id,family,a,b,c,d,e,f,g,h,y", rows);
    let verdict = verdict(&Scratch::new(), &table, "--models knn-fine,logistic");
    assert!(verdict.estimate < Some(0.65), "{}", verdict.text);
    assert!(second_score(&verdict, "On new rows from a `family` that is already in the table") > 90.0);
}

#[test]
fn the_verdict_gives_the_score_on_new_batches() {
    let (rng, mut rows) = (&mut Seed::new(1).rng(), Vec::new());
    for batch in 0..12 {
        let effects: [f64; 8] = rng.random();
        for _ in 0..30 {
            let label = rng.random_bool([0.15, 0.85][batch % 2]);
            rows.push(format!("{batch},{},{label}", around(&effects, 0.2, rng)));
        }
    }
    // In the order of the batches, the rows would be split by blocks.
    rows.shuffle(rng);
    let verdict = verdict(&Scratch::new(), &csv("batch,a,b,c,d,e,f,g,h,y", rows), "--models knn-medium");
    assert!(verdict.estimate > Some(0.78), "{}", verdict.text);
    assert!(second_score(&verdict, "On rows from a new `batch`") < 70.0);
}

#[test]
fn the_verdict_gives_the_score_without_the_columns_that_define_the_label() {
    let rng = &mut Seed::new(1).rng();
    let row = |_| {
        let (real, planned) = (rng.random_range(0..7), rng.random_range(0..7));
        format!("{real},{planned},{},{}", around(&[0.0; 4], 1.0, rng), real > planned)
    };
    let table = csv("real,planned,a,b,c,d,y", (0..600).map(row));
    let verdict = verdict(&Scratch::new(), &table, "--models logistic,tree-fine");
    assert!(verdict.estimate > Some(0.97), "{}", verdict.text);
    assert!(second_score(&verdict, "Without `real` and `planned`, which together define the label") < 62.0);
}
