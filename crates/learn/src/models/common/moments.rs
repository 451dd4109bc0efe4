//! Class means, and the scatter about them: all that a Gaussian model needs to know of the rows.

use std::sync::OnceLock;

use numeric::linalg::MatRef;

use crate::TrainingSet;
use crate::grouping::split_by_id;
use numeric::Matrix;
use numeric::linalg;

/// The mean of each class, and each row's residual from it.
pub(crate) struct Moments {
    /// The number of rows of each class.
    pub counts: Vec<usize>,
    /// A row for each class.
    pub means: Matrix,
    /// Each row minus its class's mean: the first class's rows, then the second's, and so on.
    pub residuals: Matrix,
    scatter: OnceLock<Matrix>,
}

impl Moments {
    /// Works out the moments of `x`, which holds the rows of `train` in any units.
    pub fn new(x: &Matrix, train: &TrainingSet) -> Self {
        let counts = train.class_counts();
        let by_class: Vec<u32> = split_by_id(0.., &train.labels, train.classes).concat();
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

    /// The residuals of one class's rows.
    pub fn residuals_of(&self, class: usize) -> MatRef<'_, f64> {
        self.residuals.view().subrows(self.counts[..class].iter().sum(), self.counts[class])
    }

    /// The degrees of freedom of the pooled covariance: n − K.
    pub fn degrees_of_freedom(&self) -> usize {
        self.residuals.rows() - self.counts.len()
    }

    /// The within-class scatter matrix RᵀR, of the residuals R of all classes. It is made on first use.
    pub fn scatter(&self) -> &Matrix {
        self.scatter.get_or_init(|| linalg::gram(self.residuals.view().transpose()))
    }

    /// Returns the sum of squared residuals, with a row for each class.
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
