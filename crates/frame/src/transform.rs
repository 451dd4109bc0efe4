//! Row-wise changes to a table. They learn nothing from other rows, so featurize applies them before
//! splitting, and `predict` repeats them on new rows.

use std::collections::BTreeSet;

use crate::{Column, MILLISECONDS_A_DAY, ROW, Table, Values, as_text};
use chrono::{DateTime, Datelike, Timelike};
use error::{Error, Result, suggestion};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a user's own column `row` is called in a run, where `row` numbers the rows.
const USERS_ROW: &str = "row (original)";

/// A change that looks at one row at a time, and so learns nothing from the others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Transform {
    /// Moves the non-zero values of these columns to the left, in order.
    Pack(Vec<String>),
    /// Moves each non-zero value v of these columns to the v-th of them.
    Position(Vec<String>),
    /// Adds `log(x)`, the natural logarithm, for each of these columns. It is missing where x ≤ 0.
    Log(Vec<String>),
    /// Adds `a/b`, the first column divided by the second. It is missing where b = 0.
    Ratio([String; 2]),
    /// Adds one part of a date, such as `month(date)`.
    Calendar {
        /// The column of dates.
        column: String,
        /// The part to add.
        part: CalendarPart,
    },
    /// Turns these columns of numbers into categories.
    Category(Vec<String>),
    /// Makes some values of a column of numbers missing.
    Missing {
        /// The column.
        column: String,
        /// The values that become missing.
        values: Vec<f64>,
    },
}

/// A part of a date, as a whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CalendarPart {
    /// From 1 to 12.
    Month,
    /// The day of the month, from 1 to 31.
    Day,
    /// From 1 for Monday to 7 for Sunday.
    Weekday,
    /// From 0 to 23.
    Hour,
}

impl CalendarPart {
    /// Every part, from the longest period to the shortest.
    pub const ALL: [Self; 4] = [Self::Month, Self::Day, Self::Weekday, Self::Hour];

    /// Takes this part of a date that is given in days since 1970. It is NaN where the date is missing.
    pub fn of(self, days: f64) -> f64 {
        let milliseconds = Some((days * MILLISECONDS_A_DAY).round()).filter(|time| time.is_finite());
        let Some(time) = milliseconds.and_then(|time| DateTime::from_timestamp_millis(time as i64)) else {
            return f64::NAN;
        };
        f64::from(match self {
            Self::Month => time.month(),
            Self::Day => time.day(),
            Self::Weekday => time.weekday().number_from_monday(),
            Self::Hour => time.hour(),
        })
    }
}

/// Applies the transforms in order, then gives every column its [`name_in_run`].
pub fn apply(table: &mut Table, transforms: &[Transform]) -> Result<()> {
    for transform in transforms {
        let columns = reads(transform).iter().map(|name| numbers(table, name)).collect::<Result<Vec<_>>>()?;
        let results = compute(transform, &columns)?;
        let names = if adds(transform).is_empty() { reads(transform).to_vec() } else { adds(transform) };
        for (name, values) in names.into_iter().zip(results) {
            match table.columns.iter_mut().find(|column| column.name == name) {
                Some(column) => column.values = values,
                None => table.columns.push(Column::new(name, values)),
            }
        }
    }
    if table.column(ROW).is_some() && table.column(USERS_ROW).is_some() {
        return Err(Error::input(format!("the table has both `{ROW}` and `{USERS_ROW}`; rename one")));
    }
    table.columns.iter_mut().filter(|column| column.name == ROW).for_each(|row| row.name = USERS_ROW.into());
    Ok(())
}

