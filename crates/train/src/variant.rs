//! Applying a variant: a seeded change to a task's data.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use artifact::records::Variant;
use frame::Damage;
use frame::damage::{self, Predictor};
use learn::{Dataset, Matrix, RowOrder};
use rand::RngExt;
use rand::seq::SliceRandom;
use seed::{Rng, Seed};

/// Makes a variant's data. `names` are those of the predictors, `folds` holds the test rows of the splits that the
/// variant runs on, and `seed` is the run's.
pub(crate) fn apply(
    variant: &Variant,
    data: &Arc<Dataset>,
    names: &[String],
    folds: &[&[u32]],
    seed: Seed,
) -> Arc<Dataset> {
    if let Some(kept) = &variant.predictors {
        return Arc::new(with_predictors(data, names, kept));
    }
    if variant.kind == Variant::PERMUTATION {
        let rng = &mut seed.child(&variant.variant).rng();
        let labels = match &data.resampling.order {
            RowOrder::Random => permuted_labels(data, folds, rng),
            RowOrder::Time { times } => rotated_labels(&data.labels, folds.concat(), |row| times[row], rng),
            RowOrder::Blocks { positions, .. } => {
                rotated_labels(&data.labels, folds.concat(), |row| positions[row].into(), rng)
            }
        };
        return Arc::new(Dataset { labels, ..Dataset::clone(data) });
    }
    let Some((damage, strength)) = Damage::named(&variant.kind).zip(variant.strength) else {
        return Arc::clone(data);
    };
    let mut data = Dataset::clone(data);
    let features = &mut data.features;
    let predictor =
        |(j, &is_category)| Predictor { values: features.values.column(j).collect(), is_category };
    let mut predictors = features.categorical.iter().enumerate().map(predictor).collect();
    damage::apply(&mut predictors, damage, strength, seed);
    features.values = Matrix::from_fn(features.rows(), predictors.len(), |i, j| predictors[j].values[i]);
    features.categorical = predictors.iter().map(|predictor| predictor.is_category).collect();
    Arc::new(data)
}

fn with_predictors(data: &Dataset, names: &[String], kept: &[String]) -> Dataset {
    let kept: HashSet<&String> = kept.iter().collect();
    let columns: Vec<usize> = (0..names.len()).filter(|&column| kept.contains(&names[column])).collect();
    let mut data = data.clone();
    let features = &mut data.features;
    features.values = features.values.take_columns(&columns);
    features.categorical = columns.iter().map(|&column| features.categorical[column]).collect();
    features.summaries =
        features.summaries.iter().filter_map(|summary| columns.binary_search(summary).ok()).collect();
    features
        .texts
        .retain_mut(|text| columns.binary_search(&text.column).map(|column| text.column = column).is_ok());
    data
}

/// Shifts the labels of some rows round a circle, by a tenth to nine tenths of their number. Unlike a shuffle, that
/// keeps each label's dependence on its neighbours, without which the p-value would be too small.
fn rotated_labels(labels: &[u32], mut rows: Vec<u32>, key: impl Fn(usize) -> f64, rng: &mut Rng) -> Vec<u32> {
    rows.sort_unstable();
    let mut by_key = rows.clone();
    by_key.sort_by(|&a, &b| key(a as usize).total_cmp(&key(b as usize)));
    // The blocks of a table that is sorted by its label interleave the classes, so there the file's order is the true one.
    let runs = |rows: &Vec<u32>| rows.chunk_by(|&a, &b| labels[a as usize] == labels[b as usize]).count();
    let rows = std::cmp::min_by_key(by_key, rows, runs);
    let shift = (rng.random_range(0.1..0.9) * rows.len() as f64) as usize;
    let mut rotated = labels.to_vec();
    for (&row, &source) in rows.iter().zip(rows.iter().cycle().skip(shift)) {
        rotated[row as usize] = labels[source as usize];
    }
    rotated
}

