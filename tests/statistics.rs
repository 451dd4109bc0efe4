//! The tests of a run's models, `bakeoff test` and `bakeoff differ`.

use artifact::records::{Comparison, Descriptive, MeanRank, Task};
use rand::RngExt;
use serde_json::Value;

use crate::{Scratch, shipped};

fn json(scratch: &Scratch, words: &str) -> Vec<Value> {
    serde_json::from_str(&scratch.run(&format!("{words} --json")).stdout).unwrap()
}

fn of_test<'a>(rows: &'a [Comparison], test: &str) -> Vec<&'a Comparison> {
    rows.iter().filter(|row| row.test == test).collect()
}

/// A table of 300 rows with the given header; `row` gets the row's number and two uniform draws.
fn write(scratch: &Scratch, name: &str, header: &str, row: impl Fn(usize, f64, f64) -> String) {
    let mut rng = seed::Seed::new(1).child(name).rng();
    let rows: Vec<_> = (0..300).map(|number| row(number, rng.random(), rng.random())).collect();
    scratch.write(name, &format!("{header}\n{}\n", rows.join("\n")));
}

#[test]
fn one_table_gets_mcnemar_on_one_repeat_and_the_corrected_t_on_all_and_no_ranks() {
    let scratch = Scratch::new();
    scratch
        .run("compare wine.csv --target cultivar --models logistic,tree-coarse --repeats 3 --tests 5x2cv-f");
    let rows: Vec<Comparison> = scratch.read("runs/wine");
    let sizes = |test| of_test(&rows, test).iter().map(|row| row.n).collect::<Vec<_>>();
    assert_eq!([sizes("mcnemar"), sizes("corrected-t"), sizes("5x2cv-f")], [[178; 3], [15; 3], [10; 3]]);
    assert_eq!(rows.len(), 9);
    assert!(scratch.read::<MeanRank>("runs/wine").is_empty());
    let least = of_test(&rows, "mcnemar").into_iter().min_by(|a, b| a.p.partial_cmp(&b.p).unwrap()).unwrap();
    assert_eq!(least.p_adjusted, least.p.map(|p| 3.0 * p));
}

#[test]
fn a_test_that_the_design_cannot_support_is_refused_before_any_work() {
    let scratch = Scratch::new();
    scratch.refuses("compare iris.csv --target species --tests mcnemer", &["did you mean `mcnemar`"]);
    scratch.refuses("compare iris.csv --target species --tests wilcoxon", &["several tables", "corrected-t"]);
    assert!(!scratch.path("runs").exists());
}

#[test]
fn subjects_are_the_units_of_mcnemar_and_are_never_described() {
    let scratch = Scratch::new();
    write(&scratch, "visits.csv", "patient,x,y", |row, x, _| format!("P{},{x},{}", row / 5, row / 5 % 2));
    scratch.run("compare visits.csv --target y --group patient --models logistic --repeats 1");
    assert_eq!(scratch.read::<Task>("runs/visits")[0].groups, Some(60));
    assert_eq!(of_test(&scratch.read("runs/visits"), "mcnemar")[0].n, 60);
    let described: Vec<Descriptive> = scratch.read("runs/visits");
    assert!(
        described.iter().any(|row| row.column == "x") && described.iter().all(|row| row.column != "patient")
    );
}

#[test]
fn the_cohorts_analysis_finds_the_effects_that_were_put_in() {
    let scratch = Scratch::new();
    let study = std::fs::read_to_string(shipped("pipelines/model-comparison.toml")).unwrap();
    // Two quick models stand in for the study's own.
    let quick = |line| {
        if str::starts_with(line, "models") { "models = ['tree-coarse', 'bayes-gaussian']" } else { line }
    };
    scratch.write(
        "study.toml",
        &study.lines().map(quick).collect::<Vec<_>>().join("\n").replace("../data/tables/", ""),
    );
    scratch.run("run study.toml");
    let rows: Vec<Comparison> = scratch.read("runs/study");
    let is_found = |test, measure: &str| {
        let row = of_test(&rows, test).into_iter().find(|row| row.measure.as_deref() == Some(measure));
        row.unwrap().p.unwrap() < 0.001
    };
    assert!(is_found("mann-whitney", "contacts") && !is_found("mann-whitney", "ct"));
    assert!(
        is_found("mcnemar", "share of yes")
            && is_found("kruskal-wallis", "contacts")
            && !is_found("anova", "contacts")
    );
    assert_eq!(of_test(&rows, "friedman")[0].n, 5);
    assert_eq!(scratch.read::<MeanRank>("runs/study").iter().map(|row| row.rank).sum::<f64>().round(), 3.0);
}

