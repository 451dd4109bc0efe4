//! A dense matrix of doubles.

use serde::{Deserialize, Serialize};

/// A dense matrix of doubles, stored row by row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    values: Vec<f64>,
}

impl Matrix {
    /// Makes a matrix from `values`, which lists the first row, then the second, and so on.
    ///
    /// # Panics
    ///
    /// Unless there are `rows * columns` values.
    pub fn new(rows: usize, columns: usize, values: Vec<f64>) -> Self {
        assert_eq!(values.len(), rows * columns, "the values fill the matrix");
        Self { rows, columns, values }
    }

    /// Makes a matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self::new(rows, columns, vec![0.0; rows * columns])
    }

    /// Makes a matrix by calling `cell(row, column)` for each cell, row by row.
    pub fn from_fn(rows: usize, columns: usize, mut cell: impl FnMut(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(rows * columns);
        (0..rows).for_each(|i| values.extend((0..columns).map(|j| cell(i, j))));
        Self::new(rows, columns, values)
    }

    /// Makes a matrix from rows of equal length.
    pub fn from_rows(rows: &[impl AsRef<[f64]>]) -> Self {
        let columns = rows.first().map_or(0, |row| row.as_ref().len());
        Self::new(rows.len(), columns, rows.iter().flat_map(AsRef::as_ref).copied().collect())
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    #[inline]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// All cells, row by row.
    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// All cells, row by row, for writing.
    #[inline]
    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// Row `i`.
    #[inline]
    pub fn row(&self, i: usize) -> &[f64] {
        &self.values[i * self.columns..][..self.columns]
    }

    /// Row `i`, for writing.
    #[inline]
    pub fn row_mut(&mut self, i: usize) -> &mut [f64] {
        &mut self.values[i * self.columns..][..self.columns]
    }

    /// Iterates over the rows.
    #[inline]
    pub fn iter_rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        (0..self.rows).map(|i| self.row(i))
    }

    /// Iterates over the rows, for writing. A matrix without columns yields none.
    #[inline]
    pub fn iter_rows_mut(&mut self) -> impl Iterator<Item = &mut [f64]> {
        self.values.chunks_exact_mut(self.columns.max(1))
    }

    /// Iterates over the cells of column `j`.
    #[inline]
    pub fn column(&self, j: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.iter_rows().map(move |row| row[j])
    }

    /// Copies the given rows, in the given order. A row may be named more than once.
    pub fn take_rows(&self, rows: &[u32]) -> Self {
        let mut values = Vec::with_capacity(rows.len() * self.columns);
        rows.iter().for_each(|&i| values.extend_from_slice(self.row(i as usize)));
        Self::new(rows.len(), self.columns, values)
    }

    /// Copies the given columns, in the given order.
    pub fn take_columns(&self, columns: &[usize]) -> Self {
        let mut values = Vec::with_capacity(self.rows * columns.len());
        self.iter_rows().for_each(|row| values.extend(columns.iter().map(move |&j| row[j])));
        Self::new(self.rows, columns.len(), values)
    }

    /// Makes a matrix of the same shape by applying `function` to each cell.
    pub fn map(&self, function: impl FnMut(f64) -> f64) -> Self {
        Self::new(self.rows, self.columns, self.values.iter().copied().map(function).collect())
    }

    /// Divides every cell by `divisor`.
    pub fn divide_by(&mut self, divisor: f64) {
        self.values.iter_mut().for_each(|value| *value /= divisor);
    }

    /// Borrows the matrix for the functions of [`crate::linalg`]. A view can be transposed or cut without
    /// copying.
    #[inline]
    pub fn view(&self) -> faer::MatRef<'_, f64> {
        faer::MatRef::from_row_major_slice(&self.values, self.rows, self.columns)
    }

    /// Borrows the matrix as the output of [`crate::linalg::multiply`].
    #[inline]
    pub fn view_mut(&mut self) -> faer::MatMut<'_, f64> {
        faer::MatMut::from_row_major_slice_mut(&mut self.values, self.rows, self.columns)
    }

    /// Replaces each row by its softmax: eˣ over the row's sum of them.
    ///
    /// The row's largest value is subtracted first, so that no exponential overflows.
    pub fn softmax_rows(&mut self) {
        for row in self.iter_rows_mut() {
            let largest = row.iter().fold(f64::NEG_INFINITY, |largest, &x| largest.max(x));
            row.iter_mut().for_each(|x| *x -= largest);
        }
        crate::simd::exp(&mut self.values);
        for row in self.iter_rows_mut() {
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|x| *x /= total);
        }
    }
}

/// The index of the largest value. A tie goes to the first.
#[inline]
pub fn argmax(values: &[f64]) -> usize {
    (1..values.len()).fold(0, |best, i| if values[i] > values[best] { i } else { best })
}
