//! The names that a file's columns get.

use frame::names::one_line;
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
