//! Run folders and saved models of every released format still open, and predict what they did.

use std::path::{Path, PathBuf};

use artifact::records::{Comparison, Fit, Score, Task, Verdict};
use artifact::{Options, Run};

use crate::{Scratch, shipped};

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// Numbers may differ in their last digits on another processor.
fn assert_predicts(source: &Path, table: &Path, expected: &Path) {
    let scratch = Scratch::new();
    let output = scratch.command("predict --out now.csv").args([source, table]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let (now, then) = (scratch.text("now.csv"), std::fs::read_to_string(expected).unwrap());
    let is_same = |(a, b): (&str, &str)| {
        a == b || a.parse().ok().zip(b.parse().ok()).is_some_and(|(a, b): (f64, f64)| (a - b).abs() < 1e-4)
    };
    assert_eq!(now.lines().count(), then.lines().count());
    assert!(now.split([',', '\n']).zip(then.split([',', '\n'])).all(is_same), "{}", source.display());
}

#[test]
fn every_format_has_a_frozen_run_that_opens_whole() {
    for format in 1..=artifact::FORMAT_VERSION {
        let folder = shipped(&format!("tests/released/{format}"));
        let run = Run::open(&folder.join("run"), Options::default()).unwrap();
        let is_plain = |fit: &Fit| fit.variant == artifact::NONE;
        let predictions = run.predictions(&run.read::<Task>().unwrap()[0], is_plain).unwrap();
        let fits = run.read::<Fit>().unwrap().into_iter().filter(is_plain).count();
        assert_eq!([predictions.len(), fits, 3 * run.splits().unwrap().len()], [15; 3]);
        assert!(run.read::<Verdict>().unwrap()[0].beats_chance);
        assert!(!run.read::<Score>().unwrap().is_empty() && !run.read::<Comparison>().unwrap().is_empty());
        assert!(bakeoff::digest(&run).unwrap().paragraphs[0].contains("leads"));
        assert_predicts(&folder.join("run"), &folder.join("penguins.csv"), &folder.join("run.csv"));
        let scratch = Scratch::new();
        let mut refit = scratch.command("predict --model tree-coarse --out now.csv");
        assert!(
            refit.args([folder.join("run"), folder.join("penguins.csv")]).output().unwrap().status.success()
        );
    }
}

#[test]
fn a_frozen_model_of_every_family_predicts_what_it_did() {
    for folder in files_in(&shipped("tests/released")) {
        let models = files_in(&folder.join("models")).filter(|path| path.extension().unwrap() == "parquet");
        for model in models {
            let table = match model.file_stem().unwrap().to_str() {
                Some("lstm") => "long.csv",
                Some("text") => "text.csv",
                _ => "penguins.csv",
            };
            assert_predicts(&model, &folder.join(table), &model.with_extension("csv"));
        }
    }
}

/// Under format 1 the sign was dropped, so a length of `39.1%` was 39.1.
#[test]
fn a_format_1_model_still_reads_a_percentage_as_its_number() {
    let (scratch, folder) = (Scratch::new(), shipped("tests/released/1"));
    let with_sign = |(row, line): (usize, &str)| {
        let mut cells: Vec<String> = line.split(',').map(String::from).collect();
        if row > 0 && cells[2].parse::<f64>().is_ok() {
            cells[2].push('%');
        }
        cells.join(",") + "\n"
    };
    let penguins = std::fs::read_to_string(folder.join("penguins.csv")).unwrap();
    scratch.write("signed.csv", &penguins.lines().enumerate().map(with_sign).collect::<String>());
    assert!(scratch.text("signed.csv").contains('%'));
    assert_predicts(&folder.join("run"), &scratch.path("signed.csv"), &folder.join("run.csv"));
}
