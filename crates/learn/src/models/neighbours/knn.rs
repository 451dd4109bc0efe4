//! The k-nearest-neighbours classifier.

use std::borrow::Cow;

use numeric::{Matrix, linalg};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::metric::{DistanceMetric, whitening_axes};
use super::search::{Neighbour, NeighbourSearch, search_cost};
use super::vote::{Voters, VotingRule, Weighting, largest_k};
use crate::cache::Cached;
use crate::error::require;
use crate::grouping::map_groups;
use crate::search_space::Dimension;
use crate::{
    Cache, Classifier, DefaultSearch, FamilyFacts, FamilyRole, Inputs, Learner, LearnerScores, Preset,
    Result, Scaler, Shape, TrainingSet,
};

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

/// A fitted [`Knn`]: the training rows themselves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnnFit {
    k: usize,
    weighting: Weighting,
    space: MetricSpace,
    /// The training rows, mapped into `space`.
    rows: Matrix,
    voters: Voters,
}

/// The map that rows go through before a plain distance is measured between them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct MetricSpace {
    metric: DistanceMetric,
    scaler: Option<Scaler>,
    /// For the Mahalanobis metric, the axes that take out the correlations.
    axes: Option<Matrix>,
}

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
        vec![
            Preset {
                name: "knn-fine",
                description: "the class of the nearest row",
                matlab: Some("Fine KNN"),
                complexity: 42,
                settings: Self { k: 1, ..Self::default() },
            },
            Preset {
                name: "knn-medium",
                description: "a vote of the 10 nearest rows",
                matlab: Some("Medium KNN"),
                complexity: 40,
                settings: Self::default(),
            },
            Preset {
                name: "knn-coarse",
                description: "a vote of the 100 nearest rows",
                matlab: Some("Coarse KNN"),
                complexity: 41,
                settings: Self { k: 100, ..Self::default() },
            },
            Preset {
                name: "knn-cosine",
                description: "a vote of the 10 rows nearest in angle",
                matlab: Some("Cosine KNN"),
                complexity: 44,
                settings: Self { metric: DistanceMetric::Cosine, ..Self::default() },
            },
            Preset {
                name: "knn-cubic",
                description: "a vote of the 10 rows nearest by cubed differences",
                matlab: Some("Cubic KNN"),
                complexity: 45,
                settings: Self { metric: DistanceMetric::Cubic, ..Self::default() },
            },
            Preset {
                name: "knn-weighted",
                description: "a vote of the 10 nearest rows, the nearer counting more",
                matlab: Some("Weighted KNN"),
                complexity: 43,
                settings: Self { weighting: Weighting::InverseSquare, ..Self::default() },
            },
        ]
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
        let [n, p] = [shape.rows, shape.columns].map(|size| size as f64);
        // The Mahalanobis metric takes the eigenvectors of a covariance, and rotates the rows onto them.
        let whitening =
            if self.metric == DistanceMetric::Mahalanobis { p * p * (1e-10 * n + 5e-10 * p) } else { 0.0 };
        whitening + search_cost(shape.rows, shape.columns, self.k)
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
        Ok(KnnFit { k: self.k, weighting: self.weighting, space, rows, voters: voters(train) })
    }

    /// Models that measure distance in the same way share one search, for the largest k among them.
    fn fit_and_score(
        models: &[&Self],
        train: &TrainingSet,
        test: &Inputs,
        cache: &Cache,
    ) -> Vec<Result<LearnerScores>> {
        map_groups(models, Self::sharing_key, |_, group| {
            let shares = vote_together(group, train, &test.dense, cache);
            let own_shares = |(index, model): (usize, &&Self)| {
                model.check()?;
                let columns = Vec::from_iter(index * train.classes..(index + 1) * train.classes);
                Ok(shares.take_columns(&columns).into())
            };
            group.iter().enumerate().map(own_shares).collect()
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

    fn sharing_key(&self) -> KnnSharingKey {
        KnnSharingKey { metric: self.metric, standardise: self.standardise }
    }
}

/// The settings in which models must agree to have the same neighbours.
#[derive(PartialEq)]
struct KnnSharingKey {
    metric: DistanceMetric,
    standardise: bool,
}

fn voters(train: &TrainingSet) -> Voters {
    Voters { labels: train.labels.clone(), class_weights: train.class_weights.clone() }
}

/// Returns the class shares of models with one sharing key, model after model along each row. The neighbours
/// are kept in the cache if they fit, and otherwise dropped as soon as they have voted.
fn vote_together(models: &[&Knn], train: &TrainingSet, test: &Matrix, cache: &Cache) -> Matrix {
    let rules: Vec<_> =
        models.iter().map(|model| VotingRule { k: model.k.max(1), weighting: model.weighting }).collect();
    let k = largest_k(&rules, train.rows());
    let (model, voters) = (models[0], voters(train));
    if !cache.has_room_for(k * test.rows() * size_of::<Neighbour>()) {
        let space = MetricSpace::fit(model, train);
        return voters.search_and_vote(&space.training_rows(train), &space.map(test), model.metric, &rules);
    }
    let search = || NeighbourLists::new(model, k, train, test);
    let lists = cache.get_or_make(model.sharing_key(), |lists: &NeighbourLists| lists.k >= k, search);
    let mut shares = Matrix::zeros(test.rows(), rules.len() * train.classes);
    for (neighbours, shares) in lists.neighbours.chunks(lists.k).zip(shares.iter_rows_mut()) {
        voters.vote(neighbours, model.metric, &rules, shares);
    }
    shares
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
        Self { k, neighbours: search.map_neighbours(k, |found, list| list.copy_from_slice(found)) }
    }
}

impl Cached for NeighbourLists {
    type Key = KnnSharingKey;

    fn bytes(&self) -> usize {
        size_of_val(&self.neighbours[..])
    }
}

impl Classifier for KnnFit {
    fn scores(&self, inputs: &Inputs) -> Matrix {
        let rule = VotingRule { k: self.k, weighting: self.weighting };
        self.voters.search_and_vote(&self.rows, &self.space.map(&inputs.dense), self.space.metric, &[rule])
    }
}

impl MetricSpace {
    fn fit(model: &Knn, train: &TrainingSet) -> Self {
        let rows = if model.standardise { train.standardised() } else { train.x() };
        let axes = (model.metric == DistanceMetric::Mahalanobis).then(|| whitening_axes(rows));
        Self { metric: model.metric, scaler: model.standardise.then(|| train.scaler().clone()), axes }
    }

    /// Maps the training rows, which the training set has standardised already.
    fn training_rows<'a>(&self, train: &'a TrainingSet) -> Cow<'a, Matrix> {
        self.map_scaled(Cow::Borrowed(if self.scaler.is_some() { train.standardised() } else { train.x() }))
    }

    /// Maps new rows.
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
