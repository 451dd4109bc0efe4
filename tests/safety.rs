//! A finished run, its saved model and the user's own files survive mistakes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use artifact::EXTERNAL;
use artifact::records::{Model, Task};
use bakeoff::{Bakeoff, Error, Event, Request, Resources};

use crate::Scratch;

const COMPARE: &str = "compare wine.csv --target cultivar --models logistic --repeats 1";

/// Every file below a folder, with its bytes.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(snapshot(&path))
        } else {
            files.extend([(path.clone(), fs::read(path).unwrap())])
        }
    }
    files
}

/// The header of a shipped table, and the rows whose numbers `keep` accepts.
fn rows_of(scratch: &Scratch, table: &str, keep: impl Fn(usize) -> bool) -> String {
    let text = scratch.text(table);
    text.split_inclusive('\n')
        .enumerate()
        .filter(|&(line, _)| line == 0 || keep(line))
        .map(|(_, text)| text)
        .collect()
}

#[test]
fn a_refused_command_changes_nothing() {
    let scratch = Scratch::new();
    scratch.refuses("compare wine.csv --target cultvar", &["`cultivar`"]);
    assert!(!scratch.path("runs/wine").exists());

    scratch.run(COMPARE);
    let before = snapshot(&scratch.path("runs"));
    for mistake in [
        "--drop alcohl",
        "--group nobody",
        "--by nothing",
        "--cost 1,7,2",
        "--test nowhere.csv",
        "--seed 18446744073709551615",
    ] {
        scratch.refuses(&format!("{COMPARE} {mistake}"), &[]);
        assert!(snapshot(&scratch.path("runs")) == before, "{mistake}");
    }
    scratch.refuses("compare wine.csv --target cultvar --force", &["`cultivar`"]);
    assert!(snapshot(&scratch.path("runs")) == before);
    scratch.run("predict runs/wine wine.csv --out predicted.csv");
}

#[test]
fn settings_that_do_not_suit_the_data_are_refused_before_training() {
    let scratch = Scratch::new();
    for (mistake, phrase) in [
        ("train.preprocess.subset = [4]", "from 0 to 3"),
        ("report.sweep = 'depth'", "`depth`"),
        ("evaluate.analysis = [{ test = 'anova', between = 'specis' }]", "`species`"),
        ("evaluate.flatten = 'petal'", "two classes"),
    ] {
        scratch.write(
            "study.toml",
            &format!("table = [{{ path = 'iris.csv', target = 'species' }}]\n{mistake}"),
        );
        scratch.refuses("run study.toml", &[phrase]);
        assert!(!scratch.path("runs/study").exists(), "{mistake}");
    }
}

#[test]
fn a_corrected_table_continues_a_run_and_another_table_or_target_does_not() {
    let scratch = Scratch::new();
    let compare = "compare birds.csv --models logistic --repeats 1 --target";
    scratch.write("birds.csv", &rows_of(&scratch, "penguins.csv", |row| row % 2 == 0));
    scratch.run(&format!("{compare} species"));
    scratch.refuses(&format!("{compare} sex"), &["another target", "--out", "--force"]);

    scratch
        .write("birds.csv", &rows_of(&scratch, "penguins.csv", |row| row % 2 == 0 && row > 20 || row == 1));
    scratch.run(&format!("{compare} species"));
    scratch.write("birds.csv", &rows_of(&scratch, "penguins.csv", |row| row % 2 == 1));
    scratch.refuses(&format!("{compare} species"), &["another table", "--out", "--force"]);
    scratch.run(&format!("{compare} species --force"));
}

#[test]
fn one_changed_bit_in_any_file_makes_its_stage_run_again() {
    let scratch = Scratch::new();
    scratch.run(COMPARE);
    let run = scratch.open("runs/wine");
    let files = [
        "gen/tables",
        "featurize/splits.parquet",
        "train/predictions",
        "evaluate/verdicts.parquet",
        "refit/models",
    ];
    for file in files.map(|path| run.files(path).unwrap().remove(0)) {
        let (stage, before) = (file.split('/').next().unwrap(), fs::read(run.path(&file)).unwrap());
        let mut changed = before.clone();
        changed[before.len() / 3] ^= 1;
        fs::write(run.path(&file), changed).unwrap();
        assert!(scratch.run(COMPARE).stderr.contains(&format!("{stage}: done")), "{file}");
        assert!(fs::read(run.path(&file)).unwrap() == before, "{file}");
    }
}

