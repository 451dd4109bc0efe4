//! The input schema: what gen saw of each imported column, and which columns featurize says new rows must bring.

use std::collections::{HashMap, HashSet};

use frame::Kind;
use frame::schema::{InputColumn, Notation, Usage};
use frame::transform::{self, name_in_file};
use pipeline::TaskPlan;
use serde::{Deserialize, Serialize};

use super::{ColumnKind, ColumnRole, Role};
use crate::record::record;

record! {
    /// A column of a user's file, as gen read it.
    ImportedColumn in "gen/columns.parquet" {
        table: String,
        column: String,
        kind: Kind,
        /// What the column is, such as "the table's index", if the file declares it to be no predictor.
        excluded_as: Option<String>,
        notation: NotationJson,
    }

    /// A column that new rows must bring, or that a saved model treats in some other way than by copying it.
    TaskInput in "featurize/inputs.parquet" {
        task: String,
        /// Its name in the user's file.
        column: String,
        kind: Kind,
        usage: Usage,
        notation: NotationJson,
    }
}

/// How a column's cells were written. It is stored as a JSON object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct NotationJson(pub Notation);

impl From<NotationJson> for String {
    fn from(NotationJson(notation): NotationJson) -> Self {
        serde_json::to_string(&notation).expect("a notation serialises")
    }
}

impl TryFrom<String> for NotationJson {
    type Error = serde_json::Error;

    /// Empty text, which is what a schema is traced with, is the default.
    fn try_from(json: String) -> Result<Self, Self::Error> {
        if json.is_empty() { Ok(Self::default()) } else { serde_json::from_str(&json).map(Self) }
    }
}

impl TaskInput {
    /// Works out a task's input schema from the `roles` of its columns, and what gen saw of its first table.
    ///
    /// A simulated table, or one of a format 1 run, has no `imported` columns.
    pub fn of_task(plan: &TaskPlan, roles: &[&ColumnRole], imported: &[&ImportedColumn]) -> Vec<Self> {
        let role_of: HashMap<_, _> = roles.iter().map(|role| (name_in_file(&role.column), *role)).collect();
        let origin_of: HashMap<_, _> =
            imported.iter().map(|origin| (origin.column.as_str(), *origin)).collect();
        let predictors = roles.iter().filter(|role| role.is_predictor()).map(|role| role.column.as_str());
        let mut required = transform::required(&plan.transforms, predictors);
        if plan.sequence.is_some() && !imported.is_empty() {
            // New rows bring a long table's steps and channels, in place of the summaries that were made of them.
            required.retain(|name| origin_of.contains_key(name));
            let names = imported.iter().map(|origin| origin.column.as_str());
            required.extend(names.filter(|name| !role_of.contains_key(name)));
        }

        let is_required: HashSet<_> = required.iter().copied().collect();
        let is_dropped_by_name: HashSet<_> = plan.drop.iter().map(String::as_str).collect();
        let mut usages: Vec<_> = required.into_iter().map(|name| (name, Usage::Required)).collect();
        for role in roles.iter().filter(|role| !role.derived) {
            let name = name_in_file(&role.column);
            if is_required.contains(name) {
                continue;
            }
            if role.role == Role::Target || role.kind == ColumnKind::Identifier {
                usages.push((name, Usage::Identifier));
            // What the user dropped by name is often an identifier too, so it is copied to the output.
            } else if role.role == Role::Dropped && !is_dropped_by_name.contains(name) {
                usages.push((name, Usage::Ignored));
            }
        }

        let describe = |(name, usage): (&str, Usage)| {
            let kind = match (origin_of.get(name), role_of.get(name).map(|role| role.kind)) {
                (Some(origin), _) => origin.kind,
                (None, Some(ColumnKind::Date)) => Kind::Date,
                (None, Some(ColumnKind::Category)) if usage == Usage::Required => Kind::Category,
                (None, _) => Kind::Number,
            };
            let notation = origin_of.get(name).map(|origin| origin.notation.clone()).unwrap_or_default();
            Self { task: plan.name.clone(), column: name.into(), kind, usage, notation }
        };
        usages.into_iter().map(describe).collect()
    }

    /// Converts the record to the form that a saved model holds.
    pub fn to_input_column(&self) -> InputColumn {
        InputColumn {
            notation: self.notation.0.clone(),
            ..InputColumn::new(&self.column, self.kind, self.usage)
        }
    }
}
