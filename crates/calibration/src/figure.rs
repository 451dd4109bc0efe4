//! A measured rate or mean, and whether it is within its limit.

use std::fmt;

/// A rate may exceed its limit by this many standard errors: 32 errors in 400 for 5%.
const SIMULATION_ERRORS: f64 = 2.8;

/// One cell of the output. It is shown in bold if it is beyond its limit.
pub struct Figure {
    text: String,
    pub holds: bool,
}

impl Figure {
    /// The percentage of trials in which something happens that must happen at most at this `rate`.
    pub fn at_most(rate: f64, happens: impl Iterator<Item = bool>) -> Self {
        let (share, trials) = share_of(happens);
        Self { text: format!("{:.1}", 100.0 * share), holds: share <= rate + allowance(rate, trials) }
    }

    /// The same for something that must happen at least at this `rate`.
    pub fn at_least(rate: f64, happens: impl Iterator<Item = bool>) -> Self {
        let (share, trials) = share_of(happens);
        Self { text: format!("{:.1}", 100.0 * share), holds: share >= rate - allowance(rate, trials) }
    }

    /// A mean, times 100. It is there to be read, and has no limit.
    pub fn mean(values: impl Iterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.collect();
        Self { text: format!("{:.1}", 100.0 * values.iter().sum::<f64>() / values.len() as f64), holds: true }
    }

    pub fn not_applicable() -> Self {
        Self { text: "–".into(), holds: true }
    }
}

/// Whether the mean of some values is below 0 by more than simulation error.
pub fn is_clearly_negative(values: impl Iterator<Item = f64>) -> bool {
    let values: Vec<f64> = values.collect();
    let (count, mean) = (values.len() as f64, values.iter().sum::<f64>() / values.len() as f64);
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    mean < -SIMULATION_ERRORS * (variance / count).sqrt()
}

fn share_of(happens: impl Iterator<Item = bool>) -> (f64, f64) {
    let happens: Vec<bool> = happens.collect();
    let trials = happens.len() as f64;
    (happens.iter().filter(|&&did| did).count() as f64 / trials, trials)
}

fn allowance(rate: f64, trials: f64) -> f64 {
    SIMULATION_ERRORS * (rate * (1.0 - rate) / trials).sqrt()
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.holds { write!(f, "{}", self.text) } else { write!(f, "**{}**", self.text) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_may_miss_its_limit_by_simulation_error_and_no_more() {
        let in_400 = |count: usize| (0..400).map(move |trial| trial < count);
        assert!(Figure::at_most(0.05, in_400(32)).holds && !Figure::at_most(0.05, in_400(33)).holds);
        assert!(Figure::at_least(0.93, in_400(358)).holds && !Figure::at_least(0.93, in_400(357)).holds);
    }
}
