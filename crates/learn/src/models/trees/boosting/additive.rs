//! GentleBoost and LogitBoost (Friedman, Hastie and Tibshirani 2000): sums of regression trees.
//!
//! Below, y is +1 for the chosen class and −1 for the rest, h is a tree's output, and η is the learning rate.

use numeric::{Matrix, simd};

use super::round::{BoostRound, initial_weights, new_grower, normalise};
use super::settings::Boost;
use crate::TrainingSet;
use crate::models::trees::exact::{Examples, Grower};

/// The fewest rows in a node that is split.
const MIN_PARENT: usize = 10;
/// Probabilities stay this far from 0 and 1, which bounds LogitBoost's targets.
const MIN_PROBABILITY: f64 = 1e-4;

/// Runs GentleBoost for one class against the rest.
///
/// Each tree fits y and votes η·h. A row's weight is multiplied by exp(−y·h): as in MATLAB, η does not enter
/// the reweighting.
pub(super) fn gentleboost(boost: &Boost, train: &TrainingSet, class: u32) -> Vec<BoostRound> {
    let mut grower = new_grower(train, 2, MIN_PARENT);
    let signs = signs(train, class);
    let mut weights = initial_weights(train);
    let mut rounds = Vec::new();
    for _ in 0..boost.trees {
        let (round, outputs) =
            fit_regression_tree(boost, &mut grower, train, &signs, &weights, boost.learning_rate);
        let factors = exp_of_minus_margins(&signs, &outputs);
        weights.iter_mut().zip(factors).for_each(|(weight, factor)| *weight *= factor);
        normalise(&mut weights);
        rounds.push(round);
    }
    rounds
}

/// Runs LogitBoost for one class against the rest.
///
/// With F the sum of the votes so far, p = 1 / (1 + exp(−y·F)) is the probability of a row's own side. Each
/// tree fits y / p with weights in proportion to p·(1 − p), and votes η·h / 2.
pub(super) fn logitboost(boost: &Boost, train: &TrainingSet, class: u32) -> Vec<BoostRound> {
    let mut grower = new_grower(train, 2, MIN_PARENT);
    let signs = signs(train, class);
    let row_weights = initial_weights(train);
    let step = boost.learning_rate / 2.0;
    let mut vote_sums = vec![0.0; signs.len()];
    let mut rounds = Vec::new();
    for _ in 0..boost.trees {
        let mut probabilities = exp_of_minus_margins(&signs, &vote_sums);
        probabilities
            .iter_mut()
            .for_each(|p| *p = (1.0 / (1.0 + *p)).clamp(MIN_PROBABILITY, 1.0 - MIN_PROBABILITY));
        let targets: Vec<f64> = signs.iter().zip(&probabilities).map(|(y, p)| y / p).collect();
        let mut weights: Vec<f64> =
            row_weights.iter().zip(&probabilities).map(|(weight, p)| weight * p * (1.0 - p)).collect();
        normalise(&mut weights);

        let (round, outputs) = fit_regression_tree(boost, &mut grower, train, &targets, &weights, step);
        vote_sums.iter_mut().zip(outputs).for_each(|(sum, h)| *sum += step * h);
        rounds.push(round);
    }
    rounds
}

/// Returns y for each distinct row.
fn signs(train: &TrainingSet, class: u32) -> Vec<f64> {
    train.ranks().labels.iter().map(|&label| if label == class { 1.0 } else { -1.0 }).collect()
}

/// Returns exp(−y·score) for each row.
fn exp_of_minus_margins(signs: &[f64], scores: &[f64]) -> Vec<f64> {
    let mut values: Vec<f64> = signs.iter().zip(scores).map(|(y, score)| -y * score).collect();
    simd::exp(&mut values);
    values
}

/// Fits a least-squares tree that votes `step`·h for the chosen class and the opposite for the rest. Also
/// returns h for each distinct row.
///
/// With every target z in [−Z, Z], give a share (1 + z/Z) / 2 of a row's weight to one class and the
/// remainder to another. Gini's gain is then in proportion to the reduction in squared error, and a leaf's
/// mean target is Z times the difference of its shares. So the classification grower serves here too.
fn fit_regression_tree(
    boost: &Boost,
    grower: &mut Grower,
    train: &TrainingSet,
    targets: &[f64],
    weights: &[f64],
    step: f64,
) -> (BoostRound, Vec<f64>) {
    let ranks = train.ranks();
    let max_target = targets.iter().fold(0.0, |largest, target| target.abs().max(largest));
    let mut examples = Examples::default();
    for (row, ((target, weight), &copies)) in (0..).zip(targets.iter().zip(weights).zip(&ranks.copies)) {
        let class = u32::from(*target < 0.0);
        let other_weight = weight * (1.0 - target.abs() / max_target) / 2.0;
        examples.push(row, class, copies, weight - other_weight);
        if other_weight > 0.0 {
            // The row has been counted in the node's size already.
            examples.push(row, 1 - class, 0, other_weight);
        }
    }

    let mut tree = grower.grow(examples, Some(boost.max_splits), train.seed);
    let means: Vec<f64> =
        tree.scores.iter_rows().map(|shares| max_target * (shares[0] - shares[1])).collect();
    tree.scores = Matrix::from_fn(means.len(), 2, |node, side| [step, -step][side] * means[node]);
    let outputs: Vec<f64> =
        tree.training_leaves(ranks).into_iter().map(|leaf| means[leaf as usize]).collect();
    let error = targets.iter().zip(&outputs).zip(weights).map(|((z, h), w)| w * (z - h) * (z - h)).sum();
    (BoostRound { tree, error }, outputs)
}
