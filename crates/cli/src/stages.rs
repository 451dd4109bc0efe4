//! `bakeoff run`, and the command of each stage.

use std::path::PathBuf;

use bakeoff::pipeline::Stage;
use bakeoff::{Request, Result, Shard};

use crate::flags::RunFlags;
use crate::terminal::print_digest;

#[derive(clap::Args)]
pub struct PipelineArgs {
    /// The pipeline file
    #[arg(value_name = "PIPELINE.toml")]
    pipeline: PathBuf,
    #[command(flatten)]
    flags: RunFlags,
}

impl PipelineArgs {
    pub fn run(self, stages: &[Stage]) -> Result<()> {
        let run = self.flags.machine.start()?.run(self.request()?, stages)?;
        if stages.contains(&Stage::Report) { print_digest(&run) } else { Ok(()) }
    }

    pub fn train(self, shard: Option<Shard>) -> Result<()> {
        match shard {
            Some(shard) => self.flags.machine.start()?.train_shard(self.request()?, shard),
            None => self.run(&[Stage::Train]),
        }
    }

    fn request(&self) -> Result<Request> {
        Ok(self.flags.apply(Request::load(&self.pipeline)?))
    }
}
