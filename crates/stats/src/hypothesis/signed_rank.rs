//! Paired tests that assume no distribution: Wilcoxon's signed ranks, and the signs alone.

use super::outcome::require;
use crate::describe::{Ranks, differences, sorted};
use crate::distribution::{binomial_tail, least, normal_critical, normal_tail};
use crate::{Effect, Outcome, P, Tested};

/// Wilcoxon's signed-rank test. Equal pairs are left out, and the statistic is the smaller rank sum.
/// As in SciPy, it is exact up to 50 pairs, or up to 13 if there are ties or equal pairs.
pub fn wilcoxon(a: &[f64], b: &[f64], alpha: f64) -> Tested {
    require(!a.is_empty(), "it needs at least 1 pair")?;
    let all = differences(a, b);
    let unequal: Vec<_> = (0..all.len()).filter(|&pair| all[pair] != 0.0).collect();
    let sizes: Vec<_> = unequal.iter().map(|&pair| all[pair].abs()).collect();
    // 0.3 − 0.2 and 0.2 − 0.1 are a tie, although their doubles differ in the last bits.
    let rounding = |i: usize| f64::EPSILON * (a[unequal[i]].abs() + b[unequal[i]].abs());
    let Ranks { ranks, ties } = Ranks::within(&sizes, |i, j| rounding(i) + rounding(j));

    let n = ranks.len() as f64;
    let positive: f64 =
        unequal.iter().zip(&ranks).map(|(&pair, rank)| f64::from(all[pair] > 0.0) * rank).sum();
    let (expected, variance) = moments(n);
    let statistic = expected - (positive - expected).abs();
    let is_plain = ties == 0.0 && ranks.len() == all.len();
    let (tail, method) = if ranks.is_empty() || all.len() <= if is_plain { 50 } else { 13 } {
        (exact_tail(&ranks, statistic), "exact")
    } else {
        (
            normal_tail((expected - statistic) / (variance - ties / 48.0).sqrt()),
            "asymptotic, with tie correction",
        )
    };
    let method = match all.len() - ranks.len() {
        0 => method.to_owned(),
        equal => format!("{method}; equal pairs left out: {equal}"),
    };
    Ok(Outcome::new(all.len(), statistic, tail.doubled(), pseudomedian(&sorted(all), alpha), method))
}

/// The mean and variance of the signed-rank sum of `n` pairs without ties.
fn moments(n: f64) -> (f64, f64) {
    (n * (n + 1.0) / 4.0, n * (n + 1.0) * (2.0 * n + 1.0) / 24.0)
}

/// The chance that ranks, each taken on the toss of a coin, sum to at most `statistic`.
fn exact_tail(ranks: &[f64], statistic: f64) -> P {
    let mut ways = vec![0.0; (2.0 * statistic) as usize + 1];
    ways[0] = 1.0;
    for doubled in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        (doubled..ways.len()).rev().for_each(|sum| ways[sum] += ways[sum - doubled]);
    }
    P::new(ways.iter().sum::<f64>() / 2_f64.powi(ranks.len() as i32))
}

/// Hodges and Lehmann's estimate: the median of the means of all pairs of the ascending differences.
fn pseudomedian(sorted: &[f64], alpha: f64) -> Effect {
    let n = sorted.len();
    let at_most = |bound: f64| {
        let mut end = n;
        let partners = |i: usize| {
            while end > i && sorted[i].midpoint(sorted[end - 1]) > bound {
                end -= 1;
            }
            end.saturating_sub(i)
        };
        (0..n).map(partners).sum::<usize>()
    };
    let nth = |index: usize| least(sorted[0], sorted[n - 1], |bound| at_most(bound) > index);
    let last = n * (n + 1) / 2 - 1;
    let (expected, variance) = moments(n as f64);
    let outside = expected - 0.5 - normal_critical(alpha) * variance.sqrt();
    Effect {
        name: "median difference (Hodges-Lehmann)",
        value: nth(last / 2).midpoint(nth(last.div_ceil(2))),
        interval: (outside >= 0.0).then(|| (nth(outside as usize), nth(last - outside as usize))),
    }
}

/// The exact sign test. Equal pairs are left out, and the statistic counts the pairs that `a` wins.
pub fn sign(a: &[f64], b: &[f64], alpha: f64) -> Tested {
    require(!a.is_empty(), "it needs at least 1 pair")?;
    let count = |a: &[f64], b: &[f64]| a.iter().zip(b).filter(|(a, b)| a > b).count();
    let (wins, losses) = (count(a, b), count(b, a));
    let trials = wins + losses;
    // Clopper and Pearson's interval.
    let lower = |count| least(0.0, 1.0, |share| binomial_tail(count, trials, share).value() >= alpha / 2.0);
    let effect = Effect {
        name: "share where a is greater",
        value: if trials == 0 { 0.5 } else { wins as f64 / trials as f64 },
        interval: Some((lower(wins), 1.0 - lower(losses))),
    };
    let p = if wins == losses { P::ONE } else { binomial_tail(wins.max(losses), trials, 0.5).doubled() };
    let method = format!("exact; a is greater in {wins}, b in {losses}");
    Ok(Outcome::new(a.len(), wins as f64, p, effect, method))
}
