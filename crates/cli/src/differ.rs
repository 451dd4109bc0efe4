//! `bakeoff differ` turns its flags into a pipeline, runs it, and prints the answer that evaluate wrote.

use std::path::{Path, PathBuf};

use artifact::Run;
use artifact::records::{Comparison, Importance, ScoreFinding};
use error::Result;
use evaluate::differ::{CLASSIFIER, COLUMN, OVERALL};
use pipeline::{DifferSource, Evaluate, Pipeline, Splits, Stage, Train};

use crate::flags::{ReadFlags, RunFlags};
use crate::list::{self, List};
use crate::{listing, stages};

/// The terminal shows the tests with the least p; the run folder has all.
const MOST_SHOWN: usize = 25;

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
        default_value = "logistic,discriminant-quadratic,bagged-trees"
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
    flags: RunFlags,
}

pub fn run(args: Args) -> Result<()> {
    let Args { a, b, group, drop, keep, models, alpha, json, read, flags } = args;
    let read = read.reading();
    let [drop, keep] = [drop, keep].map(|lists| list::columns(&lists, &a, &read));
    let source = DifferSource { paths: [a, b], group, drop, keep, read };
    let mut pipeline = Pipeline {
        differ: vec![source],
        // The test's power grows with the rows of one fold, so two folds serve it best.
        splits: Splits { folds: 2, repeats: Some(3), ..Splits::default() },
        train: Train { models, ..Train::default() },
        evaluate: Evaluate { metric: Some("auc".into()), alpha, ..Evaluate::default() },
        ..Pipeline::default()
    };
    pipeline.anchor(Path::new(""));
    pipeline.name = pipeline.differ[0].name();
    stages::check(&pipeline)?;
    let run = stages::create(pipeline, &flags, None)?;
    run.write_pipeline()?;
    Stage::ALL.into_iter().try_for_each(|stage| stages::execute_one(&run, stage))?;

    let mut rows: Vec<Comparison> = run.read()?;
    rows.retain(|row| [OVERALL, CLASSIFIER].iter().chain(&COLUMN).any(|test| row.test == *test));
    if json { listing::print_json(&rows) } else { crate::print(&text(&run, rows)?) }
}

fn text(run: &Run, mut rows: Vec<Comparison>) -> Result<String> {
    let alpha = run.pipeline.evaluate.alpha;
    let findings: Vec<ScoreFinding> = run.read()?;
    let mut answer: String =
        findings.into_iter().filter(|found| found.kind == OVERALL).map(|found| found.message).collect();
    let finds = |tests: &[&str]| {
        rows.iter().any(|row| tests.contains(&&*row.test) && row.p_adjusted.is_some_and(|p| p <= alpha))
    };
    if finds(&[CLASSIFIER]) && !finds(&COLUMN) {
        answer += &leaned_on(run.read()?);
    }
    rows.retain(|row| row.test != OVERALL);
    rows.truncate(MOST_SHOWN);
    for row in &mut rows {
        (row.a, row.b) = (None, None);
        if row.test == COLUMN[1] {
            row.measure = row.measure.as_ref().map(|column| format!("{column} (missing)"));
        }
    }
    let report = run.path("report/index.html");
    Ok(format!("{}\n{answer}\nReport: {}", listing::comparisons(&rows, alpha), report.display()))
}

/// The columns whose shuffling costs the best classifier at least a quarter as much as any does.
fn leaned_on(mut columns: Vec<Importance>) -> String {
    columns.sort_by(|a, b| b.importance.total_cmp(&a.importance));
    let matters =
        |column: &&Importance| column.importance > 0.0 && 4.0 * column.importance >= columns[0].importance;
    let names: Vec<_> =
        columns.iter().take(10).filter(matters).map(|found| format!("`{}`", found.column)).collect();
    if names.is_empty() {
        String::new()
    } else {
        format!(" The best classifier leans most on {}.", names.join(", "))
    }
}
