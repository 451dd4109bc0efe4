//! One layer of long short-term memory (Hochreiter and Schmidhuber 1997), with a forget gate.
//!
//! The cell is c = f·c′ + i·g and the state is h = o·tanh(c), where the gates i, f, o and g are activations
//! of Wx + Uh′ + b, and a prime marks the step before. Steps and states are packed as [`Batch`] says, so no
//! work is spent on padding. Deltas are the loss's derivatives, as in [`super::layers`].

use std::ops::Range;

use numeric::linalg::Accum;

use super::batch::Batch;
use super::layers::{ParameterLayout, WeightBlock, by_rows, by_rows_mut};
use super::settings::Activation;
use numeric::linalg::multiply;

/// One LSTM layer, with its buffers for one batch.
pub(super) struct Lstm {
    pub units: usize,
    /// W, with a column for each gate of each unit.
    input_weights: WeightBlock,
    /// U, likewise.
    recurrent_weights: WeightBlock,
    biases: Range<usize>,
    /// For each step, all the i, then the f, o and g. In the backward pass their deltas replace them.
    gates: Vec<f32>,
    /// c, for each state.
    cells: Vec<f32>,
    /// tanh(c), for each state.
    tanh_cells: Vec<f32>,
    /// h, for each state.
    pub states: Vec<f32>,
    /// The delta of each h.
    pub deltas: Vec<f32>,
    /// For each row, the delta of c that the later steps have passed back.
    cell_deltas: Vec<f32>,
}

impl Lstm {
    pub fn new(inputs: usize, units: usize, layout: &mut ParameterLayout) -> Self {
        let (input_weights, recurrent_weights) =
            (layout.matrix(inputs, 4 * units), layout.matrix(units, 4 * units));
        let biases = layout.vector(4 * units);
        // An open forget gate lets the gradient reach early steps from the start (Jozefowicz and others
        // 2015).
        layout.ones.push(biases.start + units..biases.start + 2 * units);
        let [gates, cells, tanh_cells, states, deltas, cell_deltas]: [Vec<f32>; 6] = Default::default();
        Self {
            units,
            input_weights,
            recurrent_weights,
            biases,
            gates,
            cells,
            tanh_cells,
            states,
            deltas,
            cell_deltas,
        }
    }

    /// The states after each step, without the initial ones: what the next layer of the stack reads as its
    /// steps.
    pub fn outputs(&self, batch: &Batch) -> &[f32] {
        &self.states[batch.rows.len() * self.units..]
    }

    /// Computes the gates, cells and states of every step.
    pub fn forward(&mut self, parameters: &[f32], batch: &Batch, steps: &[f32]) {
        let (h, steps) = (self.units, by_rows(steps, self.input_weights.rows));
        for buffer in [&mut self.cells, &mut self.tanh_cells, &mut self.states, &mut self.deltas] {
            buffer.clear();
            buffer.resize((batch.rows.len() + steps.nrows()) * h, 0.0);
        }
        self.gates.clear();
        (0..steps.nrows()).for_each(|_| self.gates.extend(&parameters[self.biases.clone()]));
        multiply(by_rows_mut(&mut self.gates, 4 * h), Accum::Add, steps, self.input_weights.view(parameters));

        for StepRanges { before, after, gates } in
            batch.starts.array_windows().map(|starts| StepRanges::new(starts, batch, h))
        {
            let (gates, states) = (&mut self.gates[gates], by_rows(&self.states[before.clone()], h));
            multiply(by_rows_mut(gates, 4 * h), Accum::Add, states, self.recurrent_weights.view(parameters));
            for (gates, (old, new)) in gates.chunks_mut(4 * h).zip(before.step_by(h).zip(after.step_by(h))) {
                Activation::Sigmoid.forward(&mut gates[..3 * h]);
                Activation::Tanh.forward(&mut gates[3 * h..]);
                let [input, forget, output, candidate] = split_gates(gates);
                let [old_cell, cell] =
                    self.cells.get_disjoint_mut([old..old + h, new..new + h]).expect("in order");
                (0..h).for_each(|j| cell[j] = forget[j] * old_cell[j] + input[j] * candidate[j]);
                let (tanh_cells, state) =
                    (&mut self.tanh_cells[new..new + h], &mut self.states[new..new + h]);
                tanh_cells.copy_from_slice(cell);
                Activation::Tanh.forward(tanh_cells);
                (0..h).for_each(|j| state[j] = output[j] * tanh_cells[j]);
            }
        }
    }

