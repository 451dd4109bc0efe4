//! Telling many classes apart with learners that take two.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::search_space::Dimension;
use crate::{Shape, TrainingSet};

/// Larger log-odds are clipped to this, so that sums of their exponentials stay finite.
const MAX_LOG_ODDS: f64 = 600.0;

/// How a problem with many classes is divided into problems with two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MulticlassCoding {
    /// A learner for each pair of classes.
    OneVsOne,
    /// A learner for each class against the rest.
    OneVsAll,
}

impl MulticlassCoding {
    /// Returns the search dimension of the setting `coding`, which matters only with more than two classes.
    pub(crate) fn dimension(shape: Shape) -> Option<Dimension> {
        (shape.classes > 2).then(|| Dimension::choice("coding", [Self::OneVsOne, Self::OneVsAll]))
    }

    /// Lists the two-class problems. Two classes make one, under either coding.
    pub(crate) fn problems(self, classes: usize) -> Vec<BinaryProblem> {
        let classes = 0..classes as u32;
        if self == Self::OneVsAll && classes.len() > 2 {
            return classes.map(|positive| BinaryProblem { positive, negative: None }).collect();
        }
        let against_earlier =
            |positive| (0..positive).map(move |other| BinaryProblem { positive, negative: Some(other) });
        classes.flat_map(against_earlier).collect()
    }
}

/// What one two-class learner decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BinaryProblem {
    /// The class that a positive margin stands for.
    pub positive: u32,
    /// The class that a negative margin stands for. Unset for all the others.
    pub negative: Option<u32>,
}

impl BinaryProblem {
    /// Whether the rows of a class take part.
    pub fn includes(self, class: u32) -> bool {
        class == self.positive || self.negative.is_none_or(|negative| class == negative)
    }
}

/// Some of the training rows, with the labels and weights that one learner is to fit.
pub(crate) struct Sample {
    pub rows: Vec<u32>,
    pub labels: Vec<u32>,
    pub weights: Vec<f64>,
    pub classes: usize,
}

impl Sample {
    /// Takes every row with its own class.
    pub fn all(train: &TrainingSet) -> Self {
        Self::relabelled(train, train.classes, Some)
    }

    /// Takes the rows of a two-class problem. The positive class is labelled 1, and the others 0.
    pub fn of_problem(train: &TrainingSet, problem: BinaryProblem) -> Self {
        Self::relabelled(train, 2, |class| {
            problem.includes(class).then_some(u32::from(class == problem.positive))
        })
    }

    /// Takes the rows of the classes to which `relabel` gives a label.
    fn relabelled(train: &TrainingSet, classes: usize, relabel: impl Fn(u32) -> Option<u32>) -> Self {
        let mut sample = Self { rows: Vec::new(), labels: Vec::new(), weights: Vec::new(), classes };
        for (row, &class) in (0..).zip(&train.labels) {
            if let Some(label) = relabel(class) {
                sample.rows.push(row);
                sample.labels.push(label);
                sample.weights.push(train.class_weights[class as usize]);
            }
        }
        sample
    }
}

/// Pairs each class that a problem names with that problem's margin, signed so that positive favours the
/// class. Consume it with `for_each`: a `for` loop cannot flatten the nested iterators, and is much slower.
pub(crate) fn margins_by_class(
    problems: &[BinaryProblem],
    margins: impl IntoIterator<Item = f64>,
) -> impl Iterator<Item = (usize, f64)> {
    problems.iter().zip(margins).flat_map(|(problem, margin)| {
        let negative = problem.negative.map(|negative| (negative as usize, -margin));
        std::iter::once((problem.positive as usize, margin)).chain(negative)
    })
}

/// Turns one row's margins into a score for each class. `scores` must start at zero.
///
/// A class that is named in one problem gets its margin. Otherwise votes decide, and the summed margins,
/// squeezed to under a third of a vote, break ties, as in scikit-learn's `SVC`.
pub(crate) fn vote(problems: &[BinaryProblem], margins: &[f64], scores: &mut [f64]) {
    let signed = || margins_by_class(problems, margins.iter().copied());
    signed().for_each(|(class, margin)| scores[class] += margin);
    if scores.len() > 2 && problems[0].negative.is_some() {
        scores.iter_mut().for_each(|sum| *sum /= 3.0 * (sum.abs() + 1.0));
        signed().for_each(|(class, margin)| scores[class] += f64::from(margin > 0.0));
    }
}

/// Turns one row's log-odds into a probability for each class, by pairwise coupling (Price and others 1995).
/// `probabilities` must start at zero.
///
/// With m the log-odds in a class's problems, pₖ ∝ 1 / (1 + Σ e⁻ᵐ). That is exact when the pairs' odds agree.
pub(crate) fn couple(problems: &[BinaryProblem], log_odds: &[f64], probabilities: &mut [f64]) {
    let clipped = log_odds.iter().map(|log_odds| log_odds.clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS));
    margins_by_class(problems, clipped)
        .for_each(|(class, log_odds)| probabilities[class] += libm::exp(-log_odds));
    probabilities.iter_mut().for_each(|odds_against| *odds_against = 1.0 / (1.0 + *odds_against));
    let total: f64 = probabilities.iter().sum();
    probabilities.iter_mut().for_each(|probability| *probability /= total);
}

#[cfg(test)]
mod tests {
    use numeric::argmax;

    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn consistent_odds_give_back_their_probabilities_and_their_winner() {
        let truth: [f64; 4] = [0.1, 0.5, 0.15, 0.25];
        for coding in [MulticlassCoding::OneVsOne, MulticlassCoding::OneVsAll] {
            let problems = coding.problems(4);
            let log_odds = |problem: &BinaryProblem| {
                let p = truth[problem.positive as usize];
                (p / problem.negative.map_or(1.0 - p, |negative| truth[negative as usize])).ln()
            };
            let log_odds: Vec<f64> = problems.iter().map(log_odds).collect();
            let (mut probabilities, mut votes) = ([0.0; 4], [0.0; 4]);
            couple(&problems, &log_odds, &mut probabilities);
            assert_close(&probabilities, &truth, 1e-12);
            vote(&problems, &log_odds, &mut votes);
            assert_eq!(argmax(&votes), 1);
        }
    }
}
