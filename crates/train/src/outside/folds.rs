//! Checking outside predictions against the splits: each test row of each fold is predicted exactly once.

use std::collections::HashMap;

use artifact::{MAIN, Split};
use error::{Result, suggestion};
use frame::groups::{by_key, distinct};

use super::file::{PLACE, SCHEME, Submission, place_of};

const CURE: &str = "take repeat, fold and row, which count from 0, from featurize/splits.parquet of a run with the \
                    same table, seed and settings";

/// A split, and the line that predicts each of its test rows.
pub(super) struct Fold<'a> {
    pub split: &'a Split,
    pub lines: Vec<usize>,
}

/// The row that a line predicts.
struct Claim<'a> {
    line: usize,
    scheme: &'a str,
    repeat: usize,
    fold: usize,
    row: u32,
}

/// Returns every split of `main`, and of each other scheme that the submission has a line for.
pub(super) fn match_to_splits<'a>(submission: &Submission<'a>) -> Result<Vec<Fold<'a>>> {
    let splits = &submission.setup.splits;
    let mut claims = by_key(claims(submission)?, |claim| (claim.scheme, claim.repeat, claim.fold));
    let schemes = distinct(claims.keys().map(|&(scheme, ..)| scheme).chain([MAIN]));

    let is_known = |claim: &&Claim| splits.iter().any(|split| is_of(claim, split));
    if let Some(stray) = claims.values().map(|claims| &claims[0]).find(|claim| !is_known(claim)) {
        return Err(submission.refuse(no_such_split(stray, splits)));
    }
    let fold = |split: &'a Split| {
        let claims =
            claims.swap_remove(&(split.scheme.as_str(), split.repeat, split.fold)).unwrap_or_default();
        let lines = lines_in_order(split, &claims, splits).map_err(|cause| submission.refuse(cause))?;
        Ok(Fold { split, lines })
    };
    splits.iter().filter(|split| schemes.contains(&split.scheme.as_str())).map(fold).collect()
}

fn claims<'a>(submission: &Submission<'a>) -> Result<Vec<Claim<'a>>> {
    let file = submission.file;
    PLACE.iter().try_for_each(|column| file.require(column)).map_err(|cause| submission.refuse(cause))?;
    let (schemes, columns) = (file.cells(SCHEME), PLACE.map(|column| (column, file.cells(column))));
    let claim = |&line: &usize| {
        let [repeat, fold, row] = columns.map(|(column, cells)| {
            let whole = cells.number(line).filter(|&number| number == f64::from(number as u32));
            whole.map(|number| number as u32).ok_or_else(|| {
                submission.refuse(format!("{} has no whole number in `{column}`; {CURE}", place_of(line)))
            })
        });
        let scheme = schemes.text(line).unwrap_or(MAIN);
        Ok(Claim { line, scheme, repeat: repeat? as usize, fold: fold? as usize, row: row? })
    };
    submission.lines.iter().map(claim).collect()
}

fn is_of(claim: &Claim, split: &Split) -> bool {
    (claim.scheme, claim.repeat, claim.fold) == (&split.scheme, split.repeat, split.fold)
}

/// The line for each test row of a split, or what keeps the claims from matching them one to one.
fn lines_in_order(split: &Split, claims: &[Claim], all: &[Split]) -> Result<Vec<usize>, String> {
    let slots: HashMap<u32, usize> = split.test.iter().copied().zip(0..).collect();
    let mut lines = vec![None; split.test.len()];
    for claim in claims {
        let Some(&slot) = slots.get(&claim.row) else { return Err(wrong_fold(claim, split, all)) };
        if let Some(earlier) = lines[slot].replace(claim.line) {
            let (first, second) = (place_of(earlier), place_of(claim.line));
            return Err(format!(
                "{first} and {second} are both of row {} in {}; keep one",
                claim.row,
                name(split)
            ));
        }
    }
    let mut missing = split.test.iter().zip(&lines).filter(|(_, line)| line.is_none());
    match missing.next() {
        None => Ok(lines.into_iter().flatten().collect()),
        Some(_) if claims.is_empty() => Err(format!("{} has no predictions; {CURE}", name(split))),
        Some((row, _)) => {
            let others =
                Some(missing.count()).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
            Err(format!(
                "{} lacks row {row}{}; predict every test row",
                name(split),
                others.unwrap_or_default()
            ))
        }
    }
}

fn wrong_fold(claim: &Claim, split: &Split, all: &[Split]) -> String {
    let mut of_repeat =
        all.iter().filter(|other| (&other.scheme, other.repeat) == (&split.scheme, split.repeat));
    let actual = match of_repeat.find(|other| other.test.contains(&claim.row)) {
        Some(other) => format!("it is in fold {}", other.fold),
        None => "no fold tests that row".into(),
    };
    format!("{} puts row {} in {}, but {actual}; {CURE}", place_of(claim.line), claim.row, name(split))
}

fn no_such_split(claim: &Claim, all: &[Split]) -> String {
    let Claim { line, scheme, repeat, fold, .. } = *claim;
    let place = place_of(line);
    match all.iter().rfind(|split| split.scheme == scheme) {
        Some(last) => {
            format!(
                "{place} is of repeat {repeat}, fold {fold}, but the last split is {}; {CURE}",
                name(last)
            )
        }
        None => {
            let hint = suggestion(scheme, distinct(all.iter().map(|split| split.scheme.as_str())));
            format!("{place} has the unknown scheme `{scheme}`; {hint}")
        }
    }
}

/// A split as a message names it.
fn name(split: &Split) -> String {
    let scheme = if split.scheme == MAIN { String::new() } else { format!(" of scheme {}", split.scheme) };
    format!("repeat {}, fold {}{scheme}", split.repeat, split.fold)
}
