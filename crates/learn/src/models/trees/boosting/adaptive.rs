//! AdaBoost (Freund and Schapire 1997) and RUSBoost (Seiffert and others 2010).
//!
//! A tree with weighted error e votes with the strength α = (η / 2) · ln((1 − e) / e), where η is
//! the learning rate. Below, h_k is the share of class k in a row's leaf.

use rand::RngExt;
use rand_distr::Exp1;
use seed::Seed;

use super::{Boost, Round, grower, normalise, start_weights};
use crate::TrainingSet;
use crate::data::ranks::RankedRows;
use crate::models::trees::exact::{Examples, TreeFit};
use numeric::Matrix;
use numeric::argmax;

/// AdaBoost.M1. A leaf votes +1 for its class and −1 for the other, and a row's weight is
/// multiplied by exp(−α · the vote for its own class).
pub(super) fn m1(boost: &Boost, train: &TrainingSet) -> Vec<Round> {
    let (ranks, mut grower) = (train.ranks(), grower(train, 2, 2));
    let (mut weights, mut rounds) = (start_weights(train), Vec::new());
    while rounds.len() < boost.trees {
        let mut tree =
            grower.grow(Examples::weighted(ranks, weights.clone()), Some(boost.max_splits), train.seed);
        for shares in tree.scores.iter_rows_mut() {
            shares.copy_from_slice(if argmax(shares) == 0 { &[1.0, -1.0] } else { &[-1.0, 1.0] });
        }
        let cells = own_cells(&tree, ranks);
        let error = weighted_sum(&weights, &cells, &map(&tree.scores, |vote| f64::from(vote < 0.0)));
        let Some(alpha) = admit(&mut rounds, &tree, error, boost.learning_rate) else { break };
        reweigh(&mut weights, &cells, &map(&tree.scores, |vote| libm::exp(-alpha * vote)));
    }
    rounds
}

/// AdaBoost.M2. There is a weight D for each row and wrong class k. The error is
/// ½ Σ D · (1 − h_true + h_k), and D is multiplied by exp(−α · (1 + h_true − h_k)).
pub(super) fn m2(boost: &Boost, train: &TrainingSet) -> Vec<Round> {
    let (ranks, mut grower) = (train.ranks(), grower(train, train.classes, 2));
    // `weights` holds the row sums of D, which the tree gets; `doubts` holds each row of D over its sum.
    let (mut weights, mut rounds) = (start_weights(train), Vec::new());
    let mut doubts = Matrix::from_fn(ranks.rows(), train.classes, |row, class| {
        f64::from(class != ranks.labels[row] as usize) / (train.classes - 1) as f64
    });
    while rounds.len() < boost.trees {
        let tree =
            grower.grow(Examples::weighted(ranks, weights.clone()), Some(boost.max_splits), train.seed);
        let leaves = tree.training_leaves(ranks);
        let rows = || leaves.iter().zip(&ranks.labels).map(|(&leaf, &class)| (leaf as usize, class as usize));
        let losses = rows().zip(doubts.iter_rows()).map(|((leaf, class), doubts)| {
            let shares = tree.shares(leaf);
            (1.0 - shares[class] + doubts.iter().zip(shares).map(|(d, h)| d * h).sum::<f64>()) / 2.0
        });
        let error = losses.zip(&weights).map(|(loss, weight)| loss * weight).sum();
        let Some(alpha) = admit(&mut rounds, &tree, error, boost.learning_rate) else { break };
        let powers = map(&tree.scores, |share| libm::exp(alpha * share));
        for (((leaf, class), doubts), weight) in rows().zip(doubts.iter_rows_mut()).zip(&mut weights) {
            let powers = powers.row(leaf);
            doubts.iter_mut().zip(powers).for_each(|(doubt, power)| *doubt *= power);
            *weight *= normalise(doubts) / powers[class];
        }
        normalise(&mut weights);
    }
    rounds
}

