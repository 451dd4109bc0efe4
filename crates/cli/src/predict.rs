//! `bakeoff predict`: a run's model on new rows.

use std::path::PathBuf;

use bakeoff::{ModelChoice, Result};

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
    machine: MachineFlags,
}

pub fn run(args: Args) -> Result<()> {
    let choice = ModelChoice { source: args.run, task: args.task, model: args.model };
    args.machine.start()?.predict_to_file(&choice, &args.table, &args.read.reading(), &args.out, args.force)
}
