//! SAS's .sas7bdat files, with their dates, and the value labels of a .sas7bcat catalog.

use std::ops::ControlFlow;
use std::path::Path;

use frame::schema::ValueLabel;
use pipeline::Reading;
use sas7bdat::catalog::normalize_format_name;
use sas7bdat::{CellValue, ColumnMeta, Dataset, LogicalType, Parallelism, ValueKey};

use super::stata::DAYS_FROM_1960_TO_1970;
use crate::cells::{Cells, TextCells, trim};
use crate::parse::time::SECONDS_A_DAY;
use crate::raw::{RawColumn, RawTable};
use crate::{Result, limits, names, panics};

/// Whether some bytes start as a SAS table or catalog does.
pub fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xc2, 0xea, 0x81])
}

/// Reads a SAS table, with the value labels of the catalog that `reading` names, if it names one.
pub fn read(bytes: &[u8], reading: &Reading) -> Result<RawTable> {
    let damaged = |cause| format!("the SAS file cannot be read ({cause}); save it again, without a password");
    let open = || Dataset::from_bytes(bytes.to_vec()).map_err(|cause| cause.to_string());
    let mut dataset = panics::catch(open).map_err(damaged)?;
    if let Some(catalog) = &reading.catalog {
        attach(&mut dataset, catalog)?;
    }
    let rows = dataset.metadata().row_count.saturating_sub(dataset.metadata().deleted_row_count) as usize;
    limits::check(rows, dataset.columns().len())?;
    let cells = panics::catch(|| decode(&dataset, rows)).map_err(damaged)?;

    let mut notes = Vec::new();
    let headings = names::headings(dataset.columns().iter().map(|column| column.name.as_str()), &mut notes);
    let mut columns = Vec::new();
    for ((column, mut heading), cells) in dataset.columns().iter().zip(headings).zip(cells) {
        heading.is_duration = column.logical_type == LogicalType::Time;
        heading.notation.value_labels = value_labels(&dataset, column);
        columns.push(RawColumn { heading, cells: with_dates(cells, column.logical_type) });
    }
    Ok(RawTable::typed(columns, notes))
}

fn attach(dataset: &mut Dataset, catalog: &Path) -> Result<()> {
    panics::catch(|| dataset.attach_catalog(catalog).map_err(|cause| cause.to_string())).map_err(|cause| {
        format!("the catalog {} cannot be read ({cause}); name a .sas7bcat file", catalog.display())
    })
}

/// Decodes all `rows` rows. Dates and times are still SAS's counts of days or seconds.
fn decode(dataset: &Dataset, rows: usize) -> Result<Vec<Cells>> {
    let empty = |column: &ColumnMeta| match column.logical_type {
        LogicalType::String | LogicalType::Bytes => Cells::Text(TextCells::default()),
        _ => Cells::Numbers(Vec::new()),
    };
    let mut columns: Vec<_> = dataset.columns().iter().map(empty).collect();
    let mut decoded = 0;
    let scan = dataset.scan().with_parallelism(Parallelism::None).visit_rows(|row| {
        columns.iter_mut().zip(row.iter()).for_each(|(cells, value)| push(cells, value));
        decoded += 1;
        Ok(if decoded > rows { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    });
    scan.map_err(|cause| cause.to_string())?;
    if columns.iter().any(|cells| cells.len() != rows) {
        return Err(format!("it does not have the {rows} rows that its header gives"));
    }
    Ok(columns)
}

fn push(cells: &mut Cells, value: &CellValue) {
    match (cells, value) {
        (Cells::Text(text) | Cells::Categories(text), CellValue::Str(cell)) => text.push(trim(cell)),
        (Cells::Text(text) | Cells::Categories(text), CellValue::Bytes(bytes)) => {
            text.push(&bytes.escape_ascii().to_string())
        }
        (Cells::Text(text) | Cells::Categories(text), _) => text.push(""),
        (Cells::Numbers(numbers) | Cells::Dates(numbers), value) => numbers.push(match *value {
            CellValue::Int32(integer) => integer.into(),
            CellValue::Int64(integer) => integer as f64,
            CellValue::Float64(number) => number,
            CellValue::Date(date) => date.days_since_sas_epoch.into(),
            CellValue::DateTime(time) => time.seconds_since_sas_epoch as f64,
            CellValue::Time(time) => time.seconds_since_midnight.into(),
            CellValue::Null | CellValue::Str(_) | CellValue::Bytes(_) => f64::NAN,
        }),
    }
}

/// Converts SAS's counts of days or seconds, where a column's format declares them.
fn with_dates(cells: Cells, logical_type: LogicalType) -> Cells {
    let Cells::Numbers(numbers) = cells else { return cells };
    let in_days = |per_day: f64, epoch: f64| numbers.iter().map(|number| number / per_day - epoch).collect();
    match logical_type {
        LogicalType::Date => Cells::Dates(in_days(1.0, DAYS_FROM_1960_TO_1970)),
        LogicalType::DateTime => Cells::Dates(in_days(SECONDS_A_DAY, DAYS_FROM_1960_TO_1970)),
        LogicalType::Time => Cells::Numbers(in_days(SECONDS_A_DAY, 0.0)),
        _ => Cells::Numbers(numbers),
    }
}

/// Looks up the labels of a column's format in the catalog.
fn value_labels(dataset: &Dataset, column: &ColumnMeta) -> Vec<ValueLabel> {
    let format = column.format.as_deref().map(normalize_format_name).unwrap_or_default();
    let entries = dataset.metadata().label_sets.get(&format).into_iter().flat_map(|set| &set.labels);
    let label = |entry: &sas7bdat::ValueLabel| {
        let code = match &entry.key {
            ValueKey::Numeric(number) => frame::spell::number(*number),
            ValueKey::Integer(integer) => integer.to_string(),
            ValueKey::String(text) => text.trim().to_owned(),
            ValueKey::Tagged(_) => return None,
        };
        Some(ValueLabel { code, label: entry.label.trim().to_owned() })
    };
    entries.filter_map(label).collect()
}
