//! The names that a file's columns get, and what a name declares.

use frame::names::one_line;
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use crate::note::Note;
use crate::raw::{Heading, RawColumn};

/// What [`Heading::excluded_as`] says of an index.
pub const INDEX: &str = "the table's index";

/// Makes headings with tidy, distinct names. A column without a name is named by its number, from 1.
pub fn headings<'a>(written: impl Iterator<Item = &'a str>, notes: &mut Vec<Note>) -> Vec<Heading> {
    let written: Vec<String> = written.map(tidy).collect();
    let mut taken: FxHashSet<String> = written.iter().cloned().collect();
    let mut uses_of_stem = FxHashMap::default();
    let mut headings = Vec::with_capacity(written.len());
    for (name, number) in written.into_iter().zip(1..) {
        let is_unnamed = name.is_empty();
        let stem = if is_unnamed { format!("{number}") } else { name };
        let uses = uses_of_stem.entry(stem.clone()).or_insert(0);
        *uses += 1;
        let mut heading = Heading { name: stem.clone(), ..Heading::default() };
        heading.notation.is_unnamed = is_unnamed;
        if is_unnamed || *uses > 1 {
            while !taken.insert(heading.name.clone()) {
                *uses = (*uses).max(2);
                heading.name = format!("{stem}_{uses}");
                *uses += usize::from(taken.contains(&heading.name));
            }
        }
        if !is_unnamed && heading.name != stem {
            let predicate = format!("is column {number}, whose name `{stem}` was taken");
            notes.push(Note::on_column(&heading.name, "repeated names", &predicate));
        }
        headings.push(heading);
    }
    headings
}

/// Puts a name on one line, and composes its accents, which macOS stores as separate characters.
fn tidy(name: &str) -> String {
    if name.is_ascii() { one_line(name) } else { one_line(name).nfc().collect() }
}

/// Marks the columns that hold a data frame's index or row names: the first ones, if they alone have no names.
pub fn mark_index(columns: &mut [RawColumn]) {
    let first_named = columns.iter().position(|column| !column.heading.notation.is_unnamed).unwrap_or(0);
    for (index, RawColumn { heading, .. }) in columns.iter_mut().enumerate() {
        if index < first_named || is_name_for_index(&heading.name) {
            heading.excluded_as = Some(INDEX);
        }
    }
}

/// Whether a name is one that pandas, Arrow or readr gives to an index that had none.
fn is_name_for_index(name: &str) -> bool {
    name == "Unnamed: 0"
        || name.starts_with("Unnamed: 0.")
        || name.starts_with("__index_level_")
        || name == "...1"
}

/// Returns the names of the two columns that a column of cells such as `120/80` becomes.
pub fn pair_names(name: &str) -> [String; 2] {
    [format!("{name} (1)"), format!("{name} (2)")]
}

/// Returns the name of the column that [`pair_names`] could have made this name from.
pub fn pair_origin(name: &str) -> Option<&str> {
    name.strip_suffix(" (1)").or(name.strip_suffix(" (2)"))
}
