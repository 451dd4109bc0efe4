//! Comparing several models over several tasks by their ranks, after Demšar (2006).

use std::f64::consts::SQRT_2;

use statrs::function::factorial::ln_factorial;

use super::means::ratio;
use super::outcome::require;
use crate::describe::Ranks;
use crate::distribution::{
    chi_square_tail, f_tail, normal_critical, normal_tail, range_critical, range_tail,
};
use crate::{Effect, Outcome, P, Undefined};

/// Models ranked within each task, with 1 for the highest score.
///
/// ```
/// let scores = [[0.9, 0.8, 0.7, 0.9], [0.8, 0.7, 0.8, 0.7], [0.6, 0.5, 0.6, 0.6]];
/// let ranking = stats::Ranking::new(&scores, 0.05)?;
/// assert_eq!(ranking.mean_ranks, [1.25, 1.75, 3.0]);
/// assert_eq!(ranking.friedman().p.to_string(), "0.0388");
/// # Ok::<(), stats::Undefined>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// Each model's mean rank.
    pub mean_ranks: Vec<f64>,
    /// The number of tasks.
    pub tasks: usize,
    /// Nemenyi's: mean ranks that are closer than this cannot be told apart.
    pub critical_difference: f64,
    ties: f64,
    alpha: f64,
}

impl Ranking {
    /// From each model's scores, task by task.
    pub fn new(scores: &[impl AsRef<[f64]>], alpha: f64) -> Result<Self, Undefined> {
        require(scores.len() > 1, "it needs at least 2 models")?;
        let tasks = scores[0].as_ref().len();
        require(tasks > 1, "it needs at least 2 tasks")?;
        let (mut sums, mut ties) = (vec![0.0; scores.len()], 0.0);
        for task in 0..tasks {
            let losses: Vec<_> = scores.iter().map(|scores| -scores.as_ref()[task]).collect();
            // Equal scores that were summed in another order differ in the last bits.
            let ranks = Ranks::within(&losses, |model, _| 1e-14 * losses[model].abs());
            sums.iter_mut().zip(ranks.ranks).for_each(|(sum, rank)| *sum += rank);
            ties += ranks.ties;
        }
        let mean_ranks = sums.iter().map(|sum| sum / tasks as f64).collect();
        let critical_difference = range_critical(alpha, scores.len()) / SQRT_2 * error(scores.len(), tasks);
        Ok(Self { mean_ranks, tasks, critical_difference, ties, alpha })
    }

    /// Friedman's statistic without the correction for ties, as Demšar gives it.
    pub fn uncorrected(&self) -> f64 {
        let (k, n) = self.size();
        let spread: f64 = self.mean_ranks.iter().map(|rank| (rank - (k + 1.0) / 2.0).powi(2)).sum();
        12.0 * n * spread / (k * (k + 1.0))
    }

    /// Whether any model differs, corrected for ties as in SciPy and R.
    pub fn friedman(&self) -> Outcome {
        let ((k, n), uncorrected) = (self.size(), self.uncorrected());
        let statistic = ratio(uncorrected, 1.0 - self.ties / (n * (k.powi(3) - k)));
        let method = format!("chi-square, with tie correction; {uncorrected:.3} without");
        let p = chi_square_tail(statistic, k - 1.0);
        Outcome::new(self.tasks, statistic, p, self.concordance(statistic), method).with_df(k - 1.0)
    }

    /// Iman and Davenport's (1980) less conservative F, from the uncorrected statistic.
    pub fn iman_davenport(&self) -> Outcome {
        let ((k, n), uncorrected) = (self.size(), self.uncorrected());
        let (df, df2) = (k - 1.0, (k - 1.0) * (n - 1.0));
        let f = (n - 1.0) * uncorrected / (n * df - uncorrected).max(0.0);
        // F is infinite when every task gives one order, and the chance of that is k!¹⁻ⁿ.
        let (p, method) = if f.is_finite() {
            (f_tail(f, df, df2), "F, without tie correction")
        } else {
            (P::from_ln((1.0 - n) * ln_factorial(k as u64)), "exact, as all tasks agree")
        };
        Outcome::new(self.tasks, f, p, self.concordance(uncorrected), method).with_dfs(df, df2)
    }

    /// Nemenyi's test of two models. Its p and interval allow for all pairs being compared.
    pub fn nemenyi(&self, a: usize, b: usize) -> Outcome {
        let p = |z: f64| range_tail(z * SQRT_2, self.mean_ranks.len());
        self.pair(a, b, self.critical_difference, p)
    }

    /// The Bonferroni-Dunn test. Its p and interval allow for every model being compared with one
    /// control, which must have been chosen before the scores were seen.
    pub fn bonferroni_dunn(&self, control: usize, other: usize) -> Outcome {
        let others = self.size().0 - 1.0;
        let critical = normal_critical(self.alpha / others) * error(self.mean_ranks.len(), self.tasks);
        self.pair(control, other, critical, |z| P::from_ln(normal_tail(z).doubled().ln() + others.ln()))
    }

    fn pair(&self, a: usize, b: usize, critical: f64, p: impl Fn(f64) -> P) -> Outcome {
        let difference = self.mean_ranks[a] - self.mean_ranks[b];
        let z = difference / error(self.mean_ranks.len(), self.tasks);
        let effect = Effect::around("mean rank difference", difference, critical);
        Outcome::new(self.tasks, z, p(z.abs()), effect, format!("critical difference {critical:.3}"))
    }

    fn concordance(&self, statistic: f64) -> Effect {
        let (k, n) = self.size();
        Effect::point("Kendall's W", statistic / (n * (k - 1.0)))
    }

    /// Models and tasks.
    fn size(&self) -> (f64, f64) {
        (self.mean_ranks.len() as f64, self.tasks as f64)
    }
}

/// The standard error of a difference between mean ranks.
fn error(models: usize, tasks: usize) -> f64 {
    ((models * (models + 1)) as f64 / (6 * tasks) as f64).sqrt()
}
