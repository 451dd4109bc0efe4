//! linfa's two-class support vector machine.

use linfa::DatasetBase;
use linfa::traits::Fit;
use linfa_svm::Svm;
use ndarray::Array1;
use serde::{Deserialize, Serialize};

use super::{records, refusal};
use crate::coding::Sample;
use crate::{Error, Matrix, Result, Train};

/// linfa holds the whole kernel matrix in doubles: 800 MB for this many rows.
const MOST_ROWS: usize = 10_000;

/// Its margin is bias + Σ weight·exp(−‖x − support vector‖² / scale²).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Machine {
    scale: f64,
    support: Matrix,
    weights: Vec<f64>,
    bias: f64,
    pub converged: bool,
}

pub(super) fn check_size(train: &Train) -> Result<()> {
    let mut counts = train.class_counts();
    counts.sort_unstable();
    match counts.iter().rev().take(2).sum() {
        ..=MOST_ROWS => Ok(()),
        rows => Err(Error::Unfit(format!(
            "linfa holds the whole kernel matrix, so it takes at most {MOST_ROWS} training rows of any two \
             classes, and there are {rows}; svm-gaussian-medium is the same model without that limit"
        ))),
    }
}

pub(super) fn fit(z: &Matrix, sample: &Sample, c: f64, scale: f64) -> Result<Machine> {
    let x = z.take_rows(&sample.rows);
    let mut prices = [c; 2];
    sample
        .labels
        .iter()
        .zip(&sample.weights)
        .for_each(|(&label, weight)| prices[label as usize] = c * weight);
    let targets: Array1<bool> = sample.labels.iter().map(|&label| label == 1).collect();
    // Shrinking stays off, as it is by default: in linfa 0.8 it gives wrong answers.
    let settings = Svm::<f64, bool>::params().eps(1e-3).gaussian_kernel(scale * scale);
    let dataset = DatasetBase::new(records(&x), targets.view());
    let svm = settings.pos_neg_weights(prices[1], prices[0]).fit(&dataset).map_err(refusal)?;
    if !svm.rho.is_finite() {
        return Err(refusal("its solver gave no finite bias"));
    }
    let (rows, weights): (Vec<u32>, _) =
        (0..).zip(svm.alpha.iter().copied()).filter(|(_, alpha)| *alpha != 0.0).unzip();
    // How the solver ended is told only in words.
    let converged = svm.to_string().starts_with("Exited");
    Ok(Machine { scale, support: x.take_rows(&rows), weights, bias: -svm.rho, converged })
}

impl Machine {
    pub fn margin(&self, row: &[f64]) -> f64 {
        let term = |(support, weight): (&[f64], &f64)| {
            let distance: f64 = support.iter().zip(row).map(|(a, b)| (a - b) * (a - b)).sum();
            weight * libm::exp(-distance / (self.scale * self.scale))
        };
        self.bias + self.support.iter_rows().zip(&self.weights).map(term).sum::<f64>()
    }
}
