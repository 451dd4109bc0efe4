//! Principal component analysis of the numbers, which are centred but not scaled.

use serde::{Deserialize, Serialize};

use numeric::Matrix;
use numeric::linalg;

/// A component with less than this share of the first one's variance is rounding error.
const NEGLIGIBLE_VARIANCE: f64 = 1e-12;

/// Fitted principal components.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Pca {
    /// The columns that the components replace, ascending.
    columns: Vec<usize>,
    means: Vec<f64>,
    /// A unit vector in each row, the largest variance first.
    directions: Matrix,
}

impl Pca {
    /// Finds the components of the given columns, or None if those do not vary. `amount` is a count of
    /// components, or below 1 the share of the variance that they must explain.
    pub fn fit(x: &Matrix, columns: Vec<usize>, amount: f64) -> Option<Self> {
        let means = columns.iter().map(|&j| x.column(j).sum::<f64>() / x.rows() as f64).collect();
        let mut pca = Self { columns, means, directions: Matrix::default() };
        let centred = pca.centred(x);
        // XᵀX and XXᵀ have the same non-zero eigenvalues, so the smaller one serves.
        let is_wide = centred.columns() > centred.rows();
        let scatter = linalg::gram(if is_wide { centred.view() } else { centred.view().transpose() });
        if scatter.rows() == 0 || !scatter.values().iter().all(|value| value.is_finite()) {
            return None;
        }
        let (variances, vectors) = linalg::symmetric_eigen(&scatter);
        let count = component_count(&variances, amount);
        let vectors = vectors.take_rows(&(0..count as u32).collect::<Vec<_>>());
        pca.directions = if is_wide { linalg::product(vectors.view(), centred.view()) } else { vectors };
        for direction in pca.directions.iter_rows_mut() {
            let length = linalg::dot(direction, direction).sqrt();
            direction.iter_mut().for_each(|value| *value /= length);
        }
        (count > 0).then_some(pca)
    }

    /// The number of components.
    pub fn components(&self) -> usize {
        self.directions.rows()
    }

    /// Lists which of so many columns are not replaced by components.
    pub fn untouched_columns(&self, columns: usize) -> Vec<usize> {
        (0..columns).filter(|j| self.columns.binary_search(j).is_err()).collect()
    }

    /// Returns the untouched columns of `x`, followed by its components.
    pub fn apply(&self, x: &Matrix) -> Matrix {
        let untouched = self.untouched_columns(x.columns());
        let components = linalg::project(&self.centred(x), &self.directions);
        Matrix::from_fn(x.rows(), untouched.len() + self.components(), |i, j| match untouched.get(j) {
            Some(&column) => x.row(i)[column],
            None => components.row(i)[j - untouched.len()],
        })
    }

    fn centred(&self, x: &Matrix) -> Matrix {
        Matrix::from_fn(x.rows(), self.columns.len(), |i, j| x.row(i)[self.columns[j]] - self.means[j])
    }
}

/// Returns how many of the descending variances `amount` asks for, leaving out the negligible ones.
fn component_count(variances: &[f64], amount: f64) -> usize {
    let rank = variances.partition_point(|&variance| variance > NEGLIGIBLE_VARIANCE * variances[0]);
    if amount >= 1.0 {
        return rank.min(amount as usize);
    }
    let explained = |count: usize| variances[..count].iter().sum::<f64>();
    let wanted = amount * explained(rank);
    (0..rank).find(|&count| explained(count) >= wanted).unwrap_or(rank)
}
