//! The gain of a split, and when two gains count as equal.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Gains within this ratio of each other are equal.
pub(super) const TIE_TOLERANCE: f64 = 1e-12;
/// As a share of a node's weight, more than rounding can move a bound on the gain.
pub(super) const BOUND_TOLERANCE: f64 = 1e-11;

/// A split of one column in one node: examples of this rank or above go right.
#[derive(Clone, Copy, Debug)]
pub(super) struct RankSplit {
    pub rank: u32,
    pub gain: f64,
}

/// Returns a gain that any equal to `gain` beats, even if that is 0. Thresholds are read from the top down,
/// so of equals the lowest wins.
#[inline(always)]
pub(super) fn just_below(gain: f64) -> f64 {
    gain * (1.0 - TIE_TOLERANCE) - 1e-100
}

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
    /// Returns w·I(node) − w_L·I(left) − w_R·I(right), for the impurity I, from each class's weight on the
    /// right and in the whole node. Both sides must hold some weight.
    ///
    /// Each formula is arranged to give exactly 0 for sides with equal shares, and the same bits when the
    /// sides are swapped.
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

/// Returns Gini's gain for two classes, from their weights on the right and in the node. It is 0 if a side is
/// empty.
#[inline(always)]
pub(super) fn two_class_gain(right: [f64; 2], totals: [f64; 2]) -> f64 {
    let left = [totals[0] - right[0], totals[1] - right[1]];
    let contrast = right[0] * left[1] - right[1] * left[0];
    let scale = 2.0 / (totals[0] + totals[1]);
    scale * (contrast * contrast) / ((left[0] + left[1]) * (right[0] + right[1]) + NEVER_ZERO)
}
