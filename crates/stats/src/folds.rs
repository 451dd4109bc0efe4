//! Dividing rows into folds. Labels and groups go in, as dense ids from 0; each fold's test rows come
//! out, ascending. All rows of a group fall in one fold.
//!
//! No result depends on which id a class or a group has, so renaming labels changes no score.

use rand::RngExt;
use rand::seq::SliceRandom;
use seed::Seed;

/// Random folds, each with about the same share of every class. With fewer rows or groups than
/// `folds` there is one fold for each, so no fold is empty.
pub fn stratified(labels: &[u32], groups: Option<&[u32]>, folds: usize, seed: Seed) -> Vec<Vec<u32>> {
    let Some(groups) = groups else {
        let mut fold_of = vec![0; labels.len()];
        for (turn, row) in shuffled_by_class(labels, seed).enumerate() {
            fold_of[row as usize] = (turn % folds) as u32;
        }
        return rows_by(&fold_of);
    };
    deal_groups(labels, &shuffled_groups(groups, seed), &vec![1.0; folds])
}

/// How often the folds are drawn by default. Small tables get more repeats: their scores depend more on the draw,
/// and their fits cost less. Up to 1,000 rows, each model makes about 7,500 predictions.
pub fn default_repeats(rows: usize) -> usize {
    match rows {
        ..=1000 => (7500 / rows.max(1)).min(25),
        1001..=2500 => 2,
        _ => 1,
    }
}

/// The same for models that cross-validate within every fold. They cost several fits each, and an ensemble's score
/// depends less on the draw. A wide table's cost lies in its cells.
pub fn default_nested_repeats(rows: usize, columns: usize) -> usize {
    (1400 / rows.max(1)).min(3_000_000 / (rows * columns).max(1)).clamp(1, 5)
}

/// Folds that take each class's rows in the order of the table: without groups, exactly those of
/// scikit-learn's `StratifiedKFold(shuffle=False)`.
pub fn unshuffled(labels: &[u32], groups: Option<&[u32]>, folds: usize) -> Vec<Vec<u32>> {
    if let Some(groups) = groups {
        return deal_groups(labels, &rows_by_first_appearance(groups), &vec![1.0; folds]);
    }
    let mut fold_of = vec![0; labels.len()];
    let mut dealt = 0;
    for class in rows_by_first_appearance(labels) {
        // Dealing in turn decides how many rows each fold gets; sorting makes them consecutive.
        let mut turns: Vec<_> = (dealt..dealt + class.len()).map(|turn| (turn % folds) as u32).collect();
        turns.sort_unstable();
        class.iter().zip(turns).for_each(|(&row, fold)| fold_of[row as usize] = fold);
        dealt += class.len();
    }
    rows_by(&fold_of)
}

/// The test rows of a stratified hold-out of about `share` of the rows. Given two rows or groups,
/// neither side is empty.
pub fn holdout(labels: &[u32], groups: Option<&[u32]>, share: f64, seed: Seed) -> Vec<u32> {
    if let Some(groups) = groups {
        let mut groups = shuffled_groups(groups, seed);
        let mut parts = deal_groups(labels, &groups, &[1.0 - share, share]);
        if parts.len() < 2 {
            return groups.pop().unwrap_or_default();
        }
        return parts.swap_remove(1);
    }
    let rows = labels.len();
    let wanted = ((rows as f64 * share).round() as usize).min(rows.saturating_sub(1)).max(1);
    let due = |turn: usize| (turn * wanted + rows / 2) / rows;
    let turns = shuffled_by_class(labels, seed).enumerate();
    let mut test: Vec<_> = turns.filter(|&(turn, _)| due(turn + 1) > due(turn)).map(|(_, row)| row).collect();
    test.sort_unstable();
    test
}

/// One fold for each group, in order of first appearance.
pub fn leave_one_group_out(groups: &[u32]) -> Vec<Vec<u32>> {
    rows_by_first_appearance(groups)
}

/// All rows, class after class, with the classes and each one's rows in random order.
fn shuffled_by_class(labels: &[u32], seed: Seed) -> impl Iterator<Item = u32> {
    let mut rng = seed.rng();
    let mut classes = rows_by_first_appearance(labels);
    classes.shuffle(&mut rng);
    classes.iter_mut().for_each(|rows| rows.shuffle(&mut rng));
    classes.into_iter().flatten()
}

