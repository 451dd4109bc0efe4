//! A table in memory: named columns of numbers, dates or text.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type, Int64Type, TimestampMillisecondType};
use arrow_array::{
    Array, ArrayRef, DictionaryArray, Float64Array, Int32Array, Int64Array, RecordBatch, StringArray,
    TimestampMillisecondArray,
};
use arrow_schema::DataType;

/// The code of a missing text value.
pub const MISSING: u32 = u32::MAX;
const MILLISECONDS_A_DAY: f64 = 86_400_000.0;

/// Columns of equal length, with distinct names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub values: Values,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// NaN is missing.
    Number(Vec<f64>),
    /// Days since 1970-01-01, with the time of day as a fraction. NaN is missing.
    Date(Vec<f64>),
    /// Each row's index into the distinct `levels`, or [`MISSING`].
    Text { levels: Vec<String>, codes: Vec<u32> },
}

impl Table {
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values.len())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The given rows, in the given order.
    pub fn take(&self, rows: &[u32]) -> Self {
        let take = |column: &Column| Column::new(&column.name, column.values.take(rows));
        Self { columns: self.columns.iter().map(take).collect() }
    }

    /// A hash of the names and the values.
    pub fn hash(&self) -> String {
        let bytes = |bytes: &[u8]| blake3::hash(bytes).to_string();
        let hashes = self.columns.iter().map(|column| match &column.values {
            Values::Number(values) | Values::Date(values) => {
                (&column.name, None, bytes(bytemuck::cast_slice(values)))
            }
            Values::Text { levels, codes } => {
                (&column.name, Some(levels), bytes(bytemuck::cast_slice(codes)))
            }
        });
        crate::hash(&hashes.collect::<Vec<_>>())
    }

    pub(crate) fn to_batch(&self) -> RecordBatch {
        self.to_batch_with(|column| self.columns[column].values.is_whole())
    }

    pub(crate) fn to_batch_with(&self, is_integer: impl Fn(usize) -> bool) -> RecordBatch {
        let columns = self.columns.iter().enumerate();
        crate::cell::batch(columns.map(|(j, column)| (&column.name, column.values.to_array(is_integer(j)))))
    }

    pub(crate) fn from_batch(batch: &RecordBatch) -> Result<Self, String> {
        let columns = batch.schema_ref().fields().iter().zip(batch.columns()).map(|(field, array)| {
            let values = Values::from_array(array)
                .ok_or_else(|| format!("its column `{}` has an unknown type", field.name()))?;
            Ok(Column::new(field.name(), values))
        });
        Ok(Self { columns: columns.collect::<Result<_, String>>()? })
    }
}

impl Column {
    pub fn new(name: impl Into<String>, values: Values) -> Self {
        Self { name: name.into(), values }
    }
}

impl Values {
    /// Text cells, with levels in order of first appearance.
    pub fn text<'a>(cells: impl IntoIterator<Item = Option<&'a str>>) -> Self {
        let mut levels = Vec::new();
        let mut seen = HashMap::new();
        let mut code = |cell: &'a str| {
            *seen.entry(cell).or_insert_with(|| {
                levels.push(cell.to_owned());
                levels.len() as u32 - 1
            })
        };
        let codes = cells.into_iter().map(|cell| cell.map_or(MISSING, &mut code)).collect();
        Self::Text { levels, codes }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Number(values) | Self::Date(values) => values.len(),
            Self::Text { codes, .. } => codes.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Number(values) | Self::Date(values) => values[row].is_nan(),
            Self::Text { codes, .. } => codes[row] == MISSING,
        }
    }

    /// The values of a column of numbers or dates.
    pub fn numbers(&self) -> Option<&[f64]> {
        match self {
            Self::Number(values) | Self::Date(values) => Some(values),
            Self::Text { .. } => None,
        }
    }

    /// Whether the values go up in ones, as row numbers do.
    pub fn counts_rows(&self) -> bool {
        matches!(self, Self::Number(values) if values.len() > 2 && values.is_sorted_by(|a, b| a + 1.0 == *b))
    }

    /// For a text column, each row's index in `order`; [`MISSING`] for a value that is not there.
    pub fn codes_in(&self, order: &[String]) -> Option<Vec<u32>> {
        let Self::Text { levels, codes } = self else { return None };
        let index: HashMap<_, _> = order.iter().zip(0..).collect();
        let recoded: Vec<_> =
            levels.iter().map(|level| index.get(level).copied().unwrap_or(MISSING)).collect();
        Some(codes.iter().map(|&code| recoded.get(code as usize).copied().unwrap_or(MISSING)).collect())
    }

    /// The given rows, in the given order. Text keeps all its levels.
    pub fn take(&self, rows: &[u32]) -> Self {
        fn take<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
            rows.iter().map(|&row| values[row as usize]).collect()
        }
        match self {
            Self::Number(values) => Self::Number(take(values, rows)),
            Self::Date(values) => Self::Date(take(values, rows)),
            Self::Text { levels, codes } => Self::Text { levels: levels.clone(), codes: take(codes, rows) },
        }
    }

    /// Whole numbers are stored as integers, which is what other tools expect of counts and ids.
    pub fn is_whole(&self) -> bool {
        const LARGEST_EXACT: f64 = (1u64 << 53) as f64;
        let is_whole = |x: &f64| x.is_nan() || (*x as i64 as f64 == *x && x.abs() <= LARGEST_EXACT);
        matches!(self, Self::Number(values) if values.iter().all(is_whole))
    }

    fn to_array(&self, as_integers: bool) -> ArrayRef {
        let present = |x: &f64| Some(*x).filter(|x| !x.is_nan());
        match self {
            Self::Number(values) if as_integers => {
                Arc::new(values.iter().map(|x| present(x).map(|x| x as i64)).collect::<Int64Array>())
            }
            Self::Number(values) => Arc::new(values.iter().map(present).collect::<Float64Array>()),
            Self::Date(days) => {
                let milliseconds =
                    days.iter().map(|x| present(x).map(|x| (x * MILLISECONDS_A_DAY).round() as i64));
                Arc::new(milliseconds.collect::<TimestampMillisecondArray>())
            }
            Self::Text { levels, codes } => coded_text(
                levels,
                codes.iter().map(|&code| (code != MISSING).then_some(code as i32)).collect(),
            ),
        }
    }

    pub(crate) fn from_array(array: &dyn Array) -> Option<Self> {
        let float = |cell: Option<i64>| cell.map_or(f64::NAN, |x| x as f64);
        Some(match array.data_type() {
            DataType::Float64 => Self::Number(
                array.as_primitive::<Float64Type>().iter().map(|x| x.unwrap_or(f64::NAN)).collect(),
            ),
            DataType::Int64 => Self::Number(array.as_primitive::<Int64Type>().iter().map(float).collect()),
            DataType::Timestamp(..) => {
                let milliseconds = array.as_primitive_opt::<TimestampMillisecondType>()?;
                Self::Date(milliseconds.iter().map(|x| float(x) / MILLISECONDS_A_DAY).collect())
            }
            _ => {
                let coded = array.as_dictionary_opt::<Int32Type>()?;
                // A dictionary that spans row groups may list a level twice.
                let Self::Text { levels, codes: merged } = Self::text(coded.values().as_string_opt::<i32>()?)
                else {
                    return None;
                };
                let codes =
                    coded.keys().iter().map(|key| key.map_or(MISSING, |key| merged[key as usize])).collect();
                Self::Text { levels, codes }
            }
        })
    }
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
