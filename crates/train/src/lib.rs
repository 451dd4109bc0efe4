//! Stage 3 of bakeoff: run models over splits and keep their out-of-fold predictions.

use artifact::{Output, Result, Run};

pub fn run(_run: &Run, _output: &Output) -> Result<()> {
    Ok(())
}
