//! Stage 3 of bakeoff: run models over splits and keep their out-of-fold predictions.
//!
//! The unit of work is a job: one family of models on one split. Jobs are packed into parts, each
//! written whole. Skipping, resuming and adding a model all come from asking which fits are missing.

mod calibrated;
mod data;
mod existing_scores;
mod half_size;
mod job;
mod models;
mod outside;
mod plan;
pub mod rankers;
mod refit;
mod sequences;
mod tasks;
mod trials;
mod variant;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, Once};
use std::time::Instant;

use artifact::records::{Fit, Model};
use artifact::{Folder, Output, StageRun};
use data::TaskData;
use error::{Error, Result};
use job::Job;
use models::{Entry, entries};
pub use outside::ReadTable;
use pipeline::{Stage, TrainSettings};
use plan::Planner;
use progress::Meter;
pub use refit::{refit, refit_model};
use seed::Seed;
use tasks::TaskSetup;

/// A run, as this stage sees it.
type Run<'a> = StageRun<'a, TrainSettings>;

/// Refuses an unknown model or a wrong setting, before any stage does work.
pub fn check(settings: &TrainSettings) -> Result<()> {
    entries(settings).map(drop)
}

/// The names of the models that the stage will train.
pub fn model_names(settings: &TrainSettings) -> Result<Vec<String>> {
    Ok(entries(settings)?.into_iter().map(|entry| entry.name).collect())
}

/// Runs the stage.
pub fn run(run: &Run, output: &Output, read_table: ReadTable) -> Result<()> {
    let entries = entries(&run.settings)?;
    let tasks = TaskSetup::read_all(run, &entries)?;
    // These come first, so that a faulty file is refused before any time is spent.
    let outside_models = outside::enter(run, output, &tasks, &entries, read_table)?;
    let mut planner = Planner { run, output, parts: 0, kept: 0 };
    let meter = run.meter(Stage::Train, tasks.iter().map(|task| planner.effort(task) as f64).sum());

    // A task is loaded when its first job is taken and freed with its last, so few are in memory.
    let made = run_jobs(run, output, &meter, tasks.iter().map(|task| planner.jobs(task, &meter)))?;
    if run.options.shard.is_none() {
        run_jobs(run, output, &meter, tasks.iter().map(|task| existing_scores::jobs(run, task)))?;
        run_jobs(run, output, &meter, tasks.iter().map(|task| half_size::jobs(run, output, task)))?;
        let as_first_run = |entry: &Entry| {
            tasks
                .iter()
                .flat_map(|task| task.entries.iter().chain(&task.scores))
                .find(|own| own.name == entry.name)
        };
        let own_models = entries.iter().filter_map(as_first_run).map(Entry::record);
        output.write(&own_models.chain(outside_models).collect::<Vec<_>>())?;
    }
    drop(meter);
    if planner.kept > 0 {
        run.note(format_args!("train: kept {} finished fits and made {made}", planner.kept));
    }
    Ok(())
}

/// Runs each task's jobs, and returns how many fits they made.
fn run_jobs<'a>(
    run: &Run,
    output: &Output,
    meter: &Meter,
    tasks: impl Iterator<Item = Result<Vec<Job<'a>>>> + Send,
) -> Result<usize> {
    let jobs = tasks.flat_map(|jobs| match jobs {
        Ok(jobs) => jobs.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    });
    let (fits, out_of_time) = (AtomicUsize::new(0), Once::new());
    work_through(jobs, |job| {
        let mut job = job?;
        let effort = job.effort;
        progress::checkpoint();
        meter.start(&job.fits[job.fits.len() - 1].0.name);
        if job.may_wait && run.options.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            out_of_time.call_once(|| run.note(format_args!("train: {}", job::OUT_OF_TIME)));
            job.leave_for_later();
        } else {
            fits.fetch_add(job.fits.len(), Ordering::Relaxed);
        }
        job.run(run, output).inspect(|()| meter.advance(effort as f64))
    })?;
    Ok(fits.into_inner())
}

/// The seed of every fit on a split. The task's name stays out of it: renaming a file must change no result.
fn seed_of_split(run: &Folder, scheme: &str, repeat: usize, fold: usize) -> Seed {
    run.seed().child("train").child(scheme).nth(repeat).nth(fold)
}

/// Gives each thread one job at a time, in order, until one fails. A thread that waits within a job
/// or finds none left helps the others with theirs, and never opens a second, which bounds memory.
fn work_through<J>(
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(J) -> Result<()> + Sync,
) -> Result<()> {
    let (jobs, failed) = (Mutex::new(jobs), AtomicBool::new(false));
    let next =
        || jobs.lock().map(|mut jobs| jobs.next()).map_err(|_| Error::failed("planning a task failed"));
    let worker = || {
        while let Some(job) = next()?.filter(|_| !failed.load(Ordering::Relaxed)) {
            work(job).inspect_err(|_| failed.store(true, Ordering::Relaxed))?;
        }
        Ok(())
    };
    rayon::broadcast(|_| worker()).into_iter().collect()
}

/// Whether the time limit kept some fits of the finished stage from starting.
pub fn was_cut_short(run: &Folder) -> Result<bool> {
    Ok(run.read::<Fit>()?.iter().any(|fit| fit.reason.as_deref() == Some(job::OUT_OF_TIME)))
}

/// Fails if models were asked for beside the baseline and none of them could be fitted.
pub fn require_a_fit(run: &Folder) -> Result<()> {
    let (fits, models) = (run.read::<Fit>()?, run.read::<Model>()?);
    let baseline = models.iter().find(|model| model.is_baseline()).map(|model| &model.model);
    let mut fits = fits.iter().filter(|fit| Some(&fit.model) != baseline).peekable();
    match fits.peek().copied() {
        Some(Fit { model, reason, .. }) if !fits.any(Fit::has_predictions) => Err(Error::failed(format!(
            "no model could be fitted; {model}: {}",
            reason.as_deref().unwrap_or_default()
        ))),
        _ => Ok(()),
    }
}
