//! Telling the user of the choices that were made in reading.

use rustc_hash::FxHashMap;

/// How many notes on one topic are printed in full.
const MAX_NOTES_ON_A_TOPIC: usize = 3;
/// How many of the remaining columns are named.
const MAX_NAMES: usize = 8;
/// How many characters of a cell a message shows.
const MAX_EXCERPT: usize = 40;

/// A choice that was made in reading.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// The column that it is about, unless it is about the whole table.
    pub column: Option<String>,
    /// A sentence that stands alone: it names its column.
    pub message: String,
    /// What notes of the same sort have in common, such as "units".
    pub topic: &'static str,
}

impl Note {
    /// Makes a note on the whole table.
    pub fn on_table(message: impl Into<String>) -> Self {
        Self { column: None, message: message.into(), topic: "the table" }
    }

    /// Makes a note on a column. The message is "column `name`" followed by `predicate`.
    pub fn on_column(name: &str, topic: &'static str, predicate: &str) -> Self {
        Self { column: Some(name.into()), message: format!("column `{name}` {predicate}"), topic }
    }
}

/// Returns the lines to print. Where many columns have the same sort of note, the first few stand for the rest.
pub fn summarise(notes: &[Note]) -> Vec<String> {
    let mut columns_by_topic = FxHashMap::<_, Vec<&str>>::default();
    for note in notes {
        columns_by_topic.entry(note.topic).or_default().extend(note.column.as_deref());
    }
    let mut printed_by_topic = FxHashMap::default();
    let mut lines = Vec::new();
    for note in notes {
        let columns = &columns_by_topic[note.topic];
        let printed = printed_by_topic.entry(note.topic).or_insert(0);
        *printed += 1;
        if *printed <= MAX_NOTES_ON_A_TOPIC || columns.len() <= MAX_NOTES_ON_A_TOPIC + 1 {
            lines.push(note.message.clone());
        } else if *printed == MAX_NOTES_ON_A_TOPIC + 1 {
            let others = &columns[MAX_NOTES_ON_A_TOPIC..];
            let names: Vec<_> = others.iter().take(MAX_NAMES).map(|name| format!("`{name}`")).collect();
            let ellipsis = if others.len() > MAX_NAMES { ", …" } else { "" };
            let (count, topic) = (others.len(), note.topic);
            lines.push(format!(
                "{count} more columns have such a note on {topic}: {}{ellipsis}",
                names.join(", ")
            ));
        }
    }
    lines
}

/// Returns the start of a cell, in backquotes and without control characters.
pub(crate) fn excerpt(cell: &str) -> String {
    let start: String = cell.chars().take(MAX_EXCERPT).collect();
    format!("`{}`", start.replace(char::is_control, " "))
}

/// Returns the words that follow the first of `cells` cells, such as " (and 2 more cells)".
pub(crate) fn and_more(cells: usize) -> String {
    match cells {
        0 | 1 => String::new(),
        2 => " (and 1 more cell)".into(),
        _ => format!(" (and {} more cells)", cells - 1),
    }
}
