//! The rows and columns that were used, and those that were left out.

use artifact::privacy::{MIN_PEOPLE, coarsened};
use artifact::records::{Characteristic, ColumnRole, Descriptive, ReadingNote, Role, Task};
use error::Result;

use crate::document::{Block, Cell, Section, Table};
use crate::results::{TaskResults, TestRows};
use crate::words::{Style, count, counted, listed, stopped};

pub fn section(task: &TaskResults) -> Result<Section> {
    let (columns, descriptives) = (task.read::<ColumnRole>()?, task.read::<Descriptive>()?);
    let characteristics = task.read::<Characteristic>()?;
    let others: Vec<_> =
        columns.iter().filter(|column| !column.is_predictor() && column.role != Role::Target).collect();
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
    let in_table_1 = |row: &&Descriptive| {
        row.stratum.is_none() && characteristics.iter().any(|cell| cell.column.as_ref() == Some(&row.column))
    };
    let (levels, numbers): (Vec<_>, Vec<_>) =
        descriptives.iter().filter(|row| !in_table_1(row)).partition(|row| row.level.is_some());
    Ok(Section::new("Data")
        .with(Block::Paragraph(rows(task.task)))
        .with(flow(task.task, &characteristics))
        .with(by_class(task.task, &characteristics))
        .with(Block::Note(reading))
        .with(set_aside)
        .with(Section::new("Further numeric summaries").with(summaries(&numbers)))
        .with(Section::new("Further counts").with(counts(&levels))))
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
        task.credit.as_ref().map(|credit| format!("Source: {}", stopped(credit))),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn flow(task: &Task, cells: &[Characteristic]) -> Block {
    let mut steps =
        vec![("Read from the file".to_owned(), task.rows + task.unlabelled_rows + task.interpolated_rows)];
    let left_out = [
        ("Left out: no label", task.unlabelled_rows),
        ("Left out: interpolated between others", task.interpolated_rows),
    ];
    steps.extend(
        left_out
            .into_iter()
            .filter(|(_, rows)| *rows > 0)
            .map(|(why, rows)| (format!("{INDENT}{why}"), rows)),
    );
    steps.push(("Analysed".into(), task.rows));
    let classes = cells.iter().filter(|cell| cell.column.is_none());
    steps
        .extend(classes.filter_map(|cell| {
            Some((format!("{INDENT}{} = {}", task.target, cell.class.as_ref()?), cell.n))
        }));
    steps.extend(
        (task.external_rows > 0).then(|| ("External table, with a label".into(), task.external_rows)),
    );
    Table::of("flow", "The flow of rows. No row was left out for a missing predictor.", &steps)
        .column("Step", |(step, _)| step.clone())
        .column("Rows", |(_, rows)| *rows)
        .into()
}

const INDENT: &str = "\u{2003}";

/// A line of a table of characteristics: a column of numbers, or one level of a category.
struct Line<'a> {
    /// Its cell for all of the task's own rows.
    overall: &'a Characteristic,
    /// On a column's first line, the record of the column as a whole.
    column: Option<&'a Characteristic>,
}

impl<'a> Line<'a> {
    fn all(cells: &'a [Characteristic]) -> Vec<Self> {
        let overall: Vec<_> =
            cells.iter().filter(|cell| cell.class.is_none() && cell.column.is_some()).collect();
        let mut lines = Vec::new();
        for of_column in overall.chunk_by(|a, b| a.column == b.column) {
            let mut shown: Vec<_> = of_column
                .iter()
                .copied()
                .filter(|cell| cell.level.is_some() || cell.mean.is_some())
                .collect();
            shown.sort_by_key(|cell| &cell.level);
            // The zeros of an indicator are the rest.
            if let [zero, one] = shown[..]
                && zero.level.as_deref() == Some("0")
                && one.level.as_deref() == Some("1")
                && zero.n + one.n == of_column[0].n
            {
                shown.remove(0);
            }
            lines.extend(
                shown
                    .into_iter()
                    .enumerate()
                    .map(|(index, overall)| Self { overall, column: (index == 0).then_some(of_column[0]) }),
            );
        }
        lines
    }

    fn name(&self) -> String {
        let column = self.overall.column.as_deref().unwrap_or_default();
        self.overall.level.as_ref().map_or_else(|| column.into(), |level| format!("{column} = {level}"))
    }

    fn among<'c>(&self, cells: &'c [Characteristic], class: Option<&String>) -> Option<&'c Characteristic> {
        cells.iter().find(|cell| {
            (&cell.column, &cell.level, cell.class.as_ref())
                == (&self.overall.column, &self.overall.level, class)
        })
    }

    /// `12 (3.4%)`, or `61 (52 to 70)`.
    fn show(&self, cell: Option<&Characteristic>) -> Cell {
        let text = cell.and_then(|cell| match cell.share {
            Some(share) => Some(format!("{} ({})", count(cell.n), Style::Percent.show(share))),
            None => {
                let [q1, median, q3] = quartiles([cell.q1, cell.median, cell.q3], self.overall.sd);
                Some(format!("{} ({})", Style::General.show(median?), Style::General.range(q1?, q3?)))
            }
        });
        text.map_or_else(|| Cell::default().marked("a"), Cell::from)
    }
}

