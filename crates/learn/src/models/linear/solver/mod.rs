//! Linear scores, and the one solver that fits them under a loss and a penalty.

mod machines;
mod problem;

pub(crate) use machines::BinaryModels;
use problem::LinearObjective;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::models::common::cross_entropy;
use crate::models::common::multiclass::Sample;
use crate::{Result, Shape};
use numeric::Matrix;
use numeric::lbfgs::Lbfgs;
use numeric::linalg::{self, Cholesky, product};

/// The search ends when no slope exceeds this share of the objective. Being relative, it stays strict
/// where the classes separate and the loss is nearly zero.
const TOLERANCE: f64 = 1e-5;

/// Scores of the form Wx + b.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    /// A row for each score.
    pub weights: Matrix,
    pub intercepts: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// The hinge of a support vector machine. The scores are margins.
    Hinge,
    /// The loss of logistic regression. The scores are probabilities.
    Logistic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Penalty {
    /// λ/2 times the sum of the squared coefficients.
    Ridge,
    /// λ times the sum of their sizes, which sets some to exactly zero.
    Lasso,
}

impl Linear {
    pub(crate) fn scores(&self, x: &Matrix) -> Matrix {
        let mut scores = linalg::project(x, &self.weights);
        for row in scores.iter_rows_mut() {
            row.iter_mut().zip(&self.intercepts).for_each(|(score, intercept)| *score += intercept);
        }
        scores
    }

    pub(crate) fn probabilities(&self, x: &Matrix) -> Matrix {
        cross_entropy::probabilities(self.scores(x))
    }
}

/// Minimises the mean loss plus the penalty. The intercepts are free.
#[derive(Clone, Copy)]
pub(crate) struct Solver {
    pub loss: Loss,
    pub penalty: Penalty,
    /// 1/n if unset.
    pub lambda: Option<f64>,
    pub max_iterations: usize,
}

pub(crate) struct Solution {
    pub linear: Linear,
    /// The steepest slope that was left, if the iterations ran out.
    pub unconverged: Option<f64>,
}

impl Solver {
    pub fn check(self) -> Result<()> {
        require(self.lambda.is_none_or(|x| x.is_finite() && x > 0.0), "lambda must be a number above 0")?;
        require(self.max_iterations > 0, "max_iterations must be at least 1")
    }

    /// Rough seconds for all the contests between the classes, of which each row joins K − 1.
    pub fn cost(self, shape: Shape) -> f64 {
        let for_loss = if self.loss == Loss::Hinge { 3.0 } else { 1.0 };
        let for_penalty = if self.penalty == Penalty::Lasso { 4.0 } else { 1.0 };
        let cells = shape.rows as f64 * (shape.columns + 15) as f64 * (shape.classes - 1) as f64;
        3e-8 * for_loss * for_penalty * cells
    }

    /// Estimates the bytes of one solution: a transposed copy of the rows, the history of L-BFGS, and a Hessian with its
    /// factor.
    pub fn memory(shape: Shape) -> f64 {
        let parameters = (shape.columns.min(2 * shape.rows) + 1) as f64 * shape.outputs() as f64;
        let hessian = parameters.min(problem::LARGEST_HESSIAN as f64).powi(2);
        shape.bytes() + Lbfgs::memory(parameters) + 2.0 * 8.0 * hessian
    }

    pub fn solve(self, x: &Matrix, sample: &Sample) -> Solution {
        let wide = self.penalty == Penalty::Ridge && x.columns() > 2 * sample.rows.len();
        if wide { self.solve_in_row_space(x, sample) } else { self.descend(x, sample) }
    }

    /// L-BFGS in rounds. A round lasts as long as one Hessian would take, and the next starts from
    /// that Hessian: an easy problem never pays for one, and a hard one converges like Newton's method.
    fn descend(self, x: &Matrix, sample: &Sample) -> Solution {
        let problem = LinearObjective::new(x, sample, self);
        let mut objective = |point: &[f64], gradient: &mut [f64]| problem.evaluate(point, gradient);
        let mut search = Lbfgs::new(&mut objective, problem.start(sample), &problem.lasso);
        let (round, mut iteration) = (problem.gradients_per_hessian(), 0);
        let unconverged = loop {
            if search.gradient_norm() <= TOLERANCE * search.value().max(TOLERANCE) {
                break None;
            }
            if iteration == self.max_iterations {
                break Some(search.gradient_norm());
            }
            iteration += 1;
            if round.is_some_and(|round| iteration % round == 0)
                && let Some(hessian) = problem.hessian(search.point())
            {
                search.precondition(hessian);
            }
            if !search.step() {
                break None;
            }
        };
        Solution { linear: problem.linear(search.point()), unconverged }
    }

    /// Under a ridge the coefficients lie in the span of the rows. With XXᵀ = LLᵀ, the rows of L⁻¹X are an
    /// orthonormal basis of it, so the n × n problem in that basis has the same solution.
    fn solve_in_row_space(self, x: &Matrix, sample: &Sample) -> Solution {
        let (n, mut rows) = (sample.rows.len(), x.take_rows(&sample.rows));
        // Rows are taken about the first, since an offset that they share would swamp XXᵀ.
        let origin = rows.row(0).to_vec();
        rows.iter_rows_mut().for_each(|row| linalg::add_scaled(row, -1.0, &origin));
        let gram = linalg::gram(rows.view());
        let longest = (0..n).map(|i| gram.row(i)[i]).fold(0.0, f64::max);
        let Some(factor) = Cholesky::new(&gram, 1e-11 * longest) else { return self.descend(x, sample) };
        let whitener = factor.whitener();
        let coordinates = product(gram.view(), whitener.view().transpose());
        let (labels, weights) = (sample.labels.clone(), sample.weights.clone());
        let renumbered = Sample { rows: (0..n as u32).collect(), labels, weights, classes: sample.classes };

        let mut solution = self.descend(&coordinates, &renumbered);
        let Linear { weights, intercepts } = &mut solution.linear;
        *weights = product(product(weights.view(), whitener.view()).view(), rows.view());
        intercepts.iter_mut().zip(weights.iter_rows()).for_each(|(b, w)| *b -= linalg::dot(w, &origin));
        solution
    }
}

/// What to tell the reader of a search that ran out of iterations.
pub(crate) fn stopped_early(slope: f64) -> String {
    format!("stopped at the iteration limit with a gradient of {slope:.1e}; raise max_iterations")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Seed, TrainingSet};

    #[test]
    fn the_row_space_gives_the_same_coefficients_as_the_columns() {
        for (loss, classes) in [(Loss::Logistic, 2), (Loss::Logistic, 3), (Loss::Hinge, 2)] {
            let x = Matrix::from_fn(15, 60, |i, j| 50.0 + ((i * 60 + j).pow(2) as f64).sin());
            let train = TrainingSet::new(x, (0..15).map(|i| i % classes).collect(), Seed::new(1));
            let solver = Solver { loss, penalty: Penalty::Ridge, lambda: None, max_iterations: 1000 };
            let [wide, plain] = [Solver::solve_in_row_space, Solver::descend].map(|solve| {
                let linear = solve(solver, train.x(), &Sample::all(&train)).linear;
                [linear.weights.values(), linear.probabilities(train.x()).values()].concat()
            });
            wide.iter().zip(plain).for_each(|(wide, plain)| assert!((wide - plain).abs() < 1e-4, "{loss:?}"));
        }
    }
}
