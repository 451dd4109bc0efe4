//! A fitted SVM: two-class machines that share their support vectors, and how their margins become scores.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::dual::TOLERANCE;
use super::kernel::SvmKernel;
use super::kernel::{KernelMatrix, WeightedPoint, weighted_sums};
use super::points::Points;
use crate::models::common::multiclass::{self, BinaryProblem};
use crate::{Classifier, Inputs, Scaler};
use numeric::Matrix;
use numeric::panel::{LANES, Lanes};
use numeric::simd;

/// A fitted [`Svm`](super::Svm).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SvmFit {
    pub(super) classes: usize,
    pub(super) scaler: Scaler,
    pub(super) kernel: SvmKernel,
    pub(super) degree: u32,
    /// 1 / s², for rows that have been through `scaler`.
    pub(super) gamma: f64,
    /// The scaled support vectors. Under the linear kernel, each machine's weight vector stands in for them.
    pub(super) support: Matrix,
    pub(super) machines: Vec<BinarySvm>,
}

/// A two-class machine. Its margin is bias + Σ weight·K(support vector, x).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct BinarySvm {
    #[serde(rename = "contest")]
    pub problem: BinaryProblem,
    pub bias: f64,
    /// Rows of [`SvmFit::support`], with their weights.
    pub terms: Vec<WeightedPoint>,
    /// The KKT gap at which the solver stopped.
    pub gap: f64,
}

impl Classifier for SvmFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let x = self.scaler.apply(&inputs.dense);
        let points = Points::new(&self.support, &(0..self.support.rows() as u32).collect::<Vec<_>>());
        let matrix = KernelMatrix::new(&points, self.kernel, self.degree, self.gamma);
        let problems: Vec<BinaryProblem> = self.machines.iter().map(|machine| machine.problem).collect();
        let mut scores = Matrix::zeros(x.rows(), self.classes);
        let panels = scores
            .values_mut()
            .par_chunks_mut(LANES * self.classes)
            .zip(x.values().par_chunks(LANES * x.columns()));
        panels.for_each_init(Vec::new, |buffer, (scores, rows)| {
            progress::checkpoint();
            let margins = self.margins(&matrix, rows, buffer);
            for (scores, margins) in scores.chunks_mut(self.classes).zip(margins.iter_rows()) {
                multiclass::vote(&problems, margins, scores);
            }
        });
        scores
    }

    fn unconverged(&self) -> Option<String> {
        let gap = self.machines.iter().map(|machine| machine.gap).fold(0.0, f64::max);
        (gap >= TOLERANCE).then(|| {
            format!(
                "stopped at the iteration limit with a KKT gap of {gap:.3}, above {TOLERANCE}; standardise, \
                 lower c or raise max_iterations"
            )
        })
    }
}

impl SvmFit {
    /// Returns each machine's margin for one panel of scaled rows. `values` is a buffer for their kernel
    /// values.
    fn margins(&self, matrix: &KernelMatrix, rows: &[f64], values: &mut Vec<Lanes>) -> Matrix {
        let targets = matrix.points.new_targets(rows.chunks(self.support.columns()));
        let mut margins = Matrix::zeros(LANES, self.machines.len());
        simd::dispatch(
            #[inline(always)]
            || {
                values.clear();
                for point in 0..self.support.rows() {
                    values.push(matrix.values(point, &targets, 0));
                }
                for (index, machine) in self.machines.iter().enumerate() {
                    let sums = weighted_sums(
                        &machine.terms,
                        #[inline(always)]
                        |point| values[point],
                    );
                    for (margins, sum) in margins.iter_rows_mut().zip(sums) {
                        // A row far beyond the training rows can overflow a polynomial.
                        margins[index] = if sum.is_finite() { sum + machine.bias } else { 0.0 };
                    }
                }
            },
        );
        margins
    }
}
