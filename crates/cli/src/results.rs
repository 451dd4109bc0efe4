//! What `compare --json` prints.

use bakeoff::records::{Standing, Verdict};
use bakeoff::{Result, Run};

/// A finished run's answers, and where the rest lies.
#[derive(serde::Serialize)]
pub struct Results {
    /// The run folder.
    run: String,
    report: String,
    /// The rows of `evaluate/verdicts.parquet`: one for each task.
    verdicts: Vec<Verdict>,
    /// The rows of `evaluate/leaderboard.parquet`.
    leaderboard: Vec<Standing>,
}

impl Results {
    pub fn of(run: &Run) -> Result<Self> {
        Ok(Self {
            run: run.root().display().to_string(),
            report: bakeoff::report_path(run).display().to_string(),
            verdicts: run.read()?,
            leaderboard: run.read()?,
        })
    }
}
