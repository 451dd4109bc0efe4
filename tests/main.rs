//! End-to-end tests of the binary, each in a scratch folder.

mod command_line;
mod dependence;
mod faults;
mod forms;
mod model_limits;
mod outside;
mod paper;
mod privacy;
mod reading;
mod released;
mod retrieval;
mod safety;
mod stages;
mod statistics;
mod studies;
mod tuning_and_stress;
mod winner;
#[path = "../crates/table/tests/reading/writers.rs"]
mod writers;

use std::path::{Path, PathBuf};

use artifact::{Options, Record, Run};
use tempfile::TempDir;

/// A file of the repository.
fn shipped(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

struct Scratch(TempDir);

struct Said {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Scratch {
    /// A folder that holds the shipped tables.
    fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        for table in ["iris.csv", "penguins.csv", "wdbc.csv", "wine.csv"] {
            std::fs::copy(shipped("data/tables").join(table), scratch.path(table)).unwrap();
        }
        scratch
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        std::fs::write(self.path(path), text).unwrap();
    }

    fn text(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    fn command(&self, words: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_bakeoff"));
        command.current_dir(self.0.path()).args(words.split_whitespace());
        command
    }

    fn attempt(&self, words: &str) -> Said {
        let output = self.command(words).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Said { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    fn run(&self, words: &str) -> Said {
        let said = self.attempt(words);
        assert_eq!(said.code, Some(0), "bakeoff {words}: {}", said.stderr);
        said
    }

    /// Requires the exit code of bad input, and a message with each of `phrases`.
    fn refuses(&self, words: &str, phrases: &[&str]) {
        let Said { code, stderr, .. } = self.attempt(words);
        assert_eq!(code, Some(2), "bakeoff {words}: {stderr}");
        assert!(phrases.iter().all(|phrase| stderr.contains(phrase)), "bakeoff {words}: {stderr}");
    }

    fn open(&self, run: &str) -> Run {
        Run::open(&self.path(run), Options::default()).unwrap()
    }

    fn read<R: Record>(&self, run: &str) -> Vec<R> {
        self.open(run).read().unwrap()
    }
}
