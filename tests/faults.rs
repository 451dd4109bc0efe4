//! Kills, full disks, rival runs and shards all end in the results of one undisturbed run.

use std::process::Stdio;
use std::time::Duration;

use crate::Scratch;
use crate::stages::results;

/// Two tasks, so that there are several parts.
const PIPELINE: &str = r#"
table = [{ path = "wdbc.csv", target = "diagnosis" }, { path = "wine.csv", target = "cultivar" }]
splits = { repeats = 3 }
train = { models = ["tree", "knn", "svm-linear", "bagged-trees"] }
"#;

fn with_undisturbed_run() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("study.toml", PIPELINE);
    scratch.run("run study.toml --out calm");
    scratch
}

/// Starts a run, and kills it as soon as the file or folder `sign` appears. Returns whether the kill came before
/// the run's end.
fn kill_at(scratch: &Scratch, folder: &str, sign: &str) -> bool {
    let mut command = scratch.command(&format!("run study.toml --threads 1 --out {folder}"));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !scratch.path(folder).join(sign).exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(200));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    !scratch.path(folder).join("provenance/report.parquet").exists()
}

#[test]
fn a_run_killed_in_any_stage_resumes_to_the_same_results() {
    let scratch = with_undisturbed_run();
    let signs = ["gen", "featurize", "train/predictions", "train/fits", "evaluate"];
    let mut landed = 0;
    for (attempt, sign) in signs.into_iter().enumerate() {
        let folder = format!("killed-{attempt}");
        landed += usize::from(kill_at(&scratch, &folder, sign));
        scratch.run(&format!("run study.toml --out {folder}"));
        assert!(results(&scratch, &folder) == results(&scratch, "calm"), "{sign}");
        assert_eq!(
            std::fs::read_dir(scratch.path(&format!("{folder}/provenance/partial"))).unwrap().count(),
            0
        );
    }
    // On a busy machine a run may slip through to its end, but not most of them.
    assert!(landed >= 3, "only {landed} kills came in mid-run");
}

/// A limit on the size of a file makes a write fail halfway, as a full disk does.
#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_nothing_that_looks_finished() {
    let scratch = with_undisturbed_run();
    for blocks in [8, 100] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" run study.toml --out full");
        let mut shell = std::process::Command::new("sh");
        let output = shell
            .current_dir(scratch.path(""))
            .args(["-c", &script, env!("CARGO_BIN_EXE_bakeoff")])
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write"));
        scratch.refuses("report study.toml --out full", &["has not finished"]);
    }
    scratch.run("run study.toml --out full");
    assert!(results(&scratch, "full") == results(&scratch, "calm"));
}

#[test]
fn two_runs_in_one_folder_take_turns() {
    let scratch = with_undisturbed_run();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| scratch.run("run study.toml --out shared --force"));
        }
    });
    assert!(results(&scratch, "shared") == results(&scratch, "calm"));
}

#[test]
fn shards_add_up_to_the_whole_and_a_missing_one_is_named() {
    let scratch = with_undisturbed_run();
    scratch.run("gen study.toml");
    scratch.run("featurize study.toml");
    std::thread::scope(|scope| {
        scope.spawn(|| scratch.run("train study.toml --shard 1/3"));
        scope.spawn(|| scratch.run("train study.toml --shard 3/3"));
    });
    assert_eq!(
        std::fs::read_dir(scratch.path("runs/study/provenance/written-by-shards")).unwrap().count(),
        2
    );
    scratch.refuses("evaluate study.toml", &["shards 2/3;"]);
    scratch.run("train study.toml --shard 2/3");
    scratch.run("evaluate study.toml");
    assert!(results(&scratch, "runs/study") == results(&scratch, "calm"));
    assert!(scratch.run("run study.toml").stderr.contains("train: up to date"));
    scratch.refuses("train study.toml --shard 0/3", &["from 1 to N"]);
}
