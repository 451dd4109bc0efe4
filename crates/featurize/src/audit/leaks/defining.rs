//! Two or three columns from which the label was computed, as "late" is from a real and a planned duration.
//!
//! A tree and a linear model each rank the columns by permutation importance. The first two or three of either
//! ranking define the label if a cross-validated model gets it almost exactly from them alone.

use std::collections::BTreeSet;

use frame::Column;
use learn::{Dataset, Features, LearnerModel, Resampling, RowOrder, TrainedLearner};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use stats::ordered_folds::TrainTest;

use crate::audit::likeness::{chernoff_exponent, evenly_spaced};
use crate::audit::probe::{MEMORY, Probe, dataset, preset};
use crate::audit::seed;
use crate::audit::thresholds::{ALPHA, DEFINES_LABEL, GIVES_LABEL, MIN_SERIAL_VALUES, NEARLY_DEFINES_LABEL};
use crate::labels::Labels;
use crate::levels::{Levels, share};

/// The search runs on about this many rows, with equal numbers from each class where it has them.
const ROWS: usize = 1000;
/// The columns are ranked on this many of those.
const RANKING_ROWS: usize = 300;
/// A wider table's columns are first cut to this many.
const MAX_COLUMNS: usize = 48;
const FOLDS: usize = 5;

/// Finds the columns that define the label. The probe's predictors are in order of how well each predicts it alone.
pub fn find<'a>(probe: Probe<'a>) -> Option<Vec<&'a Column>> {
    let classes = Levels::of_codes(probe.labels.codes.clone()).members();
    let each = ROWS.div_ceil(classes.len());
    let rows: Vec<u32> = classes.iter().flat_map(|rows| evenly_spaced(rows, each)).copied().collect();
    let groups: Option<Vec<u32>> =
        probe.groups.map(|groups| rows.iter().map(|&row| groups[row as usize]).collect());
    let search = Search {
        labels: probe.labels,
        units: groups.clone().map_or(rows.len(), |groups| Levels::of_codes(groups).count()),
        resampling: Resampling { groups, order: RowOrder::Random },
        baseline: share(classes.iter().map(|rows| rows.len().min(each)).max()?, rows.len()),
        predictors: probe.predictors.len(),
        rows,
    };

    // A model can memorise the label from a category of many levels.
    let is_category = |column: &&Column| column.values.numbers().is_none();
    let is_coarse =
        |column: &&Column| Levels::of(&column.values.take(&search.rows)).count() <= MIN_SERIAL_VALUES;
    let columns = || probe.predictors.iter().copied();
    let best: Vec<_> =
        columns().filter(|column| !is_category(column) || is_coarse(column)).take(MAX_COLUMNS).collect();
    // The factors of a design each tell little, so beside good measurements no model would pick them.
    let coarse: Vec<_> = columns().filter(is_coarse).take(MAX_COLUMNS).collect();
    let mut rankers = vec![("tree-fine", &best), ("discriminant-linear", &best)];
    if coarse.len() < best.len() {
        rankers.push(("tree-fine", &coarse));
    }
    let rankings: Vec<_> =
        rankers.par_iter().filter_map(|(model, columns)| search.ranking(model, columns)).collect();
    let sets =
        [2, 3].into_iter().flat_map(|size| rankings.iter().filter_map(move |ranking| ranking.get(..size)));
    let names = |set: &&[&'a Column]| BTreeSet::from_iter(set.iter().map(|column| &column.name));
    let distinct_sets = frame::groups::grouped(sets, names).into_iter().map(|(_, equal)| equal[0]);
    distinct_sets.into_iter().find(|set| search.defines(set)).map(<[_]>::to_vec)
}

fn fit(model: &str, data: &Dataset, rows: &[u32]) -> Option<TrainedLearner> {
    LearnerModel::from(preset(model)).fit(data, rows, seed("defining"), MEMORY).ok()
}

fn hits(fitted: &TrainedLearner, features: Features, labels: &[u32]) -> usize {
    let predicted = fitted.predict(features).map(|prediction| prediction.predicted).unwrap_or_default();
    predicted.iter().zip(labels).filter(|(predicted, label)| predicted == label).count()
}

struct Search<'a> {
    labels: &'a Labels,
    /// The sample on which the search runs, in order of class.
    rows: Vec<u32>,
    resampling: Resampling,
    /// The number of independent rows.
    units: usize,
    /// The accuracy of always answering the largest class.
    baseline: f64,
    /// The number of columns from which a set is chosen.
    predictors: usize,
}

impl Search<'_> {
    /// Orders the columns by how much a model's accuracy falls when each is permuted, the greatest first.
    fn ranking<'c>(&self, model: &str, columns: &[&'c Column]) -> Option<Vec<&'c Column>> {
        if columns.len() < 2 {
            return None;
        }
        let data = dataset(columns, self.labels, &self.rows);
        let all: Vec<u32> = (0..self.rows.len() as u32).collect();
        let fitted = fit(model, &data, &all)?;
        let sample = data.take_rows(&evenly_spaced(&all, RANKING_ROWS).copied().collect::<Vec<_>>());
        let mut partners: Vec<usize> = (0..sample.labels.len()).collect();
        partners.shuffle(&mut seed("defining").rng());
        let hits_without = |&column: &usize| {
            let mut features = sample.features.clone();
            for (row, &partner) in partners.iter().enumerate() {
                features.values.row_mut(row)[column] = sample.features.values.row(partner)[column];
            }
            hits(&fitted, features, &sample.labels)
        };
        let mut order: Vec<usize> = (0..columns.len()).collect();
        order.sort_by_cached_key(hits_without);
        Some(order.into_iter().map(|index| columns[index]).collect())
    }

    /// Whether a few columns give the label almost exactly, and need each other for it. Where fewer come close, the
    /// classes are simply far apart, as species are.
    fn defines(&self, set: &[&Column]) -> bool {
        let accuracy = self.best_accuracy(set);
        // A union bound over all sets of this size, on Chernoff's bound for each.
        let choices = set.len() as f64 * (self.predictors as f64).ln();
        let is_significant =
            self.units as f64 * chernoff_exponent(accuracy, self.baseline) >= choices - ALPHA.ln();
        let is_needed = |index: usize| {
            self.gain(self.best_accuracy(&[&set[..index], &set[index + 1..]].concat())) < GIVES_LABEL
        };
        self.gain(accuracy) >= DEFINES_LABEL && is_significant && (0..set.len()).all(is_needed)
    }

    /// The share of the baseline's errors that an accuracy removes.
    fn gain(&self, accuracy: f64) -> f64 {
        (accuracy - self.baseline) / (1.0 - self.baseline)
    }

    fn best_accuracy(&self, set: &[&Column]) -> f64 {
        let data = dataset(set, self.labels, &self.rows);
        let quick = self.accuracy("tree-medium", &data).max(self.accuracy("discriminant-linear", &data));
        // The quick models come near any flat boundary, so the slower one is spared where they do not.
        if self.gain(quick) >= NEARLY_DEFINES_LABEL {
            quick.max(self.accuracy("logistic", &data))
        } else {
            quick
        }
    }

    fn accuracy(&self, model: &str, data: &Dataset) -> f64 {
        let splits = self.resampling.folds(&data.labels, FOLDS, seed("defining"));
        let hits_in = |split: &TrainTest| {
            let test = data.take_rows(&split.test);
            fit(model, data, &split.train).map_or(0, |fitted| hits(&fitted, test.features, &test.labels))
        };
        share(splits.par_iter().map(hits_in).sum(), data.labels.len())
    }
}