#[test]
fn test_reads_a_published_table_and_gives_its_figure() {
    let scratch = Scratch::new();
    std::fs::copy(shipped("data/published/garcia_herrera2008_accuracy.csv"), scratch.path("scores.csv"))
        .unwrap();
    let row = &json(&scratch, "test iman-davenport scores.csv")[0];
    assert!((row["statistic"].as_f64().unwrap() - 14.309).abs() < 5e-4, "{row}");
    assert_eq!(json(&scratch, "test nemenyi scores.csv").len(), 10);
}

#[test]
fn a_p_below_the_least_double_keeps_its_size() {
    let scratch = Scratch::new();
    scratch.write("pairs.csv", &format!("a,b\n{}", "1,0\n".repeat(2000)));
    // 2⁻¹⁹⁹⁹
    assert!(scratch.run("test mcnemar-exact pairs.csv").stdout.contains("1.74e-602"));
    assert_eq!(json(&scratch, "test mcnemar-exact pairs.csv")[0]["p"], f64::MIN_POSITIVE);
}

#[test]
fn differ_names_the_column_that_moved_and_ignores_identifiers() {
    let scratch = Scratch::new();
    write(&scratch, "a.csv", "n,code,x,y,extra", |row, x, y| format!("{row},A{row},{x},{y},{x}"));
    write(&scratch, "b.csv", "n,code,x,y", |row, x, y| format!("{},B{row},{x},{y}", row + 5000));
    write(&scratch, "c.csv", "n,code,x,y", |row, x, y| format!("{row},C{row},{x},{}", y + 0.3));
    let alike = json(&scratch, "differ a.csv b.csv");
    assert!(alike[0]["test"] == "differ" && alike[0]["p"].as_f64() > Some(0.001), "{alike:?}");
    assert!(scratch.run("differ a.csv c.csv").stdout.contains("The column that differs is `y`."));
}

#[test]
fn differ_sees_a_difference_that_no_single_column_shows() {
    let scratch = Scratch::new();
    write(&scratch, "a.csv", "x,y,z", |_, x, z| format!("{x},{x},{z}"));
    write(&scratch, "b.csv", "x,y,z", |_, x, z| format!("{x},{},{z}", 1.0 - x));
    let said = scratch.run("differ a.csv b.csv --alpha 0.001").stdout;
    assert!(said.contains("a and b differ") && said.contains("No column differs"), "{said}");
}

#[test]
fn the_bayesian_table_favours_the_better_model_under_a_loss_too() {
    let scratch = Scratch::new();
    for metric in ["accuracy", "log-loss"] {
        scratch.run(&format!(
            "compare iris.csv --target species --models discriminant-linear --repeats 2 --tests bayesian-t --metric {metric}"
        ));
        let mut table =
            csv::Reader::from_path(scratch.path("runs/iris/report/tables/test-bayesian-t.csv")).unwrap();
        let row: std::collections::HashMap<String, String> = table.deserialize().next().unwrap().unwrap();
        let (learner, baseline) = if row["A"] == "majority" { ("B", "A") } else { ("A", "B") };
        let better = |side| row[&format!("P({side} better)")].trim_end_matches('%').parse::<f64>().unwrap();
        assert!(better(learner) > 10.0 * better(baseline), "{metric}: {row:?}");
    }
}
