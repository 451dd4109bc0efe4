//! The levels of a category that the training rows show often enough to learn from.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// This many of the commonest levels are kept however few their rows, as in a tiny table.
const ALWAYS_KEPT: usize = 10;
/// Each level is a column for most learners, so their number is bounded.
pub const MAX_LEVELS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LevelEncoder {
    /// The levels with a code of their own, ascending. The code is the index here.
    kept: Vec<u32>,
    /// Whether the training rows had other levels. Those share the next code with unseen ones.
    pooled: bool,
}

impl LevelEncoder {
    pub fn fit(values: impl Iterator<Item = f64>, rare: usize) -> Self {
        let mut counts = BTreeMap::new();
        values
            .filter(|value| value.is_finite())
            .for_each(|level| *counts.entry(level as u32).or_insert(0) += 1);
        let mut commonest: Vec<(u32, usize)> = counts.into_iter().collect();
        commonest.sort_by_key(|&(_, count)| Reverse(count));
        let common = commonest
            .iter()
            .enumerate()
            .take_while(|&(place, &(_, count))| place < ALWAYS_KEPT || count >= rare);
        let mut kept: Vec<u32> = common.take(MAX_LEVELS).map(|(_, &(level, _))| level).collect();
        kept.sort_unstable();
        // A column without any value keeps the pooled level, so that it still has a column.
        Self { pooled: kept.len() < commonest.len() || kept.is_empty(), kept }
    }

    /// An unseen level counts as rare where there are rare levels, and else as missing.
    pub fn code(&self, level: u32) -> Option<u32> {
        let code = self.kept.binary_search(&level).ok().or(self.pooled.then_some(self.kept.len()))?;
        Some(code as u32)
    }

    pub fn count(&self) -> u32 {
        self.kept.len() as u32 + u32::from(self.pooled)
    }

    /// The level that has this code; none for the pool.
    pub fn original(&self, code: u32) -> Option<u32> {
        self.kept.get(code as usize).copied()
    }
}
