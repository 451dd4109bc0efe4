//! One statistical test on a table of the user's own numbers.

use std::path::{Path, PathBuf};

use error::{Error, Result};
use evaluate::{Analysed, Test, TestSettings};
use pipeline::{Analysis, Evaluate, Reading};
use seed::Seed;
use table::NamedColumns;

use crate::Bakeoff;

/// A test, and the table to run it on.
#[derive(Clone, Debug)]
pub struct TestRequest {
    /// The table's file.
    pub path: PathBuf,
    /// Overrides for what the reader guesses.
    pub reading: Reading,
    /// The test, and the columns that it takes.
    pub analysis: Analysis,
    /// The significance level. Intervals cover 1 − alpha.
    pub alpha: f64,
    /// Scores that differ by less than this are equivalent, for the Bayesian test.
    pub rope: f64,
    /// The seed of permutations and bootstraps.
    pub seed: u64,
}

impl Bakeoff {
    /// Runs a statistical test. The choices that were made for the user go to the observer.
    pub fn test(&self, request: &TestRequest) -> Result<Analysed> {
        let TestRequest { ref path, ref reading, ref analysis, alpha, rope, seed } = *request;
        Test::named(&analysis.test)?;
        Evaluate { alpha, rope, ..Evaluate::default() }.check().map_err(Error::input)?;
        let note = |message: &str| self.note(&format!("note: {message}"));
        self.work(|| {
            let read = table::read_named(path, reading, &named_columns(analysis))?;
            table::summarise(&read.notes).iter().for_each(|line| note(line));
            let name = frame::names::file_stem(path);
            let settings = TestSettings { alpha, rope, seed: Seed::new(seed) };
            let found = evaluate::analyse(&name, &read.table, analysis, settings)
                .map_err(|error| error.within(path.display()))?;
            found.notes.iter().for_each(|message| note(message));
            if let Some(compared) = analysis.between.as_ref().or(analysis.truth.as_ref())
                && analysis.group.is_none()
                && let Some(warning) = featurize::shared_subjects(&read.table, compared)
            {
                note(&warning);
            }
            match &found.comparisons[..] {
                rows @ [first, ..] if rows.iter().all(|row| row.effect.is_none()) => {
                    Err(Error::input(format!("{}: `{}` has {}", path.display(), analysis.test, first.method)))
                }
                _ => Ok(found),
            }
        })
    }

    /// The names of a table's columns. A pipe is refused, as reading it would use it up.
    pub fn column_names(&self, path: &Path, reading: &Reading) -> Result<Vec<String>> {
        if table::is_pipe(path) {
            return Err(Error::input(format!("{} is a pipe; save the table in a file", path.display())));
        }
        self.work(|| Ok(table::read(path, reading)?.table.names().map(String::from).collect()))
    }
}

/// Lists the columns that a test names. Its labels and groups stay as they were typed.
fn named_columns(analysis: &Analysis) -> NamedColumns {
    NamedColumns {
        target: analysis.truth.clone(),
        groups: analysis.between.iter().chain(&analysis.by).chain(&analysis.group).cloned().collect(),
        others: analysis.columns.clone(),
        has_predictions: analysis.truth.is_some(),
    }
}
