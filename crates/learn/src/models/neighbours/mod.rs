//! The k nearest neighbours vote (Cover and Hart 1967).

mod metric;
mod packet;
mod search;
mod subspace;
#[cfg(test)]
mod tests;
mod tree;

use crate::search_space::Dimension;
use crate::{DefaultSearch, FamilyFacts, FamilyRole};
use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::metric::DistanceMetric;
use self::search::{Neighbour, NeighbourSearch};
pub use self::subspace::{SubspaceKnn, SubspaceKnnFit};
use crate::cache::Cached;
use crate::error::require;
use crate::grouping::map_groups;
use crate::{Cache, Classifier, Inputs, Learner, Preset, Result, Scaler, Scored, Shape, TrainingSet};
use numeric::Matrix;
use numeric::linalg;

/// A vote among the nearest training rows. Its scores are the classes' shares of the vote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Knn {
    /// How many neighbours vote. If there are fewer training rows, all of them do.
    pub k: usize,
    /// How the distance between two rows is measured.
    pub metric: DistanceMetric,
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
    space: MetricSpace,
    /// The training rows, mapped into `space`.
    rows: Matrix,
    voters: Voters,
}

/// Where distances are measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct MetricSpace {
    metric: DistanceMetric,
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

/// How many neighbours vote, and how.
type Poll = (usize, Weighting);

impl Default for Knn {
    fn default() -> Self {
        Self { k: 10, metric: DistanceMetric::Euclidean, weighting: Weighting::Equal, standardise: true }
    }
}

impl Learner for Knn {
    type Fitted = KnnFit;

    const FACTS: FamilyFacts = FamilyFacts {
        role: FamilyRole::Classifier,
        transparency: "similar training rows",
        incremental: true,
        parameters: "k and the distance matter",
        attributes: FamilyFacts::NUMBERS,
    };

    const SEARCH: Option<DefaultSearch<Self>> =
        Some(DefaultSearch { start: "knn-medium", space: Self::search_space });

