//! Which of the usual tokens for a missing value are levels in a column of text.
//!
//! `NA` is North America beside `EMEA`, and a missing value beside `yes` and `no`.

use frame::names::fold;

use super::column::Inference;
use crate::cells::TextCells;
use crate::parse::number::WrittenNumber;
use crate::request::Goal;

/// Answers that programs and typists write in capitals. They are no codes.
const ANSWERS: [&str; 24] = [
    "true", "false", "yes", "no", "male", "female", "man", "woman", "pos", "neg", "positive", "negative",
    "low", "mid", "med", "medium", "high", "case", "control", "alive", "dead", "left", "right", "other",
];
/// At least half of a set of codes are this short.
const MAX_CODE_LENGTH: usize = 5;

/// Blanks the missing cells of a column of text, with a note on each token that could be a word.
pub fn blank_missing(column: &mut Inference, cells: TextCells) -> TextCells {
    let missing = column.expected.missing;
    let is_label = matches!(column.expected.goal, Goal::Target | Goal::Groups);
    let others: Vec<_> =
        cells.spellings.iter().map(String::as_str).filter(|cell| !missing.among_text(cell)).collect();
    // Labels that are numbers but for their spelling have the missing values of numbers, such as Stata's `.`.
    let is_number = |cell: &&str| WrittenNumber::parse(cell).is_some();
    let are_numbers = is_label
        && others.iter().all(|cell| is_number(cell) || missing.among_numbers(cell))
        && others.iter().any(is_number);

    let mut is_blanked = vec![false; cells.spellings.len()];
    let mut blanked_words = Vec::new();
    for (index, cell) in cells.spellings.iter().enumerate() {
        if missing.is_code(cell) || (are_numbers && missing.among_numbers(cell)) {
            is_blanked[index] = true;
        } else if !missing.is_usual_among_text(cell) {
            continue;
        } else if let Some(reason) = why_a_level(cell, &others, is_label, column.table.has_bare_na) {
            let predicate = format!(
                "has `{cell}` {reason}, so it is read as one of them; --missing {} says otherwise",
                column.flag_value(cell)
            );
            column.note("words that are levels", &predicate);
        } else {
            is_blanked[index] = true;
            blanked_words.extend(cell.starts_with(char::is_alphabetic).then_some(index));
        }
    }
    if !blanked_words.is_empty() {
        let (cited, flag) = (column.cite(&cells, &blanked_words), column.flag_value(""));
        column.note(
            "missing values",
            &format!("has {cited}, which is read as missing; --missing {flag} keeps it as a level"),
        );
    }
    if !is_blanked.contains(&true) {
        return cells;
    }
    cells.respell(|index, cell| (!is_blanked[index]).then_some(cell))
}

/// Says why a usual token is a level, if it is one: it is written as the `others` are, and those are no answers.
fn why_a_level(token: &str, others: &[&str], is_label: bool, has_bare_na: bool) -> Option<&'static str> {
    if others.iter().all(|cell| ANSWERS.contains(&fold(cell).as_str())) {
        return None;
    }
    match token {
        "NA" if !has_bare_na && are_upper_case_codes(others) => Some("beside other upper-case codes"),
        "NULL" if is_label && are_upper_case_codes(others) => Some("beside other upper-case labels"),
        "null" if is_label && others.iter().all(|cell| is_lower_case_word(cell)) => {
            Some("beside other lower-case labels")
        }
        _ => None,
    }
}

/// Whether cells are codes such as `US` and `LATAM`. Single letters, such as `M` and `F`, are answers.
fn are_upper_case_codes(cells: &[&str]) -> bool {
    let is_code = |cell: &&str| {
        cell.len() > 1
            && cell.starts_with(|first: char| first.is_ascii_uppercase())
            && cell.bytes().all(|byte| byte.is_ascii_uppercase() || b"&-/_ ".contains(&byte))
    };
    cells.iter().all(is_code)
        && 2 * cells.iter().filter(|cell| cell.len() <= MAX_CODE_LENGTH).count() >= cells.len()
}

fn is_lower_case_word(cell: &str) -> bool {
    cell.starts_with(char::is_lowercase) && !cell.contains(char::is_uppercase)
}
