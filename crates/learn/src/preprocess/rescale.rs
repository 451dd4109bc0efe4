//! Bringing columns of extreme magnitude into the range where arithmetic works.
//!
//! Squares underflow below 10⁻¹⁵⁴ and overflow above 10¹⁵⁴, and some learners work in single precision. So a
//! column that lies far from 1 is divided by a power of two. That changes the exponents of its values and
//! none of their digits, so every learner sees the same table in other units.

use std::cmp::Reverse;

use numeric::Matrix;
use serde::{Deserialize, Serialize};

/// A column is extreme if the binary exponent of its largest absolute value is further from 0 than this:
/// about 10¹⁹ either way. Any 64-bit integer is ordinary.
const MAX_ORDINARY_EXPONENT: i32 = 64;
/// Columns whose exponents are within this of an extreme column's, about 10¹⁰ times, are divided by the same
/// power. They keep their relative sizes, which matter to the learners that do not standardise.
const SHARED_UNIT_SPAN: i32 = 32;

/// The divisors of the extreme columns. An ordinary table has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Rescaler {
    /// In ascending order of columns.
    columns: Vec<ColumnUnit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct ColumnUnit {
    column: usize,
    /// The power of two that the column is divided by.
    unit: f64,
}

/// The binary exponent of a column's largest absolute value.
#[derive(Clone, Copy)]
struct ColumnMagnitude {
    column: usize,
    exponent: i32,
}

impl Rescaler {
    /// Finds the extreme columns of `x`, whose values are finite or NaN. Of those that share a unit, the
    /// largest value comes to lie between 1 and 2.
    pub fn fit(x: &Matrix) -> Self {
        let mut remaining = magnitudes(x);
        let mut columns = Vec::new();
        remaining.sort_by_key(|magnitude| Reverse(magnitude.exponent.abs()));
        while let Some(&extreme) =
            remaining.first().filter(|first| first.exponent.abs() > MAX_ORDINARY_EXPONENT)
        {
            let is_alike =
                |other: &mut ColumnMagnitude| (other.exponent - extreme.exponent).abs() <= SHARED_UNIT_SPAN;
            let alike: Vec<ColumnMagnitude> = remaining.extract_if(.., is_alike).collect();
            let largest = alike.iter().map(|magnitude| magnitude.exponent).fold(extreme.exponent, i32::max);
            let unit = libm::scalbn(1.0, largest);
            columns.extend(alike.iter().map(|magnitude| ColumnUnit { column: magnitude.column, unit }));
        }
        columns.sort_by_key(|rescaled| rescaled.column);
        Self { columns }
    }

    /// Divides the extreme columns by their units. A new value that would overflow becomes the largest finite
    /// one.
    pub fn apply(&self, x: &mut Matrix) {
        if self.is_identity() {
            return;
        }
        for row in x.iter_rows_mut() {
            for &ColumnUnit { column, unit } in &self.columns {
                row[column] = (row[column] / unit).clamp(f64::MIN, f64::MAX);
            }
        }
    }

    /// What a column is divided by: 1 unless it is extreme.
    pub fn unit(&self, column: usize) -> f64 {
        let found = self.columns.binary_search_by_key(&column, |rescaled| rescaled.column);
        found.map_or(1.0, |index| self.columns[index].unit)
    }

    /// Whether no column is extreme.
    pub fn is_identity(&self) -> bool {
        self.columns.is_empty()
    }
}

/// Lists the magnitude of each column that has a value other than 0.
fn magnitudes(x: &Matrix) -> Vec<ColumnMagnitude> {
    let mut largest = vec![0.0; x.columns()];
    for row in x.iter_rows() {
        for (largest, value) in largest.iter_mut().zip(row) {
            // A missing value fails the comparison.
            *largest = if value.abs() > *largest { value.abs() } else { *largest };
        }
    }
    let nonzero = largest.into_iter().enumerate().filter(|&(_, largest)| largest > 0.0);
    nonzero.map(|(column, largest)| ColumnMagnitude { column, exponent: libm::ilogb(largest) }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_columns_are_left_alone() {
        let x = Matrix::from_rows(&[[1.8e19, 1e-19, 0.0, f64::NAN, 1e-300], [3.0, 0.0, 0.0, f64::NAN, 0.5]]);
        assert!(Rescaler::fit(&x).is_identity());
    }

    #[test]
    fn extreme_columns_of_like_size_share_a_unit_and_lose_no_digit() {
        let original = [3e-200, -7e-205, 2.5, 1.7e308, 5e-324];
        let mut x = Matrix::from_rows(&[original]);
        let rescaler = Rescaler::fit(&x);
        rescaler.apply(&mut x);
        assert_eq!((rescaler.unit(1), rescaler.unit(2)), (rescaler.unit(0), 1.0));
        assert!([0, 3, 4].iter().all(|&column| (1.0..2.0).contains(&x.row(0)[column])), "{x:?}");
        assert!((0..5).all(|column| x.row(0)[column] * rescaler.unit(column) == original[column]));
    }

    #[test]
    fn a_new_value_stays_finite_or_missing() {
        let mut new = Matrix::from_rows(&[[-1e100], [f64::NAN]]);
        Rescaler::fit(&Matrix::from_rows(&[[1e-300]])).apply(&mut new);
        assert!(new.row(0)[0] == f64::MIN && new.row(1)[0].is_nan());
    }
}
