//! Stage 5 of bakeoff: the HTML report, its tables and its figures.

use artifact::{Output, Result, Run};

pub fn run(_run: &Run, _output: &Output) -> Result<()> {
    Ok(())
}
