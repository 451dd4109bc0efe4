//! What the user has already decided about the columns.

use artifact::records::ImportedColumn;
use error::{Error, Result, suggestion};
use frame::Table;
use frame::transform::{self, name_in_file, name_in_run};
use pipeline::TaskPlan;
use rustc_hash::{FxHashMap, FxHashSet};

/// The pipeline's settings for the columns, by their names in the run. Every name is that of a column.
pub struct Overrides<'a> {
    pub target: &'a str,
    pub group: Choice<'a>,
    pub time: Choice<'a>,
    pub fold: Option<&'a str>,
    pub drop: FxHashSet<&'a str>,
    /// The columns that stay predictors, those of free text included.
    pub keep: FxHashSet<&'a str>,
    pub text: FxHashSet<&'a str>,
    pub scores: FxHashSet<&'a str>,
    /// The columns that the file declares to be no predictors, such as its index, and what each is.
    pub excluded: FxHashMap<&'a str, &'a str>,
    /// The columns that transforms added. They were asked for, so they are never keys.
    pub derived: FxHashSet<String>,
    /// The columns whose values the audit leaves as they are: those that are kept, declared or transformed.
    pub fixed: FxHashSet<String>,
}

/// A setting that names a column, turns something off, or leaves it to the audit.
#[derive(Clone, Copy, PartialEq)]
pub enum Choice<'a> {
    Column(&'a str),
    Off,
    Automatic,
}

impl<'a> Overrides<'a> {
    /// Checks the plan's names against the table.
    pub fn of(plan: &'a TaskPlan, imported: &[&'a ImportedColumn], table: &Table) -> Result<Self> {
        let names: FxHashSet<_> = table.names().collect();
        let target = name_in_run(&plan.target);
        let column = |name: &'a String, purpose: &str| match name_in_run(name) {
            found if found == target => Err(Error::input(format!(
                "`{name}` is the target, so it is no column to {purpose}; name another"
            ))),
            found if names.contains(found) => Ok(found),
            _ => {
                let hint = suggestion(name, table.names().map(name_in_file));
                Err(Error::input(format!("there is no column `{name}` to {purpose}; {hint}")))
            }
        };
        let choice = |setting: &'a Option<String>, purpose| match setting {
            None => Ok(Choice::Automatic),
            Some(name) if name == TaskPlan::NONE => Ok(Choice::Off),
            Some(name) => column(name, purpose).map(Choice::Column),
        };
        let columns = |names: &'a [String], purpose| {
            names.iter().map(|name| column(name, purpose)).collect::<Result<FxHashSet<_>>>()
        };
        let text = columns(&plan.text, "read as text")?;
        let has_no_words =
            |name: &&String| table.column(name_in_run(name)).is_some_and(|it| it.values.numbers().is_some());
        if let Some(name) = plan.text.iter().find(has_no_words) {
            return Err(Error::input(format!(
                "`{name}` holds numbers or dates, and no text; take it out of --text"
            )));
        }
        if let Some(name) = plan.group.as_ref().filter(|name| plan.keep.contains(name)) {
            return Err(Error::input(format!(
                "`{name}` cannot be both the group and a predictor; name it once"
            )));
        }

        let is_numeric = |name: &&String| {
            table.column(name_in_run(name)).is_none_or(|column| column.values.kind() == frame::Kind::Number)
        };
        if let Some(name) = plan.scores.iter().find(|name| **name != plan.target && !is_numeric(name)) {
            return Err(Error::input(format!(
                "the score `{name}` does not hold numbers; mend its cells, or list them with --missing"
            )));
        }
        let derived: FxHashSet<_> = plan.transforms.iter().flat_map(transform::adds).collect();
        let declared = plan.declared_numbers.iter().filter_map(|name| frame::find_name(name, table.names()));
        let fixed = (plan.keep.iter().chain(plan.transforms.iter().flat_map(transform::reads)))
            .chain(declared.map(|index| &table.columns[index].name))
            .chain(&derived)
            .cloned()
            // A transform runs before a user's column `row` is renamed, so it could not find that one.
            .chain([name_in_run(frame::ROW).into()])
            .collect();
        Ok(Self {
            target,
            group: choice(&plan.group, "group by")?,
            time: choice(&plan.time, "take the time from")?,
            fold: plan.fold.as_ref().map(|name| column(name, "take the folds from")).transpose()?,
            drop: columns(&plan.drop, "drop")?,
            keep: &columns(&plan.keep, "keep")? | &text,
            text,
            scores: columns(&plan.scores, "take a score from")?,
            excluded: imported
                .iter()
                .filter_map(|own| Some((name_in_run(&own.column), own.excluded_as.as_deref()?)))
                .collect(),
            derived,
            fixed,
        })
    }
}