/// Computes the columns that a transform adds or rewrites, from the `columns` that it [`reads`].
fn compute(transform: &Transform, columns: &[&[f64]]) -> Result<Vec<Values>> {
    let numbers = match transform {
        Transform::Pack(_) => pack(columns),
        Transform::Position(names) => position(columns, names)?,
        Transform::Log(_) => columns.iter().map(|xs| finite(xs.iter().map(|x| x.ln()))).collect(),
        Transform::Ratio(_) => vec![finite(columns[0].iter().zip(columns[1]).map(|(a, b)| a / b))],
        Transform::Calendar { part, .. } => vec![columns[0].iter().map(|&days| part.of(days)).collect()],
        Transform::Missing { values, .. } => {
            vec![columns[0].iter().map(|x| if values.contains(x) { f64::NAN } else { *x }).collect()]
        }
        Transform::Category(_) => {
            return Ok(columns.iter().map(|codes| as_text(&Values::Number(codes.to_vec()))).collect());
        }
    };
    Ok(numbers.into_iter().map(Values::Number).collect())
}

/// The columns, by their [`name_in_file`], that new rows must bring for [`apply`] to yield the
/// `predictors`. They include whatever a transform reads, even where that is no predictor itself.
pub fn required<'a>(
    transforms: &'a [Transform],
    predictors: impl IntoIterator<Item = &'a str>,
) -> Vec<&'a str> {
    let added: BTreeSet<_> = transforms.iter().flat_map(adds).collect();
    let mut seen = BTreeSet::new();
    let read = transforms.iter().flat_map(reads).map(String::as_str);
    let names = predictors.into_iter().map(name_in_file).chain(read);
    names.filter(|&name| !added.contains(name) && seen.insert(name)).collect()
}

/// The columns that a transform reads. All must hold numbers.
pub fn reads(transform: &Transform) -> &[String] {
    match transform {
        Transform::Pack(names) | Transform::Position(names) | Transform::Log(names) => names,
        Transform::Category(names) => names,
        Transform::Ratio(names) => names,
        Transform::Calendar { column, .. } | Transform::Missing { column, .. } => {
            std::slice::from_ref(column)
        }
    }
}

/// The columns that a transform adds. Those that add none rewrite what they read.
pub fn adds(transform: &Transform) -> Vec<String> {
    match transform {
        Transform::Pack(_) | Transform::Position(_) | Transform::Category(_) | Transform::Missing { .. } => {
            Vec::new()
        }
        Transform::Calendar { column, part } => {
            vec![format!("{}({column})", format!("{part:?}").to_lowercase())]
        }
        Transform::Log(names) => names.iter().map(|name| format!("log({name})")).collect(),
        Transform::Ratio([above, below]) => vec![format!("{above}/{below}")],
    }
}

/// A column's name in the features file, from its name in the user's file.
pub fn name_in_run(name: &str) -> &str {
    if name == ROW { USERS_ROW } else { name }
}

/// A column's name in the user's file, from its name in the features file.
pub fn name_in_file(name: &str) -> &str {
    if name == USERS_ROW { ROW } else { name }
}

fn numbers<'a>(table: &'a Table, name: &str) -> Result<&'a [f64]> {
    let column = table.column(name).ok_or_else(|| {
        Error::input(format!("a transform needs a column `{name}`; {}", suggestion(name, table.names())))
    })?;
    column.values.numbers().ok_or_else(|| {
        Error::input(format!(
            "a transform needs numbers, and `{name}` holds text; mend its cells or leave it out of the transform"
        ))
    })
}

/// The logarithm of zero and a ratio over zero are missing.
fn finite(values: impl Iterator<Item = f64>) -> Vec<f64> {
    values.map(|x| if x.is_finite() { x } else { f64::NAN }).collect()
}

/// Each row's non-zero values move to the left, in order: 0 2 0 4 becomes 2 4 0 0.
fn pack(columns: &[&[f64]]) -> Vec<Vec<f64>> {
    let mut packed = zeros_like(columns);
    let mut filled = vec![0; packed.first().map_or(0, Vec::len)];
    for column in columns {
        for (row, value) in entries(column) {
            packed[filled[row]][row] = value;
            filled[row] += 1;
        }
    }
    packed
}

