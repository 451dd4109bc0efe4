//! The leader's scores within the rows that share a value of a column, and on each subject.

use artifact::privacy::MIN_PEOPLE;
use artifact::records::{Subgroup, SubjectScore};
use error::Result;
use frame::groups::{distinct, grouped};

use crate::document::{Block, Cell, Figure, Section, Table};
use crate::figure;
use crate::results::{TaskResults, TestRows};
use crate::words::{Interval, counted};

pub fn section(task: &TaskResults) -> Result<Section> {
    Ok(on(task, TestRows::HeldOut)?.with(subjects(task)?))
}

pub fn on(task: &TaskResults, tested: TestRows) -> Result<Section> {
    let (subgroups, mut section) = (task.read_on::<Subgroup>(tested)?, Section::new("Subgroups"));
    let Some(best) = task.ranking()?.into_iter().next() else { return Ok(section) };
    for (column, scores) in grouped(subgroups.iter(), |row| &*row.column) {
        let (shown, withheld): (Vec<_>, Vec<_>) =
            grouped(scores, |row| &*row.level).into_iter().partition(|(_, scores)| !scores[0].withheld);
        let note = (!withheld.is_empty()).then(|| {
            format!(
                "Left out, since each could point to fewer than {MIN_PEOPLE} people: {} of {column}.",
                counted(withheld.len(), "subgroup")
            )
        });
        match shown.is_empty() {
            true => section.add(Block::Note(note.unwrap_or_default())),
            false => section.add(table(task, &best, &shown, tested, note)),
        }
    }
    Ok(section)
}

/// `levels` holds each subgroup of one column, with all its scores.
fn table(
    task: &TaskResults,
    model: &str,
    levels: &[(&str, Vec<&Subgroup>)],
    tested: TestRows,
    note: Option<String>,
) -> Block {
    let (results, column) = (task.results, &levels[0].1[0].column);
    let score = |scores: &[&Subgroup], model: &str, metric: &str| {
        let found = scores.iter().find(|row| row.model == model && row.metric == metric);
        found.map(|row| Interval::new(row.value, row.low, row.high)).unwrap_or_default()
    };
    let mut table = Table::of(
        format!("subgroups-{column}"),
        format!("{model} on {}, by {column}.", tested.name()),
        levels,
    )
    .column(column, |(level, _)| *level)
    .column("Rows", |(_, scores)| scores[0].rows)
    .column("Positive", |(_, scores)| scores[0].positives);
    let others: &[_] = if task.task.positive.is_some() {
        &["sensitivity", "specificity", "auc"]
    } else {
        &["balanced-accuracy"]
    };
    for metric in distinct([&[task.metric()], others].concat()) {
        let (heading, style) = (results.heading(metric), results.style(metric));
        // Where one class has only a few people in a subgroup, its rates would tell how each of them fared.
        let estimate = |scores: &[&Subgroup]| match task.task.positive.is_some()
            && scores[0].positives.is_none()
            && metric != "accuracy"
        {
            true => Interval::default(),
            false => score(scores, model, metric),
        };
        table = table.estimates(&heading, &results.interval(), |_| style, |(_, scores)| estimate(scores));
        if metric == task.metric() && metric != "auc" {
            let guessing = |scores: &[&Subgroup]| {
                score(scores, &results.baseline, metric)
                    .value
                    .filter(|_| task.task.positive.is_none() || scores[0].positives.is_some())
            };
            table =
                table.column_under(&heading, "Guessing", |(_, scores)| Cell::number(guessing(scores), style));
        }
    }
    let has_blanks =
        task.task.positive.is_some() && levels.iter().any(|(_, scores)| scores[0].positives.is_none());
    table
        .notes((task.metric() != "auc").then_some("Guessing is the baseline's score on the same rows. Where one class fills a subgroup, a high score says little."))
        .notes(has_blanks.then(|| format!("A row is left blank where a class has fewer than {MIN_PEOPLE} people in it.")))
        .notes(note)
        .into()
}

fn subjects(task: &TaskResults) -> Result<Vec<Figure>> {
    let scores = task.read::<SubjectScore>()?;
    let draw = |(column, scores): (&str, Vec<&SubjectScore>)| {
        let SubjectScore { model, metric, .. } = scores[0];
        let (heading, style) = (task.results.heading(metric), task.results.style(metric));
        let values: Vec<f64> = scores.iter().map(|score| score.value).collect();
        let (least, greatest) = figure::extent(values.iter().copied());
        let caption = format!(
            "{heading} of {model} on the held-out rows of each {column}: {} from {}. The dashed line is the score on all rows.",
            counted(values.len(), "unnamed point"),
            style.range(least, greatest)
        );
        let overall = task.score(TestRows::HeldOut, model, metric)?.value;
        Ok(Figure::new(
            format!("subjects-{column}"),
            caption,
            figure::strip(&values, &heading, style, overall),
        ))
    };
    grouped(scores.iter(), |score| &*score.column).into_iter().map(draw).collect()
}
