//! `[[evaluate.analysis]]`: one test on a table's own columns. `bakeoff test` takes the same settings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Analysis {
    /// The name of an imported or simulated table. Unset, the analysis runs on each.
    pub table: Option<String>,
    /// The test, as `bakeoff test --help` lists them.
    pub test: String,
    /// The columns to test. The default is all that suit the test.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// The column of true labels, where `columns` hold predictions or scores.
    pub truth: Option<String>,
    /// The column whose levels are compared.
    pub between: Option<String>,
    /// The test runs within each level of each of these columns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by: Vec<String>,
    /// The column that names each row's subject, or "none". The default is the task's.
    pub group: Option<String>,
    /// The positive class. The default is 1, true or yes, or else the rarer.
    pub positive: Option<String>,
    /// The metric that a bootstrap of predictions estimates. The default is accuracy.
    pub metric: Option<String>,
    /// The folds in each repeat, where rows are folds. The default is the count of a column `fold`.
    pub folds: Option<usize>,
    /// Whether the lowest score gets rank 1.
    pub lower_is_better: bool,
    /// How p is adjusted for the number of tests in this analysis.
    pub adjust: Adjustment,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Adjustment {
    /// Bounds the chance of any false alarm.
    #[default]
    Holm,
    /// Bounds the expected share of false alarms among the findings.
    BenjaminiHochberg,
}
