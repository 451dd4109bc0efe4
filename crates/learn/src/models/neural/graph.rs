//! A network's layers in order, with the buffers that one batch needs. The buffers are kept from batch to
//! batch, so a step allocates nothing.

use numeric::linalg::Accum;
use rand::RngExt;
use seed::{Rng, Seed};
use serde::{Deserialize, Serialize};

use super::Activation;
use super::batch::{Batch, NetworkInputs};
use super::layers::{Dropout, Layer, ParameterLayout, by_rows, by_rows_mut, sum};
use super::lstm::Lstm;
use crate::TrainingSet;
use crate::models::common::cross_entropy;
use numeric::Matrix;
use numeric::linalg::multiply;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Architecture {
    pub columns: usize,
    pub channels: usize,
    pub lstm: Vec<usize>,
    pub hidden: Vec<usize>,
    pub activation: Activation,
    pub normalised: bool,
    pub classes: usize,
}

pub(super) struct Graph {
    layout: ParameterLayout,
    recurrent: Vec<Lstm>,
    /// The hidden layers, then the output.
    dense: Vec<Layer>,
    columns: usize,
    batch: Batch,
    /// The batch as the loss takes it.
    scores: Vec<f64>,
    labels: Vec<u32>,
    weights: Vec<f64>,
    /// Row by row, the slopes of the LSTM's last states.
    last_slopes: Vec<f32>,
}

impl Graph {
    pub fn new(architecture: &Architecture) -> Self {
        let &Architecture { columns, channels, activation, normalised, classes, .. } = architecture;
        let mut layout = ParameterLayout::default();
        let sizes = [&[channels], &architecture.lstm[..]].concat();
        let recurrent = sizes.windows(2).map(|sizes| Lstm::new(sizes[0], sizes[1], &mut layout)).collect();
        let sizes = [&[columns + architecture.lstm.last().unwrap_or(&0)], &architecture.hidden[..]].concat();
        let hidden = |sizes: &[usize]| Layer::new(sizes[0], sizes[1], activation, normalised, &mut layout);
        let mut dense: Vec<Layer> = sizes.windows(2).map(hidden).collect();
        let (last, outputs) = (sizes[sizes.len() - 1], cross_entropy::outputs(classes));
        dense.push(Layer::new(last, outputs, Activation::None, false, &mut layout));
        let (batch, scores, labels, weights, last_slopes) = Default::default();
        Self { layout, recurrent, dense, columns, batch, scores, labels, weights, last_slopes }
    }

    /// Puts dropout after each hidden layer.
    pub fn with_dropout(mut self, share: f64, seed: Seed) -> Self {
        for (place, layer) in self.dense.iter_mut().rev().skip(1).enumerate() {
            layer.dropout = (share > 0.0).then(|| Dropout::new(share, seed.nth(place).rng()));
        }
        self
    }

    /// Weights are uniform within ±√(6 / (inputs + outputs)) (Glorot and Bengio 2010).
    pub fn first_parameters(&self, rng: &mut Rng) -> Vec<f32> {
        let mut parameters = vec![0.0; self.layout.size];
        for block in &self.layout.weights {
            let bound = (6.0 / (block.rows + block.columns) as f32).sqrt();
            parameters[block.range()].fill_with(|| rng.random_range(-bound..bound));
        }
        self.layout.ones.iter().for_each(|ones| parameters[ones.clone()].fill(1.0));
        parameters
    }

    /// The running statistics of the normalised layers.
    pub fn statistics(&self) -> Vec<Vec<[f32; 2]>> {
        self.dense.iter().flat_map(|layer| &layer.normalisation).map(|layer| layer.running.clone()).collect()
    }

    pub fn restore(&mut self, statistics: &[Vec<[f32; 2]>]) {
        let normalised = self.dense.iter_mut().flat_map(|layer| &mut layer.normalisation);
        normalised.zip(statistics).for_each(|(layer, running)| layer.running.clone_from(running));
    }

    /// A row of outputs for each example. Rounding depends on the shape of a batch, so every batch has the
    /// same: the last is padded, and a sequence goes alone.
    pub fn scores(&mut self, parameters: &[f32], examples: &NetworkInputs) -> Matrix {
        let tile = if self.recurrent.is_empty() { 64 } else { 1 };
        let mut scores = Matrix::zeros(examples.rows(), self.output().weights.rows);
        let mut rows = vec![0; tile];
        for (i, scores) in scores.iter_rows_mut().enumerate() {
            if i % tile == 0 {
                rows.iter_mut().zip(i..examples.rows()).for_each(|(row, next)| *row = next as u32);
                self.forward(parameters, examples, &rows, false);
            }
            let outputs = self.output().values[i % tile..].iter().step_by(tile);
            // An overflow in a wild row is no evidence for any class.
            scores
                .iter_mut()
                .zip(outputs)
                .for_each(|(to, &from)| *to = if from.is_finite() { from.into() } else { 0.0 });
        }
        scores
    }

