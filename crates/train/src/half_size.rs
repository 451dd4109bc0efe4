//! Training the leading models again on half of each fold's training rows.
//!
//! The saved model trains on more rows than any fold did. How much a model lost with half of them tells evaluate how
//! much it will gain from the rest. A quarter and an eighth of the rows complete the report's learning curve.

use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use artifact::records::{Fit, ModelRole, Variant};
use artifact::{MAIN, NONE, Output, Part, Record, Split, file_name};
use error::Result;
use frame::groups::{by_key, distinct};
use learn::{Dataset, RowOrder};
use seed::Seed;
use stats::describe::mean;

use crate::job::{Job, LazyDataset, OpenPart, Shared};
use crate::tasks::TaskSetup;
use crate::{Entry, Run, TaskData};

/// This many repeats are enough to keep the noise of the halves small beside that of the score.
const MAX_REPEATS: usize = 3;
/// So are the first folds of a tall table, once they have tested this many rows.
const ENOUGH_PREDICTIONS: usize = 20_000;
/// With more folds than this, each trains on so nearly all rows that there is nothing to allow for.
const MAX_FOLDS: usize = 20;

/// The jobs of one task, whose other fits are all finished.
pub(crate) fn jobs<'a>(run: &Run, output: &Output, setup: &'a TaskSetup) -> Result<Vec<Job<'a>>> {
    let (task, leaders) = (&setup.task, leaders(run, output, setup)?);
    if leaders.is_empty() || setup.main_splits().any(|split| split.fold >= MAX_FOLDS) {
        return Ok(Vec::new());
    }
    let data = TaskData::load(run, task, &setup.roles)?;
    // A collection's rows are sampled, and more of the past need not help with the future.
    if data.sampled.is_some() || matches!(data.dataset.resampling.order, RowOrder::Time { .. }) {
        return Ok(Vec::new());
    }
    let predictors = data.predictors.into();
    let part =
        Arc::new(OpenPart { part: Part::half_size(&task.task), task, predictors, results: Mutex::default() });
    let dataset = Arc::new(data.dataset);
    let unchanged = Arc::clone(&dataset);
    let lazy: Arc<LazyDataset> = Arc::new(LazyLock::new(Box::new(|| unchanged)));

    let mut jobs = Vec::new();
    let mut predictions = 0;
    for split in setup.main_splits().filter(|split| split.repeat < MAX_REPEATS) {
        if predictions >= ENOUGH_PREDICTIONS {
            break;
        }
        predictions += split.test.len();
        let seed = crate::seed_of_split(run, MAIN, split.repeat, split.fold);
        let Some(half) = halved(split, &dataset, seed.child("half")) else { return Ok(Vec::new()) };
        // The smaller sizes are only for the learning curve, which is not worth a search.
        let smaller = std::iter::successors(Some(half), |larger| {
            halved(larger, &dataset, seed.child("smaller").nth(larger.unused.len()))
        });
        let sizes: Vec<_> = Variant::HALVINGS.iter().map(|(variant, _)| *variant).zip(smaller).collect();
        let fits = leaders
            .iter()
            .flat_map(|&entry| sizes.iter().map(move |(variant, split)| (entry, *variant, split.clone())));
        for (entry, variant, split) in
            fits.filter(|(entry, variant, _)| *variant == NONE || !entry.model.is_tuned())
        {
            let fit = Fit { model: entry.name.clone(), ..crate::plan::fit_on(&split, variant) };
            let shared =
                Shared { data: Arc::clone(&lazy), split, seed, diagnosed: false, prepared: OnceLock::new() };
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

/// The best single model by the task's default metric, and the best by log loss. One of them is nearly always the
/// winner or like it, whichever metric evaluate is given.
fn leaders<'a>(run: &Run, output: &Output, setup: &'a TaskSetup) -> Result<Vec<&'a Entry>> {
    let (entries, mut fits) = (&setup.entries, Vec::new());
    for path in output.kept(&format!("{}/{}", Fit::PATH, file_name(&setup.task.task))) {
        fits.extend(run.read_from::<Fit>(&path)?);
    }
    fits.retain(|fit| fit.scheme == MAIN && fit.variant == NONE);
    fits.sort_by(|a, b| a.address().cmp(&b.address()));
    let by_model = by_key(&fits, |fit| fit.model.as_str());
    let is_single = |entry: &Entry| entry.role == ModelRole::Contestant && entry.model.learners().len() == 1;
    let best_by = |signed_score: fn(&Fit) -> Option<f64>| {
        let mean_score = |(index, entry): (usize, &Entry)| {
            let fits = by_model
                .get(entry.name.as_str())
                .filter(|fits| fits.iter().all(|fit| fit.has_predictions()))?;
            let scores: Vec<f64> = fits.iter().filter_map(|fit| signed_score(fit)).collect();
            (is_single(entry) && !scores.is_empty()).then(|| (mean(&scores), index))
        };
        let scores = entries.iter().enumerate().filter_map(mean_score);
        scores.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
    };
    let by_log_loss = best_by(|fit| fit.log_loss.map(|loss| -loss));
    // Among calibrated models, the best by log loss is like the best by any metric.
    let is_calibrated = |entry: &Entry| entry.model.as_calibrated().is_some();
    let all_calibrated = entries.iter().filter(|entry| is_single(entry)).all(is_calibrated);
    let best = [best_by(|fit| fit.score).filter(|_| !all_calibrated), by_log_loss];
    Ok(distinct(best.into_iter().flatten()).into_iter().map(|index| &entries[index]).collect())
}

/// The split with half of its training rows, or of its subjects, left unused. None if they cannot be halved.
fn halved(split: &Split, data: &Dataset, seed: Seed) -> Option<Split> {
    let train = split.train(data.labels.len());
    let labels: Vec<u32> = train.iter().map(|&row| data.labels[row as usize]).collect();
    let left_out = data.resampling.take_rows(&train).holdout(&labels, 0.5, seed)?.test;
    let unused = split.unused.iter().copied().chain(left_out.into_iter().map(|index| train[index as usize]));
    Some(Split { unused: unused.collect(), ..split.clone() })
}
