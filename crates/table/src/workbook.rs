//! Spreadsheets: xlsx, xlsm, xlsb, xls and ods.

use std::borrow::Cow;
use std::io::Cursor;

use calamine::{Data, Dimensions, Range, Reader, SheetType, SheetVisible, Sheets};
use error::suggestion;
use pipeline::Decimal;
use rayon::prelude::*;

use crate::cells::{Gathered, Gatherer, Places, trim};
use crate::layout::{HEAD_ROWS, Layout, Row, TAIL_ROWS};
use crate::read::{Note, Request};
use crate::{Result, limits, number};
use frame::find_name;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub fn gather(request: &Request) -> Result<Gathered> {
    let bytes = std::fs::read(request.path).map_err(|cause| cause.to_string())?;
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(&bytes[..])).map_err(|_| {
        "the file is an archive, or a workbook that is damaged or has a password; unpack it, or save it again"
    })?;
    let (name, sheet, choice) = match &request.reading.sheet {
        Some(typed) => {
            let name = sheet_name(&workbook, typed)?;
            let sheet = load(&mut workbook, &name)?;
            (name, sheet, None)
        }
        None => likeliest_sheet(&mut workbook)?,
    };
    limits::check(sheet.height(), sheet.width())?;

    let merged = merged_ranges(&mut workbook, &name)?;

    let (top, left) = sheet.start().map_or((0, 0), |(row, column)| (row as usize, column as usize));
    let is_filled = |cells: &[Data]| cells.iter().any(|cell| !trim(&text(cell)).is_empty());
    let mut rows: Vec<_> = (top + 1..).zip(sheet.rows()).filter(|(_, cells)| is_filled(cells)).collect();
    let to_rows = |rows: &[(usize, &[Data])]| -> Vec<Row> {
        rows.iter().map(|(line, cells)| Row::new(*line, cells.iter().map(text))).collect()
    };
    let layout = Layout::find(to_rows(&rows[..rows.len().min(HEAD_ROWS)]), request, "row", false)?;
    rows.retain(|(line, _)| *line >= layout.first_line);
    let tail = rows.len().saturating_sub(TAIL_ROWS);
    let (data_rows, below) = layout.data_rows(&to_rows(&rows[tail..]));
    rows.truncate(tail + data_rows);

    let gather = |(column, wanted)| {
        let mut texts: Vec<_> = rows.iter().map(|(_, cells): &(_, &[Data])| text(&cells[column])).collect();
        // A merged cell holds for all its rows. It is not spread sideways, where it is a heading or a remark.
        for range in merged.iter().filter(|range| range.start.1 as usize == left + column) {
            let Ok(first) = rows.binary_search_by_key(&(range.start.0 as usize + 1), |(line, _)| *line)
            else {
                continue;
            };
            let end = rows.partition_point(|(line, _)| *line <= range.end.0 as usize + 1);
            (first + 1..end).for_each(|row| texts[row] = texts[first].clone());
        }
        let mut gatherer = Gatherer::new(wanted);
        gatherer.extend(|| texts.iter().map(AsRef::as_ref), Decimal::Point, &request.missing);
        gatherer.finish()
    };
    let columns = request.wanted(&layout.names)?.into_par_iter().enumerate().map(gather).collect();
    let mut places = Places::new("row");
    places.lines.extend(rows.iter().map(|(line, _)| *line as u32));
    let decimal = number::decimal_mark(layout.sample_cells());
    let mut gathered = layout.finish(columns, places, decimal, below);
    gathered.notes.splice(0..0, choice);
    Ok(gathered)
}

/// A sheet by its name, or else by its number from 1.
fn sheet_name(workbook: &Workbook, name: &str) -> Result<String> {
    let names = workbook.sheet_names();
    let all = || names.iter().map(String::as_str);
    let by_number = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < names.len());
    let index = find_name(name, all())
        .or_else(by_number)
        .ok_or_else(|| format!("there is no sheet `{name}`; {}", suggestion(name, all())))?;
    Ok(names[index].clone())
}

/// The first visible sheet that is not small beside the largest, as a cover or a code book is.
fn likeliest_sheet(workbook: &mut Workbook) -> Result<(String, Range<Data>, Option<Note>)> {
    let is_shown = |sheet: &&calamine::Sheet| {
        sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
    };
    let names: Vec<_> =
        workbook.sheets_metadata().iter().filter(is_shown).map(|sheet| sheet.name.clone()).collect();
    let mut sheets = names.iter().map(|name| load(workbook, name)).collect::<Result<Vec<_>>>()?;
    let sizes: Vec<_> = sheets.iter().map(|sheet| sheet.used_cells().count()).collect();
    let largest = sizes.iter().copied().max().ok_or("the workbook shows no sheet; name one with --sheet")?;
    let chosen = sizes.iter().position(|size| 4 * size >= largest).expect("the largest qualifies");
    let others = (0..names.len()).filter(|&index| index != chosen && sizes[index] > 0);
    let others: Vec<_> = others.map(|index| format!("`{}`", names[index])).collect();
    let message =
        || format!("read sheet `{}`; --sheet chooses another: {}", names[chosen], others.join(", "));
    Ok((
        names[chosen].clone(),
        sheets.swap_remove(chosen),
        (!others.is_empty()).then(|| Note::on_table(message())),
    ))
}

fn load(workbook: &mut Workbook, name: &str) -> Result<Range<Data>> {
    workbook.worksheet_range(name).map_err(|cause| damaged(name, cause))
}

/// calamine does not give those of an ods file.
fn merged_ranges(workbook: &mut Workbook, name: &str) -> Result<Vec<Dimensions>> {
    match workbook {
        Sheets::Xls(book) => book.merge_cells_by_sheet_name(name).map_err(|cause| damaged(name, cause)),
        Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(name).map_err(|cause| damaged(name, cause)),
        Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(name).map_err(|cause| damaged(name, cause)),
        Sheets::Ods(_) => Ok(Vec::new()),
    }
}

fn damaged(sheet: &str, cause: impl std::fmt::Display) -> String {
    format!("sheet `{sheet}` is damaged ({cause}); save it again")
}

/// A cell as a text file would have it, so that numbers and dates typed as text read like the real ones.
fn text(cell: &Data) -> Cow<'_, str> {
    match cell {
        Data::Empty | Data::Error(_) => "".into(),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => text.into(),
        Data::Float(x) => frame::spell::number(*x).into(),
        Data::Int(_) | Data::Bool(_) => cell.to_string().into(),
        // A duration or a time of day is a number of days.
        Data::DateTime(time) => {
            match time.as_datetime().filter(|_| time.is_datetime() && time.as_f64() >= 1.0) {
                Some(time) => time.to_string().trim_end_matches(" 00:00:00").to_owned().into(),
                None => frame::spell::number(time.as_f64()).into(),
            }
        }
    }
}
