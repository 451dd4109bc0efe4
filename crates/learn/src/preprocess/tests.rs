use rand::RngExt;
use serde::Deserialize;

use numeric::Matrix;

use super::*;
use crate::{Features, Inputs, Seed};

const MISSING: f64 = f64::NAN;

fn fitted(settings: &Preprocess, features: &Features, labels: &[u32]) -> (Preprocessor, Inputs) {
    Preprocessor::fit(settings, features.clone(), labels, &crate::Resampling::default(), Seed::new(1))
}

fn number_and_category(rows: &[[f64; 2]]) -> Features {
    Features { categorical: vec![false, true], ..Matrix::from_rows(rows).into() }
}

#[test]
fn missing_values_and_unseen_levels_get_the_training_rows_median_and_mode() {
    let train = number_and_category(&[[1.0, 7.0], [2.0, 3.0], [10.0, 7.0], [MISSING, MISSING], [4.0, 7.0]]);
    let (preprocessor, inputs) = fitted(&Preprocess::default(), &train, &[0; 5]);
    assert_eq!(inputs.dense.row(3), [3.0, 0.0, 1.0]);
    assert!(inputs.native().row(3).iter().all(|value| value.is_nan()));
    let new = preprocessor.apply(number_and_category(&[[f64::INFINITY, 5.0], [8.0, 3.0]]));
    assert_eq!(new.dense, Matrix::from_rows(&[[3.0, 0.0, 1.0], [8.0, 1.0, 0.0]]));
    let level = |level| Meaning::Level { column: 1, level: Some(level) };
    assert_eq!(preprocessor.meanings(), [Meaning::Value { column: 0 }, level(3), level(7)]);
}

#[test]
fn rare_and_unseen_levels_share_a_column() {
    let rows: Vec<_> = (0..70).map(|row| [0.0, f64::from(if row < 60 { row / 5 } else { row })]).collect();
    let (preprocessor, inputs) = fitted(&Preprocess::default(), &number_and_category(&rows), &[0; 70]);
    assert_eq!(inputs.dense.columns(), 1 + 12 + 1);
    assert_eq!(preprocessor.apply(number_and_category(&[[0.0, 999.0]])).dense.row(0), inputs.dense.row(69));
}

#[test]
fn integer_coding_numbers_the_levels_in_order() {
    let settings = Preprocess { coding: CategoryCoding::Integer, ..Preprocess::default() };
    let (preprocessor, inputs) =
        fitted(&settings, &number_and_category(&[[0.0, 9.0], [0.0, 2.0], [0.0, 5.0]]), &[0; 3]);
    assert_eq!(inputs.dense.column(1).collect::<Vec<_>>(), [2.0, 0.0, 1.0]);
    assert_eq!(preprocessor.levels(), [None, None]);
}

#[test]
fn every_ranking_finds_the_two_columns_that_matter() {
    let mut rng = Seed::new(1).rng();
    let labels: Vec<u32> = (0..300).map(|row| row % 3).collect();
    let x = Matrix::from_fn(300, 8, |i, j| match j {
        0 => 1.0,
        2 => rng.random::<f64>() + f64::from(labels[i] == 1),
        6 => f64::from(if rng.random_bool(0.7) { labels[i] } else { rng.random_range(0..3) }),
        _ => rng.random(),
    });
    let features = Features { categorical: (0..8).map(|j| j == 6).collect(), ..x.into() };
    for ranking in [
        FeatureRanking::Anova,
        FeatureRanking::ChiSquare,
        FeatureRanking::KruskalWallis,
        FeatureRanking::Mrmr,
        FeatureRanking::Relieff,
    ] {
        let (preprocessor, _) =
            fitted(&Preprocess { top: Some(2), ranking, ..Preprocess::default() }, &features, &labels);
        assert_eq!(preprocessor.selected, [2, 6], "{ranking:?}");
    }
}

#[test]
fn mrmr_passes_over_a_copy_that_anova_takes() {
    let mut rng = Seed::new(1).rng();
    let labels: Vec<u32> = (0..600).map(|row| row % 2).collect();
    let rows = labels.iter().map(|&class| {
        let [strong, weak] = [0.6, 0.4].map(|shift| rng.random::<f64>() + shift * f64::from(class));
        [strong, strong, weak]
    });
    let features = Matrix::from_rows(&rows.collect::<Vec<_>>()).into();
    let selected = |ranking| {
        fitted(&Preprocess { top: Some(2), ranking, ..Preprocess::default() }, &features, &labels).0.selected
    };
    assert_eq!((selected(FeatureRanking::Anova), selected(FeatureRanking::Mrmr)), (vec![0, 1], vec![0, 2]));
}

#[derive(Deserialize)]
struct ReferenceCase {
    settings: Preprocess,
    train: Vec<Vec<Option<f64>>>,
    labels: Vec<u32>,
    test: Vec<Vec<Option<f64>>>,
    expected: Vec<Vec<f64>>,
}

#[test]
fn imputation_components_and_selection_match_scikit_learn() {
    let cases: Vec<ReferenceCase> =
        serde_json::from_str(include_str!("../../tests/fixtures/preprocess.json")).unwrap();
    let features = |rows: &[Vec<Option<f64>>]| {
        Matrix::from_fn(rows.len(), rows[0].len(), |i, j| rows[i][j].unwrap_or(MISSING)).into()
    };
    for ReferenceCase { settings, train, labels, test, expected } in cases {
        let found = fitted(&settings, &features(&train), &labels).0.apply(features(&test)).dense;
        assert_eq!(found.columns(), expected[0].len(), "{settings:?}");
        // A component's sign is arbitrary.
        let agrees = |(a, b): (&f64, &f64)| (a.abs() - b.abs()).abs() < 1e-8;
        assert!(found.values().iter().zip(expected.iter().flatten()).all(agrees), "{settings:?}");
    }
}
