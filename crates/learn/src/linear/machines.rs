//! A linear model for each contest between classes.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Linear, Loss, Solution, Solver};
use crate::coding::{self, Coding, Contest, Sample};
use crate::{Matrix, Train};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Machines {
    pub classes: usize,
    loss: Loss,
    contests: Vec<Contest>,
    /// A score for each contest.
    linear: Linear,
    /// The steepest slope that was left, if any search ran out of iterations.
    pub unconverged: Option<f64>,
}

impl Machines {
    /// `x` has a row for each row of `train`.
    pub fn fit(x: &Matrix, train: &Train, solver: Solver, coding: Coding) -> Self {
        let contests = coding.contests(train.classes);
        let solve = |&contest: &Contest| solver.solve(x, &Sample::of_contest(train, contest));
        // Against the rest, each search copies every row and is parallel in itself.
        let solutions: Vec<Solution> = match coding {
            Coding::OneVsOne => contests.par_iter().map(solve).collect(),
            Coding::OneVsAll => contests.iter().map(solve).collect(),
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

    pub fn scores(&self, x: &Matrix) -> Matrix {
        let mut scores = Matrix::zeros(x.rows(), self.classes);
        for (scores, margins) in scores.iter_rows_mut().zip(self.linear.scores(x).iter_rows()) {
            match self.loss {
                Loss::Hinge => coding::vote(&self.contests, margins, scores),
                Loss::Logistic => coding::couple(&self.contests, margins, scores),
            }
        }
        scores
    }
}
