//! Tests that the discriminants, naive Bayes, the linear models, the networks and linfa's models share.

use std::collections::BTreeMap;

use rand::RngExt;

use crate::models::discriminant::{CovarianceForm, Discriminant};
use crate::models::linear::Logistic;
use crate::testing::assert_same_at_every_level;
use crate::testing::{table, tied};
use crate::{
    Cache, Classifier, Inputs, Learner, LearnerFit, LearnerScores, LearnerSettings, Seed, Term, TrainingSet,
};
use numeric::Matrix;
use numeric::argmax;

/// The presets that need no sequences, and the settings that no preset uses.
fn models() -> BTreeMap<&'static str, LearnerSettings> {
    let families = ["discriminant", "logistic", "bayes", "efficient", "kernel", "network", "linfa"];
    let presets = LearnerSettings::presets().into_iter().map(|preset| (preset.name, preset.settings));
    let others = [
        ("diagonal-linear", r#"{"family": "discriminant", "form": "diagonal-linear"}"#),
        ("diagonal-quadratic", r#"{"family": "discriminant", "form": "diagonal-quadratic"}"#),
        ("bayes-box", r#"{"family": "bayes", "kernel": "box", "standardise": true}"#),
        ("one-vs-all", r#"{"family": "efficient", "loss": "logistic", "coding": "one-vs-all"}"#),
    ];
    presets
        .filter(|(name, settings)| families.contains(&settings.family()) && *name != "lstm")
        .chain(others.map(|(name, settings)| (name, serde_json::from_str(settings).unwrap())))
        .collect()
}

/// The same, with networks cut short for tests that do not need them trained.
fn quick_models() -> BTreeMap<&'static str, LearnerSettings> {
    let mut models = models();
    for model in models.values_mut() {
        if let LearnerSettings::Network(network) = model {
            network.max_iterations = 5;
        }
    }
    models
}

fn reference() -> BTreeMap<String, Vec<f64>> {
    serde_json::from_str(include_str!("../../tests/fixtures/parametric.json")).unwrap()
}

fn errors(scores: &Matrix, labels: &[u32]) -> usize {
    scores.iter_rows().zip(labels).filter(|(scores, class)| argmax(scores) != **class as usize).count()
}

#[test]
fn scores_equal_those_of_scikit_learn_and_scipy() {
    for (case, expected) in reference().iter().filter(|(case, _)| !case.starts_with("iris")) {
        let (name, model) = case.split_once(' ').unwrap();
        let (train, test, _) = table(name).halves();
        let test = test.take_rows(&(0..test.rows() as u32).step_by(3).collect::<Vec<_>>());
        let fit = models()[model].fit(&train).unwrap();
        assert_eq!((fit.unconverged(), test.rows()), (None, expected.len()), "{case}");
        for (found, expected) in fit.scores(&test).column(train.classes - 1).zip(expected) {
            let tolerance = match model {
                // Ours rounds the hinge's corner.
                "efficient-svm" => 0.1 + 0.05 * expected.abs(),
                "linfa-svm" => 5e-3,
                _ if model.contains("logistic") => 1e-3,
                _ => 2e-6,
            };
            assert!((found - expected).abs() < tolerance, "{case}: {found} is not {expected}");
        }
    }
}

#[test]
fn logistic_coefficients_are_the_maximum_likelihood_ones_in_the_columns_own_units() {
    let iris = table("iris").train(50..150);
    let padded = Matrix::from_fn(100, 5, |i, j| if j == 0 { 7.0 } else { iris.x().row(i)[j - 1] });
    let found =
        Logistic::default().fit(&TrainingSet::new(padded, iris.labels, iris.seed)).unwrap().coefficients();
    assert_eq!(found.weights.row(0)[0], 0.0);
    for (found, expected) in
        found.weights.row(0)[1..].iter().chain(&found.intercepts).zip(&reference()["iris coefficients"])
    {
        assert!((found / expected - 1.0).abs() < 2e-4, "{found} is not {expected}");
    }
}

#[test]
fn training_errors_on_iris_are_matlabs() {
    let iris = table("iris").train(0..150);
    let errors_of =
        |model: &LearnerSettings| errors(&model.fit(&iris).unwrap().scores(&iris.inputs), &iris.labels);
    assert_eq!(errors_of(&models()["bayes-gaussian"]), 6);
    // MATLAB's figure is for each of the six pairs of predictors once. Many draws weigh them alike.
    let pairs = Discriminant { form: CovarianceForm::Linear, learners: Some(3000), predictors: Some(2) };
    assert_eq!(errors_of(&LearnerSettings::Discriminant(pairs)), 7);
}

#[test]
fn every_model_learns_the_wines_and_scores_alike_when_saved_alone_or_shared() {
    let (train, test, labels) = table("wine").halves();
    let models = models();
    let shared = LearnerSettings::fit_and_score(
        &models.values().collect::<Vec<_>>(),
        &train,
        &test,
        &Cache::default(),
    );
    for ((name, model), shared) in models.iter().zip(shared) {
        model.check().unwrap();
        let mut saved = Vec::new();
        ciborium::into_writer(&model.fit(&train).unwrap(), &mut saved).unwrap();
        let fit: LearnerFit = ciborium::from_reader(&saved[..]).unwrap();
        let scored = LearnerScores::of(&fit, &test);
        assert_eq!(scored, shared.unwrap(), "{name}");
        assert_eq!(fit.scores(&test.take_rows(&[70])).values(), scored.scores.row(70), "{name}");
        // scikit-learn's network does not standardise, and the wines' units differ a thousandfold.
        assert!(errors(&scored.scores, &labels) <= 12 || *name == "mlp-adam", "{name}");
    }
}

#[test]
fn awkward_tables_and_extreme_rows_get_finite_scores() {
    let mut rng = Seed::new(1).rng();
    let mut noise = |rows, columns| Matrix::from_fn(rows, columns, |_, _| rng.random());
    let cycle = |rows: u32| (0..rows).map(|row| row % 3).collect::<Vec<_>>();
    let collinear = Matrix::from_fn(30, 5, |i, j| if j == 4 { 0.1 } else { f64::from(i % 4 == j) });
    let tables = [
        ("constant", Matrix::zeros(9, 2), cycle(9)),
        ("collinear", collinear, cycle(30)),
        ("separated", Matrix::from_fn(30, 1, |i, _| (i % 3) as f64), cycle(30)),
        ("a class of one", noise(21, 3), (0..21).map(|row| if row == 0 { 2 } else { row % 2 }).collect()),
        ("huge", Matrix::from_fn(9, 2, |i, j| [i as f64, f64::MAX / (i + 1) as f64][j]), cycle(9)),
        ("two rows", noise(2, 1), vec![0, 1]),
        ("wide", noise(12, 200), cycle(12)),
    ];
    for (table, x, labels) in tables {
        let extreme = Matrix::from_fn(4, x.columns(), |i, j| [0.5, 1e9, f64::MAX, f64::MIN][(i + i * j) % 4]);
        let train = TrainingSet::new(x, labels, Seed::new(1));
        for (name, model) in quick_models() {
            let scores = model.fit(&train).unwrap().scores(&extreme.clone().into());
            assert!(scores.values().iter().all(|score| score.is_finite()), "{name} on {table}");
            let add_to_one = scores.iter_rows().all(|row| (row.iter().sum::<f64>() - 1.0).abs() < 1e-9);
            assert!(add_to_one || !model.gives_probabilities(), "{name} on {table}");
        }
    }
}

#[test]
fn a_column_that_gives_the_class_away_is_used() {
    let x = Matrix::from_fn(60, 2, |i, j| [(i % 3) as f64, (i.pow(2) as f64).sin()][j]);
    let train = TrainingSet::new(x, (0..60).map(|row| row % 3).collect(), Seed::new(1));
    for name in
        ["discriminant-linear", "discriminant-quadratic", "diagonal-linear", "logistic", "bayes-gaussian"]
    {
        let LearnerScores { scores, unconverged } =
            LearnerScores::of(&models()[name].fit(&train).unwrap(), &train.inputs);
        assert_eq!((errors(&scores, &train.labels), unconverged), (0, None), "{name}");
    }
}

#[test]
fn a_heavy_class_wins_where_the_rows_cannot_tell() {
    for (name, model) in models() {
        let x = Matrix::from_fn(120, 1, |i, _| (i / 3 % 2) as f64);
        let mut train =
            TrainingSet::new(x, (0..120).map(|row| u32::from(row % 3 == 0)).collect(), Seed::new(1));
        for (weights, winner) in [([1.0, 1.0], 0), ([0.3, 2.4], 1)] {
            train.class_weights = weights.to_vec();
            let scores = model.fit(&train).unwrap().scores(&train.inputs);
            assert_eq!(errors(&scores, &[winner; 120]), 0, "{name} with {weights:?}");
        }
    }
}

#[test]
fn naive_bayes_counts_the_levels_of_a_category() {
    let indicators = |levels: &[usize]| Matrix::from_fn(levels.len(), 3, |i, j| f64::from(levels[i] == j));
    let mut train = TrainingSet::new(indicators(&[0, 0, 1, 1, 2]), vec![0, 0, 0, 1, 1], Seed::new(1));
    train.terms = (0..3).map(|level| Term { predictor: 0, level: Some(level) }).collect();
    train.levels = vec![Some(3)];
    for name in ["bayes-gaussian", "bayes-kernel"] {
        let scores = models()[name].fit(&train).unwrap().scores(&Inputs::from(indicators(&[0, 9])));
        // 0.6·(2 + 1)/(3 + 3) against 0.4·(0 + 1)/(2 + 3). An unseen level leaves the priors.
        assert!((scores.row(0)[0] - 0.3 / 0.38).abs() < 1e-12 && (scores.row(1)[0] - 0.6).abs() < 1e-12);
    }
}

#[test]
fn linfas_tree_is_the_same_on_every_fit_of_a_table_full_of_ties() {
    for seed in 0..6 {
        let mut train = tied(seed, 200, 2 + seed as usize % 3, 3);
        train.class_weights = [vec![1.0; 3], vec![0.7, 1.4, 0.9]][seed as usize % 2].clone();
        let tree = &models()["linfa-tree"];
        let first = tree.fit(&train).unwrap();
        assert!((0..10).all(|_| tree.fit(&train).unwrap() == first));
    }
}

#[test]
fn linfas_svm_refuses_a_kernel_matrix_that_is_too_large() {
    let train =
        TrainingSet::new(Matrix::zeros(10_001, 1), (0..10_001).map(|row| row % 2).collect(), Seed::new(1));
    assert!(models()["linfa-svm"].fit(&train).unwrap_err().to_string().contains("at most 10000"));
}

#[test]
fn threads_and_instruction_sets_never_change_a_score() {
    let train = tied(1, 9000, 5, 3);
    let test = train.inputs.take_rows(&Vec::from_iter(0..100));
    for name in ["logistic", "bayes-kernel", "efficient-logistic-lasso", "network-narrow", "mlp-adam"] {
        assert_same_at_every_level(|| quick_models()[name].fit(&train).unwrap().scores(&test));
    }
}
