//! Whether rows that belong together are more alike than rows that do not.
//!
//! This is a sign test. Each trial asks of one column: is a row closer to its partner or to a control row? Only that
//! sign counts, so units, outliers and skew do not matter, and categories take part like numbers.

use std::cmp::Ordering;

use frame::{MISSING, Values};

/// Enough trials to know a column's score to within about 0.03.
pub const TRIALS: usize = 1500;
/// A wide table is judged on this many of its columns, evenly spaced.
const REFERENCE_COLUMNS: usize = 48;

/// Three rows to compare.
#[derive(Clone, Copy)]
pub struct Triplet {
    pub row: u32,
    /// A row that belongs with it, such as another of its subject.
    pub partner: u32,
    /// A row that does not.
    pub control: u32,
}

impl Triplet {
    /// Returns 1 if the partner is closer, −1 if the control is, and 0 for a tie or a missing value.
    pub fn vote(self, values: &Values) -> i32 {
        let distance = |other: u32| distance(values, self.row, other);
        distance(self.control).partial_cmp(&distance(self.partner)).unwrap_or(Ordering::Equal) as i32
    }
}

/// The votes of one column.
#[derive(Clone, Copy, Default)]
pub struct Votes {
    /// The votes for partners, less those for controls.
    lead: i32,
    /// The votes that were not ties.
    cast: i32,
}

impl Votes {
    /// Counts a column's votes.
    pub fn of(trials: &[Triplet], values: &Values) -> Self {
        let votes = trials.iter().map(|trial| trial.vote(values));
        votes.fold(Self::default(), |sum, vote| Self { lead: sum.lead + vote, cast: sum.cast + vote.abs() })
    }

    /// The likeness, from −1 to 1. For normal values, partners that correlate at 0.3, 0.5 and 0.9 score about 0.1,
    /// 0.2 and 0.6. Two imagined ties keep a handful of votes from looking decisive.
    pub fn score(self) -> f64 {
        f64::from(self.lead) / f64::from(self.cast + 2)
    }

    /// The lead in standard deviations of a fair coin's.
    pub fn z(self) -> f64 {
        f64::from(self.lead) / f64::from(self.cast.max(1)).sqrt()
    }
}

/// Picks the columns on which rows are compared.
pub fn reference_columns<T: Copy>(columns: &[T]) -> Vec<T> {
    evenly_spaced(columns, REFERENCE_COLUMNS).copied().collect()
}

/// Picks at most `count` of the items, from first to last.
pub fn evenly_spaced<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |index| &items[index * items.len() / count])
}

/// The distance between two rows in one column: 0 or 1 for a category, and NaN where either value is missing.
pub fn distance(values: &Values, a: u32, b: u32) -> f64 {
    let (a, b) = (a as usize, b as usize);
    match values {
        Values::Number(numbers) | Values::Date(numbers) => (numbers[a] - numbers[b]).abs(),
        Values::Text { codes, .. } if codes[a] == MISSING || codes[b] == MISSING => f64::NAN,
        Values::Text { codes, .. } => f64::from(codes[a] != codes[b]),
    }
}

/// Chernoff's exponent: n trials at `chance` reach `share` with probability at most exp(−n · this).
pub fn chernoff_exponent(share: f64, chance: f64) -> f64 {
    let term = |p: f64, q: f64| if p > 0.0 { p * (p / q).ln() } else { 0.0 };
    if share > chance { term(share, chance) + term(1.0 - share, 1.0 - chance) } else { 0.0 }
}
