//! One test on a table's own columns, within each stratum, with descriptive statistics.

mod bootstrap;
mod data;
pub(crate) mod descriptives;
mod folds;
mod labels;
pub(crate) mod strata;
mod stratum;

use crate::Run;
use artifact::records::{Comparison, Descriptive, Task, table_path};
use error::{Error, Result, suggestion};
use frame::Table;
use pipeline::{Analysis, TaskPlan};

use self::data::{Data, find};
use self::descriptives::describe;
use self::strata::Strata;
use self::stratum::Stratum;
use crate::comparisons::catalogue::{Procedure, Test, TestSettings};
use crate::comparisons::rows::family;
use artifact::privacy::People;

/// The `group` that turns grouping off.
const NO_GROUP: &str = "none";

/// What an analysis found.
#[derive(Debug, Default)]
pub struct Analysed {
    pub comparisons: Vec<Comparison>,
    pub descriptives: Vec<Descriptive>,
    /// The choices that were made for the user.
    pub notes: Vec<String>,
}

/// Runs an analysis on the table called `name`.
pub fn analyse(name: &str, table: &Table, analysis: &Analysis, settings: TestSettings) -> Result<Analysed> {
    run(name, table, analysis, settings, Audience::Owner)
}

/// Runs a pipeline's analyses on gen's tables.
pub(crate) fn of_pipeline(run: &Run, tasks: &[Task]) -> Result<Analysed> {
    let mut all = Analysed::default();
    for_each_analysis(run, tasks, |name, table, analysis| {
        let found = self::run(name, table, analysis, crate::comparisons::settings(run), Audience::Report)?;
        all.comparisons.extend(found.comparisons);
        all.descriptives.extend(found.descriptives);
        Ok(())
    })?;
    Ok(all)
}

/// Refuses an analysis whose columns are missing or do not suit its test.
pub(crate) fn check_columns(run: &Run, tasks: &[Task]) -> Result<()> {
    for_each_analysis(run, tasks, |_, table, analysis| {
        Data::new(table, Test::named(&analysis.test)?, analysis, &mut Vec::new()).map(drop)
    })
}

/// Gives `work` each analysis with each of its tables. An analysis that names no group gets its task's.
fn for_each_analysis(
    run: &Run,
    tasks: &[Task],
    mut work: impl FnMut(&str, &Table, &Analysis) -> Result<()>,
) -> Result<()> {
    for analysis in &run.settings.evaluate.analysis {
        let takes_group = !matches!(Test::named(&analysis.test)?.procedure, Procedure::Folds(_));
        for name in tables(&run.settings.tasks, analysis) {
            let table = run.read_table(&table_path(&name))?;
            let mut analysis = analysis.clone();
            if analysis.group.is_none() && takes_group {
                let group = tasks.iter().find(|task| task.task == name).and_then(|task| task.group.clone());
                analysis.group = group.filter(|group| table.column(group).is_some());
            }
            work(&name, &table, &analysis)
                .map_err(|error| error.within(format_args!("the analysis `{}` of {name}", analysis.test)))?;
        }
    }
    Ok(())
}

/// Refuses what can be seen to be wrong without reading a table.
pub(super) fn check(tasks: &[TaskPlan], analysis: &Analysis) -> Result<()> {
    check_settings(Test::named(&analysis.test)?, analysis)?;
    match &analysis.table {
        Some(name) if tables(tasks, analysis).is_empty() => {
            let hint = suggestion(name, tables(tasks, &Analysis::default()).iter().map(String::as_str));
            Err(Error::input(format!("there is no table `{name}` to analyse; {hint}")))
        }
        _ => Ok(()),
    }
}

/// The names of the tables that an analysis runs on.
fn tables(tasks: &[TaskPlan], analysis: &Analysis) -> Vec<String> {
    let mut names: Vec<_> =
        tasks.iter().flat_map(|task| &task.tables).map(|table| table.name.clone()).collect();
    names.retain(|name| analysis.table.as_ref().is_none_or(|wanted| wanted == name));
    names.sort();
    names.dedup();
    names
}

