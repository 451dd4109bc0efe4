//! A covariance matrix Σ, kept in the form that applies its inverse most cheaply.
//!
//! Where Σ has an inverse it is used as it is. Otherwise a ridge is added to its diagonal. The constants are
//! variances of standardised columns.

use numeric::linalg::MatRef;
use serde::{Deserialize, Serialize};

use numeric::Matrix;
use numeric::linalg::{Cholesky, dot, gram, product, project};

/// A direction with less variance than this has none but rounding.
const NEGLIGIBLE_VARIANCE: f64 = 1e-11;
/// The ridge for collinear columns, and for those that are constant within a class. It is too small to blur
/// the others.
const RIDGE: f64 = 1e-4;
/// The ridge for fewer rows than columns. The directions that the rows miss do vary, so it is larger.
const WIDE_RIDGE: f64 = 0.1;

/// An estimated covariance matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Covariance {
    inverse: Inverse,
    pub log_determinant: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Inverse {
    /// Σ⁻¹ = diag(precisions).
    Diagonal { precisions: Vec<f64> },
    /// Σ⁻¹ = WᵀW.
    Full { whitener: Matrix },
    /// Σ⁻¹ = (I − VᵀV) / ridge, where V has a row for each training row.
    Wide { directions: Matrix, ridge: f64 },
}

impl Covariance {
    /// Estimates variances alone, from each column's sum of squared residuals.
    pub fn diagonal(squares: &[f64], degrees_of_freedom: usize) -> Self {
        let variances = squares.iter().map(|squares| match squares / degrees_of_freedom as f64 {
            _ if degrees_of_freedom == 0 => WIDE_RIDGE,
            variance if variance < NEGLIGIBLE_VARIANCE => RIDGE,
            variance => variance,
        });
        Self {
            log_determinant: variances.clone().map(libm::log).sum(),
            inverse: Inverse::Diagonal { precisions: variances.map(f64::recip).collect() },
        }
    }

    /// Estimates Σ from the P × P scatter RᵀR of residuals that have at least P degrees of freedom.
    pub fn full(mut scatter: Matrix, degrees_of_freedom: usize) -> Self {
        scatter.values_mut().iter_mut().for_each(|x| *x /= degrees_of_freedom as f64);
        let factor = Cholesky::new(&scatter, 0.0)
            .filter(|factor| factor.pivots().all(|pivot| pivot >= NEGLIGIBLE_VARIANCE))
            .or_else(|| Cholesky::new(&scatter, RIDGE))
            .expect("a covariance with a ridge is positive definite");
        Self {
            log_determinant: factor.pivots().map(libm::log).sum(),
            inverse: Inverse::Full { whitener: factor.whitener() },
        }
    }

    /// Estimates Σ from fewer residuals R than columns, through an n × n matrix.
    ///
    /// With d degrees of freedom, Woodbury's identity gives the inverse of RᵀR/d + εI as
    /// (I − Rᵀ(RRᵀ + dεI)⁻¹R)/ε, and its determinant as εᴾ·det(RRᵀ + dεI)/(dε)ⁿ.
    pub fn wide(residuals: MatRef<f64>, degrees_of_freedom: usize) -> Self {
        let shift = gram_shift(degrees_of_freedom);
        let factor = factor_gram(residuals, shift);
        let spanned: f64 = factor.pivots().map(|pivot| libm::log(pivot / shift)).sum();
        let directions = product(factor.whitener().view(), residuals);
        Self {
            log_determinant: spanned + residuals.ncols() as f64 * libm::log(WIDE_RIDGE),
            inverse: Inverse::Wide { directions, ridge: WIDE_RIDGE },
        }
    }

    /// Returns Σ⁻¹x for each row x.
    pub fn solve(&self, x: &Matrix) -> Matrix {
        match &self.inverse {
            Inverse::Diagonal { precisions } => {
                Matrix::from_fn(x.rows(), x.columns(), |i, j| x.row(i)[j] * precisions[j])
            }
            Inverse::Full { whitener } => apply_gram(x, &[whitener.view()]),
            Inverse::Wide { directions, ridge } => apply_woodbury(x, &[directions.view()], *ridge),
        }
    }

    /// Returns what [`Self::wide`] and then [`Self::solve`] would. It saves the product that makes V, which
    /// for a few rows `x` is most of the work.
    pub fn solve_wide(residuals: MatRef<f64>, degrees_of_freedom: usize, x: &Matrix) -> Matrix {
        let whitener = factor_gram(residuals, gram_shift(degrees_of_freedom)).whitener();
        apply_woodbury(x, &[residuals, whitener.view()], WIDE_RIDGE)
    }

    /// Returns the squared Mahalanobis distance xᵀΣ⁻¹x of each row x.
    pub fn squared_distances(&self, x: &Matrix) -> Vec<f64> {
        match &self.inverse {
            Inverse::Diagonal { precisions } => {
                x.iter_rows().map(|row| row.iter().zip(precisions).map(|(x, w)| x * x * w).sum()).collect()
            }
            Inverse::Full { whitener } => project(x, whitener).iter_rows().map(|z| dot(z, z)).collect(),
            Inverse::Wide { directions, ridge } => {
                let spanned = project(x, directions);
                x.iter_rows().zip(spanned.iter_rows()).map(|(x, z)| (dot(x, x) - dot(z, z)) / ridge).collect()
            }
        }
    }
}

/// Returns the dε of [`Covariance::wide`].
fn gram_shift(degrees_of_freedom: usize) -> f64 {
    degrees_of_freedom.max(1) as f64 * WIDE_RIDGE
}

/// Factors RRᵀ + shift·I.
fn factor_gram(residuals: MatRef<f64>, shift: f64) -> Cholesky {
    Cholesky::new(&gram(residuals), shift).expect("a Gram matrix with a ridge is positive definite")
}

/// Returns VᵀVx for each row x, where V applies the factors in turn.
fn apply_gram(x: &Matrix, factors: &[MatRef<f64>]) -> Matrix {
    let forward = factors.iter().map(|factor| factor.transpose());
    forward.chain(factors.iter().rev().copied()).fold(x.clone(), |x, factor| product(x.view(), factor))
}

/// Returns (x − VᵀVx) / ridge for each row x, where V applies the factors in turn.
fn apply_woodbury(x: &Matrix, factors: &[MatRef<f64>], ridge: f64) -> Matrix {
    let spanned = apply_gram(x, factors);
    Matrix::from_fn(x.rows(), x.columns(), |i, j| (x.row(i)[j] - spanned.row(i)[j]) / ridge)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wide_form_equals_the_full_one_with_the_same_ridge() {
        let residuals = Matrix::from_fn(5, 12, |i, j| ((i * 12 + j).pow(2) as f64).sin());
        let mut scatter = gram(residuals.view().transpose());
        (0..12).for_each(|j| scatter.row_mut(j)[j] += 4.0 * WIDE_RIDGE);
        let x = Matrix::from_fn(3, 12, |i, j| (i * j) as f64 - 4.0);
        let [wide, full] =
            [Covariance::wide(residuals.view(), 4), Covariance::full(scatter, 4)].map(|form| {
                [form.solve(&x).values(), &form.squared_distances(&x), &[form.log_determinant]].concat()
            });
        let solved = Covariance::solve_wide(residuals.view(), 4, &x);
        assert!(solved.values().iter().zip(&full).all(|(solved, full)| (solved - full).abs() < 1e-8));
        wide.iter().zip(full).for_each(|(wide, full)| assert!((wide - full).abs() < 1e-8, "{wide} {full}"));
    }
}
