//! Applying a variant: a seeded change to a task's data.

use std::collections::BTreeMap;
use std::sync::Arc;

use artifact::records::Variant;
use frame::Damage;
use frame::damage::{self, Predictor};
use learn::{Dataset, Matrix};
use rand::seq::SliceRandom;
use seed::{Rng, Seed};

/// `folds` holds the test rows of the splits that the variant runs on, and `seed` is the run's.
pub(crate) fn apply(variant: &Variant, data: &Arc<Dataset>, folds: &[&[u32]], seed: Seed) -> Arc<Dataset> {
    if variant.kind == Variant::PERMUTATION {
        let labels = permuted_labels(data, folds, &mut seed.child(&variant.variant).rng());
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
