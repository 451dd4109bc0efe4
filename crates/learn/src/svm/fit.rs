//! A trained SVM: two-class machines that share their support vectors, and how their margins become scores.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::kernel::{KernelMatrix, Term, weighted_sums};
use super::points::Points;
use super::{Kernel, TOLERANCE};
use crate::panel::{LANES, Lanes};
use crate::{Classifier, Inputs, Matrix, Scaler, simd};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SvmFit {
    pub(super) classes: usize,
    pub(super) scaler: Scaler,
    pub(super) kernel: Kernel,
    pub(super) degree: u32,
    /// 1 / s², for rows that have been through `scaler`.
    pub(super) gamma: f64,
    /// The scaled support vectors. Under the linear kernel, each machine's normal stands in for them.
    pub(super) support: Matrix,
    pub(super) machines: Vec<Machine>,
}

/// Its margin is bias + Σ weight·K(support vector, x).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Machine {
    /// The class that a positive margin stands for.
    pub positive: u32,
    /// The class that it was trained against; unset for all the others.
    pub negative: Option<u32>,
    pub bias: f64,
    /// Rows of `support`, with their weights.
    pub terms: Vec<Term>,
    /// The KKT gap at which the solver stopped.
    pub gap: f64,
}

impl Classifier for SvmFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let x = self.scaler.apply(&inputs.dense);
        let points = Points::new(&self.support, &(0..self.support.rows() as u32).collect::<Vec<_>>());
        let matrix = KernelMatrix::new(&points, self.kernel, self.degree, self.gamma);
        let mut scores = Matrix::zeros(x.rows(), self.classes);
        let panels = scores
            .values_mut()
            .par_chunks_mut(LANES * self.classes)
            .zip(x.values().par_chunks(LANES * x.columns()));
        panels.for_each_init(Vec::new, |buffer, (scores, rows)| {
            let tally = self.tally(&matrix, rows, buffer);
            for (lane, scores) in scores.chunks_mut(self.classes).enumerate() {
                for (score, class) in scores.iter_mut().zip(&tally) {
                    *score = self.score(class.wins[lane], class.margins[lane]);
                }
            }
        });
        scores
    }

    fn unconverged(&self) -> Option<String> {
        let gap = self.machines.iter().map(|machine| machine.gap).fold(0.0, f64::max);
        (gap >= TOLERANCE).then(|| {
            format!("stopped at the iteration limit with a KKT gap of {gap:.3}, above {TOLERANCE}; standardise, lower c or raise max_iterations")
        })
    }
}

/// How one class fared, for each row of a panel.
#[derive(Clone)]
struct Tally {
    wins: [f64; LANES],
    /// The sum of the margins in its favour.
    margins: [f64; LANES],
}

impl SvmFit {
    #[allow(clippy::needless_range_loop, reason = "a lane indexes three arrays")]
    fn tally(&self, matrix: &KernelMatrix, rows: &[f64], values: &mut Vec<Lanes>) -> Vec<Tally> {
        let targets = matrix.points.new_targets(rows.chunks(self.support.columns()));
        let mut tally = vec![Tally { wins: [0.0; LANES], margins: [0.0; LANES] }; self.classes];
        simd::dispatch(
            #[inline(always)]
            || {
                values.clear();
                for point in 0..self.support.rows() {
                    values.push(matrix.values(point, &targets, 0));
                }
                for machine in &self.machines {
                    let sums = weighted_sums(
                        &machine.terms,
                        #[inline(always)]
                        |point| values[point],
                    );
                    // A row far beyond the training rows can overflow a polynomial.
                    let margins = sums.map(|sum| if sum.is_finite() { sum + machine.bias } else { 0.0 });
                    let positive = &mut tally[machine.positive as usize];
                    for lane in 0..LANES {
                        positive.wins[lane] += f64::from(margins[lane] > 0.0);
                        positive.margins[lane] += margins[lane];
                    }
                    let Some(negative) = machine.negative else { continue };
                    let negative = &mut tally[negative as usize];
                    for lane in 0..LANES {
                        negative.wins[lane] += f64::from(margins[lane] <= 0.0);
                        negative.margins[lane] -= margins[lane];
                    }
                }
            },
        );
        tally
    }

    /// A class with one machine gets its margin. Otherwise votes decide, as in LIBSVM, and the margins,
    /// squeezed to less than a third of a vote, break ties and rank the rows, as in scikit-learn.
    fn score(&self, wins: f64, margins: f64) -> f64 {
        let by_votes = self.classes > 2 && self.machines[0].negative.is_some();
        if by_votes { wins + margins / (3.0 * (margins.abs() + 1.0)) } else { margins }
    }
}
