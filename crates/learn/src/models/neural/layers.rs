//! A dense layer, with the normalisation, activation and dropout that follow it.
//!
//! Values are laid out unit by unit, so that every loop runs along the batch however narrow the layer.
//! "Slopes" are the loss's derivatives with respect to values. Each `backward` undoes its `forward`:
//! it turns the slopes of the outputs into those of the inputs, and adds to the parameters' gradient.

use std::ops::Range;

use numeric::linalg::{Accum, MatMut, MatRef};
use rand::RngExt;
use seed::Rng;

use super::Activation;
use numeric::linalg::multiply;
use numeric::simd::{self, Exp};

/// A matrix that lies row by row in a network's one list of parameters, or in its gradient.
#[derive(Clone, Copy)]
pub(super) struct WeightBlock {
    start: usize,
    pub rows: usize,
    pub columns: usize,
}

/// Hands out the blocks of that list, and notes how each is to start.
#[derive(Default)]
pub(super) struct ParameterLayout {
    pub size: usize,
    /// These start at random, and are penalised.
    pub weights: Vec<WeightBlock>,
    /// These start at 1. All else starts at 0.
    pub ones: Vec<Range<usize>>,
}

impl WeightBlock {
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.rows * self.columns
    }

    pub fn of(self, list: &[f32]) -> MatRef<'_, f32> {
        by_rows(&list[self.range()], self.columns)
    }

    pub fn of_mut(self, list: &mut [f32]) -> MatMut<'_, f32> {
        by_rows_mut(&mut list[self.range()], self.columns)
    }
}

impl ParameterLayout {
    pub fn matrix(&mut self, rows: usize, columns: usize) -> WeightBlock {
        let block = WeightBlock { start: self.vector(rows * columns).start, rows, columns };
        self.weights.push(block);
        block
    }

    pub fn vector(&mut self, length: usize) -> Range<usize> {
        self.size += length;
        self.size - length..self.size
    }
}

pub(super) fn by_rows(values: &[f32], columns: usize) -> MatRef<'_, f32> {
    MatRef::from_row_major_slice(values, values.len() / columns, columns)
}

pub(super) fn by_rows_mut(values: &mut [f32], columns: usize) -> MatMut<'_, f32> {
    MatMut::from_row_major_slice_mut(values, values.len() / columns, columns)
}

pub(super) struct Layer {
    /// A row for each unit.
    pub weights: WeightBlock,
    biases: Range<usize>,
    pub normalisation: Option<Normalisation>,
    activation: Activation,
    pub dropout: Option<Dropout>,
    pub values: Vec<f32>,
    pub slopes: Vec<f32>,
}

impl Layer {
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
            normalisation: normalised.then(|| Normalisation::new(units, layout)),
            activation,
            dropout: None,
            values: Vec::new(),
            slopes: Vec::new(),
        }
    }

    /// `input` has a column for each row of the batch.
    pub fn forward(&mut self, parameters: &[f32], input: MatRef<f32>, training: bool) {
        let batch = input.ncols();
        self.values.resize(self.biases.len() * batch, 0.0);
        self.slopes.resize(self.values.len(), 0.0);
        self.values
            .chunks_mut(batch)
            .zip(&parameters[self.biases.clone()])
            .for_each(|(unit, &bias)| unit.fill(bias));
        multiply(by_rows_mut(&mut self.values, batch), Accum::Add, self.weights.of(parameters), input);
        if let Some(normalisation) = &mut self.normalisation {
            normalisation.forward(parameters, &mut self.values, training);
        }
        self.activation.forward(&mut self.values);
        if let Some(dropout) = &mut self.dropout {
            dropout.forward(&mut self.values);
        }
    }

    /// Leaves the slopes of the units' sums, which the weights carry back to the input.
    pub fn backward(&mut self, parameters: &[f32], input: MatRef<f32>, gradient: &mut [f32]) {
        let batch = input.ncols();
        if let Some(dropout) = &self.dropout {
            dropout.backward(&mut self.values, &mut self.slopes);
        }
        self.activation.backward(&self.values, &mut self.slopes);
        if let Some(normalisation) = &self.normalisation {
            normalisation.backward(parameters, &mut self.slopes, gradient);
        }
        multiply(self.weights.of_mut(gradient), Accum::Add, by_rows(&self.slopes, batch), input.transpose());
        for (bias, slopes) in gradient[self.biases.clone()].iter_mut().zip(self.slopes.chunks(batch)) {
            *bias += sum(slopes, |slope| slope);
        }
    }
}

impl Activation {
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

