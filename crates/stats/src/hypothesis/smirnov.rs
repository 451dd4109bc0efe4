//! The two-sample Kolmogorov-Smirnov test.

use super::outcome::require;
use crate::describe::sorted;
use crate::distribution::kolmogorov_tail;
use crate::{Effect, Outcome, P, Tested};

/// SciPy's limit on a sample for the exact p.
const MAX_EXACT: usize = 10_000;
/// The exact p is summed in doubles, which end near e⁻⁷⁰⁸. Past this the limit, which is larger, takes over.
const MIN_LN_P: f64 = -650.0;

/// Tests the largest gap between two samples' distribution functions. The exact p is conditional on
/// the ties, as in R, so it keeps its power on counts and ratings.
pub fn kolmogorov_smirnov(a: &[f64], b: &[f64]) -> Tested {
    require(!a.is_empty() && !b.is_empty(), "it needs values in both groups")?;
    let (a, b) = (sorted(a.to_vec()), sorted(b.to_vec()));
    let (m, n) = (a.len(), b.len());
    // Merging the samples walks a lattice from (0, 0) to (m, n). Its gaps count only between unequal values.
    let mut counts = vec![false; m + n + 1];
    let (mut i, mut j, mut widest) = (0, 0, 0);
    while let Some(value) = a.get(i).into_iter().chain(b.get(j)).copied().reduce(f64::min) {
        i += a[i..].iter().take_while(|&&x| x == value).count();
        j += b[j..].iter().take_while(|&&x| x == value).count();
        counts[i + j] = true;
        widest = widest.max((i * n).abs_diff(j * m));
    }
    let distance = widest as f64 / (m * n) as f64;
    let limit = kolmogorov_tail(distance * ((m * n) as f64 / (m + n) as f64).sqrt());
    let is_feasible = m.max(n) <= MAX_EXACT && limit.ln() > MIN_LN_P;
    let (p, method) = match widest {
        0 => (P::ONE, "exact"),
        _ => match is_feasible.then(|| exact_tail(m, n, widest, &counts)) {
            Some(exact) if exact.ln() > MIN_LN_P => (exact, "exact"),
            _ => (limit, "asymptotic"),
        },
    };
    Ok(Outcome::new(m + n, distance, p, Effect::point("largest gap in shares", distance), method))
}

/// The chance that a random walk's gap |i·n − j·m| reaches `widest` at a step i + j that `counts`.
fn exact_tail(m: usize, n: usize, widest: usize, counts: &[bool]) -> P {
    // walking[i]: the chance of being at (i, step − i) without having reached that gap.
    let mut walking = vec![0.0; m + 2];
    walking[0] = 1.0;
    let (mut live, mut reached) = (0..1, 0.0);
    for step in 0..m + n {
        let remaining = (m + n - step) as f64;
        for i in live.clone().rev() {
            let each = walking[i] / remaining;
            walking[i + 1] += each * (m - i) as f64;
            walking[i] = each * (n + i - step) as f64;
        }
        live = live.start.max((step + 1).saturating_sub(n))..(live.end + 1).min(m + 1);
        let is_wide = |i: usize| counts[step + 1] && (i * n).abs_diff((step + 1 - i) * m) >= widest;
        while !live.is_empty() && is_wide(live.start) {
            reached += std::mem::take(&mut walking[live.start]);
            live.start += 1;
        }
        while !live.is_empty() && is_wide(live.end - 1) {
            live.end -= 1;
            reached += std::mem::take(&mut walking[live.end]);
        }
        if live.is_empty() {
            break;
        }
    }
    P::new(reached)
}
