//! Trying a doubtful split with cheap models, to see whether the score falls.
//!
//! A small forest, a tree, a nearest neighbour and a linear discriminant are cross-validated on a sample of the rows, once
//! with the folds that the run would otherwise use, and once with the stricter ones. The best of them counts
//! each time, as the best model would in the run.

use frame::{Column, MISSING, Values};
use learn::models::trees::Bagging;
use learn::{
    Cache, Dataset, Features, LearnerModel, LearnerSettings, Matrix, Resampling, RowOrder, argmax, catalogue,
};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use seed::Seed;
use stats::ordered_folds::TrainTest;

use super::likeness::reference_columns;
use super::seed;
use super::thresholds::{FALL_Z, MIN_FALL};
use crate::labels::Labels;

/// A longer table is probed on this many stretches of adjacent rows…
const STRETCHES: usize = 30;
/// …of this length.
const STRETCH_ROWS: usize = 50;
const FOLDS: usize = 4;
/// A short table is probed repeatedly, up to this often, as long as that costs no more than a long one does.
const MAX_REPEATS: usize = 5;
const TREES: usize = 16;
/// A class is weighted as if it had at least this many rows, so that a handful cannot decide the score.
const MIN_WEIGHTED_ROWS: usize = 30;
/// The bytes that a fit may use for caches.
pub const MEMORY: usize = 1 << 26;

/// What the audit knows of a table at some step.
#[derive(Clone, Copy)]
pub struct Probe<'a> {
    pub predictors: &'a [&'a Column],
    pub labels: &'a Labels,
    /// Each row's group so far, which both kinds of fold keep together.
    pub groups: Option<&'a [u32]>,
}

/// The best balanced accuracy under the usual folds and under stricter ones, on the same test rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fall {
    pub before: f64,
    pub after: f64,
    /// The difference in standard errors, paired by row.
    z: f64,
}

impl Fall {
    /// Whether the score falls by more than chance.
    pub fn is_significant(self) -> bool {
        self.z >= FALL_Z
    }

    /// Whether it also falls by enough to act on.
    pub fn matters(self) -> bool {
        self.is_significant() && self.size() >= MIN_FALL
    }

    /// By how much the score falls.
    pub fn size(self) -> f64 {
        self.before - self.after
    }
}

impl Probe<'_> {
    /// Tries folds that keep each of the `wider` groups together, on some of the `rows`.
    pub fn new_groups(self, rows: &[u32], wider: &[u32]) -> Fall {
        let mut rows = rows.to_vec();
        rows.shuffle(&mut seed("probe").rng());
        rows.sort_by_key(|&row| wider[row as usize]);
        self.compare(&rows, None, |rows, data, seed| {
            let groups = Some(rows.iter().map(|&row| wider[row as usize]).collect());
            Resampling { groups, order: RowOrder::Random }.folds(&data.labels, FOLDS, seed)
        })
    }

    /// Tries blocks. `sorted` lists the rows in their order.
    pub fn blocks(self, sorted: &[u32], order: &RowOrder) -> Fall {
        let resampling = Resampling { groups: self.groups.map(<[u32]>::to_vec), order: order.clone() };
        self.compare(sorted, None, |rows, data, seed| {
            resampling.take_rows(rows).folds(&data.labels, FOLDS, seed)
        })
    }

    /// Tries splits by time, with the predictor `time` and without it. `sorted` lists the rows in order of time.
    pub fn later_rows(self, sorted: &[u32], order: &RowOrder, time: &str) -> Fall {
        let resampling = Resampling { groups: self.groups.map(<[u32]>::to_vec), order: order.clone() };
        self.compare(sorted, Some(time), |rows, data, seed| {
            // The first steps would fall for want of training rows alone.
            let mut splits = resampling.take_rows(rows).folds(&data.labels, FOLDS, seed);
            splits.split_off(splits.len() / 2)
        })
    }

    /// Scores the usual folds and the `stricter` ones, where models may do without an `optional` predictor.
    ///
    /// Rows that belong together are adjacent in `sorted`, so that a sample of stretches keeps them.
    fn compare(
        self,
        sorted: &[u32],
        optional: Option<&str>,
        stricter: impl Fn(&[u32], &Dataset, Seed) -> Vec<TrainTest>,
    ) -> Fall {
        let rows = stretches(sorted);
        let (optional, others): (Vec<&Column>, Vec<_>) =
            self.predictors.iter().partition(|column| Some(&*column.name) == optional);
        let others = reference_columns(&others);
        let data = dataset(&[&others[..], &optional].concat(), self.labels, &rows);
        let groups = self.groups.map(|groups| rows.iter().map(|&row| groups[row as usize]).collect());
        let resampling = Resampling { groups, order: RowOrder::Random };
        let seeds = || {
            (0..(STRETCHES * STRETCH_ROWS / rows.len()).min(MAX_REPEATS))
                .map(|repeat| seed("probe").nth(repeat))
        };
        let usual: Vec<_> = seeds().flat_map(|seed| resampling.folds(&data.labels, FOLDS, seed)).collect();
        let stricter: Vec<_> = seeds().flat_map(|seed| stricter(&rows, &data, seed)).collect();
        if usual.is_empty() || stricter.is_empty() {
            return Fall::default();
        }
        let weights = balanced_weights(&data, &stricter);
        let (before, mut after) =
            rayon::join(|| best_hits(&data, &usual, &weights), || best_hits(&data, &stricter, &weights));
        let score = |hits: &[f64]| weighted_sum(hits, &weights);
        if !optional.is_empty() && score(&before) - score(&after) >= MIN_FALL {
            let without = best_hits(&dataset(&others, self.labels, &rows), &stricter, &weights);
            after = std::cmp::max_by(after, without, |a, b| score(a).total_cmp(&score(b)));
        }
        let fall = score(&before) - score(&after);
        let squared_error = |row: usize| (weights[row] * (before[row] - after[row] - fall)).powi(2);
        let standard_error = (0..rows.len()).map(squared_error).sum::<f64>().sqrt();
        Fall { before: score(&before), after: score(&after), z: fall / standard_error.max(f64::EPSILON) }
    }
}

