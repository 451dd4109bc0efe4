//! Rankers: models that put rows in order, with those of the second of two classes first.
//!
//! Each also learns a threshold, so that it can stand among the classifiers. A row's score for the second
//! class is its ranking score, and its score for the first is the threshold.

use crate::{DefaultSearch, FamilyFacts, FamilyRole};
use rand::seq::IndexedRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::grouping::{id_count, split_by_id};
use crate::models::common::multiclass::Sample;
use crate::models::linear::solver::{self, Loss, Penalty, Solver};
use crate::{Classifier, Error, Inputs, Learner, Preset, Result, Shape, TrainingSet};
use numeric::Matrix;
use numeric::linalg::dot;

/// Ranks by one predictor as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ByColumn {
    /// The predictor's index, from 0.
    pub column: usize,
}

/// The Ranking SVM (Herbrich et al. 2000; Joachims 2002): a linear SVM that learns, for two rows of one
/// group, which comes first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RankingSvm {
    /// The strength of the ridge penalty, beside the mean hinge loss of the pairs.
    pub lambda: f64,
    /// The most pairs from one group. Of more, this many are drawn at random.
    pub pairs: usize,
    /// The most steps that the solver may take.
    pub max_iterations: usize,
}

impl Default for RankingSvm {
    fn default() -> Self {
        Self { lambda: 1e-3, pairs: 200, max_iterations: 1000 }
    }
}

/// A fitted ranker: a linear score, and a threshold on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankerFit {
    /// The weights of the columns of [`Inputs::dense`], in those columns' own units.
    weights: Vec<f64>,
    threshold: f64,
    unconverged: Option<f64>,
}

impl Learner for ByColumn {
    type Fitted = RankerFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::UnlearnedRanker,
        transparency: "one predictor as it is",
        incremental: true,
        parameters: "none",
        attributes: FamilyFacts::NUMBERS,
    };

    const SEARCH: Option<DefaultSearch<Self>> = None;

    /// There are none, since only the task can name its columns.
    fn presets() -> Vec<Preset<Self>> {
        Vec::new()
    }

    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn gives_probabilities(&self) -> bool {
        false
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        2e-7 * shape.rows as f64
    }

    fn memory(&self, shape: Shape) -> f64 {
        16.0 * shape.rows as f64
    }

    fn fit(&self, train: &TrainingSet) -> Result<RankerFit> {
        require_two_classes(train)?;
        if self.column >= train.x().columns() {
            return Err(Error::Unfit(format!(
                "there is no column {}; they are numbered from 0",
                self.column
            )));
        }
        let weights = (0..train.x().columns()).map(|j| f64::from(j == self.column)).collect();
        Ok(RankerFit::new(weights, train, None))
    }
}

impl Learner for RankingSvm {
    type Fitted = RankerFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Ranker,
        transparency: "a weight for each column",
        incremental: true,
        parameters: "one penalty",
        attributes: FamilyFacts::NUMBERS,
    };

    const SEARCH: Option<DefaultSearch<Self>> = None;

    fn presets() -> Vec<Preset<Self>> {
        vec![Preset {
            name: "ranking-svm",
            description: "a linear SVM that learns which of two candidates for a query comes first",
            matlab: None,
            complexity: 12,
            settings: Self::default(),
        }]
    }

    fn check(&self) -> Result<()> {
        self.solver().check().and(require(self.pairs > 0, "pairs must be at least 1"))
    }

    fn gives_probabilities(&self) -> bool {
        false
    }

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        4.0 * self.solver().cost(shape)
    }

    fn memory(&self, shape: Shape) -> f64 {
        // Groups of 2√pairs rows, half of each class, make the most pairs: √pairs / 2 for each row.
        let pairs_per_row = ((self.pairs as f64).sqrt() / 2.0).min(shape.rows as f64 / 4.0);
        let differences = Shape { rows: (2.0 * pairs_per_row * shape.rows as f64) as usize, ..shape };
        differences.bytes() + Solver::memory(differences)
    }

    /// Fits a linear SVM to the differences of pairs. Each enters in both orders, as ±(x⁺ − x⁻), so the
    /// intercept comes to 0.
    fn fit(&self, train: &TrainingSet) -> Result<RankerFit> {
        require_two_classes(train)?;
        let (z, pairs) = (train.standardised(), self.pairs_of(train));
        if pairs.is_empty() {
            return Err(Error::Unfit(
                "no group has rows of both classes, so there is no pair to learn from".into(),
            ));
        }
        let rows = 2 * pairs.len();
        let difference = |i: usize, j: usize| {
            let RowPair { lower, higher } = pairs[i / 2];
            let (first, second) = if i.is_multiple_of(2) { (lower, higher) } else { (higher, lower) };
            z.row(first)[j] - z.row(second)[j]
        };
        let sample = Sample {
            rows: (0..rows as u32).collect(),
            labels: [0, 1].repeat(pairs.len()),
            weights: vec![1.0; rows],
            classes: 2,
        };
        let solution = self.solver().solve(&Matrix::from_fn(rows, z.columns(), difference), &sample);
        let weights = solution.linear.weights.row(0).iter().zip(&train.scaler().deviations);
        Ok(RankerFit::new(weights.map(|(weight, sd)| weight / sd).collect(), train, solution.unconverged))
    }
}

