//! The two ways to find a network's parameters: L-BFGS on all rows at once, and Adam on mini-batches.

use numeric::lbfgs::Lbfgs;
use numeric::simd;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::batch::NetworkInputs;
use super::graph::{Architecture, Graph};
use super::layers::{UnitStatistics, sum};
use super::settings::{Network, Optimiser};
use crate::TrainingSet;

/// L-BFGS takes the rows in batches of this many, which stay in the CPU's cache.
pub(super) const LBFGS_BATCH: usize = 240;
/// A recurrent network's gradient can explode, so Adam clips it to this norm (Pascanu and others 2013).
const MAX_GRADIENT_NORM: f32 = 1.0;

/// What training leaves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct TrainedWeights {
    /// In the order in which [`Graph::new`] lays them out.
    pub parameters: Vec<f32>,
    /// For each layer with batch normalisation, each unit's running statistics.
    pub statistics: Vec<Vec<UnitStatistics>>,
    /// The loss, if it was still falling when the iterations ran out.
    pub unconverged: Option<f64>,
}

impl TrainedWeights {
    /// Whether training stayed within single precision.
    pub fn are_finite(&self) -> bool {
        self.parameters.iter().all(|parameter| parameter.is_finite())
            && self.statistics.iter().flatten().all(|unit| unit.mean.is_finite() && unit.variance.is_finite())
    }
}

/// Trains a network on `inputs`, which holds the rows of `train`.
pub(super) fn train(
    settings: &Network,
    architecture: &Architecture,
    inputs: &NetworkInputs,
    train: &TrainingSet,
) -> TrainedWeights {
    let graph = Graph::new(architecture).with_dropout(settings.dropout, train.seed.child("dropout"));
    let start = graph.initial_parameters(&mut train.seed.child("weights").rng());
    let trainer = NetworkTrainer { settings, inputs, train };
    match settings.optimiser {
        Optimiser::Adam => trainer.by_adam(graph, start),
        Optimiser::Lbfgs => trainer.by_lbfgs(architecture, start),
    }
}

struct NetworkTrainer<'a> {
    settings: &'a Network,
    inputs: &'a NetworkInputs,
    train: &'a TrainingSet,
}

/// One task's rows under L-BFGS, with their part of the loss and of the gradient, the penalty included.
struct PartialObjective<'a> {
    rows: &'a [u32],
    graph: Graph,
    loss: f64,
    gradient: Vec<f32>,
}

