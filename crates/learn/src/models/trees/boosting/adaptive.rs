//! AdaBoost (Freund and Schapire 1997) and RUSBoost (Seiffert and others 2010).
//!
//! A tree with weighted error e votes with the weight α = (η / 2) · ln((1 − e) / e), where η is the learning
//! rate. Below, h_k is the share of class k in a row's leaf.

use numeric::{Matrix, argmax};
use rand::RngExt;
use rand_distr::Exp1;
use seed::Seed;

use super::round::{BoostRound, initial_weights, new_grower, normalise};
use super::settings::Boost;
use crate::TrainingSet;
use crate::data::ranks::RankedRows;
use crate::grouping::{split_by_id, take};
use crate::models::trees::exact::{Examples, TreeFit};

/// The fewest rows in a node that is split.
const MIN_PARENT: usize = 2;

/// Runs AdaBoost.M1, for two classes.
///
/// A leaf votes +1 for its class and −1 for the other, and a row's weight is multiplied by exp(−α · the vote
/// for its own class).
pub(super) fn adaboost_m1(boost: &Boost, train: &TrainingSet) -> Vec<BoostRound> {
    let ranks = train.ranks();
    let mut grower = new_grower(train, 2, MIN_PARENT);
    let mut weights = initial_weights(train);
    let mut rounds = Vec::new();
    while rounds.len() < boost.trees {
        progress::checkpoint();
        let mut tree =
            grower.grow(Examples::weighted(ranks, weights.clone()), Some(boost.max_splits), train.seed);
        for shares in tree.scores.iter_rows_mut() {
            shares.copy_from_slice(if argmax(shares) == 0 { &[1.0, -1.0] } else { &[-1.0, 1.0] });
        }
        let cells = true_class_cells(&tree, ranks);
        let error = weighted_loss(&weights, &cells, &tree.scores.map(|vote| f64::from(vote < 0.0)));
        let Some(alpha) = add_round(&mut rounds, &tree, error, boost.learning_rate) else { break };
        reweight(&mut weights, &cells, &tree.scores.map(|vote| libm::exp(-alpha * vote)));
    }
    rounds
}

/// Runs AdaBoost.M2, for more than two classes.
///
/// There is a weight D for each row and wrong class k. The error is the pseudo-loss ½ Σ
/// D · (1 − h_true + h_k), and D is multiplied by exp(−α · (1 + h_true − h_k)).
pub(super) fn adaboost_m2(boost: &Boost, train: &TrainingSet) -> Vec<BoostRound> {
    let ranks = train.ranks();
    let mut grower = new_grower(train, train.classes, MIN_PARENT);
    // D is kept as each row's sum, which the tree gets as its weight, and as each wrong class's share of that
    // sum.
    let mut weights = initial_weights(train);
    let mut mislabel_shares = Matrix::from_fn(ranks.rows(), train.classes, |row, class| {
        f64::from(class != ranks.labels[row] as usize) / (train.classes - 1) as f64
    });
    let mut rounds = Vec::new();
    while rounds.len() < boost.trees {
        progress::checkpoint();
        let tree =
            grower.grow(Examples::weighted(ranks, weights.clone()), Some(boost.max_splits), train.seed);
        let leaves = tree.training_leaves(ranks);
        let leaves_and_classes =
            || leaves.iter().zip(&ranks.labels).map(|(&leaf, &class)| (leaf as usize, class as usize));
        let pseudo_losses =
            leaves_and_classes().zip(mislabel_shares.iter_rows()).map(|((leaf, class), shares)| {
                let h = tree.scores.row(leaf);
                let wrong: f64 = shares.iter().zip(h).map(|(share, h)| share * h).sum();
                (1.0 - h[class] + wrong) / 2.0
            });
        let error = pseudo_losses.zip(&weights).map(|(loss, weight)| loss * weight).sum();
        let Some(alpha) = add_round(&mut rounds, &tree, error, boost.learning_rate) else { break };

        let exponentials = tree.scores.map(|h| libm::exp(alpha * h));
        let rows = mislabel_shares.iter_rows_mut().zip(&mut weights);
        for ((leaf, class), (shares, weight)) in leaves_and_classes().zip(rows) {
            let exponentials = exponentials.row(leaf);
            shares.iter_mut().zip(exponentials).for_each(|(share, exponential)| *share *= exponential);
            *weight *= normalise(shares) / exponentials[class];
        }
        normalise(&mut weights);
    }
    rounds
}

