//! The k nearest neighbours vote (Cover and Hart 1967).

mod metric;
mod packet;
mod search;
mod subspace;
#[cfg(test)]
mod tests;
mod tree;

use std::borrow::Cow;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::metric::Metric;
use self::search::{Neighbour, Search};
pub use self::subspace::{SubspaceKnn, SubspaceKnnFit};
use crate::distinct::Distinct;
use crate::error::require;
use crate::{Classifier, Inputs, Learner, Matrix, Preset, Result, Scaler, Scored, Shape, Train, linalg};

/// A vote among the nearest training rows. Its scores are the classes' shares of the vote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Knn {
    /// How many neighbours vote. If there are fewer training rows, all of them do.
    pub k: usize,
    /// How the distance between two rows is measured.
    pub metric: Metric,
    /// How much a neighbour's vote counts.
    pub weighting: Weighting,
    /// Whether numbers are first brought to mean 0 and standard deviation 1.
    pub standardise: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Weighting {
    /// Every neighbour counts the same.
    Equal,
    /// 1 / distance. If any neighbours are at distance 0, only they vote.
    Inverse,
    /// 1 / distance², with the same rule at distance 0.
    InverseSquare,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnnFit {
    k: usize,
    weighting: Weighting,
    space: Space,
    /// The training rows, mapped into `space`.
    rows: Matrix,
    voters: Voters,
}

/// Where distances are measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Space {
    metric: Metric,
    scaler: Option<Scaler>,
    /// For the Mahalanobis metric, the axes that take out the correlations.
    axes: Option<Matrix>,
}

/// What each training row votes for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Voters {
    labels: Vec<u32>,
    class_weights: Vec<f64>,
}

impl Default for Knn {
    fn default() -> Self {
        Self { k: 10, metric: Metric::Euclidean, weighting: Weighting::Equal, standardise: true }
    }
}

impl Learner for Knn {
    type Fit = KnnFit;

    fn presets() -> Vec<Preset<Self>> {
        let with_k = |k| Self { k, ..Self::default() };
        let with_metric = |metric| Self { metric, ..Self::default() };
        let weighted = Self { weighting: Weighting::InverseSquare, ..Self::default() };
        #[rustfmt::skip]
        let presets = [
            ("knn-fine", "the class of the nearest row", "Fine KNN", 42, with_k(1)),
            ("knn-medium", "a vote of the 10 nearest rows", "Medium KNN", 40, with_k(10)),
            ("knn-coarse", "a vote of the 100 nearest rows", "Coarse KNN", 41, with_k(100)),
            ("knn-cosine", "a vote of the 10 rows nearest in angle", "Cosine KNN", 44, with_metric(Metric::Cosine)),
            ("knn-cubic", "a vote of the 10 rows nearest by cubed differences", "Cubic KNN", 45, with_metric(Metric::Cubic)),
            ("knn-weighted", "a vote of the 10 nearest rows, the nearer counting more", "Weighted KNN", 43, weighted),
        ];
        presets
            .map(|(name, description, matlab, complexity, settings)| Preset {
                name,
                description,
                matlab: Some(matlab),
                complexity,
                settings,
            })
            .into()
    }

    fn check(&self) -> Result<()> {
        require(self.k > 0, "k must be at least 1")
    }

    fn gives_probabilities(&self) -> bool {
        true
    }

    fn cost(&self, shape: Shape) -> f64 {
        search_cost(shape.rows, shape.columns, self.k)
    }

    fn fit(&self, train: &Train) -> Result<KnnFit> {
        self.check()?;
        let space = Space::fit(self, train);
        let rows = space.training_rows(train).into_owned();
        Ok(KnnFit { k: self.k, weighting: self.weighting, space, rows, voters: Voters::of(train) })
    }

