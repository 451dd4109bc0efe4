//! What featurize said of each task.

use artifact::records::{ColumnRole, ModelRole, Task, Variant};
use artifact::{EXTERNAL, Folder, MAIN, NONE, Split};
use error::Result;
use frame::groups::by_key;

use crate::Entry;

/// A task, with its columns, variants and splits.
pub(crate) struct TaskSetup {
    pub task: Task,
    /// The models that it runs, as they suit it.
    pub entries: Vec<Entry>,
    /// The existing scores that compete with them.
    pub scores: Vec<Entry>,
    pub roles: Vec<ColumnRole>,
    pub variants: Vec<Variant>,
    /// In order of scheme, repeat and fold.
    pub splits: Vec<Split>,
}

impl TaskSetup {
    pub fn read_all(run: &Folder, entries: &[Entry]) -> Result<Vec<Self>> {
        let mut roles = by_key(run.read::<ColumnRole>()?, |role| role.task.clone());
        let mut variants = by_key(run.read::<Variant>()?, |variant| variant.task.clone());
        let mut splits = by_key(run.splits()?, |split| split.task.clone());
        let for_task = |task: &Task, are_scores: bool| {
            let wanted = entries.iter().filter(|entry| (entry.role == ModelRole::Score) == are_scores);
            wanted.filter_map(|entry| entry.for_task(task)).collect()
        };
        let setup = |task: Task| Self {
            entries: for_task(&task, false),
            scores: for_task(&task, true),
            roles: roles.swap_remove(&task.task).unwrap_or_default(),
            variants: variants.swap_remove(&task.task).unwrap_or_default(),
            splits: splits.swap_remove(&task.task).unwrap_or_default(),
            task,
        };
        Ok(run.read::<Task>()?.into_iter().map(setup).collect())
    }

    /// The splits that give the verdict's scores.
    pub fn main_splits(&self) -> impl Iterator<Item = &Split> {
        self.splits.iter().filter(|split| split.scheme == MAIN)
    }

    /// The splits that a variant runs on. A set of predictors is scored as fully as all of them are, and any other
    /// change to the data runs on the first repeat of `main` alone.
    pub fn splits_of(&self, variant: &Variant) -> impl Iterator<Item = &Split> {
        self.splits.iter().filter(|split| match variant.kind.as_str() {
            NONE => true,
            Variant::FEATURE_SET => [MAIN, EXTERNAL].contains(&split.scheme.as_str()),
            _ => split.scheme == MAIN && split.repeat == 0,
        })
    }

    /// How many times each model is fitted.
    pub fn fits_per_model(&self) -> usize {
        self.variants.iter().map(|variant| self.splits_of(variant).count()).sum()
    }
}
