//! The two ways to find a network's parameters.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::batch::NetworkInputs;
use super::graph::{Architecture, Graph};
use super::layers::sum;
use super::{Learned, Network, Optimiser};
use crate::TrainingSet;
use numeric::lbfgs::Lbfgs;
use numeric::simd;

/// L-BFGS takes the rows in batches that stay in cache.
pub(super) const LBFGS_BATCH: usize = 240;
/// A recurrent network's gradient can explode, so Adam cuts it to this length (Pascanu and others 2013).
const LONGEST_GRADIENT: f32 = 1.0;

pub(super) fn train(
    settings: &Network,
    architecture: &Architecture,
    examples: &NetworkInputs,
    train: &TrainingSet,
) -> Learned {
    let graph = Graph::new(architecture).with_dropout(settings.dropout, train.seed.child("dropout"));
    let start = graph.first_parameters(&mut train.seed.child("weights").rng());
    match settings.optimiser {
        Optimiser::Adam => by_adam(settings, graph, start, (examples, train)),
        Optimiser::Lbfgs => by_lbfgs(settings, architecture, start, (examples, train)),
    }
}

fn by_adam(
    settings: &Network,
    mut graph: Graph,
    mut parameters: Vec<f32>,
    data: (&NetworkInputs, &TrainingSet),
) -> Learned {
    let n = data.0.rows();
    let (mut order, mut rng) = ((0..n as u32).collect::<Vec<_>>(), data.1.seed.child("batches").rng());
    let (mut adam, mut gradient) =
        (Adam::new(parameters.len(), settings.learning_rate), vec![0.0; parameters.len()]);
    // Batches are of even size: a remainder of a row or two would give a wild step.
    let batches = n.div_ceil(settings.batch_size);
    let (mut best, mut stalled, mut unconverged) = (f64::INFINITY, 0, None);
    for _ in 0..settings.max_iterations {
        order.shuffle(&mut rng);
        let mut loss = 0.0;
        for rows in (0..batches).map(|batch| &order[batch * n / batches..(batch + 1) * n / batches]) {
            loss += graph.penalty(&parameters, settings.lambda, &mut gradient) / batches as f64;
            loss +=
                graph.loss(&parameters, data, rows, 1.0 / rows.len() as f64, &mut gradient) / batches as f64;
            if !settings.lstm.is_empty() {
                let shrink = (LONGEST_GRADIENT / sum(&gradient, |slope| slope * slope).sqrt()).min(1.0);
                gradient.iter_mut().for_each(|slope| *slope *= shrink);
            }
            adam.step(&mut parameters, &gradient);
        }
        if settings.patience > 0 {
            stalled = if loss > best - settings.tolerance { stalled + 1 } else { 0 };
            best = best.min(loss);
            unconverged = (stalled <= settings.patience).then_some(loss);
            if unconverged.is_none() {
                break;
            }
        }
    }
    Learned { parameters, statistics: graph.statistics(), unconverged }
}

fn by_lbfgs(
    settings: &Network,
    architecture: &Architecture,
    mut parameters: Vec<f32>,
    data: (&NetworkInputs, &TrainingSet),
) -> Learned {
    let n = data.0.rows();
    let order: Vec<u32> = (0..n as u32).collect();
    // The rows are shared out by their number alone, so the threads never change the rounding.
    let share = |rows| PartialObjective {
        rows,
        graph: Graph::new(architecture),
        loss: 0.0,
        gradient: parameters.clone(),
    };
    let mut shares: Vec<PartialObjective> =
        order.chunks(n.div_ceil(8).max(16 * LBFGS_BATCH)).map(share).collect();
    let start = parameters.iter().map(|&x| f64::from(x)).collect();
    let mut objective = |point: &[f64], gradient: &mut [f64]| {
        parameters.iter_mut().zip(point).for_each(|(to, &from)| *to = from as f32);
        shares.par_iter_mut().for_each(|share| share.evaluate(&parameters, settings.lambda, data));
        gradient.fill(0.0);
        for share in &shares {
            gradient.iter_mut().zip(&share.gradient).for_each(|(sum, &slope)| *sum += f64::from(slope));
        }
        shares.iter().map(|share| share.loss).sum::<f64>()
    };
    let mut search = Lbfgs::new(&mut objective, start, &[]);
    let converged = (0..settings.max_iterations)
        .any(|_| !search.step() || search.value().min(search.gradient_norm()) <= settings.tolerance);
    Learned {
        parameters: search.point().iter().map(|&x| x as f32).collect(),
        statistics: Vec::new(),
        unconverged: (!converged).then(|| search.value()),
    }
}

/// Some rows' part of the whole objective, the penalty included.
struct PartialObjective<'a> {
    rows: &'a [u32],
    graph: Graph,
    loss: f64,
    gradient: Vec<f32>,
}

impl PartialObjective<'_> {
    fn evaluate(&mut self, parameters: &[f32], lambda: f64, data: (&NetworkInputs, &TrainingSet)) {
        let each = 1.0 / data.0.rows() as f64;
        self.loss =
            self.graph.penalty(parameters, lambda * each * self.rows.len() as f64, &mut self.gradient);
        for rows in self.rows.chunks(LBFGS_BATCH) {
            self.loss += self.graph.loss(parameters, data, rows, each, &mut self.gradient);
        }
    }
}

/// Kingma and Ba (2015): each step follows the running mean of the gradient over its running size.
struct Adam {
    rate: f64,
    steps: f64,
    means: Vec<f32>,
    squares: Vec<f32>,
}

impl Adam {
    const DECAYS: [f32; 2] = [0.9, 0.999];
    const EPSILON: f32 = 1e-8;

    fn new(size: usize, rate: f64) -> Self {
        Self { rate, steps: 0.0, means: vec![0.0; size], squares: vec![0.0; size] }
    }

    fn step(&mut self, parameters: &mut [f32], gradient: &[f32]) {
        self.steps += 1.0;
        // Both averages start at zero, and have so far gathered only this share of their weight.
        let [of_mean, of_square] = Self::DECAYS.map(|decay| 1.0 - libm::pow(decay.into(), self.steps));
        let rate = (self.rate * of_square.sqrt() / of_mean) as f32;
        let averages = self.means.iter_mut().zip(&mut self.squares);
        simd::dispatch(
            #[inline(always)]
            || {
                for ((x, slope), (mean, square)) in parameters.iter_mut().zip(gradient).zip(averages) {
                    // A dead unit's averages would decay into subnormal numbers, which are slow.
                    *mean = flush(*mean + (1.0 - Self::DECAYS[0]) * (slope - *mean));
                    *square = flush(*square + (1.0 - Self::DECAYS[1]) * (slope * slope - *square));
                    *x = flush(*x - rate * *mean / (square.sqrt() + Self::EPSILON));
                }
            },
        );
    }
}

#[inline(always)]
fn flush(x: f32) -> f32 {
    if x.abs() < 1e-24 { 0.0 } else { x }
}
