//! The cross-entropy, or log loss, of logistic regression and of the networks.
//!
//! Two classes have one output, the log-odds of the second; more have an output each. In training, scores are
//! laid out output by output, so that every loop runs along the rows and is vectorised.

use numeric::Matrix;
use numeric::linalg::dot;
use numeric::simd::{self, Exp};

/// Rows are taken in blocks whose working values fit on the stack.
const BLOCK_ROWS: usize = 128;

/// The number of outputs for so many classes.
pub(crate) fn outputs(classes: usize) -> usize {
    if classes == 2 { 1 } else { classes }
}

/// Returns each class's probability, from scores with a row for each row and a column for each output.
pub(crate) fn probabilities(scores: Matrix) -> Matrix {
    let mut scores = match scores.columns() {
        1 => Matrix::from_fn(scores.rows(), 2, |i, class| class as f64 * scores.values()[i]),
        _ => scores,
    };
    scores.softmax_rows();
    scores
}

/// Returns the weighted sum of the rows' losses, and replaces each score by the gradient of that sum with
/// respect to it.
pub(crate) fn loss(scores: &mut [f64], labels: &[u32], weights: &[f64]) -> f64 {
    let rows = labels.len();
    let mut total = 0.0;
    for start in (0..rows).step_by(BLOCK_ROWS) {
        let end = rows.min(start + BLOCK_ROWS);
        let (labels, weights) = (&labels[start..end], &weights[start..end]);
        let losses = simd::dispatch(
            #[inline(always)]
            || match scores.len() == rows {
                true => binary(&mut scores[start..end], labels, weights),
                false => multinomial(&mut scores[start..], rows, labels, weights),
            },
        );
        total += dot(&losses[..weights.len()], weights);
    }
    total
}

/// Returns each row's loss for two classes, and writes the gradients. With the margin m = ±score, the loss is
/// ln(1 + e⁻ᵐ) = max(−m, 0) + ln(1 + e^−|m|), which cannot overflow.
#[inline(always)]
fn binary(scores: &mut [f64], labels: &[u32], weights: &[f64]) -> [f64; BLOCK_ROWS] {
    let mut losses = [0.0; BLOCK_ROWS];
    for (((score, loss), &label), weight) in scores.iter_mut().zip(&mut losses).zip(labels).zip(weights) {
        let sign = if label == 1 { 1.0 } else { -1.0 };
        let margin = sign * *score;
        let odds = (-margin.abs()).vector_exp();
        // The probability of the wrong class is `numerator` / (1 + odds).
        let (linear_part, numerator) = if margin < 0.0 { (-margin, 1.0) } else { (0.0, odds) };
        *loss = linear_part + ln(1.0 + odds);
        *score = -sign * weight * numerator / (1.0 + odds);
    }
    losses
}

/// Returns each row's loss ln Σₖ exp(sₖ) − s_true, and writes the gradients, weight·(pₖ − [k is true]). The
/// scores of one output are `stride` apart from those of the next.
#[inline(always)]
fn multinomial(scores: &mut [f64], stride: usize, labels: &[u32], weights: &[f64]) -> [f64; BLOCK_ROWS] {
    let rows = labels.len();
    let (mut largest, mut totals, mut losses) =
        ([f64::MIN; BLOCK_ROWS], [0.0; BLOCK_ROWS], [0.0; BLOCK_ROWS]);
    for output in scores.chunks(stride) {
        for i in 0..rows {
            largest[i] = if output[i] > largest[i] { output[i] } else { largest[i] };
        }
    }
    for i in 0..rows {
        losses[i] = largest[i] - scores[labels[i] as usize * stride + i];
    }
    for output in scores.chunks_mut(stride) {
        for ((score, total), largest) in output[..rows].iter_mut().zip(&mut totals).zip(&largest) {
            *score = (*score - largest).vector_exp();
            *total += *score;
        }
    }
    for ((loss, total), weight) in losses.iter_mut().zip(&mut totals).zip(weights) {
        *loss += ln(*total);
        *total = weight / *total;
    }
    for output in scores.chunks_mut(stride) {
        for (score, scale) in output[..rows].iter_mut().zip(&totals) {
            *score *= scale;
        }
    }
    for i in 0..rows {
        scores[labels[i] as usize * stride + i] -= weights[i];
    }
    losses
}

/// Returns ln x for x ≥ 1, without branches: x = 2ⁿ·m with m within √2 of 1, and ln m = 2
/// atanh((m − 1)/(m + 1)).
#[inline(always)]
fn ln(x: f64) -> f64 {
    use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
    const TWO_TO_52: f64 = (1_u64 << 52) as f64;
    let power = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) >> 52;
    let m = f64::from_bits(x.to_bits().wrapping_sub(power << 52));
    let n = f64::from_bits(TWO_TO_52.to_bits() | power) - TWO_TO_52;
    let s = (m - 1.0) / (m + 1.0);
    let mut series = 0.0_f64;
    for k in (0..10).rev() {
        series = series.mul_add(s * s, 2.0 / f64::from(2 * k + 1));
    }
    n.mul_add(LN_2, s * series)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logarithm_is_right_to_rounding() {
        for x in (0..5000).map(|step| 1.0 + f64::from(step).powi(2) * 1e-4) {
            assert!((ln(x) - libm::log(x)).abs() <= 4.0 * f64::EPSILON * libm::log(x), "{x}");
        }
    }

    #[test]
    fn the_loss_and_its_gradient_follow_from_the_probabilities() {
        for classes in [2, 5] {
            let (rows, outputs) = (300, outputs(classes));
            let mut scores =
                Matrix::from_fn(outputs, rows, |k, i| 9.0 * ((k * rows + i).pow(2) as f64).sin());
            let p = probabilities(Matrix::from_fn(rows, outputs, |i, k| scores.row(k)[i]));
            let labels: Vec<u32> = (0..rows).map(|i| (i % classes) as u32).collect();
            let weights: Vec<f64> = (0..rows).map(|i| 1.0 + (i % 3) as f64).collect();
            let plain: f64 = (0..rows).map(|i| -weights[i] * p.row(i)[i % classes].ln()).sum();
            assert!((loss(scores.values_mut(), &labels, &weights) / plain - 1.0).abs() < 1e-12);
            for (gradients, class) in scores.iter_rows().zip(classes - outputs..) {
                let plain = |i: usize| weights[i] * (p.row(i)[class] - f64::from(i % classes == class));
                assert!((0..rows).all(|i| (gradients[i] - plain(i)).abs() < 1e-12));
            }
        }
    }
}
