//! The laws that every model keeps, whatever its family.

use learn::preprocess::{CategoryCoding, ClassWeights, FeatureRanking, Impute, Preprocess};
use learn::{
    Cache, Dataset, Features, LearnerModel, LearnerSettings, Matrix, Model, Prediction, Preset, Seed,
    Sequences, Trained, catalogue,
};
use rand::RngExt;

const MEMORY: usize = 1 << 30;

fn presets() -> Vec<Preset<LearnerSettings>> {
    catalogue::presets()
}

fn dataset(x: Matrix, labels: Vec<u32>) -> Dataset {
    let classes = (0..=*labels.iter().max().unwrap()).map(|class| class.to_string()).collect();
    // Each row's sequence is its first cells, one for each step.
    let steps = x.take_columns(&(0..x.columns().min(3)).collect::<Vec<_>>());
    let sequences = Sequences::new(
        Matrix::new(steps.values().len(), 1, steps.values().to_vec()),
        vec![steps.columns(); x.rows()],
    );
    Dataset {
        features: Features { sequences: Some(sequences), ..x.into() },
        labels,
        classes,
        ..Dataset::default()
    }
}

/// Three numbers that follow the class, one of them full of ties and one with gaps; a constant; a category.
fn mixed(rows: usize, classes: u32, seed: u64) -> Dataset {
    let mut rng = Seed::new(seed).rng();
    let labels: Vec<u32> = (0..rows as u32).map(|row| row % classes).collect();
    let x = Matrix::from_fn(rows, 5, |i, j| {
        let signal = f64::from(labels[i] == j as u32 % classes) * 2.0 + rng.random::<f64>();
        match j {
            0 => signal.round(),
            1 if rng.random_bool(0.05) => f64::NAN,
            1 | 2 => signal,
            3 => 7.0,
            _ => f64::from(if rng.random_bool(0.8) { labels[i] } else { rng.random_range(0..5) }),
        }
    });
    let mut data = dataset(x, labels);
    data.features.categorical[4] = true;
    data
}

fn first(rows: u32) -> Vec<u32> {
    (0..rows).collect()
}

fn fit(model: &Model, data: &Dataset, rows: u32) -> Trained {
    model.fit(data, &first(rows), Seed::new(1), MEMORY).unwrap_or_else(|error| panic!("{model:?}: {error}"))
}

fn from_row(data: &Dataset, start: u32) -> Features {
    data.features.take_rows(&(start..data.labels.len() as u32).collect::<Vec<_>>())
}

fn predict(settings: &LearnerSettings, data: &Dataset, train_rows: u32) -> Prediction {
    let trained = fit(&settings.clone().into(), data, train_rows);
    trained.predict(from_row(data, train_rows)).unwrap_or_else(|error| panic!("{settings:?}: {error}"))
}

fn saved(trained: &Trained) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(trained, &mut bytes).unwrap();
    bytes
}

#[test]
fn every_set_names_models_that_exist_and_are_valid() {
    assert_eq!(catalogue::choose("classic").len(), 25);
    assert_eq!(catalogue::choose("default").len(), catalogue::DEFAULT.len());
    for preset in presets() {
        assert_eq!(preset.settings.check(), Ok(()), "{}", preset.name);
        assert_eq!(catalogue::choose(preset.name), [preset]);
    }
}

#[test]
fn every_model_learns_classes_that_lie_apart() {
    for classes in [2, 3] {
        let data = mixed(420, classes, 1);
        for preset in presets().into_iter().filter(|preset| preset.name != "majority") {
            let Prediction { scores, predicted, .. } = predict(&preset.settings, &data, 330);
            let right = predicted.iter().zip(&data.labels[330..]).filter(|(a, b)| a == b).count();
            assert!(right >= 75, "{} has {right} of 90 right with {classes} classes", preset.name);
            let is_distribution =
                |row: &[f64]| row.iter().all(|&p| p >= 0.0) && (row.iter().sum::<f64>() - 1.0).abs() < 1e-5;
            assert!(
                !preset.settings.gives_probabilities() || scores.iter_rows().all(is_distribution),
                "{}",
                preset.name
            );
        }
    }
}

#[test]
fn held_out_rows_cannot_alter_a_fit() {
    let data = mixed(90, 3, 2);
    let mut scrambled = data.clone();
    let mut rng = Seed::new(3).rng();
    for row in 60..90 {
        scrambled.labels[row] = rng.random_range(0..3);
        let cells = scrambled.features.values.row_mut(row);
        cells
            .fill_with(|| if rng.random_bool(0.2) { f64::NAN } else { f64::from(rng.random_range(0..1000)) });
    }
    scrambled.features.sequences = dataset(scrambled.features.values.clone(), vec![0]).features.sequences;
    let plain = Preprocess::default;
    let steps = [
        Preprocess { impute: Impute::Mode, coding: CategoryCoding::Integer, ..plain() },
        Preprocess { impute: Impute::Knn, class_weights: Some(ClassWeights::Balanced), ..plain() },
        Preprocess { reduce: Some(0.5), noise: Some(0.2), ..plain() },
        Preprocess { standardise: true, pca: Some(0.9), ..plain() },
    ];
    let rankings = [
        FeatureRanking::Anova,
        FeatureRanking::ChiSquare,
        FeatureRanking::KruskalWallis,
        FeatureRanking::Mrmr,
        FeatureRanking::Relieff,
    ];
    let steps =
        steps.into_iter().chain(rankings.map(|ranking| Preprocess { top: Some(2), ranking, ..plain() }));
    let with_steps = steps.map(|preprocess| {
        Model::from(LearnerModel { settings: catalogue::preset("logistic").unwrap().settings, preprocess })
    });
    for model in presets().into_iter().map(|preset| preset.settings.into()).chain(with_steps) {
        assert!(saved(&fit(&model, &data, 60)) == saved(&fit(&model, &scrambled, 60)), "{model:?}");
    }
}

