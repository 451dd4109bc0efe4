//! Standardising: z = (x − mean) / sd, with the training rows' mean and n − 1 standard deviation.

use serde::{Deserialize, Serialize};

use crate::Term;
use numeric::Matrix;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaler {
    pub means: Vec<f64>,
    pub deviations: Vec<f64>,
}

impl Scaler {
    /// A constant column is divided by 1. Indicators stay 0 or 1: scaled, a rare level would
    /// outweigh every other column.
    pub fn fit(x: &Matrix, terms: &[Term]) -> Self {
        let n = x.rows() as f64;
        // Sums are taken about the first row, so that a constant column's mean is exact.
        let origin = x.row(0);
        let mut means = vec![0.0; x.columns()];
        for row in x.iter_rows() {
            means.iter_mut().zip(row).zip(origin).for_each(|((sum, x), origin)| *sum += x - origin);
        }
        means.iter_mut().zip(origin).for_each(|(mean, origin)| *mean = origin + *mean / n);
        let mut deviations = vec![0.0; x.columns()];
        for row in x.iter_rows() {
            deviations
                .iter_mut()
                .zip(row)
                .zip(&means)
                .for_each(|((sum, x), mean)| *sum += (x - mean) * (x - mean));
        }
        for (j, ((mean, deviation), term)) in means.iter_mut().zip(&mut deviations).zip(terms).enumerate() {
            (*mean, *deviation) = match term.level {
                Some(_) => (0.0, 1.0),
                // Squares overflow from 10¹⁵⁴.
                None if *deviation == f64::INFINITY => {
                    (*mean, x.column(j).map(|x| (x - *mean) / (n - 1.0).sqrt()).fold(0.0, libm::hypot))
                }
                None if *deviation > 0.0 => (*mean, (*deviation / (n - 1.0)).sqrt()),
                None => (*mean, 1.0),
            };
        }
        Self { means, deviations }
    }

    pub fn apply(&self, x: &Matrix) -> Matrix {
        let mut z = x.clone();
        for row in z.iter_rows_mut() {
            row.iter_mut()
                .zip(&self.means)
                .zip(&self.deviations)
                .for_each(|((x, mean), sd)| *x = (*x - mean) / sd);
        }
        z
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_whose_squares_overflow_are_standardised() {
        let x = Matrix::new(3, 1, vec![1e200, 2e200, 3e200]);
        let z = Scaler::fit(&x, &[Term { predictor: 0, level: None }]).apply(&x);
        assert!(z.values().iter().zip([-1.0, 0.0, 1.0]).all(|(z, expected)| (z - expected).abs() < 1e-12));
    }
}
