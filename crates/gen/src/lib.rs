//! Stage 1 of bakeoff: simulate a study or import a table.

use artifact::{Output, Result, Run};

pub fn run(_run: &Run, _output: &Output) -> Result<()> {
    Ok(())
}
