//! What every method of boosting needs for a round: a grower, and weights that sum to 1.

use crate::TrainingSet;
use crate::models::trees::exact::{Criterion, Grower, GrowthRules, TreeFit};

/// The result of one round of boosting.
pub(super) struct BoostRound {
    /// A tree whose scores are its votes.
    pub tree: TreeFit,
    /// The tree's weighted error, by the method's own measure.
    #[cfg_attr(not(test), expect(dead_code, reason = "tests hold it against published figures"))]
    pub error: f64,
}

/// Makes a grower of Gini trees that search every column.
pub(super) fn new_grower(train: &TrainingSet, classes: usize, min_parent: usize) -> Grower<'_> {
    Grower::new(
        train,
        classes,
        GrowthRules { criterion: Criterion::Gini, min_parent, columns_per_split: None },
    )
}

/// Returns the weight of each distinct row before the first round. Each class's weights sum to its prior.
pub(super) fn initial_weights(train: &TrainingSet) -> Vec<f64> {
    let rows = train.ranks().copies.iter().zip(&train.ranks().labels);
    let mut weights: Vec<f64> =
        rows.map(|(&copies, &class)| f64::from(copies) * train.class_weights[class as usize]).collect();
    normalise(&mut weights);
    weights
}

/// Makes the weights sum to 1, and returns their former sum.
#[inline]
pub(super) fn normalise(weights: &mut [f64]) -> f64 {
    let total: f64 = weights.iter().sum();
    let scale = 1.0 / total;
    weights.iter_mut().for_each(|weight| *weight *= scale);
    total
}
