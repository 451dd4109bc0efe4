//! The `bakeoff` command. It parses flags and calls the library; results go to standard output
//! and progress to standard error.

mod compare;
mod differ;
pub mod embedded;
mod flags;
mod init;
mod list;
mod listing;
mod models;
mod predict;
mod results;
mod search;
mod stages;
mod terminal;
mod test;
mod text_table;

use std::ffi::OsString;
use std::path::PathBuf;

use bakeoff::pipeline::Stage;
use bakeoff::{Result, Shard};
use clap::{CommandFactory, Parser};

use crate::stages::PipelineArgs;
use crate::terminal::print;

const EXAMPLES: &str = "\
Examples:
  bakeoff compare patients.csv --target diagnosis
  bakeoff predict runs/patients new.csv --out predicted.csv
  bakeoff init patients.csv && bakeoff run patients.toml";

/// Which classifier is best, is the difference real, and how well will the winner do on new rows?
#[derive(Parser)]
#[command(name = "bakeoff", version, after_help = EXAMPLES, max_term_width = 110)]
enum Command {
    /// Compare classifiers on your tables, or rankers on a collection, from import to report
    Compare(Box<compare::Args>),
    /// Run a statistical test on your own predictions, scores or measurements
    Test(Box<test::Args>),
    /// Ask whether two tables come from one population, and which columns differ
    Differ(Box<differ::Args>),
    /// Predict new rows with the model that a run saved
    Predict(predict::Args),
    /// Rank a collection's documents for a query
    Search(search::Args),
    /// List the models, their families and their sets
    Models,
    /// Write a commented pipeline file for a table
    Init(init::Args),
    /// Run every stage of a pipeline file
    Run(PipelineArgs),
    /// Stage 1: simulate a study, or import tables
    Gen(PipelineArgs),
    /// Stage 2: audit the columns, make features and splits
    Featurize(PipelineArgs),
    /// Stage 3: fit every model on every split
    Train {
        /// Do only the I-th of N shares of the work; shards may run at once, on many machines
        #[arg(long, value_name = "I/N")]
        shard: Option<Shard>,
        #[command(flatten)]
        args: PipelineArgs,
    },
    /// Stage 4: metrics, tests and the verdict
    Evaluate(PipelineArgs),
    /// After stage 4: fit the winner on all rows, and save it
    Refit(PipelineArgs),
    /// Stage 5: the HTML report, its tables and its figures
    Report(PipelineArgs),
    /// Write index.html, which leads to the reports of all finished runs in a folder
    Index {
        /// The folder that holds the runs
        #[arg(default_value = "runs")]
        folder: PathBuf,
    },
    /// Print the JSON schema of pipeline files, for an editor
    Schema,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command with these arguments, the program's name first, and returns its exit code.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    match dispatch(Command::parse_from(arguments)) {
        Ok(()) => 0,
        Err(error) => {
            terminal::note(&format!("error: {error}"));
            if error.is_input() { 2 } else { 1 }
        }
    }
}

fn dispatch(command: Command) -> Result<()> {
    match command {
        Command::Compare(args) => compare::run(*args),
        Command::Test(args) => test::run(*args),
        Command::Differ(args) => differ::run(*args),
        Command::Predict(args) => predict::run(args),
        Command::Search(args) => search::run(args),
        Command::Models => print(&models::listing()),
        Command::Init(args) => init::run(args),
        Command::Run(args) => args.run(&Stage::ALL),
        Command::Gen(args) => args.run(&[Stage::Gen]),
        Command::Featurize(args) => args.run(&[Stage::Featurize]),
        Command::Train { shard, args } => args.train(shard),
        Command::Evaluate(args) => args.run(&[Stage::Evaluate]),
        Command::Refit(args) => args.run(&[Stage::Refit]),
        Command::Report(args) => args.run(&[Stage::Report]),
        Command::Index { folder } => print(&format!("Index: {}", bakeoff::index(&folder)?.display())),
        Command::Schema => print(&bakeoff::schema()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "bakeoff", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    }
}
