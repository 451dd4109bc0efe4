//! The coefficients of a linear model.

use numeric::{Matrix, linalg};
use serde::{Deserialize, Serialize};

use crate::models::common::cross_entropy;

/// Scores of the form Wx + b.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    /// W, with a row for each score.
    pub weights: Matrix,
    /// b, with an entry for each score.
    pub intercepts: Vec<f64>,
}

impl Linear {
    /// Returns the scores of each row of `x`.
    pub(crate) fn scores(&self, x: &Matrix) -> Matrix {
        let mut scores = linalg::project(x, &self.weights);
        for row in scores.iter_rows_mut() {
            row.iter_mut().zip(&self.intercepts).for_each(|(score, intercept)| *score += intercept);
        }
        scores
    }

    /// Returns the softmax of each row's scores. A single score is the log-odds of the second of two classes.
    pub(crate) fn probabilities(&self, x: &Matrix) -> Matrix {
        cross_entropy::probabilities(self.scores(x))
    }
}
