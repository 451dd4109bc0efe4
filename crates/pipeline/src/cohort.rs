//! `[[cohort]]`: synthetic patients, after the study of Ilgi, Gemikonakli and Ever (2021).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Source, TaskPlan, TaskTable};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CohortSource {
    /// The name of the table and of its task.
    pub name: String,
    /// The number of rows.
    pub patients: usize,
    /// The months of enrolment.
    pub months: usize,
    /// Men's mean number of contacts over women's. At 1 the sexes differ in nothing.
    pub contact_ratio: f64,
}

impl CohortSource {
    pub const TARGET: &str = "transmitted";
}

impl Default for CohortSource {
    fn default() -> Self {
        Self { name: "cohort".into(), patients: 600, months: 6, contact_ratio: 1.3 }
    }
}

impl Source for CohortSource {
    fn tasks(&self) -> Vec<TaskPlan> {
        vec![TaskPlan {
            name: self.name.clone(),
            tables: vec![TaskTable { name: self.name.clone(), label: None }],
            target: Self::TARGET.into(),
            group: Some("none".into()),
            synthetic: true,
            ..TaskPlan::default()
        }]
    }

    fn check(&self) -> Result<(), String> {
        let Self { patients, months, contact_ratio, .. } = self;
        if !(20..=10_000_000).contains(patients) {
            Err(format!("patients is {patients}; it must be from 20 to 10000000"))
        } else if !(1..=12).contains(months) {
            Err(format!("months is {months}; it must be from 1 to 12"))
        } else if !(0.1..=10.0).contains(contact_ratio) {
            Err(format!("contact_ratio is {contact_ratio}; it must be from 0.1 to 10"))
        } else {
            Ok(())
        }
    }
}
