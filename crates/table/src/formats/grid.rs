//! A sparse grid of cells, in which the table is still to be found: a sheet, or anything that is transposed.

use std::borrow::Cow;
use std::ops::Range;

use pipeline::Decimal;
use rayon::prelude::*;

use super::cell_type::CellType;
use crate::cells::{Cells, TextCells, trim};
use crate::layout::head::Row;
use crate::layout::{HEAD_ROWS, RowNames, RowStyle, TableLayout};
use crate::missing::Missing;
use crate::note::{Note, excerpt};
use crate::raw::{RawColumn, RawTable};
use crate::request::Request;
use crate::{Result, limits, names};

/// More empty columns than this part a table from a few cells beside it.
const MAX_GAP: usize = 10;

/// A cell that holds something.
#[derive(Clone)]
pub enum GridCell<'a> {
    Number(f64),
    Text(Cow<'a, str>),
}

impl GridCell<'_> {
    /// Spells the cell as a text file would, so that numbers and dates typed as text read like the real ones.
    fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Number(number) => frame::spell::number(*number).into(),
            Self::Text(text) => Cow::Borrowed(text),
        }
    }
}

#[derive(Clone)]
struct FilledCell<'a> {
    row: usize,
    cell: GridCell<'a>,
}

/// Cells of one column that were merged into the first of them.
pub struct MergedRows {
    pub column: usize,
    pub rows: Range<usize>,
}

/// Cells by their row and column, both from 0. Memory follows the filled cells.
#[derive(Default)]
pub struct Grid<'a> {
    /// Each column's cells, from the top down.
    columns: Vec<Vec<FilledCell<'a>>>,
    /// One more than the last row that is filled.
    height: usize,
    /// Whether the cells come from a text file, and so follow its decimal mark.
    is_text: bool,
    /// The decimal mark, if the cells show none.
    default_decimal: Option<Decimal>,
    pub merged: Vec<MergedRows>,
    notes: Vec<Note>,
}

impl<'a> Grid<'a> {
    /// Adds a cell below those that its column has. A blank one is passed over.
    pub fn push(&mut self, row: usize, column: usize, cell: GridCell<'a>) -> Result<()> {
        if matches!(&cell, GridCell::Text(text) if trim(text).is_empty()) {
            return Ok(());
        }
        if column >= self.columns.len() {
            limits::check(column, 0)?;
            self.columns.resize(column + 1, Vec::new());
        }
        if self.columns[column].last().is_some_and(|last| last.row >= row) {
            return Err(format!("its row {} is out of order", row + 1));
        }
        limits::check(row, 0)?;
        self.height = self.height.max(row + 1);
        self.columns[column].push(FilledCell { row, cell });
        Ok(())
    }

    /// Makes a grid of the rows of a text file. Under any titles, all must have the same length.
    pub fn from_text_rows(
        rows: impl Iterator<Item = Row<'a>>,
        default_decimal: Option<Decimal>,
    ) -> Result<Self> {
        let rows: Vec<_> = rows.collect();
        let width = crate::layout::head::mode(rows.iter().map(|row| row.cells.len())).value;
        let header = rows.iter().position(|row| row.filled().count() > 1).unwrap_or(0);
        let mut grid = Self { is_text: true, default_decimal, ..Self::default() };
        for (index, row) in rows.into_iter().enumerate() {
            // R leaves out the name above its row names.
            let shift = usize::from(index == header && row.cells.len() + 1 == width);
            if index >= header && row.cells.len() + shift != width {
                let (line, cells) = (row.number, row.cells.len());
                let noun = if cells == 1 { "cell" } else { "cells" };
                return Err(format!(
                    "line {line} has {cells} {noun} where most have {width}; complete or remove the line"
                ));
            }
            for (column, cell) in row.cells.into_iter().enumerate() {
                grid.push(row.number - 1, column + shift, GridCell::Text(cell))?;
            }
        }
        Ok(grid)
    }

    /// Makes a grid of a table with its names in the first row, and any index in the first column.
    pub fn from_table(mut raw: RawTable) -> Self {
        let height = raw.rows() + 1;
        names::mark_index(&mut raw.columns);
        raw.columns.sort_by_key(|column| column.heading.excluded_as != Some(names::INDEX));
        let entries = |RawColumn { heading, cells }: RawColumn| {
            let cells: Vec<_> = match cells {
                Cells::Numbers(numbers) => numbers.into_iter().map(GridCell::Number).collect(),
                other => {
                    let text = other.into_text();
                    (0..text.codes.len())
                        .map(|row| GridCell::Text(text.cell(row).to_owned().into()))
                        .collect()
                }
            };
            let all = std::iter::once(GridCell::Text(heading.name.into())).chain(cells).enumerate();
            let is_filled = |entry: &FilledCell| match &entry.cell {
                GridCell::Number(number) => !number.is_nan(),
                GridCell::Text(text) => !text.is_empty(),
            };
            all.map(|(row, cell)| FilledCell { row, cell }).filter(is_filled).collect()
        };
        Self {
            columns: raw.columns.into_iter().map(entries).collect(),
            height,
            notes: raw.notes,
            ..Self::default()
        }
    }