    /// Adds to `gradient` by back-propagation through time. `deltas` must hold what the layers above have
    /// passed back.
    pub fn backward(&mut self, parameters: &[f32], batch: &Batch, steps: &[f32], gradient: &mut [f32]) {
        let h = self.units;
        self.cell_deltas.clear();
        self.cell_deltas.resize(batch.rows.len() * h, 0.0);
        for StepRanges { before, after, gates } in
            batch.starts.array_windows().rev().map(|starts| StepRanges::new(starts, batch, h))
        {
            let gates = &mut self.gates[gates];
            let (old_cells, tanh_cells) = (&self.cells[before.clone()], &self.tanh_cells[after.clone()]);
            for (row, (gates, cell_deltas)) in
                gates.chunks_mut(4 * h).zip(self.cell_deltas.chunks_mut(h)).enumerate()
            {
                let own = row * h..(row + 1) * h;
                let state_deltas = &self.deltas[after.clone()][own.clone()];
                backward_through_cell(
                    gates,
                    cell_deltas,
                    &old_cells[own.clone()],
                    &tanh_cells[own],
                    state_deltas,
                );
            }
            let (gates, states) = (by_rows(gates, 4 * h), by_rows(&self.states[before.clone()], h));
            multiply(self.recurrent_weights.view_mut(gradient), Accum::Add, states.transpose(), gates);
            let earlier = by_rows_mut(&mut self.deltas[before], h);
            multiply(earlier, Accum::Add, gates, self.recurrent_weights.view(parameters).transpose());
        }
        let steps = by_rows(steps, self.input_weights.rows);
        multiply(
            self.input_weights.view_mut(gradient),
            Accum::Add,
            steps.transpose(),
            by_rows(&self.gates, 4 * h),
        );
        for gates in self.gates.chunks(4 * h) {
            gradient[self.biases.clone()].iter_mut().zip(gates).for_each(|(bias, delta)| *bias += delta);
        }
    }

    /// Adds to the deltas of the layer below, whose states were this layer's steps. Call it after
    /// [`Self::backward`].
    pub fn propagate_to(&self, parameters: &[f32], batch: &Batch, below: &mut Self) {
        let deltas = by_rows_mut(&mut below.deltas[batch.rows.len() * below.units..], below.units);
        multiply(
            deltas,
            Accum::Add,
            by_rows(&self.gates, 4 * self.units),
            self.input_weights.view(parameters).transpose(),
        );
    }
}

/// Where the rows that are still running keep their values for one step.
struct StepRanges {
    /// Their states before the step.
    before: Range<usize>,
    /// Their states after it.
    after: Range<usize>,
    gates: Range<usize>,
}

impl StepRanges {
    /// Finds the ranges from three consecutive entries of [`Batch::starts`].
    fn new(&[before, after, end]: &[usize; 3], batch: &Batch, units: usize) -> Self {
        let running_rows = end - after;
        let range_from = |start: usize, width: usize| start * width..(start + running_rows) * width;
        Self {
            before: range_from(before, units),
            after: range_from(after, units),
            gates: range_from(after - batch.rows.len(), 4 * units),
        }
    }
}

/// Replaces one row's gates by the deltas of their weighted sums, and `cell_deltas` by those of the cell
/// before.
fn backward_through_cell(
    gates: &mut [f32],
    cell_deltas: &mut [f32],
    old_cell: &[f32],
    tanh_cell: &[f32],
    state_deltas: &[f32],
) {
    let [input, forget, output, candidate] = split_gates(gates);
    for j in 0..input.len() {
        let (i, f, o, g) = (input[j], forget[j], output[j], candidate[j]);
        let cell_delta = cell_deltas[j] + state_deltas[j] * o * (1.0 - tanh_cell[j] * tanh_cell[j]);
        input[j] = cell_delta * g * i * (1.0 - i);
        forget[j] = cell_delta * old_cell[j] * f * (1.0 - f);
        output[j] = state_deltas[j] * tanh_cell[j] * o * (1.0 - o);
        candidate[j] = cell_delta * i * (1.0 - g * g);
        cell_deltas[j] = cell_delta * f;
    }
}

/// Splits one row's gates into the input, forget and output gates and the candidate.
fn split_gates(gates: &mut [f32]) -> [&mut [f32]; 4] {
    let mut parts = gates.chunks_exact_mut(gates.len() / 4);
    std::array::from_fn(|_| parts.next().expect("there are four gates"))
}
