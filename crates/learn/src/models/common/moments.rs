//! Each class's mean and the scatter about it: all that a Gaussian model needs of the rows.

use std::sync::OnceLock;

use numeric::linalg::MatRef;

use crate::TrainingSet;
use numeric::Matrix;
use numeric::linalg;

pub(crate) struct Moments {
    pub counts: Vec<usize>,
    /// A row for each class.
    pub means: Matrix,
    /// Each row minus its class's mean: the first class's rows, then the second's, and so on.
    pub residuals: Matrix,
    scatter: OnceLock<Matrix>,
}

impl Moments {
    /// `x` holds the rows of `train`, in any units.
    pub fn new(x: &Matrix, train: &TrainingSet) -> Self {
        let counts = train.class_counts();
        let mut by_class: Vec<u32> = (0..train.rows() as u32).collect();
        by_class.sort_by_key(|&row| train.labels[row as usize]);
        let mut residuals = x.take_rows(&by_class);
        let mut means = Matrix::zeros(train.classes, x.columns());
        let mut rest = residuals.values_mut();
        for (mean, &count) in means.iter_rows_mut().zip(&counts) {
            let rows = rest.split_off_mut(..count * mean.len()).expect("the counts add up to the rows");
            for row in rows.chunks_exact(mean.len()) {
                mean.iter_mut().zip(row).for_each(|(sum, x)| *sum += x);
            }
            mean.iter_mut().for_each(|sum| *sum /= count as f64);
            for row in rows.chunks_exact_mut(mean.len()) {
                row.iter_mut().zip(&*mean).for_each(|(x, mean)| *x -= mean);
            }
        }
        Self { counts, means, residuals, scatter: OnceLock::new() }
    }

    pub fn residuals_of(&self, class: usize) -> MatRef<'_, f64> {
        self.residuals.view().subrows(self.counts[..class].iter().sum(), self.counts[class])
    }

    /// The degrees of freedom of the pooled covariance: n − K.
    pub fn degrees(&self) -> usize {
        self.residuals.rows() - self.counts.len()
    }

    /// RᵀR over the residuals of all classes.
    pub fn scatter(&self) -> &Matrix {
        self.scatter.get_or_init(|| linalg::gram(self.residuals.view().transpose()))
    }

    /// The sum of squared residuals, for each class and column.
    pub fn squares(&self) -> Matrix {
        let mut squares = Matrix::zeros(self.means.rows(), self.means.columns());
        let mut rows = self.residuals.iter_rows();
        for (sums, &count) in squares.iter_rows_mut().zip(&self.counts) {
            for row in rows.by_ref().take(count) {
                sums.iter_mut().zip(row).for_each(|(sum, x)| *sum += x * x);
            }
        }
        squares
    }
}
