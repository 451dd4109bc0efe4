//! Values that do not belong: codes for "missing" that were read as data, and values of the external
//! table that the training rows never had.

use frame::{Column, MISSING, Values};
use rayon::prelude::*;

use crate::findings::{Findings, counted, named, typed};
use crate::labels::{Labels, number};
use crate::levels::range;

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
/// New rows often fall a little outside a sample's range, so a value is far only beyond this share of it.
const MARGIN: f64 = 0.1;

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
        let (code, rows) = missing_code(numbers)?;
        let message = format!(
            "{} is {code} in {}, far from its other values; if that means missing, say --missing={code}",
            named(&column.name),
            counted(rows, "row")
        );
        Some((column.name.as_str(), message))
    });
    findings.add_each("missing-code", found.collect());
}

/// A least or greatest value such as −999 that stands apart from the rest, and the number of its rows.
fn missing_code(numbers: &[f64]) -> Option<(f64, usize)> {
    let (least, most) = range(numbers.iter());
    [least, most].into_iter().filter(|&x| is_nines(x)).find_map(|code| {
        let rows = numbers.iter().filter(|&&x| x == code).count();
        let (low, high) = range(numbers.iter().filter(|&&x| x != code));
        let is_apart = (low - code).max(code - high) > high - low || code < 0.0 && low >= 0.0;
        // A lone 999 may well be the tail of a count.
        (low < high && is_apart && (rows > 1 || code < 0.0)).then_some((code, rows))
    })
}

/// −9, ±99, ±999 and so on.
fn is_nines(x: f64) -> bool {
    x == -9.0 || (2..10).any(|digits| x.abs() + 1.0 == f64::from(10u32.pow(digits)))
}

/// The first `own` rows of the predictors are the task's, and the rest are external.
pub fn report_external(predictors: &[&Column], own: usize, findings: &mut Findings) {
    let (mut unseen, mut outside) = (Vec::new(), Vec::new());
    for Column { name, values } in predictors {
        let (found, rows, what, cure) = match values {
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
                "{column} {what} in {rows} of the test table's {all}; check that both use the same {cure}"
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
    let (outside, far) = (beyond(0.0), beyond(MARGIN * (high - low)));
    if 2 * outside > present || far > 1 && 10 * far >= present { outside } else { 0 }
}
