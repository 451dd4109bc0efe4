//! Which levels of a category the page may name. They are those that evaluate has described.

use std::collections::{HashMap, HashSet};

use artifact::records::{ColumnKind, ColumnRole, Descriptive};
use error::Result;

use crate::results::TaskResults;

/// Each category's levels that are known to be common.
pub struct Levels(HashMap<String, HashSet<String>>);

impl Levels {
    pub fn of(task: &TaskResults) -> Result<Self> {
        let columns = task.read::<ColumnRole>()?;
        let categories = columns
            .iter()
            .filter(|column| column.kind != ColumnKind::Number && column.kind != ColumnKind::Date);
        let mut common: HashMap<_, _> =
            categories.map(|column| (column.column.clone(), HashSet::new())).collect();
        for row in task.read::<Descriptive>()?.iter() {
            if let Some(levels) = common.get_mut(&row.column) {
                levels.extend(row.level.clone());
            }
        }
        Ok(Self(common))
    }

    pub fn is_common(&self, column: &str, level: &str) -> bool {
        self.0.get(column).is_some_and(|levels| levels.contains(level))
    }

    /// A term such as `cabin = B18` without its level, unless that is common or the term names none.
    pub fn masked(&self, term: &str) -> Option<String> {
        let mut relations = term.match_indices(" = ").chain(term.match_indices(" ≠ "));
        let (at, relation) = relations.find(|(at, _)| self.0.contains_key(&term[..*at]))?;
        let (column, level) = (&term[..at], &term[at + relation.len()..]);
        let is_safe = self.is_common(column, level) || level == "(a rare level)";
        (!is_safe).then(|| format!("{column}{relation}(name withheld)"))
    }
}
