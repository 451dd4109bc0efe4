use std::collections::BTreeMap;

use linfa::prelude::{Dataset, Fit};
use rand::RngExt;

use super::kernel::WeightedPoint;
use super::*;
use crate::models::MulticlassCoding;
use crate::testing::assert_same_at_every_level;
use crate::testing::{table, tied};
use crate::{Cache, Inputs, Learner, Preset, TrainingSet};
use crate::{Classifier, Error, Seed};
use numeric::Matrix;
use rayon::prelude::*;

fn preset(name: &str) -> Svm {
    Svm::presets().into_iter().find(|preset| preset.name == name).unwrap().settings
}

fn scores(model: &Svm, train: &TrainingSet, test: &Inputs) -> Matrix {
    model.fit(train).unwrap().scores(test)
}

fn assert_close(ours: impl Iterator<Item = f64>, theirs: &[f64], tolerance: f64, case: &str) {
    let ours: Vec<f64> = ours.take(theirs.len()).collect();
    assert_eq!(ours.len(), theirs.len(), "{case}");
    for (ours, theirs) in ours.iter().zip(theirs) {
        assert!((ours - theirs).abs() < tolerance * (1.0 + theirs.abs()), "{case}: {ours} against {theirs}");
    }
}

/// Dense rows, so many columns wide that their dot products are kept.
fn wide() -> TrainingSet {
    let mut rng = Seed::new(1).rng();
    TrainingSet::new(
        Matrix::from_fn(90, 120, |_, _| rng.random()),
        (0..90).map(|row| row % 3).collect(),
        Seed::new(1),
    )
}

#[test]
fn margins_match_scikit_learn() {
    let answers: BTreeMap<String, Vec<f64>> =
        serde_json::from_str(include_str!("../../../tests/fixtures/svm.json")).unwrap();
    assert_eq!(answers.len(), 18);
    for (case, theirs) in answers {
        let (name, model) = case.split_once(' ').unwrap();
        let (mut train, test, _) = table(name).halves();
        let model = match model {
            "weighted" => {
                train.class_weights = [0.5, 2.0, 1.0][..train.classes].to_vec();
                Svm { c: 0.3, scale: KernelScale::Fixed(5.0), ..Svm::default() }
            }
            "one-vs-all" => Svm { coding: MulticlassCoding::OneVsAll, ..Svm::default() },
            name => preset(name),
        };
        let ours = scores(&model, &train, &test);
        match train.classes {
            2 => assert_close(ours.column(1), &theirs, 3e-3, &case),
            _ => assert_close(ours.values().iter().copied(), &theirs, 3e-3, &case),
        }
    }
}

#[test]
fn margins_match_linfa() {
    let (train, test, _) = table("wdbc").halves();
    let array =
        |x: &Matrix| ndarray::Array2::from_shape_vec((x.rows(), x.columns()), x.values().to_vec()).unwrap();
    let labels: ndarray::Array1<bool> = train.labels.iter().map(|&class| class == 1).collect();
    let settings = linfa_svm::Svm::<f64, bool>::params().pos_neg_weights(1.0, 1.0).gaussian_kernel(30.0);
    let oracle = settings.fit(&Dataset::new(array(train.standardised()), labels)).unwrap();
    let rows = array(&train.scaler().apply(&test.dense));
    let theirs: Vec<f64> = rows.outer_iter().map(|row| oracle.weighted_sum(&row) - oracle.rho).collect();
    assert_close(scores(&preset("svm-gaussian-medium"), &train, &test).column(1), &theirs, 3e-3, "linfa");
}

/// The plain twin of [`Classifier::scores`], in double precision.
fn plain_margin(fit: &SvmFit, z: &[f64]) -> f64 {
    let kernel = |x: &[f64]| {
        let sum =
            |term: fn(f64, f64) -> f64| fit.gamma * x.iter().zip(z).map(|(&x, &z)| term(x, z)).sum::<f64>();
        match fit.kernel {
            SvmKernel::Linear => sum(|x, z| x * z),
            SvmKernel::Polynomial => (1.0 + sum(|x, z| x * z)).powi(fit.degree as i32),
            SvmKernel::Gaussian => (-sum(|x, z| (x - z) * (x - z))).exp(),
        }
    };
    let machine = &fit.machines[0];
    machine.bias
        + machine
            .terms
            .iter()
            .map(|term| term.weight * kernel(fit.support.row(term.point as usize)))
            .sum::<f64>()
}