/// Each non-zero value v moves to the v-th column: 2 4 0 0 becomes 0 2 0 4.
fn position(columns: &[&[f64]], names: &[String]) -> Result<Vec<Vec<f64>>> {
    let mut placed = zeros_like(columns);
    let last = columns.len();
    for (column, name) in columns.iter().zip(names) {
        for (row, value) in entries(column) {
            if value.fract() != 0.0 || !(1.0..=last as f64).contains(&value) {
                return Err(Error::input(format!(
                    "row {} of `{name}` holds {value}, and `position` over {last} columns needs whole numbers \
                     from 0 to {last}; list a column for every position",
                    row + 1
                )));
            }
            placed[value as usize - 1][row] = value;
        }
    }
    Ok(placed)
}

fn zeros_like(columns: &[&[f64]]) -> Vec<Vec<f64>> {
    columns.iter().map(|column| vec![0.0; column.len()]).collect()
}

/// The rows that hold something, with their values. A blank counts as zero.
fn entries(column: &[f64]) -> impl Iterator<Item = (usize, f64)> {
    column.iter().copied().enumerate().filter(|&(_, value)| value != 0.0 && !value.is_nan())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table<const N: usize>(names: [&str; N], rows: &[[f64; N]]) -> Table {
        let column = |(j, name)| Column::new(name, Values::Number(rows.iter().map(|row| row[j]).collect()));
        Table { columns: names.into_iter().enumerate().map(column).collect() }
    }

    fn applied(mut table: Table, transforms: &[Transform]) -> Result<Table> {
        apply(&mut table, transforms).map(|()| table)
    }

    fn strings(names: &[&str]) -> Vec<String> {
        names.iter().map(|&name| name.into()).collect()
    }

    #[test]
    fn pack_and_position_undo_each_other() {
        let names = ["a", "b", "c"];
        let placed = table(names, &[[0.0, 2.0, 3.0], [1.0, 0.0, 3.0], [0.0; 3]]);
        let packed = table(names, &[[2.0, 3.0, 0.0], [1.0, 3.0, 0.0], [0.0; 3]]);
        assert_eq!(applied(placed.clone(), &[Transform::Pack(strings(&names))]).unwrap(), packed);
        assert_eq!(applied(packed, &[Transform::Position(strings(&names))]).unwrap(), placed);
    }

    #[test]
    fn a_value_without_a_position_is_named() {
        let error = applied(table(["a", "b"], &[[1.0, 3.0]]), &[Transform::Position(strings(&["a", "b"]))]);
        assert!(error.unwrap_err().to_string().starts_with("row 1 of `b` holds 3"));
    }

    #[test]
    fn an_undefined_logarithm_or_ratio_is_missing() {
        let transforms = [Transform::Log(strings(&["b"])), Transform::Ratio(["a".into(), "b".into()])];
        let result = applied(table(["a", "b"], &[[3.0, 2.0], [3.0, 0.0]]), &transforms).unwrap();
        for (name, first) in [("log(b)", std::f64::consts::LN_2), ("a/b", 1.5)] {
            let values = result.column(name).unwrap().values.numbers().unwrap();
            assert!(values[0] == first && values[1].is_nan(), "{name}");
        }
    }

    /// 19,782.75 days after 1970 is 18:00 on Thursday, 29 February 2024.
    #[test]
    fn a_date_gives_its_calendar_parts() {
        let transforms = CalendarPart::ALL.map(|part| Transform::Calendar { column: "d".into(), part });
        let result = applied(table(["d"], &[[19_782.75], [f64::NAN]]), &transforms).unwrap();
        for (name, first) in [("month(d)", 2.0), ("day(d)", 29.0), ("weekday(d)", 4.0), ("hour(d)", 18.0)] {
            let values = result.column(name).unwrap().values.numbers().unwrap();
            assert!(values[0] == first && values[1].is_nan(), "{name}");
        }
    }

    #[test]
    fn the_required_columns_are_enough_to_rebuild_the_predictors() {
        let transforms = [Transform::Ratio(["a".into(), "b".into()]), Transform::Log(strings(&["a/b"]))];
        let predictors = [USERS_ROW, "log(a/b)"];
        assert_eq!(required(&transforms, predictors), ["row", "a", "b"]);
        let result = applied(table(["row", "a", "b"], &[[1.0; 3]]), &transforms).unwrap();
        assert!(predictors.iter().all(|name| result.column(name).is_some()));
    }
}
