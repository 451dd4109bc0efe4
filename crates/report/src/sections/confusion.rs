//! Which classes the leading models mistake for which.

use std::collections::HashMap;

use artifact::records::{ClassScore, Confusion};
use error::Result;

use super::Detail;
use crate::document::{Block, Cell, Figure, Section, Table};
use crate::figure::{Matrix, Square};
use crate::results::TaskResults;
use crate::words::count;
use frame::groups::grouped;

/// The most classes for which matrices stand side by side, and for which one is drawn at all.
const FEW_CLASSES: usize = 6;
const MOST_CLASSES: usize = 40;

pub fn section(task: &TaskResults) -> Result<Section> {
    let (confusion, ranking, classes) = (task.read::<Confusion>()?, task.ranking()?, &task.task.classes);
    let shown = if classes.len() <= FEW_CLASSES { task.results.detail.leaders() } else { 1 };
    let cells = |model: &String| confusion.iter().filter(|cell| cell.model == *model).collect::<Vec<_>>();
    let leaders: Vec<_> = ranking.iter().take(shown).map(cells).filter(|cells| !cells.is_empty()).collect();

    let mut section = Section::new("Confusion");
    let Some(best) = leaders.first() else { return Ok(section) };
    if classes.len() <= MOST_CLASSES {
        section.add(leaders.iter().map(|cells| matrix(classes, cells)).collect::<Vec<_>>());
    } else {
        section.add(commonest_mistakes(best));
    }
    if task.results.detail == Detail::Full {
        section.add(by_class(task, &best[0].model)?);
    }
    Ok(section)
}

fn matrix(classes: &[String], cells: &[&Confusion]) -> Figure {
    let places: HashMap<_, usize> = classes.iter().zip(0..).collect();
    let k = classes.len();
    let mut counts = vec![0; k * k];
    for cell in cells {
        if let (Some(row), Some(column)) = (places.get(&cell.truth), places.get(&cell.predicted)) {
            counts[row * k + column] = cell.count;
        }
    }
    let totals: Vec<usize> = counts.chunks(k).map(|row| row.iter().sum()).collect();
    let square = |(place, &n): (usize, &usize)| Square {
        row: place / k,
        column: place % k,
        // Among many classes mistakes are spread thin, and the root keeps them visible.
        shade: (n as f64 / totals[place / k].max(1) as f64).powf(if k <= FEW_CLASSES { 1.0 } else { 0.5 }),
        text: if n > 0 || k <= FEW_CLASSES { count(n) } else { String::new() },
    };
    let names: Vec<_> = classes.iter().map(String::as_str).collect();
    let squares = counts.iter().enumerate().map(square).collect();
    let matrix = Matrix {
        rows: names.clone(),
        columns: names,
        titles: Some(("True class", "Predicted class")),
        squares,
    };
    let model = &cells[0].model;
    let caption =
        format!("{model}: held-out rows of the first repeat, shaded by their share of the true class.");
    Figure::new(format!("confusion-{model}"), caption, matrix.draw())
}

fn commonest_mistakes(cells: &[&Confusion]) -> Block {
    let mut mistakes: Vec<_> = cells.iter().filter(|cell| cell.truth != cell.predicted).collect();
    mistakes.sort_by_key(|cell| std::cmp::Reverse(cell.count));
    mistakes.truncate(25);
    Table::of(
        "mistakes",
        format!("The commonest mistakes of {}, in the first repeat.", cells[0].model),
        &mistakes,
    )
    .column("True class", |cell| Cell::from(&*cell.truth))
    .column("Predicted class", |cell| Cell::from(&*cell.predicted))
    .column("Rows", |cell| cell.count)
    .into()
}

fn by_class(task: &TaskResults, model: &str) -> Result<Block> {
    let scores = task.read::<ClassScore>()?;
    let mut classes = grouped(scores.iter().filter(|score| score.model == model), |score| &*score.class);
    classes.sort_by_cached_key(|(class, _)| task.task.classes.iter().position(|other| other == class));
    let mut table = Table::of("classes", format!("{model}: each class against the rest."), &classes)
        .column("Class", |(class, _)| *class);
    for metric in ["precision", "recall", "specificity", "f1", "auc", "average-precision"] {
        table = table.column(&task.results.heading(metric), |(_, scores)| {
            let score = scores.iter().find(|score| score.metric == metric);
            score.map(|score| Cell::number(score.value, task.results.style(metric)))
        });
    }
    Ok(if classes.len() <= 10 { table.into() } else { Section::new("Scores by class").with(table).into() })
}