    fn presets() -> Vec<Preset<Self>> {
        let with_k = |k| Self { k, ..Self::default() };
        let with_metric = |metric| Self { metric, ..Self::default() };
        let weighted = Self { weighting: Weighting::InverseSquare, ..Self::default() };
        #[rustfmt::skip]
        let presets = [
            ("knn-fine", "the class of the nearest row", "Fine KNN", 42, with_k(1)),
            ("knn-medium", "a vote of the 10 nearest rows", "Medium KNN", 40, with_k(10)),
            ("knn-coarse", "a vote of the 100 nearest rows", "Coarse KNN", 41, with_k(100)),
            ("knn-cosine", "a vote of the 10 rows nearest in angle", "Cosine KNN", 44, with_metric(DistanceMetric::Cosine)),
            ("knn-cubic", "a vote of the 10 rows nearest by cubed differences", "Cubic KNN", 45, with_metric(DistanceMetric::Cubic)),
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

    fn reads_sequences(&self) -> bool {
        false
    }

    fn cost(&self, shape: Shape) -> f64 {
        search_cost(shape.rows, shape.columns, self.k)
    }

    /// The rows in three forms, and for the Mahalanobis metric four square matrices.
    fn memory(&self, shape: Shape) -> f64 {
        let covariance =
            if self.metric == DistanceMetric::Mahalanobis { (shape.columns as f64).powi(2) } else { 0.0 };
        3.0 * shape.bytes() + 4.0 * 8.0 * covariance
    }

    fn fit(&self, train: &TrainingSet) -> Result<KnnFit> {
        self.check()?;
        let space = MetricSpace::fit(self, train);
        let rows = space.training_rows(train).into_owned();
        Ok(KnnFit { k: self.k, weighting: self.weighting, space, rows, voters: Voters::of(train) })
    }

    /// Models that measure distance in the same way share one search, for the largest k among them.
    fn fit_and_score(
        models: &[&Self],
        train: &TrainingSet,
        test: &Inputs,
        cache: &Cache,
    ) -> Vec<Result<Scored>> {
        let voters = Voters::of(train);
        let kin = |model: &Self| (model.metric, model.standardise);
        map_groups(models, kin, |kin, relatives| {
            let polls: Vec<_> = relatives.iter().map(|model| (model.k.max(1), model.weighting)).collect();
            let (model, k) = (relatives[0], largest_k(&polls, train.rows()));
            let shares = if cache.has_room_for(k * test.rows() * size_of::<Neighbour>()) {
                let search = || NeighbourLists::new(model, k, train, &test.dense);
                let lists = cache.get_or_make(kin, |lists: &NeighbourLists| lists.k >= k, search);
                let mut shares = Matrix::zeros(test.rows(), polls.len() * train.classes);
                for (neighbours, shares) in lists.neighbours.chunks(lists.k).zip(shares.iter_rows_mut()) {
                    voters.vote_in_each(neighbours, model.metric, &polls, shares);
                }
                shares
            } else {
                let space = MetricSpace::fit(model, train);
                voters.poll(&space.training_rows(train), &space.map(&test.dense), model.metric, &polls)
            };
            let columns: Vec<usize> = (0..shares.columns()).collect();
            let own_columns = relatives.iter().zip(columns.chunks(train.classes));
            own_columns.map(|(model, own)| model.check().map(|()| shares.take_columns(own).into())).collect()
        })
    }
}

impl Knn {
    fn search_space(&self, shape: Shape) -> Vec<Dimension> {
        vec![
            Dimension::log_integer("k", 1.0, (shape.rows as f64 / 2.0).round().max(2.0)),
            Dimension::choice("metric", DistanceMetric::ALL),
            Dimension::choice("weighting", [Weighting::Equal, Weighting::Inverse, Weighting::InverseSquare]),
            Dimension::flag("standardise"),
        ]
    }
}

/// The `k` nearest training rows of one test row after another.
struct NeighbourLists {
    k: usize,
    neighbours: Vec<Neighbour>,
}

impl NeighbourLists {
    fn new(model: &Knn, k: usize, train: &TrainingSet, test: &Matrix) -> Self {
        let space = MetricSpace::fit(model, train);
        let (rows, queries) = (space.training_rows(train), space.map(test));
        let search = NeighbourSearch { rows: &rows, queries: &queries, distance: model.metric.distance(), k };
        Self { k, neighbours: search.summarise(k, |found, list| list.copy_from_slice(found)) }
    }
}

impl Cached for NeighbourLists {
    /// The metric, and whether rows are standardised.
    type Key = (DistanceMetric, bool);

    fn bytes(&self) -> usize {
        size_of_val(&self.neighbours[..])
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

impl MetricSpace {
    fn fit(model: &Knn, train: &TrainingSet) -> Self {
        let rows = if model.standardise { train.standardised() } else { train.x() };
        let axes = (model.metric == DistanceMetric::Mahalanobis).then(|| metric::whitening_axes(rows));
        Self { metric: model.metric, scaler: model.standardise.then(|| train.scaler().clone()), axes }
    }

    fn training_rows<'a>(&self, train: &'a TrainingSet) -> Cow<'a, Matrix> {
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
    fn of(train: &TrainingSet) -> Self {
        Self { labels: train.labels.clone(), class_weights: train.class_weights.clone() }
    }

    /// For each query, the classes' shares under one k and weighting after another.
    fn poll(&self, rows: &Matrix, queries: &Matrix, metric: DistanceMetric, polls: &[Poll]) -> Matrix {
        let width = polls.len() * self.class_weights.len();
        let search =
            NeighbourSearch { rows, queries, distance: metric.distance(), k: largest_k(polls, rows.rows()) };
        let vote = |neighbours: &[Neighbour], shares: &mut [f64]| {
            self.vote_in_each(neighbours, metric, polls, shares)
        };
        Matrix::new(queries.rows(), width, search.summarise(width, vote))
    }

    fn vote_in_each(
        &self,
        neighbours: &[Neighbour],
        metric: DistanceMetric,
        polls: &[Poll],
        shares: &mut [f64],
    ) {
        for (&(k, weighting), shares) in polls.iter().zip(shares.chunks_mut(self.class_weights.len())) {
            self.vote(&neighbours[..k.min(neighbours.len())], metric, weighting, shares);
        }
    }

    fn vote(
        &self,
        neighbours: &[Neighbour],
        metric: DistanceMetric,
        weighting: Weighting,
        shares: &mut [f64],
    ) {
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

fn largest_k(polls: &[Poll], rows: usize) -> usize {
    polls.iter().map(|&(k, _)| k.min(rows)).max().unwrap_or(1)
}

/// Seconds to find the neighbours of a quarter as many queries as there are rows.
fn search_cost(rows: usize, columns: usize, k: usize) -> f64 {
    let (rows, columns, k) = (rows as f64, columns as f64, k.min(rows) as f64);
    // The tree leaves about this many rows to measure, which in many columns is all of them.
    let measured = rows.min((100.0 + 10.0 * k) * 1.4_f64.powf(columns));
    rows * (1e-7 + 5e-9 * columns) + rows / 4.0 * (3e-11 * measured * (columns + 4.0) + 1e-7 * k)
}
