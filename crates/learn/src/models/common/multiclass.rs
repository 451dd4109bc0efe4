//! Many classes told apart by learners that take two.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::search_space::Dimension;
use crate::{Shape, TrainingSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MulticlassCoding {
    /// A learner for each pair of classes.
    OneVsOne,
    /// A learner for each class against the rest.
    OneVsAll,
}

/// What one two-class learner decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BinaryProblem {
    /// The class that a positive margin stands for.
    pub positive: u32,
    /// Unset for all the other classes.
    pub negative: Option<u32>,
}

/// Some of the training rows, with the labels that one learner is to give them.
pub(crate) struct Sample {
    pub rows: Vec<u32>,
    pub labels: Vec<u32>,
    pub weights: Vec<f64>,
    pub classes: usize,
}

impl MulticlassCoding {
    /// Returns the search dimension of the setting `coding`, which matters only with more than two classes.
    pub(crate) fn dimension(shape: Shape) -> Option<Dimension> {
        (shape.classes > 2).then(|| Dimension::choice("coding", [Self::OneVsOne, Self::OneVsAll]))
    }

    pub(crate) fn contests(self, classes: usize) -> Vec<BinaryProblem> {
        let classes = 0..classes as u32;
        if self == Self::OneVsAll && classes.len() > 2 {
            return classes.map(|positive| BinaryProblem { positive, negative: None }).collect();
        }
        let against_earlier =
            |positive| (0..positive).map(move |k| BinaryProblem { positive, negative: Some(k) });
        classes.flat_map(against_earlier).collect()
    }
}

impl Sample {
    pub fn all(train: &TrainingSet) -> Self {
        Self::new(train, train.classes, Some)
    }

    /// The positive class is labelled 1, and its rivals 0.
    pub fn of_contest(train: &TrainingSet, BinaryProblem { positive, negative }: BinaryProblem) -> Self {
        let takes_part = |class| class == positive || negative.is_none_or(|negative| class == negative);
        Self::new(train, 2, |class| takes_part(class).then_some(u32::from(class == positive)))
    }

    fn new(train: &TrainingSet, classes: usize, label: impl Fn(u32) -> Option<u32>) -> Self {
        let members = train
            .labels
            .iter()
            .zip(0..)
            .filter_map(|(&class, row)| Some((row, label(class)?, train.class_weights[class as usize])));
        let (rows, labels, weights) = members.collect();
        Self { rows, labels, weights, classes }
    }
}

/// Each contest's margin, as it counts for each class that is named in it.
pub(crate) fn sides(
    contests: &[BinaryProblem],
    margins: impl IntoIterator<Item = f64>,
) -> impl Iterator<Item = (usize, f64)> {
    contests.iter().zip(margins).flat_map(|(contest, margin)| {
        let against = contest.negative.map(|negative| (negative as usize, -margin));
        std::iter::once((contest.positive as usize, margin)).chain(against)
    })
}

/// Writes a score for each class from one row's margins. A class with one contest gets its margin.
/// Otherwise votes decide, and the margins, squeezed to under a third of a vote, break ties.
pub(crate) fn vote(contests: &[BinaryProblem], margins: &[f64], scores: &mut [f64]) {
    let margins = margins.iter().copied();
    sides(contests, margins.clone()).for_each(|(class, margin)| scores[class] += margin);
    if scores.len() > 2 && contests[0].negative.is_some() {
        scores.iter_mut().for_each(|sum| *sum /= 3.0 * (sum.abs() + 1.0));
        sides(contests, margins).for_each(|(class, margin)| scores[class] += f64::from(margin > 0.0));
    }
}

/// Writes a probability for each class from one row's log-odds m: pₖ ∝ 1 / (1 + Σ e⁻ᵐ) over the class's
/// contests (Price and others 1995). That is exact when the pairs' odds agree with each other.
pub(crate) fn couple(contests: &[BinaryProblem], log_odds: &[f64], probabilities: &mut [f64]) {
    // Beyond these log-odds the sums would overflow.
    let bounded = log_odds.iter().map(|log_odds| log_odds.clamp(-600.0, 600.0));
    sides(contests, bounded).for_each(|(class, log_odds)| probabilities[class] += libm::exp(-log_odds));
    probabilities.iter_mut().for_each(|odds| *odds = 1.0 / (1.0 + *odds));
    let total: f64 = probabilities.iter().sum();
    probabilities.iter_mut().for_each(|share| *share /= total);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::argmax;

    #[test]
    fn consistent_odds_give_back_their_probabilities_and_their_winner() {
        let truth: [f64; 4] = [0.1, 0.5, 0.15, 0.25];
        for coding in [MulticlassCoding::OneVsOne, MulticlassCoding::OneVsAll] {
            let contests = coding.contests(4);
            let log_odds = contests.iter().map(|contest| {
                let p = truth[contest.positive as usize];
                (p / contest.negative.map_or(1.0 - p, |negative| truth[negative as usize])).ln()
            });
            let (log_odds, mut found, mut votes) = (log_odds.collect::<Vec<_>>(), [0.0; 4], [0.0; 4]);
            couple(&contests, &log_odds, &mut found);
            assert!(found.iter().zip(truth).all(|(found, truth)| (found - truth).abs() < 1e-12));
            vote(&contests, &log_odds, &mut votes);
            assert_eq!(argmax(&votes), 1);
        }
    }
}
