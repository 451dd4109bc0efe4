//! Whole files, through [`read`].

mod formats;
mod kinds;
mod layouts;

use std::io::Write;

use frame::{Table, Values};
use pipeline::Reading;
use tempfile::NamedTempFile;

use crate::{Read, read};
use frame::as_text;

fn file(contents: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(contents.as_ref()).unwrap();
    file
}

fn read_with(contents: impl AsRef<[u8]>, reading: &Reading) -> Read {
    read(file(contents).path(), reading).unwrap()
}

fn guess(contents: impl AsRef<[u8]>) -> Read {
    read_with(contents, &Reading::default())
}

fn refusal(contents: impl AsRef<[u8]>) -> String {
    let error = read(file(contents).path(), &Reading::default()).unwrap_err();
    assert!(error.is_input());
    error.to_string()
}

/// Each column as `name kind: cell|cell`, with nothing for a missing cell.
fn show(table: &Table) -> Vec<String> {
    let show = |column: &frame::Column| {
        let kind = match column.values {
            Values::Number(_) => "number",
            Values::Date(_) => "date",
            Values::Text { .. } => "text",
        };
        let Values::Text { levels, codes } = as_text(&column.values) else { unreachable!() };
        let cells: Vec<_> =
            codes.iter().map(|&code| levels.get(code as usize).map_or("", String::as_str)).collect();
        format!("{} {kind}: {}", column.name, cells.join("|"))
    };
    table.columns.iter().map(show).collect()
}

#[track_caller]
fn assert_noted(read: &Read, words: &str) {
    assert!(read.notes.iter().any(|note| note.message.contains(words)), "{:?}", read.notes);
}
