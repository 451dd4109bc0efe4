//! What the winner will score on new units once it is trained on all rows.

use super::covariance::Draws;
use super::differences::Differences;
use super::{Contestant, Selection};
use crate::metrics::{Metric, Score};

/// The exponent of the learning curve that is assumed between the sizes that were measured: the error falls
/// towards its limit as 1 / √rows.
const LEARNING_EXPONENT: f64 = 0.5;

/// One model's score in the cross-validation, and on the same test rows after training on half as many.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LearningCurve {
    /// The score with the folds' whole training sets.
    pub on_folds: f64,
    /// The score with half of each.
    pub on_halves: f64,
    /// The share of all rows that a fold trains on.
    pub training_share: f64,
}

/// The winner's score on new units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The cross-validated score, made worse by `optimism` and better by `size_gain`.
    pub value: f64,
    /// None where there is only one unit.
    pub interval: Option<[f64; 2]>,
    /// How much of the cross-validated score is the luck that got the winner chosen. It is never negative.
    pub optimism: f64,
    /// How much better the winner is expected to be for training on all rows. It is never negative.
    pub size_gain: f64,
}

impl Estimate {
    /// Corrects a cross-validated score. Each correction is taken to be uncertain by half its size.
    pub(super) fn new(
        selection: &Selection,
        own: Score,
        optimism: f64,
        curve: Option<LearningCurve>,
    ) -> Self {
        let Selection { units, metric, alpha, .. } = *selection;
        let [least, greatest] = metric.range;
        let unflattered = (own.value - metric.signed(optimism)).clamp(least, greatest);
        let size_gain = curve.map_or(0.0, |curve| curve.gain(metric, unflattered, optimism));
        let value = unflattered + metric.signed(size_gain);
        let variance = own.variance + (optimism / 2.0).powi(2) + (size_gain / 2.0).powi(2);
        let interval = units.confidence(alpha).interval(metric, Score { value, variance, ..own });
        Self { value, interval, optimism, size_gain }
    }
}

impl LearningCurve {
    /// How much a model that scores `score` in the folds gains from training on all rows.
    ///
    /// With the exponent γ, the gain from a share f of the rows to all of them is (1 − f^γ) / (2^γ − 1) times the
    /// gain from f/2 to f: about a quarter, for five folds. That is applied to the logarithm of the distance from a
    /// perfect score, so that no gain can pass one. The halves share about half of the luck in `on_folds`.
    fn gain(self, metric: Metric, score: f64, optimism: f64) -> f64 {
        let error = |score: f64| (metric.perfect() - score).abs();
        let ratio = ((error(self.on_folds) + optimism / 2.0) / error(self.on_halves)).min(1.0);
        let power = |base: f64| libm::pow(base, LEARNING_EXPONENT);
        let further = (1.0 - power(self.training_share)) / (power(2.0) - 1.0);
        error(score) * (1.0 - libm::pow(ratio, further.min(1.0)))
    }
}

/// The signed score that can be expected of whichever of the `candidates` gets chosen.
///
/// This is the bootstrap bias correction of Tsamardinos, Greasidou and Borboudakis (2018) in its normal form. Each
/// draw of the errors is added to the scores to choose a model, and subtracted to score it. The sum and the
/// difference are independent, as a bootstrap sample and the rows that it leaves out are.
pub(super) fn score_of_choosing(
    selection: &Selection,
    differences: &Differences,
    contestants: &[&Contestant],
    candidates: &[usize],
) -> f64 {
    let draws = &differences.draws;
    let criterion = |model: usize, draw: usize| match selection
        .criterion
        .zip(contestants[model].criterion.as_ref())
    {
        Some((metric, own)) => metric.signed(own.score.value + draws.error(contestants.len() + model, draw)),
        None => differences.scores[model] + selection.metric.signed(draws.error(model, draw)),
    };
    let score_of_choice = |draw: usize| {
        let better = |best: usize, model: usize| {
            if criterion(model, draw) > criterion(best, draw) { model } else { best }
        };
        let chosen = candidates.iter().copied().fold(candidates[0], better);
        differences.scores[chosen] - selection.metric.signed(draws.error(chosen, draw))
    };
    (0..Draws::COUNT).map(score_of_choice).sum::<f64>() / Draws::COUNT as f64
}
