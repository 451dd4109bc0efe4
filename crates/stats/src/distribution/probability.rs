//! A probability that cannot underflow.

use std::f64::consts::{LN_2, LN_10};
use std::fmt;

/// A probability, held as its logarithm so that a tiny one keeps its size.
///
/// ```
/// let p = stats::distribution::t_tail(49.473, 19_999.0);
/// assert_eq!(p.to_string(), "3.45e-504");
/// assert_eq!(p.value(), f64::MIN_POSITIVE);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct P(f64);

impl P {
    /// Certainty.
    pub const ONE: Self = Self(0.0);

    /// From the probability itself.
    pub fn new(p: f64) -> Self {
        Self::from_ln(p.ln())
    }

    /// From its natural logarithm. The probability is capped at 1.
    pub fn from_ln(ln: f64) -> Self {
        Self(if ln >= 0.0 { 0.0 } else { ln })
    }

    /// The probability itself. It is never 0: a probability below the smallest normal double is given as that bound.
    pub fn value(self) -> f64 {
        self.0.exp().clamp(f64::MIN_POSITIVE, 1.0)
    }

    /// The natural logarithm.
    pub fn ln(self) -> f64 {
        self.0
    }

    /// The logarithm to base ten.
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
