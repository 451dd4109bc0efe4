//! The rows themselves, apart from any model: who was studied, whether they were enough, and how the predictors
//! go with the outcome.

pub(crate) mod characteristics;
pub(crate) mod odds_ratios;
pub(crate) mod sample_size;

use std::collections::HashMap;

use artifact::privacy::{People, names_people};
use artifact::records::{ColumnKind, ColumnRole, Role, Task};
use error::Result;
use frame::{Column, Values};

use crate::Run;

/// A task's features file.
pub(crate) struct Population<'a> {
    pub task: &'a Task,
    /// Each holds the task's own rows, and then those of the external table.
    pub columns: Vec<StudyColumn<'a>>,
    pub own_rows: Vec<u32>,
    pub external_rows: Vec<u32>,
}

/// A column, and what it is for.
pub(crate) struct StudyColumn<'a> {
    pub role: &'a ColumnRole,
    pub values: Values,
    /// Whether its values may never be shown.
    pub names_people: bool,
}

impl<'a> Population<'a> {
    pub fn read(run: &Run, task: &'a Task, roles: &'a [ColumnRole]) -> Result<Self> {
        let plan = run.settings.tasks.iter().find(|plan| plan.name == task.task).cloned().unwrap_or_default();
        let is_subgroup =
            |name: &str| run.settings.evaluate.by.iter().any(|by| frame::find_name(by, [name]).is_some());
        let is_needed = |role: &&ColumnRole| {
            !matches!(role.role, Role::Dropped | Role::Time | Role::Fold) || is_subgroup(&role.column)
        };
        let roles: HashMap<_, _> = roles.iter().filter(is_needed).map(|role| (&*role.column, role)).collect();
        let table = run.read_columns(&task.features_path(), |name| roles.contains_key(name))?;
        let column = |Column { name, values }: Column| {
            let role = roles[&*name];
            let values = match values {
                Values::Number(days) if role.kind == ColumnKind::Date => Values::Date(days),
                values => values,
            };
            StudyColumn { role, names_people: names_people(role, &values, &plan), values }
        };
        let (own, all) = (task.rows as u32, (task.rows + task.external_rows) as u32);
        let columns = table.columns.into_iter().map(column).collect();
        Ok(Self { task, columns, own_rows: (0..own).collect(), external_rows: (own..all).collect() })
    }

    /// Each row's subject, where rows have subjects.
    pub fn subjects(&self) -> Option<&[u32]> {
        self.codes(self.task.group.as_ref()?)
    }

    pub fn people(&self) -> People<'_> {
        People::new(self.subjects())
    }

    /// Each row's index into the task's classes.
    pub fn labels(&self) -> Vec<u32> {
        let target = self.columns.iter().find(|column| column.role.column == self.task.target);
        target.and_then(|column| column.values.codes_in(&self.task.classes)).unwrap_or_default()
    }

    /// Whether each of the task's own rows is of the positive class. None unless there are two classes.
    pub fn outcomes(&self) -> Option<Vec<bool>> {
        let positive =
            self.task.classes.iter().position(|class| Some(class) == self.task.positive.as_ref())?;
        Some(self.labels().iter().take(self.task.rows).map(|&label| label as usize == positive).collect())
    }

    pub fn predictors(&self) -> impl Iterator<Item = &StudyColumn<'a>> {
        self.columns.iter().filter(|column| column.role.is_predictor())
    }

    fn codes(&self, name: &str) -> Option<&[u32]> {
        match &self.columns.iter().find(|column| column.role.column == name)?.values {
            Values::Text { codes, .. } => Some(codes),
            _ => None,
        }
    }
}
