//! Spreadsheets: xlsx, xlsm, xlsb, xls and ods.

use std::io::Cursor;

use calamine::{Cell, Data, DataRef, Reader, SheetType, SheetVisible, Sheets};
use error::suggestion;
use frame::find_name;
use frame::names::pair;

use super::grid::{Grid, GridCell, MergedRows};
use crate::layout::HEAD_ROWS;
use crate::note::Note;
use crate::raw::RawTable;
use crate::request::Request;
use crate::{Result, panics};

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

/// A sheet whose cells have been read.
struct LoadedSheet {
    name: String,
    grid: Grid<'static>,
}

/// Reads the sheet that the request names, or else the one that most likely holds the table.
pub fn read(bytes: &[u8], request: &Request) -> Result<RawTable> {
    let open = || calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|cause| cause.to_string());
    let mut workbook = panics::catch(open).map_err(|_| {
        "the file is an archive, or a workbook that is damaged or has a password; unpack it, or save it again"
    })?;
    let shown = visible_sheets(&workbook);
    let LoadedSheet { name, mut grid } = match &request.reading.sheet {
        Some(typed) => {
            let name = find_sheet(&workbook, typed)?;
            LoadedSheet { grid: load(&mut workbook, &name, usize::MAX)?, name }
        }
        None => likeliest_sheet(&mut workbook, &shown, request)?,
    };
    // Finding the merged cells costs a second pass over the sheet.
    if grid.has_gaps() {
        grid.merged = merged_rows(&mut workbook, &name)?;
    }
    let mut raw = grid.read(request)?;
    let others: Vec<_> = shown.iter().filter(|other| **other != name).collect();
    let is_filled = |other: &&String| load(&mut workbook, other, 1).map_or(true, |grid| grid.filled() > 0);
    if request.reading.sheet.is_none() {
        let others: Vec<_> = others.into_iter().filter(is_filled).map(|other| format!("`{other}`")).collect();
        let message = format!("read sheet `{name}`; --sheet chooses another: {}", others.join(", "));
        raw.notes.splice(0..0, (!others.is_empty()).then(|| Note::on_table(message)));
    }
    Ok(raw)
}

fn visible_sheets(workbook: &Workbook) -> Vec<String> {
    let is_shown = |sheet: &&calamine::Sheet| {
        sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
    };
    workbook.sheets_metadata().iter().filter(is_shown).map(|sheet| sheet.name.clone()).collect()
}

/// Finds a sheet by its name, or else by its number from 1.
fn find_sheet(workbook: &Workbook, typed: &str) -> Result<String> {
    let names = workbook.sheet_names();
    let all = || names.iter().map(String::as_str);
    let by_number = || typed.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < names.len());
    let index = find_name(typed, all())
        .or_else(by_number)
        .ok_or_else(|| format!("there is no sheet `{typed}`; {}", suggestion(typed, all())))?;
    Ok(names[index].clone())
}

/// Loads the sheet whose header has the most of the names that are sought, such as the target.
///
/// Among equals, it is the first that is not small beside the largest, as a cover or a summary is.
fn likeliest_sheet(workbook: &mut Workbook, shown: &[String], request: &Request) -> Result<LoadedSheet> {
    let sought = request.sought_names();
    let mut count_names = |sheet: &String| {
        let rows = if request.reading.transpose { usize::MAX } else { HEAD_ROWS };
        let names = load(workbook, sheet, rows).map_or(Vec::new(), |grid| grid.names(request));
        pair(&sought, &names.iter().map(String::as_str).collect::<Vec<_>>()).iter().flatten().count()
    };
    let is_open = shown.len() > 1 && !sought.is_empty();
    let counts: Vec<_> = shown.iter().map(|sheet| if is_open { count_names(sheet) } else { 0 }).collect();
    let most = counts.iter().max().ok_or("the workbook shows no sheet; name one with --sheet")?;

    let mut candidates = Vec::new();
    for (name, _) in shown.iter().zip(&counts).filter(|(_, count)| *count == most) {
        candidates.push(LoadedSheet { name: name.clone(), grid: load(workbook, name, usize::MAX)? });
    }
    let largest = candidates.iter().map(|sheet| sheet.grid.filled()).max().unwrap_or(0);
    Ok(candidates
        .into_iter()
        .find(|sheet| 4 * sheet.grid.filled() >= largest)
        .expect("the largest qualifies"))
}