fn stretches(sorted: &[u32]) -> Vec<u32> {
    if sorted.len() <= STRETCHES * STRETCH_ROWS {
        return sorted.to_vec();
    }
    let stretch = |index: usize| &sorted[index * sorted.len() / STRETCHES..][..STRETCH_ROWS];
    (0..STRETCHES).flat_map(stretch).copied().collect()
}

/// Puts some rows of some columns in the form that learners take.
pub fn dataset(columns: &[&Column], labels: &Labels, rows: &[u32]) -> Dataset {
    let cell = |row: usize, column: usize| match &columns[column].values {
        Values::Number(numbers) | Values::Date(numbers) => numbers[rows[row] as usize],
        Values::Text { codes, .. } => match codes[rows[row] as usize] {
            MISSING => f64::NAN,
            code => code.into(),
        },
    };
    Dataset {
        features: Features {
            categorical: columns.iter().map(|column| column.values.numbers().is_none()).collect(),
            ..Matrix::from_fn(rows.len(), columns.len(), cell).into()
        },
        labels: rows.iter().map(|&row| labels.codes[row as usize]).collect(),
        classes: labels.classes.clone(),
        ..Dataset::default()
    }
}

/// Looks up the settings of a preset.
pub fn preset(name: &str) -> LearnerSettings {
    catalogue::preset(name).expect("the audit names only presets").settings
}

fn class_sizes(data: &Dataset, rows: &[u32]) -> Vec<usize> {
    let mut sizes = vec![0; data.classes.len()];
    rows.iter().for_each(|&row| sizes[data.labels[row as usize] as usize] += 1);
    sizes
}

/// Weights that sum to 1, give each class the same total, and are 0 for the rows that no split tests.
fn balanced_weights(data: &Dataset, splits: &[TrainTest]) -> Vec<f64> {
    let tested: Vec<u32> = frame::groups::distinct(splits.iter().flat_map(|split| &split.test).copied());
    let sizes = class_sizes(data, &tested);
    let weight = |row: u32| 1.0 / sizes[data.labels[row as usize] as usize].max(MIN_WEIGHTED_ROWS) as f64;
    let total: f64 = tested.iter().map(|&row| weight(row)).sum();
    let mut weights = vec![0.0; data.labels.len()];
    tested.iter().for_each(|&row| weights[row as usize] = weight(row) / total);
    weights
}

fn weighted_sum(values: &[f64], weights: &[f64]) -> f64 {
    values.iter().zip(weights).map(|(value, weight)| value * weight).sum()
}

/// Cross-validates the models. For the best of them, returns the share of each row's predictions that are right.
fn best_hits(data: &Dataset, splits: &[TrainTest], weights: &[f64]) -> Vec<f64> {
    let forest = LearnerSettings::Bag(Bagging { trees: TREES, ..Bagging::default() });
    let models = [&forest, &preset("tree-medium"), &preset("knn-fine"), &preset("discriminant-linear")];
    let by_split: Vec<_> = splits.par_iter().map(|split| rightly_predicted(data, split, &models)).collect();
    let mut tests = vec![0.0; data.labels.len()];
    splits.iter().flat_map(|split| &split.test).for_each(|&row| tests[row as usize] += 1.0);
    let hits_of = |model: usize| {
        let mut hits = vec![0.0; data.labels.len()];
        let rows = by_split.iter().filter_map(|by_model| by_model.get(model)).flatten();
        rows.for_each(|&row| hits[row as usize] += 1.0 / tests[row as usize]);
        hits
    };
    let by_score = |a: &Vec<f64>, b: &Vec<f64>| weighted_sum(a, weights).total_cmp(&weighted_sum(b, weights));
    (0..models.len()).map(hits_of).max_by(by_score).expect("there are models")
}

/// Lists, for each model, the test rows that it predicts rightly. A model that cannot be fitted has none.
fn rightly_predicted(data: &Dataset, split: &TrainTest, models: &[&LearnerSettings]) -> Vec<Vec<u32>> {
    let learner = LearnerModel::from(models[0].clone());
    let Ok(prepared) = learner.prepare(data, &split.train, seed("probe"), MEMORY) else { return Vec::new() };
    let test = prepared.preprocessor.apply(data.features.take_rows(&split.test));
    // Dividing by the training rows' class sizes gives the decision that is best for balanced accuracy.
    let sizes = class_sizes(data, &split.train);
    let decide = |probabilities: &[f64]| {
        let ratios =
            probabilities.iter().zip(&sizes).map(|(p, &size)| p / size.max(MIN_WEIGHTED_ROWS) as f64);
        argmax(&ratios.collect::<Vec<_>>()) as u32
    };
    let right_rows = |scores: Matrix| {
        let rows = split.test.iter().zip(scores.iter_rows());
        rows.filter(|&(&row, scores)| decide(scores) == data.labels[row as usize])
            .map(|(&row, _)| row)
            .collect()
    };
    let predictions = prepared.fit_and_predict(models, &test, &Cache::default());
    predictions
        .into_iter()
        .map(|answer| answer.map(|answer| right_rows(answer.scores)).unwrap_or_default())
        .collect()
}
