//! The names of columns, and when two spellings are the same word.

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use crate::read::Note;

/// Tidy, distinct names. A column without one is named by its number, from 1.
pub(crate) fn distinct<'a>(written: impl Iterator<Item = &'a str>, notes: &mut Vec<Note>) -> Vec<String> {
    let mut names: Vec<String> = written.map(|name| one_line(name).nfc().collect()).collect();
    let mut taken: FxHashSet<String> = names.iter().cloned().collect();
    let mut uses = FxHashMap::default();
    for (name, number) in names.iter_mut().zip(1..) {
        let is_unnamed = name.is_empty();
        let stem = if is_unnamed { format!("{number}") } else { name.clone() };
        let copy = uses.entry(stem.clone()).or_insert(0);
        *copy += 1;
        if *copy == 1 && !is_unnamed {
            continue;
        }
        name.clone_from(&stem);
        while !taken.insert(name.clone()) {
            *copy = (*copy).max(2);
            *name = format!("{stem}_{copy}");
            *copy += usize::from(taken.contains(name));
        }
        if !is_unnamed {
            notes.push(Note::on_column(name, &format!("is column {number}, whose name `{stem}` was taken")));
        }
    }
    names
}

/// The index of the name that was typed, or else of the only one that differs from it just in case.
pub fn find_name<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<usize> {
    pair(&[typed], &names.into_iter().collect::<Vec<_>>())[0]
}

/// For each name, its index among `known`. No two names get the same one.
pub(crate) fn pair(names: &[impl AsRef<str>], known: &[&str]) -> Vec<Option<usize>> {
    let exact: FxHashMap<&str, usize> = known.iter().copied().zip(0..).collect();
    let mut partners: Vec<_> = names.iter().map(|name| exact.get(name.as_ref()).copied()).collect();
    if partners.contains(&None) {
        let taken: FxHashSet<usize> = partners.iter().flatten().copied().collect();
        let mut free = FxHashMap::default();
        for (index, name) in known.iter().enumerate().filter(|(index, _)| !taken.contains(index)) {
            free.entry(fold(name)).and_modify(|only| *only = None).or_insert(Some(index));
        }
        for (partner, name) in partners.iter_mut().zip(names).filter(|(partner, _)| partner.is_none()) {
            *partner = free.remove(&fold(name.as_ref())).flatten();
        }
    }
    partners
}

/// What is left of a word without its letter case, width, spacing and a closing `.` or `.0`.
pub(crate) fn fold(word: &str) -> String {
    let word =
        if word.is_ascii() { word.to_lowercase() } else { word.nfkc().collect::<String>().to_lowercase() };
    one_line(word.strip_suffix(".0").or(word.strip_suffix('.')).unwrap_or(&word))
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
