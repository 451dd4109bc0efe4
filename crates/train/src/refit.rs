//! The refit stage.

use artifact::{Output, Result, Run};

pub fn refit(_run: &Run, _output: &Output) -> Result<()> {
    Ok(())
}
