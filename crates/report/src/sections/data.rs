//! The rows and columns that were used, and those that were left out.

use artifact::records::{ColumnRole, Descriptive, ReadingNote, Task};
use error::Result;

use crate::document::{Block, Cell, Section, Table};
use crate::results::TaskResults;
use crate::words::{Style, count, counted, listed, stopped};
use artifact::MIN_GROUP_ROWS;

pub fn section(task: &TaskResults) -> Result<Section> {
    let (columns, descriptives) = (task.read::<ColumnRole>()?, task.read::<Descriptive>()?);
    let others: Vec<_> = columns
        .iter()
        .filter(|column| !column.is_predictor() && column.role != artifact::records::Role::Target)
        .collect();
    let set_aside = Table::of("columns", "Columns that are not predictors.", &others)
        .column("Column", |row| Cell::from(&*row.column))
        .column("Role", |row| Cell::from(row.role.word()))
        .column("Kind", |row| Cell::from(row.kind.word()))
        .column("Reason", |row| Cell::from(&*row.reason));
    // The notes themselves may quote a row.
    let reading = match task.read::<ReadingNote>()?.len() {
        0 => String::new(),
        notes => format!("gen/notes.parquet lists {} made in reading the file.", counted(notes, "choice")),
    };
    let names_subjects = |row: &&Descriptive| task.task.group.as_ref() == Some(&row.column);
    let (levels, numbers): (Vec<_>, Vec<_>) =
        descriptives.iter().filter(|row| !names_subjects(row)).partition(|row| row.level.is_some());
    Ok(Section::new("Data")
        .with(Block::Paragraph(rows(task.task)))
        .with(Block::Note(reading))
        .with(set_aside)
        .with(Section::new("Numeric columns").with(summaries(&numbers)))
        .with(Section::new("Classes and categories").with(counts(&levels))))
}

fn rows(task: &Task) -> String {
    let subjects = task.group.as_ref().zip(task.groups);
    let sentences = [
        Some(format!(
            "{} with {} and {} of {}: {}.",
            counted(task.rows, if task.synthetic { "synthetic row" } else { "row" }),
            counted(task.predictors, "predictor"),
            counted(task.classes.len(), "class"),
            task.target,
            listed(&task.classes)
        )),
        task.positive.as_ref().map(|class| format!("The positive class is {class}.")),
        subjects
            .map(|(column, n)| format!("The rows come from {}, named by {column}.", counted(n, "subject"))),
        Some(match task.unlabelled_rows {
            0 => "Every row has a label.".into(),
            n => format!("Rows left out for want of a label: {}.", count(n)),
        }),
        (task.external_rows > 0)
            .then(|| format!("The external table has {}.", counted(task.external_rows, "row"))),
        task.credit.as_ref().map(|credit| format!("Source: {}", stopped(credit))),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn summaries(rows: &[&Descriptive]) -> Block {
    let (shown, note) = large_enough(rows.iter().copied().filter(|row| row.mean.is_some()));
    let number = |value: Option<f64>| Cell::number(value, Style::General);
    Table::of("numbers", "Summaries of the numeric columns.", &shown)
        .column("Column", |row| Cell::from(&*row.column))
        .column("Stratum", |row| Cell::from(row.stratum.as_deref()))
        .column("n", |row| row.n)
        .column("Missing", |row| row.missing)
        .column("Mean", |row| number(row.mean))
        .column("SD", |row| number(row.sd))
        .column("Lower quartile", |row| number(row.q1))
        .column("Median", |row| number(row.median))
        .column("Upper quartile", |row| number(row.q3))
        .notes(note)
        .into()
}

fn counts(rows: &[&Descriptive]) -> Block {
    let (shown, note) = large_enough(rows.iter().copied());
    Table::of("levels", "Rows at each common level.", &shown)
        .column("Column", |row| Cell::from(&*row.column))
        .column("Stratum", |row| Cell::from(row.stratum.as_deref()))
        .column("Level", |row| Cell::from(row.level.as_deref()))
        .column("Rows", |row| row.n)
        .column("Missing in the column", |row| row.missing)
        .notes(note)
        .into()
}

/// The lines that describe enough rows to hide each one, and a note on the others.
fn large_enough<'a>(rows: impl Iterator<Item = &'a Descriptive>) -> (Vec<&'a Descriptive>, Option<String>) {
    let (shown, hidden): (Vec<_>, Vec<_>) = rows.partition(|row| row.n >= MIN_GROUP_ROWS);
    let note =
        format!("Left out, with fewer than {MIN_GROUP_ROWS} rows each: {}.", counted(hidden.len(), "line"));
    (shown, (!hidden.is_empty()).then_some(note))
}
