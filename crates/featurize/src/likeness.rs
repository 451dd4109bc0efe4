//! Whether rows that belong together are more alike than rows that do not.
//!
//! Each trial asks of one column: is a row closer to its twin or to its rival? Only that sign counts,
//! so units, outliers and skew do not matter, and categories take part like numbers.

use std::cmp::Ordering;

use frame::{MISSING, Values};

/// Enough trials to know a column's score to within about 0.03.
pub const TRIALS: usize = 1500;
/// A wide table is judged on this many of its columns, evenly spaced.
const WITNESSES: usize = 48;

#[derive(Clone, Copy)]
pub struct Trial {
    pub row: u32,
    pub twin: u32,
    pub rival: u32,
}

impl Trial {
    /// 1 if the twin is closer, −1 if the rival is, and 0 for a tie or a missing value.
    pub fn vote(self, values: &Values) -> i32 {
        let distance = |other: u32| distance(values, self.row, other);
        distance(self.rival).partial_cmp(&distance(self.twin)).unwrap_or(Ordering::Equal) as i32
    }
}

/// The votes of one column.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    lead: i32,
    cast: i32,
}

impl Tally {
    pub fn of(trials: &[Trial], values: &Values) -> Self {
        let votes = trials.iter().map(|trial| trial.vote(values));
        votes.fold(Self::default(), |tally, vote| Self {
            lead: tally.lead + vote,
            cast: tally.cast + vote.abs(),
        })
    }

    /// From −1 to 1. For normal values, twins that correlate at 0.3, 0.5 and 0.9 score about 0.1, 0.2
    /// and 0.6. Two imagined ties keep a handful of votes from looking decisive.
    pub fn score(self) -> f64 {
        f64::from(self.lead) / f64::from(self.cast + 2)
    }

    /// The lead in standard deviations of a fair coin's.
    pub fn z(self) -> f64 {
        f64::from(self.lead) / f64::from(self.cast.max(1)).sqrt()
    }
}

/// The columns on which likeness is judged.
pub fn witnesses<T: Copy>(columns: &[T]) -> Vec<T> {
    evenly_spaced(columns, WITNESSES).copied().collect()
}

/// At most `count` of the items, from first to last.
pub fn evenly_spaced<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |index| &items[index * items.len() / count])
}

/// NaN where either value is missing.
pub fn distance(values: &Values, a: u32, b: u32) -> f64 {
    let (a, b) = (a as usize, b as usize);
    match values {
        Values::Number(numbers) | Values::Date(numbers) => (numbers[a] - numbers[b]).abs(),
        Values::Text { codes, .. } if codes[a] == MISSING || codes[b] == MISSING => f64::NAN,
        Values::Text { codes, .. } => f64::from(codes[a] != codes[b]),
    }
}
