//! A table in memory: named columns of numbers, dates or text.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The code of a missing text value.
pub const MISSING: u32 = u32::MAX;
/// Dates are held in days, and stored in milliseconds.
pub const MILLISECONDS_A_DAY: f64 = 86_400_000.0;

/// Columns of equal length, with distinct names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub columns: Vec<Column>,
}

/// A name and a value for each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub values: Values,
}

/// The cells of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// NaN is missing.
    Number(Vec<f64>),
    /// Days since 1970-01-01, with the time of day as a fraction. NaN is missing.
    Date(Vec<f64>),
    /// Each row's index into the distinct `levels`, or [`MISSING`].
    Text { levels: Vec<String>, codes: Vec<u32> },
}

/// How a column's cells are understood.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[default]
    Number,
    Date,
    Category,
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

    /// Returns the given rows, in the given order.
    pub fn take(&self, rows: &[u32]) -> Self {
        let take = |column: &Column| Column::new(&column.name, column.values.take(rows));
        Self { columns: self.columns.iter().map(take).collect() }
    }
}

impl Column {
    pub fn new(name: impl Into<String>, values: Values) -> Self {
        Self { name: name.into(), values }
    }
}

impl Values {
    /// Collects text cells, with levels in order of first appearance.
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

    /// Returns the kind that holds such values.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Number(_) => Kind::Number,
            Self::Date(_) => Kind::Date,
            Self::Text { .. } => Kind::Category,
        }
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

    /// Returns the values of a column of numbers or dates.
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

    /// Recodes a text column as indices into `order`, with [`MISSING`] for a value that is not there.
    pub fn codes_in(&self, order: &[String]) -> Option<Vec<u32>> {
        let Self::Text { levels, codes } = self else { return None };
        let index: HashMap<_, _> = order.iter().zip(0..).collect();
        let recoded: Vec<_> =
            levels.iter().map(|level| index.get(level).copied().unwrap_or(MISSING)).collect();
        Some(codes.iter().map(|&code| recoded.get(code as usize).copied().unwrap_or(MISSING)).collect())
    }

    /// Returns the given rows, in the given order. Text keeps all its levels.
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

    /// Whether all values are whole numbers. Such columns are stored as integers, as other tools expect of counts and ids.
    pub fn is_whole(&self) -> bool {
        const LARGEST_EXACT: f64 = (1u64 << 53) as f64;
        let is_whole = |x: &f64| x.is_nan() || (*x as i64 as f64 == *x && x.abs() <= LARGEST_EXACT);
        matches!(self, Self::Number(values) if values.iter().all(is_whole))
    }
}
