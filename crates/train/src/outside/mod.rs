//! Outside models: predictions that other programs made on this run's folds.
//!
//! `file` reads them, `folds` checks them against the splits, and `scores` finds out what kind of scores they hold.
//! They are then written as parts like any others, so that evaluate treats them as it does every model.

mod file;
mod folds;
mod scores;

use artifact::records::{Fit, Model, ModelRole, Status, Task};
use artifact::{MAIN, NONE, Output, Part, Predictions, hash};
use error::{Error, Result};
use frame::groups::grouped;

pub use self::file::ReadTable;
use self::file::{PredictionsFile, Submission};
use self::scores::ScoreKind;
use crate::plan::fit_on;
use crate::tasks::TaskSetup;
use crate::{Entry, Run};

/// Nothing is known of an outside model, so it never counts as the simpler one.
const COMPLEXITY: usize = 1000;

/// Checks the pipeline's files of predictions, writes their parts, and returns their models.
pub(crate) fn enter(
    run: &Run,
    output: &Output,
    tasks: &[TaskSetup],
    own: &[Entry],
    read_table: ReadTable,
) -> Result<Vec<Model>> {
    // The train stage runs once more after its shards, and enters them then.
    if run.options.shard.is_some() {
        return Ok(Vec::new());
    }
    let files = run.settings.train.predictions.iter().map(|path| PredictionsFile::read(path, read_table));
    let files = files.collect::<Result<Vec<_>>>()?;
    let submissions = files.iter().map(|file| file.submissions(tasks)).collect::<Result<Vec<_>>>()?;

    let mut models = Vec::new();
    for (name, submissions) in grouped(submissions.iter().flatten(), |submission| submission.model) {
        if own.iter().any(|entry| entry.name == name) {
            return Err(submissions[0].refuse("the run has a model of that name; choose another"));
        }
        // A model with probabilities for one task and margins for another is taken to give margins.
        let mut kind = ScoreKind::Probabilities;
        for (_, of_task) in grouped(&submissions, |submission| &submission.setup.task.task) {
            if let [first, second, ..] = of_task[..] {
                let other = first.file.path.display();
                return Err(
                    second.refuse(format!("{other} has this model too; rename one, or join the files"))
                );
            }
            kind = kind.min(write_part(run, output, of_task[0])?);
        }
        models.push(Model {
            model: name.into(),
            role: ModelRole::Outside,
            family: "outside".into(),
            description: submissions[0].description().unwrap_or("predictions made elsewhere").into(),
            settings: "{}".into(),
            probabilities: kind == ScoreKind::Probabilities,
            calibrated: kind == ScoreKind::Probabilities,
            labels_only: kind == ScoreKind::Absent,
            complexity: COMPLEXITY,
            ..Model::default()
        });
    }
    Ok(models)
}

/// Writes one model's predictions for one task, and returns the kind of their scores.
fn write_part(run: &Run, output: &Output, submission: &Submission) -> Result<ScoreKind> {
    let task = &submission.setup.task;
    let (blocks, kind) = match submission.failure() {
        Some(reason) => (failed(submission, reason), ScoreKind::Probabilities),
        None => predictions(submission, &labels(run, task)?)?,
    };
    let part = Part::new(&task.task, &format!("outside-{}", hash(&submission.model)));
    output.write_part(&part, task, &blocks, &[])?;
    Ok(kind)
}

fn failed(submission: &Submission, reason: &str) -> Vec<Predictions> {
    let splits = submission.setup.splits.iter().filter(|split| split.scheme == MAIN);
    let fits = splits.map(|split| Fit {
        model: submission.model.into(),
        status: Status::Failed,
        reason: Some(reason.into()),
        ..fit_on(split, NONE)
    });
    fits.map(|fit| Predictions { fit, ..Predictions::default() }).collect()
}

fn predictions(submission: &Submission, labels: &[u32]) -> Result<(Vec<Predictions>, ScoreKind)> {
    let folds = folds::match_to_splits(submission)?;
    let answers = scores::Answers::of(submission)?;
    let block = |folds::Fold { split, lines }| {
        let truth: Vec<u32> = split.test.iter().map(|&row| labels[row as usize]).collect();
        submission.check_truth(&lines, &truth)?;
        let (predicted, scores) = answers.on(&lines)?;
        let fit = Fit {
            model: submission.model.into(),
            seconds: submission.seconds(lines[0]),
            test_rows: lines.len(),
            ..fit_on(split, NONE)
        };
        Ok(Predictions { fit, rows: split.test.clone(), truth, predicted, scores })
    };
    Ok((folds.into_iter().map(block).collect::<Result<_>>()?, answers.kind))
}

/// The class of each of the task's rows.
fn labels(run: &Run, task: &Task) -> Result<Vec<u32>> {
    let path = task.features_path();
    let table = run.read_columns(&path, |name| name == task.target)?;
    let codes = table.column(&task.target).and_then(|column| column.values.codes_in(&task.classes));
    codes.ok_or_else(|| Error::damaged(&run.path(&path), "it lacks its target"))
}
