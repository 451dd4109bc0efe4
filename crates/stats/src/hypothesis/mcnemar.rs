//! Whether classifiers that were scored on the same rows are right equally often.

use super::means::ratio;
use super::outcome::require;
use crate::describe::{mean, variance};
use crate::distribution::{binomial_tail, chi_square_tail, normal_critical, t_critical};
use crate::{Effect, Outcome, P, Tested};

const DIFFERENCE: &str = "difference in proportions";

/// The rows on which one of two classifiers is right and the other wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Discordance {
    /// The rows on which only the first is right.
    pub only_a: usize,
    /// The rows on which only the second is right.
    pub only_b: usize,
    /// All rows, those with agreement included.
    pub rows: usize,
}

/// How McNemar's test gets its p.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum McNemar {
    /// The binomial test, counting half of the observed outcome (Fagerland, Lydersen and Laake 2013).
    MidP,
    /// The binomial test.
    Exact,
    /// Without a continuity correction.
    ChiSquare,
}

impl Discordance {
    /// From whether each classifier is right on each row.
    pub fn of(a: &[bool], b: &[bool]) -> Self {
        assert_eq!(a.len(), b.len(), "paired samples have equal lengths");
        let only = |a: &[bool], b: &[bool]| a.iter().zip(b).map(|(a, b)| u32::from(a & !b)).sum::<u32>();
        Self { only_a: only(a, b) as usize, only_b: only(b, a) as usize, rows: a.len() }
    }

    /// Bonett and Price's (2012) interval: Wald's, with one row added to each discordant cell.
    fn effect(self, alpha: f64) -> Effect {
        let n = self.rows as f64 + 2.0;
        let (a, b) = ((self.only_a + 1) as f64 / n, (self.only_b + 1) as f64 / n);
        let margin = normal_critical(alpha) * ((a + b - (a - b).powi(2)) / n).sqrt();
        Effect {
            name: DIFFERENCE,
            value: (self.only_a as f64 - self.only_b as f64) / self.rows as f64,
            interval: Some(((a - b - margin).max(-1.0), (a - b + margin).min(1.0))),
        }
    }
}

/// McNemar's test. The statistic of the binomial forms is the smaller discordant count.
///
/// ```
/// use stats::{Discordance, McNemar, mcnemar};
///
/// let counts = Discordance { only_a: 12, only_b: 5, rows: 100 };
/// assert_eq!(mcnemar(counts, McNemar::MidP, 0.05)?.p.to_string(), "0.0963");
/// assert_eq!(mcnemar(counts, McNemar::Exact, 0.05)?.p.to_string(), "0.143");
/// # Ok::<(), stats::Undefined>(())
/// ```
pub fn mcnemar(counts: Discordance, form: McNemar, alpha: f64) -> Tested {
    let Discordance { only_a, only_b, rows } = counts;
    require(rows > 0, "it needs at least 1 row")?;
    let (fewer, more) = (only_a.min(only_b), only_a.max(only_b));
    let at_least = |successes| binomial_tail(successes, fewer + more, 0.5);
    let outcome = |statistic: f64, p: P, name: &str| {
        let p = if fewer == more { P::ONE } else { p };
        let method = format!("{name}; {only_a} rows for a alone, {only_b} for b alone");
        Outcome::new(rows, statistic, p, counts.effect(alpha), method)
    };
    Ok(match form {
        McNemar::MidP => {
            let (with, without) = (at_least(more).ln(), at_least(more + 1).ln());
            outcome(fewer as f64, P::from_ln(with + (without - with).exp().ln_1p()), "mid-p")
        }
        McNemar::Exact => outcome(fewer as f64, at_least(more).doubled(), "exact"),
        McNemar::ChiSquare => {
            let statistic = ratio(((more - fewer) as f64).powi(2), (more + fewer) as f64);
            outcome(statistic, chi_square_tail(statistic, 1.0), "chi-square").with_df(1.0)
        }
    })
}

/// McNemar's test where rows cluster in subjects (Durkalski, Palesch, Lipsitz and Rust 2003). It takes
/// each subject's accuracy under one classifier minus that under the other: χ² = (Σd)² / Σd².
pub fn clustered_mcnemar(differences: &[f64], alpha: f64) -> Tested {
    require(differences.len() > 1, "it needs at least 2 subjects")?;
    let subjects = differences.len() as f64;
    let squares = differences.iter().map(|d| d * d).sum();
    let statistic = ratio(differences.iter().sum::<f64>().powi(2), squares);
    let margin = t_critical(alpha, subjects - 1.0) * (variance(differences) / subjects).sqrt();
    let effect = Effect::around(DIFFERENCE, mean(differences), margin);
    let method = "clustered by subject (Durkalski)";
    Ok(Outcome::new(differences.len(), statistic, chi_square_tail(statistic, 1.0), effect, method)
        .with_df(1.0))
}

/// Cochran's Q: McNemar's question for several classifiers, from whether each is right on each row.
pub fn cochran_q(right: &[impl AsRef<[bool]>]) -> Tested {
    require(right.len() > 1, "it needs at least 2 classifiers")?;
    let (k, rows) = (right.len() as f64, right[0].as_ref().len());
    require(rows > 0, "it needs at least 1 row")?;
    let mut by_row = vec![0.0; rows];
    let mut by_classifier = Vec::new();
    for right in right.iter().map(AsRef::as_ref) {
        by_row.iter_mut().zip(right).for_each(|(count, &is_right)| *count += f64::from(is_right));
        by_classifier.push(right.iter().filter(|&&is_right| is_right).count() as f64);
    }
    let disagreement = by_row.iter().map(|count| count * (k - count)).sum();
    let q = ratio(k * (k - 1.0).powi(2) * variance(&by_classifier), disagreement);
    let effect = Effect::point("eta squared", q / (rows as f64 * (k - 1.0)));
    Ok(Outcome::new(rows, q, chi_square_tail(q, k - 1.0), effect, "Cochran's Q").with_df(k - 1.0))
}
