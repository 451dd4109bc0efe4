//! A network's layers in order, with the buffers that one batch needs. The buffers are kept from batch to
//! batch, so a step allocates nothing.

use numeric::linalg::Accum;
use rand::RngExt;
use seed::{Rng, Seed};
use serde::{Deserialize, Serialize};

use super::batch::{Batch, NetworkInputs};
use super::layers::{DenseLayer, Dropout, ParameterLayout, UnitStatistics, by_rows, by_rows_mut, sum};
use super::lstm::Lstm;
use super::settings::Activation;
use crate::TrainingSet;
use crate::models::common::cross_entropy;
use numeric::Matrix;
use numeric::linalg::multiply;

/// The sizes and kinds of a network's layers: with the parameters, all that is needed to run it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Architecture {
    /// The number of predictors.
    pub columns: usize,
    /// The number of values in a step of a sequence.
    pub channels: usize,
    /// The units in each LSTM layer.
    pub lstm: Vec<usize>,
    /// The units in each hidden dense layer.
    pub hidden: Vec<usize>,
    pub activation: Activation,
    /// Whether the hidden layers have batch normalisation.
    pub normalised: bool,
    pub classes: usize,
}

/// A network that is ready to run. Its parameters are kept outside it, in one list, as the optimisers need
/// them.
pub(super) struct Graph {
    layout: ParameterLayout,
    recurrent: Vec<Lstm>,
    /// The hidden layers, then the output.
    dense: Vec<DenseLayer>,
    columns: usize,
    batch: Batch,
    /// The batch's scores, labels and weights, as the loss takes them.
    scores: Vec<f64>,
    labels: Vec<u32>,
    weights: Vec<f64>,
    /// Row by row, the deltas of the LSTM's last states.
    last_state_deltas: Vec<f32>,
}

impl Graph {
    pub fn new(architecture: &Architecture) -> Self {
        let &Architecture { columns, channels, activation, normalised, classes, .. } = architecture;
        let mut layout = ParameterLayout::default();
        let sizes = [&[channels], &architecture.lstm[..]].concat();
        let recurrent =
            sizes.array_windows().map(|&[inputs, units]| Lstm::new(inputs, units, &mut layout)).collect();
        let sizes = [&[columns + architecture.lstm.last().unwrap_or(&0)], &architecture.hidden[..]].concat();
        let hidden = |&[inputs, units]: &[usize; 2]| {
            DenseLayer::new(inputs, units, activation, normalised, &mut layout)
        };
        let mut dense: Vec<DenseLayer> = sizes.array_windows().map(hidden).collect();
        let (last, outputs) = (sizes[sizes.len() - 1], cross_entropy::outputs(classes));
        dense.push(DenseLayer::new(last, outputs, Activation::None, false, &mut layout));
        let (batch, scores, labels, weights, last_state_deltas) = Default::default();
        Self { layout, recurrent, dense, columns, batch, scores, labels, weights, last_state_deltas }
    }

    /// Puts dropout after each hidden layer.
    pub fn with_dropout(mut self, share: f64, seed: Seed) -> Self {
        for (index, layer) in self.dense.iter_mut().rev().skip(1).enumerate() {
            layer.dropout = (share > 0.0).then(|| Dropout::new(share, seed.nth(index).rng()));
        }
        self
    }

    /// Draws the parameters to start from. Weights are uniform within ±√(6 / (inputs + outputs)) (Glorot and
    /// Bengio 2010).
    pub fn initial_parameters(&self, rng: &mut Rng) -> Vec<f32> {
        let mut parameters = vec![0.0; self.layout.size];
        for block in &self.layout.weights {
            let bound = (6.0 / (block.rows + block.columns) as f32).sqrt();
            parameters[block.range()].fill_with(|| rng.random_range(-bound..bound));
        }
        self.layout.ones.iter().for_each(|ones| parameters[ones.clone()].fill(1.0));
        parameters
    }

    /// Returns the running statistics of each layer that has batch normalisation.
    pub fn running_statistics(&self) -> Vec<Vec<UnitStatistics>> {
        self.dense.iter().flat_map(|layer| &layer.normalisation).map(|layer| layer.running.clone()).collect()
    }

    /// Puts back what [`Self::running_statistics`] returned.
    pub fn set_running_statistics(&mut self, running_statistics: &[Vec<UnitStatistics>]) {
        let normalised = self.dense.iter_mut().flat_map(|layer| &mut layer.normalisation);
        normalised.zip(running_statistics).for_each(|(layer, running)| layer.running.clone_from(running));
    }

    /// Returns a row of outputs for each row of `inputs`.
    ///
    /// Rounding depends on the shape of a batch, so every batch has the same: the last is padded, and a
    /// sequence goes alone.
    pub fn scores(&mut self, parameters: &[f32], inputs: &NetworkInputs) -> Matrix {
        let tile = if self.recurrent.is_empty() { 64 } else { 1 };
        let mut scores = Matrix::zeros(inputs.rows(), self.output().weights.rows);
        let mut rows = vec![0; tile];
        for (i, scores) in scores.iter_rows_mut().enumerate() {
            if i % tile == 0 {
                rows.iter_mut().zip(i..inputs.rows()).for_each(|(row, next)| *row = next as u32);
                self.forward(parameters, inputs, &rows, false);
            }
            let outputs = self.output().values[i % tile..].iter().step_by(tile);
            // An overflow in an extreme row is no evidence for any class.
            scores
                .iter_mut()
                .zip(outputs)
                .for_each(|(to, &from)| *to = if from.is_finite() { from.into() } else { 0.0 });
        }
        scores
    }

