//! Tails and quantiles that stay right at huge sample sizes and at tiny probabilities.
//!
//! A `_tail` is the upper one, P(X ≥ x). A `_critical` value leaves alpha in the two tails together.

mod probability;
mod special;

use std::f64::consts::{LN_2, PI, SQRT_2, TAU};

use special::{incomplete_beta, upper_gamma};
use statrs::function::beta::ln_beta;
use statrs::function::erf::{erfc, erfc_inv};

pub use self::probability::P;

/// P(Z ≥ z) for a standard normal Z.
pub fn normal_tail(z: f64) -> P {
    // erfc underflows near z = 38.
    if z < 30.0 {
        P::new(erfc(z / SQRT_2) / 2.0)
    } else {
        P::from_ln(chi_square_tail(z * z, 1.0).ln() - LN_2)
    }
}

/// The z that a standard normal exceeds in absolute value with probability `alpha`.
pub fn normal_critical(alpha: f64) -> f64 {
    SQRT_2 * erfc_inv(alpha)
}

/// P(T ≥ t) for Student's T.
pub fn t_tail(t: f64, df: f64) -> P {
    let beyond = P::from_ln(f_tail(t * t, 1.0, df).ln() - LN_2);
    if t >= 0.0 { beyond } else { beyond.complement() }
}

/// The t that Student's T exceeds in absolute value with probability `alpha`.
pub fn t_critical(alpha: f64, df: f64) -> f64 {
    // The tail is convex and heavier than the normal's, so Newton's steps rise to the root from there.
    let ln_scale = -ln_beta(df / 2.0, 0.5) - df.ln() / 2.0;
    let density = |t: f64| (ln_scale - (df + 1.0) / 2.0 * (t * t / df).ln_1p()).exp();
    let mut t = normal_critical(alpha);
    loop {
        let step = (t_tail(t, df).value() - alpha / 2.0) / density(t);
        t += step;
        if step <= 1e-9 * t || !step.is_finite() {
            return t;
        }
    }
}

/// P(X ≥ x) for a chi-square X.
pub fn chi_square_tail(x: f64, df: f64) -> P {
    upper_gamma(df / 2.0, x / 2.0)
}

/// P(F ≥ f) for Fisher's F, with `df` in the numerator.
pub fn f_tail(f: f64, df: f64, df2: f64) -> P {
    let total = df2 + df * f;
    incomplete_beta(df2 / 2.0, df / 2.0, df2 / total, df * f / total)
}

/// The chance of at least `successes` in `trials`, each with the probability `chance`.
pub fn binomial_tail(successes: usize, trials: usize, chance: f64) -> P {
    match successes {
        0 => P::ONE,
        _ if successes > trials => P::new(0.0),
        _ => incomplete_beta(successes as f64, (trials - successes + 1) as f64, chance, 1.0 - chance),
    }
}

/// The studentized range at infinite degrees of freedom: the range of `k` standard normals.
pub fn range_tail(q: f64, k: usize) -> P {
    if q <= 0.0 {
        return P::ONE;
    }
    // With the largest at z, some other must lie below z − q:
    // ∫ k φ(z) Φ(z)ᵏ⁻¹ (1 − (1 − r)ᵏ⁻¹) dz, where r = Φ(z − q) / Φ(z).
    let others = (k - 1) as f64;
    let ln_integrand = |z: f64| {
        let ln_below = normal_tail(-z).ln();
        let ln_r = (normal_tail(q - z).ln() - ln_below).min(0.0);
        let ln_some =
            if ln_r < -40.0 { others.ln() + ln_r } else { (-(others * (-ln_r.exp()).ln_1p()).exp_m1()).ln() };
        -z * z / 2.0 + others * ln_below + ln_some
    };
    // The integrand is a smooth bump near q/2, on which the trapezoid rule converges geometrically.
    const STEP: f64 = 0.125;
    let centre = ln_integrand(q / 2.0).max(ln_integrand(q / 2.0 + 3.0));
    let sum: f64 = (-64..=64).map(|i| (ln_integrand(q / 2.0 + f64::from(i) * STEP) - centre).exp()).sum();
    P::from_ln(centre + (sum * STEP * k as f64 / TAU.sqrt()).ln())
}

/// The range of `k` standard normals that is exceeded with probability alpha.
pub fn range_critical(alpha: f64, k: usize) -> f64 {
    least(0.0, 100.0, |q| range_tail(q, k).value() <= alpha)
}

/// Kolmogorov's limit for the scaled distance between two distribution functions.
pub fn kolmogorov_tail(x: f64) -> P {
    let terms = (1..=6).map(f64::from);
    if x <= 0.0 {
        P::ONE
    } else if x < 1.0 {
        let sum: f64 = terms.map(|j| (-((2.0 * j - 1.0) * PI / x).powi(2) / 8.0).exp()).sum();
        P::new(1.0 - TAU.sqrt() / x * sum)
    } else {
        let sum: f64 = terms.map(|j| (-1_f64).powf(j - 1.0) * (-2.0 * (j * j - 1.0) * x * x).exp()).sum();
        P::from_ln(LN_2 - 2.0 * x * x + sum.ln())
    }
}

/// The least double from `low` to `high` at which `holds`, which must stay true from there on.
/// Bisecting the doubles' bit patterns finds it exactly, in 64 steps.
pub(crate) fn least(low: f64, high: f64, holds: impl Fn(f64) -> bool) -> f64 {
    let in_order = |bits: i64| if bits < 0 { bits ^ i64::MAX } else { bits };
    let number = |key: i64| f64::from_bits(in_order(key) as u64);
    let (mut low, mut high) = (in_order(low.to_bits() as i64), in_order(high.to_bits() as i64));
    while low < high {
        let middle = (low & high) + ((low ^ high) >> 1);
        if holds(number(middle)) { high = middle } else { low = middle + 1 }
    }
    // Adding zero turns −0 into 0.
    number(low) + 0.0
}
