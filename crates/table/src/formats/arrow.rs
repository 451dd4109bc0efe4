//! Arrow's arrays as cells. A Parquet file and a table in memory both come this way.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrowPrimitiveType, RecordBatch};
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::cells::{Cells, TextCells, trim};
use crate::note::Note;
use crate::parse::number::MAX_EXACT;
use crate::parse::time::SECONDS_A_DAY;
use crate::raw::{RawColumn, RawTable};
use crate::{Result, limits, names};

/// Reads record batches that are in memory.
pub fn read(schema: &Schema, batches: &[RecordBatch]) -> Result<RawTable> {
    if batches.iter().any(|batch| batch.num_columns() != schema.fields().len()) {
        return Err("a batch of rows has other columns than the schema".into());
    }
    limits::check(batches.iter().map(RecordBatch::num_rows).sum(), schema.fields().len())?;
    let column = |&index: &usize| {
        let parts = batches.iter().map(|batch| cells(batch.column(index)));
        let parts = parts.collect::<Option<_>>().ok_or("a batch of rows has other types than the schema")?;
        Ok(Cells::concat(parts))
    };
    let columns = usable_columns(schema)?.par_iter().map(column).collect::<Result<_>>()?;
    Ok(to_table(schema, columns))
}

/// Lists the columns whose type a table can hold. It is an error if there are none.
pub fn usable_columns(schema: &Schema) -> Result<Vec<usize>> {
    let is_usable = |&index: &usize| why_unusable(schema.field(index).data_type()).is_none();
    let usable: Vec<_> = (0..schema.fields().len()).filter(is_usable).collect();
    if usable.is_empty() && !schema.fields().is_empty() {
        let names: Vec<_> = schema.fields().iter().map(|field| format!("`{}`", field.name())).collect();
        return Err(format!(
            "every column ({}) holds lists, records or intervals; flatten them first",
            names.join(", ")
        ));
    }
    Ok(usable)
}

/// Says what a type holds, if a table cannot.
fn why_unusable(data_type: &DataType) -> Option<&'static str> {
    match data_type {
        DataType::Dictionary(_, values) => why_unusable(values),
        DataType::Interval(_) => Some("intervals of months and days"),
        DataType::RunEndEncoded(..) => Some("run-end encoded values"),
        nested if nested.is_nested() => Some("lists or records"),
        _ => None,
    }
}

/// Makes a table of the cells of the [`usable_columns`], with what the schema declares about them.
pub fn to_table(schema: &Schema, columns: Vec<Cells>) -> RawTable {
    let mut notes = Vec::new();
    let mut fields: Vec<&Field> = Vec::new();
    for field in schema.fields() {
        match why_unusable(field.data_type()) {
            Some(what) => notes.push(Note::on_column(
                field.name(),
                "their type",
                &format!("holds {what}, so it is set aside"),
            )),
            None => fields.push(field),
        }
    }
    let pandas = PandasMetadata::of(schema);
    let headings = names::headings(fields.iter().map(|field| field.name().as_str()), &mut notes);
    let mut raw_columns = Vec::new();
    for ((field, mut heading), mut cells) in fields.into_iter().zip(headings).zip(columns) {
        heading.excluded_as = pandas.index.contains(field.name()).then_some(names::INDEX);
        heading.is_duration =
            matches!(field.data_type(), DataType::Time32(_) | DataType::Time64(_) | DataType::Duration(_));
        if pandas.categoricals.contains(field.name()) {
            cells = Cells::Categories(cells.into_text());
        }
        raw_columns.push(RawColumn { heading, cells });
    }
    RawTable::typed(raw_columns, notes)
}

/// What pandas declares about the columns of a data frame, by their names in the schema.
#[derive(Default)]
struct PandasMetadata {
    index: FxHashSet<String>,
    /// Parquet stores a categorical of numbers as plain numbers.
    categoricals: FxHashSet<String>,
}

