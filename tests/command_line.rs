//! Manners: errors, help, and what goes to which stream.

use std::process::Stdio;

use artifact::records::{ColumnRole, Model, Subgroup, Verdict};

use crate::Scratch;

#[test]
fn a_mistyped_name_gets_the_right_one() {
    let scratch = Scratch::new();
    scratch.refuses("compare iris.csv --target specis", &["iris.csv", "`species`"]);
    scratch.refuses("compare iris.csv --target species --models svm-qubic", &["`svm-cubic`"]);
    scratch.refuses("compare iris.csv --target species --metric acuracy", &["`accuracy`"]);
    scratch.refuses("compare iris.csv --target species --cost setosa,virginia,3", &["`virginica`"]);
    scratch.refuses("compare nowhere.csv --target species", &["nowhere.csv"]);
}

#[test]
fn an_unknown_key_is_refused_with_the_right_one() {
    let scratch = Scratch::new();
    let table = "[[table]]\npath = 'iris.csv'\ntarget = 'species'\n";
    for (mistake, phrases) in [
        ("[splits]\nfold = 3", ["line 5", "did you mean `folds`?"]),
        ("[train.preprocess]\nimput = 'knn'", ["[train.preprocess]", "did you mean `impute`?"]),
        (
            "[[train.model]]\nname = 'mine'\nlike = 'svm-cubic'\nkernal = 'linear'",
            ["number 1", "did you mean `kernel`?"],
        ),
        ("[splits]\nfolds = 1", ["study.toml", "at least 2"]),
    ] {
        scratch.write("study.toml", &format!("{table}{mistake}"));
        scratch.refuses("run study.toml", &phrases);
    }
    assert!(!scratch.path("runs").exists());
}

#[test]
fn results_go_to_standard_output_and_progress_to_standard_error() {
    let scratch = Scratch::new();
    let said = scratch.run("compare iris.csv --target species --models tree");
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words(&said.stdout).contains(&words(&scratch.read::<Verdict>("runs/iris")[0].text)));
    assert!(said.stdout.contains("index.html") && !said.stdout.contains('\x1b'));
    assert!(said.stderr.contains("train: done") && !said.stdout.contains("train: done"));
    assert_eq!(scratch.run("compare iris.csv --target species --models tree --force --quiet").stderr, "");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Scratch::new().command("models").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn the_pipeline_that_init_writes_runs_and_so_does_its_own_model() {
    let scratch = Scratch::new();
    scratch.run("init iris.csv");
    scratch.refuses("init iris.csv", &["iris.toml", "--out"]);
    let lines = ["[[train.model]]", "name =", "like =", "preprocess ="];
    let text =
        lines.iter().fold(scratch.text("iris.toml"), |text, line| text.replace(&format!("# {line}"), line));
    scratch.write("iris.toml", &text);
    scratch.run("run iris.toml");
    assert_eq!(scratch.read::<Model>("runs/iris").last().unwrap().model, "tree-on-components");
}

#[test]
fn the_schema_and_the_completions_know_the_settings_and_flags() {
    let scratch = Scratch::new();
    let schema: serde_json::Value = serde_json::from_str(&scratch.run("schema").stdout).unwrap();
    assert_eq!(schema["$defs"]["Splits"]["properties"]["folds"]["default"], 5);
    assert!(schema["$defs"]["Preprocess"]["properties"]["impute"].is_object());
    assert!(scratch.run("completions bash").stdout.contains("--target"));
}

#[test]
fn a_flag_finds_a_column_in_any_letter_case_and_with_a_comma_in_its_name() {
    let scratch = Scratch::new();
    let text = scratch.text("penguins.csv").replacen("sex", "Sex", 1);
    scratch.write("p.csv", &text.replacen("bill_length_mm", "\"bill, mm\"", 1));
    for drop in ["bill, mm", "\"bill, mm\",year"] {
        let mut command =
            scratch.command("compare p.csv --target species --models majority --repeats 1 --out r");
        let output = command.args(["--by", "sex", "--log", "Body_Mass_G", "--drop", drop]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert!(
            scratch
                .read::<ColumnRole>("r")
                .iter()
                .any(|found| found.column == "bill, mm" && !found.is_predictor())
        );
        assert!(scratch.read::<Subgroup>("r").iter().any(|found| found.column == "Sex"));
    }
}

#[test]
fn a_rerun_repeats_the_audits_warnings() {
    let scratch = Scratch::new();
    let words = "compare iris.csv --target species --models majority --repeats 1";
    scratch.run(words);
    let again = scratch.run(words).stderr;
    assert!(
        again.contains("featurize: up to date") && again.contains("`petal_width` alone gives"),
        "{again}"
    );
}
