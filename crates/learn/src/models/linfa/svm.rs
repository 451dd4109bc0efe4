//! linfa's two-class support vector machine.

use linfa::DatasetBase;
use linfa::traits::Fit;
use linfa_svm::Svm;
use ndarray::Array1;
use numeric::Matrix;
use serde::{Deserialize, Serialize};

use super::convert::{as_records, linfa_error};
use crate::models::common::multiclass::Sample;
use crate::{Error, Result, TrainingSet};

/// linfa holds the whole kernel matrix in doubles: 800 MB for this many rows.
pub(super) const MAX_ROWS: usize = 10_000;

/// What linfa learned. The margin is bias + Σ weight·exp(−‖x − support vector‖² / scale²).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LinfaSvm {
    scale: f64,
    support: Matrix,
    weights: Vec<f64>,
    bias: f64,
    pub converged: bool,
}

/// Refuses training rows whose two largest classes make too large a kernel matrix.
pub(super) fn check_size(train: &TrainingSet) -> Result<()> {
    let mut counts = train.class_counts();
    counts.sort_unstable();
    match counts.iter().rev().take(2).sum() {
        ..=MAX_ROWS => Ok(()),
        rows => Err(Error::Unfit(format!(
            "linfa holds the whole kernel matrix, so it takes at most {MAX_ROWS} training rows of any two \
             classes, and there are {rows}; svm-gaussian-medium is the same model without that limit"
        ))),
    }
}

impl LinfaSvm {
    /// Has linfa fit the sample's rows of `z`, which are of two classes.
    pub fn fit(z: &Matrix, sample: &Sample, c: f64, scale: f64) -> Result<Self> {
        let x = z.take_rows(&sample.rows);
        // linfa takes one C for each side, so a side's last row speaks for its weight.
        let mut c_of_label = [c; 2];
        for (&label, weight) in sample.labels.iter().zip(&sample.weights) {
            c_of_label[label as usize] = c * weight;
        }
        let [negative_c, positive_c] = c_of_label;
        let targets: Array1<bool> = sample.labels.iter().map(|&label| label == 1).collect();

        // Shrinking stays off, as it is by default: in linfa 0.8 it gives wrong answers.
        let settings = Svm::<f64, bool>::params().eps(1e-3).gaussian_kernel(scale * scale);
        let dataset = DatasetBase::new(as_records(&x), targets.view());
        let svm = settings.pos_neg_weights(positive_c, negative_c).fit(&dataset).map_err(linfa_error)?;
        if !svm.rho.is_finite() {
            return Err(linfa_error("its solver gave no finite bias"));
        }

        let support = (0..).zip(svm.alpha.iter().copied()).filter(|(_, alpha)| *alpha != 0.0);
        let (rows, weights): (Vec<u32>, Vec<f64>) = support.unzip();
        // linfa tells how its solver ended only in words.
        let converged = svm.to_string().starts_with("Exited");
        Ok(Self { scale, support: x.take_rows(&rows), weights, bias: -svm.rho, converged })
    }

    /// Returns a row's margin, which is positive for the second class.
    pub fn margin(&self, row: &[f64]) -> f64 {
        let term = |(support, weight): (&[f64], &f64)| {
            let squared_distance: f64 = support.iter().zip(row).map(|(a, b)| (a - b) * (a - b)).sum();
            weight * libm::exp(-squared_distance / (self.scale * self.scale))
        };
        self.bias + self.support.iter_rows().zip(&self.weights).map(term).sum::<f64>()
    }
}
