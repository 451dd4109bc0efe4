//! Sequences of steps, such as time series, that belong to the rows of a table.

use std::ops::Range;

use numeric::Matrix;

/// A sequence for each row. Sequences may differ in length, and every step has the same channels.
#[derive(Clone, Debug, PartialEq)]
pub struct Sequences {
    steps: Matrix,
    /// Where each row's steps start, and then where the last row's end.
    starts: Vec<usize>,
}

impl Sequences {
    /// Makes sequences from `steps`, which lists the first row's steps in order, then the second's, with a
    /// column for each channel. `lengths` says how many steps each row has, which may be none.
    ///
    /// # Panics
    ///
    /// Unless the lengths add up to the number of steps.
    pub fn new(steps: Matrix, lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut starts = vec![0];
        lengths.into_iter().for_each(|length| starts.push(starts[starts.len() - 1] + length));
        assert_eq!(starts.last(), Some(&steps.rows()), "the lengths add up to the steps");
        Self { steps, starts }
    }

    /// The number of sequences.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The steps of all rows.
    pub fn steps(&self) -> &Matrix {
        &self.steps
    }

    pub(crate) fn steps_mut(&mut self) -> &mut Matrix {
        &mut self.steps
    }

    /// Returns the rows of [`Self::steps`] that belong to one sequence.
    pub fn span(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }

    /// Copies the given sequences, in the given order.
    pub fn take_rows(&self, rows: &[u32]) -> Self {
        let spans = rows.iter().map(|&row| self.span(row as usize));
        let steps: Vec<u32> = spans.clone().flatten().map(|step| step as u32).collect();
        Self::new(self.steps.take_rows(&steps), spans.map(|span| span.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taken_rows_bring_their_own_steps() {
        let sequences =
            |steps: Vec<f64>, lengths| Sequences::new(Matrix::new(steps.len(), 1, steps), lengths);
        let taken = sequences(vec![1.0, 2.0, 3.0], [2, 0, 1]).take_rows(&[2, 1, 0]);
        assert_eq!(taken, sequences(vec![3.0, 1.0, 2.0], [1, 0, 2]));
    }
}