/// RUSBoost. Each tree is grown, without weights, on `sizes[k]` rows of each class k. The error and
/// the update are those of M2, averaged over the wrong classes.
pub(super) fn undersampled(boost: &Boost, train: &TrainingSet, sizes: &[usize]) -> Vec<Round> {
    let (ranks, classes) = (train.ranks(), train.classes);
    let mut grower = grower(train, classes, 2);
    let mut members = vec![Vec::new(); classes];
    ranks.distinct.iter().for_each(|&row| members[ranks.labels[row as usize] as usize].push(row));
    let mut grow = |weights: &[f64], round: usize| {
        let copies = draw(ranks, &members, sizes, weights, train.seed.child("rusboost").nth(round));
        let tree = grower.grow(
            Examples::counted(ranks, &copies, &vec![1.0; classes]),
            Some(boost.max_splits),
            train.seed,
        );
        (own_cells(&tree, ranks), tree)
    };
    let (mut weights, mut rounds) = (start_weights(train), Vec::new());
    let (mut cells, mut tree) = grow(&weights, 0);
    loop {
        // The wrong classes share 1 − h_true between them.
        let losses = map(&tree.scores, |share| (1.0 - share) * (1.0 + 1.0 / (classes - 1) as f64) / 2.0);
        let error = weighted_sum(&weights, &cells, &losses);
        let alpha = admit(&mut rounds, &tree, error, boost.learning_rate);
        let Some(alpha) = alpha.filter(|_| rounds.len() < boost.trees) else { return rounds };
        let mut factors = map(&tree.scores, |share| libm::exp(alpha * share));
        for powers in factors.iter_rows_mut() {
            let total: f64 = powers.iter().sum();
            powers.iter_mut().for_each(|power| *power = (total - *power) / *power);
        }
        reweigh(&mut weights, &cells, &factors);
        // A sample of every row would give the same tree again.
        if sizes.iter().sum::<usize>() < train.rows() {
            (cells, tree) = grow(&weights, rounds.len());
        }
    }
}

/// Draws `sizes[k]` of each class's members without replacement, in proportion to their weights, and
/// counts the copies of each distinct row. The rows with the shortest exponential waits, at rates
/// equal to their weights, are such a draw (Efraimidis and Spirakis 2006).
fn draw(ranks: &RankedRows, members: &[Vec<u32>], sizes: &[usize], weights: &[f64], seed: Seed) -> Vec<u32> {
    let (mut rng, mut copies) = (seed.rng(), vec![0; ranks.rows()]);
    for (members, &size) in members.iter().zip(sizes) {
        // The bits of a positive float sort as it does.
        let mut wait = |row: usize| rng.sample::<f64, _>(Exp1) * f64::from(ranks.copies[row]) / weights[row];
        let mut waits: Vec<(u64, u32)> =
            members.iter().map(|&row| (wait(row as usize).to_bits(), row)).collect();
        waits.select_nth_unstable_by_key(size - 1, |&(wait, _)| wait);
        waits[..size].iter().for_each(|&(_, row)| copies[row as usize] += 1);
    }
    copies
}

/// Adds a tree to the committee and returns its α, or ends the boosting at a tree that is perfect or
/// worse than chance. A first tree is always kept, since an empty committee could only guess.
fn admit(rounds: &mut Vec<Round>, tree: &TreeFit, error: f64, rate: f64) -> Option<f64> {
    // Rounding must not decide the fate of a tree that is exactly as good as chance.
    let limit = if rounds.is_empty() { 0.5 - 1e-12 } else { 0.5 + 1e-12 };
    let alpha = (error > 0.0 && error < limit).then(|| rate / 2.0 * (libm::log1p(-error) - libm::log(error)));
    if let Some(strength) = alpha.or(rounds.is_empty().then_some(1.0)) {
        let mut tree = tree.clone();
        tree.scores = map(&tree.scores, |score| strength * score);
        rounds.push(Round { tree, error });
    }
    alpha
}

/// For each distinct row, the place of its leaf and its own class among the values of the tree's
/// scores. Rows with the same place have the same loss and update, which are worked out once.
fn own_cells(tree: &TreeFit, ranks: &RankedRows) -> Vec<usize> {
    let rows = tree.training_leaves(ranks).into_iter().zip(&ranks.labels);
    rows.map(|(leaf, &class)| leaf as usize * tree.scores.columns() + class as usize).collect()
}

fn weighted_sum(weights: &[f64], cells: &[usize], losses: &Matrix) -> f64 {
    weights.iter().zip(cells).map(|(weight, &cell)| weight * losses.values()[cell]).sum()
}

fn reweigh(weights: &mut [f64], cells: &[usize], factors: &Matrix) {
    weights.iter_mut().zip(cells).for_each(|(weight, &cell)| *weight *= factors.values()[cell]);
    normalise(weights);
}

fn map(scores: &Matrix, change: impl Fn(f64) -> f64) -> Matrix {
    Matrix::new(scores.rows(), scores.columns(), scores.values().iter().copied().map(change).collect())
}
