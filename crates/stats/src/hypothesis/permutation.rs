//! Permutation tests of a mean difference. As in SciPy, p is twice the smaller tail.

use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use seed::Seed;
use statrs::function::factorial::ln_binomial;

use super::means::MEAN_DIFFERENCE;
use super::outcome::require;
use crate::describe::{differences, mean};
use crate::{Effect, Outcome, P, Tested};

/// Up to 2²⁰ arrangements are all tried; of more, a sample is drawn.
const MAX_ENUMERATED_BITS: usize = 20;
const DRAWS: usize = 9_999;

/// Swaps the two values of each pair, or not.
pub fn paired_permutation(a: &[f64], b: &[f64], seed: Seed) -> Tested {
    require(!a.is_empty(), "it needs at least 1 pair")?;
    let all = differences(a, b);
    let unequal: Vec<_> = all.iter().copied().filter(|&difference| difference != 0.0).collect();
    // Swapping a set of pairs lowers the total by twice their sum, so the sums of sets order the totals.
    let sums = if unequal.len() <= MAX_ENUMERATED_BITS {
        let extend = |sums: Vec<f64>, value: &f64| sums.iter().flat_map(|sum| [*sum, sum + value]).collect();
        Sums::All(unequal.iter().fold(vec![0.0], extend))
    } else {
        Sums::draw(seed, |rng| {
            let chosen = |(bit, value): (usize, &f64), bits: u64| ((bits >> bit) & 1) as f64 * value;
            let sum = |values: &[f64], bits| values.iter().enumerate().map(|x| chosen(x, bits)).sum::<f64>();
            unequal.chunks(64).map(|values| sum(values, rng.next_u64())).sum()
        })
    };
    Ok(sums.test(0.0, &all, mean(&all)))
}

/// Deals the values of two independent samples anew.
pub fn permutation(a: &[f64], b: &[f64], seed: Seed) -> Tested {
    require(!a.is_empty() && !b.is_empty(), "it needs values in both groups")?;
    let (fewer, more) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let centre = mean(more);
    let pooled: Vec<_> = fewer.iter().chain(more).map(|value| value - centre).collect();
    let bits = ln_binomial(pooled.len() as u64, fewer.len() as u64) / std::f64::consts::LN_2;
    let sums = if bits <= MAX_ENUMERATED_BITS as f64 {
        let mut sums = Vec::new();
        push_sums(&pooled, fewer.len(), 0.0, &mut sums);
        Sums::All(sums)
    } else {
        Sums::draw(seed, |rng| pooled.clone().partial_shuffle(rng, fewer.len()).0.iter().sum())
    };
    Ok(sums.test(pooled[..fewer.len()].iter().sum(), &pooled, mean(a) - mean(b)))
}

/// Adds `start` plus the sum of every set of `count` values.
fn push_sums(values: &[f64], count: usize, start: f64, sums: &mut Vec<f64>) {
    if count == 0 {
        return sums.push(start);
    }
    for first in 0..=values.len() - count {
        push_sums(&values[first + 1..], count - 1, start + values[first], sums);
    }
}

/// The sums of the sets of values that the null hypothesis makes equally likely.
enum Sums {
    All(Vec<f64>),
    Drawn(Vec<f64>),
}

impl Sums {
    fn draw(seed: Seed, sum: impl Fn(&mut seed::Rng) -> f64 + Sync) -> Self {
        Self::Drawn((0..DRAWS).into_par_iter().map(|draw| sum(&mut seed.nth(draw).rng())).collect())
    }

    fn test(self, observed: f64, values: &[f64], difference: f64) -> Outcome {
        let (method, sums) = match self {
            Self::All(sums) => (format!("exact, over all {} arrangements", sums.len()), sums),
            // The observed arrangement is one of them, which keeps p above 0 (Phipson and Smyth 2010).
            Self::Drawn(sums) => (format!("{DRAWS} random arrangements"), [sums, vec![observed]].concat()),
        };
        // Equal sums in another order differ by rounding.
        let slack = 1e-12 * values.iter().map(|value| value.abs()).sum::<f64>();
        let below = sums.iter().filter(|&&sum| sum <= observed + slack).count();
        let above = sums.iter().filter(|&&sum| sum >= observed - slack).count();
        let p = P::new(2.0 * below.min(above) as f64 / sums.len() as f64);
        Outcome::new(values.len(), difference, p, Effect::point(MEAN_DIFFERENCE, difference), method)
    }
}
