//! Values that do not belong: codes for "missing" that were read as data, and values of the external
//! table that the training rows never had.

use std::ops::Range;

use frame::{Column, MISSING, Values};
use rayon::prelude::*;

use super::thresholds::RANGE_MARGIN;
use crate::findings::{Findings, counted, named, typed};
use crate::labels::{Labels, number};
use crate::levels::{Levels, are_whole, range};

const NO_LABEL: [&str; 12] = [
    "unknown",
    "unk",
    "not known",
    "missing",
    "not available",
    "not recorded",
    "unlabelled",
    "unlabeled",
    "n.a.",
    "-",
    "--",
    ".",
];

/// One end of a column has at most this many codes for a missing value.
const MAX_CODES: usize = 5;
/// Codes other than nines count only in a column of this many values.
const MIN_ROWS: usize = 50;
/// Codes of one digit, such as 8 and 9, count only in this many rows.
const MIN_ROWS_OF_DIGIT: usize = 5;

pub fn report_missing_codes(predictors: &[&Column], labels: &Labels, findings: &mut Findings) {
    for (class, &size) in labels.classes.iter().zip(&labels.sizes) {
        if NO_LABEL.contains(&&*class.to_lowercase()) || number(class).is_some_and(|x| x < 0.0 && is_nines(x))
        {
            let message = format!(
                "`{class}` is taken for a class, of {}; if it means that there is no label, --missing={} leaves them out",
                counted(size, "row"),
                typed(class)
            );
            findings.add("missing-code", Some(&labels.column), message);
        }
    }
    let found = predictors.par_iter().filter_map(|column| {
        let Values::Number(numbers) = &column.values else { return None };
        let codes = missing_codes(numbers);
        let rows = codes.iter().map(|code| numbers.iter().filter(|&number| number == code).count()).sum();
        let list = codes.iter().map(f64::to_string).reduce(|list, code| format!("{list},{code}"))?;
        let message = format!(
            "{} is {} in {}, far from its other values; if that means missing, say --missing {}={list}",
            named(&column.name),
            list.replace(',', " or "),
            counted(rows, "row"),
            typed(&column.name)
        );
        Some((column.name.as_str(), message))
    });
    findings.add_each("missing-code", found.collect());
}

/// Finds the least and the greatest values that look like codes and stand apart from the rest, in order.
///
/// Surveys have sets of them, such as 98 and 99, or −7 to −9, for "refused", "don't know" and so on.
fn missing_codes(numbers: &[f64]) -> Vec<f64> {
    let (least, greatest) = range(numbers.iter());
    if !could_be_code(least) && !could_be_code(greatest) {
        return Vec::new();
    }
    let levels = Levels::of(&Values::Number(numbers.to_vec()));
    let values: Vec<f64> = levels.firsts.iter().map(|&row| numbers[row as usize]).collect();
    let mut kept = 0..values.len();
    // The longest run of codes at an end is tried first.
    let high_codes =
        values.iter().rev().take(MAX_CODES).take_while(|&&value| value > 0.0 && could_be_code(value));
    let low_codes = values.iter().take(MAX_CODES).take_while(|&&value| value < 0.0 && could_be_code(value));
    let (high_codes, low_codes) = (high_codes.count(), low_codes.count());
    let rows_of = |codes: Range<usize>| levels.sizes[codes].iter().sum::<usize>();
    // In a small sample any count may leave a gap below its largest values, so only nines are believed there.
    let is_believable = |codes: Range<usize>| {
        let has_digit = values[codes.clone()].iter().any(|code| code.abs() < 10.0);
        let is_frequent =
            levels.present() >= MIN_ROWS && (!has_digit || rows_of(codes.clone()) >= MIN_ROWS_OF_DIGIT);
        is_frequent || values[codes].iter().all(|&code| is_nines(code))
    };
    let is_high_set = |&count: &usize| {
        let (start, end) = (values.len() - count, values.len());
        // A lone 999 may well be the tail of a count.
        rows_of(start..end) > 1
            && is_believable(start..end)
            && are_high_codes(&values[start..], &values[low_codes..start])
    };
    kept.end -= (1..=high_codes).rev().find(is_high_set).unwrap_or(0);
    let is_low_set =
        |&count: &usize| is_believable(0..count) && are_low_codes(&values[..count], &values[count..kept.end]);
    kept.start += (1..=low_codes).rev().find(is_low_set).unwrap_or(0);
    [&values[..kept.start], &values[kept.end..]].concat()
}

