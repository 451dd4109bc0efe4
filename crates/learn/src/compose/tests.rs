use std::collections::BTreeSet;
use std::sync::Mutex;

use numeric::Matrix;
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;
use stats::ordered_folds::TrainTest;

use super::tune::{TunedModel, Tuning};
use super::*;
use crate::preprocess::Preprocess;
use crate::testing::tied;
use crate::{Dataset, Resampling, Result, RowOrder, Seed, catalogue};

const MEMORY: usize = 1 << 24;

fn learner(preset: &str) -> LearnerModel {
    catalogue::preset(preset).unwrap().settings.into()
}

fn dataset(x: Matrix, labels: Vec<u32>, resampling: Resampling) -> Dataset {
    let classes = ["a", "b", "c"].map(String::from).into();
    Dataset { features: x.into(), labels, classes, positive: None, resampling }
}

fn tied_dataset(rows: usize, resampling: Resampling) -> Dataset {
    let train = tied(1, rows, 5, 3);
    dataset(train.inputs.dense, train.labels, resampling)
}

#[test]
fn out_of_fold_predictions_are_those_of_each_model_fitted_alone_on_each_fold() {
    let top_two = LearnerModel {
        preprocess: Preprocess { top: Some(2), ..Preprocess::default() },
        ..learner("knn-medium")
    };
    let tuning = Tuning { steps: Some(3), folds: 2, ..Tuning::default() };
    let models: [Model; 5] = [
        learner("tree-fine").into(),
        top_two.into(),
        Model::Tuned(TunedModel { learner: learner("knn-medium"), tuning }),
        learner("tree-coarse").into(),
        learner("svm-linear").into(),
    ];
    let orders = [
        RowOrder::Random,
        RowOrder::Time { times: (0..150).map(|row| f64::from(row / 2)).collect() },
        RowOrder::Blocks { positions: (0..150).collect(), gap: 3 },
    ];
    let (rows, seed) = (Vec::from_iter(30..150), Seed::new(1));
    for order in orders {
        let data =
            tied_dataset(150, Resampling { groups: Some((0..150).map(|row| row / 3).collect()), order });
        let own = data.take_rows(&rows);
        let splits = own.resampling.folds(&own.labels, 4, seed.child("folds"));
        let mut cv = InnerCv::new(&data, &rows, 4, seed, MEMORY);
        assert!(
            cv.rows().iter().copied().eq(splits.iter().flat_map(|split| &split.test).map(|row| row + 30))
        );

        // The second call finds the work of the first.
        for _ in 0..2 {
            for (model, shared) in models.iter().zip(cv.predict(&models.each_ref())) {
                let mut alone: Vec<f64> = Vec::new();
                for (fold, split) in splits.iter().enumerate() {
                    let trained = model.fit(&own, &split.train, seed.nth(fold), MEMORY).unwrap();
                    alone.extend(
                        trained.predict(own.features.take_rows(&split.test)).unwrap().scores.values(),
                    );
                }
                assert!(shared.unwrap().scores.values() == alone, "{model:?}");
            }
        }
    }
}

#[test]
fn a_model_that_fails_gets_its_error_and_costs_the_others_nothing() {
    let data = tied_dataset(60, Resampling::default());
    let mut cv = InnerCv::new(&data, &Vec::from_iter(0..60), 3, Seed::new(1), MEMORY);
    let [lstm, tree] = cv.predict(&[&learner("lstm"), &learner("tree-coarse")]).try_into().unwrap();
    assert!(lstm.unwrap_err().to_string().contains("sequences"));
    assert_eq!(tree.unwrap().predicted.len(), 60);
}

#[test]
fn rows_that_cannot_be_divided_leave_a_tuned_model_with_its_own_settings() {
    let one_subject = Resampling { groups: Some(vec![0; 40]), ..Resampling::default() };
    let one_time = Resampling { groups: None, order: RowOrder::Time { times: vec![1.0; 40] } };
    let (model, rows) =
        (TunedModel { learner: learner("knn-medium"), tuning: Tuning::default() }, Vec::from_iter(0..40));
    for data in [one_subject, one_time].map(|resampling| tied_dataset(40, resampling)) {
        assert!(InnerCv::new(&data, &rows, 5, Seed::new(1), MEMORY).predict(&[&model.learner])[0].is_err());
        assert_eq!(model.search(&data, &rows, Seed::new(1), MEMORY).unwrap().model, model.learner);
    }
}

/// A model that notes which rows each level of resampling gives it. A row's one predictor is its number.
#[derive(Default)]
struct RowRecorder {
    splits: Mutex<Vec<TrainTest>>,
}

impl CrossValidate for RowRecorder {
    fn as_learner(&self) -> Option<&LearnerModel> {
        None
    }

