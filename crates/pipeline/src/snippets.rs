//! `[[snippets]]`: a synthetic eye-tracking study of search-result snippets, in the design that Jiang describes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Source, TaskPlan, TaskTable};
use frame::{SequenceColumns, Transform};

const MAX_PEOPLE: usize = 100_000;

/// Each person does twelve search tasks, and each of those has a sequence of ten steps. Two blocks
/// with the same number of people get the same data, so they can compare ways to encode it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SnippetsSource {
    /// The task's name.
    pub name: String,
    pub people: usize,
    /// Columns that are not predictors.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drop: Vec<String>,
    /// Row-wise changes to the columns, applied in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub transform: Vec<Transform>,
}

impl SnippetsSource {
    pub const TARGET: &str = "Snippet_length";
    pub const SUBJECT: &str = "Subject";

    pub fn sequence() -> SequenceColumns {
        SequenceColumns { id: "Trial".into(), step: "Rank".into() }
    }
}

impl Source for SnippetsSource {
    fn tasks(&self) -> Vec<TaskPlan> {
        vec![TaskPlan {
            name: self.name.clone(),
            tables: vec![TaskTable { name: self.name.clone(), label: None }],
            target: Self::TARGET.into(),
            group: Some(Self::SUBJECT.into()),
            sequence: Some(Self::sequence()),
            drop: self.drop.clone(),
            transforms: self.transform.clone(),
            synthetic: true,
            ..TaskPlan::default()
        }]
    }

    fn check(&self) -> Result<(), String> {
        match self.people {
            2..=MAX_PEOPLE => Ok(()),
            people => Err(format!(
                "[[snippets]] `{}`: people is {people}; it must be from 2 to {MAX_PEOPLE}",
                self.name
            )),
        }
    }
}