impl PandasMetadata {
    fn of(schema: &Schema) -> Self {
        let json = schema.metadata().get("pandas").and_then(|text| serde_json::from_str::<Value>(text).ok());
        let Some(json) = json else { return Self::default() };
        let list = |key: &str| json[key].as_array().into_iter().flatten();
        let name = |value: &Value| value.as_str().map(String::from);
        let categoricals = list("columns").filter(|column| column["pandas_type"] == "categorical");
        Self {
            // A range index is described by an object, and has no column.
            index: list("index_columns").filter_map(name).collect(),
            categoricals: categoricals.filter_map(|column| name(&column["field_name"])).collect(),
        }
    }
}

/// Converts an array, unless its type is unusable. An extension type is read as the type that stores it.
pub fn cells(array: &dyn Array) -> Option<Cells> {
    use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
    Some(match array.data_type() {
        DataType::Null => Cells::missing(array.len()),
        DataType::Boolean => {
            let words = array
                .as_boolean()
                .iter()
                .map(|cell| cell.map_or("", |is_true| if is_true { "true" } else { "false" }));
            Cells::Categories(words.collect())
        }
        DataType::Int8 => integers::<Int8Type>(array),
        DataType::Int16 => integers::<Int16Type>(array),
        DataType::Int32 => integers::<Int32Type>(array),
        DataType::Int64 => integers::<Int64Type>(array),
        DataType::UInt8 => integers::<UInt8Type>(array),
        DataType::UInt16 => integers::<UInt16Type>(array),
        DataType::UInt32 => integers::<UInt32Type>(array),
        DataType::UInt64 => integers::<UInt64Type>(array),
        DataType::Float16 => Cells::Numbers(floats::<Float16Type>(array, f64::from)),
        DataType::Float32 => Cells::Numbers(floats::<Float32Type>(array, f64::from)),
        DataType::Float64 => Cells::Numbers(floats::<Float64Type>(array, f64::from)),
        DataType::Decimal32(..) => decimals::<Decimal32Type>(array),
        DataType::Decimal64(..) => decimals::<Decimal64Type>(array),
        DataType::Decimal128(..) => decimals::<Decimal128Type>(array),
        DataType::Decimal256(..) => decimals::<Decimal256Type>(array),
        DataType::Date32 => Cells::Dates(floats::<Date32Type>(array, f64::from)),
        DataType::Date64 => Cells::Dates(days::<Date64Type>(array, 1e3)),
        DataType::Timestamp(Second, _) => Cells::Dates(days::<TimestampSecondType>(array, 1.0)),
        DataType::Timestamp(Millisecond, _) => Cells::Dates(days::<TimestampMillisecondType>(array, 1e3)),
        DataType::Timestamp(Microsecond, _) => Cells::Dates(days::<TimestampMicrosecondType>(array, 1e6)),
        DataType::Timestamp(Nanosecond, _) => Cells::Dates(days::<TimestampNanosecondType>(array, 1e9)),
        DataType::Time32(Second) => Cells::Numbers(days::<Time32SecondType>(array, 1.0)),
        DataType::Time32(Millisecond) => Cells::Numbers(days::<Time32MillisecondType>(array, 1e3)),
        DataType::Time64(Microsecond) => Cells::Numbers(days::<Time64MicrosecondType>(array, 1e6)),
        DataType::Time64(Nanosecond) => Cells::Numbers(days::<Time64NanosecondType>(array, 1e9)),
        DataType::Duration(Second) => Cells::Numbers(days::<DurationSecondType>(array, 1.0)),
        DataType::Duration(Millisecond) => Cells::Numbers(days::<DurationMillisecondType>(array, 1e3)),
        DataType::Duration(Microsecond) => Cells::Numbers(days::<DurationMicrosecondType>(array, 1e6)),
        DataType::Duration(Nanosecond) => Cells::Numbers(days::<DurationNanosecondType>(array, 1e9)),
        DataType::Utf8 => strings(array.as_string::<i32>().iter()),
        DataType::LargeUtf8 => strings(array.as_string::<i64>().iter()),
        DataType::Utf8View => strings(array.as_string_view().iter()),
        DataType::Binary => binary(array.as_binary::<i32>().iter()),
        DataType::LargeBinary => binary(array.as_binary::<i64>().iter()),
        DataType::BinaryView => binary(array.as_binary_view().iter()),
        DataType::FixedSizeBinary(_) => binary(array.as_fixed_size_binary().iter()),
        DataType::Dictionary(..) => dictionary(array)?,
        _ => return None,
    })
}

