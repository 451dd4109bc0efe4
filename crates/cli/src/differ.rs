//! `bakeoff differ` turns its flags into a pipeline, runs it, and prints the answer that evaluate wrote.

use std::path::PathBuf;

use bakeoff::pipeline::Evaluate;
use bakeoff::{Bakeoff, Difference, Request, Result};

use crate::flags::{ReadFlags, RunFlags};
use crate::list::{self, List};
use crate::listing;
use crate::terminal::print;

/// The terminal shows the tests with the least p; the run folder has all.
const MAX_SHOWN: usize = 25;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  bakeoff differ hospital-a.csv hospital-b.csv --drop admitted")]
pub struct Args {
    /// A table
    a: PathBuf,
    /// Another, with the same columns
    b: PathBuf,
    /// The column that names each row's subject, or `none` [default: found by the audit]
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// Columns that are not compared
    #[arg(long, value_name = "COLS")]
    drop: Vec<List>,
    /// Columns that are compared whatever the audit thinks
    #[arg(long, value_name = "COLS")]
    keep: Vec<List>,
    /// The classifiers that try to tell the tables apart
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        default_values = Difference::MODELS
    )]
    models: Vec<String>,
    /// The chance of finding a difference where there is none
    #[arg(long, value_name = "LEVEL", default_value_t = Evaluate::default().alpha)]
    alpha: f64,
    /// Print an array of rows with the fields of comparisons.parquet; the first is the overall answer
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    pub flags: RunFlags,
}

impl Args {
    pub fn request(&self, bakeoff: &Bakeoff) -> Request {
        let mut request = Request::differ(&self.a, &self.b);
        let source = &mut request.pipeline.differ[0];
        source.read = self.read.reading();
        source.group = self.group.clone();
        [source.drop, source.keep] =
            [&self.drop, &self.keep].map(|lists| list::columns(bakeoff, lists, &self.a, &source.read));
        request.pipeline.train.models = self.models.clone();
        request.pipeline.evaluate.alpha = self.alpha;
        self.flags.apply(request)
    }
}

pub fn run(args: Args) -> Result<()> {
    let bakeoff = args.flags.machine.start()?;
    let Difference { answer, overall, mut tests, run } = bakeoff.differ(args.request(&bakeoff))?;
    if args.json {
        return listing::print_json(&[vec![overall], tests].concat());
    }
    tests.truncate(MAX_SHOWN);
    for row in &mut tests {
        (row.a, row.b) = (None, None);
        if row.test == Difference::MISSINGNESS_TEST {
            row.measure = row.measure.as_ref().map(|column| format!("{column} (missing)"));
        }
    }
    let report = bakeoff::report_path(&run);
    print(&format!("{}\n{answer}\nReport: {}", listing::comparisons(&tests, args.alpha), report.display()))
}
