//! A dense layer, with the batch normalisation, activation and dropout that follow it.
//!
//! Values are laid out unit by unit, so that every loop runs along the batch however narrow the layer.
//!
//! *Deltas* are the loss's derivatives with respect to a layer's values, and the *gradient* is that with
//! respect to the parameters. Each `backward` turns the deltas of its outputs into those of its inputs, and
//! adds to the gradient.

use std::ops::Range;

use numeric::linalg::{Accum, MatMut, MatRef};
use rand::RngExt;
use seed::Rng;

use super::settings::Activation;
use numeric::linalg::multiply;
use numeric::simd::{self, Exp};
use serde::{Deserialize, Serialize};

/// A matrix that lies row by row in a network's one list of parameters, or in its gradient.
#[derive(Clone, Copy)]
pub(super) struct WeightBlock {
    start: usize,
    pub rows: usize,
    pub columns: usize,
}

/// Assigns each layer its part of the list of parameters, and notes how each part is initialised.
#[derive(Default)]
pub(super) struct ParameterLayout {
    pub size: usize,
    /// These start at random, and are penalised.
    pub weights: Vec<WeightBlock>,
    /// These start at 1. All else starts at 0.
    pub ones: Vec<Range<usize>>,
}

impl WeightBlock {
    /// Where the block is in the list.
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.rows * self.columns
    }

    /// The block's part of a list of parameters or of a gradient, as a matrix.
    pub fn view(self, list: &[f32]) -> MatRef<'_, f32> {
        by_rows(&list[self.range()], self.columns)
    }

    pub fn view_mut(self, list: &mut [f32]) -> MatMut<'_, f32> {
        by_rows_mut(&mut list[self.range()], self.columns)
    }
}

impl ParameterLayout {
    /// Reserves room for a matrix of weights.
    pub fn matrix(&mut self, rows: usize, columns: usize) -> WeightBlock {
        let block = WeightBlock { start: self.vector(rows * columns).start, rows, columns };
        self.weights.push(block);
        block
    }

    /// Reserves room for a vector that is not penalised.
    pub fn vector(&mut self, length: usize) -> Range<usize> {
        self.size += length;
        self.size - length..self.size
    }
}

/// Views values that are listed row by row as a matrix.
pub(super) fn by_rows(values: &[f32], columns: usize) -> MatRef<'_, f32> {
    MatRef::from_row_major_slice(values, values.len() / columns, columns)
}

pub(super) fn by_rows_mut(values: &mut [f32], columns: usize) -> MatMut<'_, f32> {
    MatMut::from_row_major_slice_mut(values, values.len() / columns, columns)
}

/// A fully connected layer, with its buffers for one batch.
pub(super) struct DenseLayer {
    /// A row for each unit.
    pub weights: WeightBlock,
    biases: Range<usize>,
    pub normalisation: Option<BatchNormalisation>,
    activation: Activation,
    pub dropout: Option<Dropout>,
    /// The outputs, unit by unit.
    pub values: Vec<f32>,
    pub deltas: Vec<f32>,
}

impl DenseLayer {
    pub fn new(
        inputs: usize,
        units: usize,
        activation: Activation,
        normalised: bool,
        layout: &mut ParameterLayout,
    ) -> Self {
        Self {
            weights: layout.matrix(units, inputs),
            biases: layout.vector(units),
            normalisation: normalised.then(|| BatchNormalisation::new(units, layout)),
            activation,
            dropout: None,
            values: Vec::new(),
            deltas: Vec::new(),
        }
    }

    /// Computes the layer's values. `input` has a column for each row of the batch.
    pub fn forward(&mut self, parameters: &[f32], input: MatRef<f32>, training: bool) {
        let batch = input.ncols();
        self.values.resize(self.biases.len() * batch, 0.0);
        self.deltas.resize(self.values.len(), 0.0);
        self.values
            .chunks_mut(batch)
            .zip(&parameters[self.biases.clone()])
            .for_each(|(unit, &bias)| unit.fill(bias));
        multiply(by_rows_mut(&mut self.values, batch), Accum::Add, self.weights.view(parameters), input);
        if let Some(normalisation) = &mut self.normalisation {
            normalisation.forward(parameters, &mut self.values, training);
        }
        self.activation.forward(&mut self.values);
        if let Some(dropout) = &mut self.dropout {
            dropout.forward(&mut self.values);
        }
    }