/// Converts each value of a primitive array, with NaN for null.
fn floats<T: ArrowPrimitiveType>(array: &dyn Array, convert: impl Fn(T::Native) -> f64) -> Vec<f64> {
    let array = array.as_primitive::<T>();
    match array.null_count() {
        0 => array.values().iter().map(|&value| convert(value)).collect(),
        _ => array.iter().map(|value| value.map_or(f64::NAN, &convert)).collect(),
    }
}

/// Converts integers. If one is too long for a float, they are identifiers, and stay whole as text.
fn integers<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &dyn Array) -> Cells {
    let numbers = floats::<T>(array, |integer| {
        let wide: i128 = integer.into();
        i64::try_from(wide).map_or(f64::INFINITY, |narrow| narrow as f64)
    });
    if !numbers.iter().any(|number| number.abs() >= MAX_EXACT as f64) {
        return Cells::Numbers(numbers);
    }
    let digits = array
        .as_primitive::<T>()
        .iter()
        .map(|cell| cell.map(|integer| Into::<i128>::into(integer).to_string()));
    Cells::Categories(owned_text(digits))
}

/// Converts decimals through their digits, which gives the float that the same digits in a text file give.
fn decimals<T: DecimalType>(array: &dyn Array) -> Cells {
    let array = array.as_primitive::<T>();
    let digits = || (0..array.len()).map(|row| array.is_valid(row).then(|| array.value_as_string(row)));
    let numbers: Vec<f64> =
        digits().map(|cell| cell.and_then(|cell| cell.parse().ok()).unwrap_or(f64::NAN)).collect();
    let are_identifiers = array.scale() == 0 && numbers.iter().any(|number| number.abs() >= MAX_EXACT as f64);
    if are_identifiers { Cells::Categories(owned_text(digits())) } else { Cells::Numbers(numbers) }
}

/// Converts counts of ticks to days.
fn days<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &dyn Array, ticks_a_second: f64) -> Vec<f64> {
    floats::<T>(array, |ticks| Into::<i64>::into(ticks) as f64 / (ticks_a_second * SECONDS_A_DAY))
}

fn strings<'a>(cells: impl Iterator<Item = Option<&'a str>>) -> Cells {
    Cells::Text(cells.map(Option::unwrap_or_default).collect())
}

/// Converts bytes. Old writers store text so; bytes that are not text are shown with escapes.
fn binary<'a>(cells: impl Iterator<Item = Option<&'a [u8]>>) -> Cells {
    let mut text = TextCells::default();
    for cell in cells.map(Option::unwrap_or_default) {
        match str::from_utf8(cell) {
            Ok(cell) if !cell.contains('\0') => text.push(trim(cell)),
            _ => text.push(&cell.escape_ascii().to_string()),
        }
    }
    Cells::Text(text)
}

/// Converts a dictionary, which declares a category.
fn dictionary(array: &dyn Array) -> Option<Cells> {
    let array = array.as_any_dictionary();
    let levels = cells(array.values())?.into_text();
    if levels.codes.is_empty() {
        return Some(Cells::missing(array.len()));
    }
    let mut text = TextCells::default();
    for (row, key) in array.normalized_keys().into_iter().enumerate() {
        text.push(if array.is_null(row) { "" } else { levels.cell(key) });
    }
    Some(Cells::Categories(text))
}

fn owned_text(cells: impl Iterator<Item = Option<String>>) -> TextCells {
    let mut text = TextCells::default();
    cells.for_each(|cell| text.push(&cell.unwrap_or_default()));
    text
}
