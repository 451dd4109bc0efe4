//! A normal distribution for each class and number. linfa computes the likelihoods.

use linfa::DatasetBase;
use linfa::traits::Fit;
use linfa_bayes::{GaussianNb, NaiveBayes};
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use crate::moments::Moments;
use crate::varying::Varying;
use crate::{Matrix, Train, linfa_adapter};

/// This share of the largest variance is added to every variance, as in scikit-learn and linfa.
const SMOOTHING: f64 = 1e-9;

/// In standardised units, with a row for each class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Gaussians {
    varying: Varying,
    means: Matrix,
    deviations: Matrix,
}

impl Gaussians {
    pub fn fit(train: &Train, columns: Vec<usize>, standardise: bool) -> Self {
        let (varying, z) = Varying::of_columns(train, columns, true);
        let (moments, units) = (Moments::new(&z, train), &varying.scaler.deviations);
        let (squares, widest) = (moments.squares(), units.iter().copied().fold(0.0, f64::max));
        let deviations = Matrix::from_fn(train.classes, z.columns(), |class, j| {
            let variance = squares.row(class)[j] / (moments.counts[class] - 1).max(1) as f64;
            let ratio = if standardise { 1.0 } else { (widest / units[j]).min(1e100) };
            (variance + SMOOTHING * ratio * ratio).sqrt()
        });
        Self { varying, means: moments.means, deviations }
    }

    pub fn add_log_likelihoods(&self, x: &Matrix, joint: &mut Matrix) {
        let (model, z) = (self.model(), self.varying.apply(x));
        for (&class, logs) in model.joint_log_likelihood(linfa_adapter::records(&z)) {
            joint.iter_rows_mut().zip(logs).for_each(|(joint, log)| joint[class] += log);
        }
    }

    /// linfa's model can be neither saved nor given its parameters. So it is fitted to two rows for each
    /// class, μ − σ and μ + σ, which have just that mean and variance and leave the priors equal.
    fn model(&self) -> GaussianNb<f64, usize> {
        let rows = 2 * self.means.rows();
        let cell = |(i, j): (usize, usize)| {
            self.means.row(i / 2)[j] + [-1.0, 1.0][i % 2] * self.deviations.row(i / 2)[j]
        };
        let records = Array2::from_shape_fn((rows, self.means.columns()), cell);
        let dataset = DatasetBase::new(records, Array1::from_shape_fn(rows, |i| i / 2));
        GaussianNb::params().var_smoothing(0.0).fit(&dataset).expect("the means and deviations are finite")
    }
}
