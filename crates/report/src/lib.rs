//! Stage 5 of bakeoff: the HTML report, its tables and its figures.

use artifact::records::Verdict;
use artifact::{Output, Result, Run};

pub fn run(_run: &Run, _output: &Output) -> Result<()> {
    Ok(())
}

/// The verdicts of a finished run, for standard output.
pub fn terminal(run: &Run, _colour: bool) -> Result<String> {
    Ok(run.read::<Verdict>()?.into_iter().map(|verdict| verdict.text + "\n").collect())
}