/// Whether the greatest values of a column are codes, given the `rest` of its distinct values. Both ascend.
fn are_high_codes(codes: &[f64], rest: &[f64]) -> bool {
    let ([low, .., high], greatest) = (rest, codes[codes.len() - 1]) else { return false };
    if codes[0] < 10.0 {
        // 8 and 9 are codes above a scale of a few steps, such as 1 to 5, which uses every step.
        let is_scale = *low >= 0.0 && are_whole(rest) && rest.len() as f64 == high - low + 1.0;
        return is_scale && codes.contains(&9.0) && *high <= 5.0 && codes[0] >= high + 2.0;
    }
    greatest >= 88.0 && codes[0] - high > high - low
}

/// Whether the least values of a column are codes, given the `rest` of its distinct values. Both ascend.
fn are_low_codes(codes: &[f64], rest: &[f64]) -> bool {
    let ([low, .., high], last) = (rest, codes[codes.len() - 1]) else { return false };
    // Beside values that are never negative, codes are a run from −9 or −99 up, perhaps with −1 and −2.
    let is_run = codes.iter().all(|&code| code <= -7.0 || code >= -2.0);
    codes[0] <= -8.0 && (low - last > high - low || (*low >= 0.0 && is_run))
}

/// Whether a number is one that surveys use as a code: a digit, 77 or 888, or nines that end in 5 to 9.
fn could_be_code(number: f64) -> bool {
    let digits = frame::spell::number(number.abs());
    let is_repeated = ["7", "8"].iter().any(|digit| digits.trim_start_matches(digit).is_empty());
    let is_near_nines =
        digits.len() > 1 && matches!(digits.trim_start_matches('9'), "" | "5" | "6" | "7" | "8");
    (number < 0.0 && digits.len() == 1) || digits == "9" || is_repeated || is_near_nines
}

/// −9, ±99, ±999 and so on.
fn is_nines(x: f64) -> bool {
    x == -9.0 || (2..10).any(|digits| x.abs() + 1.0 == f64::from(10u32.pow(digits)))
}

/// The first `own` rows of the predictors are the task's, and the rest are external.
pub fn report_external(predictors: &[&Column], own: usize, findings: &mut Findings) {
    let (mut unseen, mut outside) = (Vec::new(), Vec::new());
    for Column { name, values } in predictors {
        let (found, rows, what, hint) = match values {
            Values::Text { levels, codes } => (
                &mut unseen,
                count_unseen(levels.len(), codes.split_at(own)),
                "has a level that the training table lacks",
                "codes",
            ),
            Values::Number(numbers) | Values::Date(numbers) => (
                &mut outside,
                count_outside(numbers.split_at(own)),
                "lies outside the training range",
                "unit",
            ),
        };
        if rows > 0 {
            let (column, all) = (named(name), counted(values.len() - own, "row"));
            let message = format!(
                "{column} {what} in {rows} of the test table's {all}; check that both use the same {hint}"
            );
            found.push((name.as_str(), message));
        }
    }
    findings.add_each("external-levels", unseen);
    findings.add_each("external-range", outside);
}

fn count_unseen(levels: usize, (own, external): (&[u32], &[u32])) -> usize {
    let mut is_seen = vec![false; levels];
    own.iter().filter(|&&code| code != MISSING).for_each(|&code| is_seen[code as usize] = true);
    external.iter().filter(|&&code| code != MISSING && !is_seen[code as usize]).count()
}

/// 0 unless most values are outside the range, or more than a sample's tails explain are far outside it.
fn count_outside((own, external): (&[f64], &[f64])) -> usize {
    let (low, high) = range(own.iter());
    let beyond = |margin: f64| external.iter().filter(|&&x| x < low - margin || x > high + margin).count();
    let present = external.iter().filter(|x| !x.is_nan()).count();
    let (outside, far) = (beyond(0.0), beyond(RANGE_MARGIN * (high - low)));
    if 2 * outside > present || far > 1 && 10 * far >= present { outside } else { 0 }
}