impl RankingSvm {
    fn solver(&self) -> Solver {
        let Self { lambda, max_iterations, .. } = *self;
        Solver { loss: Loss::Hinge, penalty: Penalty::Ridge, lambda: Some(lambda), max_iterations }
    }

    /// Lists pairs of rows of one group, with a row of each class. Without groups, all rows are one.
    ///
    /// The cap on a group's pairs also keeps a query with many relevant documents from outweighing the others
    /// (Cao et al. 2006).
    fn pairs_of(&self, train: &TrainingSet) -> Vec<RowPair> {
        let groups = match &train.resampling.groups {
            Some(groups) => split_by_id(0.., groups, id_count(groups)),
            None => vec![(0..train.rows()).collect()],
        };
        let mut rng = train.seed.child("pairs").rng();
        let mut pairs = Vec::new();
        for rows in groups {
            let (lower, higher): (Vec<usize>, Vec<usize>) =
                rows.iter().partition(|&&row| train.labels[row] == 0);
            if lower.len() * higher.len() <= self.pairs {
                pairs.extend(
                    lower
                        .iter()
                        .flat_map(|&lower| higher.iter().map(move |&higher| RowPair { lower, higher })),
                );
            } else {
                let mut draw = |rows: &[usize]| *rows.choose(&mut rng).expect("there are pairs");
                pairs.extend((0..self.pairs).map(|_| RowPair { lower: draw(&lower), higher: draw(&higher) }));
            }
        }
        pairs
    }
}

/// Two rows of one group, of which `higher` should be ranked first.
#[derive(Clone, Copy)]
struct RowPair {
    lower: usize,
    higher: usize,
}

fn require_two_classes(train: &TrainingSet) -> Result<()> {
    if train.classes == 2 { Ok(()) } else { Err(Error::Unfit("a ranker needs just two classes".into())) }
}

impl RankerFit {
    /// Adds to the weights the lowest threshold that classifies the most weight of training rows correctly.
    fn new(weights: Vec<f64>, train: &TrainingSet, unconverged: Option<f64>) -> Self {
        let scores = train.x().iter_rows().map(|row| dot(row, &weights));
        let mut scored: Vec<(f64, u32)> = scores.zip(train.labels.iter().copied()).collect();
        scored.sort_by(|(a, _), (b, _)| a.total_cmp(b));

        // Raising the threshold past a row gains its weight if it is of the first class, and otherwise loses
        // it.
        let gain_of_class = [train.class_weights[0], -train.class_weights[1]];
        let (lowest_score, _) = scored[0];
        let mut threshold = lowest_score - 1.0;
        let (mut gain, mut best_gain) = (0.0, 0.0);
        for equal in scored.chunk_by(|(a, _), (b, _)| a == b) {
            gain += equal.iter().map(|&(_, label)| gain_of_class[label as usize]).sum::<f64>();
            if gain > best_gain {
                (threshold, _) = equal[0];
                best_gain = gain;
            }
        }
        Self { weights, threshold, unconverged }
    }
}

impl Classifier for RankerFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let scores = inputs.dense.iter_rows().flat_map(|row| [self.threshold, dot(row, &self.weights)]);
        Matrix::new(inputs.rows(), 2, scores.collect())
    }

    fn unconverged(&self) -> Option<String> {
        self.unconverged.map(solver::iteration_limit_message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use numeric::argmax;

    #[test]
    fn a_column_keeps_its_values_and_gets_the_most_accurate_threshold() {
        let x = Matrix::from_fn(7, 2, |i, j| if j == 1 { i as f64 } else { 9.0 });
        let train = TrainingSet::new(x, vec![0, 1, 0, 0, 1, 1, 1], Seed::new(1));
        let scores = ByColumn { column: 1 }.fit(&train).unwrap().scores(&train.inputs);
        assert!(scores.column(1).eq(train.x().column(1)));
        assert_eq!(scores.iter_rows().map(argmax).collect::<Vec<_>>(), [0, 0, 0, 0, 1, 1, 1]);
    }

    /// Groups with higher values have more rows of the second class, while within a group those rows have the
    /// lower values.
    #[test]
    fn the_ranking_svm_learns_the_order_within_groups_and_not_between_them() {
        let x = Matrix::from_fn(90, 1, |i, _| (100 * (i / 10) + i % 10) as f64);
        let mut train =
            TrainingSet::new(x, (0..90).map(|i| u32::from(i % 10 <= i / 10)).collect(), Seed::new(1));
        assert!(RankingSvm::default().fit(&train).unwrap().weights[0] > 0.0);
        train.resampling.groups = Some((0..90).map(|i| i / 10).collect());
        assert!(RankingSvm::default().fit(&train).unwrap().weights[0] < 0.0);
    }
}
