//! The refit stage: fit each task's winner on all its labelled rows, save it, and explain it.

mod dependence;
mod importance;
mod save;
mod simple;

use std::collections::BTreeSet;

use crate::Run;
use artifact::records::ModelRole;
use artifact::records::{
    Coefficient, ColumnRole, Dependence, Fit, Importance, ModelFile, Task, TaskInput, TreeNode, Verdict,
};
use artifact::{EXTERNAL, MAIN, NONE, Output, Record, Split, StageRun};
use error::{Error, Result, suggestion};
use learn::{Model, Shape, Trained};
use pipeline::{RefitSettings, TableSource};
use predict::SavedModel;
use rayon::prelude::*;
use seed::Seed;

use crate::{Entry, TaskData, entries, rankers};

/// The share of train's estimated cost that may go on explaining the winner.
const EXPLAINING: f64 = 0.04;

/// Runs the stage.
pub fn refit(stage: &StageRun<RefitSettings>, output: &Output) -> Result<()> {
    let run = &stage.narrow(stage.settings.training.clone());
    let (study, entries) = (Study::read(run, &stage.settings.table)?, entries(&run.settings)?);
    let (verdicts, fits) = (run.read::<Verdict>()?, run.read::<Fit>()?);
    let mut all = Explanation::default();
    for task in &study.tasks {
        let Some(verdict) = verdicts.iter().find(|verdict| verdict.task == task.task) else { continue };
        let Some(winner) = entries.iter().find(|entry| entry.name == verdict.best) else { continue };
        let refit = study.load(task)?;
        let budget = refit.budget(winner, &entries, &fits);
        let (saved, (importance, (coefficients, nodes))) = rayon::join(
            || refit.save(winner),
            || {
                rayon::join(
                    || refit.importance(winner, verdict, budget),
                    || refit.simple_models(verdict, &entries),
                )
            },
        );
        match saved {
            Ok(saved) => {
                all.dependence.extend(refit.dependence(&saved, &importance));
                output.write_batches(
                    &ModelFile::path(&task.task),
                    saved.to_file()?.chunks(1).map(ModelFile::to_batch),
                )?;
            }
            // The comparison stands without a saved model, so the report must still be made.
            Err(Error::Failed(cause)) => run.note(format_args!("refit: {cause}")),
            Err(error) => return Err(error),
        }
        all.importance.extend(importance);
        all.coefficients.extend(coefficients);
        all.nodes.extend(nodes);
    }
    output.write(&all.importance)?;
    output.write(&all.dependence)?;
    output.write(&all.coefficients)?;
    output.write(&all.nodes)
}

/// Fits one of the run's models, or any preset, on all labelled rows of a task. It writes nothing.
pub fn refit_model(stage: &StageRun<RefitSettings>, task: &str, model: &str) -> Result<SavedModel> {
    let run = &stage.narrow(stage.settings.training.clone());
    let mut pipeline = run.settings.clone();
    let presets = rankers::available(&pipeline);
    pipeline.train.models.extend(presets.iter().any(|preset| preset.name == model).then(|| model.into()));
    let entries = entries(&pipeline)?;
    let entry = entries.iter().find(|entry| entry.name == model).ok_or_else(|| {
        let own = entries.iter().map(|entry| entry.name.as_str());
        let names: BTreeSet<_> = own.chain(presets.iter().map(|preset| preset.name)).collect();
        let cure = suggestion(model, names);
        Error::input(format!("there is no model `{model}`; {cure}"))
    })?;
    let study = Study::read(run, &stage.settings.table)?;
    let found = study.tasks.iter().find(|found| found.task == task);
    study.load(found.ok_or_else(|| Error::input(format!("the run has no task `{task}`")))?)?.save(entry)
}

#[derive(Default)]
struct Explanation {
    importance: Vec<Importance>,
    dependence: Vec<Dependence>,
    coefficients: Vec<Coefficient>,
    nodes: Vec<TreeNode>,
}

/// What featurize said of all tasks.
struct Study<'a> {
    run: &'a Run<'a>,
    sources: &'a [TableSource],
    tasks: Vec<Task>,
    roles: Vec<ColumnRole>,
    inputs: Vec<TaskInput>,
    splits: Vec<Split>,
}

impl<'a> Study<'a> {
    fn read(run: &'a Run, sources: &'a [TableSource]) -> Result<Self> {
        Ok(Self {
            run,
            sources,
            tasks: run.read()?,
            roles: run.read()?,
            inputs: run.read()?,
            splits: run.splits()?,
        })
    }

    fn load(&'a self, task: &'a Task) -> Result<Refit<'a>> {
        let is_first_repeat =
            |split: &&Split| split.task == task.task && split.scheme == MAIN && split.repeat == 0;
        Ok(Refit {
            run: self.run,
            task,
            source: self.sources.iter().find(|source| source.name() == task.task),
            data: TaskData::load(self.run, task, &self.roles)?,
            roles: self.roles.iter().filter(|role| role.task == task.task).collect(),
            inputs: self.inputs.iter().filter(|input| input.task == task.task).collect(),
            folds: self.splits.iter().filter(is_first_repeat).collect(),
            seed: crate::seed_of_split(self.run, EXTERNAL, 0, 0),
        })
    }
}

/// The work on one task.
struct Refit<'a> {
    run: &'a Run<'a>,
    task: &'a Task,
    source: Option<&'a TableSource>,
    data: TaskData,
    roles: Vec<&'a ColumnRole>,
    inputs: Vec<&'a TaskInput>,
    /// The first repeat of `main`.
    folds: Vec<&'a Split>,
    /// That of the fit which an external table scores, so that the saved model is that very fit.
    seed: Seed,
}

impl Refit<'_> {
    /// The rows that may train: never an external test table's, nor a collection's unsampled candidates.
    fn rows(&self) -> Vec<u32> {
        self.data.sampled.clone().unwrap_or_else(|| (0..self.task.rows as u32).collect())
    }

    /// A predictor's values in the task's own rows.
    fn column(&self, column: usize) -> impl Iterator<Item = f64> {
        self.data.dataset.features.values.column(column).take(self.task.rows)
    }

    fn fit(&self, model: &Model, rows: &[u32]) -> learn::Result<Trained> {
        model.fit(&self.data.dataset, rows, self.seed, self.run.options.memory / rayon::current_num_threads())
    }

    fn training_rows(&self, fold: &Split) -> Vec<u32> {
        fold.train(self.data.dataset.labels.len())
    }

    fn fit_folds(&self, model: &Model, folds: &[&Split]) -> learn::Result<Vec<Trained>> {
        folds.par_iter().map(|fold| self.fit(model, &self.training_rows(fold))).collect()
    }

    /// How many fits of the winner its explanation may cost. It rests on estimates, never on a clock, so that
    /// results repeat.
    fn budget(&self, winner: &Entry, entries: &[Entry], fits: &[Fit]) -> f64 {
        let shape =
            Shape { rows: self.task.rows, columns: self.task.predictors, classes: self.task.classes.len() };
        let made = |entry: &Entry| {
            let is_main = |fit: &&Fit| fit.scheme == MAIN && fit.variant == NONE && fit.has_predictions();
            fits.iter()
                .filter(is_main)
                .filter(|fit| fit.task == self.task.task && fit.model == entry.name)
                .count()
        };
        let learners = entries.iter().filter(|entry| entry.role != ModelRole::Baseline);
        let train: f64 = learners.map(|entry| made(entry) as f64 * entry.model.cost(shape)).sum();
        EXPLAINING * train / winner.model.cost(shape).max(f64::MIN_POSITIVE)
    }
}
