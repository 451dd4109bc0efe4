//! Which classes the leading models mistake for which.

use std::collections::HashMap;

use artifact::records::{ClassScore, Confusion};
use error::Result;

use super::{Detail, decision};
use crate::document::{Block, Cell, Figure, Section, Table};
use crate::figure::{Heatmap, Square};
use crate::results::{TaskResults, TestRows};
use crate::words::{Style, count};
use frame::groups::grouped;

/// The most classes for which matrices stand side by side, and for which one is drawn at all.
const FEW_CLASSES: usize = 6;
const MAX_CLASSES: usize = 40;

pub fn section(task: &TaskResults) -> Result<Section> {
    on(task, TestRows::HeldOut)
}

pub fn on(task: &TaskResults, tested: TestRows) -> Result<Section> {
    let (confusion, ranking, classes) =
        (task.read_on::<Confusion>(tested)?, task.ranking()?, &task.task.classes);
    let shown = if classes.len() <= FEW_CLASSES { task.results.detail.leaders() } else { 1 };
    let cells = |model: &String| confusion.iter().filter(|cell| cell.model == *model).collect::<Vec<_>>();
    let leaders: Vec<_> = ranking.iter().take(shown).map(cells).filter(|cells| !cells.is_empty()).collect();
    let is_mean = confusion.iter().any(|cell| cell.mean != cell.count as f64);
    let rows = format!("{}{}", tested.name(), if is_mean { ", as a mean over the repeats" } else { "" });
    let mut section = Section::new("Confusion");
    let Some(best) = leaders.first() else { return Ok(section) };
    if classes.len() <= MAX_CLASSES {
        section.add(
            leaders
                .iter()
                .map(|cells| {
                    Ok(matrix(classes, cells, &rows, &decision::rule(task, &cells[0].model, tested)?))
                })
                .collect::<Result<Vec<_>>>()?,
        );
    } else {
        section.add(commonest_mistakes(best, &rows));
    }
    if task.results.detail == Detail::Full {
        section.add(by_class(task, &best[0].model, tested)?);
    }
    Ok(section)
}

fn matrix(classes: &[String], cells: &[&Confusion], rows: &str, rule: &str) -> Figure {
    let places: HashMap<_, usize> = classes.iter().zip(0..).collect();
    let k = classes.len();
    let mut counts = vec![0.0; k * k];
    for cell in cells {
        if let (Some(row), Some(column)) = (places.get(&cell.truth), places.get(&cell.predicted)) {
            counts[row * k + column] = cell.mean;
        }
    }
    let totals: Vec<f64> = counts.chunks(k).map(|row| row.iter().sum()).collect();
    let square = |(place, &n): (usize, &f64)| Square {
        row: place / k,
        column: place % k,
        // Among many classes mistakes are spread thin, and the root keeps them visible.
        shade: (n / totals[place / k].max(f64::MIN_POSITIVE)).powf(if k <= FEW_CLASSES { 1.0 } else { 0.5 }),
        text: if n > 0.0 || k <= FEW_CLASSES { mean_count(n) } else { String::new() },
    };
    let names: Vec<_> = classes.iter().map(String::as_str).collect();
    let squares = counts.iter().enumerate().map(square).collect();
    let matrix = Heatmap {
        rows: names.clone(),
        columns: names,
        titles: Some(("True class", "Predicted class")),
        squares,
    };
    let model = &cells[0].model;
    let caption = format!("{model} on {rows}, shaded by the share of the true class. {rule}");
    Figure::new(format!("confusion-{model}"), caption, matrix.draw())
}

fn mean_count(mean: f64) -> String {
    if mean.fract() == 0.0 || mean >= 1000.0 { count(mean.round() as usize) } else { format!("{mean:.1}") }
}

fn commonest_mistakes(cells: &[&Confusion], rows: &str) -> Block {
    let mut mistakes: Vec<_> = cells.iter().filter(|cell| cell.truth != cell.predicted).collect();
    mistakes.sort_by(|a, b| b.mean.total_cmp(&a.mean));
    mistakes.truncate(25);
    Table::of("mistakes", format!("The commonest mistakes of {} on {rows}.", cells[0].model), &mistakes)
        .column("True class", |cell| Cell::from(&*cell.truth))
        .column("Predicted class", |cell| Cell::from(&*cell.predicted))
        .column("Rows", |cell| Cell::number(cell.mean, Style::General))
        .into()
}

fn by_class(task: &TaskResults, model: &str, tested: TestRows) -> Result<Block> {
    let scores = task.read_on::<ClassScore>(tested)?;
    let mut classes = grouped(scores.iter().filter(|score| score.model == model), |score| &*score.class);
    classes.sort_by_cached_key(|(class, _)| task.task.classes.iter().position(|other| other == class));
    let mut table =
        Table::of("classes", format!("{model} on {}: each class against the rest.", tested.name()), &classes)
            .column("Class", |(class, _)| *class);
    for metric in ["precision", "recall", "specificity", "f1", "auc", "average-precision"] {
        table = table.column(&task.results.heading(metric), |(_, scores)| {
            let score = scores.iter().find(|score| score.metric == metric);
            score.map(|score| Cell::number(score.value, task.results.style(metric)))
        });
    }
    Ok(if classes.len() <= 10 { table.into() } else { Section::new("Scores by class").with(table).into() })
}