    /// Counts the filled cells.
    pub fn filled(&self) -> usize {
        self.columns.iter().map(Vec::len).sum()
    }

    /// Whether some column lacks a cell between its first and the grid's last row, as it would under a merged cell.
    pub fn has_gaps(&self) -> bool {
        self.columns
            .iter()
            .any(|entries| entries.first().is_some_and(|first| first.row + entries.len() < self.height))
    }

    /// Returns the names that the table in this grid has, if there is a table.
    pub fn names(mut self, request: &Request) -> Vec<String> {
        self.prepare(request);
        let layout = self.find_layout(&self.filled_rows(), request);
        layout.into_iter().flat_map(|layout| layout.headings).map(|heading| heading.name).collect()
    }

    /// Finds the table in the grid, which is first transposed if the request says so, and collects its columns.
    pub fn read(mut self, request: &Request) -> Result<RawTable> {
        self.prepare(request);
        let filled_rows = self.filled_rows();
        let mut layout = self.find_layout(&filled_rows, request)?;
        let rows = self.data_rows(filled_rows, &mut layout, request);
        limits::check(rows.len(), self.columns.iter().filter(|entries| !entries.is_empty()).count())?;

        let decimal = request.reading.decimal.or_else(|| layout.decimal_mark());
        let decimal_of_text = decimal.or(request.known.reading.decimal).filter(|_| self.is_text);
        let expected = request.expect(layout.headings.iter())?;
        let collect = |column: usize| {
            let cell_type = CellType::for_column(&layout.headings[column].name, &expected[column], request);
            let cells = (!self.columns[column].is_empty()).then(|| self.cells_in(column, &rows))?;
            let numbers = to_numbers(
                &cells,
                cell_type,
                decimal_of_text.unwrap_or(Decimal::Point),
                expected[column].missing,
            );
            Some(numbers.map_or_else(|| Cells::Text(to_text(&cells)), Cells::Numbers))
        };
        let columns = (0..layout.headings.len()).into_par_iter().map(collect).collect();
        let row_numbers = rows.iter().map(|&row| row as u32 + 1).collect();
        let mut raw = layout.into_table(columns, row_numbers, decimal.or(self.default_decimal));
        raw.notes.splice(0..0, self.notes);
        Ok(raw)
    }

    /// Cuts the grid down to the columns that the table spans, and turns it if it is transposed.
    fn prepare(&mut self, request: &Request) {
        self.crop();
        if request.reading.transpose {
            self.transpose();
        }
    }

    /// Drops the empty columns on both sides, and any few cells that lie far beside the table.
    fn crop(&mut self) {
        let filled: Vec<_> =
            (0..self.columns.len()).filter(|&column| !self.columns[column].is_empty()).collect();
        let tallest = self.columns.iter().map(Vec::len).max().unwrap_or(0);
        let is_substantial = |block: &&[usize]| {
            2 * block.iter().map(|&column| self.columns[column].len()).sum::<usize>() >= tallest
        };
        let blocks: Vec<_> =
            filled.chunk_by(|left, right| right - left <= MAX_GAP + 1).filter(is_substantial).collect();
        let (Some(first), Some(last)) = (blocks.first(), blocks.last()) else { return };
        let span = first[0]..last[last.len() - 1] + 1;
        let mut outside =
            filled.iter().filter(|column| !span.contains(column)).flat_map(|&column| &self.columns[column]);
        if let Some(FilledCell { row, cell }) = outside.next() {
            let (cell, row, others) =
                (excerpt(&cell.text()), row + 1, crate::note::and_more(1 + outside.count()));
            self.notes
                .push(Note::on_table(format!("left out {cell} in row {row}{others}, far beside the table")));
        }
        self.columns.truncate(span.end);
        self.columns.drain(..span.start);
        self.merged.retain(|merged| span.contains(&merged.column));
        self.merged.iter_mut().for_each(|merged| merged.column -= span.start);
    }

