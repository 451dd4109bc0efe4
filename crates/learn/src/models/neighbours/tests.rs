use std::collections::BTreeMap;

use rand::RngExt;

use super::metric::{Distance, Norm};
use super::search::NeighbourSearch;
use super::*;
use crate::Seed;
use crate::testing::assert_same_at_every_level;
use crate::testing::{table, tied};
use crate::{Cache, Classifier, Learner, LearnerScores, TrainingSet};
use numeric::Matrix;

const DISTANCES: [Distance; 6] = [
    Distance::Norm(Norm::CityBlock),
    Distance::Norm(Norm::Euclidean),
    Distance::Norm(Norm::Cubic),
    Distance::Norm(Norm::Chebyshev),
    Distance::Hamming,
    Distance::Jaccard,
];

fn scores(model: &Knn, train: &TrainingSet, queries: &[[f64; 2]]) -> Matrix {
    model.fit(train).unwrap().scores(&Matrix::from_rows(queries).into())
}

fn raw(k: usize, metric: DistanceMetric, weighting: Weighting) -> Knn {
    Knn { k, metric, weighting, standardise: false }
}

fn train(rows: &[[f64; 2]], labels: &[u32]) -> TrainingSet {
    TrainingSet::new(Matrix::from_rows(rows), labels.to_vec(), Seed::new(1))
}

/// The plain twin of a search: measure every row, and sort them stably.
fn all_by_distance(rows: &Matrix, query: &[f64], distance: Distance) -> Vec<f64> {
    let mut all: Vec<_> = rows.iter_rows().map(|row| distance.between(query, row)).zip(0..).collect();
    all.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    all.into_iter().map(|(_, row): (_, u32)| f64::from(row)).collect()
}

fn assert_exact(rows: &Matrix, queries: &Matrix) {
    for distance in DISTANCES {
        let plain: Vec<_> = queries.iter_rows().map(|query| all_by_distance(rows, query, distance)).collect();
        for k in [1, 2, 10, 150].map(|k| k.min(rows.rows())) {
            let found =
                NeighbourSearch { rows, queries, distance, k }.map_neighbours(k, |neighbours, list| {
                    assert_eq!(neighbours.len(), k);
                    list.iter_mut()
                        .zip(neighbours)
                        .for_each(|(row, neighbour)| *row = f64::from(neighbour.row));
                });
            found.chunks(k).zip(&plain).for_each(|(found, plain)| assert_eq!(found, &plain[..k]));
        }
    }
}

#[test]
fn the_search_is_exact_among_ties_and_duplicates() {
    for (seed, rows, columns) in
        [(1, 3, 2), (2, 64, 1), (3, 700, 2), (4, 900, 4), (5, 1_500, 5), (6, 400, 23)]
    {
        assert_exact(tied(seed, rows, columns, 2).x(), tied(seed + 100, 150, columns, 2).x());
    }
}

#[test]
fn the_search_is_exact_where_single_precision_is_blind() {
    let mut rng = Seed::new(1).rng();
    for (spread, offset) in [(1.0, 1e6), (1.0, 1e9), (1e-40, 1.0), (1e60, 1e70)] {
        let mut clusters = |rows| {
            Matrix::from_fn(rows, 3, |row, _| offset * (row % 3) as f64 + spread * rng.random::<f64>())
        };
        assert_exact(&clusters(500), &clusters(70));
    }
    assert_exact(tied(7, 300, 2, 2).x(), &Matrix::from_rows(&[[1e30, 0.0], [-1e300, 1e300], [1e8, 1.0]]));
}

#[test]
fn shares_match_scikit_learn_under_each_continuous_metric() {
    let answers: BTreeMap<String, Vec<f64>> =
        serde_json::from_str(include_str!("../../../tests/fixtures/knn.json")).unwrap();
    assert_eq!(answers.len(), 8);
    let (train, test, _) = table("wdbc").halves();
    for (name, theirs) in answers {
        let metric = serde_json::from_value(name.as_str().into()).unwrap();
        let model = Knn { k: 60, metric, weighting: Weighting::Inverse, standardise: true };
        let ours = model.fit(&train).unwrap().scores(&test);
        let untied: Vec<_> = ours.column(1).zip(theirs).filter(|&(_, theirs)| theirs >= 0.0).collect();
        assert!(
            untied.len() >= 25 && untied.iter().all(|(ours, theirs)| (ours - theirs).abs() < 1e-8),
            "{name}"
        );
    }
}

