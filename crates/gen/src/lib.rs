//! Stage 1 of bakeoff: simulate a study or import a table.

mod import;

use artifact::{Output, Result, Run};

pub fn run(run: &Run, output: &Output) -> Result<()> {
    output.write(&import::run(run, output)?)
}
