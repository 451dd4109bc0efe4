//! `[evaluate]`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Analysis;
use frame::Damage;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Evaluate {
    /// The metric that ranks the models.
    pub metric: Option<String>,
    /// The significance level. Intervals cover 1 − alpha.
    pub alpha: f64,
    /// Tests to run beside those that follow from the design of the run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
    /// Scores that differ by less than this are equivalent, for the Bayesian test.
    pub rope: f64,
    /// How often the whole search is repeated on shuffled labels.
    pub permutations: usize,
    /// Kinds of damage under which the models are scored again, at three strengths each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stress: Vec<Damage>,
    /// Columns whose subgroups are scored apart.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by: Vec<String>,
    /// Named sets of predictors, which are compared with one another and with all predictors, on the same folds.
    /// In a column's name, `*` stands for any text.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub features: BTreeMap<String, Vec<String>>,
    /// Pair the rows of two classes in order, and run one paired t-test on all the cells of the
    /// columns whose names start with this.
    pub flatten: Option<String>,
    /// Descriptive statistics and tests on the tables' own columns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub analysis: Vec<Analysis>,
}

impl Default for Evaluate {
    fn default() -> Self {
        Self {
            metric: None,
            alpha: 0.05,
            tests: Vec::new(),
            rope: 0.01,
            permutations: 0,
            stress: Vec::new(),
            by: Vec::new(),
            features: BTreeMap::new(),
            flatten: None,
            analysis: Vec::new(),
        }
    }
}

/// A scheme of repeated folds that a test needs beside `main`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Scheme {
    pub name: &'static str,
    pub repeats: usize,
    pub folds: usize,
}

impl Scheme {
    pub const FIVE_BY_TWO: Self = Self { name: "5x2", repeats: 5, folds: 2 };
    pub const TEN_BY_TEN: Self = Self { name: "10x10", repeats: 10, folds: 10 };
}

impl Evaluate {
    /// A test that needs a scheme of its own starts with that scheme's name.
    pub fn schemes(&self) -> Vec<Scheme> {
        let is_needed = |scheme: &Scheme| self.tests.iter().any(|test| test.starts_with(scheme.name));
        [Scheme::FIVE_BY_TWO, Scheme::TEN_BY_TEN].into_iter().filter(is_needed).collect()
    }

    /// Each kind of damage at each of its strengths.
    pub fn damages(&self) -> impl Iterator<Item = (Damage, f64)> {
        self.stress.iter().flat_map(|&damage| damage.strengths().map(|strength| (damage, strength)))
    }

    /// Says which setting is out of range, and what it must be.
    pub fn check(&self) -> Result<(), String> {
        if let Some(position) =
            (1..self.stress.len()).find(|&position| self.stress[..position].contains(&self.stress[position]))
        {
            return Err(format!("stress lists `{}` twice; name it once", self.stress[position].name()));
        }
        if let Some((name, _)) = self.features.iter().find(|(name, set)| name.is_empty() || set.is_empty()) {
            return Err(format!(
                "the set of features `{name}` needs a name and a column, as in basic=age,sex"
            ));
        }
        if !(self.alpha > 0.0 && self.alpha <= 0.5) {
            return Err(format!("alpha is {}; it must be above 0 and at most 0.5, such as 0.05", self.alpha));
        }
        if !(self.rope >= 0.0 && self.rope.is_finite()) {
            return Err(format!("rope is {}; it must be a difference in score, such as 0.01", self.rope));
        }
        if self.permutations > 100_000 {
            return Err(format!("permutations is {}; it must be at most 100000", self.permutations));
        }
        Ok(())
    }
}
