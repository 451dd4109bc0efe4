//! What the training rows showed of a predictor, and how a new value stands against that.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The code of a level that the training rows lack. No real level has it.
pub(crate) const UNSEEN: f64 = u32::MAX as f64;
/// New rows often fall a little outside a sample's range, so a value is flagged only beyond this share of it.
const MARGIN: f64 = 0.1;
/// A value is clipped to this many ranges away, so that no model's arithmetic overflows.
const MAX_RANGES_AWAY: f64 = 1e6;

/// A column of the features, as the training rows had it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predictor {
    pub name: String,
    pub seen: Seen,
    /// Whether every training row had a value.
    pub complete: bool,
}

/// The values that the training rows had.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Seen {
    Range {
        low: f64,
        high: f64,
    },
    /// Each level's code in the features.
    Levels(BTreeMap<String, u32>),
    /// Free text, of which nothing is kept here.
    Text,
}

impl Predictor {
    /// Describes a predictor from the training rows' values, which for a category are indices into `levels`.
    pub fn new(name: &str, levels: Option<&[String]>, values: impl Iterator<Item = f64>) -> Self {
        let (mut low, mut high, mut complete) = (f64::INFINITY, f64::NEG_INFINITY, true);
        let mut occurs = vec![false; levels.map_or(0, <[_]>::len)];
        for value in values {
            complete &= !value.is_nan();
            (low, high) = (low.min(value), high.max(value));
            if levels.is_some() && !value.is_nan() {
                occurs[value as usize] = true;
            }
        }
        let seen = match levels {
            Some(levels) => Seen::Levels(
                levels.iter().cloned().zip(0..).filter(|(_, code)| occurs[*code as usize]).collect(),
            ),
            None if low <= high => Seen::Range { low, high },
            None => Seen::Range { low: 0.0, high: 0.0 },
        };
        Self { name: name.into(), seen, complete }
    }

    /// Describes a column of free text.
    pub fn of_text(name: &str, mut values: impl Iterator<Item = f64>) -> Self {
        Self { name: name.into(), seen: Seen::Text, complete: values.all(|value| !value.is_nan()) }
    }

    /// Says why a value of the features calls for caution, if it does.
    pub(crate) fn flag(&self, value: f64) -> Option<&'static str> {
        match self.seen {
            _ if value.is_nan() => self.complete.then_some("missing"),
            Seen::Text => None,
            Seen::Levels(_) => (value == UNSEEN).then_some("unseen level"),
            Seen::Range { low, high } => {
                let margin = MARGIN * (high - low);
                (value < low - margin || value > high + margin).then_some("out of range")
            }
        }
    }

    /// Clips a value that lies absurdly far from the training range.
    pub(crate) fn clip(&self, value: f64) -> f64 {
        let Seen::Range { low, high } = self.seen else { return value };
        let reach = MAX_RANGES_AWAY * if high > low { high - low } else { 1.0 };
        value.clamp(low - reach, high + reach)
    }
}
