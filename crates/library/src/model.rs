//! Choosing a run's model, and predicting new rows with it.

use std::path::{Path, PathBuf};

use artifact::records::{Model, ModelFile, Task};
use artifact::{Record, Run};
use error::{Error, Result, suggestion};
use pipeline::{Reading, Stage};
use predict::{Format, NewRows, SavedModel};

use crate::Bakeoff;

/// Which model to predict with.
#[derive(Clone, Debug, Default)]
pub struct ModelChoice {
    /// A run folder, or a model file from its `refit/models`.
    pub source: PathBuf,
    /// The task, where the run has several.
    pub task: Option<String>,
    /// A model to fit on the run's rows now, in place of the saved winner.
    pub model: Option<String>,
}

impl Bakeoff {
    /// Loads a saved model, or fits the one that was named.
    pub fn model(&self, choice: &ModelChoice) -> Result<SavedModel> {
        self.work(|| {
            if !choice.source.is_file() {
                let run = self.open(&choice.source)?;
                return choose_model(
                    &run,
                    &choose_task(&run, choice.task.as_deref())?,
                    choice.model.as_deref(),
                );
            }
            if choice.model.is_some() || choice.task.is_some() {
                return Err(Error::input("--model and --task choose within a run; name the run's folder"));
            }
            SavedModel::load(&choice.source)
        })
    }

    /// Predicts the rows of a file into a .csv, .tsv or .parquet file, with one row out for each row in.
    ///
    /// `out` may hold earlier predictions. Any other file is replaced only with `force`, and an input never.
    pub fn predict_to_file(
        &self,
        choice: &ModelChoice,
        rows: &Path,
        reading: &Reading,
        out: &Path,
        force: bool,
    ) -> Result<()> {
        let format = Format::of(out)?;
        if !reading.kinds.is_empty() {
            return Err(Error::input("a saved model knows its columns' kinds; leave out --kind"));
        }
        self.protect_inputs(choice, rows, out)?;
        if !force && !format.may_replace(out) {
            return Err(Error::input(format!(
                "{} exists, and holds something other than predictions; choose another file with --out, or replace it with --force",
                out.display()
            )));
        }
        let model = self.model(choice)?;
        self.work(|| {
            let new_rows = NewRows::read(&model, rows, reading)?;
            let source = table::Source::Path(rows);
            table::summarise(&new_rows.notes).iter().for_each(|line| self.note(&format!("{source}: {line}")));
            let summary = new_rows.write(out)?;
            let noun = if summary.rows == 1 { "row" } else { "rows" };
            self.note(&format!("predicted {} {noun} with {}: {}", summary.rows, model.model, out.display()));
            if let Some(flags) = summary.first_flags {
                self.note(&format!("flagged {} as unlike the training rows; the first has {flags}", summary.flagged_rows));
            }
            if summary.has_guarded_cells {
                self.note("text that a spreadsheet would compute starts with an apostrophe; a .parquet file keeps it as it is");
            }
            Ok(())
        })
    }

    /// Writes new rows to a Parquet file as the run's predictors, after its transforms, for an outside model.
    pub fn predictors_to_file(
        &self,
        choice: &ModelChoice,
        rows: &Path,
        reading: &Reading,
        out: &Path,
    ) -> Result<()> {
        self.protect_inputs(choice, rows, out)?;
        let model = self.model(choice)?;
        self.work(|| {
            let table = NewRows::read(&model, rows, reading)?.predictors();
            artifact::write_atomically(out, |file| artifact::write_parquet(file, [table], &[]))
        })
    }

    /// Refuses to write over the new rows, the training table or a file of the run.
    fn protect_inputs(&self, choice: &ModelChoice, rows: &Path, out: &Path) -> Result<()> {
        let Ok(resolved) = out.canonicalize() else { return Ok(()) };
        let mut inputs = vec![rows.to_owned()];
        if choice.source.is_file() {
            inputs.push(choice.source.clone());
        } else {
            let run = self.open(&choice.source)?;
            inputs.extend(run.pipeline.inputs().into_iter().map(Path::to_owned));
            inputs.extend(
                Stage::ALL.map(Stage::name).into_iter().chain(["provenance"]).map(|name| run.path(name)),
            );
        }
        if inputs
            .iter()
            .filter_map(|input| input.canonicalize().ok())
            .any(|input| resolved.starts_with(input))
        {
            let out = out.display();
            return Err(Error::input(format!(
                "{out} is an input or a file of the run; choose another with --out"
            )));
        }
        Ok(())
    }
}

/// The saved winner, unless another model is named: that one is fitted now.
pub(crate) fn choose_model(run: &Run, task: &str, name: Option<&str>) -> Result<SavedModel> {
    let path = ModelFile::path(task);
    let saved = || match run.files(ModelFile::PATH)?.contains(&path) {
        true => SavedModel::load(&run.intact_path(&path)?),
        false => Err(Error::input(format!("task `{task}` has no saved model; name one with --model"))),
    };
    let Some(name) = name else { return saved() };
    match saved() {
        Ok(saved) if saved.model == name => Ok(saved),
        _ if run.read::<Model>()?.iter().any(|model| model.model == name && model.is_outside()) => {
            Err(Error::input(format!(
                "`{name}` was trained elsewhere; predict with it there, or leave out --model"
            )))
        }
        _ => train::refit_model(&run.view(), task, name),
    }
}

/// The task that was named, or else the only one.
pub(crate) fn choose_task(run: &Run, typed: Option<&str>) -> Result<String> {
    let tasks: Vec<Task> = run.read()?;
    let names = || tasks.iter().map(|task| task.task.as_str());
    match (typed, &tasks[..]) {
        (None, [only]) => Ok(only.task.clone()),
        (None, _) => Err(Error::input(format!("name a task with --task; {}", suggestion("", names())))),
        (Some(typed), _) if names().any(|name| name == typed) => Ok(typed.into()),
        (Some(typed), _) => {
            Err(Error::input(format!("the run has no task `{typed}`; {}", suggestion(typed, names()))))
        }
    }
}
