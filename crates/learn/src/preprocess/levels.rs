//! Coding the levels of a category, with the rare ones pooled.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// This many of the commonest levels are kept however few their rows, as in a tiny table.
const ALWAYS_KEPT: usize = 10;
/// The most levels that a category keeps. Each is a column for most learners, so their number must be
/// bounded.
pub const MAX_LEVELS: usize = 100;

/// The codes of the levels that the training rows show often enough to learn from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LevelEncoder {
    /// The levels with a code of their own, ascending. The code is the index here.
    kept: Vec<u32>,
    /// Whether the training rows had other levels. Those share the next code with levels that were never
    /// seen.
    pooled: bool,
}

impl LevelEncoder {
    /// Chooses the levels to keep. Beyond the commonest few, those with fewer than `rare` rows are pooled.
    pub fn fit(values: impl Iterator<Item = f64>, rare: usize) -> Self {
        let mut counts = BTreeMap::new();
        values
            .filter(|value| value.is_finite())
            .for_each(|level| *counts.entry(level as u32).or_insert(0) += 1);
        let mut commonest: Vec<(u32, usize)> = counts.into_iter().collect();
        commonest.sort_by_key(|&(_, count)| Reverse(count));
        let not_rare = commonest.partition_point(|&(_, count)| count >= rare);
        let keep = not_rare.clamp(ALWAYS_KEPT, MAX_LEVELS);
        let mut kept: Vec<u32> = commonest.iter().take(keep).map(|&(level, _)| level).collect();
        kept.sort_unstable();
        // A column without any value keeps the pooled level, so that it still has a column.
        Self { pooled: kept.len() < commonest.len() || kept.is_empty(), kept }
    }

    /// Returns a level's code. A level that was never seen joins the pool, or counts as missing if there is
    /// none.
    pub fn code(&self, level: u32) -> Option<u32> {
        let code = self.kept.binary_search(&level).ok().or(self.pooled.then_some(self.kept.len()))?;
        Some(code as u32)
    }

    /// The number of codes.
    pub fn count(&self) -> u32 {
        self.kept.len() as u32 + u32::from(self.pooled)
    }

    /// Returns the level that has this code, or None for the pool.
    pub fn original(&self, code: u32) -> Option<u32> {
        self.kept.get(code as usize).copied()
    }
}
