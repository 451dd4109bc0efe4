//! Splits of rows that depend on their neighbours: by time, and by blocks.
//!
//! The rows are put in order and cut into windows of about equal size. Rows with the same time or position
//! stay in one window. Unlike the folds of [`crate::folds`], a split here does not train on every row that it
//! does not test, so it lists both sides.
//!
//! # Subjects
//!
//! No subject has rows on both sides of a split. A cut is moved, by up to half a window, to fall between
//! subjects, so subjects that follow one another stay whole. A subject that still has rows on both sides, as
//! in a panel where all are followed at once, is given to one side, and its rows on the other take no part in
//! that split.
//!
//! Groups are dense ids from 0. No result depends on which id a group has.

use rand::seq::SliceRandom;
use seed::Seed;

/// The rows of one split. Neither side is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrainTest {
    /// The rows to fit a model on.
    pub train: Vec<u32>,
    /// The rows to score it on.
    pub test: Vec<u32>,
}

/// Makes up to `folds` splits that train on the past and test on what follows, like scikit-learn's
/// `TimeSeriesSplit`. Each side is in ascending order of rows.
///
/// There are `folds + 1` windows, and each but the first is tested after training on those before it. Every
/// training row is strictly earlier than every test row. A row whose time is NaN takes no part. The seed only
/// decides between subjects that lie alike across a cut.
pub fn by_time(times: &[f64], groups: Option<&[u32]>, folds: usize, seed: Seed) -> Vec<TrainTest> {
    let timeline = Timeline::new(times, groups);
    let edges = timeline.equal_windows(folds.saturating_add(1));
    let split =
        |(index, window): (usize, &[usize])| timeline.past_and_window(window[0], window[1], seed.nth(index));
    edges.windows(2).enumerate().filter_map(split).collect()
}

/// Makes one split that tests about the latest `share` of the rows, as [`by_time`] would. None if the rows
/// cannot be divided, as when all have one time or one subject.
pub fn holdout_by_time(times: &[f64], groups: Option<&[u32]>, share: f64, seed: Seed) -> Option<TrainTest> {
    let timeline = Timeline::new(times, groups);
    timeline.past_and_window(timeline.start_of_last(share)?, timeline.len(), seed)
}

/// Makes up to `folds` splits that each test a block of adjacent rows. Each side is in ascending order of
/// rows.
///
/// A split trains on the rows, before and after its block, whose positions are more than `gap` from the
/// block's. The seed only decides between subjects that lie alike across a cut.
pub fn by_blocks(
    positions: &[u32],
    gap: u32,
    groups: Option<&[u32]>,
    folds: usize,
    seed: Seed,
) -> Vec<TrainTest> {
    let timeline = Timeline::of_positions(positions, groups);
    let edges = timeline.equal_windows(folds);
    let split =
        |(index, block): (usize, &[usize])| timeline.rest_and_block(block[0], block[1], gap, seed.nth(index));
    edges.windows(2).enumerate().filter_map(split).collect()
}

/// Makes one split that tests the last block, of about `share` of the rows, as [`by_blocks`] would. None if
/// the rows cannot be divided.
pub fn holdout_by_blocks(
    positions: &[u32],
    gap: u32,
    groups: Option<&[u32]>,
    share: f64,
    seed: Seed,
) -> Option<TrainTest> {
    let timeline = Timeline::of_positions(positions, groups);
    timeline.rest_and_block(timeline.start_of_last(share)?, timeline.len(), gap, seed)
}

/// Rows in order of their times or positions. A cut at `i` falls between `rows[i - 1]` and `rows[i]`.
struct Timeline<'a> {
    rows: Vec<u32>,
    /// The time or position of each of `rows`.
    keys: Vec<f64>,
    groups: Option<&'a [u32]>,
    /// The cuts between different keys, ascending.
    cuts: Vec<usize>,
    /// Those of the cuts that divide no subject.
    cuts_between_subjects: Vec<usize>,
}