/// ‖w‖² / 2.
fn penalty(fit: &SvmFit) -> f64 {
    let machine = &fit.machines[0];
    let term = |&WeightedPoint { point: row, weight }: &WeightedPoint| {
        weight * (plain_margin(fit, fit.support.row(row as usize)) - machine.bias)
    };
    machine.terms.par_iter().map(term).collect::<Vec<_>>().iter().sum::<f64>() / 2.0
}

/// With C = 1, no fit's primal objective is below another's dual one. Where they meet, both are optimal.
fn assert_objectives_meet(primal: &SvmFit, dual: &SvmFit, train: &TrainingSet) {
    let margins = primal.scores(&train.inputs);
    let hinge =
        margins.iter_rows().zip(&train.labels).map(|(row, &class)| (1.0 - row[class as usize]).max(0.0));
    let upper = penalty(primal) + hinge.sum::<f64>();
    let weights = || dual.machines[0].terms.iter().map(|term| term.weight);
    let lower = weights().map(f64::abs).sum::<f64>() - penalty(dual);
    assert!(weights().sum::<f64>().abs() < 1e-9);
    assert!((upper / lower - 1.0).abs() < 2e-4, "{upper} against {lower}");
}

#[test]
fn problems_solved_in_parts_are_optimal() {
    let train = tied(1, 7_000, 5, 2);
    for name in ["svm-quadratic", "svm-gaussian-fine", "svm-rbf"] {
        let fit = preset(name).fit(&train).unwrap();
        let plain: Vec<f64> =
            fit.scaler.apply(train.x()).iter_rows().take(50).map(|z| plain_margin(&fit, z)).collect();
        assert_close(fit.scores(&train.inputs).column(1), &plain, 1e-3, name);
        assert_objectives_meet(&fit, &fit, &train);
    }
}

/// A polynomial of degree 1 poses the same problem, since the weights sum to zero, and keeps its dual
/// weights.
#[test]
fn explicit_linear_weights_are_optimal() {
    let train = tied(2, 3_000, 7, 2);
    let twin =
        Svm { kernel: SvmKernel::Polynomial, degree: 1, scale: KernelScale::Fixed(1.0), ..Svm::default() };
    assert_objectives_meet(&preset("svm-linear").fit(&train).unwrap(), &twin.fit(&train).unwrap(), &train);
}

#[test]
fn doubling_every_row_is_doubling_c() {
    let train = tied(3, 200, 5, 3);
    let twice: Vec<u32> = (0..200).chain(0..200).collect();
    let doubled = TrainingSet::new(train.x().take_rows(&twice), train.labels.repeat(2), train.seed);
    let model = |c| Svm {
        c,
        standardise: false,
        scale: KernelScale::Fixed(20.0),
        coding: MulticlassCoding::OneVsAll,
        ..Svm::default()
    };
    let theirs = scores(&model(2.0), &train, &train.inputs);
    assert_close(
        scores(&model(1.0), &doubled, &train.inputs).values().iter().copied(),
        theirs.values(),
        3e-3,
        "doubled",
    );
}

#[test]
fn close_rows_far_from_the_rest_keep_their_distance() {
    let x = Matrix::from_fn(
        40,
        2,
        |row, column| if column == 0 { 1e4 * (row / 20) as f64 } else { 0.3 * row as f64 },
    );
    let train = TrainingSet::new(x, (0..40).map(|row| row / 5 % 2).collect(), Seed::new(1));
    let fit =
        Svm { standardise: false, scale: KernelScale::Fixed(1.0), ..Svm::default() }.fit(&train).unwrap();
    let plain: Vec<f64> = fit.scaler.apply(train.x()).iter_rows().map(|z| plain_margin(&fit, z)).collect();
    assert_close(fit.scores(&train.inputs).column(1), &plain, 1e-5, "far out");
}

#[test]
fn memory_never_changes_a_fit() {
    for mut train in [wide(), tied(4, 1_200, 5, 2)] {
        for Preset { name, settings, .. } in Svm::presets() {
            let [ample, scant] = [1 << 30, 0].map(|memory| {
                train.memory = memory;
                settings.fit(&train)
            });
            assert!(ample == scant, "{name}");
        }
    }
}