    /// Adds to `gradient`, and leaves in `deltas` those of the units' weighted sums, which the weights carry
    /// back to the input.
    pub fn backward(&mut self, parameters: &[f32], input: MatRef<f32>, gradient: &mut [f32]) {
        let batch = input.ncols();
        if let Some(dropout) = &self.dropout {
            dropout.backward(&mut self.values, &mut self.deltas);
        }
        self.activation.backward(&self.values, &mut self.deltas);
        if let Some(normalisation) = &self.normalisation {
            normalisation.backward(parameters, &mut self.deltas, gradient);
        }
        multiply(
            self.weights.view_mut(gradient),
            Accum::Add,
            by_rows(&self.deltas, batch),
            input.transpose(),
        );
        for (bias, deltas) in gradient[self.biases.clone()].iter_mut().zip(self.deltas.chunks(batch)) {
            *bias += sum(deltas, |delta| delta);
        }
    }
}

impl Activation {
    /// Applies the activation to each value.
    pub(super) fn forward(self, values: &mut [f32]) {
        match self {
            Self::Relu => map(
                values,
                #[inline(always)]
                |x| if x > 0.0 { x } else { 0.0 },
            ),
            Self::Tanh => map(
                values,
                #[inline(always)]
                |x| 2.0 / (1.0 + (-2.0 * x).vector_exp()) - 1.0,
            ),
            Self::Sigmoid => map(
                values,
                #[inline(always)]
                |x| 1.0 / (1.0 + (-x).vector_exp()),
            ),
            Self::None => {}
        }
    }

    /// Multiplies the deltas by the activation's derivative, which is known from its output y alone.
    fn backward(self, outputs: &[f32], deltas: &mut [f32]) {
        let pairs = deltas.iter_mut().zip(outputs);
        simd::dispatch(
            #[inline(always)]
            || match self {
                Self::Relu => pairs.for_each(|(delta, &y)| *delta = if y > 0.0 { *delta } else { 0.0 }),
                Self::Tanh => pairs.for_each(|(delta, y)| *delta *= 1.0 - y * y),
                Self::Sigmoid => pairs.for_each(|(delta, y)| *delta *= y * (1.0 - y)),
                Self::None => {}
            },
        );
    }
}

fn map(values: &mut [f32], function: impl Fn(f32) -> f32) {
    simd::dispatch(
        #[inline(always)]
        || {
            for value in values {
                *value = function(*value);
            }
        },
    );
}

/// Returns Σ term(x). It is added up in 16 running sums, so that every CPU adds in the same order.
pub(super) fn sum(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let (blocks, rest) = values.as_chunks::<16>();
    let sums = blocks
        .iter()
        .fold([0.0; 16], |sums, block| std::array::from_fn(|lane| sums[lane] + term(block[lane])));
    sums.iter().sum::<f32>() + rest.iter().map(|&x| term(x)).sum::<f32>()
}

/// Batch normalisation (Ioffe and Szegedy 2015): y = γ·x̂ + β, where x̂ is standardised over the batch in
/// training, and by running averages of the batches' statistics afterwards.
pub(super) struct BatchNormalisation {
    /// Where each unit's γ is in the list of parameters.
    scales: Range<usize>,
    /// Where each unit's β is.
    shifts: Range<usize>,
    pub running: Vec<UnitStatistics>,
    /// The x̂ of the latest batch.
    standardised: Vec<f32>,
    /// What each unit was divided by in the latest batch.
    deviations: Vec<f32>,
}

/// The mean and variance of one unit's weighted sum. They are saved as a pair.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f32; 2]", into = "[f32; 2]")]
pub(super) struct UnitStatistics {
    pub mean: f32,
    pub variance: f32,
}

impl From<[f32; 2]> for UnitStatistics {
    fn from([mean, variance]: [f32; 2]) -> Self {
        Self { mean, variance }
    }
}

