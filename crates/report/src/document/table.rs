//! A table of typed cells, built a column at a time from a list of records.

use super::Block;
use crate::words::{Interval, P, Style, clipped, count};

/// Nobody reads further, and the Parquet files hold the rest.
const MAX_ROWS: usize = 200;
const LONGEST_TEXT: usize = 300;

#[derive(Clone)]
pub struct Table {
    /// The stem of its files. Empty for a table that has none.
    pub name: String,
    pub caption: String,
    pub columns: Vec<Column>,
    pub notes: Vec<String>,
    /// Whether each row is highlighted.
    pub marked: Vec<bool>,
    /// What is true of the highlighted rows. Each format says how it shows them.
    pub marked_rows: Option<String>,
}

#[derive(Clone)]
pub struct Column {
    /// A heading over this column and its neighbours of the same group, or empty.
    pub group: String,
    pub label: String,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub value: Value,
    pub tone: Tone,
    /// Points to a note under the table.
    pub mark: String,
}

#[derive(Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Empty,
    Text(String),
    Number(f64, Style),
    P(P),
    /// The page also draws it, with a dot at `centre`, if it has one.
    Interval {
        low: f64,
        centre: Option<f64>,
        high: f64,
        style: Style,
    },
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tone {
    #[default]
    Plain,
    Strong,
    Muted,
    Flagged,
}

pub struct Builder<'a, T> {
    rows: &'a [T],
    table: Table,
}

impl Table {
    /// Starts a table with a row for each of `rows`.
    pub fn of<T>(name: impl Into<String>, caption: impl Into<String>, rows: &[T]) -> Builder<'_, T> {
        let shown = &rows[..rows.len().min(MAX_ROWS)];
        let mut notes = Vec::new();
        if shown.len() < rows.len() {
            let all = count(rows.len());
            notes.push(format!("The first {MAX_ROWS} of {all} rows; the run's Parquet files hold them all."));
        }
        let (name, caption) = (name.into(), clipped(&caption.into(), 2 * LONGEST_TEXT));
        let table = Self {
            name,
            caption,
            columns: Vec::new(),
            notes,
            marked: vec![false; shown.len()],
            marked_rows: None,
        };
        Builder { rows: shown, table }
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = (&Column, &Cell)>> {
        (0..self.marked.len()).map(|row| self.columns.iter().map(move |column| (column, &column.cells[row])))
    }

    /// The notes, after one on the highlighted rows, which the format knows as `rows`.
    pub(super) fn notes_with_key(&self, rows: &str) -> Vec<String> {
        self.marked_rows
            .iter()
            .map(|words| format!("{rows} {words}."))
            .chain(self.notes.iter().cloned())
            .collect()
    }

    /// The index of the column that names the rows.
    pub(super) fn name_column(&self) -> usize {
        self.columns.iter().take(2).position(Column::is_text).unwrap_or(0)
    }

    /// The table for a format that has no shading: each highlighted row gets a star after its name.
    pub(super) fn starred(&self) -> Self {
        let mut table =
            Self { notes: self.notes_with_key("Rows marked *"), marked_rows: None, ..self.clone() };
        let names =
            table.columns.get_mut(self.name_column()).into_iter().flat_map(|column| &mut column.cells);
        for (cell, _) in
            names.zip(&self.marked).filter(|(_, is_marked)| **is_marked && self.marked_rows.is_some())
        {
            cell.mark.push('*');
        }
        table
    }

    /// The upper headings and how many columns each spans. None if no column has one.
    pub(super) fn groups(&self) -> Vec<(&str, usize)> {
        let runs = self.columns.chunk_by(|a, b| a.group == b.group);
        let groups: Vec<_> = runs.map(|run| (run[0].group.as_str(), run.len())).collect();
        if groups.iter().all(|(group, _)| group.is_empty()) { Vec::new() } else { groups }
    }
}