#[test]
fn scores_are_the_same_at_every_level_and_thread_count() {
    let presets = Svm::presets();
    let models: Vec<&Svm> = presets.iter().map(|preset| &preset.settings).collect();
    for train in [wide(), tied(5, 300, 5, 3)] {
        assert_same_at_every_level(|| Svm::fit_and_score(&models, &train, &train.inputs, &Cache::default()));
    }
    let large = tied(6, 4_000, 5, 2);
    assert_same_at_every_level(|| {
        [preset("svm-linear").fit(&large), preset("svm-gaussian-coarse").fit(&large)]
    });
}

#[test]
fn a_row_scores_the_same_alone_and_in_company() {
    let (train, test, _) = table("wine").halves();
    let presets = Svm::presets();
    let models: Vec<&Svm> = presets.iter().map(|preset| &preset.settings).collect();
    for (model, shared) in models.iter().zip(Svm::fit_and_score(&models, &train, &test, &Cache::default())) {
        assert_eq!(scores(model, &train, &test.take_rows(&[70])).row(0), shared.unwrap().scores.row(70));
    }
}

#[test]
fn the_iteration_limit_is_reported() {
    let train = tied(7, 300, 5, 2);
    assert_eq!(Svm::default().fit(&train).unwrap().unconverged(), None);
    let stopped = Svm { max_iterations: Some(5), ..Svm::default() }.fit(&train).unwrap();
    assert!(stopped.unconverged().unwrap().contains("KKT gap"));
}

/// scikit-learn's LIBSVM takes 78,464 steps on these rows.
#[test]
fn extrapolation_cuts_a_long_zigzag_short() {
    let train = table("wdbc").train(0..569);
    let model = Svm { c: 100.0, max_iterations: Some(25_000), ..preset("svm-linear") };
    assert_eq!(model.fit(&train).unwrap().unconverged(), None);
}

/// Far from the centre, the kernel of nearly equal rows is 1 but for rounding.
#[test]
fn nearly_equal_rows_do_not_stall_the_solver() {
    for seed in 0..20 {
        let mut rng = Seed::new(seed).rng();
        let sites = Matrix::from_fn(50, 30, |_, _| rng.random_range(-1.0..1.0));
        let x = Matrix::from_fn(300, 30, |row, j| sites.row(row % 50)[j] + 1e-4 * rng.random::<f64>());
        let train = TrainingSet::new(x, (0..300).map(|_| rng.random_range(0..2)).collect(), Seed::new(1));
        let model = Svm { max_iterations: Some(20_000), ..preset("svm-gaussian-fine") };
        assert_eq!(model.fit(&train).unwrap().unconverged(), None, "seed {seed}");
    }
}

#[test]
fn overflow_is_refused_in_training_and_survived_in_scoring() {
    let train = tied(8, 100, 5, 2);
    let steep =
        Svm { degree: 10, standardise: false, scale: KernelScale::Fixed(1e-3), ..preset("svm-cubic") };
    assert!(matches!(steep.fit(&train), Err(Error::Unfit(_))));
    let distant = Matrix::from_rows(&[[1e300, -1e300, 1e20, 0.0, 1e13]]).into();
    for Preset { name, settings, .. } in Svm::presets() {
        assert!(scores(&settings, &train, &distant).values().iter().all(|score| score.is_finite()), "{name}");
    }
}

#[test]
fn rows_that_are_all_alike_go_to_the_larger_class() {
    let train = TrainingSet::new(Matrix::zeros(5, 2), vec![0, 1, 1, 0, 1], Seed::new(1));
    for Preset { name, settings, .. } in Svm::presets() {
        assert!(scores(&settings, &train, &train.inputs).column(1).all(|margin| margin > 0.0), "{name}");
    }
}

#[test]
fn a_scale_is_a_number_or_a_rule() {
    let read = |text| serde_json::from_str::<Svm>(text).map(|model| model.scale);
    assert_eq!(read(r#"{"scale": 2}"#).unwrap(), KernelScale::Fixed(2.0));
    assert_eq!(read(r#"{"scale": "fine"}"#).unwrap(), KernelScale::Rule(ScaleRule::Fine));
    assert!(read(r#"{"scale": "wide"}"#).unwrap_err().to_string().contains("coarse"));
    assert!(Svm { scale: KernelScale::Fixed(0.0), ..Svm::default() }.check().is_err());
}
