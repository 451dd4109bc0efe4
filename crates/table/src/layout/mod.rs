//! Where the table lies among the rows of a text file or a sheet: titles, header, units, data and remarks.
//!
//! Rows under the header are left out only of a table that has labels. Among new rows, a row of words or of
//! totals is a row like any other, so that the predictions line up with the file.

mod exports;
pub mod head;
pub mod transposed;

use std::borrow::Cow;
use std::cmp::Reverse;

use frame::names::{fold, pair};
use pipeline::Decimal;
use rustc_hash::FxHashSet;

use self::exports::Subheader;
use self::head::{Head, Row, is_quantity};
use crate::cells::Cells;
use crate::missing::Missing;
use crate::note::{Note, excerpt};
use crate::parse::number;
use crate::raw::{Heading, RawColumn, RawTable, RowNumbers};
use crate::request::Request;
use crate::{Result, limits, names};

/// How many rows at the top are searched for the header.
pub const HEAD_ROWS: usize = 120;
/// How many rows at the bottom may be remarks.
const TAIL_ROWS: usize = 30;

/// The sort of file that the rows come from.
#[derive(Clone, Copy)]
pub struct RowStyle {
    /// What the file calls a row, such as "line".
    pub unit: &'static str,
    pub row_names: RowNames,
}

/// Whether a header may lack its first name, as it does where R writes row names.
#[derive(Clone, Copy, PartialEq)]
pub enum RowNames {
    Never,
    Possible,
    /// Unless the first cells are numbers: an unquoted decimal comma in each line also gives one cell too many.
    PossibleIfNoNumbers,
}

/// The columns of a table, and the row in which its data start.
pub struct TableLayout<'a> {
    pub headings: Vec<Heading>,
    /// A row may leave out only the columns from here on, which have no names.
    pub min_width: usize,
    /// The number of the first row that may hold data.
    pub data_start: usize,
    /// The row of names, as it was written.
    header: Option<Row<'a>>,
    head: Head<'a>,
    request: &'a Request<'a>,
    unit: &'static str,
    pub notes: Vec<Note>,
}

impl<'a> TableLayout<'a> {
    /// Finds the table in the first rows of a file that are not empty.
    pub fn find(rows: Vec<Row<'a>>, request: &'a Request<'a>, style: RowStyle) -> Result<Self> {
        if rows.is_empty() {
            return Err("the file is empty; check that the export finished".into());
        }
        limits::check(0, rows.iter().map(|row| row.cells.len()).min().unwrap_or(0))?;
        let head = Head::new(rows, Missing::in_table(&request.reading));
        limits::check(0, head.width)?;
        transposed::check_first_row(request, &head)?;
        let header_index = find_header(&head, request);
        let top = header_index.unwrap_or_else(|| first_row_of_data(&head, request));
        let mut layout = Self {
            headings: Vec::new(),
            min_width: head.width,
            data_start: if top == 0 { 0 } else { head.rows[top].number },
            header: header_index.map(|index| head.rows[index].clone()),
            head,
            request,
            unit: style.unit,
            notes: Vec::new(),
        };
        if top > 0 {
            layout.notes.push(left_out(style.unit, &layout.head.rows[..top], "above the table"));
        }
        match header_index {
            Some(index) => layout.read_header(index, style.row_names),
            None => layout.number_the_columns(),
        }
        let names: Vec<_> = layout.headings.iter().map(|heading| heading.name.as_str()).collect();
        transposed::check_first_column(request, &names, layout.head.rows.iter().map(|row| row.cell(0)))?;
        Ok(layout)
    }

    fn number_the_columns(&mut self) {
        self.headings = names::headings(std::iter::repeat_n("", self.head.width), &mut self.notes);
        if self.request.reading.header.is_none() {
            let message =
                "there is no header, so columns are named by their numbers; --header says otherwise";
            self.notes.push(Note::on_table(message));
        }
    }

    /// Names the columns from the header at `index`, and passes over the rows under it that belong to it.
    fn read_header(&mut self, index: usize, row_names: RowNames) {
        let (header, below) = (&self.head.rows[index], &self.head.rows[index + 1..]);
        let mut written: Vec<_> = header.cells.iter().map(Cow::as_ref).collect();
        if starts_with_row_names(below, written.len(), row_names) {
            written.insert(0, "");
        }
        self.min_width = written.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        self.headings = names::headings(written.into_iter(), &mut self.notes);

        let mut extra_rows = 0;
        if let Some(subheader) = Subheader::find(below) {
            subheader.declare(&mut self.headings);
            extra_rows = subheader.rows();
            let reason = format!("the rest of {}'s header", subheader.program());
            self.notes.push(left_out(self.unit, &below[..extra_rows], &reason));
        } else if below.first().is_some_and(|row| self.holds_units(row)) {
            for (column, unit) in below[0].filled().filter(|(column, _)| *column < self.min_width) {
                self.headings[column].notation.unit = Some(unit.into());
            }
            extra_rows = 1;
            self.notes.push(left_out(self.unit, &below[..1], "which holds units or a second header"));
        }
        self.data_start = self.head.rows[index + extra_rows].number + 1;
    }

