//! One layer of long short-term memory (Hochreiter and Schmidhuber 1997), with a forget gate:
//! c = f·c′ + i·g and h = o·tanh(c), where i, f, o and g are activations of Wx + Uh′ + b.
//!
//! Steps and states are listed as [`Batch`] says, so no work is spent on padding.

use std::ops::Range;

use numeric::linalg::Accum;

use super::Activation;
use super::batch::Batch;
use super::layers::{ParameterLayout, WeightBlock, by_rows, by_rows_mut};
use numeric::linalg::multiply;

pub(super) struct Lstm {
    pub units: usize,
    /// W and U, with a column for each gate of each unit.
    of_input: WeightBlock,
    of_state: WeightBlock,
    biases: Range<usize>,
    /// For each step, all the i, then the f, o and g. Going backwards, their slopes replace them.
    gates: Vec<f32>,
    /// For each state: c, tanh(c), h, and the slope of h.
    cells: Vec<f32>,
    squashed: Vec<f32>,
    pub states: Vec<f32>,
    pub slopes: Vec<f32>,
    /// For each row, the slope of c that the later steps have passed back.
    carried: Vec<f32>,
}

impl Lstm {
    pub fn new(inputs: usize, units: usize, layout: &mut ParameterLayout) -> Self {
        let (of_input, of_state) = (layout.matrix(inputs, 4 * units), layout.matrix(units, 4 * units));
        let biases = layout.vector(4 * units);
        // An open forget gate lets the gradient reach early steps from the start (Jozefowicz and others 2015).
        layout.ones.push(biases.start + units..biases.start + 2 * units);
        let [gates, cells, squashed, states, slopes, carried]: [Vec<f32>; 6] = Default::default();
        Self { units, of_input, of_state, biases, gates, cells, squashed, states, slopes, carried }
    }

    /// The states without the blank ones: what the next layer of the stack reads as its steps.
    pub fn outputs(&self, batch: &Batch) -> &[f32] {
        &self.states[batch.rows.len() * self.units..]
    }

    pub fn forward(&mut self, parameters: &[f32], batch: &Batch, steps: &[f32]) {
        let (h, steps) = (self.units, by_rows(steps, self.of_input.rows));
        for buffer in [&mut self.cells, &mut self.squashed, &mut self.states, &mut self.slopes] {
            buffer.clear();
            buffer.resize((batch.rows.len() + steps.nrows()) * h, 0.0);
        }
        self.gates.clear();
        (0..steps.nrows()).for_each(|_| self.gates.extend(&parameters[self.biases.clone()]));
        multiply(by_rows_mut(&mut self.gates, 4 * h), Accum::Add, steps, self.of_input.of(parameters));

        for StepRanges { before, after, gates } in
            batch.starts.windows(3).map(|starts| StepRanges::new(starts, batch, h))
        {
            let (gates, states) = (&mut self.gates[gates], by_rows(&self.states[before.clone()], h));
            multiply(by_rows_mut(gates, 4 * h), Accum::Add, states, self.of_state.of(parameters));
            for (gates, (old, new)) in gates.chunks_mut(4 * h).zip(before.step_by(h).zip(after.step_by(h))) {
                Activation::Sigmoid.forward(&mut gates[..3 * h]);
                Activation::Tanh.forward(&mut gates[3 * h..]);
                let [input, forget, output, candidate] = quarters(gates);
                let [old_cell, cell] =
                    self.cells.get_disjoint_mut([old..old + h, new..new + h]).expect("in order");
                (0..h).for_each(|j| cell[j] = forget[j] * old_cell[j] + input[j] * candidate[j]);
                let (squashed, state) = (&mut self.squashed[new..new + h], &mut self.states[new..new + h]);
                squashed.copy_from_slice(cell);
                Activation::Tanh.forward(squashed);
                (0..h).for_each(|j| state[j] = output[j] * squashed[j]);
            }
        }
    }

