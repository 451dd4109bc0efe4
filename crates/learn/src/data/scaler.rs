//! Standardising columns.

use serde::{Deserialize, Serialize};

use crate::Term;
use numeric::Matrix;

/// The transform z = (x − mean) / sd of each column, like scikit-learn's `StandardScaler` but with the
/// divisor n − 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaler {
    /// What is subtracted from each column.
    pub means: Vec<f64>,
    /// What each column is then divided by.
    pub deviations: Vec<f64>,
}

impl Scaler {
    /// Finds the means and standard deviations of the columns of `x`, which has at least one row.
    ///
    /// A constant column is divided by 1. The indicators among `terms` stay 0 or 1: scaled, a rare level
    /// would outweigh every other column.
    pub fn fit(x: &Matrix, terms: &[Term]) -> Self {
        let n = x.rows() as f64;
        let mut means = column_means(x);
        let mut squares = vec![0.0; x.columns()];
        for row in x.iter_rows() {
            for ((sum, x), mean) in squares.iter_mut().zip(row).zip(&means) {
                *sum += (x - mean) * (x - mean);
            }
        }
        let mut deviations = vec![1.0; x.columns()];
        for (j, term) in terms.iter().enumerate() {
            if term.level.is_some() {
                means[j] = 0.0;
            } else if squares[j] == f64::INFINITY {
                // Squares overflow from 10¹⁵⁴, and `hypot` does not.
                deviations[j] = x.column(j).map(|x| (x - means[j]) / (n - 1.0).sqrt()).fold(0.0, libm::hypot);
            } else if squares[j] > 0.0 {
                deviations[j] = (squares[j] / (n - 1.0)).sqrt();
            }
        }
        Self { means, deviations }
    }

    /// Fits columns that are all numbers.
    pub fn fit_numbers(x: &Matrix) -> Self {
        Self::fit(x, &Term::numbers(x.columns()))
    }

    /// Returns the rows of `x`, standardised.
    pub fn apply(&self, x: &Matrix) -> Matrix {
        let mut z = x.clone();
        for row in z.iter_rows_mut() {
            for ((x, mean), sd) in row.iter_mut().zip(&self.means).zip(&self.deviations) {
                *x = (*x - mean) / sd;
            }
        }
        z
    }
}

/// Returns each column's mean. Sums are taken about the first row, so that a constant column's mean is exact.
fn column_means(x: &Matrix) -> Vec<f64> {
    let origin = x.row(0);
    let mut sums = vec![0.0; x.columns()];
    for row in x.iter_rows() {
        for ((sum, x), origin) in sums.iter_mut().zip(row).zip(origin) {
            *sum += x - origin;
        }
    }
    sums.iter().zip(origin).map(|(sum, origin)| origin + sum / x.rows() as f64).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_whose_squares_overflow_are_standardised() {
        let x = Matrix::new(3, 1, vec![1e200, 2e200, 3e200]);
        let z = Scaler::fit_numbers(&x).apply(&x);
        assert!(z.values().iter().zip([-1.0, 0.0, 1.0]).all(|(z, expected)| (z - expected).abs() < 1e-12));
    }
}
