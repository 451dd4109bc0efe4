//! How often `top` chose each column. A column that few splits choose owes its place to luck.

use std::cmp::Reverse;

use artifact::records::ColumnSelection;
use artifact::{MAIN, Split};
use learn::models::baseline::Majority;
use learn::preprocess::Preprocess;
use learn::{LearnerModel, LearnerSettings};
use rayon::prelude::*;
use seed::Seed;

use super::Refit;
use crate::Entry;

/// The first splits tell as much as all would.
const MAX_SPLITS: usize = 25;

impl Refit<'_> {
    /// The columns that any split chose, the most often chosen first. There are none unless the user set `top`.
    pub(super) fn selections(&self, winner: &Entry) -> Vec<ColumnSelection> {
        let preprocess = &winner.model.learners()[0].preprocess;
        if preprocess.top.is_none() || !self.run.settings.train.preprocess.contains_key("top") {
            return Vec::new();
        }
        let choose = |split: &&Split| {
            let seed = crate::seed_of_split(self.run, MAIN, split.repeat, split.fold);
            self.selected_columns(preprocess.clone(), &self.training_rows(split), seed).ok()
        };
        let choices: Vec<Vec<usize>> = self.splits.par_iter().take(MAX_SPLITS).filter_map(choose).collect();
        let mut counts = vec![0; self.data.predictors.len()];
        choices.iter().flatten().for_each(|&column| counts[column] += 1);
        let record = |(column, chosen): (&String, usize)| ColumnSelection {
            task: self.task.task.clone(),
            column: column.clone(),
            chosen,
            splits: choices.len(),
        };
        let mut selections: Vec<_> =
            self.data.predictors.iter().zip(counts).filter(|&(_, chosen)| chosen > 0).map(record).collect();
        selections.sort_by_key(|selection| Reverse(selection.chosen));
        selections
    }

    /// The columns that some preprocessing keeps when it is fitted to these rows.
    pub(super) fn selected_columns(
        &self,
        preprocess: Preprocess,
        rows: &[u32],
        seed: Seed,
    ) -> learn::Result<Vec<usize>> {
        let model = LearnerModel { preprocess, settings: LearnerSettings::Majority(Majority::default()) };
        Ok(model.prepare(&self.data.dataset, rows, seed, self.memory())?.preprocessor.selected_columns())
    }
}