impl From<UnitStatistics> for [f32; 2] {
    fn from(UnitStatistics { mean, variance }: UnitStatistics) -> Self {
        [mean, variance]
    }
}

impl BatchNormalisation {
    /// The weight of each batch in the running averages, as in PyTorch.
    const MOMENTUM: f32 = 0.1;
    /// Added to each variance, as in PyTorch.
    const EPSILON: f32 = 1e-5;

    fn new(units: usize, layout: &mut ParameterLayout) -> Self {
        let (scales, shifts) = (layout.vector(units), layout.vector(units));
        layout.ones.push(scales.clone());
        Self {
            scales,
            shifts,
            running: vec![UnitStatistics { mean: 0.0, variance: 1.0 }; units],
            standardised: Vec::new(),
            deviations: vec![1.0; units],
        }
    }

    fn forward(&mut self, parameters: &[f32], values: &mut [f32], training: bool) {
        let batch = values.len() / self.running.len();
        self.standardised.clear();
        for (unit, (values, running)) in values.chunks_mut(batch).zip(&mut self.running).enumerate() {
            let UnitStatistics { mut mean, mut variance } = *running;
            if training {
                mean = sum(values, |x| x) / batch as f32;
                let squares = sum(values, |x| (x - mean) * (x - mean));
                variance = squares / batch as f32;
                running.mean += Self::MOMENTUM * (mean - running.mean);
                running.variance += Self::MOMENTUM * (squares / (batch - 1).max(1) as f32 - running.variance);
            }
            let deviation = (variance + Self::EPSILON).sqrt();
            self.deviations[unit] = deviation;
            self.standardised.extend(values.iter().map(|x| (x - mean) / deviation));
            let (gamma, beta) = (parameters[self.scales.start + unit], parameters[self.shifts.start + unit]);
            values
                .iter_mut()
                .zip(&self.standardised[unit * batch..])
                .for_each(|(y, x)| *y = gamma * x + beta);
        }
    }

    /// With g the delta of y, that of x is γ/σ·(g − mean(g) − x̂·mean(g·x̂)).
    fn backward(&self, parameters: &[f32], deltas: &mut [f32], gradient: &mut [f32]) {
        let batch = deltas.len() / self.running.len();
        for (unit, (deltas, standardised)) in
            deltas.chunks_mut(batch).zip(self.standardised.chunks(batch)).enumerate()
        {
            let beta_gradient = sum(deltas, |delta| delta);
            let gamma_gradient: f32 = deltas.iter().zip(standardised).map(|(delta, x)| delta * x).sum();
            gradient[self.shifts.start + unit] += beta_gradient;
            gradient[self.scales.start + unit] += gamma_gradient;
            let scale = parameters[self.scales.start + unit] / self.deviations[unit];
            for (delta, x) in deltas.iter_mut().zip(standardised) {
                *delta = scale * (*delta - (beta_gradient + x * gamma_gradient) / batch as f32);
            }
        }
    }
}

/// Inverted dropout (Srivastava and others 2014). The kept values are scaled up to make up for the dropped,
/// so a trained network needs no such layer.
pub(super) struct Dropout {
    keep_probability: f32,
    rng: Rng,
    /// For each value of the latest batch: 0 if it was dropped, and else 1 / `keep_probability`.
    mask: Vec<f32>,
}

impl Dropout {
    pub fn new(drop_probability: f64, rng: Rng) -> Self {
        Self { keep_probability: (1.0 - drop_probability) as f32, rng, mask: Vec::new() }
    }

    fn forward(&mut self, values: &mut [f32]) {
        self.mask.clear();
        self.mask.extend(
            values
                .iter()
                .map(|_| f32::from(self.rng.random::<f32>() < self.keep_probability) / self.keep_probability),
        );
        values.iter_mut().zip(&self.mask).for_each(|(value, mask)| *value *= mask);
    }

    /// Masks the deltas, and scales the kept values back down, since the activation's derivative needs them
    /// as they were.
    fn backward(&self, values: &mut [f32], deltas: &mut [f32]) {
        deltas.iter_mut().zip(&self.mask).for_each(|(delta, mask)| *delta *= mask);
        values.iter_mut().for_each(|value| *value *= self.keep_probability);
    }
}