/// The groups in a random order that tends to put large ones first, so that small ones can even
/// out the folds at the end. Sorting by size alone would give every repeat the same folds.
fn shuffled_groups(groups: &[u32], seed: Seed) -> Vec<Vec<u32>> {
    let mut rng = seed.rng();
    let keyed = |rows: Vec<u32>| (rows.len() as f64 * rng.random::<f64>(), rows);
    let mut groups: Vec<_> = rows_by_first_appearance(groups).into_iter().map(keyed).collect();
    groups.sort_by(|a, b| b.0.total_cmp(&a.0));
    groups.into_iter().map(|(_, rows)| rows).collect()
}

/// Gives each group in turn to the part where it adds least to Σ heldᵖᶜ² / weightᵖ, where heldᵖᶜ is
/// the share of class c's rows in part p. That sum is least when every part holds each class in
/// proportion to its weight. Ties go to the part with fewer rows.
fn deal_groups(labels: &[u32], groups: &[Vec<u32>], weights: &[f64]) -> Vec<Vec<u32>> {
    let mut class_of = vec![0; labels.len()];
    let classes = rows_by_first_appearance(labels);
    for (class, rows) in classes.iter().enumerate() {
        rows.iter().for_each(|&row| class_of[row as usize] = class);
    }
    let mut held = vec![vec![0.0; classes.len()]; weights.len()];
    let mut sizes = vec![0; weights.len()];
    let mut part_of = vec![0; labels.len()];
    for rows in groups {
        let mut members: Vec<_> = rows.iter().map(|&row| class_of[row as usize]).collect();
        members.sort_unstable();
        let share = |run: &[usize]| (run[0], run.len() as f64 / classes[run[0]].len() as f64);
        let shares: Vec<_> = members.chunk_by(|a, b| a == b).map(share).collect();
        let cost = |part: usize| {
            let growth = shares.iter().map(|&(class, share)| share * (2.0 * held[part][class] + share));
            growth.sum::<f64>() / weights[part]
        };
        let (_, part) = (0..weights.len())
            .map(|part| (cost(part), part))
            .min_by(|a, b| a.0.total_cmp(&b.0).then(sizes[a.1].cmp(&sizes[b.1])))
            .expect("there is a part");
        shares.iter().for_each(|&(class, share)| held[part][class] += share);
        sizes[part] += rows.len();
        rows.iter().for_each(|&row| part_of[row as usize] = part as u32);
    }
    rows_by(&part_of)
}

/// The rows of each id that occurs, in order of the ids.
fn rows_by(ids: &[u32]) -> Vec<Vec<u32>> {
    let mut rows = vec![Vec::new(); ids.iter().max().map_or(0, |&last| last as usize + 1)];
    ids.iter().zip(0..).for_each(|(&id, row)| rows[id as usize].push(row));
    rows.retain(|rows| !rows.is_empty());
    rows
}

