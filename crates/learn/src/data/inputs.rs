//! Rows after preprocessing.

use numeric::Matrix;

use crate::Sequences;

/// Rows after preprocessing, in the forms that learners take.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    /// Finite numbers: missing values are filled in, and categories coded. A [`Term`] says what each column
    /// is.
    pub dense: Matrix,
    /// See [`Self::native`]. Unset where it would equal `dense`.
    pub(crate) native: Option<Matrix>,
    /// A sequence for each row, for learners that read them whole.
    pub sequences: Option<Sequences>,
}

impl Inputs {
    /// The rows with one column for each predictor, for learners that take missing values (NaN) and the
    /// levels of categories (0, 1, …) as they are.
    pub fn native(&self) -> &Matrix {
        self.native.as_ref().unwrap_or(&self.dense)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.dense.rows()
    }

    /// Copies the given rows, in the given order.
    pub fn take_rows(&self, rows: &[u32]) -> Self {
        Self {
            dense: self.dense.take_rows(rows),
            native: self.native.as_ref().map(|native| native.take_rows(rows)),
            sequences: self.sequences.as_ref().map(|sequences| sequences.take_rows(rows)),
        }
    }
}

impl From<Matrix> for Inputs {
    fn from(dense: Matrix) -> Self {
        Self { dense, native: None, sequences: None }
    }
}

/// What a column of [`Inputs::dense`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    /// Its column of [`Inputs::native`].
    pub predictor: usize,
    /// Set when the column is the 0/1 indicator of this level.
    pub level: Option<u32>,
}

impl Term {
    /// Returns the terms of so many columns that are all numbers.
    pub fn numbers(columns: usize) -> Vec<Self> {
        (0..columns).map(|predictor| Self { predictor, level: None }).collect()
    }
}
