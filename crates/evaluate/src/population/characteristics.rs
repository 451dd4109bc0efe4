//! A paper's "Table 1": each column over all rows and within each class, and beside it the external table.

use artifact::records::{Characteristic, Descriptive, Role};
use frame::Values;
use rayon::prelude::*;

use super::{Population, StudyColumn};
use crate::analysis::descriptives::{describe, rows_by_code};

/// No reader goes through more columns than this, or more classes side by side.
const MAX_COLUMNS: usize = 60;
const MAX_CLASSES: usize = 8;

/// Describes the task's own rows.
pub(crate) fn by_class(population: &Population) -> Vec<Characteristic> {
    let (task, people) = (population.task, population.people());
    let rows = rows_by_code(task.classes.len(), &population.labels(), &population.own_rows);
    let is_split = rows.len() <= MAX_CLASSES && people.are_enough_in_each(&rows);
    let classes: Vec<_> = task.classes.iter().zip(rows).filter(|_| is_split).collect();

    let count = |class: Option<&String>, n| Characteristic {
        task: task.task.clone(),
        class: class.cloned(),
        n,
        ..Default::default()
    };
    let mut cells = vec![count(None, task.rows)];
    cells.extend(classes.iter().map(|(class, rows)| count(Some(class), rows.len())));
    cells.par_extend(shown(population).into_par_iter().flat_map_iter(|column| {
        let mut cells = cells_of(population, column, &population.own_rows, None);
        let withheld = withheld_levels(population, column, &classes);
        for (class, rows) in classes.iter().filter(|_| column.role.role != Role::Target) {
            let of_class = cells_of(population, column, rows, Some(class));
            cells.extend(
                of_class
                    .into_iter()
                    .filter(|cell| cell.level.as_ref().is_none_or(|level| !withheld.contains(level))),
            );
        }
        cells
    }));
    cells
}

/// Describes the external table's rows, and how far they lie from the task's `own`.
pub(crate) fn of_external(population: &Population, own: &[Characteristic]) -> Vec<Characteristic> {
    let rows = &population.external_rows;
    let mut cells =
        vec![Characteristic { task: population.task.task.clone(), n: rows.len(), ..Default::default() }];
    cells.extend(shown(population).into_iter().flat_map(|column| cells_of(population, column, rows, None)));
    for cell in &mut cells {
        let twin = own
            .iter()
            .find(|own| own.class.is_none() && (&own.column, &own.level) == (&cell.column, &cell.level));
        cell.standardised_difference = twin.and_then(|own| standardised_difference(own, cell));
    }
    cells
}

fn shown<'a>(population: &'a Population) -> Vec<&'a StudyColumn<'a>> {
    let is_shown = |column: &&StudyColumn| {
        matches!(column.role.role, Role::Target | Role::Predictor | Role::Score)
            && !column.names_people
            && !matches!(column.values, Values::Date(_))
    };
    population.columns.iter().filter(is_shown).take(MAX_COLUMNS).collect()
}

/// A column of only two numbers, such as 0 and 1, is counted as a category is.
fn as_indicator(values: &Values) -> Option<Values> {
    let Values::Number(numbers) = values else { return None };
    let mut known = numbers.iter().filter(|number| !number.is_nan());
    let first = known.next()?;
    let second = known.find(|number| *number != first)?;
    known.all(|number| number == first || number == second).then(|| frame::as_text(values))
}

fn cells_of(
    population: &Population,
    column: &StudyColumn,
    rows: &[u32],
    class: Option<&String>,
) -> Vec<Characteristic> {
    let indicator = as_indicator(&column.values);
    let values = indicator.as_ref().unwrap_or(&column.values);
    let described = describe(values, rows, Some(population.people()), &Descriptive::default());
    let known = described[0].n as f64;
    let cell = |Descriptive { level, n, missing, mean, sd, q1, median, q3, .. }| Characteristic {
        task: population.task.task.clone(),
        column: Some(column.role.column.clone()),
        class: class.cloned(),
        share: level.is_some().then(|| n as f64 / known),
        level,
        n,
        missing,
        mean,
        sd,
        q1,
        median,
        q3,
        standardised_difference: None,
    };
    described.into_iter().map(cell).collect()
}

/// The levels that are not counted by class, because some class has a few people with them. A single such level
/// would follow from the others by subtraction, so the next rarest goes with it.
fn withheld_levels(
    population: &Population,
    column: &StudyColumn,
    classes: &[(&String, Vec<u32>)],
) -> Vec<String> {
    let indicator = as_indicator(&column.values);
    let Values::Text { levels, codes } = indicator.as_ref().unwrap_or(&column.values) else {
        return Vec::new();
    };
    let by_class: Vec<_> = classes.iter().map(|(_, rows)| rows_by_code(levels.len(), codes, rows)).collect();
    let cells = |level: usize| by_class.iter().map(move |by_level| &by_level[level]);
    let size = |level: usize| cells(level).map(Vec::len).sum::<usize>();
    let people = population.people();
    let (safe, mut withheld): (Vec<_>, Vec<_>) = (0..levels.len())
        .filter(|&level| size(level) > 0)
        .partition(|&level| people.are_enough_in_each(cells(level)));
    if withheld.len() == 1 {
        withheld.extend(safe.into_iter().min_by_key(|&level| size(level)));
    }
    withheld.into_iter().map(|level| levels[level].clone()).collect()
}

/// (b − a) / √((variance of a + variance of b) / 2), where a share p has the variance p · (1 − p).
fn standardised_difference(a: &Characteristic, b: &Characteristic) -> Option<f64> {
    let moments = |cell: &Characteristic| match cell.share {
        Some(share) => Some((share, (share * (1.0 - share)).sqrt())),
        None => cell.mean.zip(cell.sd),
    };
    let ((mean_a, sd_a), (mean_b, sd_b)) = (moments(a)?, moments(b)?);
    Some((mean_b - mean_a) / sd_a.hypot(sd_b) * std::f64::consts::SQRT_2)
        .filter(|difference| difference.is_finite())
}
