//! What every test returns.

use std::f64::consts::{LN_2, LN_10};
use std::fmt;

/// A test's outcome, or why these data have none.
pub type Tested = Result<Outcome, Undefined>;

/// The result of a two-sided test. Signs read as the first sample minus the second.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The rows, pairs, subjects, folds or tasks that the test counted.
    pub n: usize,
    pub statistic: f64,
    pub df: Option<f64>,
    /// The denominator's degrees of freedom, for an F test.
    pub df2: Option<f64>,
    pub p: P,
    pub effect: Effect,
    /// Which form of the test was used.
    pub method: String,
}

/// How large a difference is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    pub name: &'static str,
    pub value: f64,
    /// Covers 1 − alpha.
    pub interval: Option<(f64, f64)>,
}

/// Why a test has no result on these data.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Undefined(pub String);

/// A probability, held as its logarithm so that a tiny one keeps its size.
///
/// ```
/// let p = stats::distribution::t_tail(49.473, 19_999.0);
/// assert_eq!(p.to_string(), "3.45e-504");
/// assert_eq!(p.value(), f64::MIN_POSITIVE);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct P(f64);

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

impl P {
    pub const ONE: Self = Self(0.0);

    pub fn new(p: f64) -> Self {
        Self::from_ln(p.ln())
    }

    /// Caps the probability at 1.
    pub fn from_ln(ln: f64) -> Self {
        Self(if ln >= 0.0 { 0.0 } else { ln })
    }

    /// Never 0: a probability below the smallest normal double is given as that bound.
    pub fn value(self) -> f64 {
        self.0.exp().clamp(f64::MIN_POSITIVE, 1.0)
    }

    pub fn ln(self) -> f64 {
        self.0
    }

    pub fn log10(self) -> f64 {
        self.0 / LN_10
    }

    /// Two tails from one.
    pub fn doubled(self) -> Self {
        Self::from_ln(self.0 + LN_2)
    }

    pub(crate) fn complement(self) -> Self {
        Self::from_ln((-self.0.exp_m1()).ln())
    }
}

impl fmt::Display for P {
    /// Three significant digits.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // The nudge carries 9.996 over to the next power of ten, as rounding will.
        let exponent = (self.log10() - 0.9995_f64.log10()).floor();
        if exponent >= -4.0 {
            write!(f, "{:.*}", (2.0 - exponent) as usize, self.value())
        } else {
            write!(f, "{:.2}e{exponent}", 10_f64.powf(self.log10() - exponent))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_probability_shows_three_digits_at_any_size() {
        let shown = [1.0, 0.04321, 0.000_123_4, 9.9996e-8, 2.5e-300].map(|p| P::new(p).to_string());
        assert_eq!(shown, ["1.00", "0.0432", "0.000123", "1.00e-7", "2.50e-300"]);
    }
}
