//! How each tuned model's search went.

use artifact::records::Trial;
use artifact::{MAIN, NONE};
use error::Result;

use crate::document::{Cell, Figure, Section, Table};
use crate::figure::{Axis, Mark, Pen, Plot, Series};
use crate::results::TaskResults;
use crate::words::Style;
use frame::groups::grouped;

const INTRODUCTION: &str = "Each split was tuned on folds of its own training rows; these are the searches of \
    the first split. Their errors chose the settings and so are too low. The leaderboard's scores come from \
    rows that no search saw.";

pub fn section(task: &TaskResults) -> Result<Section> {
    let trials = task.read::<Trial>()?;
    let is_first =
        |trial: &&Trial| (&*trial.scheme, &*trial.variant, trial.repeat, trial.fold) == (MAIN, NONE, 0, 0);
    let searches = grouped(trials.iter().filter(is_first), |trial| &*trial.model);
    let figures: Vec<_> = searches.iter().map(|(model, steps)| figure(model, steps)).collect();
    let points: Vec<_> =
        trials.iter().filter(is_first).filter(|trial| trial.chosen || trial.minimum).collect();
    let table = Table::of("tuning", "The settings that each search ended with.", &points)
        .column("Model", |trial| trial.model.clone())
        .column("Point", |trial| match (trial.chosen, trial.minimum) {
            (true, true) => "chosen, and least error",
            (true, false) => "chosen",
            _ => "least error",
        })
        .column("Step", |trial| Cell::number(trial.step as f64, Style::General))
        .column("Inner error", |trial| Cell::number(trial.error, Style::Decimals(4)))
        .column("Settings", |trial| {
            trial.settings.replace(['{', '}', '"'], "").replace(':', " = ").replace(',', ", ")
        })
        .column("Predictors", |trial| trial.predictors.as_ref().map(|names| names.join(", ")));
    Ok(Section::new("Tuning").with(figures).with(table).introduced(INTRODUCTION))
}

fn figure(model: &str, steps: &[&Trial]) -> Figure {
    let points = |error: fn(&Trial) -> Option<f64>| {
        steps.iter().filter_map(move |trial| Some((trial.step as f64, error(trial)?)))
    };
    let (least, estimated) = (points(|trial| trial.least_error), points(|trial| trial.estimated_error));
    let (chosen, minimum) = (
        points(|trial| trial.error.filter(|_| trial.chosen)),
        points(|trial| trial.error.filter(|_| trial.minimum)),
    );
    let errors = least
        .clone()
        .chain(estimated.clone())
        .chain(chosen.clone())
        .chain(minimum.clone())
        .map(|(_, error)| error);
    let y = Axis::over("Inner error", errors, Style::General).rounded();
    let mut series = vec![Series::new("least so far", least, Pen::SERIES[0], Mark::Line)];
    series.push(Series::new("estimated at the best point", estimated, Pen::SERIES[1], Mark::Line));
    series.push(Series::new("least error", minimum, Pen { width: 4.5, ..Pen::SERIES[2] }, Mark::Dots));
    // The first is drawn on top, and the two are often the same point.
    series.insert(0, Series::new("chosen", chosen, Pen::SERIES[3], Mark::Dots));
    let plot = Plot { x: Axis::over("Step", [0.0, steps.len() as f64], Style::General), y, series };
    Figure::new(format!("tuning-{model}"), format!("The error against the step, for {model}."), plot.draw())
}
