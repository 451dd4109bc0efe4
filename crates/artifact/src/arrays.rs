//! A table's columns to and from Arrow arrays.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type, Int64Type, TimestampMillisecondType};
use arrow_array::{
    Array, ArrayRef, DictionaryArray, Float64Array, Int32Array, Int64Array, RecordBatch, StringArray,
    TimestampMillisecondArray,
};
use arrow_schema::DataType;
use frame::{Column, MILLISECONDS_A_DAY, MISSING, Table, Values};
use rayon::prelude::*;

pub(crate) fn to_batch(table: &Table) -> RecordBatch {
    to_batch_with(table, |column| table.columns[column].values.is_whole())
}

pub(crate) fn to_batch_with(table: &Table, is_integer: impl Fn(usize) -> bool + Sync) -> RecordBatch {
    let columns = table.columns.par_iter().enumerate();
    batch(
        columns
            .map(|(j, column)| (&column.name, to_array(&column.values, is_integer(j))))
            .collect::<Vec<_>>(),
    )
}

pub(crate) fn from_batch(batch: &RecordBatch) -> Result<Table, String> {
    let columns = batch.schema_ref().fields().iter().zip(batch.columns()).map(|(field, array)| {
        let values =
            from_array(array).ok_or_else(|| format!("its column `{}` has an unknown type", field.name()))?;
        Ok(Column::new(field.name(), values))
    });
    Ok(Table { columns: columns.collect::<Result<_, String>>()? })
}

fn to_array(values: &Values, as_integers: bool) -> ArrayRef {
    let present = |x: &f64| Some(*x).filter(|x| !x.is_nan());
    match values {
        Values::Number(values) if as_integers => {
            Arc::new(values.iter().map(|x| present(x).map(|x| x as i64)).collect::<Int64Array>())
        }
        Values::Number(values) if !values.iter().any(|x| x.is_nan()) => {
            Arc::new(Float64Array::from(values.clone()))
        }
        Values::Number(values) => Arc::new(values.iter().map(present).collect::<Float64Array>()),
        Values::Date(days) => {
            let milliseconds =
                days.iter().map(|x| present(x).map(|x| (x * MILLISECONDS_A_DAY).round() as i64));
            Arc::new(milliseconds.collect::<TimestampMillisecondArray>())
        }
        Values::Text { levels, codes } => {
            coded_text(levels, codes.iter().map(|&code| (code != MISSING).then_some(code as i32)).collect())
        }
    }
}

fn from_array(array: &dyn Array) -> Option<Values> {
    let float = |cell: Option<i64>| cell.map_or(f64::NAN, |x| x as f64);
    Some(match array.data_type() {
        DataType::Float64 => Values::Number(
            array.as_primitive::<Float64Type>().iter().map(|x| x.unwrap_or(f64::NAN)).collect(),
        ),
        DataType::Int64 => Values::Number(array.as_primitive::<Int64Type>().iter().map(float).collect()),
        DataType::Timestamp(..) => {
            let milliseconds = array.as_primitive_opt::<TimestampMillisecondType>()?;
            Values::Date(milliseconds.iter().map(|x| float(x) / MILLISECONDS_A_DAY).collect())
        }
        _ => {
            let coded = array.as_dictionary_opt::<Int32Type>()?;
            // A dictionary that spans row groups may list a level twice.
            let Values::Text { levels, codes: merged } = Values::text(coded.values().as_string_opt::<i32>()?)
            else {
                return None;
            };
            let codes =
                coded.keys().iter().map(|key| key.map_or(MISSING, |key| merged[key as usize])).collect();
            Values::Text { levels, codes }
        }
    })
}

/// A text column from its levels and each row's index into them.
pub(crate) fn coded_text(levels: &[impl AsRef<str>], keys: Int32Array) -> ArrayRef {
    Arc::new(DictionaryArray::new(keys, Arc::new(StringArray::from_iter_values(levels))))
}

/// A text column made of runs: each value, and how many rows repeat it.
pub(crate) fn text_runs<'a>(runs: impl Iterator<Item = (&'a str, usize)>) -> ArrayRef {
    let (levels, lengths): (Vec<_>, Vec<_>) = runs.unzip();
    let keys = lengths.into_iter().zip(0..).flat_map(|(length, key)| std::iter::repeat_n(key, length));
    coded_text(&levels, Int32Array::from_iter_values(keys))
}

/// An integer column made of runs.
pub(crate) fn integer_runs(runs: impl Iterator<Item = (usize, usize)>) -> ArrayRef {
    integers(runs.flat_map(|(value, length)| std::iter::repeat_n(value as u32, length)))
}

pub(crate) fn integers(values: impl Iterator<Item = u32>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values.map(i64::from)))
}

/// Columns of equal length as a batch.
pub(crate) fn batch<N: AsRef<str>>(columns: impl IntoIterator<Item = (N, ArrayRef)>) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable(columns.into_iter().map(|(name, array)| (name, array, true)))
        .expect("columns have equal lengths")
}
