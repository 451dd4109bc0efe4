//! Tests of two learners' scores on the same folds of one table. The training sets overlap, so the
//! scores are not independent and a plain t-test would be far too bold.
//!
//! Each takes the differences in score, repeat by repeat and fold by fold.

use super::means::{Estimate, MEAN_DIFFERENCE};
use super::outcome::require;
use crate::describe::{divided, magnitude, mean, squared_deviations, standard_deviation};
use crate::distribution::{f_tail, t_tail};
use crate::{Effect, Outcome, Tested, Undefined};

/// Nadeau and Bengio's (2003) corrected t. `test_to_train` is the ratio of test rows to training
/// rows: 1/(k − 1) for k folds.
///
/// ```
/// let differences = [0.02, 0.05, -0.01, 0.03, 0.04];
/// let outcome = stats::corrected_t(&differences, 1.0 / 4.0, 0.05)?;
/// assert_eq!(outcome.p.to_string(), "0.168");
/// # Ok::<(), stats::Undefined>(())
/// ```
pub fn corrected_t(differences: &[f64], test_to_train: f64, alpha: f64) -> Tested {
    corrected(differences, test_to_train)?.test(differences.len(), alpha, "Nadeau and Bengio's corrected t")
}

fn corrected(differences: &[f64], test_to_train: f64) -> Result<Estimate, Undefined> {
    require(differences.len() > 1, "it needs at least 2 splits")?;
    let n = differences.len() as f64;
    let error = standard_deviation(differences) * (1.0 / n + test_to_train).sqrt();
    Ok(Estimate { value: mean(differences), error, df: n - 1.0 })
}

/// Bouckaert's (2003) t for ten repeats of ten folds, calibrated to 10 degrees of freedom.
pub fn calibrated_t(differences: &[f64], alpha: f64) -> Tested {
    require(differences.len() == 100, "it needs 10 repeats of 10 folds")?;
    let estimate = Estimate {
        value: mean(differences),
        error: standard_deviation(differences) / 11_f64.sqrt(),
        df: 10.0,
    };
    estimate.test(100, alpha, "Bouckaert's calibrated t")
}

/// Dietterich's (1998) 5x2cv t: the first difference over the spread within repeats.
pub fn five_by_two_t(differences: &[f64]) -> Tested {
    let estimate = five_by_two(differences)?;
    let t = estimate.standardise(differences[0])?;
    let effect = Effect::point(MEAN_DIFFERENCE, estimate.value);
    Ok(Outcome::new(10, t, estimate.p(t), effect, "Dietterich's 5x2cv t").with_df(5.0))
}

/// Alpaydin's (1999) combined 5x2cv F, which uses all ten differences.
pub fn five_by_two_f(differences: &[f64]) -> Tested {
    let estimate = five_by_two(differences)?;
    let root_mean_square = differences.iter().fold(0.0, |root: f64, &d| root.hypot(d)) / 10_f64.sqrt();
    let f = estimate.standardise(root_mean_square)?.powi(2);
    let effect = Effect::point(MEAN_DIFFERENCE, estimate.value);
    Ok(Outcome::new(10, f, f_tail(f, 10.0, 5.0), effect, "Alpaydin's 5x2cv F").with_dfs(10.0, 5.0))
}

fn five_by_two(differences: &[f64]) -> Result<Estimate, Undefined> {
    require(differences.len() == 10, "it needs 5 repeats of 2 folds")?;
    let scale = magnitude(differences);
    let within_repeats = divided(differences, scale).chunks(2).map(squared_deviations).sum::<f64>() / 5.0;
    Ok(Estimate { value: mean(differences), error: scale * within_repeats.sqrt(), df: 5.0 })
}

/// Where the true difference lies, given the folds. The three probabilities sum to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Posterior {
    /// The probability that the first learner's score is the greater.
    pub a_greater: f64,
    /// The probability that the difference lies within the region of equivalence.
    pub equivalent: f64,
    /// The probability that the second learner's score is the greater.
    pub b_greater: f64,
    /// The mean difference, with its credible interval.
    pub effect: Effect,
}

/// Corani and Benavoli's (2015) Bayesian correlated t. Differences within ±`rope` count as equivalent.
pub fn bayesian_t(
    differences: &[f64],
    test_to_train: f64,
    rope: f64,
    alpha: f64,
) -> Result<Posterior, Undefined> {
    let estimate = corrected(differences, test_to_train)?;
    let effect = estimate.effect(alpha);
    if estimate.value == 0.0 && estimate.error == 0.0 {
        return Ok(Posterior { a_greater: 0.0, equivalent: 1.0, b_greater: 0.0, effect });
    }
    let t = estimate.standardise(estimate.value)?;
    let (rope, tail) = (rope / estimate.error, |t| t_tail(t, estimate.df).value());
    let equivalent = tail(t.abs() - rope) - tail(t.abs() + rope);
    Ok(Posterior { a_greater: tail(rope - t), equivalent, b_greater: tail(rope + t), effect })
}
