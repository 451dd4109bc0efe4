//! Summaries of columns. Those in a run folder follow the rule of `artifact::privacy`, since the report shows them.

use std::cmp::Reverse;
use std::collections::HashSet;

use artifact::privacy::People;
use artifact::records::{Descriptive, Role};
use frame::Values;
use rayon::prelude::*;
use stats::describe::Summary;

use crate::comparisons::present;
use crate::population::Population;

const MAX_LEVELS: usize = 30;

/// A task's target and predictors, over its labelled rows.
pub(crate) fn of_task(population: &Population) -> Vec<Descriptive> {
    let shown = population
        .columns
        .par_iter()
        .filter(|column| matches!(column.role.role, Role::Predictor | Role::Target) && !column.names_people);
    let described = shown.flat_map_iter(|column| {
        let about = Descriptive {
            task: population.task.task.clone(),
            column: column.role.column.clone(),
            ..Default::default()
        };
        describe(&column.values, &population.own_rows, Some(population.people()), &about)
    });
    described.collect()
}

/// Several analyses may describe the same rows.
pub(crate) fn distinct(rows: impl Iterator<Item = Descriptive>) -> Vec<Descriptive> {
    let mut seen = HashSet::new();
    rows.filter(|row| {
        seen.insert((row.task.clone(), row.column.clone(), row.stratum.clone(), row.level.clone()))
    })
    .collect()
}

/// Describes some `rows` of a column: one record for the column, then one for each of its commonest levels, each a
/// copy of `about`. With `people`, nothing but a count is said of too few of them.
pub(crate) fn describe(
    values: &Values,
    rows: &[u32],
    people: Option<People>,
    about: &Descriptive,
) -> Vec<Descriptive> {
    let may_show = |rows: &[u32]| people.map_or(!rows.is_empty(), |people| people.are_enough(rows));
    let known: Vec<u32> = rows.iter().copied().filter(|&row| !values.is_missing(row as usize)).collect();
    let whole = Descriptive { n: known.len(), missing: rows.len() - known.len(), ..about.clone() };
    match values {
        Values::Number(numbers) if may_show(&known) => {
            let numbers: Vec<f64> = known.iter().map(|&row| numbers[row as usize]).collect();
            let Some(Summary { mean, sd, quartiles }) = Summary::of(&present(&numbers)) else {
                return vec![whole];
            };
            let [q1, median, q3] = quartiles.map(Some);
            vec![Descriptive { mean: Some(mean), sd, q1, median, q3, ..whole }]
        }
        Values::Text { levels, codes } => {
            let mut shown: Vec<_> = levels.iter().zip(rows_by_code(levels.len(), codes, &known)).collect();
            shown.retain(|(_, rows)| may_show(rows));
            shown.sort_by_key(|(level, rows)| (Reverse(rows.len()), *level));
            let of_level = |(level, rows): (&String, Vec<u32>)| Descriptive {
                level: Some(level.clone()),
                n: rows.len(),
                ..about.clone()
            };
            std::iter::once(whole).chain(shown.into_iter().take(MAX_LEVELS).map(of_level)).collect()
        }
        _ => vec![whole],
    }
}

/// Sorts some rows by their codes, of which there are `count`. A row with a missing value goes nowhere.
pub(crate) fn rows_by_code(count: usize, codes: &[u32], rows: &[u32]) -> Vec<Vec<u32>> {
    let mut sorted = vec![Vec::new(); count];
    for &row in rows {
        if let Some(own) = sorted.get_mut(codes[row as usize] as usize) {
            own.push(row);
        }
    }
    sorted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_level_is_counted_in_the_total_and_never_named() {
        let cells = ["flu"; 5].into_iter().chain(["kuru"; 4]).map(Some).chain([None]);
        let rows = describe(
            &Values::text(cells),
            &Vec::from_iter(0..10),
            Some(People::new(None)),
            &Descriptive::default(),
        );
        let shown: Vec<_> = rows.iter().map(|row| (row.level.as_deref(), row.n, row.missing)).collect();
        assert_eq!(shown, [(None, 9, 1), (Some("flu"), 5, 0)]);
    }

    #[test]
    fn a_few_numbers_are_summarised_only_for_their_owner() {
        let ages = Values::Number(vec![97.0, f64::NAN, 99.0]);
        let mean = |people| describe(&ages, &[0, 1, 2], people, &Descriptive::default())[0].mean;
        assert_eq!((mean(Some(People::new(None))), mean(None)), (None, Some(98.0)));
    }
}
