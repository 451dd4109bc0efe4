//! Scores against a quantity that the simulator varies between tasks.

use artifact::records::{Diagnosis, Standing, SweepPoint, Truth};
use error::{Error, Result};

use crate::Run;
use crate::document::{Cell, Figure, Section, Table};
use crate::figure::{Axis, Mark, Pen, Plot, Series};
use crate::results::Results;
use crate::words::{Style, capitalised};
use frame::groups::{distinct, grouped};
use pipeline::Report;

pub fn figures(results: &Results) -> Result<Section> {
    let Some(quantity) = &results.run.settings.report.sweep else { return Ok(Section::new("")) };
    let (points, baseline) = (points(results)?, &*results.baseline);
    let metric = results.verdicts.first().map_or("", |verdict| &verdict.metric);
    let (label, style) = (results.heading(metric), results.style(metric));
    let x = Axis::over(capitalised(quantity), points.iter().map(|point| point.at), Style::General).rounded();
    let y = Axis::over(
        &label,
        points.iter().flat_map(|point| point.training.into_iter().chain([point.score])),
        style,
    )
    .rounded();
    let models =
        distinct(points.iter().filter_map(|point| point.model.as_deref()).filter(|model| *model != baseline));
    let averaged = if points.iter().any(|point| point.tasks > 1) {
        ", averaged over the tasks at each value"
    } else {
        ""
    };

    let mut figures = Vec::new();
    let mut tables = Section::new("The same as tables");
    for (series, points) in grouped(&points, |point| &*point.series) {
        let (name, tasks) = match series {
            "" => ("sweep".into(), String::new()),
            _ => (format!("sweep-{series}"), format!(" on the {series} tasks")),
        };
        let caption = format!("{label} against {quantity}{tasks}{averaged}.");
        let lines = grouped(points.iter().copied(), |point| point.model.as_deref());
        let plot = Plot {
            x: x.clone(),
            y: y.clone(),
            series: lines.iter().map(|line| drawn(line, &models, baseline)).collect(),
        };
        figures.push(Figure::new(&name, &caption, plot.draw()));

        let training =
            lines.iter().filter(|(model, _)| *model != Some(baseline)).filter_map(|(model, points)| {
                let (scored, fitted) = (
                    drawn(&(*model, points.clone()), &models, baseline),
                    points.iter().map(|point| Some((point.at, point.training?))),
                );
                let fitted =
                    Series::new("training rows", fitted.collect::<Option<Vec<_>>>()?, Pen::BOLD, Mark::Line);
                let chance = lines
                    .iter()
                    .filter(|(model, _)| *model == Some(baseline))
                    .map(|line| drawn(line, &models, baseline));
                let plot =
                    Plot { x: x.clone(), y: y.clone(), series: chance.chain([fitted, scored]).collect() };
                let caption =
                    format!("{}{tasks}: accuracy on its training rows and on held-out rows.", (*model)?);
                Some(Figure::new(format!("{name}-{}", (*model)?), caption, plot.draw()))
            });
        figures.extend(training);

        let mut table =
            Table::of(name + "-scores", caption, &lines).column("Model", |line| line.0.unwrap_or("ceiling"));
        for at in distinct(points.iter().map(|point| point.at.to_bits())).into_iter().map(f64::from_bits) {
            table = table.column_under(&capitalised(quantity), &Style::General.show(at), |(_, points)| {
                points.iter().find(|point| point.at == at).map(|point| Cell::number(point.score, style))
            });
        }
        tables.add(table);
    }
    Ok(Section::new(format!("{label} against {quantity}")).with(figures).with(tables))
}

/// A model keeps its pen from figure to figure. Those beyond the palette are grey and unnamed.
fn drawn((model, points): &(Option<&str>, Vec<&SweepPoint>), models: &[&str], baseline: &str) -> Series {
    let points = points.iter().map(|point| (point.at, point.score));
    let Some(model) = *model else {
        return Series::new("ceiling", points, Pen { width: 1.2, ..Pen::BOLD }, Mark::Line);
    };
    match models.iter().zip(Pen::SERIES).find(|(other, _)| **other == model) {
        Some((_, pen)) => Series::new(model, points, pen, Mark::DottedLine),
        None if model == baseline => Series::new("guessing", points, Pen::REFERENCE, Mark::Line),
        None => Series::new("", points, Pen::BACKGROUND, Mark::Line),
    }
}

/// Refuses a sweep over a quantity that no task of some series has. Only gen need have finished.
pub fn check(run: &Run) -> Result<()> {
    let Report { sweep: Some(quantity), series, .. } = &run.settings.report else { return Ok(()) };
    let is_task = |name: &str| run.settings.tasks.iter().any(|task| task.name == name);
    let mut truths = run.read::<Truth>()?;
    truths.retain(|truth| truth.quantity == *quantity && is_task(&truth.task));
    let is_empty = |series: &&String| !truths.iter().any(|truth| truth.task.contains(*series));
    let named = match series.iter().find(is_empty) {
        _ if truths.is_empty() => String::new(),
        Some(series) => format!(" whose name holds `{series}`"),
        None => return Ok(()),
    };
    Err(Error::input(format!(
        "no task{named} has a `{quantity}` in gen/truths.parquet; change `sweep` or `series` under [report]"
    )))
}

/// Each series' points, in order of the quantity.
pub fn points(results: &Results) -> Result<Vec<SweepPoint>> {
    let report = &results.run.settings.report;
    let Some(quantity) = &report.sweep else { return Ok(Vec::new()) };
    let (mut points, all_tasks) = (Vec::new(), vec![String::new()]);
    for series in if report.series.is_empty() { &all_tasks } else { &report.series } {
        let before = points.len();
        for task in results.each_task().filter(|task| task.task.task.contains(series)) {
            let Some(at) = task.truth(quantity)? else { continue };
            let score = |row: Standing| Some((Some(row.model), row.value?));
            let scores = task.ceiling()?.map(|ceiling| (None, ceiling)).into_iter();
            let scores = scores.chain(task.standings()?.into_iter().filter_map(score));
            let diagnoses = task.read::<Diagnosis>()?;
            let training = |model: &String| {
                diagnoses.iter().find(|row| row.model == *model && task.metric() == "accuracy")
            };
            points.extend(scores.map(|(model, score)| SweepPoint {
                training: model.as_ref().and_then(training).map(|row| row.training_accuracy),
                series: series.clone(),
                model,
                at,
                score,
                tasks: 1,
            }));
        }
        points[before..].sort_by(|a, b| a.at.total_cmp(&b.at));
    }
    let mean = |(_, alike): (_, Vec<&SweepPoint>)| SweepPoint {
        score: alike.iter().map(|point| point.score).sum::<f64>() / alike.len() as f64,
        training: alike
            .iter()
            .map(|point| point.training)
            .sum::<Option<f64>>()
            .map(|sum| sum / alike.len() as f64),
        tasks: alike.len(),
        ..alike[0].clone()
    };
    Ok(grouped(&points, |point| (&point.series, &point.model, point.at.to_bits()))
        .into_iter()
        .map(mean)
        .collect())
}