/// Runs RUSBoost.
///
/// Each tree is grown, without weights, on a weighted sample of `sizes[k]` rows of each class k. The error
/// and the update are those of M2, averaged over the wrong classes.
pub(super) fn rusboost(boost: &Boost, train: &TrainingSet, sizes: &[usize]) -> Vec<BoostRound> {
    let (ranks, classes) = (train.ranks(), train.classes);
    let mut grower = new_grower(train, classes, MIN_PARENT);
    let by_class =
        split_by_id(ranks.distinct.iter().copied(), &take(&ranks.labels, &ranks.distinct), classes);
    let mut grow_on_sample = |weights: &[f64], round: usize| {
        let copies = undersample(ranks, &by_class, sizes, weights, train.seed.child("rusboost").nth(round));
        grower.grow(
            Examples::counted(ranks, &copies, &vec![1.0; classes]),
            Some(boost.max_splits),
            train.seed,
        )
    };
    // A sample of every row would give the same tree each time.
    let samples_differ = sizes.iter().sum::<usize>() < train.rows();

    let mut weights = initial_weights(train);
    let mut rounds = Vec::new();
    let mut tree = grow_on_sample(&weights, 0);
    let mut cells = true_class_cells(&tree, ranks);
    loop {
        // The wrong classes share 1 − h_true between them.
        let losses = tree.scores.map(|h| (1.0 - h) * (1.0 + 1.0 / (classes - 1) as f64) / 2.0);
        let error = weighted_loss(&weights, &cells, &losses);
        let alpha = add_round(&mut rounds, &tree, error, boost.learning_rate);
        let Some(alpha) = alpha.filter(|_| rounds.len() < boost.trees) else { return rounds };

        // A row's factor is Σ exp(α · (h_k − h_true)) over the wrong classes.
        let mut factors = tree.scores.map(|h| libm::exp(alpha * h));
        for exponentials in factors.iter_rows_mut() {
            let total: f64 = exponentials.iter().sum();
            exponentials.iter_mut().for_each(|own| *own = (total - *own) / *own);
        }
        reweight(&mut weights, &cells, &factors);
        if samples_differ {
            tree = grow_on_sample(&weights, rounds.len());
            cells = true_class_cells(&tree, ranks);
        }
    }
}

/// Draws `sizes[k]` rows of each class k without replacement, in proportion to their weights, and counts the
/// copies of each distinct row. `by_class` lists a distinct row once for each copy that it has.
///
/// Each row gets an exponential key, at a rate equal to its weight. Those with the lowest keys are such a
/// draw (Efraimidis and Spirakis 2006).
fn undersample(
    ranks: &RankedRows,
    by_class: &[Vec<u32>],
    sizes: &[usize],
    weights: &[f64],
    seed: Seed,
) -> Vec<u32> {
    let mut rng = seed.rng();
    let mut copies = vec![0; ranks.rows()];
    for (rows, &size) in by_class.iter().zip(sizes) {
        let mut draw_key =
            |row: usize| rng.sample::<f64, _>(Exp1) * f64::from(ranks.copies[row]) / weights[row];
        // The bits of a positive float sort as it does.
        let mut keyed: Vec<(u64, u32)> =
            rows.iter().map(|&row| (draw_key(row as usize).to_bits(), row)).collect();
        keyed.select_nth_unstable_by_key(size - 1, |&(key, _)| key);
        keyed[..size].iter().for_each(|&(_, row)| copies[row as usize] += 1);
    }
    copies
}

/// Adds a tree to the ensemble and returns its α, or returns None to end the boosting at a tree that is
/// perfect or worse than chance. A first tree is always kept, since an empty ensemble could only guess.
fn add_round(rounds: &mut Vec<BoostRound>, tree: &TreeFit, error: f64, learning_rate: f64) -> Option<f64> {
    // Rounding must not decide the fate of a tree that is exactly as good as chance.
    let max_error = if rounds.is_empty() { 0.5 - 1e-12 } else { 0.5 + 1e-12 };
    let alpha = (error > 0.0 && error < max_error)
        .then(|| learning_rate / 2.0 * (libm::log1p(-error) - libm::log(error)));
    if let Some(vote_weight) = alpha.or(rounds.is_empty().then_some(1.0)) {
        let mut tree = tree.clone();
        tree.scores.values_mut().iter_mut().for_each(|score| *score *= vote_weight);
        rounds.push(BoostRound { tree, error });
    }
    alpha
}

/// Returns, for each distinct row, the cell of the tree's scores that belongs to its leaf and its true class.
/// Rows with the same cell have the same loss and the same update, so those are worked out once for each
/// cell.
fn true_class_cells(tree: &TreeFit, ranks: &RankedRows) -> Vec<usize> {
    let rows = tree.training_leaves(ranks).into_iter().zip(&ranks.labels);
    rows.map(|(leaf, &class)| leaf as usize * tree.scores.columns() + class as usize).collect()
}

/// Returns the sum over the rows of each one's weight times the loss in its cell.
fn weighted_loss(weights: &[f64], cells: &[usize], losses: &Matrix) -> f64 {
    weights.iter().zip(cells).map(|(weight, &cell)| weight * losses.values()[cell]).sum()
}

/// Multiplies each row's weight by the factor in its cell, and makes the weights sum to 1 again.
fn reweight(weights: &mut [f64], cells: &[usize], factors: &Matrix) {
    weights.iter_mut().zip(cells).for_each(|(weight, &cell)| *weight *= factors.values()[cell]);
    normalise(weights);
}
