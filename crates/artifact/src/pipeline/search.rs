//! `[[search]]`: the search processes of Di Caprio and Santos-Arteaga (2021).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Source, TaskPlan};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchSource {
    /// The scenario's name, which starts the names of its tables and tasks.
    pub name: String,
}

impl Source for SearchSource {
    fn tasks(&self) -> Vec<TaskPlan> {
        Vec::new()
    }

    fn settings(&self) -> serde_json::Value {
        serde_json::json!(self)
    }

    fn check(&self) -> Result<(), String> {
        Ok(())
    }
}
