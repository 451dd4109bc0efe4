//! The refit stage: fit each task's winner on all its labelled rows, save it, and explain it.

mod dependence;
mod importance;
mod save;
mod selection;
mod simple;

use std::collections::BTreeSet;

use crate::Run;
use artifact::records::{
    Coefficient, ColumnRole, ColumnSelection, Dependence, Importance, ModelFile, SavedMember, SavedThreshold,
    Task, TaskInput, TreeNode, Verdict,
};
use artifact::{EXTERNAL, MAIN, Output, Record, Split, StageRun};
use error::{Error, Result, suggestion};
use learn::default_set::ENSEMBLE;
use learn::{Model, Trained};
use pipeline::{RefitSettings, Stage, TableSource};
use predict::SavedModel;
use seed::Seed;

use crate::{Entry, TaskData, entries, rankers};

/// Runs the stage.
pub fn refit(stage: &StageRun<RefitSettings>, output: &Output) -> Result<()> {
    let run = &stage.narrow(stage.settings.training.clone());
    let (study, entries) = (Study::read(run, &stage.settings.table)?, entries(&run.settings)?);
    let verdicts = run.read::<Verdict>()?;
    let mut all = Explanation::default();
    let meter = run.meter(Stage::Refit, study.tasks.len() as f64);
    for task in &study.tasks {
        let Some(verdict) = verdicts.iter().find(|verdict| verdict.task == task.task) else { continue };
        let Some(winner) = entries.iter().find(|entry| entry.name == verdict.model_to_save()) else {
            continue;
        };
        let Some(winner) = &winner.for_task(task) else { continue };
        meter.start(&winner.name);
        let refit = study.load(task)?;
        all.selections.extend(refit.selections(winner));
        let (saved, (importance, (coefficients, nodes))) = rayon::join(
            || refit.save(winner),
            || rayon::join(|| refit.importance(winner, verdict), || refit.simple_models(verdict, &entries)),
        );
        match saved {
            Ok(saved) => {
                all.members.extend(save::members(&saved));
                all.thresholds.extend(save::threshold(&saved));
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
        meter.advance(1.0);
    }
    drop(meter);
    output.write(&all.importance)?;
    output.write(&all.selections)?;
    output.write(&all.members)?;
    output.write(&all.thresholds)?;
    output.write(&all.dependence)?;
    output.write(&all.coefficients)?;
    output.write(&all.nodes)
}

/// Fits one of the run's models, or any preset, on all labelled rows of a task. It writes nothing.
pub fn refit_model(stage: &StageRun<RefitSettings>, task: &str, model: &str) -> Result<SavedModel> {
    let run = &stage.narrow(stage.settings.training.clone());
    let study = Study::read(run, &stage.settings.table)?;
    let found = study.tasks.iter().find(|found| found.task == task);
    let task = found.ok_or_else(|| Error::input(format!("the run has no task `{task}`")))?;
    let find = |entries: &[Entry]| entries.iter().find(|entry| entry.name == model)?.for_task(task);
    let own = entries(&run.settings)?;
    if let Some(entry) = find(&own).filter(|entry| entry.left_out.is_none()) {
        return study.load(task)?.save(&entry);
    }
    let presets = rankers::available(&run.settings);
    let mut names: BTreeSet<_> = presets.iter().map(|preset| preset.name).chain([ENSEMBLE]).collect();
    let mut with_model = run.settings.clone();
    with_model.train.models.extend(names.contains(model).then(|| model.into()));
    let entry = find(&entries(&with_model)?).ok_or_else(|| {
        names.extend(own.iter().map(|entry| entry.name.as_str()));
        names.remove(model);
        Error::input(format!("task `{}` has no model `{model}`; {}", task.task, suggestion(model, names)))
    })?;
    study.load(task)?.save(&entry)
}

#[derive(Default)]
struct Explanation {
    importance: Vec<Importance>,
    selections: Vec<ColumnSelection>,
    members: Vec<SavedMember>,
    thresholds: Vec<SavedThreshold>,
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
        let is_main = |split: &&Split| split.task == task.task && split.scheme == MAIN;
        Ok(Refit {
            run: self.run,
            task,
            source: self.sources.iter().find(|source| source.name() == task.task),
            data: TaskData::load(self.run, task, &self.roles)?,
            roles: self.roles.iter().filter(|role| role.task == task.task).collect(),
            inputs: self.inputs.iter().filter(|input| input.task == task.task).collect(),
            splits: self.splits.iter().filter(is_main).collect(),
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
    /// Those of `main`.
    splits: Vec<&'a Split>,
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
        model.fit(&self.data.dataset, rows, self.seed, self.memory())
    }

    /// The bytes that one fit may spend on caches.
    fn memory(&self) -> usize {
        self.run.options.memory / rayon::current_num_threads()
    }

    fn training_rows(&self, fold: &Split) -> Vec<u32> {
        fold.train(self.data.dataset.labels.len())
    }
}
