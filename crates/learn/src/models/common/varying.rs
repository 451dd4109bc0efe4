//! Dropping constant columns, and standardising the others. A constant column says nothing about the class,
//! and would only make a covariance singular.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{Scaler, TrainingSet};
use numeric::Matrix;

/// Larger values are clipped to this, so that their squares and sums stay finite.
const MAX_MAGNITUDE: f64 = 1e30;

/// The columns that vary in the training rows, and how they are scaled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Varying {
    /// Columns of [`TrainingSet::x`], ascending.
    pub columns: Vec<usize>,
    /// For those columns. It is the identity if the model does not standardise.
    pub scaler: Scaler,
}

impl Varying {
    /// Finds the varying columns, and returns the training rows as [`Self::apply`] gives them.
    ///
    /// If none varies the first is kept, so that every model has a column. Only an LSTM can come with no
    /// column at all.
    pub fn fit(train: &TrainingSet, standardise: bool) -> (Self, Cow<'_, Matrix>) {
        let mut columns: Vec<usize> = (0..train.x().columns()).filter(|&j| varies(train, j)).collect();
        if columns.is_empty() && train.x().columns() > 0 {
            columns.push(0);
        }
        Self::of_columns(train, columns, standardise)
    }

    /// Does what [`Self::fit`] does, for columns that the caller has chosen.
    pub fn of_columns(
        train: &TrainingSet,
        columns: Vec<usize>,
        standardise: bool,
    ) -> (Self, Cow<'_, Matrix>) {
        let pick = |values: &[f64]| columns.iter().map(|&j| values[j]).collect();
        let (scaler, rows) = if standardise {
            let Scaler { means, deviations } = train.scaler();
            (Scaler { means: pick(means), deviations: pick(deviations) }, train.standardised())
        } else {
            (Scaler { means: vec![0.0; columns.len()], deviations: vec![1.0; columns.len()] }, train.x())
        };
        let varying = Self { columns, scaler };
        let keeps_all = varying.columns.len() == rows.columns();
        let rows = if keeps_all { Cow::Borrowed(rows) } else { Cow::Owned(varying.apply(train.x())) };
        (varying, rows)
    }

    /// Returns the kept columns of `x`, scaled and clipped.
    pub fn apply(&self, x: &Matrix) -> Matrix {
        let Scaler { means, deviations } = &self.scaler;
        let mut values = Vec::with_capacity(x.rows() * self.columns.len());
        for row in x.iter_rows() {
            let columns = self.columns.iter().zip(means).zip(deviations);
            values.extend(
                columns.map(|((&j, mean), sd)| ((row[j] - mean) / sd).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE)),
            );
        }
        Matrix::new(x.rows(), self.columns.len(), values)
    }
}

/// Whether a column takes more than one value. One whose variance overflows counts as constant, since nothing
/// finite can be learned from it.
pub(crate) fn varies(train: &TrainingSet, column: usize) -> bool {
    let (x, Scaler { means, deviations }) = (train.x(), train.scaler());
    (means[column] + deviations[column]).is_finite()
        && x.column(column).any(|value| value != x.row(0)[column])
}
