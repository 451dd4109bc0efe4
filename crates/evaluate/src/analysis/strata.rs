//! Cutting a column into subgroups.

use std::cmp::Reverse;

use artifact::privacy::coarsened;
use chrono::{DateTime, Datelike};
use frame::spell;
use frame::{MISSING, Values};

/// A column of numbers with more distinct values than this is cut at its quartiles.
const MAX_NUMBERS: usize = 12;
/// Dates that span more months than this are grouped by year.
const MAX_MONTHS: usize = 24;
/// Beyond this many levels of text, the rarer ones are pooled.
const MAX_LEVELS: usize = 50;

/// A column cut into subgroups.
#[derive(Debug, PartialEq)]
pub(crate) struct Strata {
    /// In their natural order. Missing values come last, as a level of their own.
    pub names: Vec<String>,
    /// Each row's index into `names`.
    pub codes: Vec<usize>,
}

impl Strata {
    pub fn of(values: &Values) -> Self {
        let (mut names, codes) = match values {
            Values::Text { levels, codes } => of_text(levels, codes),
            Values::Number(numbers) => of_numbers(numbers),
            Values::Date(days) => of_dates(days),
        };
        let missing = names.len();
        if codes.contains(&None) {
            names.push("(missing)".into());
        }
        Self { names, codes: codes.into_iter().map(|code| code.unwrap_or(missing)).collect() }
    }

    /// Sorts some rows into the subgroups.
    pub fn rows(&self, rows: &[u32]) -> Vec<Vec<u32>> {
        let mut sorted = vec![Vec::new(); self.names.len()];
        rows.iter().for_each(|&row| sorted[self.codes[row as usize]].push(row));
        sorted
    }
}

type Cut = (Vec<String>, Vec<Option<usize>>);

fn of_text(levels: &[String], codes: &[u32]) -> Cut {
    let mut counts = vec![0usize; levels.len()];
    codes.iter().filter(|&&code| code != MISSING).for_each(|&code| counts[code as usize] += 1);
    let mut kept: Vec<_> = (0..levels.len()).filter(|&level| counts[level] > 0).collect();
    let is_pooled = kept.len() > MAX_LEVELS;
    if is_pooled {
        // A level of a single row would show that row's result.
        kept.retain(|&level| counts[level] > 1);
        kept.sort_by_key(|&level| (Reverse(counts[level]), &levels[level]));
        kept.truncate(MAX_LEVELS - 1);
    }
    kept.sort_by_key(|&level| &levels[level]);
    let mut recoded = vec![kept.len(); levels.len()];
    kept.iter().enumerate().for_each(|(code, &level)| recoded[level] = code);
    let names = kept.iter().map(|&level| levels[level].clone()).chain(is_pooled.then(|| "(other)".into()));
    (names.collect(), codes.iter().map(|&code| recoded.get(code as usize).copied()).collect())
}

fn of_numbers(numbers: &[f64]) -> Cut {
    let mut sorted: Vec<_> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
    sorted.sort_by(f64::total_cmp);
    let mut tops = sorted.clone();
    tops.dedup();
    let mut names: Vec<_> = tops.iter().map(|&top| spell::number(top)).collect();
    if tops.len() > MAX_NUMBERS {
        // A quartile is someone's own value, and so are the least and the greatest, which stay unsaid.
        let quartiles = [1, 2, 3].map(|quarter| sorted[(sorted.len() - 1) * quarter / 4]);
        tops = quartiles.map(|quartile| coarsened(quartile, quartiles[2] - quartiles[0])).into();
        tops.dedup();
        names = std::iter::once(format!("up to {}", spell::number(tops[0])))
            .chain(tops.array_windows().map(|&[bottom, top]| {
                format!("over {}, up to {}", spell::number(bottom), spell::number(top))
            }))
            .chain([format!("over {}", spell::number(tops[tops.len() - 1]))])
            .collect();
    }
    let code = |&number: &f64| (!number.is_nan()).then(|| tops.partition_point(|&top| top < number));
    (names, numbers.iter().map(code).collect())
}

fn of_dates(days: &[f64]) -> Cut {
    const SECONDS_A_DAY: f64 = 86_400.0;
    let cut = |name: fn(i32, u32) -> String| {
        let date = |day: f64| {
            DateTime::from_timestamp((day * SECONDS_A_DAY).floor() as i64, 0).filter(|_| !day.is_nan())
        };
        let names: Vec<_> =
            days.iter().map(|&day| date(day).map(|date| name(date.year(), date.month()))).collect();
        let Values::Text { levels, codes } = Values::text(names.iter().map(Option::as_deref)) else {
            unreachable!()
        };
        of_text(&levels, &codes)
    };
    let by_month = cut(|year, month| format!("{year}-{month:02}"));
    let is_whole = by_month.0.len() <= MAX_MONTHS && !by_month.0.iter().any(|name| name == "(other)");
    if is_whole { by_month } else { cut(|year, _| year.to_string()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_numbers_are_levels_in_order_and_missing_values_come_last() {
        let levels = Strata::of(&Values::Number(vec![10.0, f64::NAN, 2.0, 10.0]));
        assert_eq!(levels.names, ["2", "10", "(missing)"]);
        assert_eq!(levels.codes, [1, 2, 0, 1]);
    }

    #[test]
    fn many_numbers_are_cut_at_their_quartiles() {
        let levels = Strata::of(&Values::Number((1..=100).map(f64::from).collect()));
        assert_eq!(levels.names, ["up to 25", "over 25, up to 50", "over 50, up to 75", "over 75"]);
        assert_eq!([levels.codes[24], levels.codes[25]], [0, 1]);
    }

    #[test]
    fn dates_are_grouped_by_month_or_over_a_long_time_by_year() {
        assert_eq!(Strata::of(&Values::Date(vec![40.0, 0.0, 30.5])).names, ["1970-01", "1970-02"]);
        assert_eq!(
            Strata::of(&Values::Date((0..1000).map(f64::from).collect())).names,
            ["1970", "1971", "1972"]
        );
    }

    #[test]
    fn an_identifier_never_shows_single_rows() {
        let names: Vec<_> = (0..60).map(|row| format!("patient {row}")).collect();
        let levels = Strata::of(&Values::text(names.iter().map(|name| Some(name.as_str()))));
        assert_eq!(levels.names, ["(other)"]);
    }
}
