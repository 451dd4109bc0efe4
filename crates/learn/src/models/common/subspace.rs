//! Random subspaces (Ho 1998): each learner of an ensemble sees only some of the predictors.

use rand::seq::SliceRandom;

use crate::TrainingSet;

/// Draws each learner's columns of [`TrainingSet::x`], in ascending order.
///
/// Each gets `predictors` of the P predictors without replacement, ⌈P/2⌉ if unset, and a category brings all
/// its indicators. A smaller ensemble is a prefix of a larger one.
pub fn draw(train: &TrainingSet, learners: usize, predictors: Option<usize>) -> Vec<Vec<usize>> {
    // A predictor that has no column would leave a learner with nothing to look at.
    let mut candidates: Vec<usize> = train.terms.iter().map(|term| term.predictor).collect();
    candidates.sort_unstable();
    candidates.dedup();
    let size = predictors.unwrap_or(candidates.len().div_ceil(2)).clamp(1, candidates.len());
    let subspace = |learner| {
        let mut order = candidates.clone();
        order.shuffle(&mut train.seed.child("subspace").nth(learner).rng());
        let mut chosen = vec![false; train.predictors()];
        order[..size].iter().for_each(|&predictor| chosen[predictor] = true);
        (0..train.terms.len()).filter(|&column| chosen[train.terms[column].predictor]).collect()
    };
    (0..learners).map(subspace).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Seed, Term};
    use numeric::Matrix;

    fn train(columns: usize) -> TrainingSet {
        TrainingSet::new(Matrix::zeros(2, columns), vec![0, 1], Seed::new(1))
    }

    #[test]
    fn each_learner_gets_half_the_predictors_rounded_up() {
        for (predictors, half) in [(1, 1), (2, 1), (4, 2), (21, 11)] {
            assert!(draw(&train(predictors), 30, None).iter().all(|columns| columns.len() == half));
        }
    }

    #[test]
    fn learners_differ_and_a_smaller_ensemble_is_a_prefix() {
        let subspaces = draw(&train(40), 30, None);
        assert_ne!(subspaces[0], subspaces[1]);
        assert_eq!(draw(&train(40), 5, None), subspaces[..5]);
    }

    #[test]
    fn a_category_keeps_its_indicators_together() {
        let mut train = train(4);
        train.levels = vec![None, Some(3)];
        train.terms.splice(1.., (0..3).map(|level| Term { predictor: 1, level: Some(level) }));
        assert!(draw(&train, 30, None).iter().all(|columns| columns == &[0] || columns == &[1, 2, 3]));
    }
}