/// Labels move only within a fold. The folds were balanced on the true labels, and shuffled labels
/// must keep that balance, or their scores would be too low and the p-value too small.
fn permuted_labels(data: &Dataset, folds: &[&[u32]], rng: &mut Rng) -> Vec<u32> {
    let mut labels = data.labels.clone();
    for fold in folds {
        let mut subjects = BTreeMap::<u32, Vec<usize>>::new();
        for &row in *fold {
            let subject = data.resampling.groups.as_ref().map_or(row, |groups| groups[row as usize]);
            subjects.entry(subject).or_default().push(row as usize);
        }
        let has_one_label = |rows: &Vec<usize>| rows.iter().all(|&row| labels[row] == labels[rows[0]]);
        let (steady, varying): (Vec<_>, Vec<_>) = subjects.into_values().partition(has_one_label);
        // Subjects with one label trade labels whole; the others shuffle their own.
        shuffle_between(&steady, &mut labels, rng);
        for rows in varying {
            shuffle_between(&rows.chunks(1).collect::<Vec<_>>(), &mut labels, rng);
        }
    }
    labels
}

fn shuffle_between(units: &[impl AsRef<[usize]>], labels: &mut [u32], rng: &mut Rng) {
    let mut drawn: Vec<u32> = units.iter().map(|rows| labels[rows.as_ref()[0]]).collect();
    drawn.shuffle(rng);
    for (rows, label) in units.iter().zip(drawn) {
        rows.as_ref().iter().for_each(|&row| labels[row] = label);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn permuted(labels: Vec<u32>, groups: Option<Vec<u32>>, folds: &[&[u32]]) -> Vec<u32> {
        let resampling = learn::Resampling { groups, ..Default::default() };
        permuted_labels(&Dataset { labels, resampling, ..Dataset::default() }, folds, &mut Seed::new(1).rng())
    }

    #[test]
    fn each_fold_keeps_its_class_counts() {
        let labels: Vec<u32> = (0..60).map(|row| u32::from(row % 30 < 10 + row / 30 * 5)).collect();
        let rows: Vec<u32> = (0..60).collect();
        let shuffled = permuted(labels.clone(), None, &[&rows[..30], &rows[30..]]);
        assert_ne!(shuffled, labels);
        assert_eq!([shuffled[..30].iter().sum::<u32>(), shuffled[30..].iter().sum()], [10, 15]);
    }

    #[test]
    fn ordered_labels_move_and_keep_their_runs() {
        let labels: Vec<u32> = (0..100).map(|row| u32::from((20..45).contains(&row))).collect();
        let rotated =
            rotated_labels(&labels, (0..100).rev().collect(), |row| row as f64, &mut Seed::new(1).rng());
        assert_ne!(rotated, labels);
        assert_eq!(rotated.iter().sum::<u32>(), 25);
        assert!(rotated.chunk_by(|a, b| a == b).count() <= 3);
    }

    #[test]
    fn a_subject_with_one_label_keeps_one_label() {
        let (labels, groups): (Vec<u32>, Vec<u32>) =
            (0..90).map(|row| (u32::from(row < 45), row / 3)).unzip();
        let shuffled = permuted(labels.clone(), Some(groups), &[&(0..90).collect::<Vec<_>>()]);
        assert_ne!(shuffled, labels);
        assert!(shuffled.chunks(3).all(|subject| subject == [subject[0]; 3]));
    }

    #[test]
    fn a_subject_whose_labels_vary_shuffles_its_own() {
        let (labels, groups): (Vec<u32>, Vec<u32>) =
            (0..80).map(|row| (u32::from(row % 4 == 0), row / 4)).unzip();
        let shuffled = permuted(labels.clone(), Some(groups), &[&(0..80).collect::<Vec<_>>()]);
        assert_ne!(shuffled, labels);
        assert!(shuffled.chunks(4).all(|subject| subject.iter().sum::<u32>() == 1));
    }
}
