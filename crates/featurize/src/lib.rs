//! Stage 2 of bakeoff: column roles, the audit, row-wise features and splits.

use artifact::{Output, Result, Run};

pub fn run(_run: &Run, _output: &Output) -> Result<()> {
    Ok(())
}
