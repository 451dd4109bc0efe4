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

use artifact::{Output, Run};
use error::Result;

pub fn run(run: &Run, output: &Output) -> Result<()> {
    output.write(&[import::run(run, output)?, collection::run(run, output)?].concat())?;
    snippets::run(run, output)?;
    if let Some(path) = &run.pipeline.published {
        output.write(&published::read(path)?)?;
    }
    output
        .write(&[search::run(run, output)?, cohort::run(run, output)?, hadamard::run(run, output)?].concat())
}
