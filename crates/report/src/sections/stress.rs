//! How the models bear damage, with their speed, their overfitting and the facts of their families.

use artifact::records::{Diagnosis, Model, Stress};
use error::Result;
use frame::Damage;

use crate::document::{Cell, Figure, Section, Table};
use crate::figure::{Axis, Mark, Pen, Plot, Series};
use crate::results::TaskResults;
use crate::words::{Style, capitalised};
use frame::groups::grouped;

const INTRODUCTION: &str = "Each kind of damage was done to the whole table at three strengths, and the \
    models were trained and scored again on the folds of the first repeat.";

pub fn damage(task: &TaskResults) -> Result<Section> {
    let (rows, ranking) = (task.read::<Stress>()?, task.ranking()?);
    let (label, style) = (task.results.heading(task.metric()), task.results.style(task.metric()));
    let y = Axis::over(&label, rows.iter().filter_map(|row| row.value), style).rounded();
    let score = |model: &String, damage: &str, strength: f64| {
        let row =
            rows.iter().find(|row| row.model == *model && row.damage == damage && row.strength == strength);
        Cell::number(row.and_then(|row| row.value), style)
    };
    let Some(first) = rows.first() else { return Ok(Section::new("")) };
    let caption = format!("{label} without damage, and under the strongest of each kind.");
    let mut table = Table::of("stress", caption, &ranking).column("Model", |model| model.clone());
    table = table.column("Undamaged", |model| score(model, &first.damage, 0.0));

    let mut figures = Vec::new();
    for (name, rows) in grouped(rows.iter(), |row| &*row.damage) {
        let Some(damage) = Damage::named(name) else { continue };
        let [.., strongest] = damage.strengths();
        table = table.column(&capitalised(name), |model| score(model, name, strongest));
        let x = Axis::over(capitalised(damage.unit()), [0.0, strongest], Style::General);
        // The leaders are drawn last, so that they lie on top.
        let mut series: Vec<_> =
            ranking.iter().enumerate().map(|(place, model)| curve(model, place, &rows)).collect();
        series.rotate_left(Pen::SERIES.len().min(ranking.len()));
        let caption = format!("{label} against the {}.", damage.unit());
        figures.push(Figure::new(format!("stress-{name}"), caption, Plot { x, y: y.clone(), series }.draw()));
    }
    Ok(Section::new("Under damage").with(table).with(figures).introduced(INTRODUCTION))
}

fn curve(model: &str, place: usize, rows: &[&Stress]) -> Series {
    let points =
        rows.iter().filter(|row| row.model == model).filter_map(|row| Some((row.strength, row.value?)));
    match Pen::SERIES.get(place) {
        Some(&pen) => Series::new(model, points, pen, Mark::DottedLine),
        None => Series::new("", points, Pen::BACKGROUND, Mark::Line),
    }
}

pub fn diagnoses(task: &TaskResults) -> Result<Section> {
    let diagnoses = task.read::<Diagnosis>()?;
    if diagnoses.is_empty() {
        return Ok(Section::new(""));
    }
    let models = task.results.run.read::<Model>()?;
    let both = |name: String| {
        Some((diagnoses.iter().find(|row| row.model == name)?, models.iter().find(|row| row.model == name)?))
    };
    let rows: Vec<_> = task.ranking()?.into_iter().filter_map(both).collect();
    let splits = task.results.words.diagnosed_on;
    let measured = Table::of("diagnoses", format!("Each model alone, on {splits}."), &rows)
        .column("Model", |(row, _)| row.model.clone())
        .column("Seconds to fit", |(row, _)| Cell::number(row.fit_seconds, Style::General))
        .column("Rows predicted a second", |(row, _)| {
            Cell::number(row.rows_per_second.round(), Style::General)
        })
        .column_under("Accuracy", "Training", |(row, _)| Cell::number(row.training_accuracy, Style::Percent))
        .column_under("Accuracy", "Test", |(row, _)| Cell::number(row.test_accuracy, Style::Percent))
        .column_under("Accuracy", "Gap", |(row, _)| Cell::number(row.gap, Style::Percent));
    let facts = Table::of("model-facts", "What is true of each method on any table.", &rows)
        .column("Model", |(_, model)| model.model.clone())
        .column("Transparency", |(_, model)| model.transparency.clone())
        .column("Could learn incrementally", |(_, model)| if model.incremental { "yes" } else { "no" })
        .column("Settings", |(_, model)| model.parameters.clone())
        .column("Attributes", |(_, model)| model.attributes.clone());
    Ok(Section::new("Speed and overfitting").with(measured).with(facts))
}
