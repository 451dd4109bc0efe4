//! The external test table, whose rows follow the task's own in the features file.

use artifact::records::Role;
use error::{Error, Result};
use frame::{Column, MISSING, Table, Values, transform};
use pipeline::TaskPlan;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::audit::copies::row_hashes;
use crate::audit::roles::Roles;
use crate::audit::subjects::{group, keys};
use crate::audit::{Audited, suspect_values};
use crate::findings::{Findings, counted, listed, named};
use crate::labels::{Labels, cells};
use crate::levels::Levels;
use crate::stack::{drop_unlabelled, missing, stack};

/// Puts the external table's labelled rows under the task's own, which stay as they are.
///
/// `filled_keys` names the columns that name a subject on its first row only.
pub fn append(
    features: &mut Table,
    mut external: Table,
    plan: &TaskPlan,
    audited: &Audited,
    filled_keys: &[String],
    findings: &mut Findings,
) -> Result<()> {
    let Audited { labels, roles, group, .. } = audited;
    let transforms = [&plan.transforms[..], &audited.transforms].concat();
    let present: FxHashSet<_> = external.names().collect();
    let inputs = roles.predictors().map(|found| &found.column).chain(&plan.scores);
    let mut needed = transform::required(&transforms, inputs.map(String::as_str));
    needed.push(&plan.target);
    let absent: Vec<_> = needed.into_iter().filter(|name| !present.contains(name)).map(named).collect();
    if !absent.is_empty() {
        let absent = listed(&absent);
        return Err(Error::input(format!(
            "the test table lacks {absent}; it needs the target, and every predictor and score"
        )));
    }
    if let Some(group) = group.as_ref().filter(|group| filled_keys.contains(&group.column.name))
        && let Some(column) = external.columns.iter_mut().find(|column| column.name == group.column.name)
        && let Some(filled) = keys::filled_down(&column.values)
    {
        column.values = filled;
    }
    let unlabelled = drop_unlabelled(&mut external, &plan.target)?;
    if external.rows() == 0 {
        return Err(Error::input(format!(
            "the test table has no labels in `{}`; to label new rows, use `bakeoff predict`",
            plan.target
        )));
    }
    if unlabelled > 0 {
        let message = format!("left out {} of the test table with no label", counted(unlabelled, "row"));
        findings.add("external", Some(&labels.column), message);
    }
    transform::apply(&mut external, &transforms)?;
    let conformed = conform(external, features, labels, roles)?;
    stack(features, conformed);
    report_overlap(features, audited, findings);
    let names: FxHashSet<_> = roles.predictors().map(|found| &found.column).collect();
    let predictors: Vec<_> = features.columns.iter().filter(|column| names.contains(&column.name)).collect();
    suspect_values::report_external(&predictors, labels.codes.len(), findings);
    Ok(())
}

/// Picks the external table's columns that the features have too, in the same kinds.
fn conform(external: Table, features: &Table, labels: &Labels, roles: &Roles) -> Result<Table> {
    let rows = external.rows();
    let role_of: FxHashMap<_, _> = roles.decisions.iter().map(|found| (&found.column, found.role)).collect();
    let mut given: FxHashMap<_, _> =
        external.columns.into_iter().map(|column| (column.name, column.values)).collect();
    let conform = |Column { name, values: own }: &Column| {
        let values = given.remove(name).unwrap_or_else(|| Values::Number(vec![f64::NAN; rows]));
        let values = match (role_of.get(name).copied().unwrap_or_default(), own, values) {
            (Role::Target, _, values) => known_labels(&values, labels)?,
            (Role::Group, _, values) => group::subjects(&values, features.rows()),
            (Role::Predictor, Values::Number(_), Values::Date(days)) => Values::Number(days),
            (Role::Predictor | Role::Score, Values::Number(_), text @ Values::Text { .. })
                if missing(&text) < rows =>
            {
                let name = named(name);
                return Err(Error::input(format!(
                    "{name} holds numbers, but text in the test table; mend those cells, or list them with --missing"
                )));
            }
            // Text among times or identifiers would turn the task's own into text too.
            (Role::Time | Role::Score, _, Values::Text { .. }) => Values::Number(vec![f64::NAN; rows]),
            (_, _, values) => values,
        };
        Ok(Column::new(name, values))
    };
    Ok(Table { columns: features.columns.iter().map(conform).collect::<Result<_>>()? })
}

fn known_labels(values: &Values, labels: &Labels) -> Result<Values> {
    let levels = Levels::of(values);
    let class = |label: &str| {
        labels.find(label).map(|class| class as u32).ok_or_else(|| {
            let hint = labels.suggestion(label);
            Error::input(format!(
                "the test table has a class `{label}` that the training table lacks; {hint}"
            ))
        })
    };
    let class_of =
        cells(&frame::as_text(&values.take(&levels.firsts))).map(class).collect::<Result<Vec<_>>>()?;
    let codes = levels.codes.iter().map(|&level| class_of.get(level as usize).copied().unwrap_or(MISSING));
    Ok(Values::Text { levels: labels.classes.clone(), codes: codes.collect() })
}

/// Says how many external rows are not new: their subject, or the row itself, is among the task's own.
fn report_overlap(features: &Table, audited: &Audited, findings: &mut Findings) {
    let Audited { labels, roles, group, .. } = audited;
    let mut report = |columns: &[&Column], what: &str| {
        let hashes = row_hashes(columns, &vec![0; features.rows()]);
        let (own, external) = hashes.split_at(labels.codes.len());
        let own: FxHashSet<_> = own.iter().collect();
        let shared = external.iter().filter(|hash| own.contains(hash)).count();
        if shared > 0 {
            let rows = counted(external.len(), "row");
            let message = format!("{shared} of the test table's {rows} {what}, so its score may be too high");
            findings.add("external-overlap", None, message);
        }
    };
    let names: FxHashSet<_> = roles.predictors().map(|found| &found.column).chain([&labels.column]).collect();
    let compared: Vec<_> = features.columns.iter().filter(|column| names.contains(&column.name)).collect();
    report(&compared, "equal a training row");
    if let Some(subjects) = group.as_ref().and_then(|group| features.column(&group.column.name)) {
        report(&[subjects], &format!("name a {} that the training table has too", named(&subjects.name)));
    }
}