fn rows_by_first_appearance(ids: &[u32]) -> Vec<Vec<u32>> {
    let mut rows = rows_by(ids);
    rows.sort_unstable_by_key(|rows| rows[0]);
    rows
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn count(labels: &[u32], rows: &[u32], class: u32) -> usize {
        rows.iter().filter(|&&row| labels[row as usize] == class).count()
    }

    fn spread(counts: impl Iterator<Item = usize> + Clone) -> usize {
        counts.clone().max().unwrap() - counts.min().unwrap()
    }

    fn is_partition(folds: &[Vec<u32>], rows: usize) -> bool {
        let mut all = folds.concat();
        all.sort_unstable();
        all.into_iter().eq(0..rows as u32) && folds.iter().all(|fold| !fold.is_empty())
    }

    fn holds_whole_groups(groups: &[u32], test: &[u32]) -> bool {
        let tested: BTreeSet<_> = test.iter().map(|&row| groups[row as usize]).collect();
        groups.iter().filter(|group| tested.contains(group)).count() == test.len()
    }

    /// Forty subjects of 1 to 40 rows; every third is a case.
    fn unequal_subjects() -> (Vec<u32>, Vec<u32>) {
        (0..40).flat_map(|group| vec![(u32::from(group % 3 == 0), group); group as usize + 1]).unzip()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn folds_differ_by_at_most_one_row_of_each_class(labels in vec(0..4u32, 2..80), k in 2..8usize, seed: u64) {
            for folds in [stratified(&labels, None, k, Seed::new(seed)), unshuffled(&labels, None, k)] {
                prop_assert!(is_partition(&folds, labels.len()));
                prop_assert_eq!(folds.len(), k.min(labels.len()));
                prop_assert!(spread(folds.iter().map(Vec::len)) <= 1);
                for class in 0..4 {
                    prop_assert!(spread(folds.iter().map(|fold| count(&labels, fold, class))) <= 1);
                }
            }
        }

        #[test]
        fn no_group_is_ever_divided(rows in vec((0..3u32, 0..12u32), 2..80), k in 2..8usize, seed: u64) {
            let (labels, groups): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
            let (seed, each) = (Seed::new(seed), leave_one_group_out(&groups));
            for folds in [stratified(&labels, Some(&groups), k, seed), unshuffled(&labels, Some(&groups), k)] {
                prop_assert!(is_partition(&folds, labels.len()));
                prop_assert_eq!(folds.len(), k.min(each.len()));
                prop_assert!(folds.iter().all(|fold| holds_whole_groups(&groups, fold)));
            }
            let test = holdout(&labels, Some(&groups), 1.0 / k as f64, seed);
            prop_assert!(holds_whole_groups(&groups, &test));
            prop_assert!(!test.is_empty() && (each.len() == 1 || test.len() < labels.len()));
        }

        #[test]
        fn renaming_classes_and_groups_changes_nothing(rows in vec((0..3u32, 0..12u32), 2..80), seed: u64) {
            let (labels, groups): (Vec<_>, Vec<_>) = rows.iter().copied().unzip();
            let (other_labels, other_groups): (Vec<_>, Vec<_>) = rows.iter().map(|(l, g)| (2 - l, 11 - g)).unzip();
            let folds = |labels, groups| stratified(labels, groups, 3, Seed::new(seed));
            prop_assert_eq!(folds(&labels, None), folds(&other_labels, None));
            prop_assert_eq!(folds(&labels, Some(&groups)), folds(&other_labels, Some(&other_groups)));
        }

        #[test]
        fn a_holdout_takes_its_share_of_each_class(labels in vec(0..3u32, 20..200), share in 0.1..0.9, seed: u64) {
            let test = holdout(&labels, None, share, Seed::new(seed));
            prop_assert_eq!(test.len(), (labels.len() as f64 * share).round() as usize);
            for class in 0..3 {
                let due = labels.iter().filter(|&&label| label == class).count() as f64 * share;
                prop_assert!((count(&labels, &test, class) as f64 - due).abs() < 1.5);
            }
        }
    }

    /// The expected folds are what scikit-learn 1.9's `StratifiedKFold(3).split` gives for these labels.
    #[test]
    fn unshuffled_folds_are_those_of_scikit_learn() {
        let labels = [2, 0, 0, 1, 2, 2, 0, 1, 2, 0, 0, 1, 1, 2, 0, 0, 1];
        assert_eq!(
            unshuffled(&labels, None, 3),
            [vec![0, 1, 2, 3, 4, 7], vec![5, 6, 8, 9, 11, 12], vec![10, 13, 14, 15, 16]]
        );
    }

    #[test]
    fn group_folds_are_balanced_and_differ_between_repeats() {
        let (labels, groups) = unequal_subjects();
        let repeats = (0..20).map(|repeat| stratified(&labels, Some(&groups), 5, Seed::new(1).nth(repeat)));
        let folds: BTreeSet<_> = repeats.flatten().collect();
        assert_eq!(folds.len(), 100);
        for fold in &folds {
            assert!((130..200).contains(&fold.len()), "{} of 820 rows", fold.len());
            assert!((30..90).contains(&count(&labels, fold, 1)));
        }
    }

    #[test]
    fn a_group_holdout_comes_near_its_share() {
        let (labels, groups) = unequal_subjects();
        for repeat in 0..20 {
            let test = holdout(&labels, Some(&groups), 0.25, Seed::new(1).nth(repeat));
            assert!((170..240).contains(&test.len()), "{} of 820 rows", test.len());
        }
    }

    #[test]
    fn neighbouring_rows_share_a_fold_no_more_often_than_distant_ones() {
        let labels = [[0; 50], [1; 50]].concat();
        for other in [1, 5, 49] {
            let shares = |repeat: &usize| {
                let folds = stratified(&labels, None, 5, Seed::new(1).nth(*repeat));
                folds.iter().any(|fold| fold.contains(&0) && fold.contains(&other))
            };
            // The chance is 9/49, so 2,000 repeats give 367 ± 17.
            assert!((300..435).contains(&(0..2000).filter(shares).count()));
        }
    }
}
