//! `bakeoff test`: one statistical test on a table of the user's own numbers.

use std::path::PathBuf;

use bakeoff::pipeline::{Adjustment, Analysis, Evaluate};
use bakeoff::{Bakeoff, Resources, Result, Test, TestRequest};

use crate::flags::{ReadFlags, parse_word};
use crate::list::{self, List};
use crate::listing;
use crate::terminal::{Terminal, print};

const EXAMPLES: &str = "\
Examples:
  bakeoff test mcnemar predictions.csv --truth label --columns svm,forest
  bakeoff test mann-whitney patients.csv --columns stay --between sex --by age_group
  bakeoff test friedman scores.csv";

#[derive(clap::Args)]
#[command(after_help = help())]
pub struct Args {
    /// One of the tests below
    name: String,
    table: PathBuf,
    /// The columns to test [default: all that suit the test]
    #[arg(long, value_name = "COLS")]
    columns: Vec<List>,
    /// The column of true labels, where the others hold predictions or scores
    #[arg(long, value_name = "COL")]
    truth: Option<String>,
    /// Compare the levels of this column
    #[arg(long, value_name = "COL")]
    between: Option<String>,
    /// Test within each level of each of these columns
    #[arg(long, value_name = "COLS")]
    by: Vec<List>,
    /// The column that names each row's subject
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// The positive class [default: the one that means yes or a case, else the rarer]
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    positive: Option<String>,
    /// The metric that a bootstrap of predictions estimates [default: accuracy]
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    /// The folds in each repeat, where rows are folds [default: counted in a column `fold`]
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    /// Give rank 1 to the lowest score
    #[arg(long)]
    lower_is_better: bool,
    /// How p is adjusted for the number of tests: holm or benjamini-hochberg
    #[arg(long, value_parser = parse_word::<Adjustment>, default_value = "holm")]
    adjust: Adjustment,
    /// The significance level; intervals cover the rest
    #[arg(long, value_name = "LEVEL", default_value_t = Evaluate::default().alpha)]
    alpha: f64,
    /// Scores that differ by less than this are equivalent, for bayesian-t
    #[arg(long, value_name = "SIZE", default_value_t = Evaluate::default().rope)]
    rope: f64,
    /// The seed of permutations and bootstraps
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Print an array of rows with the fields of comparisons.parquet
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(args: Args) -> Result<()> {
    let bakeoff = Bakeoff::new(Resources::default())?.with_observer(Terminal::default());
    let (alpha, is_json) = (args.alpha, args.json);
    let found = bakeoff.test(&request(args, &bakeoff))?;
    match (&found.comparisons[..], is_json) {
        ([], true) => listing::print_json(&found.descriptives),
        (rows, true) => listing::print_json(rows),
        (rows, false) => print(&format!(
            "{}\n{}",
            listing::descriptives(&found.descriptives),
            listing::comparisons(rows, alpha)
        )),
    }
}

pub fn request(args: Args, bakeoff: &Bakeoff) -> TestRequest {
    let Args {
        name,
        table: path,
        truth,
        between,
        group,
        positive,
        metric,
        folds,
        lower_is_better,
        adjust,
        ..
    } = args;
    let reading = args.read.reading();
    let [columns, by] = [args.columns, args.by].map(|lists| list::columns(bakeoff, &lists, &path, &reading));
    let analysis = Analysis {
        table: None,
        test: name,
        columns,
        truth,
        between,
        by,
        group,
        positive,
        metric,
        folds,
        lower_is_better,
        adjust,
    };
    TestRequest { path, reading, analysis, alpha: args.alpha, rope: args.rope, seed: args.seed }
}

/// The tests, under the input that they need.
fn help() -> String {
    let mut help = String::new();
    for tests in Test::ALL.chunk_by(|a, b| a.input() == b.input()) {
        help += &format!("Tests on {}:\n", tests[0].input());
        help.extend(tests.iter().map(|test| format!("  {:<25}{}\n", test.name, test.question)));
        help.push('\n');
    }
    help + EXAMPLES
}
