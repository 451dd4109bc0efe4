//! `bakeoff predict`: a run's model on new rows.

use std::path::{Path, PathBuf};

use artifact::records::{ModelFile, Task};
use artifact::{Record, Run};
use error::{Error, Result, suggestion};
use pipeline::Stage;
use predict::{Format, NewRows, SavedModel, Summary};

use crate::flags::{MachineFlags, ReadFlags};

#[derive(clap::Args)]
pub struct Args {
    /// A run folder, or a model file from its refit/models
    run: PathBuf,
    /// The new rows, in any format that `compare` reads
    table: PathBuf,
    /// Where the predictions go: a .csv, .tsv or .parquet file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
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
    let options = args.machine.start()?;
    Format::of(&args.out)?;
    let reading = args.read.reading();
    if !reading.kinds.is_empty() {
        return Err(Error::input("a saved model knows its columns' kinds; leave out --kind"));
    }
    let run = (!args.run.is_file()).then(|| Run::open(&args.run, options)).transpose()?;
    protect_inputs(&args, run.as_ref())?;
    let model = match &run {
        Some(run) => {
            choose_model(run, &choose_task(&run.read()?, args.task.as_deref())?, args.model.as_deref())?
        }
        None if args.model.is_some() || args.task.is_some() => {
            return Err(Error::input("--model and --task choose within a run; name the run's folder"));
        }
        None => SavedModel::load(&args.run)?,
    };
    let say = |message: &str| artifact::say(options.quiet, message);
    let rows = NewRows::read(&model, &args.table, &reading)?;
    rows.notes.iter().for_each(|note| say(&format!("{}: {}", args.table.display(), note.message)));
    let Summary { rows, flagged_rows, first_flags, has_guarded_cells } = rows.write(&args.out)?;
    let noun = if rows == 1 { "row" } else { "rows" };
    say(&format!("predicted {rows} {noun} with {}: {}", model.model, args.out.display()));
    if let Some(flags) = first_flags {
        say(&format!("flagged {flagged_rows} as unlike the training rows; the first has {flags}"));
    }
    if has_guarded_cells {
        say(
            "text that a spreadsheet would compute starts with an apostrophe; a .parquet file keeps it as it is",
        );
    }
    Ok(())
}

/// The saved winner, unless another model is named: that one is fitted now.
pub fn choose_model(run: &Run, task: &str, name: Option<&str>) -> Result<SavedModel> {
    let path = ModelFile::path(task);
    let saved = || match run.files(ModelFile::PATH)?.contains(&path) {
        true => SavedModel::load(&run.path(&path)),
        false => Err(Error::input(format!("task `{task}` has no saved model; name one with --model"))),
    };
    let Some(name) = name else { return saved() };
    match saved() {
        Ok(saved) if saved.model == name => Ok(saved),
        _ => train::refit_model(run, task, name),
    }
}

pub fn choose_task(tasks: &[Task], typed: Option<&str>) -> Result<String> {
    let names = || tasks.iter().map(|task| task.task.as_str());
    match (typed, tasks) {
        (None, [only]) => Ok(only.task.clone()),
        (None, _) => Err(Error::input(format!("name a task with --task; {}", suggestion("", names())))),
        (Some(typed), _) if names().any(|name| name == typed) => Ok(typed.into()),
        (Some(typed), _) => {
            Err(Error::input(format!("the run has no task `{typed}`; {}", suggestion(typed, names()))))
        }
    }
}

/// Predictions may replace earlier ones, but never the new rows, the training table or a stage's file.
fn protect_inputs(args: &Args, run: Option<&Run>) -> Result<()> {
    let Ok(out) = args.out.canonicalize() else { return Ok(()) };
    let mut inputs = vec![args.table.clone()];
    match run {
        Some(run) => {
            inputs.extend(run.pipeline.inputs().into_iter().map(Path::to_owned));
            inputs.extend(
                Stage::ALL.map(Stage::name).into_iter().chain(["provenance"]).map(|name| run.path(name)),
            );
        }
        None => inputs.push(args.run.clone()),
    }
    if inputs.iter().filter_map(|input| input.canonicalize().ok()).any(|input| out.starts_with(input)) {
        let out = args.out.display();
        return Err(Error::input(format!(
            "{out} is an input or a file of the run; choose another with --out"
        )));
    }
    Ok(())
}
