//! Minimising a linear model's objective by L-BFGS, helped now and then by the exact Hessian.

use numeric::Matrix;
use numeric::lbfgs::Lbfgs;
use numeric::linalg::{self, Cholesky, product};

use super::objective::{LinearObjective, Loss, MAX_HESSIAN_SIZE, Penalty};
use super::scores::Linear;
use crate::error::{require, require_positive};
use crate::models::common::multiclass::Sample;
use crate::{Result, Shape};

/// The search ends when no entry of the gradient exceeds this share of the objective. Being relative, it
/// stays strict where the classes separate and the loss is nearly zero.
const TOLERANCE: f64 = 1e-5;

/// Minimises the mean loss plus the penalty. The intercepts are not penalised.
#[derive(Clone, Copy)]
pub(crate) struct Solver {
    pub loss: Loss,
    pub penalty: Penalty,
    /// The strength of the penalty. 1/n if unset.
    pub lambda: Option<f64>,
    pub max_iterations: usize,
}

/// What a [`Solver`] found.
pub(crate) struct Solution {
    pub linear: Linear,
    /// The gradient's largest entry, if the iterations ran out.
    pub unconverged: Option<f64>,
}

impl Solver {
    /// Refuses a setting that is out of range.
    pub fn check(self) -> Result<()> {
        self.lambda.map_or(Ok(()), |lambda| require_positive("lambda", lambda))?;
        require(self.max_iterations > 0, "max_iterations must be at least 1")
    }

    /// Estimates the seconds for all pairs of the K classes. Each row takes part in K − 1 of them.
    pub fn cost(self, shape: Shape) -> f64 {
        let for_loss = if self.loss == Loss::Hinge { 3.0 } else { 1.0 };
        let for_penalty = if self.penalty == Penalty::Lasso { 4.0 } else { 1.0 };
        let cells = shape.rows as f64 * (shape.columns + 15) as f64 * (shape.classes - 1) as f64;
        3e-8 * for_loss * for_penalty * cells
    }

    /// Estimates the bytes of one solution: a transposed copy of the rows, the history of L-BFGS, and a
    /// Hessian with its factor.
    pub fn memory(shape: Shape) -> f64 {
        let parameters =
            (shape.columns.min(shape.rows.saturating_mul(2)) + 1) as f64 * shape.outputs() as f64;
        let hessian = parameters.min(MAX_HESSIAN_SIZE as f64).powi(2);
        shape.bytes() + Lbfgs::memory(parameters) + 2.0 * 8.0 * hessian
    }

    /// Fits a linear model to the sample's rows of `x`.
    pub fn solve(self, x: &Matrix, sample: &Sample) -> Solution {
        let is_wide = self.penalty == Penalty::Ridge && x.columns() > 2 * sample.rows.len();
        if is_wide { self.solve_in_row_space(x, sample) } else { self.solve_directly(x, sample) }
    }

    /// Runs L-BFGS, and restarts it from the exact Hessian whenever it has spent as long as one Hessian
    /// takes. So an easy problem never pays for one, and a hard one converges like Newton's method.
    fn solve_directly(self, x: &Matrix, sample: &Sample) -> Solution {
        let objective = LinearObjective::new(x, sample, self.loss, self.penalty, self.lambda);
        let mut evaluate = |point: &[f64], gradient: &mut [f64]| objective.evaluate(point, gradient);
        let mut search = Lbfgs::new(&mut evaluate, objective.start(sample), &objective.lasso);
        let hessian_interval = objective.gradients_per_hessian();
        let mut iteration = 0;
        let unconverged = loop {
            progress::checkpoint();
            if search.gradient_norm() <= TOLERANCE * search.value().max(TOLERANCE) {
                break None;
            }
            if iteration == self.max_iterations {
                break Some(search.gradient_norm());
            }
            iteration += 1;
            if hessian_interval.is_some_and(|interval| iteration % interval == 0)
                && let Some(hessian) = objective.hessian(search.point())
            {
                search.precondition(hessian);
            }
            if !search.step() {
                break None;
            }
        };
        Solution { linear: objective.coefficients(search.point()), unconverged }
    }

    /// Solves a problem with more columns than rows as one with n columns.
    ///
    /// Under a ridge the coefficients lie in the span of the rows. With XXᵀ = LLᵀ, the rows of L⁻¹X are an
    /// orthonormal basis of it, so the problem in that basis has the same solution.
    fn solve_in_row_space(self, x: &Matrix, sample: &Sample) -> Solution {
        let n = sample.rows.len();
        // The first row is subtracted from all, since an offset that they share would swamp XXᵀ.
        let mut rows = x.take_rows(&sample.rows);
        let origin = rows.row(0).to_vec();
        rows.iter_rows_mut().for_each(|row| linalg::add_scaled(row, -1.0, &origin));

        let gram = linalg::gram(rows.view());
        let largest_square = (0..n).map(|i| gram.row(i)[i]).fold(0.0, f64::max);
        let Some(factor) = Cholesky::new(&gram, 1e-11 * largest_square) else {
            return self.solve_directly(x, sample);
        };
        let whitener = factor.whitener();
        let coordinates = product(gram.view(), whitener.view().transpose());
        let renumbered = Sample {
            rows: (0..n as u32).collect(),
            labels: sample.labels.clone(),
            weights: sample.weights.clone(),
            classes: sample.classes,
        };
        let mut solution = self.solve_directly(&coordinates, &renumbered);

        let Linear { weights, intercepts } = &mut solution.linear;
        *weights = product(product(weights.view(), whitener.view()).view(), rows.view());
        for (intercept, weights) in intercepts.iter_mut().zip(weights.iter_rows()) {
            *intercept -= linalg::dot(weights, &origin);
        }
        solution
    }
}

/// Describes, for the user, a search that ran out of iterations with this gradient left.
pub(crate) fn iteration_limit_message(gradient: f64) -> String {
    format!("stopped at the iteration limit with a gradient of {gradient:.1e}; raise max_iterations")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;
    use crate::{Seed, TrainingSet};

    #[test]
    fn the_row_space_gives_the_same_coefficients_as_the_columns() {
        for (loss, classes) in [(Loss::Logistic, 2), (Loss::Logistic, 3), (Loss::Hinge, 2)] {
            let x = Matrix::from_fn(15, 60, |i, j| 50.0 + ((i * 60 + j).pow(2) as f64).sin());
            let train = TrainingSet::new(x, (0..15).map(|i| i % classes).collect(), Seed::new(1));
            let solver = Solver { loss, penalty: Penalty::Ridge, lambda: None, max_iterations: 1000 };
            let [wide, plain] = [Solver::solve_in_row_space, Solver::solve_directly].map(|solve| {
                let linear = solve(solver, train.x(), &Sample::all(&train)).linear;
                [linear.weights.values(), linear.probabilities(train.x()).values()].concat()
            });
            assert_close(&wide, &plain, 1e-4);
        }
    }
}
