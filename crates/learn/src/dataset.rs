//! Rows as they come, before anything is learned from them.

use crate::Matrix;

/// The predictors of some rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Features {
    /// NaN is missing. A category is a whole number from 0; number the levels in sorted order, so
    /// that the rows of a test set cannot change the order of the others.
    pub values: Matrix,
    pub categorical: Vec<bool>,
}

impl Features {
    pub fn rows(&self) -> usize {
        self.values.rows()
    }

    /// The given rows, in the given order.
    pub fn take_rows(&self, rows: &[u32]) -> Self {
        Self { values: self.values.take_rows(rows), categorical: self.categorical.clone() }
    }
}

impl From<Matrix> for Features {
    /// Columns of numbers.
    fn from(values: Matrix) -> Self {
        Self { categorical: vec![false; values.columns()], values }
    }
}

/// Labelled rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dataset {
    pub features: Features,
    /// Each row's index into `classes`.
    pub labels: Vec<u32>,
    pub classes: Vec<String>,
    /// The positive class, for a tuning metric that needs one.
    pub positive: Option<usize>,
    /// Each row's subject.
    pub groups: Option<Vec<u32>>,
}

impl Dataset {
    /// The given rows, in the given order.
    pub fn take_rows(&self, rows: &[u32]) -> Self {
        let take = |values: &[u32]| rows.iter().map(|&row| values[row as usize]).collect();
        Self {
            features: self.features.take_rows(rows),
            labels: take(&self.labels),
            classes: self.classes.clone(),
            positive: self.positive,
            groups: self.groups.as_deref().map(take),
        }
    }
}
