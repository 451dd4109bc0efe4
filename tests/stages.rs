//! What reruns, what is skipped, and what stays the same.

use artifact::Predictions;
use artifact::records::{Fit, Score, Standing, Task, Verdict};

use crate::{Said, Scratch};

const PIPELINE: &str = r#"
table = [{ path = "iris.csv", target = "species" }]
splits = { repeats = 2 }
train = { models = ["tree-coarse", "knn-medium"] }
evaluate = { alpha = 0.05 }
"#;

fn finished() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("study.toml", PIPELINE);
    scratch.run("run study.toml");
    scratch
}

fn skipped(said: &Said) -> Vec<&str> {
    said.stderr.lines().filter_map(|line| line.strip_suffix(": up to date")).collect()
}

/// Every result of a run's first task, without its timings and its name.
pub fn results(scratch: &Scratch, folder: &str) -> (Vec<Predictions>, Vec<Score>, Vec<Verdict>) {
    let run = scratch.open(folder);
    let mut predictions = run.predictions(&run.read::<Task>().unwrap()[0], |_| true).unwrap();
    for Predictions { fit, .. } in &mut predictions {
        *fit = Fit { seconds: 0.0, task: String::new(), key: String::new(), ..fit.clone() };
    }
    let scores = run.read().unwrap().into_iter().map(|score| Score { task: String::new(), ..score });
    let verdicts = run.read().unwrap().into_iter().map(|verdict| Verdict { task: String::new(), ..verdict });
    (predictions, scores.collect(), verdicts.collect())
}

#[test]
fn only_the_stages_that_a_change_reaches_run_again() {
    let scratch = finished();
    assert_eq!(skipped(&scratch.run("run study.toml")).len(), 6);
    scratch.write("study.toml", &PIPELINE.replace("0.05", "0.01"));
    assert_eq!(skipped(&scratch.run("run study.toml")), ["gen", "featurize", "train"]);
    scratch.write("iris.csv", &scratch.text("iris.csv").replacen("5.1", "5.2", 1));
    assert!(skipped(&scratch.run("run study.toml")).is_empty());
    assert!(skipped(&scratch.run("run study.toml --force")).is_empty());
    assert!(skipped(&scratch.run("run study.toml --seed 2")).is_empty());
}

#[test]
fn a_stage_refuses_an_input_that_is_missing_or_stale() {
    let scratch = Scratch::new();
    scratch.write("study.toml", PIPELINE);
    scratch.refuses("train study.toml", &["stage gen", "has not finished"]);
    scratch.run("run study.toml");
    scratch.write("study.toml", &PIPELINE.replace("repeats = 2", "repeats = 3"));
    scratch.refuses("evaluate study.toml", &["stage featurize", "out of date"]);
}

#[test]
fn adding_a_model_trains_only_that_model_and_removing_one_leaves_no_trace() {
    let scratch = finished();
    let before = results(&scratch, "runs/study");
    scratch.write("study.toml", &PIPELINE.replace(r#""knn-medium""#, r#""knn-medium", "knn-fine""#));
    assert!(scratch.run("run study.toml").stderr.contains("kept 30 finished fits and made 10"));
    scratch.run("run study.toml --out fresh");
    assert!(results(&scratch, "runs/study") == results(&scratch, "fresh"));
    scratch.write("study.toml", PIPELINE);
    scratch.run("run study.toml");
    assert!(results(&scratch, "runs/study") == before);
    assert_eq!(std::fs::read_dir(scratch.path("runs/study/train/predictions/iris")).unwrap().count(), 1);
}

#[test]
fn a_damaged_part_is_made_again() {
    let scratch = finished();
    let before = results(&scratch, "runs/study");
    let part = scratch.open("runs/study").files("train/predictions").unwrap().remove(0);
    scratch.write(&format!("runs/study/{part}"), "PAR1");
    assert_eq!(skipped(&scratch.run("run study.toml")), ["gen", "featurize"]);
    assert!(results(&scratch, "runs/study") == before);
}

#[test]
fn a_file_that_bakeoff_did_not_write_is_neither_deleted_nor_replaced() {
    let scratch = finished();
    scratch.write("runs/study/evaluate/notes.txt", "mine");
    scratch.run("run study.toml --force");
    assert_eq!(scratch.text("runs/study/evaluate/notes.txt"), "mine");
    scratch.write("pipeline.toml", "mine");
    scratch.refuses("compare iris.csv --target species --out .", &["pipeline.toml", "did not write"]);
    assert_eq!(scratch.text("pipeline.toml"), "mine");
}

#[test]
fn threads_memory_and_the_files_name_change_no_result() {
    let scratch = Scratch::new();
    scratch.write("renamed.csv", &scratch.text("penguins.csv"));
    let flags = "--target species --models classic,default --repeats 1";
    scratch.run(&format!("compare penguins.csv {flags} --threads 1 --out one"));
    scratch.run(&format!("compare renamed.csv {flags} --threads 3 --memory 64K --out three"));
    assert!(results(&scratch, "one") == results(&scratch, "three"));
}

#[test]
fn the_pipeline_that_compare_writes_is_the_run_and_an_edit_to_it_is_never_lost() {
    let scratch = Scratch::new();
    let compare =
        "compare wine.csv --target cultivar --models tree --top 4 --balance --seed 9 --out elsewhere";
    scratch.run(compare);
    for pipeline in ["elsewhere/pipeline.toml", "elsewhere/provenance/pipeline.toml"] {
        assert_eq!(skipped(&scratch.run(&format!("run {pipeline}"))).len(), 6);
    }
    assert!(!scratch.path("runs").exists() && !scratch.run(compare).stderr.contains("edited"));

    let edited = scratch.text("elsewhere/pipeline.toml").replace("seed = 9", "seed = 8");
    scratch.write("elsewhere/pipeline.toml", &edited);
    let said = scratch.run(compare).stderr;
    let copy = said.lines().find_map(|line| line.strip_prefix("your edited pipeline.toml is now ")).unwrap();
    assert_eq!(scratch.text(copy), edited);
}

#[test]
fn a_model_that_fails_keeps_its_row_and_the_others_go_on() {
    let scratch = Scratch::new();
    scratch.run("compare iris.csv --target species --models lstm,tree-coarse --repeats 1");
    let standings: Vec<Standing> = scratch.read("runs/iris");
    let failed = standings.iter().find(|standing| standing.model == "lstm").unwrap();
    assert!(failed.value.is_none() && failed.reason.as_ref().unwrap().contains("sequence"));
    assert_eq!(scratch.read::<Verdict>("runs/iris")[0].best, "tree-coarse");
    assert_eq!(scratch.attempt("compare iris.csv --target species --models lstm").code, Some(1));
}
