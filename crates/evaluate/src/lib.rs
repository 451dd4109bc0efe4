//! Stage 4 of bakeoff: metrics, intervals, tests and verdicts.

use artifact::{Output, Result, Run};

pub fn run(_run: &Run, _output: &Output) -> Result<()> {
    Ok(())
}
