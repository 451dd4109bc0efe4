//! The commands for a caller in another language. It passes the arguments that a user would type, so that every
//! flag is known in one place. The results come back as JSON, and nothing is printed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use bakeoff::records::{ColumnKind, ColumnRole, ModelFile, Task, table_path};
use bakeoff::{Bakeoff, Difference, Digest, Error, Request, Resources, Result, Run};
use clap::{Arg, CommandFactory, Parser};
use serde_json::{Value, json};

use crate::Command;
use crate::results::Results;
use crate::text_table::TextTable;

/// One command, parsed and ready to run.
pub struct Call {
    command: Command,
    /// Stop where an outside model takes over: `compare` after the splits, and `predict` after the transforms.
    pub prepares_only: bool,
    /// The folder of the files that stand for the caller's tables in memory. A run keeps copies of those.
    pub staging: Option<PathBuf>,
}

impl Call {
    /// Parses a command's name and its arguments.
    pub fn parse(arguments: Vec<OsString>) -> Result<Self> {
        let command = Command::try_parse_from(std::iter::once("bakeoff".into()).chain(arguments));
        Ok(Self { command: command.map_err(without_usage)?, prepares_only: false, staging: None })
    }

    /// How much of the machine the arguments ask for.
    pub fn resources(&self) -> Resources {
        match &self.command {
            Command::Compare(args) => args.flags.machine.resources(),
            Command::Differ(args) => args.flags.machine.resources(),
            Command::Predict(args) => args.machine.resources(),
            _ => Resources::default(),
        }
    }

    /// Runs `compare`, `differ`, `test` or `predict`.
    pub fn run(self, bakeoff: &Bakeoff) -> Result<Value> {
        let staged = |mut request: Request| {
            self.staging.iter().for_each(|folder| request.keep_inputs_from(folder));
            request
        };
        Ok(match self.command {
            Command::Compare(args) if self.prepares_only => {
                let run = bakeoff.prepare(staged(args.request(bakeoff)?))?;
                json!({ "seed": run.pipeline.seed, "models": bakeoff::model_names(&run)? })
            }
            Command::Compare(args) => json!(Results::of(&bakeoff.compare(staged(args.request(bakeoff)?))?)?),
            Command::Differ(args) => {
                let Difference { answer, overall, tests, run } =
                    bakeoff.differ(staged(args.request(bakeoff)))?;
                json!({ "answer": answer, "overall": overall, "tests": tests, "results": Results::of(&run)? })
            }
            Command::Test(args) => {
                let found = bakeoff.test(&crate::test::request(*args, bakeoff))?;
                if found.comparisons.is_empty() {
                    json!(found.descriptives)
                } else {
                    json!(found.comparisons)
                }
            }
            Command::Predict(args) if self.prepares_only => json!(args.write_predictors(bakeoff)?),
            Command::Predict(args) => json!(args.predict(bakeoff)?),
            _ => return Err(Error::input("this command runs only on the command line")),
        })
    }
}

/// Reads a run folder. `topic` is `results`, `digest` or `tasks`.
pub fn read(folder: &Path, topic: &str) -> Result<Value> {
    let run = Bakeoff::new(Resources::default())?.open(folder)?;
    match topic {
        "results" => Ok(json!(Results::of(&run)?)),
        "digest" => digest(&run),
        "tasks" => tasks(&run),
        _ => Err(Error::failed(format!("a run has no `{topic}` to read"))),
    }
}

/// The short leaderboard and the verdict: in cells, and with the table as aligned text.
fn digest(run: &Run) -> Result<Value> {
    let Digest { headings, numeric, rows, footnote, paragraphs, .. } = bakeoff::digest(run)?;
    let text = TextTable::new(&headings, rows.clone()).with_numbers_in(numeric.clone()).to_string();
    let paragraphs: Vec<_> = footnote.into_iter().chain(paragraphs).collect();
    Ok(
        json!({ "headings": headings, "numeric": numeric, "rows": rows, "text": text, "paragraphs": paragraphs }),
    )
}

/// Each task's classes, its predictors apart from free text, and the paths of its files within the run folder.
fn tasks(run: &Run) -> Result<Value> {
    let roles: Vec<ColumnRole> = run.read()?;
    let describe = |task: &Task| {
        let predictors = roles.iter().filter(|role| role.task == task.task && role.is_predictor());
        let predictors = predictors.filter(|role| role.kind != ColumnKind::Text);
        let source = run.pipeline.table.iter().find(|source| source.name() == task.task);
        let copy = source.and_then(|source| Some(format!("input/{}", source.path.file_name()?.display())));
        json!({
            "name": task.task,
            "target": task.target,
            "classes": task.classes,
            "rows": task.rows,
            "predictors": predictors.map(|role| &role.column).collect::<Vec<_>>(),
            "features_file": task.features_path(),
            "model_file": ModelFile::path(&task.task),
            "table_files": copy.into_iter().chain([table_path(&task.task)]).collect::<Vec<_>>(),
        })
    };
    Ok(run.read::<Task>()?.iter().map(describe).collect())
}

/// The flags of every command, by the command's name.
pub fn flags() -> Value {
    let describe = |flag: &Arg| {
        let value_name = flag.get_value_names().and_then(<[_]>::first).map_or("", |name| name.as_str());
        Some(json!({
            "name": flag.get_long()?,
            "value_name": flag.get_action().takes_values().then_some(value_name),
            "is_value_optional": flag.get_num_args().is_some_and(|count| count.min_values() == 0),
            "help": flag.get_help().map(ToString::to_string).unwrap_or_default(),
        }))
    };
    let of_command = |command: &clap::Command| {
        (command.get_name().to_owned(), command.get_arguments().filter_map(describe).collect::<Value>())
    };
    Command::command().get_subcommands().map(of_command).collect()
}

/// The parser's complaint, without its advice on what to type.
fn without_usage(error: clap::Error) -> Error {
    let text = error.to_string();
    let complaint = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    Error::input(complaint.split_whitespace().collect::<Vec<_>>().join(" "))
}
