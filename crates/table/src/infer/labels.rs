//! Labels, subjects and identifiers, which must stay as they were typed: `1.10` is not `1.1`, nor `2-` minus two.

use pipeline::Decimal;

use super::column::{Inference, MAX_CODES};
use crate::cells::TextCells;
use crate::parse::number;

/// A target with more distinct values than this may be a measurement. School marks from 0 to 20 have fewer.
const MAX_GRADES: usize = 30;

/// Returns each row's number, if the cells are plain numbers that give their spelling back.
///
/// A whole number may have a sign or a fraction of zeros: a data frame writes `1` as `1.0`.
pub fn as_numbers(column: &Inference, cells: &TextCells) -> Option<Vec<f64>> {
    let decimal = column.table.decimal;
    let number = |cell: &String| {
        if column.expected.missing.among_numbers(cell) {
            return Some(f64::NAN);
        }
        let with_point = if decimal == Decimal::Comma { cell.replace(',', ".") } else { cell.clone() };
        let number = number::plain(&with_point, Decimal::Point)?;
        let is_whole = number.fract() == 0.0 && (with_point.contains('.') || cell.parse::<i64>().is_ok());
        let has_thousands_mark =
            decimal == Decimal::Comma && cell.split('.').nth(1).is_some_and(|group| group.len() == 3);
        (!has_thousands_mark && (is_whole || frame::spell::number(number) == with_point)).then_some(number)
    };
    let numbers: Vec<_> = cells.spellings.iter().map(number).collect::<Option<_>>()?;
    numbers.iter().any(|number| !number.is_nan()).then(|| cells.expand(&numbers))
}

/// Whether a target has so many distinct values that it should be read as a measurement, to be refused as one.
pub fn may_be_measurement(cells: &TextCells) -> bool {
    let distinct = cells.spellings.len();
    distinct > MAX_GRADES || (distinct > MAX_CODES && 2 * distinct > cells.codes.len())
}
