//! Running the stages of a pipeline: the one code path behind `compare`, `run` and each stage's command.

use std::path::{Path, PathBuf};
use std::time::Instant;

use artifact::{Options, Output, Run, Shard, StageRun, file_name};
use error::{Error, Result};
use frame::schema::{InputColumn, Usage};
use frame::{Kind, Table};
use pipeline::{EvaluateSettings, Pipeline, Reading, Stage, StageSettings, TrainSettings};
use report::Digest;
use table::{KnownColumn, KnownTable};

use crate::replace::FinishedRun;
use crate::{Bakeoff, Request};

/// The run's name lists at most this many tasks.
const MAX_TASKS_NAMED: usize = 3;

impl Bakeoff {
    /// Runs every stage of a pipeline that was made in code, and leaves it in the run folder as `pipeline.toml`.
    ///
    /// A pipeline without a name is named for its tasks. Tuning is slow, so where it is on, the folds are drawn
    /// once unless the pipeline sets `repeats`.
    pub fn compare(&self, request: Request) -> Result<Run> {
        self.compare_until(request, &Stage::ALL)
    }

    /// Runs [`Self::compare`] as far as the audit and the splits, so that outside models can be fitted on them.
    pub fn prepare(&self, request: Request) -> Result<Run> {
        self.compare_until(request, &[Stage::Gen, Stage::Featurize])
    }

    fn compare_until(&self, mut request: Request, stages: &[Stage]) -> Result<Run> {
        request.attach_pipes();
        let pipeline = &mut request.pipeline;
        pipeline.anchor(Path::new(""));
        pipeline.splits.repeats = pipeline.splits.repeats.or(pipeline.train.tune.then_some(1));
        if pipeline.name.is_empty() {
            pipeline.name = name_for(pipeline);
        }
        self.in_folder(request, None, |run| {
            run.write_pipeline()?;
            execute_all(run, stages)
        })
    }

    /// Runs some stages of a pipeline, skipping those that are up to date. The earlier stages must be finished.
    pub fn run(&self, request: Request, stages: &[Stage]) -> Result<Run> {
        self.in_folder(request, None, |run| execute_all(run, stages))
    }

    /// Does one share of the train stage. Shards may run at once, on any machines that share the folder.
    pub fn train_shard(&self, request: Request, shard: Shard) -> Result<()> {
        self.in_folder(request, Some(shard), |run| run.execute(run_train).map(drop)).map(drop)
    }

    /// Does `work` with the run folder locked. If the input is refused, the folder is left as it was.
    fn in_folder(
        &self,
        request: Request,
        shard: Option<Shard>,
        work: impl FnOnce(&Run) -> Result<()> + Send,
    ) -> Result<Run> {
        let Request { pipeline, folder, force, time_limit, attachments } = request;
        if time_limit.is_some() && shard.is_some() {
            return Err(Error::input(
                "shards must agree on their work, so they take no time limit; leave it out",
            ));
        }
        let deadline = time_limit.and_then(|limit| Instant::now().checked_add(limit));
        let folder = folder.unwrap_or_else(|| Path::new("runs").join(file_name(&pipeline.name)));
        self.work(|| {
            check(&pipeline)?;
            let run = Run::create(
                &folder,
                pipeline,
                attachments,
                Options { force, shard, deadline, ..self.options.clone() },
            )?;
            match work(&run) {
                Ok(()) => self.open(&folder),
                Err(error) if error.is_input() => run.undo().and(Err(error)),
                Err(error) => Err(error),
            }
        })
    }
}

/// The short leaderboard and the verdict of a finished run.
pub fn digest(run: &Run) -> Result<Digest> {
    report::digest(&run.view()).or_else(|error| {
        // Another process may have been waiting to run in the folder, and be replacing its files. Wait for it in turn.
        let locked = Run::create(&run.path(""), run.pipeline.clone(), Vec::new(), run.options.clone());
        report::digest(&locked.map_err(|_| error)?.view())
    })
}

/// The names of a run's own models, which an outside model cannot take.
pub fn model_names(run: &Run) -> Result<Vec<String>> {
    train::model_names(&TrainSettings::of(&run.pipeline))
}

/// Where a finished run's HTML report lies.
pub fn report_path(run: &Run) -> PathBuf {
    run.path(report::PAGE)
}

/// Refuses a wrong name or setting before any stage does work.
pub(crate) fn check(pipeline: &Pipeline) -> Result<()> {
    pipeline.check().map_err(Error::input)?;
    featurize::check(&pipeline.collection)?;
    train::check(&TrainSettings::of(pipeline))?;
    evaluate::check(&EvaluateSettings::of(pipeline))
}

fn name_for(pipeline: &Pipeline) -> String {
    let names: Vec<_> = pipeline.tasks().into_iter().map(|task| task.name).collect();
    if names.len() > MAX_TASKS_NAMED {
        format!("{}-and-{}-more", names[0], names.len() - 1)
    } else {
        names.join("-")
    }
}

fn run_train(run: &StageRun<TrainSettings>, output: &Output) -> Result<()> {
    train::run(run, output, read_predictions)
}

/// Reads a file of outside predictions, with `text_columns` as they were typed.
fn read_predictions(path: &Path, text_columns: &[&str]) -> Result<Table> {
    let as_typed = |name: &&str| KnownColumn {
        input: InputColumn::new(*name, Kind::Category, Usage::Identifier),
        levels: Vec::new(),
    };
    let known = KnownTable { columns: text_columns.iter().map(as_typed).collect(), ..KnownTable::default() };
    let reading = Reading { header: Some(true), ..Reading::default() };
    Ok(table::read_new_rows(path, &reading, &known)?.table)
}

fn execute_all(run: &Run, stages: &[Stage]) -> Result<()> {
    for &stage in stages {
        progress::checkpoint();
        execute(run, stage)?;
    }
    if stages.contains(&Stage::Train) { train::require_a_fit(run) } else { Ok(()) }
}

fn execute(run: &Run, stage: Stage) -> Result<()> {
    if stage > Stage::Train && !run.is_finished(Stage::Train) && run.has_all_shards()? {
        execute(run, Stage::Train)?;
    }
    match stage {
        Stage::Gen => {
            let finished = FinishedRun::at_risk(run);
            run.execute(r#gen::run)?;
            finished.map_or(Ok(()), |finished| finished.require_continued_by(run))
        }
        // The audit's findings hold for a rerun too.
        Stage::Featurize => match run.execute(featurize::run)? {
            true => Ok(()),
            false => featurize::repeat_findings(&run.view()),
        },
        Stage::Train => {
            if run.options.shard.is_none() && run.is_finished(Stage::Train) && train::was_cut_short(run)? {
                run.reopen(Stage::Train)?;
            }
            if run.is_finished(Stage::Featurize) && !run.is_finished(Stage::Train) {
                evaluate::check_data(&run.view())?;
                report::check_data(&run.view())?;
            }
            run.execute(run_train).map(drop)
        }
        Stage::Evaluate => run.execute(evaluate::run).map(drop),
        Stage::Refit => run.execute(train::refit).map(drop),
        Stage::Report => report::check_data(&run.view()).and_then(|()| run.execute(report::run)).map(drop),
    }
}