/// Each quartile may be one person's own value.
fn quartiles(values: [Option<f64>; 3], sd: Option<f64>) -> [Option<f64>; 3] {
    let between = values[2].zip(values[0]).map(|(upper, lower)| upper - lower).filter(|spread| *spread > 0.0);
    values.map(|value| Some(coarsened(value?, between.or(sd).unwrap_or(0.0))))
}

fn notes(has_blanks: bool) -> Vec<String> {
    let reading = "Numbers are given as the median (lower to upper quartile), rounded, and levels as rows (share of those with a value).";
    let blanks = format!(
        "(a) None, or withheld because it would single out fewer than {MIN_PEOPLE} people. Rarer levels are not listed."
    );
    std::iter::once(reading.into()).chain(has_blanks.then_some(blanks)).collect()
}

/// A paper's "Table 1".
fn by_class(task: &Task, cells: &[Characteristic]) -> Block {
    let mut lines = Line::all(cells);
    lines.retain(|line| line.overall.column.as_ref() != Some(&task.target));
    let parts: Vec<_> = cells.iter().filter(|cell| cell.column.is_none()).collect();
    let mut table =
        Table::of("table-1", format!("The characteristics of the rows, by {}.", task.target), &lines)
            .column("Characteristic", Line::name);
    for Characteristic { class, n, .. } in &parts {
        let heading = format!("{} (n = {})", class.as_deref().unwrap_or("All"), count(*n));
        let group = if class.is_some() { task.target.as_str() } else { "" };
        table = table.column_under(group, &heading, |line| line.show(line.among(cells, class.as_ref())));
    }
    let has_blanks = lines.iter().any(|line| {
        parts.iter().any(|part| {
            line.among(cells, part.class.as_ref()).is_none_or(|cell| cell.share.or(cell.mean).is_none())
        })
    });
    let table =
        table.column("Missing", |line| line.column.map(|column| column.missing)).notes(notes(has_blanks));
    if lines.len() <= 30 {
        table.into()
    } else {
        Section::new("The characteristics of the rows").with(table).into()
    }
}

/// The task's own rows beside those of the external table.
pub fn both_tables(task: &TaskResults) -> Result<Block> {
    let (own, external) =
        (task.read::<Characteristic>()?, task.read_on::<Characteristic>(TestRows::External)?);
    let lines = if external.is_empty() { Vec::new() } else { Line::all(&own) };
    let difference = |line: &Line| line.among(&external, None)?.standardised_difference;
    let missing = |line: &Line| {
        let column = line.column?;
        external
            .iter()
            .find(|cell| cell.column == column.column && cell.level.is_none())
            .map(|cell| cell.missing)
    };
    let [first, second] = [("Development", task.task.rows), ("External", task.task.external_rows)]
        .map(|(name, rows)| format!("{name} (n = {})", count(rows)));
    Ok(Table::of(
        "characteristics",
        "The rows that the models were developed on, and those of the external table.",
        &lines,
    )
    .marking(|line| difference(line).is_some_and(|difference| difference.abs() > 0.1))
    .marked_rows("differ by more than a tenth of a standard deviation")
    .column("Characteristic", Line::name)
    .column_under(&first, "Summary", |line| line.show(Some(line.overall)))
    .column_under(&first, "Missing", |line| line.column.map(|column| column.missing))
    .column_under(&second, "Summary", |line| line.show(line.among(&external, None)))
    .column_under(&second, "Missing", missing)
    .column("Standardised difference", |line| Cell::number(difference(line), Style::Decimals(2)))
    .notes(notes(lines.iter().any(|line| line.among(&external, None).is_none())))
    .into())
}

fn summaries(rows: &[&Descriptive]) -> Block {
    let shown: Vec<_> = rows.iter().filter(|row| row.mean.is_some()).collect();
    let number = |value: Option<f64>| Cell::number(value, Style::General);
    let quartile =
        |row: &Descriptive, which: usize| number(quartiles([row.q1, row.median, row.q3], row.sd)[which]);
    Table::of("numbers", "Summaries of numeric columns. The quartiles are rounded.", &shown)
        .column("Column", |row| Cell::from(&*row.column))
        .column("Stratum", |row| Cell::from(row.stratum.as_deref()))
        .column("n", |row| row.n)
        .column("Missing", |row| row.missing)
        .column("Mean", |row| number(row.mean))
        .column("SD", |row| number(row.sd))
        .column("Lower quartile", |row| quartile(row, 0))
        .column("Median", |row| quartile(row, 1))
        .column("Upper quartile", |row| quartile(row, 2))
        .into()
}

fn counts(rows: &[&Descriptive]) -> Block {
    Table::of("levels", "Rows at each common level.", rows)
        .column("Column", |row| Cell::from(&*row.column))
        .column("Stratum", |row| Cell::from(row.stratum.as_deref()))
        .column("Level", |row| Cell::from(row.level.as_deref()))
        .column("Rows", |row| row.n)
        .into()
}
