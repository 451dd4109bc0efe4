//! Adjusted odds ratios: one unpenalised logistic regression of the positive class on all predictors.

use std::cmp::Reverse;
use std::collections::HashMap;

use artifact::records::OddsRatio;
use frame::Values;
use stats::describe::{mean, standard_deviation};
use stats::logistic::{Regression, Wald};

use super::{Population, StudyColumn};
use crate::analysis::descriptives::rows_by_code;

/// A longer table is not read.
const MAX_TERMS: usize = 50;

/// A bound on rows × terms², which keeps the fit under about a fifth of a second.
const MAX_WORK: usize = 60_000_000;

/// With fewer rows of the rarer class than this for each term, the estimates mean little.
const MIN_EVENTS_A_TERM: usize = 2;

/// The levels that are too rare to name share one term.
const RARE_LEVELS: &str = "(rare levels)";

/// A line of the table.
struct Term<'a> {
    column: &'a str,
    level: Option<&'a str>,
    /// The values that are fitted. A reference level has none.
    values: Option<Vec<f64>>,
    /// How many of the column's units one of the fitted values is.
    unit: f64,
    /// False for rare levels that are too few people even together.
    is_shown: bool,
}

/// Empty unless there are two classes, and few enough terms.
pub(crate) fn fit(population: &Population, alpha: f64) -> Vec<OddsRatio> {
    let Some(outcomes) = population.outcomes() else { return Vec::new() };
    let known =
        |column: &StudyColumn| (0..outcomes.len()).filter(|&row| !column.values.is_missing(row)).count();
    // A column that is mostly missing would leave too few complete rows.
    let is_usable = |column: &&StudyColumn| !column.names_people && 2 * known(column) >= outcomes.len();
    let columns: Vec<_> = population.predictors().filter(is_usable).take(MAX_TERMS + 1).collect();
    if columns.len() > MAX_TERMS || outcomes.len() * columns.len().pow(2) > MAX_WORK {
        return Vec::new();
    }
    let is_complete = |&row: &u32| columns.iter().all(|column| !column.values.is_missing(row as usize));
    let rows: Vec<u32> = population.own_rows.iter().copied().filter(is_complete).collect();
    let outcomes: Vec<bool> = rows.iter().map(|&row| outcomes[row as usize]).collect();
    let Some(terms) =
        columns.iter().map(|column| terms_of(population, column, &rows)).collect::<Option<Vec<_>>>()
    else {
        return Vec::new();
    };
    let terms: Vec<Term> = terms.into_iter().flatten().collect();
    let count = terms.iter().filter(|term| term.values.is_some()).count();
    let events = outcomes.iter().filter(|&&is_event| is_event).count();
    if count > MAX_TERMS
        || rows.len() * count.pow(2) > MAX_WORK
        || events.min(rows.len() - events) < MIN_EVENTS_A_TERM * count.max(3)
    {
        return Vec::new();
    }

    let intercept = vec![1.0; rows.len()];
    let fitted: Vec<_> =
        std::iter::once(intercept).chain(terms.iter().filter_map(|term| term.values.clone())).collect();
    let clusters = population.subjects().map(|subjects| renumbered(subjects, &rows));
    let regression = Regression { terms: &fitted, outcomes: &outcomes, clusters: clusters.as_deref() };
    let mut estimates = regression.fit().into_iter().skip(1);
    let mut ratios = Vec::new();
    for term in &terms {
        let wald: Option<Wald> = term.values.as_ref().and_then(|_| estimates.next()?);
        let ratio = |log_odds: f64| Some((log_odds / term.unit).exp()).filter(|ratio| ratio.is_normal());
        ratios.extend(term.is_shown.then(|| OddsRatio {
            task: population.task.task.clone(),
            column: term.column.into(),
            level: term.level.map(Into::into),
            reference: term.values.is_none(),
            ratio: wald.and_then(|wald| ratio(wald.value)),
            low: wald.and_then(|wald| ratio(wald.interval(alpha)[0])),
            high: wald.and_then(|wald| ratio(wald.interval(alpha)[1])),
            p: wald.map(|wald| wald.p().value()),
            rows: rows.len(),
        }));
    }
    if ratios.iter().any(|row| row.ratio.is_some()) { ratios } else { Vec::new() }
}

/// A number is one term, standardised for the fit. A category has an indicator for each level but its commonest.
/// None for a category with too many levels.
fn terms_of<'a>(population: &Population, column: &'a StudyColumn, rows: &[u32]) -> Option<Vec<Term<'a>>> {
    let term = |level, values| Term { column: &column.role.column, level, values, unit: 1.0, is_shown: true };
    let (levels, codes) = match &column.values {
        Values::Text { levels, codes } => (levels, codes),
        Values::Number(numbers) | Values::Date(numbers) => {
            let numbers: Vec<f64> = rows.iter().map(|&row| numbers[row as usize]).collect();
            let (centre, unit) = (
                mean(&numbers),
                Some(standard_deviation(&numbers)).filter(|sd| sd.is_normal()).unwrap_or(1.0),
            );
            return Some(vec![Term {
                unit,
                ..term(None, Some(numbers.iter().map(|x| (x - centre) / unit).collect()))
            }]);
        }
    };
    let people = population.people();
    let sorted = levels.iter().map(String::as_str).zip(rows_by_code(levels.len(), codes, rows));
    let (mut named, rare): (Vec<_>, Vec<_>) = sorted.partition(|(_, rows)| people.are_enough(rows));
    if named.len() > MAX_TERMS {
        return None;
    }
    named.sort_by_key(|(level, _)| *level);
    let Some(commonest) = (0..named.len()).min_by_key(|&level| Reverse(named[level].1.len())) else {
        return Some(Vec::new());
    };
    let indicator = |members: &[u32]| {
        Some(rows.iter().map(|row| f64::from(members.binary_search(row).is_ok())).collect())
    };
    let mut terms = vec![term(Some(named.remove(commonest).0), None)];
    terms.extend(named.iter().map(|(level, members)| term(Some(level), indicator(members))));
    let mut rare: Vec<u32> = rare.into_iter().flat_map(|(_, rows)| rows).collect();
    rare.sort_unstable();
    if !rare.is_empty() {
        terms.push(Term { is_shown: people.are_enough(&rare), ..term(Some(RARE_LEVELS), indicator(&rare)) });
    }
    Some(terms)
}

/// The subjects of some rows, numbered from 0.
fn renumbered(subjects: &[u32], rows: &[u32]) -> Vec<u32> {
    let mut numbers = HashMap::new();
    let number = |&row: &u32| {
        let next = numbers.len() as u32;
        *numbers.entry(subjects[row as usize]).or_insert(next)
    };
    rows.iter().map(number).collect()
}
