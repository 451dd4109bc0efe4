//! Rounds of boosting on the cross-entropy.

use numeric::simd::{self, Exp};
use rand::RngExt;
use seed::Rng;

use super::SymmetricBoosting;
use super::fit::{SymmetricFit, SymmetricTree};
use super::questions::QuestionPool;
use super::search::{GradientSample, QuestionSearch};
use crate::TrainingSet;

/// Beyond this, squares of gradients would be subnormal numbers, which are slow.
const MAX_LOG_ODDS: f32 = 30.0;

/// A fit in the making. It can be taken up again for more rounds.
pub(super) struct SymmetricBooster {
    pub fit: SymmetricFit,
    pool: QuestionPool,
    search: QuestionSearch,
    /// For each row, its raw scores.
    raw_scores: Vec<f32>,
    /// Laid out likewise.
    probabilities: Vec<f32>,
    hessians: Vec<f32>,
    /// See [`GradientSample::derivatives`].
    derivatives: Vec<f32>,
}

impl SymmetricBooster {
    /// Starts from the class shares.
    pub fn new(settings: &SymmetricBoosting, train: &TrainingSet) -> Self {
        let mut initial_scores: Vec<f32> = train.priors().into_iter().map(|p| libm::log(p) as f32).collect();
        if let [first, second] = initial_scores[..] {
            initial_scores = vec![second - first];
        }
        let raw_scores = initial_scores.repeat(train.rows());
        Self {
            pool: QuestionPool::new(train, settings.candidates),
            search: QuestionSearch::default(),
            probabilities: raw_scores.clone(),
            hessians: raw_scores.clone(),
            derivatives: vec![0.0; raw_scores.len() + train.rows()],
            raw_scores,
            fit: SymmetricFit { initial_scores, trees: Vec::new() },
        }
    }

    /// Adds trees until there are `settings.rounds`. Each has its own seed, so a shorter fit is the start of a
    /// longer one.
    pub fn run(&mut self, settings: &SymmetricBoosting, train: &TrainingSet) {
        let seed = train.seed.child("symmetric");
        for round in self.fit.trees.len()..settings.rounds {
            progress::checkpoint();
            let rng = &mut seed.nth(round).rng();
            simd::dispatch(
                #[inline(always)]
                // A constant number of raw scores lets the compiler vectorise the commonest case, of two classes.
                || match self.fit.initial_scores.len() {
                    1 => self.add_tree(settings, train, rng, 1),
                    outputs => self.add_tree(settings, train, rng, outputs),
                },
            );
        }
    }

    /// Boosts for one round. `outputs` is the number of raw scores.
    #[inline(always)]
    fn add_tree(&mut self, settings: &SymmetricBoosting, train: &TrainingSet, rng: &mut Rng, outputs: usize) {
        self.update_probabilities(outputs);
        self.update_derivatives(train, outputs);
        let rows = draw_rows(train.rows(), settings.row_share, rng);
        let sample = GradientSample { rows: &rows, derivatives: &self.derivatives, terms: 1 + outputs };
        let questions = self.search.choose(settings, &self.pool, &sample, rng);
        let tree = SymmetricTree {
            values: self.leaf_values(settings, 1 << questions.len(), outputs),
            questions: questions.into_iter().map(|question| self.pool.in_values(question)).collect(),
        };
        tree.add_values(&self.search.leaves, &mut self.raw_scores, outputs);
        self.fit.trees.push(tree);
    }

    /// The memory that it takes, beside the trees.
    pub fn bytes(&self) -> usize {
        self.pool.bytes() + 4 * size_of_val(&self.derivatives[..])
    }

    /// Works out the softmax of each row's raw scores, or the logistic function of a single one.
    #[inline(always)]
    fn update_probabilities(&mut self, outputs: usize) {
        let probabilities = &mut self.probabilities;
        if outputs == 1 {
            for (p, score) in probabilities.iter_mut().zip(&self.raw_scores) {
                *p = 1.0 / (1.0 + (-score).clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS).vector_exp());
            }
            return;
        }
        for (row, scores) in
            probabilities.chunks_exact_mut(outputs).zip(self.raw_scores.chunks_exact(outputs))
        {
            let largest = scores.iter().copied().fold(f32::MIN, numeric::panel::larger);
            row.iter_mut().zip(scores).for_each(|(p, score)| *p = (score - largest).max(-MAX_LOG_ODDS));
        }
        simd::exp(probabilities);
        for row in probabilities.chunks_exact_mut(outputs) {
            let scale = 1.0 / row.iter().sum::<f32>();
            row.iter_mut().for_each(|p| *p *= scale);
        }
    }

    /// With y = 1 for a row of the class and 0 for any other, a row's gradient is p − y and its Hessian p·(1 − p).
    #[inline(always)]
    fn update_derivatives(&mut self, train: &TrainingSet, outputs: usize) {
        let (first_class, per_output) = (train.classes - outputs, 1.0 / outputs as f32);
        let rows = self.probabilities.chunks_exact(outputs).zip(self.hessians.chunks_exact_mut(outputs));
        let rows = rows.zip(self.derivatives.chunks_exact_mut(1 + outputs)).zip(&train.labels);
        for (((probabilities, hessians), derivatives), &label) in rows {
            let weight = train.class_weights[label as usize] as f32;
            let mut total_hessian = 0.0;
            for (output, &p) in probabilities.iter().enumerate() {
                derivatives[1 + output] = weight * (p - f32::from(first_class + output == label as usize));
                hessians[output] = weight * p * (1.0 - p);
                total_hessian += hessians[output];
            }
            derivatives[0] = total_hessian * per_output;
        }
    }

    /// Each leaf takes a share of the Newton step −G / (H + λ), over all its rows.
    #[inline(always)]
    fn leaf_values(&self, settings: &SymmetricBoosting, leaves: usize, outputs: usize) -> Vec<f32> {
        let mut sums = vec![(0.0_f32, 0.0_f32); leaves * outputs];
        let rows = self.derivatives.chunks_exact(1 + outputs).zip(self.hessians.chunks_exact(outputs));
        for ((derivatives, hessians), &leaf) in rows.zip(&self.search.leaves) {
            let own = derivatives[1..].iter().zip(hessians);
            for (sum, (gradient, hessian)) in sums[leaf as usize * outputs..][..outputs].iter_mut().zip(own) {
                *sum = (sum.0 + gradient, sum.1 + hessian);
            }
        }
        let (rate, l2) = (settings.learning_rate as f32, settings.l2 as f32);
        sums.into_iter().map(|(gradient, hessian)| -rate * gradient / (hessian + l2)).collect()
    }
}

/// Takes each row with probability `share`, to the nearest 1/256.
fn draw_rows(rows: usize, share: f64, rng: &mut Rng) -> Vec<u32> {
    let mut random = vec![0_u8; rows];
    rng.fill(&mut random[..]);
    let limit = (share * 256.0).ceil() as u32;
    let (mut drawn, mut count) = (vec![0; rows], 0);
    for (row, byte) in (0..).zip(random) {
        drawn[count] = row;
        count += usize::from(u32::from(byte) < limit);
    }
    drawn.truncate(count);
    drawn
}
