//! How much a split gains.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a split tries to improve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Criterion {
    /// Gini's impurity, 1 − Σ p².
    #[default]
    Gini,
    /// The entropy, −Σ p ln p.
    Deviance,
    /// The distance between the two sides' class shares, P_L · P_R · (Σ |p_L − p_R|)².
    Twoing,
}

impl Criterion {
    /// w·I(node) − w_L·I(left) − w_R·I(right), from each class's weight on the right and in the whole
    /// node. Both sides hold some weight. Each formula is arranged to give exactly 0 for sides with
    /// equal shares, and the same bits when the sides are swapped.
    #[inline(always)]
    pub(super) fn gain(self, right: &[f64], totals: &[f64], right_weight: f64, weight: f64) -> f64 {
        let left_weight = weight - right_weight;
        let sides = right.iter().zip(totals).map(|(&right, total)| (total - right, right));
        let contrasts = sides.clone().map(|(left, right)| right * left_weight - left * right_weight);
        let scale = weight * (left_weight * right_weight);
        match self {
            Self::Gini => contrasts.map(|contrast| contrast * contrast).sum::<f64>() / scale,
            Self::Twoing => contrasts.map(f64::abs).sum::<f64>().powi(2) / scale,
            Self::Deviance => {
                let term = |part: f64, side: f64, class: f64| {
                    if part > 0.0 { part * libm::log(part * weight / (side * class)) } else { 0.0 }
                };
                let terms = sides.map(|(l, r)| term(l, left_weight, l + r) + term(r, right_weight, l + r));
                terms.sum::<f64>().max(0.0)
            }
        }
    }
}

/// Added to a side's weight, which is a whole number, so that an empty side gives 0 and not 0 / 0.
pub(super) const NEVER_ZERO: f64 = 1e-30;

/// Gini's gain for two classes; 0 if a side is empty.
#[inline(always)]
pub(super) fn two_class_gain(right: [f64; 2], totals: [f64; 2]) -> f64 {
    let left = [totals[0] - right[0], totals[1] - right[1]];
    let contrast = right[0] * left[1] - right[1] * left[0];
    let scale = 2.0 / (totals[0] + totals[1]);
    scale * (contrast * contrast) / ((left[0] + left[1]) * (right[0] + right[1]) + NEVER_ZERO)
}
