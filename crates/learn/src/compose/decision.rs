//! From a learner's scores to predicted classes.

use numeric::{Matrix, argmax};
use serde::{Deserialize, Serialize};

use crate::{Error, LearnerScores, Result};

/// A model's answer for some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// A row for each row, and a column for each class of the dataset.
    pub scores: Matrix,
    /// Each row's predicted class.
    pub predicted: Vec<u32>,
    /// Set if the solver stopped at its iteration limit: how far from a solution it was.
    pub unconverged: Option<String>,
}

/// The rule that turns a learner's scores into classes of the dataset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ClassDecision {
    /// The number of classes in the dataset.
    pub classes: usize,
    /// The classes that had training rows, ascending. The learner knows only these, and numbers them from 0.
    pub present: Vec<u32>,
    /// The cost of predicting the column's class when the row's is true. Unset, the highest score wins.
    pub costs: Option<Matrix>,
}

impl ClassDecision {
    /// Predicts a class for each row. `probabilities` says whether the scores are probabilities or margins.
    pub fn decide(
        &self,
        LearnerScores { scores, unconverged }: LearnerScores,
        probabilities: bool,
    ) -> Result<Prediction> {
        if !scores.values().iter().all(|score| score.is_finite()) {
            return Err(Error::Unfit(
                "a score is not finite; look for extreme values among the predictors".into(),
            ));
        }
        let scores = self.with_absent_classes(scores, probabilities);
        Ok(Prediction { predicted: self.best_classes(&scores), scores, unconverged })
    }

    /// Returns each row's class, given a score for every class of the dataset.
    pub fn best_classes(&self, scores: &Matrix) -> Vec<u32> {
        scores.iter_rows().map(|scores| self.best_class(scores) as u32).collect()
    }

    /// Adds a column for each class without training rows: a probability of 0, or a margin below all others.
    fn with_absent_classes(&self, scores: Matrix, probabilities: bool) -> Matrix {
        if self.present.len() == self.classes {
            return scores;
        }
        let mut widened = Matrix::zeros(scores.rows(), self.classes);
        for (widened, scores) in widened.iter_rows_mut().zip(scores.iter_rows()) {
            if !probabilities {
                let lowest = scores.iter().copied().fold(f64::INFINITY, f64::min);
                widened.fill(lowest - 1.0);
            }
            for (&class, &score) in self.present.iter().zip(scores) {
                widened[class as usize] = score;
            }
        }
        widened
    }

    /// Returns the class with the highest score or, with costs, the least expected cost Σ
    /// p(truth)·cost(truth, class).
    fn best_class(&self, scores: &[f64]) -> usize {
        let Some(costs) = &self.costs else { return argmax(scores) };
        let expected_cost = |class| costs.column(class).zip(scores).map(|(cost, p)| cost * p).sum::<f64>();
        argmax(&(0..self.classes).map(|class| -expected_cost(class)).collect::<Vec<_>>())
    }
}
