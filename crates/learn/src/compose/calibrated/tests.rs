use rand::RngExt;

use super::{CalibratedModel, DecisionRule};
use crate::compose::Threshold;
use crate::preprocess::{ClassWeights, Preprocess};
use crate::{Dataset, Matrix, Model, Prediction, Seed, Shape, Trained, catalogue, default_set};

const MEMORY: usize = 1 << 28;
const SHAPE: Shape = Shape { rows: 300, columns: 4, classes: 2 };

/// Four normal-like columns. The second class has the log-odds `signal`·(x₀ + x₁) − 2.
fn table(rows: usize, signal: f64, seed: u64) -> Dataset {
    let mut rng = Seed::new(seed).rng();
    let x = Matrix::from_fn(rows, 4, |_, _| (0..3).map(|_| rng.random_range(-1.0..1.0)).sum());
    let risk = |row: &[f64]| 1.0 / (1.0 + libm::exp(2.0 - signal * (row[0] + row[1])));
    let labels = x.iter_rows().map(|row| u32::from(rng.random_bool(risk(row)))).collect();
    let classes = vec!["no".into(), "yes".into()];
    Dataset { features: x.into(), labels, classes, positive: Some(1), ..Dataset::default() }
}

fn ensemble(preprocess: &Preprocess) -> CalibratedModel {
    CalibratedModel { members: default_set::members(preprocess, SHAPE), rule: DecisionRule::LeastCost }
}

fn preset(name: &str) -> Model {
    catalogue::preset(name).unwrap().settings.into()
}

fn fit(model: &Model, data: &Dataset, rows: u32) -> Trained {
    model.fit(data, &Vec::from_iter(0..rows), Seed::new(1), MEMORY).unwrap()
}

fn predict(model: CalibratedModel, train: &Dataset, test: &Dataset) -> Prediction {
    fit(&Model::Calibrated(model), train, train.labels.len() as u32).predict(test.features.clone()).unwrap()
}

fn log_loss(prediction: &Prediction, truth: &[u32]) -> f64 {
    let rows = prediction.scores.iter_rows().zip(truth);
    rows.map(|(row, &class)| -libm::log(row[class as usize])).sum::<f64>() / truth.len() as f64
}

#[test]
fn company_threads_and_memory_never_change_a_model_and_it_is_saved_whole() {
    let (data, whole) = (table(150, 1.5, 1), ensemble(&Preprocess::default()));
    let alone = |member| CalibratedModel { members: vec![member], ..whole.clone() };
    let models: Vec<_> = whole.members.iter().cloned().map(alone).chain([whole.clone()]).collect();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let together = pool.install(|| {
        CalibratedModel::fit_together(
            &Vec::from_iter(&models),
            &data,
            &Vec::from_iter(0..150),
            Seed::new(1),
            0,
        )
    });
    for (model, together) in models.into_iter().zip(together) {
        let alone = fit(&Model::Calibrated(model), &data, 150);
        let mut bytes = Vec::new();
        ciborium::into_writer(&Trained::Calibrated(together.unwrap().trained), &mut bytes).unwrap();
        assert!(alone == ciborium::from_reader(&bytes[..]).unwrap());
    }
}

#[test]
fn held_out_rows_cannot_alter_an_ensemble() {
    let (data, mut scrambled) = (table(150, 1.5, 2), table(150, 1.5, 2));
    for row in 100..150 {
        scrambled.labels[row] = 1;
        scrambled.features.values.row_mut(row).fill(50.0);
    }
    let model = Model::Calibrated(ensemble(&Preprocess::default()));
    assert!(fit(&model, &data, 100) == fit(&model, &scrambled, 100));
}

#[test]
fn on_noise_the_ensemble_says_about_the_class_shares() {
    let test = table(2000, 0.0, 0);
    let share = f64::from(test.labels.iter().sum::<u32>()) / 2000.0;
    let entropy = -share * libm::log(share) - (1.0 - share) * libm::log(1.0 - share);
    let loss = |seed| {
        log_loss(&predict(ensemble(&Preprocess::default()), &table(300, 0.0, seed), &test), &test.labels)
    };
    let mean_loss = (1..=6).map(loss).sum::<f64>() / 6.0;
    assert!((entropy - 0.002..entropy + 0.025).contains(&mean_loss), "{mean_loss} against {entropy}");
}

#[test]
fn a_named_preset_keeps_its_classes_and_never_says_zero_or_one() {
    let (train, test) = (table(200, 3.0, 3), table(500, 3.0, 4));
    for name in ["tree-fine", "knn-fine", "svm-cubic", "bayes-gaussian", "bagged-trees"] {
        let plain = fit(&preset(name), &train, 200).predict(test.features.clone()).unwrap();
        let calibrated =
            predict(CalibratedModel::of(&preset(name), name, DecisionRule::OfLearner), &train, &test);
        assert_eq!(calibrated.predicted, plain.predicted, "{name}");
        assert!(calibrated.scores.values().iter().all(|p| (1e-5..1.0 - 1e-5).contains(p)), "{name}");
        assert!(log_loss(&calibrated, &test.labels) < 0.55, "{name}");
    }
}

#[test]
fn balancing_moves_the_decision_and_not_the_risk() {
    let (train, test) = (table(300, 1.0, 5), table(500, 1.0, 6));
    let balanced = Preprocess { class_weights: Some(ClassWeights::Balanced), ..Preprocess::default() };
    let [plain, balanced] = [Preprocess::default(), balanced].map(|it| predict(ensemble(&it), &train, &test));
    assert_eq!(plain.scores, balanced.scores);
    let share = f64::from(train.labels.iter().sum::<u32>()) / 300.0;
    assert_eq!(balanced.predicted, plain.scores.column(1).map(|p| u32::from(p > share)).collect::<Vec<_>>());
}

#[test]
fn a_target_sensitivity_is_met_on_fresh_rows_on_average() {
    let test = table(4000, 1.0, 0);
    let rule = DecisionRule::Threshold(Threshold::Sensitivity(0.9));
    for name in ["logistic", "extra-trees"] {
        let sensitivity = |seed| {
            let found =
                predict(CalibratedModel::of(&preset(name), name, rule), &table(400, 1.0, seed), &test)
                    .predicted;
            let hits: u32 = found.iter().zip(&test.labels).map(|(found, truth)| found & truth).sum();
            f64::from(hits) / f64::from(test.labels.iter().sum::<u32>())
        };
        let mean = (1..=30).map(sensitivity).sum::<f64>() / 30.0;
        assert!((0.88..0.94).contains(&mean), "{name}: {mean}");
    }
}

#[test]
fn rows_that_cannot_be_divided_still_get_an_ensemble() {
    let mut data = table(60, 3.0, 7);
    data.resampling.groups = Some(vec![0; 60]);
    let prediction = predict(ensemble(&Preprocess::default()), &data, &data);
    assert!(log_loss(&prediction, &data.labels) < 0.5);
}
