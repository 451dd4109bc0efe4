//! What every test returns.

use crate::P;

/// A test's outcome, or why these data have none.
pub type Tested = Result<Outcome, Undefined>;

/// The result of a two-sided test. Signs read as the first sample minus the second.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The rows, pairs, subjects, folds or tasks that the test counted.
    pub n: usize,
    /// The test statistic.
    pub statistic: f64,
    /// Its degrees of freedom, where it has any.
    pub df: Option<f64>,
    /// The denominator's degrees of freedom, for an F test.
    pub df2: Option<f64>,
    /// The p-value.
    pub p: P,
    /// The size of the difference.
    pub effect: Effect,
    /// Which form of the test was used.
    pub method: String,
}

/// How large a difference is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    /// What is measured, such as "mean difference".
    pub name: &'static str,
    /// The estimate.
    pub value: f64,
    /// Covers 1 − alpha.
    pub interval: Option<(f64, f64)>,
}

/// Why a test has no result on these data.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Undefined(pub String);

impl Outcome {
    pub(crate) fn new(n: usize, statistic: f64, p: P, effect: Effect, method: impl Into<String>) -> Self {
        Self { n, statistic, df: None, df2: None, p, effect, method: method.into() }
    }

    pub(crate) fn with_df(self, df: f64) -> Self {
        Self { df: Some(df), ..self }
    }

    pub(crate) fn with_dfs(self, df: f64, df2: f64) -> Self {
        Self { df: Some(df), df2: Some(df2), ..self }
    }
}

impl Effect {
    pub(crate) fn point(name: &'static str, value: f64) -> Self {
        Self { name, value, interval: None }
    }

    pub(crate) fn around(name: &'static str, value: f64, margin: f64) -> Self {
        Self { name, value, interval: Some((value - margin, value + margin)) }
    }
}

/// Stops a test that its data cannot support.
pub(crate) fn require(holds: bool, reason: &str) -> Result<(), Undefined> {
    if holds { Ok(()) } else { Err(Undefined(reason.into())) }
}
