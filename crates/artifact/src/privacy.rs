//! The one rule that keeps a report from giving anyone away.
//!
//! **A name, a count or a summary is shown only if it describes at least five people.** A person is a subject where
//! rows have subjects, and else a row. So a column that names people never has its levels shown, and a number that
//! is read off one row, as a quartile is, is [rounded](coarsened) first.

use frame::{Hint, MISSING, Values};
use pipeline::TaskPlan;

use crate::records::{ColumnKind, ColumnRole, Role};

/// The fewest people that anything on a report describes.
pub const MIN_PEOPLE: usize = 5;

/// A category with more levels than this is taken to name people, if it is sparse or had to be kept by name.
const MAX_KEPT_LEVELS: usize = 12;

/// Who the rows of a table are about.
#[derive(Clone, Copy, Debug)]
pub struct People<'a> {
    /// Each row's subject. None where each row is a person.
    subjects: Option<&'a [u32]>,
    min_subjects: usize,
}

impl<'a> People<'a> {
    /// Takes each row's subject, if rows have subjects.
    ///
    /// Under ten subjects are often sites, and no part of such a table could hold five. Half of them are then enough.
    pub fn new(subjects: Option<&'a [u32]>) -> Self {
        let all = count_up_to(2 * MIN_PEOPLE, subjects.unwrap_or_default().iter().copied());
        Self { subjects, min_subjects: all.div_ceil(2).max(2) }
    }

    /// Whether these distinct rows are of enough people to be named, counted or summarised.
    pub fn are_enough(&self, rows: &[u32]) -> bool {
        let has_enough_subjects = |subjects: &[u32]| {
            count_up_to(self.min_subjects, rows.iter().map(|&row| subjects[row as usize]))
                == self.min_subjects
        };
        rows.len() >= MIN_PEOPLE && self.subjects.is_none_or(has_enough_subjects)
    }

    /// Whether the parts of a whole can be counted. If one is too small then none can, since the others and the
    /// whole would give it away.
    pub fn are_enough_in_each<'p>(&self, parts: impl IntoIterator<Item = &'p Vec<u32>>) -> bool {
        parts.into_iter().all(|rows| rows.is_empty() || self.are_enough(rows))
    }
}

/// Counts distinct subjects, and stops at `limit`.
fn count_up_to(limit: usize, subjects: impl Iterator<Item = u32>) -> usize {
    let mut seen = Vec::with_capacity(limit);
    for subject in subjects.filter(|&subject| subject != MISSING) {
        if seen.len() == limit {
            break;
        } else if !seen.contains(&subject) {
            seen.push(subject);
        }
    }
    seen.len()
}

/// Whether each value of a column stands for one person or site, whatever role the user gave it. Free text can
/// name anyone.
pub fn names_people(role: &ColumnRole, values: &Values, plan: &TaskPlan) -> bool {
    let levels = if let Values::Text { levels, .. } = values { levels.len() } else { 0 };
    let has_many_levels = levels > MAX_KEPT_LEVELS;
    // Where most levels are one or two people's, as with tickets, even the commonest is one family's.
    let is_sparse = || (0..values.len()).filter(|&row| !values.is_missing(row)).count() < MIN_PEOPLE * levels;
    let is_set_by_hand = plan.keep.contains(&role.column) || plan.drop.contains(&role.column);
    match role.role {
        Role::Group => true,
        Role::Target | Role::Time | Role::Score => false,
        _ if matches!(role.kind, ColumnKind::Identifier | ColumnKind::Text) => true,
        _ if has_many_levels && is_sparse() => true,
        // The audit has judged the columns that the user left to it, unless it was told that there are no subjects.
        _ if is_set_by_hand || plan.group.is_some() => {
            Hint::of(&role.column).is_key() || (plan.keep.contains(&role.column) && has_many_levels)
        }
        _ => false,
    }
}

/// Rounds a value that may be one person's own to the second digit of its column's `spread`: an income of 54,616
/// among incomes that spread over 30,000 becomes 55,000.
pub fn coarsened(value: f64, spread: f64) -> f64 {
    if !(spread > 0.0 && spread.is_finite() && value.is_finite()) {
        return value;
    }
    let exponent = spread.log10().floor() as i32 - 1;
    // Going through text gives the double that prints as the round number.
    let steps = (value / 10_f64.powi(exponent)).round() + 0.0;
    format!("{steps}e{exponent}").parse().ok().filter(|rounded: &f64| rounded.is_finite()).unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_rows_of_a_few_subjects_are_not_enough() {
        let subjects: Vec<u32> = (0..200).map(|row| row / 10).collect();
        let rows = |count: u32| Vec::from_iter(0..count);
        let (grouped, ungrouped) = (People::new(Some(&subjects)), People::new(None));
        assert!(!grouped.are_enough(&rows(40)) && grouped.are_enough(&rows(41)));
        assert!(!ungrouped.are_enough(&rows(4)) && ungrouped.are_enough(&rows(5)));
    }

    #[test]
    fn two_of_three_sites_are_enough_and_one_is_not() {
        let sites: Vec<u32> = (0..30).map(|row| row / 10).collect();
        let people = People::new(Some(&sites));
        assert!(!people.are_enough(&Vec::from_iter(0..10)) && people.are_enough(&Vec::from_iter(0..11)));
    }

    #[test]
    fn a_value_keeps_only_the_digits_that_its_spread_needs() {
        assert_eq!(coarsened(54_616.0, 30_000.0), 55_000.0);
        assert_eq!(coarsened(-0.31416, 0.2), -0.31);
        assert_eq!(coarsened(7.0, 0.0), 7.0);
        assert_eq!(coarsened(1.2345e300, 1e300), 1.2e300);
    }
}