#[test]
fn a_saved_model_scores_each_row_as_before_and_alone_as_in_a_batch() {
    let data = mixed(130, 3, 4);
    for preset in presets() {
        let trained = fit(&preset.settings.into(), &data, 60);
        let batch = trained.predict(from_row(&data, 60)).unwrap().scores;
        let loaded: Trained = ciborium::from_reader(&saved(&trained)[..]).unwrap();
        assert_eq!(loaded.predict(from_row(&data, 60)).unwrap().scores, batch, "{}", preset.name);
        for row in [0, 37, 69] {
            let alone = loaded.predict(data.features.take_rows(&[60 + row])).unwrap().scores;
            assert_eq!(alone.row(0), batch.row(row as usize), "{}", preset.name);
        }
    }
}

#[test]
fn sharing_work_and_threads_and_memory_never_change_a_score() {
    let presets = presets();
    let all: Vec<_> = presets.iter().map(|preset| &preset.settings).collect();
    // Prepared for the one model that reads sequences, the rows serve the others too.
    let reader = LearnerModel::from(catalogue::preset("lstm").unwrap().settings);
    for classes in [2, 3] {
        let data = mixed(360, classes, 5);
        let together = |threads, memory| {
            let prepared = reader.prepare(&data, &first(300), Seed::new(1), memory).unwrap();
            let test = prepared.preprocessor.apply(from_row(&data, 300));
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| prepared.fit_and_predict(&all, &test, &Cache::default()))
        };
        for ((preset, roomy), cramped) in presets.iter().zip(together(1, MEMORY)).zip(together(3, 1 << 14)) {
            assert!(roomy == cramped, "{} depends on threads or memory", preset.name);
            assert!(
                roomy == Ok(predict(&preset.settings, &data, 300)),
                "{} depends on its company",
                preset.name
            );
        }
    }
}

#[test]
fn awkward_tables_get_an_answer() {
    let mut rng = Seed::new(6).rng();
    let alternating = |rows: u32| (0..rows).map(|row| row % 2).collect::<Vec<_>>();
    let mut outlier = mixed(40, 2, 7);
    outlier.features.values.row_mut(39)[2] = 1e30;
    let tables = [
        ("constant columns", dataset(Matrix::zeros(24, 3), alternating(24))),
        ("one column", dataset(Matrix::from_fn(24, 1, |i, _| i as f64), alternating(24))),
        ("more columns than rows", dataset(Matrix::from_fn(14, 40, |_, _| rng.random()), alternating(14))),
        ("two training rows", dataset(Matrix::from_fn(6, 2, |_, _| rng.random()), alternating(6))),
        (
            "a class of one row, and one of none",
            dataset(Matrix::from_fn(20, 2, |_, _| rng.random()), [vec![3], alternating(19)].concat()),
        ),
        ("one class", dataset(Matrix::from_fn(12, 2, |_, _| rng.random()), [vec![0; 11], vec![1]].concat())),
        ("no values", dataset(Matrix::from_fn(12, 2, |_, _| f64::NAN), alternating(12))),
        ("a wild test row", outlier),
    ];
    for (name, data) in tables {
        for preset in presets() {
            let scores = predict(&preset.settings, &data, data.labels.len() as u32 - 4).scores;
            assert_eq!(
                (scores.rows(), scores.columns()),
                (4, data.classes.len()),
                "{} on {name}",
                preset.name
            );
        }
    }
}

#[test]
fn a_costly_mistake_or_a_heavy_class_draws_predictions_to_that_class() {
    let mut rng = Seed::new(8).rng();
    let labels: Vec<u32> = (0..600).map(|row| u32::from(row % 4 == 0)).collect();
    let data =
        dataset(Matrix::from_fn(600, 2, |i, _| rng.random::<f64>() + 0.2 * f64::from(labels[i])), labels);
    let costs = [("1".into(), [("0".into(), 8.0)].into())].into();
    let weights = Some(ClassWeights::Given([("1".into(), 8.0)].into()));
    let leanings = [
        Preprocess { costs, ..Preprocess::default() },
        Preprocess { class_weights: weights, ..Preprocess::default() },
    ];
    for name in [
        "tree-coarse",
        "discriminant-linear",
        "logistic",
        "bayes-gaussian",
        "svm-linear",
        "knn-medium",
        "boosted-trees",
    ] {
        let positives = |preprocess: &Preprocess| {
            let model = Model::from(LearnerModel {
                settings: catalogue::preset(name).unwrap().settings,
                preprocess: preprocess.clone(),
            });
            fit(&model, &data, 400).predict(from_row(&data, 400)).unwrap().predicted.iter().sum::<u32>()
        };
        let plain = positives(&Preprocess::default());
        assert!(leanings.iter().all(|leaning| positives(leaning) > plain + 30), "{name}");
    }
}

#[test]
fn an_lstm_learns_from_sequences_alone_and_other_models_from_their_summaries() {
    let mut data = mixed(300, 3, 9);
    data.features.summaries = (0..5).collect();
    for (name, columns) in [("lstm", 0), ("logistic", 9)] {
        let trained = fit(&catalogue::preset(name).unwrap().settings.into(), &data, 240);
        let predicted = trained.predict(from_row(&data, 240)).unwrap().predicted;
        assert_eq!(trained.learners()[0].preprocessor.meanings().len(), columns);
        assert!(predicted.iter().zip(&data.labels[240..]).filter(|(a, b)| a == b).count() >= 50, "{name}");
    }
}
