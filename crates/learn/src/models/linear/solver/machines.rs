//! A linear model for each contest between classes.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Linear, Loss, Solution, Solver};
use crate::models::common::multiclass::{self, BinaryProblem, MulticlassCoding, Sample};
use crate::{Shape, TrainingSet};
use numeric::Matrix;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct BinaryModels {
    pub classes: usize,
    loss: Loss,
    contests: Vec<BinaryProblem>,
    /// A score for each contest.
    linear: Linear,
    /// The steepest slope that was left, if any search ran out of iterations.
    pub unconverged: Option<f64>,
}

impl BinaryModels {
    /// `x` has a row for each row of `train`.
    pub fn fit(x: &Matrix, train: &TrainingSet, solver: Solver, coding: MulticlassCoding) -> Self {
        let contests = coding.contests(train.classes);
        let solve = |&contest: &BinaryProblem| solver.solve(x, &Sample::of_contest(train, contest));
        // Against the rest, each search copies every row and is parallel in itself.
        let solutions: Vec<Solution> = match coding {
            MulticlassCoding::OneVsOne => contests.par_iter().map(solve).collect(),
            MulticlassCoding::OneVsAll => contests.iter().map(solve).collect(),
        };
        let (weights, intercepts): (Vec<_>, _) = solutions
            .iter()
            .map(|Solution { linear, .. }| (linear.weights.row(0), linear.intercepts[0]))
            .unzip();
        Self {
            classes: train.classes,
            loss: solver.loss,
            contests,
            linear: Linear { weights: Matrix::from_rows(&weights), intercepts },
            unconverged: solutions.iter().filter_map(|solution| solution.unconverged).reduce(f64::max),
        }
    }

    /// Estimates the bytes of [`Self::fit`]: one solver at work, and two copies of every model's coefficients.
    pub fn memory(shape: Shape, coding: MulticlassCoding) -> f64 {
        let models = match coding {
            MulticlassCoding::OneVsOne => shape.classes * shape.classes.saturating_sub(1) / 2,
            MulticlassCoding::OneVsAll => shape.outputs(),
        };
        Solver::memory(Shape { classes: 2, ..shape }) + 2.0 * Shape { rows: models, ..shape }.bytes()
    }

    pub fn scores(&self, x: &Matrix) -> Matrix {
        let mut scores = Matrix::zeros(x.rows(), self.classes);
        for (scores, margins) in scores.iter_rows_mut().zip(self.linear.scores(x).iter_rows()) {
            match self.loss {
                Loss::Hinge => multiclass::vote(&self.contests, margins, scores),
                Loss::Logistic => multiclass::couple(&self.contests, margins, scores),
            }
        }
        scores
    }
}
