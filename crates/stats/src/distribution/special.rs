//! The incomplete beta and gamma functions, as logarithms.
//!
//! statrs has both, but they underflow near 1e-308, and its beta function stops after 140 terms,
//! which is 27% off at ten million trials.

use std::f64::consts::TAU;

use statrs::function::gamma::ln_gamma;

use crate::P;

/// I_x(a, b). The caller gives y = 1 − x as well, as it can do so without cancellation.
pub(super) fn incomplete_beta(a: f64, b: f64, x: f64, y: f64) -> P {
    // The fraction converges quickly on this side of the mean; I_x(a, b) = 1 − I_y(b, a) gives the other.
    if x < (a + 1.0) / (a + b + 2.0) { lower_beta(a, b, x, y) } else { lower_beta(b, a, y, x).complement() }
}

/// DLMF 8.17.22.
fn lower_beta(a: f64, b: f64, x: f64, y: f64) -> P {
    let fraction = continued_fraction(1.0, |step| {
        let m = (step / 2) as f64;
        let numerator = if step % 2 == 0 { m * (b - m) } else { -(a + m) * (a + b + m) };
        (numerator * x / ((a + step as f64 - 1.0) * (a + step as f64)), 1.0)
    });
    // x^a y^b / B(a, b), in factors that do not cancel.
    let n = a + b;
    let ln_front = ln_gamma_kernel(a, n * x) + ln_gamma_kernel(b, n * y) - ln_gamma_kernel(n, n);
    P::from_ln(ln_front - (a * fraction).ln())
}

/// Q(a, x) = Γ(a, x) / Γ(a): the series DLMF 8.7.1 below the mean, Legendre's fraction above it.
pub(super) fn upper_gamma(a: f64, x: f64) -> P {
    if x <= 0.0 {
        return P::ONE;
    }
    if x < a + 1.0 {
        let (mut sum, mut term, mut divisor) = (0.0, 1.0 / a, a);
        while term > sum * f64::EPSILON {
            sum += term;
            divisor += 1.0;
            term *= x / divisor;
        }
        return P::from_ln(ln_gamma_kernel(a, x) + sum.ln()).complement();
    }
    let fraction = continued_fraction(x + 1.0 - a, |step| {
        let i = step as f64;
        (i * (a - i), x + 2.0 * i + 1.0 - a)
    });
    P::from_ln(ln_gamma_kernel(a, x) - fraction.ln())
}

/// ln(xᵃ e⁻ˣ / Γ(a)). For large a the three terms nearly cancel, so Stirling's series takes out what
/// they share (Loader 2000).
fn ln_gamma_kernel(a: f64, x: f64) -> f64 {
    if a < 20.0 {
        return a * x.ln() - x - ln_gamma(a);
    }
    let stirling = (1.0 / 12.0 - (1.0 / 360.0 - 1.0 / (1260.0 * a * a)) / (a * a)) / a;
    let ln_ratio = if x < a / 2.0 { (x / a).ln() } else { ((x - a) / a).ln_1p() };
    a * ln_ratio - (x - a) + (a / TAU).ln() / 2.0 - stirling
}

/// b₀ + a₁/(b₁ + a₂/(b₂ + …)) by Lentz's method, where `term(i)` is (aᵢ, bᵢ).
fn continued_fraction(first: f64, term: impl Fn(usize) -> (f64, f64)) -> f64 {
    let off_zero = |x: f64| if x == 0.0 { 1e-300 } else { x };
    let (mut value, mut c, mut d) = (first, first, 0.0);
    // One term of the beta fraction can be negligible while the next is not, so both must settle.
    let mut settled = 0;
    for step in 1.. {
        let (a, b) = term(step);
        d = 1.0 / off_zero(b + a * d);
        c = off_zero(b + a / c);
        value *= c * d;
        settled = if (c * d - 1.0).abs() > 1e-15 { 0 } else { settled + 1 };
        if settled == 2 {
            break;
        }
    }
    value
}
