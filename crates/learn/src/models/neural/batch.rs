//! The rows in single precision, and the few of them that a network works on at a time.

use std::cmp::Reverse;
use std::ops::Range;

use crate::{Scaler, Sequences};
use numeric::Matrix;

/// Wilder values are brought in to here, so that the squares of gradients fit in single precision.
const FARTHEST: f64 = 1e12;

pub(super) struct NetworkInputs {
    x: Vec<f32>,
    columns: usize,
    steps: Vec<f32>,
    channels: usize,
    /// Each row's steps. Empty ranges if there are no sequences.
    spans: Vec<Range<usize>>,
}

impl NetworkInputs {
    pub fn new(x: &Matrix, sequences: Option<(&Sequences, &Scaler)>) -> Self {
        let single = |x: &Matrix| x.values().iter().map(|x| x.clamp(-FARTHEST, FARTHEST) as f32).collect();
        let steps = sequences.map(|(sequences, scaler)| scaler.apply(sequences.steps())).unwrap_or_default();
        let span = |row| sequences.map_or(0..0, |(sequences, _)| sequences.span(row));
        let spans = (0..x.rows()).map(span).collect();
        Self { x: single(x), columns: x.columns(), steps: single(&steps), channels: steps.columns(), spans }
    }

    pub fn rows(&self) -> usize {
        self.spans.len()
    }
}

/// Longer sequences come first, so those that are still running at a step are the first few rows.
#[derive(Default)]
pub(super) struct Batch {
    pub rows: Vec<u32>,
    /// Row by row: the predictors, then room for the LSTM's last state.
    pub x: Vec<f32>,
    /// The first step of every row that has one, then the second steps, and so on.
    pub steps: Vec<f32>,
    /// An LSTM's states are listed like `steps`, after a blank one for each row. This is where the
    /// states after 0, 1, 2, … steps start, and then where they end.
    pub starts: Vec<usize>,
    /// Where each row's last state is.
    pub lasts: Vec<usize>,
}

impl Batch {
    /// `state` is the size of the LSTM's last state, and 0 without one.
    pub fn load(&mut self, examples: &NetworkInputs, rows: &[u32], state: usize) {
        self.rows.clear();
        self.rows.extend(rows);
        if state > 0 {
            self.load_steps(examples);
        }
        let columns = examples.columns;
        self.x.resize(rows.len() * (columns + state), 0.0);
        for (x, &row) in self.x.chunks_exact_mut(columns + state).zip(&self.rows) {
            x[..columns].copy_from_slice(&examples.x[row as usize * columns..][..columns]);
        }
    }

    fn load_steps(&mut self, examples: &NetworkInputs) {
        let span = |row: &u32| examples.spans[*row as usize].clone();
        self.rows.sort_unstable_by_key(|row| (Reverse(span(row).len()), *row));
        self.steps.clear();
        self.starts.clear();
        self.starts.extend([0, self.rows.len()]);
        for t in 0..span(&self.rows[0]).len() {
            for step in self.rows.iter().map_while(|row| span(row).nth(t)) {
                self.steps.extend(&examples.steps[step * examples.channels..][..examples.channels]);
            }
            self.starts.push(self.rows.len() + self.steps.len() / examples.channels);
        }
        self.lasts.clear();
        self.lasts.extend(self.rows.iter().enumerate().map(|(i, row)| self.starts[span(row).len()] + i));
    }
}