/// A setting that the test would ignore is refused: the user expects it to matter.
fn check_settings(test: &Test, analysis: &Analysis) -> Result<()> {
    use Procedure::*;
    let (name, input, procedure) = (test.name, test.input(), test.procedure);
    let (has_truth, has_between) = (analysis.truth.is_some(), analysis.between.is_some());
    let is_of_predictions =
        matches!(procedure, Hits(_) | DeLong) || matches!(procedure, Bootstrap) && has_truth;
    let unused = [
        ("truth", has_truth && !is_of_predictions),
        ("between", has_between && (is_of_predictions || matches!(procedure, Folds(_)))),
        ("group", analysis.group.is_some() && matches!(procedure, Folds(_))),
        ("positive", analysis.positive.is_some() && !is_of_predictions && !matches!(procedure, Fisher)),
        ("metric", analysis.metric.is_some() && !(matches!(procedure, Bootstrap) && has_truth)),
        ("folds", analysis.folds.is_some() && !matches!(procedure, Folds(_))),
        ("lower-is-better", analysis.lower_is_better && !matches!(procedure, Ranks(_))),
    ];
    if let Some((flag, _)) = unused.iter().find(|(_, is_unused)| *is_unused) {
        return Err(Error::input(format!("`{name}` has no use for --{flag} here; it needs {input}")));
    }
    match procedure {
        DeLong if !has_truth => Err(Error::input(format!("`{name}` needs {input}"))),
        ChiSquare | Fisher if !has_between => Err(Error::input(format!("`{name}` needs {input}"))),
        _ => Ok(()),
    }
}

/// Who will read an analysis.
#[derive(Clone, Copy, PartialEq)]
enum Audience {
    /// The table's owner, who may see anything.
    Owner,
    /// Anyone, so nothing is said of a few people.
    Report,
}

fn run(
    name: &str,
    table: &Table,
    analysis: &Analysis,
    settings: TestSettings,
    audience: Audience,
) -> Result<Analysed> {
    let test = Test::named(&analysis.test)?;
    check_settings(test, analysis)?;
    let mut found = Analysed::default();
    let data = Data::new(table, test, analysis, &mut found.notes)?;
    let strata = strata(table, &analysis.by, &data.rows)?;
    let people = (audience == Audience::Report).then(|| People::new(data.subjects.as_deref()));
    let may_show = |rows: &[u32]| people.is_none_or(|people| people.are_enough(rows));
    // A group of too few people is not named in any test.
    let between =
        data.between.iter().flat_map(|(_, levels)| levels.names.iter().zip(levels.rows(&data.rows)));
    let unnamed: Vec<_> = between.filter(|(_, rows)| !may_show(rows)).map(|(name, _)| Some(name)).collect();
    let is_named =
        |row: &Comparison| !unnamed.contains(&row.a.as_ref()) && !unnamed.contains(&row.b.as_ref());
    for (label, rows) in strata.iter().filter(|(label, rows)| label.is_none() || may_show(rows)) {
        let stratum = Stratum { data: &data, rows, settings };
        let in_stratum =
            |row| Comparison { stratum: label.clone(), between: analysis.between.clone(), ..row };
        found.comparisons.extend(stratum.test(test, analysis)?.into_iter().filter(is_named).map(in_stratum));

        let groups = match &data.between {
            Some((column, levels)) => divide(column, levels, rows),
            None => vec![(None, rows.clone())],
        };
        for (group, rows) in groups.iter().filter(|(_, rows)| may_show(rows)) {
            let stratum =
                label.iter().chain(group).cloned().reduce(|outer, inner| format!("{outer}, {inner}"));
            let about = Descriptive { task: name.into(), stratum, ..Descriptive::default() };
            for column in &data.columns {
                let about = Descriptive { column: column.name.clone(), ..about.clone() };
                found.descriptives.extend(describe(&column.values, rows, people, &about));
            }
        }
    }
    found.comparisons = family(found.comparisons, Some(name), test.name, analysis.adjust);
    Ok(found)
}

/// Some rows, and what they share: `sex = F`.
type NamedRows = (Option<String>, Vec<u32>);

/// The rows in each level of each column, or else all together.
fn strata(table: &Table, by: &[String], rows: &[u32]) -> Result<Vec<NamedRows>> {
    if by.is_empty() {
        return Ok(vec![(None, rows.to_vec())]);
    }
    let of_column = |name: &String| {
        find(table, name).map(|column| divide(&column.name, &Strata::of(&column.values), rows))
    };
    Ok(by.iter().map(of_column).collect::<Result<Vec<_>>>()?.concat())
}

fn divide(column: &str, levels: &Strata, rows: &[u32]) -> Vec<NamedRows> {
    let parts = levels.names.iter().zip(levels.rows(rows)).filter(|(_, rows)| !rows.is_empty());
    parts.map(|(level, rows)| (Some(format!("{column} = {level}")), rows)).collect()
}

#[cfg(test)]
mod tests;