    fn fit_and_predict(
        &self,
        data: &Dataset,
        split: &TrainTest,
        seed: Seed,
        memory: usize,
    ) -> Result<Prediction> {
        let numbered = |x: &Matrix, split: &TrainTest| {
            let numbers = |rows: &[u32]| rows.iter().map(|&row| x.row(row as usize)[0] as u32).collect();
            TrainTest { train: numbers(&split.train), test: numbers(&split.test) }
        };
        // What early stopping would hold out within this fold, after the rows have been shuffled and thinned.
        let preprocess = Preprocess { reduce: Some(0.8), ..Preprocess::default() };
        let model = LearnerModel { preprocess, ..learner("majority") };
        let train = model.prepare(data, &split.train, seed, memory)?.train;
        let validation = train.resampling.holdout(&train.labels, 0.2, seed);

        let mut splits = self.splits.lock().unwrap();
        splits.push(numbered(&data.features.values, split));
        splits.extend(validation.map(|validation| numbered(train.x(), &validation)));
        model.fit_and_predict(data, split, seed, memory)
    }
}

/// Returns every split that is made within all but the first five rows: the inner folds, and a hold-out
/// within each.
fn inner_splits(rows: usize, resampling: Resampling, seed: u64) -> Vec<TrainTest> {
    let labels = (0..rows as u32).map(|row| row % 3).collect();
    let data = dataset(Matrix::from_fn(rows, 1, |row, _| row as f64), labels, resampling);
    let recorder = RowRecorder::default();
    InnerCv::new(&data, &Vec::from_iter((5..rows as u32).rev()), 3, Seed::new(seed), MEMORY)
        .predict(&[&recorder]);
    recorder.splits.into_inner().unwrap()
}

fn values_of(values: &[u32], rows: &[u32]) -> BTreeSet<u32> {
    rows.iter().map(|&row| values[row as usize]).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_inner_split_respects_time_blocks_and_subjects(rows in vec((0..200u32, 0..40u32), 80..160), seed: u64) {
        let (ticks, groups): (Vec<u32>, Vec<u32>) = rows.into_iter().unzip();
        let by_time = RowOrder::Time { times: ticks.iter().copied().map(f64::from).collect() };
        let by_blocks = RowOrder::Blocks { positions: ticks.clone(), gap: 4 };
        for order in [RowOrder::Random, by_time, by_blocks] {
            let splits = inner_splits(ticks.len(), Resampling { groups: Some(groups.clone()), order: order.clone() }, seed);
            prop_assert_eq!(splits.len(), 6);
            for TrainTest { train, test } in splits {
                prop_assert!(train.iter().chain(&test).all(|&row| row >= 5));
                prop_assert!(values_of(&groups, &train).is_disjoint(&values_of(&groups, &test)));
                let (trained, tested) = (values_of(&ticks, &train), values_of(&ticks, &test));
                let (first, last) = (*tested.first().unwrap(), *tested.last().unwrap());
                match order {
                    RowOrder::Random => {}
                    RowOrder::Time { .. } => prop_assert!(trained.iter().all(|&tick| tick < first)),
                    RowOrder::Blocks { .. } => prop_assert!(trained.iter().all(|&tick| tick + 4 < first || tick > last + 4)),
                }
            }
        }
    }
}

/// The class is drawn anew for each run of ten rows, and the predictor is the time. So only a row's neighbours in time
/// give its class away.
#[test]
fn a_search_by_time_or_blocks_is_not_fooled_by_neighbouring_rows() {
    let mut rng = Seed::new(1).rng();
    let labels: Vec<u32> = (0..400).flat_map(|_| [rand::RngExt::random_range(&mut rng, 0..2); 10]).collect();
    let least_error = |order: RowOrder| {
        let data = dataset(
            Matrix::from_fn(4000, 1, |row, _| row as f64),
            labels.clone(),
            Resampling { groups: None, order },
        );
        let model = TunedModel {
            learner: learner("knn-fine"),
            tuning: Tuning { steps: Some(5), ..Tuning::default() },
        };
        let steps = model.search(&data, &Vec::from_iter(0..4000), Seed::new(1), MEMORY).unwrap().steps;
        steps.iter().filter_map(|step| step.error).reduce(f64::min).unwrap()
    };
    assert!(least_error(RowOrder::Random) < 0.2);
    assert!(least_error(RowOrder::Time { times: (0..4000).map(f64::from).collect() }) > 0.4);
    assert!(least_error(RowOrder::Blocks { positions: (0..4000).collect(), gap: 10 }) > 0.4);
}

#[test]
fn a_model_is_recorded_with_the_keys_of_format_1() {
    let tuned = Model::Tuned(TunedModel { learner: learner("logistic"), tuning: Tuning::default() });
    for (model, tune) in [(learner("logistic").into(), json!(null)), (tuned, json!(Tuning::default()))] {
        let settings = json!({"family": "logistic", "c": null, "standardise": true, "max_iterations": 1000});
        let record = json!({"settings": settings, "preprocess": Preprocess::default(), "tune": tune});
        assert_eq!(json!(model), record);
    }
}

#[test]
fn a_saved_model_without_its_fit_is_refused() {
    let data = tied_dataset(30, Resampling::default());
    let trained =
        Model::from(learner("tree-coarse")).fit(&data, &Vec::from_iter(0..30), Seed::new(1), MEMORY);
    let mut saved = json!(trained.unwrap());
    assert!(serde_json::from_value::<Trained>(saved.clone()).is_ok());
    saved.as_object_mut().unwrap().remove("fit");
    assert!(serde_json::from_value::<Trained>(saved).unwrap_err().to_string().contains("incomplete"));
}