#[test]
fn predictions_replace_only_predictions() {
    let scratch = Scratch::new();
    scratch.run(COMPARE);
    scratch.write("new.csv", &scratch.text("wine.csv"));
    let predict = "predict runs/wine/refit/models/wine.parquet new.csv --out";
    scratch.refuses(&format!("{predict} wine.csv"), &["wine.csv", "--force"]);
    scratch.refuses(&format!("{predict} new.csv --force"), &["is an input"]);
    assert_eq!(scratch.text("wine.csv"), scratch.text("new.csv"));
    for out in ["out.csv", "out.csv", "out.parquet", "out.parquet", "iris.csv --force"] {
        scratch.run(&format!("{predict} {out}"));
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        fs::set_permissions(scratch.path("out.csv"), fs::Permissions::from_mode(0o600)).unwrap();
        scratch.run(&format!("{predict} out.csv"));
        assert_eq!(fs::metadata(scratch.path("out.csv")).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

/// The table is under another name when it is predicted, and the run that saves the model has no external table.
#[test]
fn the_saved_model_of_every_family_is_the_fit_that_the_external_table_scored() {
    let families: Vec<_> = bakeoff::catalogue::families().iter().map(|family| family.name).collect();
    let first_of = |family: &&str| {
        bakeoff::catalogue::models().into_iter().find(|model| model.family == *family).unwrap().name
    };
    let models: Vec<_> =
        families.iter().map(first_of).chain(["subspace-discriminant", "rusboosted-trees"]).collect();
    for seed in [1, 2] {
        let scratch = Scratch::new();
        scratch.write("old.csv", &rows_of(&scratch, "penguins.csv", |row| row % 3 == seed));
        scratch.write("new.csv", &rows_of(&scratch, "penguins.csv", |row| row % 9 == 0));
        scratch.write("renamed.csv", &scratch.text("old.csv"));
        let flags = format!("--target species --repeats 1 --seed {seed} --models {}", models.join(","));
        scratch.run(&format!("compare old.csv {flags} --test new.csv"));
        scratch.run(&format!("compare renamed.csv {flags}"));

        let run = scratch.open("runs/old");
        let task = run.read::<Task>().unwrap().remove(0);
        for scored in run.predictions(&task, |fit| fit.scheme == EXTERNAL).unwrap() {
            let name = &scored.fit.model;
            scratch.run(&format!("predict runs/renamed new.csv --model {name} --out runs/old/out.parquet"));
            let saved = run.read_table("out.parquet").unwrap();
            assert_eq!(
                saved.column("predicted").unwrap().values.codes_in(&task.classes).unwrap(),
                scored.predicted,
                "{name}"
            );
            if run.read::<Model>().unwrap().iter().any(|model| model.model == *name && model.probabilities) {
                let probabilities =
                    saved.column(&format!("p_{}", task.classes[0])).unwrap().values.numbers().unwrap();
                assert_eq!(probabilities, scored.scores[0], "{name}");
            }
        }
    }
}

#[test]
fn terminal_escapes_in_names_are_shown_as_text() {
    let scratch = Scratch::new();
    let rows: String =
        (0..40).map(|row| format!("{},1,{}\n", row * 7 % 13, ["a\u{1b}[2J", "b\u{9b}"][row % 2])).collect();
    scratch.write("odd.csv", &format!("weight_in_kilograms,the_same_everywhere\u{1b}]0;t\u{7},y\n{rows}"));
    let said = scratch.run("compare odd.csv --target y --models logistic --repeats 1");
    let refusal = scratch.attempt("compare odd.csv --target z").stderr;
    assert!(said.stderr.contains("the_same_everywhere\\u{1b}]0;t"), "{}", said.stderr);
    for text in [said.stdout, said.stderr, refusal, scratch.text("runs/odd/report/index.html")] {
        assert!(!text.contains(['\u{1b}', '\u{7}', '\u{9b}']));
    }
}

#[test]
fn the_library_stops_when_cancelled_and_the_same_request_resumes() {
    let scratch = Scratch::new();
    let request = || {
        let mut request = Request::table(scratch.path("iris.csv"), "species");
        request.folder = Some(scratch.path("run"));
        request
    };
    let bakeoff = Bakeoff::new(Resources::default()).unwrap();
    let switch = bakeoff.cancel_switch();
    let impatient = bakeoff.with_observer(move |event: Event| {
        if matches!(event, Event::Progress { done, .. } if done > 0.1) {
            switch.cancel();
        }
    });
    assert!(matches!(impatient.compare(request()), Err(Error::Cancelled)));
    assert!(!scratch.path("run/evaluate").exists());
    let run = Bakeoff::new(Resources::default()).unwrap().compare(request()).unwrap();
    assert!(bakeoff::report_path(&run).exists());
}
