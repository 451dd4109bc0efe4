//! `[train]`. The learners own the settings of models and preprocessing, so those pass through as TOML.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

type Open = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Train {
    /// Models, families and sets, as `bakeoff models` lists them. The pipeline's own models always run.
    pub models: Vec<String>,
    /// Add a tuned model, `<family>-tuned`, for each family among the models.
    pub tune: bool,
    /// On the first repeat, time each model alone and score it on its training rows too.
    pub diagnose: bool,
    /// Run even the models that are estimated to take hours.
    pub insist: bool,
    /// From which probability a row is called positive: a risk such as 0.1, "sensitivity=0.9", "specificity=0.95" or
    /// "youden". It is chosen within the training rows.
    pub threshold: Option<ThresholdSetting>,
    /// Files of predictions that other programs made on this run's folds. Their models enter the comparison.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub predictions: Vec<PathBuf>,
    /// What is learned from the training rows before any model sees them.
    #[serde(skip_serializing_if = "toml::Table::is_empty")]
    #[schemars(with = "Open")]
    pub preprocess: toml::Table,
    /// The pipeline's own models: a `name`, a `family` or a model to be `like`, and any settings;
    /// perhaps its own `preprocess`, a `tune` table, and the only `tasks` that it runs on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<Open>")]
    pub model: Vec<toml::Table>,
}

/// A threshold as a pipeline writes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a risk such as 0.1, or a rule such as \"sensitivity=0.9\"")]
pub enum ThresholdSetting {
    Risk(f64),
    Rule(String),
}

impl std::fmt::Display for ThresholdSetting {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Risk(risk) => risk.fmt(f),
            Self::Rule(rule) => rule.fmt(f),
        }
    }
}

impl Default for Train {
    fn default() -> Self {
        Self {
            models: vec!["default".into()],
            tune: false,
            diagnose: false,
            insist: false,
            threshold: None,
            predictions: Vec::new(),
            preprocess: toml::Table::new(),
            model: Vec::new(),
        }
    }
}

/// Ends the name of a family's tuned model.
pub const TUNED: &str = "-tuned";

impl Train {
    /// Whether the models include the ensemble, which cross-validates within every fold.
    pub fn has_ensemble(&self) -> bool {
        self.models.iter().any(|word| ["default", "all", "ensemble"].contains(&word.as_str()))
    }

    /// Whether any model is tuned, and so depends on the ranking metric.
    pub(crate) fn tunes(&self) -> bool {
        self.tune
            || self.models.iter().any(|word| word.ends_with(TUNED))
            || self.model.iter().any(|own| own.contains_key("tune"))
    }
}
