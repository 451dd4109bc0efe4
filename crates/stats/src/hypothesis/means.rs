//! Tests of means: Student's and Welch's t, and analysis of variance.

use super::outcome::require;
use crate::describe::{differences, divided, magnitude, mean, squared_deviations, standard_deviation};
use crate::distribution::{f_tail, t_critical, t_tail};
use crate::{Effect, Outcome, P, Tested, Undefined};

pub(crate) const MEAN_DIFFERENCE: &str = "mean difference";

/// Student's t on the differences between paired measurements.
///
/// ```
/// let outcome = stats::paired_t(&[5.1, 4.9, 6.2, 5.8], &[4.8, 4.7, 5.5, 5.6], 0.05)?;
/// assert_eq!(outcome.df, Some(3.0));
/// assert_eq!(outcome.p.to_string(), "0.0605");
/// # Ok::<(), stats::Undefined>(())
/// ```
pub fn paired_t(a: &[f64], b: &[f64], alpha: f64) -> Tested {
    require(a.len() > 1, "it needs at least 2 pairs")?;
    let (differences, n) = (differences(a, b), a.len() as f64);
    let estimate = Estimate {
        value: mean(&differences),
        error: standard_deviation(&differences) / n.sqrt(),
        df: n - 1.0,
    };
    estimate.test(a.len(), alpha, "paired t")
}

/// Welch's t for two independent samples, whose variances may differ.
pub fn welch_t(a: &[f64], b: &[f64], alpha: f64) -> Tested {
    require(a.len() > 1 && b.len() > 1, "it needs at least 2 values in each group")?;
    let (m, n) = (a.len() as f64, b.len() as f64);
    let (error_of_a, error_of_b) = (standard_deviation(a) / m.sqrt(), standard_deviation(b) / n.sqrt());
    let error = error_of_a.hypot(error_of_b);
    // Welch and Satterthwaite's degrees of freedom follow from the first group's share of the variance.
    let share = if error > 0.0 { (error_of_a / error).powi(2) } else { 0.5 };
    let df = 1.0 / (share.powi(2) / (m - 1.0) + (1.0 - share).powi(2) / (n - 1.0));
    Estimate { value: mean(a) - mean(b), error, df }.test(a.len() + b.len(), alpha, "Welch's t")
}

/// One-way analysis of variance. Empty groups are left out.
pub fn anova(groups: &[impl AsRef<[f64]>]) -> Tested {
    let groups = occupied(groups)?;
    let scale = magnitude(&groups.concat());
    let groups: Vec<_> = groups.iter().map(|group| divided(group, scale)).collect();
    let all = groups.concat();
    require(all.len() > groups.len(), "it needs more values than groups")?;
    let grand = mean(&all);
    let between: f64 = groups.iter().map(|group| group.len() as f64 * (mean(group) - grand).powi(2)).sum();
    let within: f64 = groups.iter().map(|group| squared_deviations(group)).sum();
    require(within > 0.0 || between == 0.0, "the values do not vary within any group")?;
    let (df, df2) = ((groups.len() - 1) as f64, (all.len() - groups.len()) as f64);
    let f = ratio(between / df, within / df2);
    let effect = Effect::point("eta squared", ratio(between, between + within));
    Ok(Outcome::new(all.len(), f, f_tail(f, df, df2), effect, "one-way ANOVA").with_dfs(df, df2))
}

/// The groups that have values.
pub(crate) fn occupied(groups: &[impl AsRef<[f64]>]) -> Result<Vec<&[f64]>, Undefined> {
    let groups: Vec<_> = groups.iter().map(AsRef::as_ref).filter(|group| !group.is_empty()).collect();
    require(groups.len() > 1, "it needs at least 2 groups with values")?;
    Ok(groups)
}

/// A quotient in which 0/0 is 0: samples that do not differ at all are no evidence of a difference.
pub(crate) fn ratio(numerator: f64, denominator: f64) -> f64 {
    if numerator == 0.0 { 0.0 } else { numerator / denominator }
}

/// A mean difference whose standardised error follows Student's t.
pub(crate) struct Estimate {
    pub value: f64,
    /// The standard error.
    pub error: f64,
    pub df: f64,
}

impl Estimate {
    pub fn test(&self, n: usize, alpha: f64, method: &str) -> Tested {
        let t = self.standardise(self.value)?;
        Ok(Outcome::new(n, t, self.p(t), self.effect(alpha), method).with_df(self.df))
    }

    /// A difference in standard errors. A spread of mere rounding error would make it look certain.
    pub fn standardise(&self, difference: f64) -> Result<f64, Undefined> {
        let error = self.error;
        require(error.is_finite(), "the values are too large; rescale them")?;
        require(error >= 1e-13 * difference.abs(), "the difference never varies, so its error is unknown")?;
        Ok(ratio(difference, error))
    }

    pub fn p(&self, t: f64) -> P {
        t_tail(t.abs(), self.df).doubled()
    }

    pub fn effect(&self, alpha: f64) -> Effect {
        Effect::around(MEAN_DIFFERENCE, self.value, t_critical(alpha, self.df) * self.error)
    }
}
