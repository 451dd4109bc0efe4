//! Parquet, through polars.

use std::fs::File;
use std::panic::{self, UnwindSafe};
use std::path::Path;
use std::sync::Arc;

use frame::Values;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use parquet::errors::ParquetError;
use polars::prelude::{ArrowDataType, Column, DataType, ParquetReader, PolarsResult, SerReader, TimeUnit};
use rayon::prelude::*;

use crate::cells::{Cells, Gathered, Places, Words, trim};
use crate::number::LARGEST_EXACT;
use crate::read::Note;
use crate::{Result, limits, names};

/// Columns are read in batches of about this many cells, so that polars never holds a large table whole.
const BATCH_CELLS: usize = 1 << 22;

pub fn gather(path: &Path) -> Result<Gathered> {
    let file = File::open(path).map_err(damaged)?;
    let metadata =
        guarded(|| Ok(ParquetReader::new(clone(&file)?).get_metadata().map_err(damaged)?.clone()))?;
    limits::check(metadata.num_rows, metadata.schema().fields().len())?;
    let through_a_copy = || guarded(|| read(&plain_copy(&file).map_err(damaged)?));
    if guarded(|| Ok(int96_columns(&file))).is_ok_and(|columns| !columns.is_empty()) {
        return through_a_copy();
    }
    guarded(|| read(&file)).or_else(|cause| through_a_copy().or(Err(cause)))
}

/// Spark's old timestamps. polars reads them as nanoseconds, which end in the year 2262.
fn int96_columns(file: &File) -> Vec<String> {
    let metadata = ArrowReaderMetadata::load(file, ArrowReaderOptions::new());
    let columns = metadata.iter().flat_map(|metadata| metadata.parquet_schema().columns());
    columns
        .filter(|column| column.physical_type() == Type::INT96)
        .map(|column| column.path().string())
        .collect()
}

/// Both libraries panic on some damaged files.
fn guarded<T>(work: impl FnOnce() -> Result<T> + UnwindSafe) -> Result<T> {
    panic::catch_unwind(work).unwrap_or_else(|_| Err(damaged("its contents make no sense")))
}

/// The same table in plain encodings. polars lacks a few rare ones, which Apache's own reader has.
fn plain_copy(file: &File) -> Result<File, ParquetError> {
    let (metadata, int96) =
        (ArrowReaderMetadata::load(file, ArrowReaderOptions::new())?, int96_columns(file));
    let microseconds = arrow_schema::DataType::Timestamp(arrow_schema::TimeUnit::Microsecond, None);
    let fields = metadata.schema().fields().iter().map(|field| match int96.contains(field.name()) {
        true => Arc::new(field.as_ref().clone().with_data_type(microseconds.clone())),
        false => Arc::clone(field),
    });
    let options = ArrowReaderOptions::new()
        .with_schema(Arc::new(arrow_schema::Schema::new(fields.collect::<Vec<_>>())));
    let batches = ParquetRecordBatchReaderBuilder::try_new_with_options(file.try_clone()?, options)?;
    let mut writer = ArrowWriter::try_new(tempfile::tempfile()?, batches.schema().clone(), None)?;
    for batch in batches.build()? {
        writer.write(&batch?)?;
    }
    writer.into_inner()
}

fn clone(file: &File) -> Result<File> {
    file.try_clone().map_err(damaged)
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the Parquet file cannot be read ({cause}); write it again")
}

fn read(file: &File) -> Result<Gathered> {
    let open = || clone(file).map(ParquetReader::new);
    let mut reader = open()?;
    let (schema, rows) = (reader.schema().map_err(damaged)?, reader.num_rows().map_err(damaged)?);
    let metadata = reader.get_metadata().map_err(damaged)?;

    let mut notes = Vec::new();
    let mut flat = Vec::new();
    for (index, field) in schema.iter_values().enumerate() {
        if field.dtype().is_nested() && !matches!(field.dtype(), ArrowDataType::Dictionary(..)) {
            notes.push(Note::on_column(&field.name, "holds lists or records, so it is set aside"));
        } else {
            flat.push(index);
        }
    }
    if flat.is_empty() {
        let names: Vec<_> = schema.iter_names().map(|name| format!("`{name}`")).collect();
        return Err(format!(
            "every column ({}) holds lists or records; flatten them first",
            names.join(", ")
        ));
    }
    let (mut written, mut columns) = (Vec::new(), Vec::new());
    for batch in flat.chunks((BATCH_CELLS / rows.max(1)).max(1)) {
        let mut reader = open()?.with_projection(Some(batch.to_vec()));
        reader.set_metadata(metadata.clone());
        let frame = reader.finish().map_err(damaged)?;
        written.extend(frame.columns().iter().map(|column| column.name().to_string()));
        columns.extend(
            frame.columns().par_iter().map(cells).collect::<PolarsResult<Vec<_>>>().map_err(damaged)?,
        );
    }
    let names = names::distinct(written.iter().map(String::as_str), &mut notes);
    Ok(Gathered { names, columns, places: Places::new("row"), decimal: None, notes })
}

fn cells(column: &Column) -> PolarsResult<Cells> {
    let per_day = |unit: &TimeUnit| match unit {
        TimeUnit::Milliseconds => 86_400e3,
        TimeUnit::Microseconds => 86_400e6,
        TimeUnit::Nanoseconds => 86_400e9,
    };
    let days = |per_day: f64| -> PolarsResult<Vec<f64>> {
        Ok(numbers(&column.to_physical_repr())?.into_iter().map(|ticks| ticks / per_day).collect())
    };
    Ok(Cells::Typed(match column.dtype() {
        DataType::Date => Values::Date(days(1.0)?),
        DataType::Datetime(unit, _) => Values::Date(days(per_day(unit))?),
        DataType::Duration(unit) => Values::Number(days(per_day(unit))?),
        DataType::Time => Values::Number(days(per_day(&TimeUnit::Nanoseconds))?),
        DataType::String => return Ok(Cells::Words(words(column)?)),
        DataType::Binary => return Ok(Cells::Words(bytes(column)?)),
        kind if kind.is_primitive_numeric() || kind.is_decimal() || kind.is_null() => {
            let numbers = numbers(column)?;
            if kind.is_integer() && numbers.iter().any(|x| x.abs() >= LARGEST_EXACT as f64) {
                words(column)?.into_text()
            } else {
                Values::Number(numbers)
            }
        }
        _ => words(column)?.into_text(),
    }))
}

fn numbers(column: &Column) -> PolarsResult<Vec<f64>> {
    let mut numbers = Vec::with_capacity(column.len());
    for array in column.cast(&DataType::Float64)?.f64()?.downcast_iter() {
        numbers.extend(array.iter().map(|x| x.copied().unwrap_or(f64::NAN)));
    }
    Ok(numbers)
}

fn words(column: &Column) -> PolarsResult<Words> {
    let mut words = Words::default();
    for array in column.cast(&DataType::String)?.str()?.downcast_iter() {
        array.iter().for_each(|cell| words.push(trim(cell.unwrap_or_default())));
    }
    Ok(words)
}

/// Old writers store text as bytes. Bytes that are not text are shown with escapes.
fn bytes(column: &Column) -> PolarsResult<Words> {
    let mut words = Words::default();
    for cell in column.binary()?.downcast_iter().flat_map(|array| array.iter().map(Option::unwrap_or_default))
    {
        match str::from_utf8(cell) {
            Ok(text) if !text.contains('\0') => words.push(trim(text)),
            _ => words.push(&cell.escape_ascii().to_string()),
        }
    }
    Ok(words)
}
