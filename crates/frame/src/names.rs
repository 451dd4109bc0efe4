//! Finding a column by its name, and when two spellings are the same word.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

/// Finds the name that was typed, or else the only one that differs from it just in case.
pub fn find_name<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<usize> {
    pair(&[typed], &names.into_iter().collect::<Vec<_>>())[0]
}

/// Finds each name among `known`, exactly or else by its [`fold`]. No two names get the same index.
pub fn pair(names: &[impl AsRef<str>], known: &[&str]) -> Vec<Option<usize>> {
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

/// Normalises a word for comparison, removing its letter case, width, extra spaces and a closing `.` or `.0`.
pub fn fold(word: &str) -> String {
    let word =
        if word.is_ascii() { word.to_lowercase() } else { word.nfkc().collect::<String>().to_lowercase() };
    one_line(word.strip_suffix(".0").or(word.strip_suffix('.')).unwrap_or(&word))
}

/// Returns the name of a table's file without its extension, and without `.gz` after that.
pub fn file_stem(path: &Path) -> String {
    let is_gzip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let unpacked = if is_gzip { path.with_extension("") } else { path.to_owned() };
    unpacked.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Replaces each run of white space with one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
