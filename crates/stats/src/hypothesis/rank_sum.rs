//! Rank tests of independent samples: Mann-Whitney for two, Kruskal-Wallis for more.

use super::means::{occupied, ratio};
use super::outcome::require;
use crate::describe::{Ranks, mean, squared_deviations};
use crate::distribution::{chi_square_tail, least, normal_critical, normal_tail};
use crate::{Effect, Outcome, P, Tested};

/// Counting rank sums takes about n⁴/4 steps.
const MAX_ENUMERATED: usize = 200;
/// SciPy's limit on the smaller sample, below which it is exact by default.
const FEW: usize = 8;

/// How the Mann-Whitney test gets its p.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MannWhitney {
    /// Exact if there are no ties and a sample has at most 8 values, as in SciPy.
    Auto,
    /// Conditional on the ties, if there are any.
    Exact,
    /// Normal, with tie and continuity corrections.
    Asymptotic,
}

/// The Mann-Whitney U test. U counts the pairs in which `a` is the greater, and half of the ties.
///
/// ```
/// use stats::{MannWhitney, mann_whitney};
///
/// let outcome = mann_whitney(&[1., 2., 3., 4., 5.], &[6., 7., 8., 9., 10.], MannWhitney::Auto, 0.05)?;
/// assert_eq!((outcome.method.as_str(), outcome.p.to_string().as_str()), ("exact", "0.00794"));
/// # Ok::<(), stats::Undefined>(())
/// ```
pub fn mann_whitney(a: &[f64], b: &[f64], form: MannWhitney, alpha: f64) -> Tested {
    require(!a.is_empty() && !b.is_empty(), "it needs values in both groups")?;
    let Ranks { ranks, ties } = Ranks::of(&[a, b].concat());
    let (m, n) = (a.len() as f64, b.len() as f64);
    let u = wins(&ranks[..a.len()]);
    let (fewer, more) = (a.len().min(b.len()), a.len().max(b.len()));

    let (tail, method) = if form != MannWhitney::Asymptotic && ties == 0.0 && fewer <= FEW {
        (untied_tail(u.min(m * n - u) as usize, fewer, more), "exact")
    } else if form == MannWhitney::Exact {
        require(ranks.len() <= MAX_ENUMERATED, "the exact form takes at most 200 values")?;
        (enumerated_tail(&ranks, a.len()), if ties > 0.0 { "exact, given the ties" } else { "exact" })
    } else {
        (normal_tail(standardised(u, m, n, ties).abs()), "asymptotic, with tie and continuity corrections")
    };
    Ok(Outcome::new(ranks.len(), u, tail.doubled(), superiority(u / (m * n), m, n, alpha), method))
}

/// U, from one sample's ranks among both.
fn wins(ranks: &[f64]) -> f64 {
    ranks.iter().sum::<f64>() - (ranks.len() * (ranks.len() + 1) / 2) as f64
}

/// U as a normal deviate, with tie and continuity corrections.
fn standardised(u: f64, m: f64, n: f64, ties: f64) -> f64 {
    let variance = m * n / 12.0 * (m + n + 1.0 - ties / ((m + n) * (m + n - 1.0)));
    let excess = u - m * n / 2.0;
    ratio(excess - excess.clamp(-0.5, 0.5), variance.sqrt())
}

/// P(U ≤ u) without ties, from the generating function Π (1 − qⁿ⁺ⁱ) / (1 − qⁱ) over i = 1..=m.
fn untied_tail(u: usize, m: usize, n: usize) -> P {
    let mut probabilities = vec![0.0; u + 1];
    probabilities[0] = 1.0;
    for i in 1..=m {
        (n + i..=u).rev().for_each(|at| probabilities[at] -= probabilities[at - n - i]);
        (i..=u).for_each(|at| probabilities[at] += probabilities[at - i]);
        probabilities.iter_mut().for_each(|probability| *probability *= i as f64 / (n + i) as f64);
    }
    P::new(probabilities.iter().sum())
}