impl NetworkTrainer<'_> {
    /// Runs epochs until the training loss stops improving.
    fn by_adam(&self, mut graph: Graph, mut parameters: Vec<f32>) -> TrainedWeights {
        let settings = self.settings;
        let mut order: Vec<u32> = (0..self.inputs.rows() as u32).collect();
        let mut rng = self.train.seed.child("batches").rng();
        let mut adam = Adam::new(parameters.len(), settings.learning_rate);
        let (mut best_loss, mut stalled_epochs, mut unconverged) = (f64::INFINITY, 0, None);
        for _ in 0..settings.max_iterations {
            progress::checkpoint();
            order.shuffle(&mut rng);
            let loss = self.epoch(&order, &mut graph, &mut adam, &mut parameters);
            if settings.patience > 0 {
                stalled_epochs = if loss > best_loss - settings.tolerance { stalled_epochs + 1 } else { 0 };
                best_loss = best_loss.min(loss);
                unconverged = (stalled_epochs <= settings.patience).then_some(loss);
                if unconverged.is_none() {
                    break;
                }
            }
        }
        TrainedWeights { parameters, statistics: graph.running_statistics(), unconverged }
    }

    /// Takes a step of Adam for each mini-batch of the rows in `order`, and returns the mean loss of the
    /// batches.
    fn epoch(&self, order: &[u32], graph: &mut Graph, adam: &mut Adam, parameters: &mut [f32]) -> f64 {
        let mut gradient = vec![0.0; parameters.len()];
        // Batches are of even size: a remainder of a row or two would give a very noisy step.
        let batches = order.len().div_ceil(self.settings.batch_size);
        let mut loss = 0.0;
        for batch in 0..batches {
            let rows = &order[batch * order.len() / batches..(batch + 1) * order.len() / batches];
            let per_row = 1.0 / rows.len() as f64;
            loss += graph.penalty(parameters, self.settings.lambda, &mut gradient) / batches as f64;
            loss += graph.loss(parameters, self.inputs, self.train, rows, per_row, &mut gradient)
                / batches as f64;
            if !self.settings.lstm.is_empty() {
                clip_norm(&mut gradient);
            }
            adam.step(parameters, &gradient);
        }
        loss
    }

    /// Runs L-BFGS until the loss or its gradient is below the tolerance. The search is in double precision.
    fn by_lbfgs(&self, architecture: &Architecture, mut parameters: Vec<f32>) -> TrainedWeights {
        let rows: Vec<u32> = (0..self.inputs.rows() as u32).collect();
        // The rows are divided among tasks by their number alone, so the threads never change the rounding.
        let rows_per_task = rows.len().div_ceil(8).max(16 * LBFGS_BATCH);
        let new_part = |rows| PartialObjective {
            rows,
            graph: Graph::new(architecture),
            loss: 0.0,
            gradient: parameters.clone(),
        };
        let mut parts: Vec<PartialObjective> = rows.chunks(rows_per_task).map(new_part).collect();

        let start = parameters.iter().map(|&x| f64::from(x)).collect();
        let mut objective = |point: &[f64], gradient: &mut [f64]| {
            parameters.iter_mut().zip(point).for_each(|(parameter, &x)| *parameter = x as f32);
            self.evaluate(&parameters, &mut parts, gradient)
        };
        let mut search = Lbfgs::new(&mut objective, start, &[]);
        let converged = (0..self.settings.max_iterations)
            .any(|_| !search.step() || search.value().min(search.gradient_norm()) <= self.settings.tolerance);
        TrainedWeights {
            parameters: search.point().iter().map(|&x| x as f32).collect(),
            statistics: Vec::new(),
            unconverged: (!converged).then(|| search.value()),
        }
    }

    /// Returns the mean loss of all rows plus the penalty, and writes its gradient.
    fn evaluate(&self, parameters: &[f32], parts: &mut [PartialObjective], gradient: &mut [f64]) -> f64 {
        let per_row = 1.0 / self.inputs.rows() as f64;
        parts.par_iter_mut().for_each(|part| {
            let lambda = self.settings.lambda * per_row * part.rows.len() as f64;
            part.loss = part.graph.penalty(parameters, lambda, &mut part.gradient);
            for rows in part.rows.chunks(LBFGS_BATCH) {
                part.loss +=
                    part.graph.loss(parameters, self.inputs, self.train, rows, per_row, &mut part.gradient);
            }
        });
        gradient.fill(0.0);
        for part in &*parts {
            gradient.iter_mut().zip(&part.gradient).for_each(|(sum, &term)| *sum += f64::from(term));
        }
        parts.iter().map(|part| part.loss).sum()
    }
}

/// Scales a gradient down to [`MAX_GRADIENT_NORM`] if it is longer.
fn clip_norm(gradient: &mut [f32]) {
    let scale = (MAX_GRADIENT_NORM / sum(gradient, |entry| entry * entry).sqrt()).min(1.0);
    gradient.iter_mut().for_each(|entry| *entry *= scale);
}

/// The Adam optimiser (Kingma and Ba 2015): each step follows the running mean of the gradient, over the root
/// of the running mean of its square.
struct Adam {
    learning_rate: f64,
    steps: f64,
    first_moments: Vec<f32>,
    second_moments: Vec<f32>,
}

impl Adam {
    const BETA_1: f32 = 0.9;
    const BETA_2: f32 = 0.999;
    const EPSILON: f32 = 1e-8;

    fn new(parameters: usize, learning_rate: f64) -> Self {
        Self {
            learning_rate,
            steps: 0.0,
            first_moments: vec![0.0; parameters],
            second_moments: vec![0.0; parameters],
        }
    }

    fn step(&mut self, parameters: &mut [f32], gradient: &[f32]) {
        self.steps += 1.0;
        // Bias correction: both averages start at zero, and have so far gathered only this share of their
        // weight.
        let [first_share, second_share] =
            [Self::BETA_1, Self::BETA_2].map(|beta| 1.0 - libm::pow(beta.into(), self.steps));
        let rate = (self.learning_rate * second_share.sqrt() / first_share) as f32;
        let moments = self.first_moments.iter_mut().zip(&mut self.second_moments);
        simd::dispatch(
            #[inline(always)]
            || {
                for ((x, g), (first, second)) in parameters.iter_mut().zip(gradient).zip(moments) {
                    *first = flush_to_zero(*first + (1.0 - Self::BETA_1) * (g - *first));
                    *second = flush_to_zero(*second + (1.0 - Self::BETA_2) * (g * g - *second));
                    *x = flush_to_zero(*x - rate * *first / (second.sqrt() + Self::EPSILON));
                }
            },
        );
    }
}

/// Rounds a tiny value to zero. A dead unit's averages would otherwise decay into subnormal numbers, which
/// are slow.
#[inline(always)]
fn flush_to_zero(x: f32) -> f32 {
    if x.abs() < 1e-24 { 0.0 } else { x }
}