    /// Back-propagation through time. `slopes` must hold what the layers above have passed back.
    pub fn backward(&mut self, parameters: &[f32], batch: &Batch, steps: &[f32], gradient: &mut [f32]) {
        let h = self.units;
        self.carried.clear();
        self.carried.resize(batch.rows.len() * h, 0.0);
        for StepRanges { before, after, gates } in
            batch.starts.windows(3).rev().map(|starts| StepRanges::new(starts, batch, h))
        {
            let gates = &mut self.gates[gates];
            let (old_cells, squashed) = (&self.cells[before.clone()], &self.squashed[after.clone()]);
            for (row, (gates, carried)) in gates.chunks_mut(4 * h).zip(self.carried.chunks_mut(h)).enumerate()
            {
                let of_row =
                    [old_cells, squashed, &self.slopes[after.clone()]].map(|all| &all[row * h..][..h]);
                pass_back_through_cell(gates, carried, of_row);
            }
            let (gates, states) = (by_rows(gates, 4 * h), by_rows(&self.states[before.clone()], h));
            multiply(self.of_state.of_mut(gradient), Accum::Add, states.transpose(), gates);
            let earlier = by_rows_mut(&mut self.slopes[before], h);
            multiply(earlier, Accum::Add, gates, self.of_state.of(parameters).transpose());
        }
        let steps = by_rows(steps, self.of_input.rows);
        multiply(self.of_input.of_mut(gradient), Accum::Add, steps.transpose(), by_rows(&self.gates, 4 * h));
        for gates in self.gates.chunks(4 * h) {
            gradient[self.biases.clone()].iter_mut().zip(gates).for_each(|(bias, slope)| *bias += slope);
        }
    }

    /// After [`Self::backward`], gives the layer whose states were the steps their slopes.
    pub fn pass_back(&self, parameters: &[f32], batch: &Batch, below: &mut Self) {
        let slopes = by_rows_mut(&mut below.slopes[batch.rows.len() * below.units..], below.units);
        multiply(
            slopes,
            Accum::Add,
            by_rows(&self.gates, 4 * self.units),
            self.of_input.of(parameters).transpose(),
        );
    }
}

/// Where the rows that are still running keep their values for one step.
struct StepRanges {
    before: Range<usize>,
    after: Range<usize>,
    gates: Range<usize>,
}

impl StepRanges {
    /// `starts` is three neighbours from [`Batch::starts`].
    fn new(starts: &[usize], batch: &Batch, units: usize) -> Self {
        let place = |start: usize, width: usize| start * width..(start + starts[2] - starts[1]) * width;
        Self {
            before: place(starts[0], units),
            after: place(starts[1], units),
            gates: place(starts[1] - batch.rows.len(), 4 * units),
        }
    }
}

/// Replaces one row's gates by the slopes of their sums, and `carried` by the slope of the cell before.
fn pass_back_through_cell(gates: &mut [f32], carried: &mut [f32], [old_cell, squashed, slopes]: [&[f32]; 3]) {
    let [input, forget, output, candidate] = quarters(gates);
    for j in 0..input.len() {
        let (i, f, o, g) = (input[j], forget[j], output[j], candidate[j]);
        let of_cell = carried[j] + slopes[j] * o * (1.0 - squashed[j] * squashed[j]);
        input[j] = of_cell * g * i * (1.0 - i);
        forget[j] = of_cell * old_cell[j] * f * (1.0 - f);
        output[j] = slopes[j] * squashed[j] * o * (1.0 - o);
        candidate[j] = of_cell * i * (1.0 - g * g);
        carried[j] = of_cell * f;
    }
}

fn quarters(gates: &mut [f32]) -> [&mut [f32]; 4] {
    let mut parts = gates.chunks_exact_mut(gates.len() / 4);
    std::array::from_fn(|_| parts.next().expect("there are four gates"))
}
