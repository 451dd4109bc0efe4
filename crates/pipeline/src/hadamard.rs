//! `[[hadamard]]`: the tables of Ling (2020), cut from a Hadamard matrix.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Source, TaskPlan, TaskTable};

const LARGEST_ORDER: usize = 1 << 13;
const MAX_REPLICATES: usize = 1000;

/// Each task takes random columns of Sylvester's matrix as its attributes, and one more as its label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HadamardSource {
    /// The matrix's rows and columns: a power of two.
    pub order: usize,
    /// The numbers of attributes to try.
    pub attributes: Vec<usize>,
    /// How many tasks each number gets.
    pub replicates: usize,
    /// Make the control instead: independent ±1 noise of the same shape, with the same kind of label.
    #[serde(default)]
    pub noise: bool,
}

impl HadamardSource {
    pub const LABEL: &str = "label";

    /// Each task's name, `hadamard-<attributes>-<replicate>` or `noise-…`, and its number of attributes.
    pub fn tables(&self) -> impl Iterator<Item = (String, usize)> {
        let kind = if self.noise { "noise" } else { "hadamard" };
        self.attributes.iter().flat_map(move |&count| {
            (1..=self.replicates).map(move |replicate| (format!("{kind}-{count}-{replicate}"), count))
        })
    }

    pub fn attribute_columns(count: usize) -> Vec<String> {
        (1..=count).map(|number| format!("x{number}")).collect()
    }
}

impl Source for HadamardSource {
    fn tasks(&self) -> Vec<TaskPlan> {
        let task = |(name, count): (String, usize)| TaskPlan {
            tables: vec![TaskTable { name: name.clone(), label: None }],
            name,
            target: Self::LABEL.into(),
            group: Some("none".into()),
            keep: Self::attribute_columns(count),
            synthetic: true,
            ..TaskPlan::default()
        };
        self.tables().map(task).collect()
    }

    fn check(&self) -> Result<(), String> {
        let Self { order, replicates, .. } = *self;
        if !(order.is_power_of_two() && (4..=LARGEST_ORDER).contains(&order)) {
            return Err(format!(
                "[[hadamard]]: order is {order}; it must be a power of two from 4 to {LARGEST_ORDER}"
            ));
        }
        if self.attributes.is_empty() || !self.attributes.iter().all(|count| (1..order).contains(count)) {
            return Err(format!("[[hadamard]]: attributes must list numbers from 1 to {}", order - 1));
        }
        if !(1..=MAX_REPLICATES).contains(&replicates) {
            return Err(format!(
                "[[hadamard]]: replicates is {replicates}; it must be from 1 to {MAX_REPLICATES}"
            ));
        }
        Ok(())
    }
}