    /// Whether the row under the header holds units. Among new rows, they must be those of the training table.
    fn holds_units(&self, row: &Row) -> bool {
        if !self.request.keeps_every_row() {
            return !self.request.reading.transpose && self.head.holds_units(row);
        }
        let with_units: Vec<_> =
            self.request.required_columns().filter(|input| input.notation.unit.is_some()).collect();
        let known_names: Vec<_> = with_units.iter().map(|input| &input.name).collect();
        let names: Vec<_> = self.headings.iter().map(|heading| heading.name.as_str()).collect();
        let mut columns = with_units.iter().zip(pair(&known_names, &names));
        !with_units.is_empty()
            && columns.all(|(input, column)| {
                column.map(|column| row.cell(column)) == input.notation.unit.as_deref()
            })
    }

    /// Lists the first rows of data.
    pub fn sample(&self) -> impl Iterator<Item = &Row<'a>> + Clone {
        self.head.rows.iter().filter(|row| row.number >= self.data_start && !self.repeats_header(row))
    }

    /// Finds the decimal mark that the first rows of data show.
    pub fn decimal_mark(&self) -> Option<Decimal> {
        number::decimal_mark(self.sample().flat_map(Row::filled).map(|(_, cell)| cell))
    }

    /// Returns the header's first name and its column, unless it could be a number. A repeat starts with it.
    pub fn first_name(&self) -> Option<(usize, &str)> {
        let first = self.header.as_ref()?.filled().next();
        first.filter(|(_, name)| !name.starts_with(|letter: char| letter.is_ascii_digit()))
    }

    /// Whether a row is the header again, as in files that were joined end to end.
    pub fn repeats_header(&self, row: &Row) -> bool {
        let is_copy = self.header.as_ref().is_some_and(|header| header.cells == row.cells);
        is_copy && self.head.tally(row).words > 0
    }

    /// Notes that the header came again in the rows with these numbers.
    pub fn note_repeats(&mut self, numbers: &[usize]) {
        let Some(first) = numbers.first() else { return };
        let others =
            if numbers.len() > 1 { format!(" and {} more", numbers.len() - 1) } else { String::new() };
        self.notes
            .push(Note::on_table(format!("left out the header again, in {} {first}{others}", self.unit)));
    }

    /// Counts the data among `rows` rows, and notes the remarks and totals that follow. `row_at` fetches a row.
    pub fn count_data_rows<'r>(&mut self, rows: usize, row_at: impl Fn(usize) -> Row<'r>) -> usize {
        let last_rows = (1..rows).rev().take(TAIL_ROWS).map(row_at);
        let mut footnotes: Vec<_> = last_rows.take_while(|row| self.is_footnote(row)).collect();
        footnotes.reverse();
        if !footnotes.is_empty() {
            self.notes.push(left_out(self.unit, &footnotes, "below the table"));
        }
        rows - footnotes.len()
    }

    fn is_footnote(&self, row: &Row) -> bool {
        if self.request.keeps_every_row() {
            // Only a line of prose that lacks the table's columns is no row.
            row.cells.len() < self.min_width && row.cell(0).contains(' ') && self.head.is_remark(row)
        } else {
            row.filled().next().is_none() || self.head.is_summary(row) || self.head.is_remark(row)
        }
    }

    /// Joins the headings and their cells, and leaves out the columns that have neither a name nor a value.
    ///
    /// `None` stands for such a column. A known table's columns stay, however blank they are.
    pub fn into_table(
        self,
        columns: Vec<Option<Cells>>,
        row_numbers: Vec<u32>,
        decimal: Option<Decimal>,
    ) -> RawTable {
        let required: FxHashSet<_> = self.request.required_columns().map(|input| &input.name).collect();
        let mut kept = Vec::new();
        for (heading, cells) in self.headings.into_iter().zip(columns) {
            let is_needed = !heading.notation.is_unnamed || required.contains(&heading.name);
            if is_needed || cells.as_ref().is_some_and(|cells| !cells.is_blank()) {
                kept.push(RawColumn {
                    heading,
                    cells: cells.unwrap_or_else(|| Cells::missing(row_numbers.len())),
                });
            }
        }
        let row_numbers = RowNumbers::new(self.unit, row_numbers);
        RawTable { columns: kept, row_numbers, decimal, has_bare_na: false, notes: self.notes }
    }
}

