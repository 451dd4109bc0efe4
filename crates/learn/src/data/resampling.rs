//! How rows may be divided into training and test rows.

use seed::Seed;
use stats::folds;
use stats::ordered_folds::{self, TrainTest};

use crate::grouping::take;

/// What every division of some rows must respect: their subjects, and their order.
///
/// It has an entry for each row, and travels with the rows into every subset of them. Whatever holds rows out
/// within the training rows, such as tuning or early stopping, gets its splits from here.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resampling {
    /// Each row's subject, as a whole number from 0. No subject has rows on both sides of a split.
    pub groups: Option<Vec<u32>>,
    /// How the rows depend on their neighbours.
    pub order: RowOrder,
}

/// How rows depend on their neighbours, and so which may be tested together.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum RowOrder {
    /// Their order means nothing. Splits are random, and stratified by class.
    #[default]
    Random,
    /// Splits train on the past and test on what follows.
    Time {
        /// Each row's time, in any unit. A row whose time is NaN takes part in no split.
        times: Vec<f64>,
    },
    /// Splits test on a block of adjacent rows, and train on the rows beyond a gap on either side.
    Blocks {
        /// Each row's position, such as its row number in the file.
        positions: Vec<u32>,
        /// How many positions on each side of a block are left out of training.
        gap: u32,
    },
}

impl Resampling {
    /// Returns the resampling of the given rows, in the given order.
    pub fn take_rows(&self, rows: &[u32]) -> Self {
        let order = match &self.order {
            RowOrder::Random => RowOrder::Random,
            RowOrder::Time { times } => RowOrder::Time { times: take(times, rows) },
            RowOrder::Blocks { positions, gap } => {
                RowOrder::Blocks { positions: take(positions, rows), gap: *gap }
            }
        };
        Self { groups: self.groups.as_deref().map(|groups| take(groups, rows)), order }
    }

    /// Makes the splits of a cross-validation with up to `count` folds. No row is tested twice, and no split
    /// has an empty side, so there are none if the rows cannot be divided, as with a single subject.
    pub fn folds(&self, labels: &[u32], count: usize, seed: Seed) -> Vec<TrainTest> {
        let groups = self.groups.as_deref();
        let count = count.min(labels.len());
        match &self.order {
            RowOrder::Random => each_against_the_rest(&folds::stratified(labels, groups, count, seed)),
            RowOrder::Time { times } => ordered_folds::by_time(times, groups, count, seed),
            RowOrder::Blocks { positions, gap } => {
                ordered_folds::by_blocks(positions, *gap, groups, count, seed)
            }
        }
    }

    /// Makes one split that tests about `share` of the rows. Each side is in ascending order. None if the
    /// rows cannot be divided.
    pub fn holdout(&self, labels: &[u32], share: f64, seed: Seed) -> Option<TrainTest> {
        let groups = self.groups.as_deref();
        match &self.order {
            RowOrder::Random => {
                let test = folds::holdout(labels, groups, share, seed);
                let is_training = |row: &u32| test.binary_search(row).is_err();
                let train: Vec<u32> = (0..labels.len() as u32).filter(is_training).collect();
                (!train.is_empty() && !test.is_empty()).then_some(TrainTest { train, test })
            }
            RowOrder::Time { times } => ordered_folds::holdout_by_time(times, groups, share, seed),
            RowOrder::Blocks { positions, gap } => {
                ordered_folds::holdout_by_blocks(positions, *gap, groups, share, seed)
            }
        }
    }
}

/// Makes a split for each fold, which trains on the rows of the other folds, fold after fold.
fn each_against_the_rest(folds: &[Vec<u32>]) -> Vec<TrainTest> {
    if folds.len() < 2 {
        return Vec::new();
    }
    let split = |fold: usize| TrainTest {
        train: [folds[..fold].concat(), folds[fold + 1..].concat()].concat(),
        test: folds[fold].clone(),
    };
    (0..folds.len()).map(split).collect()
}
