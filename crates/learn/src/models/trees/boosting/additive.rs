//! GentleBoost and LogitBoost (Friedman, Hastie and Tibshirani 2000): sums of regression trees.
//!
//! Below, y is +1 for the chosen class and −1 for the rest, h is a tree's output, and η is the
//! learning rate.

use super::{Boost, Round, grower, normalise, start_weights};
use crate::TrainingSet;
use crate::models::trees::exact::{Examples, Grower};
use numeric::Matrix;

const MIN_PARENT: usize = 10;
/// Probabilities stay this far from 0 and 1, which bounds LogitBoost's targets.
const LEAST_DOUBT: f64 = 1e-4;

/// Each tree fits y and votes η·h. A row's weight is multiplied by exp(−y·h): as in MATLAB, η does
/// not enter the reweighting.
pub(super) fn gentle(boost: &Boost, train: &TrainingSet, class: u32) -> Vec<Round> {
    let mut grower = grower(train, 2, MIN_PARENT);
    let (signs, mut weights) = (signs(train, class), start_weights(train));
    let round = |_| {
        let (round, outputs) = regress(boost, &mut grower, train, &signs, &weights, boost.learning_rate);
        let mut factors: Vec<f64> = signs.iter().zip(outputs).map(|(y, h)| -y * h).collect();
        numeric::simd::exp(&mut factors);
        weights.iter_mut().zip(factors).for_each(|(weight, factor)| *weight *= factor);
        normalise(&mut weights);
        round
    };
    (0..boost.trees).map(round).collect()
}

/// With F the sum of the votes so far and p = 1 / (1 + exp(−y·F)) the chance of a row's own side,
/// each tree fits y / p with weights in proportion to p·(1 − p), and votes η·h / 2.
pub(super) fn logit(boost: &Boost, train: &TrainingSet, class: u32) -> Vec<Round> {
    let mut grower = grower(train, 2, MIN_PARENT);
    let (signs, priors) = (signs(train, class), start_weights(train));
    let (mut sums, step) = (vec![0.0; signs.len()], boost.learning_rate / 2.0);
    let round = |_| {
        let mut chances: Vec<f64> = signs.iter().zip(&sums).map(|(y, sum)| -y * sum).collect();
        numeric::simd::exp(&mut chances);
        chances.iter_mut().for_each(|p| *p = (1.0 / (1.0 + *p)).clamp(LEAST_DOUBT, 1.0 - LEAST_DOUBT));
        let targets: Vec<f64> = signs.iter().zip(&chances).map(|(y, p)| y / p).collect();
        let mut weights: Vec<f64> =
            priors.iter().zip(&chances).map(|(prior, p)| prior * p * (1.0 - p)).collect();
        normalise(&mut weights);
        let (round, outputs) = regress(boost, &mut grower, train, &targets, &weights, step);
        sums.iter_mut().zip(outputs).for_each(|(sum, h)| *sum += step * h);
        round
    };
    (0..boost.trees).map(round).collect()
}

fn signs(train: &TrainingSet, class: u32) -> Vec<f64> {
    train.ranks().labels.iter().map(|&label| if label == class { 1.0 } else { -1.0 }).collect()
}

/// Fits a least-squares tree that votes `step` · h for the chosen class and the opposite for the
/// rest. Also returns h for each distinct row.
///
/// With every target z in [−Z, Z], give a share (1 + z/Z) / 2 of a row's weight to one class and the
/// remainder to another. Gini's gain is then in proportion to the fall in squared error, and a leaf's
/// mean target is Z times the difference of its shares. So the classification grower serves here too.
fn regress(
    boost: &Boost,
    grower: &mut Grower,
    train: &TrainingSet,
    targets: &[f64],
    weights: &[f64],
    step: f64,
) -> (Round, Vec<f64>) {
    let ranks = train.ranks();
    let reach = targets.iter().fold(0.0, |reach, target| target.abs().max(reach));
    let mut examples = Examples::default();
    for (row, ((target, weight), &copies)) in (0..).zip(targets.iter().zip(weights).zip(&ranks.copies)) {
        let (class, lesser) = (u32::from(*target < 0.0), weight * (1.0 - target.abs() / reach) / 2.0);
        examples.push(row, class, copies, weight - lesser);
        if lesser > 0.0 {
            examples.push(row, 1 - class, 0, lesser);
        }
    }
    let mut tree = grower.grow(examples, Some(boost.max_splits), train.seed);
    let means: Vec<f64> = tree.scores.iter_rows().map(|shares| reach * (shares[0] - shares[1])).collect();
    tree.scores = Matrix::from_fn(means.len(), 2, |node, side| [step, -step][side] * means[node]);
    let outputs: Vec<f64> =
        tree.training_leaves(ranks).into_iter().map(|leaf| means[leaf as usize]).collect();
    let error = targets.iter().zip(&outputs).zip(weights).map(|((z, h), w)| w * (z - h) * (z - h)).sum();
    (Round { tree, error }, outputs)
}