impl<T> Builder<'_, T> {
    /// Adds a column, unless all its cells are empty.
    pub fn column<C: Into<Cell>>(self, label: &str, cell: impl Fn(&T) -> C) -> Self {
        self.column_under("", label, cell)
    }

    pub fn column_under<C: Into<Cell>>(mut self, group: &str, label: &str, cell: impl Fn(&T) -> C) -> Self {
        let cells: Vec<Cell> = self.rows.iter().map(|row| cell(row).into()).collect();
        if cells.iter().any(|cell| cell.value != Value::Empty || !cell.mark.is_empty()) {
            let (group, label) = (clipped(group, LONGEST_TEXT), clipped(label, LONGEST_TEXT));
            self.table.columns.push(Column { group, label, cells });
        }
        self
    }

    pub fn marking(mut self, is_marked: impl Fn(&T) -> bool) -> Self {
        self.table.marked = self.rows.iter().map(is_marked).collect();
        self
    }

    /// Says what is true of the highlighted rows, in words that follow "Shaded rows".
    pub fn marked_rows(mut self, words: impl Into<String>) -> Self {
        self.table.marked_rows = self.table.marked.contains(&true).then(|| words.into());
        self
    }

    /// Adds a column of estimates under a heading, and one of their intervals.
    pub fn estimates(
        self,
        heading: &str,
        interval: &str,
        style: impl Fn(&T) -> Style,
        estimate: impl Fn(&T) -> Interval,
    ) -> Self {
        self.column_under(heading, "Estimate", |row| Cell::number(estimate(row).value, style(row)))
            .column_under(heading, interval, |row| Cell::range(estimate(row), style(row)))
    }

    pub fn notes(mut self, notes: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.table.notes.extend(notes.into_iter().map(|note| clipped(note.as_ref(), 3 * LONGEST_TEXT)));
        self
    }
}

impl<T> From<Builder<'_, T>> for Block {
    fn from(builder: Builder<'_, T>) -> Self {
        Self::Table(builder.table)
    }
}

impl Column {
    pub(super) fn is_text(&self) -> bool {
        self.cells.iter().any(|cell| matches!(cell.value, Value::Text(_)))
    }

    /// Whether its text is long enough to need several lines.
    pub(super) fn is_prose(&self) -> bool {
        self.cells.iter().any(|cell| matches!(&cell.value, Value::Text(text) if text.trim_start().len() > 44))
    }

    pub(super) fn is_interval(&self) -> bool {
        self.cells.iter().any(|cell| matches!(cell.value, Value::Interval { .. }))
    }

    /// Its heading in a format with one row of headings.
    pub(super) fn heading(&self) -> String {
        if self.group.is_empty() { self.label.clone() } else { format!("{}: {}", self.group, self.label) }
    }
}

impl Cell {
    pub fn number(value: impl Into<Option<f64>>, style: Style) -> Self {
        value.into().filter(|value| !value.is_nan()).map(|value| Value::Number(value, style)).into()
    }

    pub fn interval(centre: Option<f64>, low: Option<f64>, high: Option<f64>, style: Style) -> Self {
        let interval = |((centre, low), high)| Value::Interval { low, centre: Some(centre), high, style };
        centre.zip(low).zip(high).map(interval).into()
    }

    /// An interval that is only written, for a column whose rows have no common scale.
    pub fn range(Interval { low, high, .. }: Interval, style: Style) -> Self {
        low.zip(high).map(|(low, high)| Value::Interval { low, centre: None, high, style }).into()
    }

    pub fn toned(self, tone: Tone, applies: bool) -> Self {
        if applies { Self { tone, ..self } } else { self }
    }

    pub fn marked(self, mark: impl Into<String>) -> Self {
        Self { mark: mark.into(), ..self }
    }

    pub(super) fn shown(&self) -> String {
        match &self.value {
            Value::Empty if self.mark.is_empty() => String::new(),
            Value::Empty => "–".into(),
            Value::Text(text) => text.clone(),
            Value::Number(value, style) => style.show(*value),
            Value::P(p) => p.show(),
            Value::Interval { low, high, style, .. } => style.range(*low, *high),
        }
    }
}

impl From<Value> for Cell {
    fn from(value: Value) -> Self {
        Self { value, ..Self::default() }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        (!text.is_empty()).then(|| Value::Text(clipped(text, LONGEST_TEXT))).into()
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Value::Number(count as f64, Style::General).into()
    }
}

impl From<bool> for Cell {
    fn from(answer: bool) -> Self {
        if answer { "yes" } else { "no" }.into()
    }
}

impl From<P> for Cell {
    fn from(p: P) -> Self {
        Value::P(p).into()
    }
}

impl<C: Into<Cell>> From<Option<C>> for Cell {
    fn from(cell: Option<C>) -> Self {
        cell.map(Into::into).unwrap_or_default()
    }
}