#[test]
fn hamming_counts_differences_and_jaccard_ignores_shared_zeros() {
    let (a, b) = ([0.0, 0.0, 1.0, 2.0, 3.0], [0.0, 1.0, 1.0, 5.0, 3.0]);
    assert_eq!(Distance::Hamming.between(&a, &b), 2.0);
    assert_eq!(Distance::Jaccard.between(&a, &b), 0.5);
    assert_eq!(Distance::Jaccard.between(&[0.0], &[0.0]), 0.0);
}

#[test]
fn votes_follow_their_weighting_and_the_class_weights() {
    let mut train = train(&[[1.0, 0.0], [-2.0, 0.0]], &[0, 1]);
    let share = |train: &TrainingSet, weighting| {
        scores(&raw(9, DistanceMetric::Euclidean, weighting), train, &[[0.0, 0.0]]).row(0)[1]
    };
    assert_eq!(share(&train, Weighting::Equal), 0.5);
    assert_eq!(share(&train, Weighting::Inverse), 1.0 / 3.0);
    assert_eq!(share(&train, Weighting::InverseSquare), 0.2);
    train.class_weights = vec![0.5, 1.5];
    assert_eq!(share(&train, Weighting::Equal), 0.75);
}

#[test]
fn only_neighbours_at_distance_zero_vote_if_there_are_any() {
    let train = train(&[[0.0, 0.0], [0.0, 0.0], [1e-9, 0.0]], &[0, 1, 2]);
    let model = raw(3, DistanceMetric::Euclidean, Weighting::InverseSquare);
    assert_eq!(scores(&model, &train, &[[0.0, 0.0]]).row(0), [0.5, 0.5, 0.0]);
}

#[test]
fn a_row_of_zeros_is_at_right_angles_to_the_others() {
    let train = train(&[[0.0, 0.0], [1.0, 0.0]], &[0, 1]);
    let shares = scores(
        &raw(1, DistanceMetric::Cosine, Weighting::Equal),
        &train,
        &[[0.1, 1.0], [-0.1, 1.0], [0.0, 0.0]],
    );
    assert_eq!(shares.column(1).collect::<Vec<_>>(), [1.0, 0.0, 0.0]);
}

#[test]
fn mahalanobis_ignores_constant_and_repeated_columns() {
    let plain = table("wine").halves().0;
    let padded =
        Matrix::from_fn(plain.rows(), 15, |i, j| if j == 14 { 7.0 } else { plain.x().row(i)[j % 13] });
    let padded = TrainingSet::new(padded, plain.labels.clone(), plain.seed);
    let model = raw(7, DistanceMetric::Mahalanobis, Weighting::Equal);
    let [plain, padded] = [plain, padded].map(|train| model.fit(&train).unwrap().scores(&train.inputs));
    assert_eq!(plain, padded);
}

#[test]
fn a_shared_search_gives_each_model_what_it_gets_alone() {
    let (train, test) = (tied(8, 600, 6, 3), tied(9, 100, 6, 3).inputs);
    let mut models: Vec<Knn> = Knn::presets().into_iter().map(|preset| preset.settings).collect();
    models.extend([
        raw(0, DistanceMetric::Euclidean, Weighting::Equal),
        raw(5_000, DistanceMetric::Euclidean, Weighting::Inverse),
    ]);
    let models: Vec<&Knn> = models.iter().collect();
    let alone: Vec<_> =
        models.iter().map(|model| Ok(LearnerScores::of(&model.fit(&train)?, &test))).collect();
    assert_eq!(Knn::fit_and_score(&models, &train, &test, &Cache::default()), alone);
    assert_same_at_every_level(|| Knn::fit_and_score(&models, &train, &test, &Cache::default()));
}

#[test]
fn subspace_scores_are_the_mean_of_plain_learners() {
    let (train, test) = (tied(10, 500, 4, 3), tied(11, 80, 4, 3).inputs);
    for k in [1, 3] {
        let mut plain = Matrix::zeros(test.rows(), 3);
        for columns in crate::models::common::subspace::draw(&train, 30, None) {
            let (rows, queries) = (train.x().take_columns(&columns), test.dense.take_columns(&columns));
            for (shares, query) in plain.iter_rows_mut().zip(queries.iter_rows()) {
                for &row in &all_by_distance(&rows, query, Distance::Norm(Norm::Euclidean))[..k] {
                    shares[train.labels[row as usize] as usize] += 1.0 / (30 * k) as f64;
                }
            }
        }
        let fit = SubspaceKnn { k, ..SubspaceKnn::default() }.fit(&train).unwrap();
        assert!(
            fit.scores(&test)
                .values()
                .iter()
                .zip(plain.values())
                .all(|(ours, plain)| (ours - plain).abs() < 1e-12)
        );
        assert_same_at_every_level(|| fit.scores(&test));
    }
}
