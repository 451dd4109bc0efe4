//! A network's inputs in single precision, and the batch of them that it works on at a time.

use std::cmp::Reverse;
use std::ops::Range;

use crate::{Scaler, Sequences};
use numeric::Matrix;

/// Larger values are clipped to this, so that the squares of gradients fit in single precision.
const MAX_MAGNITUDE: f64 = 1e12;

/// All the rows that a network is to train on or to score.
pub(super) struct NetworkInputs {
    /// The predictors, row by row.
    x: Vec<f32>,
    columns: usize,
    /// The standardised steps of all sequences, step by step.
    steps: Vec<f32>,
    channels: usize,
    /// Each row's steps. Empty ranges if there are no sequences.
    spans: Vec<Range<usize>>,
}

impl NetworkInputs {
    /// Converts the rows of `x`, and their sequences after the scaler that comes with them.
    pub fn new(x: &Matrix, sequences: Option<(&Sequences, &Scaler)>) -> Self {
        let to_single =
            |x: &Matrix| x.values().iter().map(|x| x.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE) as f32).collect();
        let steps = sequences.map(|(sequences, scaler)| scaler.apply(sequences.steps())).unwrap_or_default();
        let span = |row| sequences.map_or(0..0, |(sequences, _)| sequences.span(row));
        let spans = (0..x.rows()).map(span).collect();
        Self {
            x: to_single(x),
            columns: x.columns(),
            steps: to_single(&steps),
            channels: steps.columns(),
            spans,
        }
    }

    pub fn rows(&self) -> usize {
        self.spans.len()
    }
}

/// Some rows, packed as PyTorch packs sequences: the longer come first, so those that are still running at a
/// step are the first few.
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
    /// The index of each row's last state.
    pub last_states: Vec<usize>,
}

impl Batch {
    /// Replaces the batch by the given rows. `state_size` is the size of the LSTM's last state, and 0 without
    /// one.
    pub fn load(&mut self, inputs: &NetworkInputs, rows: &[u32], state_size: usize) {
        self.rows.clear();
        self.rows.extend(rows);
        if state_size > 0 {
            self.load_steps(inputs);
        }
        let columns = inputs.columns;
        self.x.resize(rows.len() * (columns + state_size), 0.0);
        for (x, &row) in self.x.chunks_exact_mut(columns + state_size).zip(&self.rows) {
            x[..columns].copy_from_slice(&inputs.x[row as usize * columns..][..columns]);
        }
    }

    fn load_steps(&mut self, inputs: &NetworkInputs) {
        let span = |row: &u32| inputs.spans[*row as usize].clone();
        self.rows.sort_unstable_by_key(|row| (Reverse(span(row).len()), *row));
        self.steps.clear();
        self.starts.clear();
        self.starts.extend([0, self.rows.len()]);
        for t in 0..span(&self.rows[0]).len() {
            for step in self.rows.iter().map_while(|row| span(row).nth(t)) {
                self.steps.extend(&inputs.steps[step * inputs.channels..][..inputs.channels]);
            }
            self.starts.push(self.rows.len() + self.steps.len() / inputs.channels);
        }
        self.last_states.clear();
        self.last_states
            .extend(self.rows.iter().enumerate().map(|(i, row)| self.starts[span(row).len()] + i));
    }
}
