//! A column of text as a category: which spellings are the same level.

use std::cmp::Reverse;

use frame::names::fold;
use frame::schema::{Notation, ValueLabel};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::column::Inference;
use crate::cells::TextCells;
use crate::note::excerpt;
use crate::parse::number::MAX_EXACT;

/// A spelling is a typing error if another of the same word is this many times as common, or it alone occurs once.
const TYPO_RATIO: usize = 5;

/// Merges the spellings of each word that differ only by accident: in their accents' encoding, or in a rare case.
pub fn merge_variants(column: &mut Inference, cells: TextCells) -> TextCells {
    // macOS stores accents as separate characters.
    let is_composed = |cell: &String| cell.is_ascii() || is_nfc(cell);
    let cells = match cells.spellings.iter().all(is_composed) {
        true => cells,
        false => cells.respell(|_, cell| Some(cell.nfc().collect())),
    };
    let counts = cells.counts();
    if counts.iter().all(|&count| count == 1) {
        return cells;
    }
    let mut spellings_of_word = IndexMap::<String, Vec<usize>, FxBuildHasher>::default();
    for (index, spelling) in cells.spellings.iter().enumerate() {
        spellings_of_word.entry(fold(spelling)).or_default().push(index);
    }
    let mut corrections = IndexMap::new();
    let mut kept_apart = None;
    for (word, spellings) in spellings_of_word.iter().filter(|(_, spellings)| spellings.len() > 1) {
        // Each program has its own spelling of these two.
        let is_boolean = word == "true" || word == "false";
        let main = *spellings.iter().min_by_key(|&&index| Reverse(counts[index])).expect("there are several");
        for &index in spellings.iter().filter(|&&index| index != main && counts[main] > 1) {
            if is_boolean || counts[index] == 1 || TYPO_RATIO * counts[index] <= counts[main] {
                corrections.insert(index, cells.spellings[main].clone());
            } else {
                kept_apart = kept_apart.or(Some([main, index]));
            }
        }
    }
    if let Some((_, correct)) = corrections.first() {
        let cited = column.cite(&cells, &corrections.keys().copied().collect::<Vec<_>>());
        column.note("spelling", &format!("has {cited}, which is read as {}", excerpt(correct)));
    }
    if let Some(both) = kept_apart {
        let [a, b] =
            both.map(|index| format!("{} ({} rows)", excerpt(&cells.spellings[index]), counts[index]));
        column.note(
            "spelling",
            &format!("has both {a} and {b}, which stay apart; if they are the same, spell them alike"),
        );
    }
    if corrections.is_empty() {
        return cells;
    }
    cells.respell(|index, spelling| corrections.swap_remove(&index).or(Some(spelling)))
}

/// Replaces each code that has a value label by that label.
pub fn apply_value_labels(cells: TextCells, labels: &[ValueLabel]) -> TextCells {
    if labels.is_empty() {
        return cells;
    }
    let label_of = labels_by_code(labels);
    cells.respell(|_, code| label_of.get(code.as_str()).cloned().or(Some(code)))
}

/// Whether every code of a column has a value label. Where only some have, they mark points on a scale.
pub fn are_all_labelled(numbers: &[f64], labels: &[ValueLabel]) -> bool {
    // Adding zero turns -0 into 0.
    let bits = |number: f64| (number + 0.0).to_bits();
    let codes: FxHashSet<_> = labels.iter().filter_map(|entry| entry.code.parse().ok()).map(bits).collect();
    !codes.is_empty() && numbers.iter().all(|&number| number.is_nan() || codes.contains(&bits(number)))
}

/// Maps each code to its label. Codes that share a label stay apart, as `other (3)` and `other (4)`.
fn labels_by_code(labels: &[ValueLabel]) -> FxHashMap<&str, String> {
    let mut uses = FxHashMap::<&str, usize>::default();
    labels.iter().for_each(|entry| *uses.entry(&entry.label).or_default() += 1);
    let distinct = |ValueLabel { code, label }: &ValueLabel| match uses[label.as_str()] {
        _ if label.is_empty() => code.clone(),
        1 => label.clone(),
        _ => format!("{label} ({code})"),
    };
    labels.iter().map(|entry| (entry.code.as_str(), distinct(entry))).collect()
}

/// Gives each spelling the form that it has among the known table's `levels`, if it is one of them.
///
/// Either table may have value labels where the other has only their codes.
pub fn match_known(column: &Inference, cells: TextCells, levels: &[String]) -> TextCells {
    let exact: FxHashSet<&str> = levels.iter().map(String::as_str).collect();
    let mut alike = FxHashMap::default();
    if !cells.spellings.iter().all(|cell| exact.contains(cell.as_str())) {
        for level in levels {
            alike.entry(matching_key(level)).and_modify(|only| *only = None).or_insert(Some(level));
        }
    }
    let find = |cell: &str| match exact.contains(cell) {
        true => Some(cell.to_owned()),
        false => alike.get(&matching_key(cell)).copied().flatten().cloned(),
    };
    let no_notation = Notation::default();
    let known = column.known_notation().unwrap_or(&no_notation);
    let (own_labels, known_labels) =
        (labels_by_code(&column.notation.value_labels), labels_by_code(&known.value_labels));
    let is_declared_missing = |code: &str| code.parse().is_ok_and(|code| known.declares_missing(code));
    cells.respell(|_, cell| {
        if let Some(label) = own_labels.get(cell.as_str()) {
            return find(label).or_else(|| find(&cell)).or(Some(label.clone()));
        }
        if exact.contains(cell.as_str()) {
            return Some(cell);
        }
        if column.expected.missing.among_text(&cell) || is_declared_missing(&cell) {
            return None;
        }
        let by_label =
            || known_labels.get(cell.as_str()).or(known_labels.get(matching_key(&cell).as_str())).cloned();
        find(&cell).or_else(by_label).or(Some(cell))
    })
}

/// Reduces a level to what survives other programs: a spreadsheet turns `007` into `7`, and pandas `7` into `7.0`.
fn matching_key(level: &str) -> String {
    match level.parse::<f64>() {
        Ok(number) if number.abs() < MAX_EXACT as f64 => frame::spell::number(number),
        _ => fold(level),
    }
}
