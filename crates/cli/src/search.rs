//! `bakeoff search`: a query against a run's index, ranked by one of its models.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use bakeoff::{Hit, ModelChoice, Result};

use crate::flags::MachineFlags;
use crate::listing::number;
use crate::terminal::print;
use crate::text_table::TextTable;

const EXAMPLES: &str = "\
Examples:
  bakeoff search runs/cranfield \"heat transfer in a boundary layer\"
  bakeoff search runs/cranfield \"wing AND (flutter OR buffet) AND NOT supersonic\" --model boolean";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The run folder of a collection
    run: PathBuf,
    /// Plain words, or for the model `boolean` words with AND, OR, NOT and brackets
    query: String,
    /// The ranker; one that was not saved is fitted on the run's queries [default: the winner]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// How many documents to show
    #[arg(long, value_name = "N", default_value = "10")]
    top: NonZeroUsize,
    /// The collection, where the run has several
    #[arg(long, value_name = "NAME")]
    task: Option<String>,
    #[command(flatten)]
    machine: MachineFlags,
}

pub fn run(args: Args) -> Result<()> {
    let ranker = ModelChoice { source: args.run, task: args.task, model: args.model };
    let hits = args.machine.start()?.search(&ranker, &args.query)?;
    let row = |(hit, rank): (Hit, usize)| {
        vec![rank.to_string(), hit.document, number(Some(hit.score)), hit.heading]
    };
    let rows: Vec<_> = hits.into_iter().zip(1..=args.top.get()).map(row).collect();
    if rows.is_empty() {
        Ok(())
    } else {
        print(&TextTable::new(["rank", "document", "score", "title"], rows).to_string())
    }
}
