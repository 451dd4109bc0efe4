//! `[splits]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::TaskPlan;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Splits {
    /// The number of folds.
    pub folds: usize,
    /// How often the folds are drawn anew. By default small tables get more repeats.
    pub repeats: Option<usize>,
    /// Hold out this share of the rows in place of folds.
    pub holdout: Option<f64>,
    /// Make one fold of each subject.
    pub leave_one_group_out: bool,
    /// Unshuffled folds take each class's rows in the order of the table.
    pub shuffle: bool,
    /// Make folds of adjacent rows, and leave a gap between each fold and its training rows.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub blocks: bool,
    /// How many rows on each side of a block stay out of training. By default, as many as are alike.
    pub gap: Option<u32>,
    /// A flattering protocol to show beside the estimate. The verdict never rests on it.
    pub best_of: Option<BestOf>,
}

/// Some random rows are set aside, whatever their subjects. The rest make as many folds as there are
/// fits, each fit leaves one out, and the best score on some of the rows set aside is reported.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BestOf {
    pub fits: usize,
    /// How many rows are set aside.
    pub aside: usize,
    /// How many of those are scored.
    pub scored: usize,
}

impl BestOf {
    /// The scheme of the fits. Its score is their mean.
    pub const SCHEME: &str = "each-fit";
    /// What the best fit's score is listed under.
    pub const BEST: &str = "best-fit";
}

impl Default for Splits {
    fn default() -> Self {
        Self {
            folds: 5,
            repeats: None,
            holdout: None,
            leave_one_group_out: false,
            shuffle: true,
            blocks: false,
            gap: None,
            best_of: None,
        }
    }
}

impl Splits {
    /// Whether a second repeat would draw other splits.
    pub fn is_random(&self) -> bool {
        self.shuffle && !self.leave_one_group_out
    }

    /// Refuses settings that ask for two ways to split one table.
    pub(crate) fn check_task(&self, task: &TaskPlan) -> Result<(), String> {
        let ways = [
            ("time", task.time_column().is_some()),
            ("blocks", self.blocks),
            ("fold", task.fold.is_some()),
            ("leave_one_group_out", self.leave_one_group_out),
            ("shuffle = false", !self.shuffle),
        ];
        let mut asked = ways.iter().filter(|(_, is_set)| *is_set).map(|(name, _)| name);
        match (asked.next(), asked.next()) {
            (Some(&"leave_one_group_out"), _) => Ok(()),
            (Some(first), Some(second)) => {
                Err(format!("`{first}` and `{second}` exclude each other; choose one"))
            }
            (Some(&"fold"), None) if self.holdout.is_some() => {
                Err("`fold` and `holdout` exclude each other; choose one".into())
            }
            (Some(way), None) if self.repeats.is_some_and(|repeats| repeats > 1) => {
                Err(format!("with `{way}` the folds are the same every time; set repeats to 1"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        if self.gap.is_some() && !self.blocks {
            return Err("a gap lies between blocks; set `blocks` too, or leave out `gap`".into());
        }
        if self.folds < 2 {
            return Err(format!("folds is {}; it must be at least 2", self.folds));
        }
        if let Some(repeats) = self.repeats.filter(|repeats| !(1..=1000).contains(repeats)) {
            return Err(format!("repeats is {repeats}; it must be from 1 to 1000"));
        }
        if !self.is_random() && self.repeats.is_some_and(|repeats| repeats > 1) {
            return Err(
                "unshuffled and leave-one-group-out folds are the same every time; set repeats to 1".into()
            );
        }
        if self
            .best_of
            .is_some_and(|best_of| best_of.fits < 2 || !(1..=best_of.aside).contains(&best_of.scored))
        {
            return Err("best_of needs at least 2 fits, and from 1 to `aside` rows that are scored".into());
        }
        match self.holdout {
            Some(_) if !self.shuffle => {
                Err("a holdout is drawn at random; to test on rows of your choice, give them as --test"
                    .into())
            }
            Some(share) if !(share > 0.0 && share < 1.0) => {
                Err(format!("holdout is {share}; it must be a share, such as 0.2"))
            }
            Some(_) if self.leave_one_group_out => {
                Err("holdout and leave_one_group_out exclude each other; choose one".into())
            }
            _ => Ok(()),
        }
    }
}
