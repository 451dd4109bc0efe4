//! Running the stages of a pipeline: the one code path behind `compare`, `run` and each stage's command.

use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};

use artifact::{Options, Output, Run, Shard, file_name};
use error::{Error, Result};
use pipeline::{Pipeline, Stage};

use crate::flags::RunFlags;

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
        execute(&self.open(None)?, stages)
    }

    pub fn train(self, shard: Option<Shard>) -> Result<()> {
        match shard {
            Some(_) => self.open(shard)?.execute(Stage::Train, train::run),
            None => self.run(&[Stage::Train]),
        }
    }

    fn open(mut self, shard: Option<Shard>) -> Result<Run> {
        let pipeline = Pipeline::load(&self.pipeline)?;
        check(&pipeline).map_err(|error| Error::input(format!("{}: {error}", self.pipeline.display())))?;
        self.flags.out = self.flags.out.or_else(|| Run::folder_of(&self.pipeline));
        create(pipeline, &self.flags, shard)
    }
}

/// Refuses a wrong name or setting before any stage does work.
pub fn check(pipeline: &Pipeline) -> Result<()> {
    pipeline.check().map_err(Error::input)?;
    featurize::check(&pipeline.collection)?;
    train::check(pipeline).and(evaluate::check(pipeline))
}

/// Applies the flags, and opens the run folder.
pub fn create(mut pipeline: Pipeline, flags: &RunFlags, shard: Option<Shard>) -> Result<Run> {
    pipeline.seed = flags.seed.unwrap_or(pipeline.seed);
    let folder = flags.out.clone().unwrap_or_else(|| Path::new("runs").join(file_name(&pipeline.name)));
    Run::create(&folder, pipeline, Options { force: flags.force, shard, ..flags.machine.start()? })
}

pub fn execute(run: &Run, stages: &[Stage]) -> Result<()> {
    stages.iter().try_for_each(|&stage| execute_one(run, stage))?;
    if stages.contains(&Stage::Report) {
        crate::print(&report::terminal(run, wants_colour())?)?;
    }
    if stages.contains(&Stage::Train) { train::require_a_fit(run) } else { Ok(()) }
}

/// The audit's warnings hold for a rerun too, so they are printed even where its files are up to date.
pub fn execute_one(run: &Run, stage: Stage) -> Result<()> {
    let mut has_run = false;
    run.execute(stage, |run, output| {
        has_run = true;
        entry_point(stage)(run, output)
    })?;
    if stage == Stage::Featurize && !has_run { featurize::retell(run) } else { Ok(()) }
}

fn entry_point(stage: Stage) -> fn(&Run, &Output) -> Result<()> {
    match stage {
        Stage::Gen => r#gen::run,
        Stage::Featurize => featurize::run,
        Stage::Train => train::run,
        Stage::Evaluate => evaluate::run,
        Stage::Refit => train::refit,
        Stage::Report => report::run,
    }
}

fn wants_colour() -> bool {
    stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
