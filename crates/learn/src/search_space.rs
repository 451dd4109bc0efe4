//! The description of a hyperparameter search space: which settings are varied, and over what.
//!
//! Families describe their own spaces with it, and users write the same in a pipeline's `tune.space`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// One setting to vary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dimension {
    /// The setting's name. Dots lead into lists and tables: `hidden.0`.
    pub key: String,
    /// The values that it may take.
    pub over: Domain,
    /// It is varied only while these earlier choices have one of the listed values.
    #[serde(default)]
    pub when: BTreeMap<String, Vec<Value>>,
    /// The number at which the search starts, where the model's own value is a rule or unset.
    #[serde(rename = "own")]
    pub start: Option<f64>,
}

/// The values that a setting may take. A range is its lowest and its highest value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Domain {
    /// Values that have no order.
    Choices(Vec<Value>),
    /// Numbers, drawn evenly.
    Real([f64; 2]),
    /// Numbers, drawn evenly in the logarithm.
    LogReal([f64; 2]),
    /// Whole numbers, drawn evenly.
    Integer([f64; 2]),
    /// Whole numbers, drawn evenly in the logarithm.
    LogInteger([f64; 2]),
}

impl Dimension {
    /// Varies the setting `key` over a domain.
    pub fn new(key: &str, over: Domain) -> Self {
        Self { key: key.into(), over, when: BTreeMap::new(), start: None }
    }

    /// Varies a setting over a list of values.
    pub fn choice(key: &str, choices: impl IntoIterator<Item = impl Serialize>) -> Self {
        Self::new(key, Domain::Choices(to_json(choices)))
    }

    /// Varies a setting between true and false.
    pub fn flag(key: &str) -> Self {
        Self::choice(key, [true, false])
    }

    /// Varies a number from `low` to `high`, on a logarithmic scale.
    pub fn log_real(key: &str, low: f64, high: f64) -> Self {
        Self::new(key, Domain::LogReal([low, high]))
    }

    /// Varies a whole number from `low` to `high`, on a logarithmic scale.
    pub fn log_integer(key: &str, low: f64, high: f64) -> Self {
        Self::new(key, Domain::LogInteger([low, high]))
    }

    /// Varies the penalty `lambda` around 1 / `rows`, by `factor` either way.
    pub(crate) fn lambda(rows: usize, factor: f64) -> Self {
        let rows = rows as f64;
        Self::log_real("lambda", 1.0 / factor / rows, factor / rows).starting_at(1.0 / rows)
    }

    /// Sets [`Self::start`].
    pub fn starting_at(self, number: f64) -> Self {
        Self { start: Some(number), ..self }
    }

    /// Varies this setting only while the earlier choice `key` has one of these values.
    pub fn only_when(mut self, key: &str, choices: impl IntoIterator<Item = impl Serialize>) -> Self {
        self.when.insert(key.into(), to_json(choices));
        self
    }
}

fn to_json(values: impl IntoIterator<Item = impl Serialize>) -> Vec<Value> {
    values.into_iter().map(|value| json!(value)).collect()
}
