//! Tests of two learners' scores on the same folds of one table. The training sets overlap, so the
//! scores are not independent and a plain t-test would be far too bold.
//!
//! Each takes the differences in score, repeat by repeat and fold by fold.

use crate::describe::{mean, squared_deviations, variance};
use crate::distribution::{f_tail, t_tail};
use crate::means::{Estimate, MEAN_DIFFERENCE};
use crate::outcome::require;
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
    let variance = variance(differences) * (1.0 / n + test_to_train);
    Ok(Estimate { value: mean(differences), variance, df: n - 1.0 })
}

/// Bouckaert's (2003) t for ten repeats of ten folds, calibrated to 10 degrees of freedom.
pub fn calibrated_t(differences: &[f64], alpha: f64) -> Tested {
    require(differences.len() == 100, "it needs 10 repeats of 10 folds")?;
    let estimate = Estimate { value: mean(differences), variance: variance(differences) / 11.0, df: 10.0 };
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
    let mean_square = differences.iter().map(|d| d * d).sum::<f64>() / 10.0;
    let f = estimate.standardise(mean_square.sqrt())?.powi(2);
    let effect = Effect::point(MEAN_DIFFERENCE, estimate.value);
    Ok(Outcome::new(10, f, f_tail(f, 10.0, 5.0), effect, "Alpaydin's 5x2cv F").with_dfs(10.0, 5.0))
}

fn five_by_two(differences: &[f64]) -> Result<Estimate, Undefined> {
    require(differences.len() == 10, "it needs 5 repeats of 2 folds")?;
    let variance = differences.chunks(2).map(squared_deviations).sum::<f64>() / 5.0;
    Ok(Estimate { value: mean(differences), variance, df: 5.0 })
}

/// Where the true difference lies, given the folds. The three probabilities sum to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Posterior {
    pub a_greater: f64,
    pub equivalent: f64,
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
    if estimate.value == 0.0 && estimate.variance == 0.0 {
        return Ok(Posterior { a_greater: 0.0, equivalent: 1.0, b_greater: 0.0, effect });
    }
    let t = estimate.standardise(estimate.value)?;
    let (rope, tail) = (rope / estimate.variance.sqrt(), |t| t_tail(t, estimate.df).value());
    let equivalent = tail(t.abs() - rope) - tail(t.abs() + rope);
    Ok(Posterior { a_greater: tail(rope - t), equivalent, b_greater: tail(rope + t), effect })
}
