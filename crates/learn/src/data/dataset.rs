//! Rows as they come, before anything is learned from them.

use std::sync::Arc;

use numeric::Matrix;

use crate::grouping::take;
use crate::{Resampling, Sequences};

/// The predictors of some rows: scikit-learn's `X`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Features {
    /// A column for each predictor. NaN is a missing value. A category's levels are whole numbers from 0;
    /// number them in sorted order, so that the rows of a test set cannot change the order of the others.
    pub values: Matrix,
    /// For each column, whether it is a category.
    pub categorical: Vec<bool>,
    /// Each row's sequence, if rows have them. NaN is a missing value.
    pub sequences: Option<Sequences>,
    /// The columns that summarise the sequences, for the models that cannot read them.
    pub summaries: Vec<usize>,
    /// The columns that hold free text.
    pub texts: Vec<TextColumn>,
}

/// A column of free text. Its values are indices into `documents`.
#[derive(Clone, Debug, PartialEq)]
pub struct TextColumn {
    /// Its index among the columns.
    pub column: usize,
    /// Each text as the hashes of its terms, in ascending order and with their repeats.
    pub documents: Arc<[Vec<u64>]>,
}

impl Features {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values.rows()
    }

    /// Copies the given rows, in the given order.
    pub fn take_rows(&self, rows: &[u32]) -> Self {
        Self {
            values: self.values.take_rows(rows),
            categorical: self.categorical.clone(),
            sequences: self.sequences.as_ref().map(|sequences| sequences.take_rows(rows)),
            summaries: self.summaries.clone(),
            texts: self.texts.clone(),
        }
    }

    /// Whether a column holds free text.
    pub fn is_text(&self, column: usize) -> bool {
        self.texts.iter().any(|text| text.column == column)
    }

    /// Iterates over each row's terms in a column of text. A missing text has none.
    pub(crate) fn documents(&self, column: usize) -> impl Iterator<Item = &[u64]> {
        let documents = self.texts.iter().find(|text| text.column == column).map(|text| &text.documents);
        self.values.column(column).map(move |index| {
            let document = documents.filter(|_| !index.is_nan()).and_then(|all| all.get(index as usize));
            document.map_or(&[][..], Vec::as_slice)
        })
    }
}

impl From<Matrix> for Features {
    /// Takes every column as a number.
    fn from(values: Matrix) -> Self {
        Self { categorical: vec![false; values.columns()], values, ..Self::default() }
    }
}

/// Labelled rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dataset {
    /// The predictors.
    pub features: Features,
    /// Each row's class, as an index into `classes`.
    pub labels: Vec<u32>,
    /// The names of the classes.
    pub classes: Vec<String>,
    /// The positive class, for a tuning metric that needs one.
    pub positive: Option<usize>,
    /// How the rows may be divided into training and test rows.
    pub resampling: Resampling,
}

impl Dataset {
    /// Copies the given rows, in the given order.
    pub fn take_rows(&self, rows: &[u32]) -> Self {
        Self {
            features: self.features.take_rows(rows),
            labels: take(&self.labels, rows),
            classes: self.classes.clone(),
            positive: self.positive,
            resampling: self.resampling.take_rows(rows),
        }
    }
}
