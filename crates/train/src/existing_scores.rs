//! Existing scores as contestants.
//!
//! A score says which rows are the likelier, and often no more. So on each split a logistic regression on the score
//! alone learns its direction and turns it into probabilities. That leaves its ranking of the rows as it is.

use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use artifact::records::{ColumnRole, Fit, Role};
use artifact::{NONE, Part, hash};
use error::Result;
use learn::Dataset;

use crate::job::{Job, LazyDataset, OpenPart, Shared};
use crate::tasks::TaskSetup;
use crate::{Run, TaskData};

/// The jobs of one task's scores. They take no time to speak of, so they are never resumed.
pub(crate) fn jobs<'a>(run: &Run, setup: &'a TaskSetup) -> Result<Vec<Job<'a>>> {
    let (task, mut jobs) = (&setup.task, Vec::new());
    for entry in &setup.scores {
        let column = frame::transform::name_in_run(&entry.name).into();
        let as_predictor =
            ColumnRole { task: task.task.clone(), column, role: Role::Predictor, ..ColumnRole::default() };
        let data = TaskData::load(run, task, &[as_predictor])?;
        let part = Part::new(&task.task, &format!("score-{}", hash(&entry.name)));
        let part =
            Arc::new(OpenPart { part, task, predictors: data.predictors.into(), results: Mutex::default() });
        let dataset = Arc::new(with_log_odds(data.dataset, task.rows));
        let data: Arc<LazyDataset> = Arc::new(LazyLock::new(Box::new(|| dataset)));
        for split in &setup.splits {
            let seed = crate::seed_of_split(run, &split.scheme, split.repeat, split.fold);
            let fit = Fit { model: entry.name.clone(), ..crate::plan::fit_on(split, NONE) };
            let shared = Shared {
                data: Arc::clone(&data),
                split: split.clone(),
                seed,
                diagnosed: false,
                prepared: OnceLock::new(),
            };
            jobs.push(Job {
                fits: vec![(entry, fit)],
                shared: Arc::new(shared),
                part: Arc::clone(&part),
                effort: 0,
                may_wait: false,
            });
        }
    }
    Ok(jobs)
}

/// A score that is a probability in all of the task's own `rows` enters as its log-odds.
fn with_log_odds(mut data: Dataset, rows: usize) -> Dataset {
    const NEAREST: f64 = 1e-15;
    let scores = data.features.values.values_mut();
    if scores[..rows].iter().all(|score| score.is_nan() || (*score > 0.0 && *score < 1.0)) {
        for score in scores {
            let probability = score.clamp(NEAREST, 1.0 - NEAREST);
            *score = (probability / (1.0 - probability)).ln();
        }
    }
    data
}
