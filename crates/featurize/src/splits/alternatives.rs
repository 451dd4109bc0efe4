//! The schemes and variants that answer the audit's doubts with a second score.

use artifact::records::{Alternative, Question, Task, Variant};
use artifact::{MAIN, NONE, Split};
use frame::Column;

use super::Splitter;
use crate::audit::Doubt;
use crate::audit::roles::Roles;
use crate::audit::subjects::group::Group;
use crate::findings::{Findings, named, typed};

/// The variant without the columns that define the label.
const WITHOUT_DEFINING: &str = "without-defining-columns";

/// What train and evaluate need for a task's second scores.
#[derive(Default)]
pub struct Alternatives {
    pub records: Vec<Alternative>,
    pub splits: Vec<Split>,
    pub variants: Vec<Variant>,
}

/// Lists the columns of the features file that hold the doubts' independent units.
pub fn unit_columns(doubts: &[Doubt]) -> Vec<Column> {
    let column =
        |doubt: &Doubt| Some(Column::new(units_name(doubt)?, group_of(doubt)?.column.values.clone()));
    doubts.iter().filter_map(column).collect()
}

/// Tells the user of the columns that get a score on new levels.
pub fn report(doubts: &[Doubt], findings: &mut Findings) {
    for doubt in doubts {
        let Doubt::NewLevels { column, .. } = doubt else { continue };
        let message = format!(
            "if new rows will come from new levels of {}, quote the second score (--group {} makes it the first)",
            named(column),
            typed(column)
        );
        findings.add("possible-group", Some(column), message);
    }
}

fn group_of(doubt: &Doubt) -> Option<&Group> {
    match doubt {
        Doubt::NewLevels { group, .. } => Some(group),
        Doubt::KnownSubjects { inner, .. } => inner.as_ref(),
        Doubt::WithoutColumns(_) => None,
    }
}

fn scheme_name(doubt: &Doubt) -> String {
    match doubt {
        Doubt::NewLevels { column, .. } => format!("new {column}"),
        Doubt::KnownSubjects { column, .. } => format!("known {column}"),
        Doubt::WithoutColumns(_) => MAIN.into(),
    }
}

fn units_name(doubt: &Doubt) -> Option<String> {
    group_of(doubt).map(|_| format!("(units of {})", scheme_name(doubt)))
}

impl Alternatives {
    /// Plans a second score for each doubt.
    pub fn of(doubts: &[Doubt], design: &Splitter, task: &Task, roles: &Roles) -> Self {
        let mut all = Self::default();
        for doubt in doubts {
            let (question, columns) = match doubt {
                Doubt::NewLevels { column, .. } => (Question::NewLevels, vec![column.clone()]),
                Doubt::KnownSubjects { column, .. } => (Question::KnownSubjects, vec![column.clone()]),
                Doubt::WithoutColumns(columns) => (Question::WithoutColumns, columns.clone()),
            };
            let scheme = scheme_name(doubt);
            let (variant, units) = if question == Question::WithoutColumns {
                let others = roles
                    .predictors()
                    .map(|predictor| &predictor.column)
                    .filter(|name| !columns.contains(name));
                all.variants.push(Variant {
                    task: task.task.clone(),
                    variant: WITHOUT_DEFINING.into(),
                    kind: Variant::PREDICTORS.into(),
                    predictors: Some(others.cloned().collect()),
                    ..Variant::default()
                });
                (WITHOUT_DEFINING, task.group.clone())
            } else {
                all.splits.extend(design.splits_by(task, &scheme, group_of(doubt)));
                (NONE, units_name(doubt))
            };
            all.records.push(Alternative {
                task: task.task.clone(),
                question,
                columns,
                scheme,
                variant: variant.into(),
                units,
            });
        }
        all
    }
}
