//! A normal distribution for each class and each number.

use numeric::Matrix;
use serde::{Deserialize, Serialize};

use crate::TrainingSet;
use crate::models::common::moments::Moments;
use crate::models::common::normal::add_normal_log_likelihoods;
use crate::models::common::varying::Varying;

/// This share of the largest variance is added to every variance: scikit-learn's `var_smoothing`.
const VARIANCE_SMOOTHING: f64 = 1e-9;
/// The ratio of two columns' standard deviations is cut to this, so that its square is finite.
const MAX_DEVIATION_RATIO: f64 = 1e100;

/// The means and standard deviations of some columns, in standardised units, with a row for each class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Gaussians {
    varying: Varying,
    means: Matrix,
    deviations: Matrix,
}

impl Gaussians {
    /// Fits the given columns. With `standardise`, each is smoothed by a share of its own variance, and
    /// otherwise by a share of the largest.
    pub fn fit(train: &TrainingSet, columns: Vec<usize>, standardise: bool) -> Self {
        let (varying, z) = Varying::of_columns(train, columns, true);
        let moments = Moments::new(&z, train);
        let squares = moments.squares();
        let column_deviations = &varying.scaler.deviations;
        let largest = column_deviations.iter().copied().fold(0.0, f64::max);
        let deviations = Matrix::from_fn(train.classes, z.columns(), |class, j| {
            let variance = squares.row(class)[j] / (moments.counts[class] - 1).max(1) as f64;
            let ratio =
                if standardise { 1.0 } else { (largest / column_deviations[j]).min(MAX_DEVIATION_RATIO) };
            (variance + VARIANCE_SMOOTHING * ratio * ratio).sqrt()
        });
        Self { varying, means: moments.means, deviations }
    }

    /// Adds each row's log-likelihood under each class to `log_joint`.
    pub fn add_log_likelihoods(&self, x: &Matrix, log_joint: &mut Matrix) {
        add_normal_log_likelihoods(&self.varying.apply(x), &self.means, &self.deviations, log_joint);
    }
}
