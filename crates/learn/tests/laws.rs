//! The laws that every model keeps, whatever its family. Rankers keep them too, on tables with two classes.

use learn::models::ranking::ByColumn;
use learn::preprocess::{CategoryCoding, ClassWeights, FeatureRanking, Impute, Preprocess};
use learn::{
    Cache, Dataset, FamilyRole, Features, LearnerModel, LearnerSettings, Matrix, Model, Prediction, Preset,
    Seed, Sequences, Shape, Trained, catalogue,
};
use rand::RngExt;

const MEMORY: usize = 1 << 30;

/// Lists the models that take so many classes. The ranker by a column has no preset of its own, and here
/// reads the second column, which in these tables rises with the second class.
fn presets(classes: usize) -> Vec<Preset<LearnerSettings>> {
    let mut presets = LearnerSettings::presets();
    let settings = LearnerSettings::Column(ByColumn { column: 1 });
    presets.push(Preset { name: "column", description: "", matlab: None, complexity: 1, settings });
    presets.retain(|preset| classes == 2 || !preset.settings.facts().role.is_ranker());
    presets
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

/// Makes a table of three numbers that follow the class, one of them full of ties and one with missing
/// values; a constant; and a category.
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
    assert_eq!(catalogue::choose("default").len(), learn::default_set::MODELS.len());
    for preset in presets(2) {
        assert_eq!(preset.settings.check(), Ok(()), "{}", preset.name);
    }
    for preset in catalogue::presets() {
        assert_eq!(catalogue::choose(preset.name), [preset]);
    }
}

/// The schema lists the families, so one that has no preset cannot escape the laws unnoticed.
#[test]
fn the_laws_reach_every_family() {
    let schema = schemars::schema_for!(LearnerSettings).to_value();
    let families =
        schema["oneOf"].as_array().unwrap().iter().map(|form| &form["properties"]["family"]["const"]);
    let mut reached: Vec<_> = presets(2).iter().map(|preset| preset.settings.family()).collect();
    reached.sort_unstable();
    reached.dedup();
    let mut families: Vec<_> = families.map(|name| name.as_str().unwrap()).collect();
    families.sort_unstable();
    assert_eq!(reached, families);
}