/// Finds the row of names: by the settings, by the names that it must have, or by how it looks.
fn find_header(head: &Head, request: &Request) -> Option<usize> {
    let mut required = request.required_columns().peekable();
    let had_no_header = required.peek().is_some() && required.all(|input| input.notation.is_unnamed);
    if request.reading.transpose {
        return Some(0);
    }
    if request.reading.header == Some(false) || (had_no_header && request.reading.header.is_none()) {
        return None;
    }
    let rows_before_subheader = |&top: &usize| Subheader::find(&head.rows[top + 1..]).is_some();
    let guess = || head.guess_header().or(request.reading.header.map(|_| head.first_full_row()));
    let guess = Some(0).filter(rows_before_subheader).or_else(guess);
    row_with_sought_names(head, request, guess).or(guess)
}

/// Finds the row that has the most of the names that are sought. A tie goes to the `guess`, or else the first.
fn row_with_sought_names(head: &Head, request: &Request, guess: Option<usize>) -> Option<usize> {
    let sought: FxHashSet<String> = request.sought_names().into_iter().map(fold).collect();
    // A name such as `3` or `2001` could be data, so those count only if they are all there, and are not just
    // the numbers of the columns.
    let is_column_number =
        |name: &String| name.parse().is_ok_and(|number| (1..=head.width).contains(&number));
    let numbers_count = sought.len() > 1 && !sought.iter().all(is_column_number);
    let has_numbers = sought.iter().any(|name| name.parse::<f64>().is_ok());
    let score = |row: &Row| {
        // A title or a transposed table may have the target's name in its first cell.
        let cells = row.filled().filter(|&(column, _)| column > 0 || sought.len() > 1 || head.width == 1);
        let cells = cells.filter(|(_, cell)| has_numbers || cell.parse::<f64>().is_err());
        let matches =
            cells.filter(|&(column, cell)| sought.contains(&fold(cell)) && !head.recurs(row, column));
        let found: FxHashSet<_> = matches.map(|(_, cell)| cell).collect();
        let is_sure = found.iter().any(|cell| cell.parse::<f64>().is_err())
            || (numbers_count && found.len() >= sought.len());
        if is_sure { found.len() } else { 0 }
    };
    if sought.is_empty() || guess.is_some_and(|guess| score(&head.rows[guess]) >= sought.len()) {
        return guess;
    }
    let scored = head.rows.iter().map(score).enumerate().filter(|&(_, score)| score > 0);
    let (best, _) = scored.min_by_key(|&(index, score)| (Reverse(score), Some(index) != guess))?;
    let guess_starts_with_target =
        guess.is_some_and(|guess| sought.contains(&fold(head.rows[guess].cell(0))));
    (sought.len() > 1 || !guess_starts_with_target).then_some(best)
}

/// Finds where a table without a header starts. New rows start at the first that has the table's width.
fn first_row_of_data(head: &Head, request: &Request) -> usize {
    match request.keeps_every_row() {
        true => head.rows.iter().position(|row| row.cells.len() == head.width).unwrap_or(0),
        false => head.first_full_row(),
    }
}

/// Whether each row has one cell more than the header, and its first cell could be its name.
fn starts_with_row_names(rows: &[Row], header_width: usize, row_names: RowNames) -> bool {
    let longer: Vec<_> = rows.iter().filter(|row| row.cells.len() == header_width + 1).collect();
    let names: FxHashSet<_> = longer.iter().map(|row| row.cell(0)).collect();
    let could_be_names = match row_names {
        RowNames::Never => false,
        RowNames::Possible => true,
        RowNames::PossibleIfNoNumbers => {
            let counts_rows = longer.len() > 2
                && longer.iter().zip(1..).all(|(row, number)| row.cell(0).parse() == Ok(number));
            counts_rows || !names.iter().any(|name| is_quantity(name))
        }
    };
    could_be_names
        && 2 * longer.len() > rows.len()
        && names.len() == longer.len()
        && longer.iter().any(|row| !row.cell(header_width).is_empty())
}

/// Notes that some rows, of which there is at least one, are left out for a `reason`.
fn left_out(unit: &str, rows: &[Row], reason: &str) -> Note {
    let start = excerpt(rows[0].filled().next().map_or("", |(_, cell)| cell));
    Note::on_table(match (rows[0].number, rows[rows.len() - 1].number) {
        (first, last) if first == last => format!("left out {unit} {first} ({start}), {reason}"),
        (first, last) => format!("left out {unit}s {first} to {last} ({start} …), {reason}"),
    })
}
