//! A paper's figures beside the run's own.

use crate::Run;
use artifact::records::{Published, PublishedFigure, Task, Trial, Truth};
use error::Result;

use super::flattened::Flattened;
use crate::Results;

/// Finds the run's own value for each figure. `results` and `flattened` have an entry for each of `tasks`.
pub(crate) fn compare(
    run: &Run,
    tasks: &[Task],
    results: &[Results],
    flattened: &[Vec<Flattened>],
) -> Result<Vec<Published>> {
    let figures = run.read::<PublishedFigure>()?;
    if figures.is_empty() {
        return Ok(Vec::new());
    }
    let (truths, trials) = (run.read::<Truth>()?, run.read::<Trial>()?);
    let truth = |task: &str, quantity: &str| {
        truths.iter().find(|truth| truth.task == task && truth.quantity == quantity).map(|truth| truth.value)
    };
    let beside = |figure: PublishedFigure| {
        let own = tasks.iter().position(|task| task.task == figure.task);
        let reproduced = own
            .and_then(|own| measure(&figure, &tasks[own], &results[own], flattened[own].first(), &trials))
            .or_else(|| truth(&figure.task, &figure.quantity));
        let gap =
            figure.published.zip(reproduced).map(|(published, reproduced)| (published - reproduced).abs());
        Published {
            reproduced,
            ceiling: truth(&figure.task, "ceiling").filter(|_| figure.quantity.ends_with("accuracy")),
            // Both figures are short decimals, so a gap of just the tolerance must not fail by rounding.
            agrees: gap.zip(figure.tolerance).map(|(gap, tolerance)| gap <= tolerance + 1e-12),
            tolerance: figure.tolerance,
            table: figure.table,
            task: figure.task,
            model: figure.model,
            quantity: figure.quantity,
            published: figure.published,
            note: figure.note,
        }
    };
    Ok(figures.into_iter().map(beside).collect())
}

fn measure(
    figure: &PublishedFigure,
    task: &Task,
    results: &Results,
    flattened: Option<&Flattened>,
    trials: &[Trial],
) -> Option<f64> {
    let is_model = |model: &String| figure.model.as_ref() == Some(model);
    let count = |truth: bool, predicted: bool| {
        let positive = task.positive.as_ref()?;
        let mut cells = results.confusion.iter().filter(|cell| is_model(&cell.model)).peekable();
        cells.peek()?;
        let cell =
            cells.find(|cell| (&cell.truth == positive, &cell.predicted == positive) == (truth, predicted));
        Some(cell.map_or(0.0, |cell| cell.count as f64))
    };
    let t_test = || flattened?.tested.as_ref().ok();
    match figure.quantity.as_str() {
        "tp" => count(true, true),
        "fn" => count(true, false),
        "fp" => count(false, true),
        "tn" => count(false, false),
        "t" => Some(t_test()?.statistic),
        "p" => Some(t_test()?.p.value()),
        "sd" => Some(flattened?.sd),
        "seconds" => Some(results.leaderboard.iter().find(|standing| is_model(&standing.model))?.seconds),
        "inner-accuracy" => {
            let chosen =
                trials.iter().find(|trial| trial.chosen && trial.task == task.task && is_model(&trial.model));
            Some(1.0 - chosen?.error?)
        }
        metric => {
            match results.scores.iter().find(|score| is_model(&score.model) && score.metric == metric) {
                Some(score) => score.value,
                None => {
                    results
                        .schemes
                        .iter()
                        .find(|score| is_model(&score.model) && score.metric == metric)?
                        .value
                }
            }
        }
    }
}
