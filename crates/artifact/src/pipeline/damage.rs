//! The kinds of damage that a stress test does to the predictors.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Damage {
    /// A share of the cells is blanked.
    Missing,
    /// Columns of pure noise are added, so many for each predictor.
    Irrelevant,
    /// Copies of a quarter of the predictors are added, so many for each predictor.
    Redundant,
    /// A share of the predictors is mirrored in half of the rows, and a new column for each says where.
    Interdependent,
    /// Noise of so many standard deviations is added to each number. Levels are redrawn to match.
    Noise,
    /// A misprint: in a share of the rows, two neighbouring numbers change places.
    Swapped,
    /// A misprint: in a share of the rows, the numbers from some column on move one column to the right.
    Shifted,
}

impl Damage {
    pub const ALL: [Self; 7] = [
        Self::Missing,
        Self::Irrelevant,
        Self::Redundant,
        Self::Interdependent,
        Self::Noise,
        Self::Swapped,
        Self::Shifted,
    ];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|damage| damage.name() == name)
    }

    pub fn strengths(self) -> [f64; 3] {
        match self {
            Self::Missing => [0.1, 0.25, 0.5],
            Self::Irrelevant | Self::Redundant => [0.5, 2.0, 5.0],
            Self::Interdependent | Self::Noise => [0.25, 0.5, 1.0],
            Self::Swapped | Self::Shifted => [0.1, 0.5, 1.0],
        }
    }

    /// What a strength counts.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Missing => "share of cells missing",
            Self::Irrelevant => "noise columns for each predictor",
            Self::Redundant => "copied columns for each predictor",
            Self::Interdependent => "share of predictors that depend on another column",
            Self::Noise => "noise, in standard deviations",
            Self::Swapped => "share of rows with two values swapped",
            Self::Shifted => "share of rows with values shifted",
        }
    }

    /// Whether it only moves numbers within their rows.
    pub fn is_misprint(self) -> bool {
        matches!(self, Self::Swapped | Self::Shifted)
    }
}