    /// Each derivative is known from the output y alone.
    fn backward(self, outputs: &[f32], slopes: &mut [f32]) {
        let pairs = slopes.iter_mut().zip(outputs);
        simd::dispatch(
            #[inline(always)]
            || match self {
                Self::Relu => pairs.for_each(|(slope, &y)| *slope = if y > 0.0 { *slope } else { 0.0 }),
                Self::Tanh => pairs.for_each(|(slope, y)| *slope *= 1.0 - y * y),
                Self::Sigmoid => pairs.for_each(|(slope, y)| *slope *= y * (1.0 - y)),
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

/// Σ term(x), in a fixed number of running sums.
pub(super) fn sum(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let (blocks, rest) = values.as_chunks::<16>();
    let sums = blocks
        .iter()
        .fold([0.0; 16], |sums, block| std::array::from_fn(|lane| sums[lane] + term(block[lane])));
    sums.iter().sum::<f32>() + rest.iter().map(|&x| term(x)).sum::<f32>()
}

/// Batch normalisation (Ioffe and Szegedy 2015): y = γ·x̂ + β, where x̂ is standardised over the batch in
/// training, and by running averages of the batches' statistics afterwards.
pub(super) struct Normalisation {
    gains: Range<usize>,
    shifts: Range<usize>,
    /// Each unit's mean and variance.
    pub running: Vec<[f32; 2]>,
    standardised: Vec<f32>,
    deviations: Vec<f32>,
}

impl Normalisation {
    /// These two are PyTorch's.
    const MOMENTUM: f32 = 0.1;
    const LEAST_VARIANCE: f32 = 1e-5;

    fn new(units: usize, layout: &mut ParameterLayout) -> Self {
        let (gains, shifts) = (layout.vector(units), layout.vector(units));
        layout.ones.push(gains.clone());
        Self {
            gains,
            shifts,
            running: vec![[0.0, 1.0]; units],
            standardised: Vec::new(),
            deviations: vec![1.0; units],
        }
    }

    fn forward(&mut self, parameters: &[f32], values: &mut [f32], training: bool) {
        let batch = values.len() / self.running.len();
        self.standardised.clear();
        for (unit, (values, running)) in values.chunks_mut(batch).zip(&mut self.running).enumerate() {
            let [mut mean, mut variance] = *running;
            if training {
                mean = sum(values, |x| x) / batch as f32;
                let squares = sum(values, |x| (x - mean) * (x - mean));
                variance = squares / batch as f32;
                running[0] += Self::MOMENTUM * (mean - running[0]);
                running[1] += Self::MOMENTUM * (squares / (batch - 1).max(1) as f32 - running[1]);
            }
            let deviation = (variance + Self::LEAST_VARIANCE).sqrt();
            self.deviations[unit] = deviation;
            self.standardised.extend(values.iter().map(|x| (x - mean) / deviation));
            let (gain, shift) = (parameters[self.gains.start + unit], parameters[self.shifts.start + unit]);
            values
                .iter_mut()
                .zip(&self.standardised[unit * batch..])
                .for_each(|(y, x)| *y = gain * x + shift);
        }
    }

    /// With g the slope of y, that of x is γ/σ·(g − mean(g) − x̂·mean(g·x̂)).
    fn backward(&self, parameters: &[f32], slopes: &mut [f32], gradient: &mut [f32]) {
        let batch = slopes.len() / self.running.len();
        for (unit, (slopes, standardised)) in
            slopes.chunks_mut(batch).zip(self.standardised.chunks(batch)).enumerate()
        {
            let of_shift = sum(slopes, |slope| slope);
            let of_gain: f32 = slopes.iter().zip(standardised).map(|(slope, x)| slope * x).sum();
            gradient[self.shifts.start + unit] += of_shift;
            gradient[self.gains.start + unit] += of_gain;
            let scale = parameters[self.gains.start + unit] / self.deviations[unit];
            for (slope, x) in slopes.iter_mut().zip(standardised) {
                *slope = scale * (*slope - (of_shift + x * of_gain) / batch as f32);
            }
        }
    }
}

/// Dropout (Srivastava and others 2014). The kept values grow to make up for the dropped, so a trained
/// network needs no such layer.
pub(super) struct Dropout {
    keep: f32,
    rng: Rng,
    factors: Vec<f32>,
}

impl Dropout {
    pub fn new(share: f64, rng: Rng) -> Self {
        Self { keep: (1.0 - share) as f32, rng, factors: Vec::new() }
    }

    fn forward(&mut self, values: &mut [f32]) {
        self.factors.clear();
        self.factors
            .extend(values.iter().map(|_| f32::from(self.rng.random::<f32>() < self.keep) / self.keep));
        values.iter_mut().zip(&self.factors).for_each(|(value, factor)| *value *= factor);
    }

    /// Also shrinks the kept values back, since the activation's derivative needs them.
    fn backward(&self, values: &mut [f32], slopes: &mut [f32]) {
        slopes.iter_mut().zip(&self.factors).for_each(|(slope, factor)| *slope *= factor);
        values.iter_mut().for_each(|value| *value *= self.keep);
    }
}