    /// Returns `share` times the summed loss of some training rows, and adds its gradient to `gradient`.
    pub fn loss(
        &mut self,
        parameters: &[f32],
        (examples, train): (&NetworkInputs, &TrainingSet),
        rows: &[u32],
        share: f64,
        gradient: &mut [f32],
    ) -> f64 {
        self.forward(parameters, examples, rows, true);
        self.labels.clear();
        self.labels.extend(self.batch.rows.iter().map(|&row| train.labels[row as usize]));
        self.weights.clear();
        self.weights.extend(self.labels.iter().map(|&class| share * train.class_weights[class as usize]));
        let output = self.dense.last_mut().expect("there is an output layer");
        self.scores.clear();
        self.scores.extend(output.values.iter().map(|&score| f64::from(score)));
        let loss = cross_entropy::loss(&mut self.scores, &self.labels, &self.weights);
        // Slopes this small move nothing, and their subnormal products are slow.
        let single = |slope: f64| if slope.abs() > 1e-18 { slope as f32 } else { 0.0 };
        output.slopes.iter_mut().zip(&self.scores).for_each(|(to, &from)| *to = single(from));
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
                .for_each(|(slope, weight)| *slope = lambda as f32 * weight);
            squares += f64::from(sum(weights, |weight| weight * weight));
        }
        0.5 * lambda * squares
    }

    fn forward(&mut self, parameters: &[f32], examples: &NetworkInputs, rows: &[u32], training: bool) {
        let state = self.recurrent.last().map_or(0, |top| top.units);
        self.batch.load(examples, rows, state);
        let mut steps = &self.batch.steps[..];
        for layer in &mut self.recurrent {
            layer.forward(parameters, &self.batch, steps);
            steps = layer.outputs(&self.batch);
        }
        if let Some(top) = self.recurrent.last() {
            for (x, last) in self.batch.x.chunks_mut(self.columns + state).zip(&self.batch.lasts) {
                x[self.columns..].copy_from_slice(&top.states[last * state..][..state]);
            }
        }
        let mut input = by_rows(&self.batch.x, self.columns + state).transpose();
        for layer in &mut self.dense {
            layer.forward(parameters, input, training);
            input = by_rows(&layer.values, rows.len());
        }
    }

    fn backward(&mut self, parameters: &[f32], gradient: &mut [f32]) {
        let rows = self.batch.rows.len();
        for place in (1..self.dense.len()).rev() {
            let [below, layer] = self.dense.get_disjoint_mut([place - 1, place]).expect("both exist");
            layer.backward(parameters, by_rows(&below.values, rows), gradient);
            let weights = layer.weights.of(parameters).transpose();
            multiply(
                by_rows_mut(&mut below.slopes, rows),
                Accum::Replace,
                weights,
                by_rows(&layer.slopes, rows),
            );
        }
        let first = &mut self.dense[0];
        first.backward(parameters, by_rows(&self.batch.x, first.weights.columns).transpose(), gradient);
        self.backward_through_time(parameters, gradient);
    }

    fn backward_through_time(&mut self, parameters: &[f32], gradient: &mut [f32]) {
        let Some(top) = self.recurrent.last_mut() else { return };
        let (batch, first, state) = (&self.batch, &self.dense[0], top.units);
        self.last_slopes.resize(batch.rows.len() * state, 0.0);
        let slopes = by_rows(&first.slopes, batch.rows.len()).transpose();
        let weights = first.weights.of(parameters).subcols(self.columns, state);
        multiply(by_rows_mut(&mut self.last_slopes, state), Accum::Replace, slopes, weights);
        for (slopes, last) in self.last_slopes.chunks(state).zip(&batch.lasts) {
            top.slopes[last * state..][..state].copy_from_slice(slopes);
        }
        for place in (1..self.recurrent.len()).rev() {
            let [below, layer] = self.recurrent.get_disjoint_mut([place - 1, place]).expect("both exist");
            layer.backward(parameters, batch, below.outputs(batch), gradient);
            layer.pass_back(parameters, batch, below);
        }
        self.recurrent[0].backward(parameters, batch, &batch.steps, gradient);
    }

    fn output(&self) -> &Layer {
        &self.dense[self.dense.len() - 1]
    }
}