impl<'a> Timeline<'a> {
    fn new(keys: &[f64], groups: Option<&'a [u32]>) -> Self {
        let key = |row: &u32| keys[*row as usize];
        let mut rows: Vec<u32> = (0..keys.len() as u32).filter(|row| !key(row).is_nan()).collect();
        rows.sort_by(|a, b| key(a).total_cmp(&key(b)));
        let keys: Vec<f64> = rows.iter().map(key).collect();
        let cuts: Vec<usize> = (1..rows.len()).filter(|&cut| keys[cut - 1] < keys[cut]).collect();
        let cuts_between_subjects = match groups {
            Some(groups) => between_subjects(&cuts, &rows, groups),
            None => Vec::new(),
        };
        Self { rows, keys, groups, cuts, cuts_between_subjects }
    }

    fn of_positions(positions: &[u32], groups: Option<&'a [u32]>) -> Self {
        Self::new(&positions.iter().copied().map(f64::from).collect::<Vec<_>>(), groups)
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    /// Returns the edges of up to `count` windows of about equal size, from 0 to the number of rows.
    fn equal_windows(&self, count: usize) -> Vec<usize> {
        let count = count.min(self.len());
        let size = self.len() as f64 / count as f64;
        let mut edges = vec![0, self.len()];
        edges.extend((1..count).filter_map(|window| self.cut_near(window as f64 * size, size / 2.0)));
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// Returns the cut that leaves about `share` of the rows after it.
    fn start_of_last(&self, share: f64) -> Option<usize> {
        let rows = self.len() as f64;
        self.cut_near(rows * (1.0 - share), rows * share.min(1.0 - share) / 2.0)
    }

    /// Returns the cut nearest to `target`, preferring one between subjects that is within `tolerance` of it.
    fn cut_near(&self, target: f64, tolerance: f64) -> Option<usize> {
        let is_near = |cut: &usize| (*cut as f64 - target).abs() <= tolerance;
        nearest(&self.cuts_between_subjects, target).filter(is_near).or_else(|| nearest(&self.cuts, target))
    }

    /// Tests the window from `start` to `end`, and trains on all that precedes it.
    fn past_and_window(&self, start: usize, end: usize, seed: Seed) -> Option<TrainTest> {
        self.split(self.rows[..start].to_vec(), self.rows[start..end].to_vec(), seed)
    }

    /// Tests the block from `start` to `end`, and trains on all that is more than `gap` away from it.
    fn rest_and_block(&self, start: usize, end: usize, gap: u32, seed: Seed) -> Option<TrainTest> {
        let before = self.keys.partition_point(|&key| key < self.keys[start] - f64::from(gap));
        let after = self.keys.partition_point(|&key| key <= self.keys[end - 1] + f64::from(gap));
        self.split([&self.rows[..before], &self.rows[after..]].concat(), self.rows[start..end].to_vec(), seed)
    }

    fn split(&self, mut train: Vec<u32>, mut test: Vec<u32>, seed: Seed) -> Option<TrainTest> {
        train.sort_unstable();
        test.sort_unstable();
        if let Some(groups) = self.groups {
            let is_tested = tested_subjects(&train, &test, groups, seed);
            train.retain(|&row| !is_tested[groups[row as usize] as usize]);
            test.retain(|&row| is_tested[groups[row as usize] as usize]);
        }
        (!train.is_empty() && !test.is_empty()).then_some(TrainTest { train, test })
    }
}

/// Returns the one of the ascending cuts that is nearest to `target`. A tie goes to the earlier.
fn nearest(cuts: &[usize], target: f64) -> Option<usize> {
    let next = cuts.partition_point(|&cut| (cut as f64) < target);
    let neighbours = &cuts[next.saturating_sub(1)..cuts.len().min(next + 1)];
    let distance = |cut: &usize| (*cut as f64 - target).abs();
    neighbours.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// Keeps the cuts of the ordered `rows` that have no subject on both sides.
fn between_subjects(cuts: &[usize], rows: &[u32], groups: &[u32]) -> Vec<usize> {
    let subject = |row: &u32| groups[*row as usize] as usize;
    let mut last_index = vec![0; subject_count(groups)];
    for (index, row) in rows.iter().enumerate() {
        last_index[subject(row)] = index;
    }
    // For each index, how far the subjects that have appeared so far go on.
    let mut furthest = 0;
    let mut reach = Vec::with_capacity(rows.len());
    for row in rows {
        furthest = furthest.max(last_index[subject(row)]);
        reach.push(furthest);
    }
    cuts.iter().copied().filter(|&cut| reach[cut - 1] < cut).collect()
}

/// Says for each subject whether it goes to the test side.
///
/// Subjects that have rows on both sides are moved to the test side in order of the share of their rows that
/// lie there. As many are moved as makes the product of the two sides' sizes largest: that loses few rows,
/// and leaves neither side empty where that can be done.
fn tested_subjects(train: &[u32], test: &[u32], groups: &[u32], seed: Seed) -> Vec<bool> {
    let count_rows = |rows: &[u32]| {
        let mut counts = vec![0_u64; subject_count(groups)];
        rows.iter().for_each(|&row| counts[groups[row as usize] as usize] += 1);
        counts
    };
    let (in_train, in_test) = (count_rows(train), count_rows(test));

    // Listing the subjects by their first test rows keeps their ids out of the result.
    let mut candidates = Vec::new();
    let mut is_listed = vec![false; in_test.len()];
    for &row in test {
        let subject = groups[row as usize] as usize;
        if !std::mem::replace(&mut is_listed[subject], true) {
            candidates.push(subject);
        }
    }
    candidates.shuffle(&mut seed.rng());
    // Training rows for each test row, ascending. Subjects with no training row come first, and are always
    // taken.
    candidates.sort_by(|&a, &b| (in_train[a] * in_test[b]).cmp(&(in_train[b] * in_test[a])));

    let (mut train_rows, mut test_rows) = (train.len() as u64, 0);
    let (mut best_product, mut best_count) = (0, 0);
    for (index, &subject) in candidates.iter().enumerate() {
        train_rows -= in_train[subject];
        test_rows += in_test[subject];
        if train_rows * test_rows > best_product {
            (best_product, best_count) = (train_rows * test_rows, index + 1);
        }
    }
    let mut is_tested = vec![false; in_test.len()];
    candidates[..best_count].iter().for_each(|&subject| is_tested[subject] = true);
    is_tested
}

fn subject_count(groups: &[u32]) -> usize {
    groups.iter().max().map_or(0, |&last| last as usize + 1)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn values_of(values: &[u32], rows: &[u32]) -> BTreeSet<u32> {
        rows.iter().map(|&row| values[row as usize]).collect()
    }

    fn as_times(positions: &[u32]) -> Vec<f64> {
        positions.iter().copied().map(f64::from).collect()
    }

    /// What every set of splits keeps: two sides, no subject on both, and no row tested twice.
    fn assert_sound(splits: &[TrainTest], groups: Option<&[u32]>) {
        let mut tested = BTreeSet::new();
        for TrainTest { train, test } in splits {
            assert!(!train.is_empty() && !test.is_empty() && train.is_sorted() && test.is_sorted());
            assert!(test.iter().all(|&row| tested.insert(row)));
            assert!(
                groups.is_none_or(|groups| values_of(groups, train).is_disjoint(&values_of(groups, test)))
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn training_rows_are_earlier_than_test_rows(rows in vec((0..30u32, 0..12u32), 0..80), k in 1..8usize, seed: u64) {
            let (ticks, subjects): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
            let (times, seed) = (as_times(&ticks), Seed::new(seed));
            for groups in [None, Some(&subjects[..])] {
                let holdout = Vec::from_iter(holdout_by_time(&times, groups, 0.2, seed));
                for splits in [by_time(&times, groups, k, seed), holdout] {
                    assert_sound(&splits, groups);
                    prop_assert!(splits.len() <= k);
                    for TrainTest { train, test } in &splits {
                        prop_assert!(values_of(&ticks, train).last() < values_of(&ticks, test).first());
                    }
                }
            }
        }

        #[test]
        fn training_rows_lie_beyond_the_gap(
            rows in vec((0..60u32, 0..12u32), 0..80), gap in 0..5u32, k in 2..8usize, seed: u64,
        ) {
            let (positions, subjects): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
            for groups in [None, Some(&subjects[..])] {
                let holdout = Vec::from_iter(holdout_by_blocks(&positions, gap, groups, 0.2, Seed::new(seed)));
                for splits in [by_blocks(&positions, gap, groups, k, Seed::new(seed)), holdout] {
                    assert_sound(&splits, groups);
                    for TrainTest { train, test } in &splits {
                        let block = values_of(&positions, test);
                        let guarded = block.first().unwrap().saturating_sub(gap)..=block.last().unwrap() + gap;
                        let allowed = (0..positions.len() as u32).filter(|&row| !guarded.contains(&positions[row as usize]));
                        let allowed: BTreeSet<u32> = allowed.collect();
                        prop_assert!(train.iter().all(|row| allowed.contains(row)));
                        prop_assert!(groups.is_some() || train.len() == allowed.len());
                    }
                }
            }
        }

        #[test]
        fn distinct_times_give_every_fold_and_equal_sizes(order in Just(Vec::from_iter(0..70u32)).prop_shuffle(), k in 2..9usize) {
            let blocks = by_blocks(&order, 2, None, k, Seed::new(1));
            let steps = by_time(&as_times(&order), None, k, Seed::new(1));
            prop_assert_eq!((blocks.len(), steps.len()), (k, k));
            prop_assert_eq!(blocks.iter().map(|split| split.test.len()).sum::<usize>(), 70);
            prop_assert!(blocks.iter().all(|split| split.test.len().abs_diff(70 / k) <= 1));
            prop_assert!(steps.iter().all(|split| split.test.len().abs_diff(70 / (k + 1)) <= 1));
        }

        #[test]
        fn subjects_that_follow_one_another_stay_whole(sizes in vec(3..8usize, 15..30), k in 2..5usize, seed: u64) {
            let groups: Vec<u32> = sizes.iter().zip(0..).flat_map(|(&size, subject)| vec![subject; size]).collect();
            let positions = Vec::from_iter(0..groups.len() as u32);
            let mut splits = by_time(&as_times(&positions), Some(&groups), k, Seed::new(seed));
            splits.extend(by_blocks(&positions, 0, Some(&groups), k, Seed::new(seed)));
            prop_assert_eq!(splits.len(), 2 * k);
            for side in splits.iter().flat_map(|split| [&split.train, &split.test]) {
                let whole: usize = values_of(&groups, side).iter().map(|&subject| sizes[subject as usize]).sum();
                prop_assert_eq!(side.len(), whole);
            }
        }

        #[test]
        fn renaming_subjects_changes_nothing(rows in vec((0..30u32, 0..12u32), 2..80), seed: u64) {
            let (ticks, groups): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
            let renamed: Vec<u32> = groups.iter().map(|group| 11 - group).collect();
            let splits = |groups| by_time(&as_times(&ticks), Some(groups), 3, Seed::new(seed));
            prop_assert_eq!(splits(&groups), splits(&renamed));
        }
    }

    /// The expected rows are what scikit-learn's `TimeSeriesSplit(3).split` gives for 12 rows.
    #[test]
    fn splits_by_time_are_those_of_scikit_learn() {
        let expected =
            [3, 6, 9].map(|cut| TrainTest { train: (0..cut).collect(), test: (cut..cut + 3).collect() });
        assert_eq!(by_time(&as_times(&Vec::from_iter(0..12)), None, 3, Seed::new(1)), expected);
    }

    #[test]
    fn a_panel_tests_later_rows_of_half_its_subjects_and_not_always_the_same() {
        let (days, groups): (Vec<u32>, Vec<u32>) = (0..600).map(|row| (row / 10, row % 10)).unzip();
        let splits = by_time(&as_times(&days), Some(&groups), 5, Seed::new(1));
        let tested: Vec<_> = splits.iter().map(|split| values_of(&groups, &split.test)).collect();
        assert_eq!(tested.iter().map(BTreeSet::len).collect::<Vec<_>>(), [5; 5]);
        assert!(tested.iter().any(|subjects| *subjects != tested[0]));
    }

    #[test]
    fn rows_without_a_time_take_no_part_and_one_time_gives_no_split() {
        let split = holdout_by_time(&[2.0, f64::NAN, 1.0, 3.0], None, 0.3, Seed::new(1));
        assert_eq!(split, Some(TrainTest { train: vec![0, 2], test: vec![3] }));
        assert_eq!(by_time(&[5.0; 10], None, 3, Seed::new(1)), []);
    }
}