/// Reads the cells in the first `max_rows` rows of a sheet, counted from its first that is filled.
fn load(workbook: &mut Workbook, name: &str, max_rows: usize) -> Result<Grid<'static>> {
    let streamed = |cell: Cell<DataRef>| Cell::new(cell.get_position(), cell.get_value().clone().into());
    let grid = panics::catch(|| match workbook {
        Sheets::Xlsx(book) => {
            let mut reader = book.worksheet_cells_reader(name).map_err(describe)?;
            collect(|| Ok(reader.next_cell().map_err(describe)?.map(streamed)), max_rows)
        }
        Sheets::Xlsb(book) => {
            let mut reader = book.worksheet_cells_reader(name).map_err(describe)?;
            collect(|| Ok(reader.next_cell().map_err(describe)?.map(streamed)), max_rows)
        }
        // calamine holds these formats whole, as rectangles.
        Sheets::Xls(_) | Sheets::Ods(_) => {
            let range = workbook.worksheet_range(name).map_err(describe)?;
            let (top, left) = range.start().unwrap_or_default();
            let mut cells = range
                .used_cells()
                .map(|(row, column, data)| Cell::new((top + row as u32, left + column as u32), data.clone()));
            collect(|| Ok(cells.next()), max_rows)
        }
    });
    grid.map_err(|cause| damaged(name, &cause))
}

/// Fills a grid with the cells that `next_cell` gives, row by row, until it has `max_rows` rows.
fn collect(
    mut next_cell: impl FnMut() -> Result<Option<Cell<Data>>>,
    max_rows: usize,
) -> Result<Grid<'static>> {
    let (mut grid, mut first_row) = (Grid::default(), None);
    while let Some(cell) = next_cell()? {
        let (row, column) = cell.get_position();
        let Some(cell) = grid_cell(cell.get_value()) else { continue };
        if row.saturating_sub(*first_row.get_or_insert(row)) as usize >= max_rows {
            break;
        }
        grid.push(row as usize, column as usize, cell)?;
    }
    Ok(grid)
}

/// Lists the merged cells of a sheet, by their first column. calamine does not give those of an ods file.
fn merged_rows(workbook: &mut Workbook, name: &str) -> Result<Vec<MergedRows>> {
    let ranges = panics::catch(|| match workbook {
        Sheets::Xls(book) => book.merge_cells_by_sheet_name(name).map_err(describe),
        Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(name).map_err(describe),
        Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(name).map_err(describe),
        Sheets::Ods(_) => Ok(Vec::new()),
    });
    let merged = |range: calamine::Dimensions| {
        let ((top, left), (bottom, _)) = (range.start, range.end);
        MergedRows { column: left as usize, rows: top as usize..bottom as usize + 1 }
    };
    Ok(ranges.map_err(|cause| damaged(name, &cause))?.into_iter().map(merged).collect())
}

/// Converts a cell. An empty one, or an error, is none.
fn grid_cell(data: &Data) -> Option<GridCell<'static>> {
    Some(match data {
        Data::Empty | Data::Error(_) => return None,
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
            GridCell::Text(text.clone().into())
        }
        Data::Float(number) => GridCell::Number(*number),
        Data::Int(_) | Data::Bool(_) => GridCell::Text(data.to_string().into()),
        Data::DateTime(time) => match time
            .as_datetime()
            .filter(|_| time.is_datetime() && time.as_f64() >= 1.0)
        {
            Some(date) => GridCell::Text(date.to_string().trim_end_matches(" 00:00:00").to_owned().into()),
            // A duration or a time of day is a number of days.
            None => GridCell::Number(time.as_f64()),
        },
    })
}

fn describe(cause: impl std::fmt::Display) -> String {
    cause.to_string()
}

fn damaged(sheet: &str, cause: &str) -> String {
    format!("sheet `{sheet}` is damaged ({cause}); save it again")
}
