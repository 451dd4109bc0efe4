//! A linear model for each two-class problem of a multiclass coding.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::minimise::{Solution, Solver};
use super::objective::Loss;
use super::scores::Linear;
use crate::models::common::multiclass::{self, BinaryProblem, MulticlassCoding, Sample};
use crate::{Shape, TrainingSet};
use numeric::Matrix;

/// Two-class linear models that together tell all the classes apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct BinaryModels {
    pub classes: usize,
    loss: Loss,
    #[serde(rename = "contests")]
    problems: Vec<BinaryProblem>,
    /// A score for each problem.
    linear: Linear,
    /// The largest entry of any gradient that was left, if a search ran out of iterations.
    pub unconverged: Option<f64>,
}

impl BinaryModels {
    /// Fits a model to each problem. `x` has a row for each row of `train`.
    pub fn fit(x: &Matrix, train: &TrainingSet, solver: Solver, coding: MulticlassCoding) -> Self {
        let problems = coding.problems(train.classes);
        let solve = |&problem: &BinaryProblem| solver.solve(x, &Sample::of_problem(train, problem));
        // Against the rest, each search copies every row and is parallel in itself, so they take turns.
        let solutions: Vec<Solution> = match coding {
            MulticlassCoding::OneVsOne => problems.par_iter().map(solve).collect(),
            MulticlassCoding::OneVsAll => problems.iter().map(solve).collect(),
        };
        let weights: Vec<&[f64]> = solutions.iter().map(|solution| solution.linear.weights.row(0)).collect();
        let intercepts = solutions.iter().map(|solution| solution.linear.intercepts[0]).collect();
        Self {
            classes: train.classes,
            loss: solver.loss,
            problems,
            linear: Linear { weights: Matrix::from_rows(&weights), intercepts },
            unconverged: solutions.iter().filter_map(|solution| solution.unconverged).reduce(f64::max),
        }
    }

    /// Estimates the bytes of [`Self::fit`]: one solver at work, and two copies of every model's
    /// coefficients.
    pub fn memory(shape: Shape, coding: MulticlassCoding) -> f64 {
        let models = match coding {
            MulticlassCoding::OneVsOne => shape.classes * shape.classes.saturating_sub(1) / 2,
            MulticlassCoding::OneVsAll => shape.outputs(),
        };
        Solver::memory(Shape { classes: 2, ..shape }) + 2.0 * Shape { rows: models, ..shape }.bytes()
    }

    /// Returns a score for each row and class: votes under the hinge, and probabilities under the logistic
    /// loss.
    pub fn scores(&self, x: &Matrix) -> Matrix {
        let mut scores = Matrix::zeros(x.rows(), self.classes);
        for (scores, margins) in scores.iter_rows_mut().zip(self.linear.scores(x).iter_rows()) {
            match self.loss {
                Loss::Hinge => multiclass::vote(&self.problems, margins, scores),
                Loss::Logistic => multiclass::couple(&self.problems, margins, scores),
            }
        }
        scores
    }
}