#[test]
fn every_model_learns_classes_that_lie_apart() {
    for classes in [2, 3] {
        let data = mixed(420, classes, 1);
        let learners = presets(classes as usize)
            .into_iter()
            .filter(|preset| preset.settings.facts().role != FamilyRole::Baseline);
        for preset in learners {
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
    [2, 3].into_iter().for_each(assert_held_out_rows_alter_no_fit);
}

fn assert_held_out_rows_alter_no_fit(classes: u32) {
    let data = mixed(90, classes, 2);
    let mut scrambled = data.clone();
    let mut rng = Seed::new(3).rng();
    for row in 60..90 {
        scrambled.labels[row] = rng.random_range(0..classes);
        let cells = scrambled.features.values.row_mut(row);
        cells
            .fill_with(|| if rng.random_bool(0.2) { f64::NAN } else { f64::from(rng.random_range(0..1000)) });
    }
    // A value this large would have its column rescaled, if the fit saw it.
    scrambled.features.values.row_mut(89)[2] = 1e200;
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
    for model in presets(classes as usize).into_iter().map(|preset| preset.settings.into()).chain(with_steps)
    {
        assert!(saved(&fit(&model, &data, 60)) == saved(&fit(&model, &scrambled, 60)), "{model:?}");
    }
}

#[test]
fn a_saved_model_scores_each_row_as_before_and_alone_as_in_a_batch() {
    let tables = [mixed(130, 2, 4), mixed(130, 3, 4)];
    for (data, preset) in tables
        .iter()
        .flat_map(|data| presets(data.classes.len()).into_iter().map(move |preset| (data, preset)))
    {
        let trained = fit(&preset.settings.into(), data, 60);
        let batch = trained.predict(from_row(data, 60)).unwrap().scores;
        let loaded: Trained = ciborium::from_reader(&saved(&trained)[..]).unwrap();
        assert_eq!(loaded.predict(from_row(data, 60)).unwrap().scores, batch, "{}", preset.name);
        for row in [0, 37, 69] {
            let alone = loaded.predict(data.features.take_rows(&[60 + row])).unwrap().scores;
            assert_eq!(alone.row(0), batch.row(row as usize), "{}", preset.name);
        }
    }
}

#[test]
fn sharing_work_and_threads_and_memory_never_change_a_score() {
    // Prepared for the one model that reads sequences, the rows serve the others too.
    let reader = LearnerModel::from(catalogue::preset("lstm").unwrap().settings);
    for classes in [2, 3] {
        let data = mixed(360, classes, 5);
        let presets = presets(classes as usize);
        let all: Vec<_> = presets.iter().map(|preset| &preset.settings).collect();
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
        ("an extreme test row", outlier),
    ];
    for (name, data) in tables {
        let has_second_column = data.features.values.columns() > 1;
        for preset in presets(data.classes.len())
            .into_iter()
            .filter(|preset| has_second_column || preset.name != "column")
        {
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

/// The rows repeat with both classes, as those of a table of categories do, so that even a full tree has mixed leaves
/// for the weights to act on.
#[test]
fn a_costly_mistake_or_a_heavy_class_draws_predictions_to_that_class() {
    let mut rng = Seed::new(8).rng();
    let labels: Vec<u32> = (0..600).map(|row| u32::from(row % 4 == 0)).collect();
    let x = Matrix::from_fn(600, 2, |i, _| (4.0 * rng.random::<f64>() + 0.5 * f64::from(labels[i])).floor());
    let data = dataset(x, labels);
    let costs =
        Preprocess { costs: [("1".into(), [("0".into(), 8.0)].into())].into(), ..Preprocess::default() };
    let weights = Preprocess {
        class_weights: Some(ClassWeights::Given([("1".into(), 8.0)].into())),
        ..Preprocess::default()
    };
    let mut unmoved = Vec::new();
    for preset in presets(2) {
        let positives = |preprocess: &Preprocess| {
            let model = LearnerModel { settings: preset.settings.clone(), preprocess: preprocess.clone() };
            fit(&model.into(), &data, 400)
                .predict(from_row(&data, 400))
                .unwrap()
                .predicted
                .iter()
                .sum::<u32>()
        };
        let plain = positives(&Preprocess::default());
        for (name, leaning) in [("costs", &costs), ("weights", &weights)] {
            if positives(leaning) <= plain + 30 {
                unmoved.push((preset.name, name));
            }
        }
    }
    let exceptions = [
        // RUSBoost grows each tree on equal classes, whatever they weigh.
        ("rusboosted-trees", "costs"),
        ("rusboosted-trees", "weights"),
        // A single neighbour has the whole vote, whatever it weighs.
        ("knn-fine", "costs"),
        ("knn-fine", "weights"),
        ("subspace-knn", "weights"),
    ];
    assert_eq!(unmoved, exceptions);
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

/// Multiplies the numbers of a table, and the steps of its sequences, by 2 to the power `exponent`.
fn times_power_of_two(data: &Dataset, exponent: i32) -> Dataset {
    let mut scaled = data.clone();
    for row in scaled.features.values.iter_rows_mut() {
        row.iter_mut().for_each(|value| *value = libm::scalbn(*value, exponent));
    }
    dataset(scaled.features.values, scaled.labels)
}

/// Makes a table of numbers whose columns differ in size. The largest value is between 1 and 2, where the
/// rescaling puts that of an extreme table.
fn unit_table(classes: u32) -> Dataset {
    let mut rng = Seed::new(10).rng();
    let labels: Vec<u32> = (0..90).map(|row| row % classes).collect();
    let x = Matrix::from_fn(90, 3, |i, j| match (i % 17, j) {
        (0, 2) => f64::NAN,
        _ => [1.0, 0.1, 0.01][j] * (rng.random_range(-0.9..0.9) + f64::from(labels[i] == j as u32)),
    });
    dataset(x, labels)
}

#[test]
fn a_table_of_extreme_magnitude_gets_the_scores_of_the_same_table_in_ordinary_units() {
    let plain = Preprocess::default;
    let steps = [
        Preprocess { impute: Impute::Knn, standardise: true, ..plain() },
        Preprocess { pca: Some(2.0), noise: Some(0.1), reduce: Some(0.8), ..plain() },
        Preprocess { top: Some(2), ..plain() },
    ];
    let with_steps = steps.map(|preprocess| LearnerModel {
        settings: catalogue::preset("svm-rbf").unwrap().settings,
        preprocess,
    });
    for classes in [2, 3] {
        let data = unit_table(classes);
        let models = presets(classes as usize).into_iter().map(|preset| preset.settings.into());
        for model in models.chain(with_steps.clone()).map(Model::Learner) {
            let expected = fit(&model, &data, 60).predict(from_row(&data, 60));
            for exponent in [-990, -530, -80, 80, 530, 1023] {
                let extreme = times_power_of_two(&data, exponent);
                let loaded: Trained = ciborium::from_reader(&saved(&fit(&model, &extreme, 60))[..]).unwrap();
                assert!(loaded.predict(from_row(&extreme, 60)) == expected, "{model:?} at 2^{exponent}");
            }
        }
    }
}

#[test]
fn the_memory_estimate_covers_the_fitted_model_and_stops_no_preset() {
    for classes in [2, 3] {
        let data = mixed(300, classes, 11);
        // The category makes five columns.
        let shape = Shape { rows: 300, columns: 9, classes: classes as usize };
        for preset in presets(shape.classes) {
            let model = Model::from(preset.settings);
            // Beside the learner, a saved model holds its preprocessing and the names of its fields.
            let bytes = saved(&fit(&model, &data, 300)).len() as f64;
            assert!(bytes < 2.0 * model.memory(shape) + 1000.0, "{} takes {bytes} bytes", preset.name);
            for (rows, columns) in [(300, 9), (100, 1_000_000), (10_000_000, 50)] {
                assert_eq!(model.excessive_memory(Shape { rows, columns, ..shape }), None, "{}", preset.name);
            }
        }
    }
}

#[test]
fn a_setting_that_multiplies_the_memory_is_found_before_the_fit() {
    let shape = Shape { rows: 20_000, columns: 20, classes: 2 };
    let excess = |settings: &str, shape| {
        Model::from(serde_json::from_str::<LearnerSettings>(settings).unwrap()).excessive_memory(shape)
    };
    for settings in [
        r#"{"family": "network", "hidden": [3000, 3000]}"#,
        r#"{"family": "network", "lstm": [4096, 4096, 4096], "optimiser": "adam"}"#,
        r#"{"family": "network", "hidden": [4096, 4096, 4096], "optimiser": "adam", "batch_size": 20000}"#,
        r#"{"family": "discriminant", "learners": 50000000}"#,
        r#"{"family": "bag", "trees": 100000}"#,
        r#"{"family": "boost", "trees": 100000000, "method": "gentleboost"}"#,
        r#"{"family": "gradient-boosting", "rounds": 18446744073709551615, "early_stopping": false}"#,
        r#"{"family": "gradient-boosting", "max_leaves": 100000, "min_leaf": 1}"#,
        r#"{"family": "kernel", "dimensions": 13000}"#,
        r#"{"family": "ranking-svm", "pairs": 1000000000000}"#,
    ] {
        assert!(excess(settings, shape).is_some(), "{settings}");
    }
    let mahalanobis = r#"{"family": "knn", "metric": "mahalanobis"}"#;
    assert!(excess(mahalanobis, Shape { rows: 100, columns: 30_000, classes: 2 }).is_some());
    for settings in
        [r#"{"family": "network", "hidden": [512, 512]}"#, r#"{"family": "bag", "trees": 2000}"#, mahalanobis]
    {
        assert_eq!(excess(settings, shape), None, "{settings}");
    }
}
