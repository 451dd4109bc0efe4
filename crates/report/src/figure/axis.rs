//! A linear axis with round ticks.

use crate::words::{Style, trimmed};

#[derive(Clone)]
pub struct Axis {
    pub label: String,
    pub low: f64,
    pub high: f64,
    is_percent: bool,
}

impl Axis {
    /// An axis that holds all the values.
    pub fn over(label: impl Into<String>, values: impl IntoIterator<Item = f64>, style: Style) -> Self {
        // Beyond this, the length of an axis would overflow.
        const LIMIT: f64 = 1e307;
        let (low, high) = extent(
            values
                .into_iter()
                .map(|value| if value.is_finite() { value.clamp(-LIMIT, LIMIT) } else { value }),
        );
        let margin = if high - low > 1e-9 * high.abs() { 0.0 } else { 0.05 * high.abs().max(1.0) };
        Self {
            label: label.into(),
            low: low - margin,
            high: high + margin,
            is_percent: style == Style::Percent,
        }
    }

    /// From 0 to 1.
    pub fn unit(label: &str) -> Self {
        Self::over(label, [0.0, 1.0], Style::General)
    }

    /// Widened so that both ends are ticks.
    pub fn rounded(self) -> Self {
        let step = self.step();
        Self {
            low: (self.low / step + 1e-9).floor() * step,
            high: (self.high / step - 1e-9).ceil() * step,
            ..self
        }
    }

    /// Where a value lies when the axis runs between two pixels.
    pub(super) fn place(&self, value: f64, (start, end): (f64, f64)) -> f64 {
        start + (end - start) * share_between(value, self.low, self.high).clamp(-1e3, 1e3)
    }

    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        let step = self.step();
        let (first, last) =
            ((self.low / step - 1e-9).ceil() as i64, (self.high / step + 1e-9).floor() as i64);
        let (scale, unit) = if self.is_percent { (100.0, "%") } else { (1.0, "") };
        let decimals = (-(scale * step).log10() - 1e-9).ceil().max(0.0) as usize;
        let label = |value: f64| match value {
            _ if value != 0.0 && !(1e-4..1e5).contains(&step) => {
                format!("{:e}", format!("{value:.6e}").parse().unwrap_or(value))
            }
            _ => trimmed(scale * value, decimals) + unit,
        };
        (first..=last).map(|i| i as f64 * step).map(|value| (value, label(value).replace('-', "−"))).collect()
    }

    /// The least of 1, 2 or 5 times a power of ten that cuts the axis into at most six steps.
    fn step(&self) -> f64 {
        let least = (self.high - self.low) / 6.0;
        let power = 10f64.powf(least.log10().floor());
        power
            * [1.0, 2.0, 5.0].into_iter().find(|digit| digit * power >= least * (1.0 - 1e-9)).unwrap_or(10.0)
    }
}

/// How far a value lies along the way from `low` to `high`. Halving them first keeps the differences finite.
pub fn share_between(value: f64, low: f64, high: f64) -> f64 {
    (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0).max(f64::MIN_POSITIVE)
}

/// The least and the greatest finite value, or 0 and 1 if there is none.
pub fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let finite = values.into_iter().filter(|value| value.is_finite()).map(|value| (value, value));
    finite.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64], style: Style) -> Vec<String> {
        Axis::over("", values.to_vec(), style).rounded().ticks().into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round_and_hold_the_values() {
        assert_eq!(labels(&[0.0, 1.0], Style::General), ["0", "0.2", "0.4", "0.6", "0.8", "1"]);
        assert_eq!(labels(&[0.62, 0.99], Style::Percent), ["60%", "70%", "80%", "90%", "100%"]);
        assert_eq!(labels(&[-30.0, 190.0], Style::General), ["−50", "0", "50", "100", "150", "200"]);
    }

    #[test]
    fn extreme_values_have_finite_ticks() {
        assert_eq!(
            labels(&[1e300, 3e300], Style::General),
            ["1e300", "1.5e300", "2e300", "2.5e300", "3e300"]
        );
        assert!(!labels(&[f64::MIN, f64::MAX], Style::General).concat().contains("inf"));
    }

    #[test]
    fn one_value_or_none_still_makes_an_axis() {
        for values in [&[][..], &[0.0], &[7e12, 7e12], &[f64::NAN, f64::INFINITY]] {
            assert!((2..=9).contains(&labels(values, Style::General).len()), "{values:?}");
        }
    }
}