    /// Models that measure distance in the same way share one search, for the largest k among them.
    fn fit_and_score(models: &[&Self], train: &Train, test: &Inputs) -> Vec<Result<Scored>> {
        let spaces = Distinct::keys(models.iter().map(|model| (model.metric, model.standardise)));
        let voters = Voters::of(train);
        let poll_space = |(space, &first): (usize, &u32)| {
            let sharing = models.iter().zip(&spaces.group_of).filter(|&(_, &group)| group as usize == space);
            let polls: Vec<_> = sharing.map(|(model, _)| (model.k.max(1), model.weighting)).collect();
            let space = Space::fit(models[first as usize], train);
            let shares =
                voters.poll(&space.training_rows(train), &space.map(&test.dense), space.metric, &polls);
            let columns: Vec<usize> = (0..shares.columns()).collect();
            columns
                .chunks(train.classes)
                .map(|columns| shares.take_columns(columns))
                .collect::<Vec<_>>()
                .into_iter()
        };
        let mut shares: Vec<_> = spaces.firsts.par_iter().enumerate().map(poll_space).collect();
        let scored = |(model, &space): (&&Self, &u32)| {
            let scores = shares[space as usize].next().expect("each model has a poll");
            model.check().map(|()| Scored { scores, unconverged: None })
        };
        models.iter().zip(&spaces.group_of).map(scored).collect()
    }
}

impl Classifier for KnnFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        self.voters.poll(
            &self.rows,
            &self.space.map(&inputs.dense),
            self.space.metric,
            &[(self.k, self.weighting)],
        )
    }
}

impl Space {
    fn fit(model: &Knn, train: &Train) -> Self {
        let rows = if model.standardise { train.standardised() } else { train.x() };
        let axes = (model.metric == Metric::Mahalanobis).then(|| metric::whitening_axes(rows));
        Self { metric: model.metric, scaler: model.standardise.then(|| train.scaler().clone()), axes }
    }

    fn training_rows<'a>(&self, train: &'a Train) -> Cow<'a, Matrix> {
        self.map_scaled(Cow::Borrowed(if self.scaler.is_some() { train.standardised() } else { train.x() }))
    }

    fn map<'a>(&self, x: &'a Matrix) -> Cow<'a, Matrix> {
        self.map_scaled(self.scaler.as_ref().map_or(Cow::Borrowed(x), |scaler| Cow::Owned(scaler.apply(x))))
    }

    fn map_scaled<'a>(&self, x: Cow<'a, Matrix>) -> Cow<'a, Matrix> {
        match &self.axes {
            Some(axes) => Cow::Owned(linalg::project(&x, axes)),
            None => self.metric.map(x),
        }
    }
}

impl Voters {
    fn of(train: &Train) -> Self {
        Self { labels: train.labels.clone(), class_weights: train.class_weights.clone() }
    }

    /// For each query, the classes' shares under one k and weighting after another.
    fn poll(&self, rows: &Matrix, queries: &Matrix, metric: Metric, polls: &[(usize, Weighting)]) -> Matrix {
        let classes = self.class_weights.len();
        let k = polls.iter().map(|&(k, _)| k.min(rows.rows())).max().unwrap_or(1);
        Search { rows, queries, distance: metric.distance(), k }.summarise(
            polls.len() * classes,
            |neighbours, shares| {
                for (&(k, weighting), shares) in polls.iter().zip(shares.chunks_mut(classes)) {
                    self.vote(&neighbours[..k.min(neighbours.len())], metric, weighting, shares);
                }
            },
        )
    }

    fn vote(&self, neighbours: &[Neighbour], metric: Metric, weighting: Weighting, shares: &mut [f64]) {
        // Weights are taken relative to the nearest neighbour's, so none is infinite.
        let nearest = neighbours[0].distance;
        let closeness =
            |distance: f64| if distance > nearest { metric.root(nearest / distance) } else { 1.0 };
        for &Neighbour { row, distance } in neighbours {
            shares[self.labels[row as usize] as usize] += match weighting {
                Weighting::Equal => 1.0,
                Weighting::Inverse => closeness(distance),
                Weighting::InverseSquare => closeness(distance).powi(2),
            };
        }
        shares.iter_mut().zip(&self.class_weights).for_each(|(share, weight)| *share *= weight);
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
    }
}

/// Seconds to find the neighbours of a quarter as many queries as there are rows.
fn search_cost(rows: usize, columns: usize, k: usize) -> f64 {
    let (rows, columns, k) = (rows as f64, columns as f64, k.min(rows) as f64);
    // The tree leaves about this many rows to measure, which in many columns is all of them.
    let measured = rows.min((100.0 + 10.0 * k) * 1.4_f64.powf(columns));
    rows * (1e-7 + 5e-9 * columns) + rows / 4.0 * (3e-11 * measured * (columns + 4.0) + 1e-7 * k)
}
