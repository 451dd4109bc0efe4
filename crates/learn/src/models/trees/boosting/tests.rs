use super::round::BoostRound;
use super::*;
use crate::Seed;
use crate::testing::assert_same_at_every_level;
use crate::testing::{accuracy, assert_close, reference, table, tied};
use crate::{Cache, Classifier, Learner, LearnerScores, TrainingSet};
use numeric::Matrix;

fn stumps(method: BoostMethod, trees: usize, learning_rate: f64) -> Boost {
    Boost { method, trees, max_splits: 1, learning_rate }
}

fn errors(rounds: &[BoostRound]) -> Vec<f64> {
    rounds.iter().map(|round| round.error).collect()
}

fn alphas(rounds: &[BoostRound]) -> Vec<f64> {
    rounds.iter().map(|round| round.tree.shares(0)[0].abs()).collect()
}

// The iris figures are MATLAB's, as GNU Octave's statistics package lists them.

#[test]
fn m1_matches_matlab_on_two_irises() {
    let train = table("iris").train(50..150);
    let rounds = adaptive::adaboost_m1(&stumps(BoostMethod::Adaboost, 5, 1.0), &train);
    assert_close(&errors(&rounds), &[0.06, 0.120567, 0.145932, 0.248108, 0.369028], 1e-6);
    assert_close(&alphas(&rounds), &[1.375768, 0.993534, 0.883434, 0.554364, 0.268194], 1e-6);
    let rounds = adaptive::adaboost_m1(&stumps(BoostMethod::Adaboost, 4, 0.5), &train);
    assert_close(&alphas(&rounds), &[0.687884, 0.595451, 0.406803, 0.320538], 1e-6);
}

#[test]
fn m2_matches_matlab_on_iris() {
    let rounds = adaptive::adaboost_m2(&stumps(BoostMethod::Adaboost, 4, 1.0), &table("iris").train(0..150));
    assert_close(&errors(&rounds), &[0.25, 0.270139, 0.270568, 0.286254], 1e-6);
}

#[test]
fn rusboost_matches_matlab_on_iris() {
    let train = table("iris").train((0..10).chain(50..130));
    let rounds = adaptive::rusboost(&stumps(BoostMethod::Rusboost, 4, 1.0), &train, &[10, 50, 30]);
    assert_close(&errors(&rounds), &[0.195373, 0.273203, 0.342324, 0.391680], 1e-6);
}

#[test]
fn gentleboost_and_logitboost_match_matlab_on_two_irises() {
    let train = table("iris").train(50..150);
    let errors = |method| errors(&stumps(method, 3, 1.0).boost(&train)[0]);
    assert_close(&errors(BoostMethod::Gentleboost), &[0.220612, 0.327133, 0.606926], 1e-6);
    assert_close(&errors(BoostMethod::Logitboost), &[0.882448, 0.883091, 1.164565], 1e-6);
}

#[test]
fn m1_has_scikit_learns_errors() {
    let rounds = adaptive::adaboost_m1(&stumps(BoostMethod::Adaboost, 30, 0.1), &table("wdbc").train(0..569));
    assert_close(&errors(&rounds), &reference("adaboost_errors"), 1e-9);
}

#[test]
fn a_perfect_first_tree_is_kept() {
    let train = table("iris").train(0..100);
    for method in [BoostMethod::Adaboost, BoostMethod::Rusboost] {
        let fit = Boost { method, ..Boost::default() }.fit(&train).unwrap();
        assert_eq!((fit.ensembles[0].len(), accuracy(&fit.scores(&train.inputs), &train.labels)), (1, 1.0));
    }
}

#[test]
fn every_method_learns_three_classes() {
    let (train, test, truth) = table("wine").halves();
    for method in
        [BoostMethod::Adaboost, BoostMethod::Rusboost, BoostMethod::Gentleboost, BoostMethod::Logitboost]
    {
        let scores = Boost { method, ..Boost::default() }.fit(&train).unwrap().scores(&test);
        assert!(accuracy(&scores, &truth) > 0.85, "{method:?}");
    }
}

#[test]
fn rusboost_grows_its_trees_on_equal_classes() {
    let fit = stumps(BoostMethod::Rusboost, 5, 0.1).fit(&table("iris").train(40..150)).unwrap();
    assert_eq!(fit.ensembles[0].len(), 5);
    for tree in &fit.ensembles[0] {
        assert_eq!((tree.nodes()[0].rows, tree.shares(0)[0]), (30, tree.shares(0)[2]));
    }
}

#[test]
fn class_weights_decide_between_rows_that_look_alike() {
    let mut train = TrainingSet::new(Matrix::zeros(12, 1), [0, 0, 1].repeat(4), Seed::new(1));
    train.class_weights = vec![0.3, 2.4];
    for method in [BoostMethod::Adaboost, BoostMethod::Gentleboost, BoostMethod::Logitboost] {
        let scores = Boost { method, ..Boost::default() }.fit(&train).unwrap().scores(&train.inputs);
        assert!(scores.row(0)[1] > scores.row(0)[0], "{method:?}");
    }
}

#[test]
fn long_and_bold_boosting_stays_finite() {
    for (preset, classes) in
        Boost::presets().into_iter().flat_map(|preset| [(preset.clone(), 2), (preset, 3)])
    {
        let train = tied(4, 60, 4, classes);
        let fit = Boost { trees: 500, learning_rate: 1.0, ..preset.settings }.fit(&train).unwrap();
        assert!(fit.scores(&train.inputs).values().iter().all(|score| score.is_finite()), "{}", preset.name);
    }
}

#[test]
fn models_that_share_trees_score_as_they_would_alone_on_any_cpu() {
    let (train, test) = (tied(1, 120, 5, 3), tied(2, 30, 5, 3).inputs);
    let sized = |trees| Boost::presets().into_iter().map(move |preset| Boost { trees, ..preset.settings });
    let models: Vec<Boost> = sized(6).chain(sized(2)).collect();
    let together =
        || Boost::fit_and_score(&models.iter().collect::<Vec<_>>(), &train, &test, &Cache::default());
    let alone: Vec<_> =
        models.iter().map(|model| Ok(LearnerScores::of(&model.fit(&train).unwrap(), &test))).collect();
    assert_eq!(together(), alone);
    assert_same_at_every_level(together);
}