    /// Swaps rows and columns. Titles above the table, which have a single cell, are dropped first.
    fn transpose(&mut self) {
        let mut rows = vec![Vec::new(); self.height];
        self.height = self.columns.len();
        for (column, entries) in std::mem::take(&mut self.columns).into_iter().enumerate() {
            entries
                .into_iter()
                .for_each(|FilledCell { row, cell }| rows[row].push(FilledCell { row: column, cell }));
        }
        rows.retain(|entries| !entries.is_empty());
        let titles = rows.iter().position(|entries| entries.len() > 1).unwrap_or(0);
        if titles > 0 {
            let title = excerpt(&rows[0][0].cell.text());
            self.notes.push(Note::on_table(format!("left out the title {title}, above the table")));
        }
        self.columns = rows.split_off(titles);
        self.merged.clear();
    }

    /// Lists the rows that have a cell, from the top down.
    fn filled_rows(&self) -> Vec<usize> {
        let mut is_filled = vec![false; self.height];
        self.columns.iter().flatten().for_each(|entry| is_filled[entry.row] = true);
        (0..self.height).filter(|&row| is_filled[row]).collect()
    }

    fn find_layout<'g>(&'g self, filled_rows: &[usize], request: &'g Request) -> Result<TableLayout<'g>> {
        const MAX_HEAD_CELLS: usize = 1 << 18;
        limits::check(0, self.columns.len())?;
        let head_rows = (MAX_HEAD_CELLS / self.columns.len().max(1)).clamp(12, HEAD_ROWS);
        let head = filled_rows.iter().take(head_rows).map(|&row| self.row(row)).collect();
        let unit = if request.reading.transpose { "the file's column" } else { "row" };
        TableLayout::find(head, request, RowStyle { unit, row_names: RowNames::Never })
    }

    /// Lists the rows of data. Among new rows, an empty one counts unless nothing follows it.
    fn data_rows(&self, mut rows: Vec<usize>, layout: &mut TableLayout, request: &Request) -> Vec<usize> {
        if let (Some(&first), Some(&last), true) = (rows.first(), rows.last(), request.keeps_every_row()) {
            rows = (first..=last).collect();
        }
        let mut repeats = Vec::new();
        if let Some((column, name)) = layout.first_name() {
            let has_name =
                |entry: &&FilledCell| matches!(&entry.cell, GridCell::Text(text) if trim(text) == name);
            let numbers = self.columns[column].iter().filter(has_name).map(|entry| entry.row + 1);
            repeats.extend(numbers.filter(|&number| {
                number >= layout.data_start && layout.repeats_header(&self.row(number - 1))
            }));
        }
        rows.retain(|row| row + 1 >= layout.data_start && repeats.binary_search(&(row + 1)).is_err());
        layout.note_repeats(&repeats);
        let data_rows = layout.count_data_rows(rows.len(), |index| self.row(rows[index]));
        rows.truncate(data_rows);
        rows
    }

    fn row(&self, row: usize) -> Row<'_> {
        let cells =
            self.columns.iter().map(|entries| match entries.binary_search_by_key(&row, |entry| entry.row) {
                Ok(index) => entries[index].cell.text(),
                Err(_) => "".into(),
            });
        Row::new(row + 1, cells)
    }

    /// Returns a column's cells in some rows, which ascend.
    fn cells_in(&self, column: usize, rows: &[usize]) -> Vec<Option<&GridCell<'a>>> {
        let mut entries = self.columns[column].iter().peekable();
        let mut cells = Vec::with_capacity(rows.len());
        for &row in rows {
            while entries.next_if(|entry| entry.row < row).is_some() {}
            cells.push(entries.next_if(|entry| entry.row == row).map(|entry| &entry.cell));
        }
        // A merged cell holds for all its rows. It is not spread sideways, where it is a heading or a remark.
        for merged in self.merged.iter().filter(|merged| merged.column == column) {
            if let Ok(first) = rows.binary_search(&merged.rows.start) {
                let (cell, end) = (cells[first], rows.partition_point(|&row| row < merged.rows.end));
                cells[first..end.max(first)].fill(cell);
            }
        }
        cells
    }
}

/// Reads cells as numbers of a type, unless one of them must be kept as text.
fn to_numbers(
    cells: &[Option<&GridCell>],
    cell_type: CellType,
    decimal: Decimal,
    missing: Missing,
) -> Option<Vec<f64>> {
    let number = |cell: &Option<&GridCell>| match cell {
        _ if cell_type == CellType::Text => None,
        None => Some(f64::NAN),
        Some(GridCell::Number(number)) => Some(*number),
        Some(GridCell::Text(text)) => cell_type.parse(text, decimal, missing),
    };
    cells.iter().map(number).collect()
}

fn to_text(cells: &[Option<&GridCell>]) -> TextCells {
    let mut text = TextCells::default();
    cells.iter().for_each(|cell| text.push(trim(&cell.map_or("".into(), GridCell::text))));
    text
}