/// The smaller tail of the sum of the first `m` ranks, among all ways of choosing `m` of them.
fn enumerated_tail(ranks: &[f64], m: usize) -> P {
    let doubled: Vec<_> = ranks.iter().map(|rank| (2.0 * rank) as usize).collect();
    // ways[k][s]: the sets of k ranks whose doubled sum is s.
    let mut ways = vec![vec![0.0; 2 * m * ranks.len() + 1]; m + 1];
    ways[0][0] = 1.0;
    for &rank in &doubled {
        for k in (1..=m).rev() {
            let (smaller, larger) = ways.split_at_mut(k);
            larger[0][rank..].iter_mut().zip(&smaller[k - 1]).for_each(|(with, without)| *with += without);
        }
    }
    let observed: usize = doubled[..m].iter().sum();
    let total = |ways: &[f64]| ways.iter().sum::<f64>();
    P::new(total(&ways[m][..=observed]).min(total(&ways[m][observed..])) / total(&ways[m]))
}

/// U/mn with Newcombe's (2006, method 5) score interval, which keeps a width when the samples part.
fn superiority(value: f64, m: f64, n: f64, alpha: f64) -> Effect {
    let (z, others) = (normal_critical(alpha), (m + n) / 2.0 - 1.0);
    let margin = |t: f64| {
        let spread = 1.0 + others * ((1.0 - t) / (2.0 - t) + t / (1.0 + t));
        z * (t * (1.0 - t) * spread / (m * n)).sqrt()
    };
    let low = least(0.0, value, |t| value - t <= margin(t));
    let high = least(value, 1.0, |t| t - value > margin(t));
    Effect { name: "P(a > b)", value, interval: Some((low, high)) }
}

/// The classifier two-sample test: whether held-out scores put one sample's rows above the other's.
/// It takes each fold's scores of the one and of the other, and is one-sided.
///
/// Within a fold the fit is fixed, so U's z is standard normal under the null hypothesis. Folds train
/// on each other's rows, and their z's are correlated; but their mean, the statistic here, has a
/// variance of at most 1 whatever that correlation is.
pub fn classifier_two_sample(folds: &[[Vec<f64>; 2]]) -> Tested {
    let of_fold = |[a, b]: &[Vec<f64>; 2]| {
        let Ranks { ranks, ties } = Ranks::of(&[&a[..], b].concat());
        let (u, m, n) = (wins(&ranks[..a.len()]), a.len() as f64, b.len() as f64);
        (m * n > 0.0).then(|| (standardised(u, m, n, ties), u / (m * n)))
    };
    let (z, auc): (Vec<_>, Vec<_>) = folds.iter().filter_map(of_fold).unzip();
    require(!z.is_empty(), "it needs a fold with rows of both samples")?;
    let method = "one-sided; the mean over folds of Mann-Whitney's z on held-out scores";
    Ok(Outcome::new(z.len(), mean(&z), normal_tail(mean(&z)), Effect::point("AUC", mean(&auc)), method))
}

/// The Kruskal-Wallis test, corrected for ties. Empty groups are left out.
pub fn kruskal_wallis(groups: &[impl AsRef<[f64]>]) -> Tested {
    let groups = occupied(groups)?;
    let ranks = Ranks::of(&groups.concat()).ranks;
    let (n, df) = (ranks.len() as f64, (groups.len() - 1) as f64);
    let mut rest = ranks.iter().map(|rank| rank - (n + 1.0) / 2.0);
    let between = |group: &&[f64]| rest.by_ref().take(group.len()).sum::<f64>().powi(2) / group.len() as f64;
    // The share of the ranks' variance that lies between the groups.
    let share = ratio(groups.iter().map(between).sum(), squared_deviations(&ranks));
    let (h, effect) = ((n - 1.0) * share, Effect::point("epsilon squared", share));
    Ok(Outcome::new(ranks.len(), h, chi_square_tail(h, df), effect, "chi-square, with tie correction")
        .with_df(df))
}
