//! `bakeoff predict`: a run's model on new rows.

use std::path::PathBuf;

use bakeoff::{Bakeoff, ModelChoice, Result};

use crate::flags::{MachineFlags, ReadFlags};

#[derive(clap::Args)]
pub struct Args {
    /// A run folder, or a model file from its refit/models
    run: PathBuf,
    /// The new rows, in any format that `compare` reads, or `-` for standard input
    table: PathBuf,
    /// Where the predictions go: a .csv, .tsv or .parquet file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace the file even if it holds something other than predictions
    #[arg(long)]
    force: bool,
    /// Fit this model on the run's rows, in place of the saved winner
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The task, where the run has several
    #[arg(long, value_name = "NAME")]
    task: Option<String>,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    pub machine: MachineFlags,
}

pub fn run(args: Args) -> Result<()> {
    args.predict(&args.machine.start()?)
}

impl Args {
    pub fn predict(&self, bakeoff: &Bakeoff) -> Result<()> {
        bakeoff.predict_to_file(&self.choice(), &self.table, &self.read.reading(), &self.out, self.force)
    }

    /// Writes the rows as the model would see them, in place of predictions.
    pub fn write_predictors(&self, bakeoff: &Bakeoff) -> Result<()> {
        bakeoff.predictors_to_file(&self.choice(), &self.table, &self.read.reading(), &self.out)
    }

    fn choice(&self) -> ModelChoice {
        ModelChoice { source: self.run.clone(), task: self.task.clone(), model: self.model.clone() }
    }
}
