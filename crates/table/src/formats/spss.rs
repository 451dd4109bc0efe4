//! SPSS's .sav and .zsav files, with their value labels, missing codes and dates.

use std::io::Cursor;

use ambers::{MissingSpec, SpssMetadata, Value};
use arrow_array_57::Array;
use arrow_array_57::cast::AsArray;
use arrow_array_57::types::{Date32Type, DurationMicrosecondType, Float64Type, TimestampMicrosecondType};
use frame::schema::ValueLabel;
use rayon::prelude::*;

use crate::cells::Cells;
use crate::note::Note;
use crate::parse::time::SECONDS_A_DAY;
use crate::raw::{Heading, RawColumn, RawTable};
use crate::{Result, limits, names, panics};

/// About this many cells are decoded at a time.
const BATCH_CELLS: usize = 1 << 22;

/// Whether some bytes start as an SPSS file does.
pub fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(b"$FL2") || bytes.starts_with(b"$FL3")
}

/// Reads an SPSS file.
pub fn read(bytes: &[u8]) -> Result<RawTable> {
    let damaged =
        |cause| format!("the SPSS file cannot be read ({cause}); save it again, without a password");
    let open = |batch_rows| {
        ambers::scan_sav_from_reader(Cursor::new(bytes), batch_rows).map_err(|cause| cause.to_string())
    };
    let declared = panics::catch(|| Ok(open(1)?.metadata().clone())).map_err(damaged)?;
    let width = declared.variable_names.len();
    limits::check(declared.number_rows.map_or(0, |rows| rows.max(0) as usize), width)?;

    let mut parts: Vec<Vec<Cells>> = (0..width).map(|_| Vec::new()).collect();
    let mut rows = 0;
    let decode = || {
        let mut scanner = open((BATCH_CELLS / width.max(1)).max(1))?;
        while let Some(batch) = scanner.next_batch().map_err(|cause| cause.to_string())? {
            rows += batch.num_rows();
            limits::check(rows, width)?;
            parts.par_iter_mut().zip(batch.columns()).for_each(|(parts, array)| parts.push(cells(array)));
        }
        Ok(scanner.metadata().warnings.clone())
    };
    let warnings = panics::catch_in_parallel(decode).map_err(damaged)?;
    if let Some(declared) =
        declared.number_rows.filter(|&declared| declared >= 0 && declared as usize != rows)
    {
        return Err(damaged(format!("its header gives {declared} rows, and it has {rows}")));
    }

    let mut notes: Vec<_> = warnings
        .iter()
        .map(|warning| Note::on_table(format!("the file may be damaged: {warning}")))
        .collect();
    let headings = names::headings(declared.variable_names.iter().map(String::as_str), &mut notes);
    let columns = (headings, &declared.variable_names, parts).into_par_iter();
    let columns =
        columns.map(|(heading, variable, parts)| column(heading, Cells::concat(parts), variable, &declared));
    let columns = columns.collect();
    if let Some(weight) = &declared.weight_variable {
        notes.push(Note::on_column(
            weight,
            "weights",
            "holds the file's weights, which are not used: each row counts once",
        ));
    }
    Ok(RawTable::typed(columns, notes))
}

/// Converts one of the five types of array that ambers makes.
fn cells(array: &dyn Array) -> Cells {
    let days = |microseconds: Option<i64>| {
        microseconds.map_or(f64::NAN, |ticks| ticks as f64 / (1e6 * SECONDS_A_DAY))
    };
    if let Some(numbers) = array.as_primitive_opt::<Float64Type>() {
        Cells::Numbers(numbers.iter().map(|number| number.unwrap_or(f64::NAN)).collect())
    } else if let Some(dates) = array.as_primitive_opt::<Date32Type>() {
        Cells::Dates(dates.iter().map(|days| days.map_or(f64::NAN, f64::from)).collect())
    } else if let Some(times) = array.as_primitive_opt::<TimestampMicrosecondType>() {
        Cells::Dates(times.iter().map(days).collect())
    } else if let Some(durations) = array.as_primitive_opt::<DurationMicrosecondType>() {
        Cells::Numbers(durations.iter().map(days).collect())
    } else {
        Cells::Text(array.as_string_view().iter().map(Option::unwrap_or_default).collect())
    }
}

/// Adds what the file declares about a variable to its column.
fn column(mut heading: Heading, mut cells: Cells, variable: &str, declared: &SpssMetadata) -> RawColumn {
    heading.is_duration =
        declared.arrow_data_types.get(variable).is_some_and(|name| name.starts_with("Duration"));
    if declared.weight_variable.as_deref() == Some(variable) {
        heading.excluded_as = Some("the file's weights");
    }
    for (value, label) in declared.variable_value_labels.get(variable).into_iter().flatten() {
        let code = match value {
            Value::Numeric(number) => frame::spell::number(*number),
            Value::String(text) => text.trim().to_owned(),
        };
        heading.notation.value_labels.push(ValueLabel { code, label: label.trim().to_owned() });
    }
    for missing in declared.variable_missing_values.get(variable).into_iter().flatten() {
        match missing {
            MissingSpec::Value(code) => heading.add_missing_range(*code, *code),
            MissingSpec::Range { lo, hi } => heading.add_missing_range(*lo, *hi),
            MissingSpec::StringValue(code) => {
                let text = cells.into_text().respell(|_, cell| (cell != code.trim()).then_some(cell));
                cells = Cells::Text(text);
            }
        }
    }
    RawColumn { heading, cells }
}
