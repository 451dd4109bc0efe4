//! Stage 1 of bakeoff: simulate a study or import a table.

mod cohort;
mod collection;
mod differ;
mod hadamard;
mod import;
mod published;
mod search;
mod sequences;
mod snippets;

use artifact::Output;
use error::Result;

/// A run, as this stage sees it.
type Run<'a> = artifact::StageRun<'a, pipeline::GenSettings>;

/// Runs the stage.
pub fn run(run: &Run, output: &Output) -> Result<()> {
    output.write(&[import::run(run, output)?, collection::run(run, output)?].concat())?;
    snippets::run(run, output)?;
    if let Some(path) = &run.settings.published {
        output.write(&published::read(path)?)?;
    }
    output
        .write(&[search::run(run, output)?, cohort::run(run, output)?, hadamard::run(run, output)?].concat())
}
