//! An ensemble's weights, by greedy selection with replacement (Caruana and others 2004).

use numeric::{Matrix, argmax};

use crate::compose::calibration::sum_of_logarithms;

/// How many members are picked, so a weight is a multiple of one over this.
const PICKS: usize = 20;
/// The best few members are picked first, which keeps a small table's luck from choosing alone. They must be
/// within 1/√rows of the best one's log loss.
const FIRST_PICKS: usize = 3;

/// Returns a weight for each member, given their out-of-fold probabilities. Each pick is the member whose addition
/// most lowers the log loss of the mean.
pub(super) fn greedy_weights(members: &[&Matrix], truth: &[u32]) -> Vec<f64> {
    if members.len() == 1 || truth.is_empty() {
        return vec![1.0 / members.len() as f64; members.len()];
    }
    let of_truth =
        |scores: &&Matrix| scores.iter_rows().zip(truth).map(|(row, &class)| row[class as usize]).collect();
    let likelihoods: Vec<Vec<f64>> = members.iter().map(of_truth).collect();
    let alone: Vec<f64> = likelihoods.iter().map(|member| sum_of_logarithms(member)).collect();
    let mut best_first: Vec<usize> = (0..members.len()).collect();
    best_first.sort_by(|&a, &b| alone[b].total_cmp(&alone[a]));
    let least_likelihood = alone[best_first[0]] - (truth.len() as f64).sqrt();
    best_first.retain(|&member| alone[member] >= least_likelihood);
    best_first.truncate(FIRST_PICKS);

    let (mut weights, mut totals) = (vec![0.0; members.len()], vec![0.0; truth.len()]);
    for pick in 0..PICKS {
        let with =
            |member: &Vec<f64>| totals.iter().zip(member).map(|(total, p)| total + p).collect::<Vec<_>>();
        let best_addition =
            || argmax(&likelihoods.iter().map(|member| sum_of_logarithms(&with(member))).collect::<Vec<_>>());
        let member = best_first.get(pick).copied().unwrap_or_else(best_addition);
        totals = with(&likelihoods[member]);
        weights[member] += 1.0;
    }
    weights.into_iter().map(|picks| picks / PICKS as f64).collect()
}

/// Adds `weight` times a member's probabilities to a blend.
pub(super) fn add_weighted(blend: &mut Matrix, weight: f64, probabilities: &Matrix) {
    numeric::linalg::add_scaled(blend.values_mut(), weight, probabilities.values());
}
