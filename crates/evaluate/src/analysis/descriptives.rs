//! Summaries of columns. Those in a run folder show no single row: a report is made to be shared.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::Run;
use artifact::MIN_GROUP_ROWS;
use artifact::records::{ColumnKind, ColumnRole, Descriptive, Role, Task};
use error::Result;
use frame::{Column, Values};
use rayon::prelude::*;
use stats::describe::Summary;

use crate::comparisons::present;

const MAX_LEVELS: usize = 30;

/// A task's target and predictors, over its labelled rows.
pub(crate) fn of_task(run: &Run, task: &Task, roles: &[ColumnRole]) -> Result<Vec<Descriptive>> {
    let is_shown =
        |role: &&ColumnRole| role.task == task.task && (role.is_predictor() || role.role == Role::Target);
    let kinds: HashMap<_, _> = roles.iter().filter(is_shown).map(|role| (&*role.column, role.kind)).collect();
    let table = run.read_columns(&task.features_path(), |name| kinds.contains_key(name))?;
    let labelled: Vec<_> = (0..task.rows as u32).collect();
    let of_column = |Column { name, values }: Column| {
        let values = match values.take(&labelled) {
            Values::Number(days) if kinds[&*name] == ColumnKind::Date => Values::Date(days),
            values => values,
        };
        describe(
            &values,
            MIN_GROUP_ROWS,
            &Descriptive { task: task.task.clone(), column: name, ..Default::default() },
        )
    };
    Ok(table.columns.into_par_iter().flat_map_iter(of_column).collect())
}

/// Several analyses may describe the same rows.
pub(crate) fn distinct(rows: impl Iterator<Item = Descriptive>) -> Vec<Descriptive> {
    let mut seen = HashSet::new();
    rows.filter(|row| {
        seen.insert((row.task.clone(), row.column.clone(), row.stratum.clone(), row.level.clone()))
    })
    .collect()
}

/// A row for the column, then one for each of its commonest levels, each a copy of `about`. Nothing
/// but counts is said of fewer than `fewest` rows.
pub(crate) fn describe(values: &Values, fewest: usize, about: &Descriptive) -> Vec<Descriptive> {
    let missing = (0..values.len()).filter(|&row| values.is_missing(row)).count();
    let whole = Descriptive { n: values.len() - missing, missing, ..about.clone() };
    match values {
        Values::Number(numbers) if whole.n >= fewest => {
            let Some(Summary { mean, sd, quartiles }) = Summary::of(&present(numbers)) else {
                return vec![whole];
            };
            let [q1, median, q3] = quartiles.map(Some);
            vec![Descriptive { mean: Some(mean), sd, q1, median, q3, ..whole }]
        }
        Values::Text { levels, codes } => {
            let mut counts: Vec<_> = levels.iter().map(|level| (level, 0)).collect();
            for &code in codes {
                counts.get_mut(code as usize).into_iter().for_each(|(_, count)| *count += 1);
            }
            counts.retain(|&(_, count)| count >= fewest);
            counts.sort_by_key(|&(level, count)| (Reverse(count), level));
            let of_level =
                |(level, n): (&String, _)| Descriptive { level: Some(level.clone()), n, ..about.clone() };
            std::iter::once(whole).chain(counts.into_iter().take(MAX_LEVELS).map(of_level)).collect()
        }
        _ => vec![whole],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_level_is_counted_in_the_total_and_never_named() {
        let cells = ["flu"; 5].into_iter().chain(["kuru"; 4]).map(Some).chain([None]);
        let rows = describe(&Values::text(cells), MIN_GROUP_ROWS, &Descriptive::default());
        let shown: Vec<_> = rows.iter().map(|row| (row.level.as_deref(), row.n, row.missing)).collect();
        assert_eq!(shown, [(None, 9, 1), (Some("flu"), 5, 0)]);
    }

    #[test]
    fn a_few_numbers_are_summarised_only_for_their_owner() {
        let ages = Values::Number(vec![97.0, f64::NAN, 99.0]);
        let mean = |fewest| describe(&ages, fewest, &Descriptive::default())[0].mean;
        assert_eq!((mean(MIN_GROUP_ROWS), mean(1)), (None, Some(98.0)));
    }
}