    /// Returns `scale` times the summed loss of some training rows, and adds its gradient to `gradient`.
    pub fn loss(
        &mut self,
        parameters: &[f32],
        inputs: &NetworkInputs,
        train: &TrainingSet,
        rows: &[u32],
        scale: f64,
        gradient: &mut [f32],
    ) -> f64 {
        self.forward(parameters, inputs, rows, true);
        self.labels.clear();
        self.labels.extend(self.batch.rows.iter().map(|&row| train.labels[row as usize]));
        self.weights.clear();
        self.weights.extend(self.labels.iter().map(|&class| scale * train.class_weights[class as usize]));
        let output = self.dense.last_mut().expect("there is an output layer");
        self.scores.clear();
        self.scores.extend(output.values.iter().map(|&score| f64::from(score)));
        let loss = cross_entropy::loss(&mut self.scores, &self.labels, &self.weights);
        // Deltas this small move nothing, and their subnormal products are slow.
        let to_single = |delta: f64| if delta.abs() > 1e-18 { delta as f32 } else { 0.0 };
        output.deltas.iter_mut().zip(&self.scores).for_each(|(to, &from)| *to = to_single(from));
        self.backward(parameters, gradient);
        loss
    }

    /// Returns the L2 penalty, and sets `gradient` to its gradient.
    pub fn penalty(&self, parameters: &[f32], lambda: f64, gradient: &mut [f32]) -> f64 {
        gradient.fill(0.0);
        let mut squares = 0.0;
        for block in self.layout.weights.iter().filter(|_| lambda > 0.0) {
            let weights = &parameters[block.range()];
            gradient[block.range()]
                .iter_mut()
                .zip(weights)
                .for_each(|(gradient, weight)| *gradient = lambda as f32 * weight);
            squares += f64::from(sum(weights, |weight| weight * weight));
        }
        0.5 * lambda * squares
    }

    /// Loads the given rows as the batch, and runs every layer on it.
    fn forward(&mut self, parameters: &[f32], inputs: &NetworkInputs, rows: &[u32], training: bool) {
        let state_size = self.recurrent.last().map_or(0, |top| top.units);
        self.batch.load(inputs, rows, state_size);
        let mut steps = &self.batch.steps[..];
        for layer in &mut self.recurrent {
            layer.forward(parameters, &self.batch, steps);
            steps = layer.outputs(&self.batch);
        }
        if let Some(top) = self.recurrent.last() {
            for (x, last) in self.batch.x.chunks_mut(self.columns + state_size).zip(&self.batch.last_states) {
                x[self.columns..].copy_from_slice(&top.states[last * state_size..][..state_size]);
            }
        }
        let mut input = by_rows(&self.batch.x, self.columns + state_size).transpose();
        for layer in &mut self.dense {
            layer.forward(parameters, input, training);
            input = by_rows(&layer.values, rows.len());
        }
    }

    /// Back-propagates the output layer's deltas through every layer, and adds to `gradient`.
    fn backward(&mut self, parameters: &[f32], gradient: &mut [f32]) {
        let rows = self.batch.rows.len();
        for index in (1..self.dense.len()).rev() {
            let [below, layer] = self.dense.get_disjoint_mut([index - 1, index]).expect("both exist");
            layer.backward(parameters, by_rows(&below.values, rows), gradient);
            let weights = layer.weights.view(parameters).transpose();
            multiply(
                by_rows_mut(&mut below.deltas, rows),
                Accum::Replace,
                weights,
                by_rows(&layer.deltas, rows),
            );
        }
        let first = &mut self.dense[0];
        first.backward(parameters, by_rows(&self.batch.x, first.weights.columns).transpose(), gradient);
        self.backward_through_time(parameters, gradient);
    }

    /// Carries the first dense layer's deltas back through the stack of LSTM layers, if there is one.
    fn backward_through_time(&mut self, parameters: &[f32], gradient: &mut [f32]) {
        let Some(top) = self.recurrent.last_mut() else { return };
        let (batch, first, state_size) = (&self.batch, &self.dense[0], top.units);
        self.last_state_deltas.resize(batch.rows.len() * state_size, 0.0);
        let deltas = by_rows(&first.deltas, batch.rows.len()).transpose();
        let weights = first.weights.view(parameters).subcols(self.columns, state_size);
        multiply(by_rows_mut(&mut self.last_state_deltas, state_size), Accum::Replace, deltas, weights);
        for (deltas, last) in self.last_state_deltas.chunks(state_size).zip(&batch.last_states) {
            top.deltas[last * state_size..][..state_size].copy_from_slice(deltas);
        }
        for index in (1..self.recurrent.len()).rev() {
            let [below, layer] = self.recurrent.get_disjoint_mut([index - 1, index]).expect("both exist");
            layer.backward(parameters, batch, below.outputs(batch), gradient);
            layer.propagate_to(parameters, batch, below);
        }
        self.recurrent[0].backward(parameters, batch, &batch.steps, gradient);
    }

    fn output(&self) -> &DenseLayer {
        &self.dense[self.dense.len() - 1]
    }
}
