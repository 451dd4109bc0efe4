//! What the audit tells the user. Reports get mailed around, so a message may hold counts and the
//! names of columns and classes, and never a cell of any other column, but for a code such as −999.

use artifact::records::Finding;
use frame::transform::name_in_file;

/// More findings of one kind than this are summarised.
const LISTED: usize = 8;

/// The kinds that come first, the gravest at the top. They say why the score would be wrong, or what was done to
/// keep it right. The other kinds follow in the order in which they were found.
const GRAVEST_FIRST: [&str; 13] = [
    Finding::GIVES_LABEL,
    Finding::DEFINES_LABEL,
    "ungrouped",
    "external-overlap",
    "interpolated",
    "filled",
    "follow-up",
    "time",
    "blocks",
    "group",
    "batch",
    "possible-group",
    "missingness",
];

/// The findings on one task.
pub struct Findings {
    task: String,
    records: Vec<Finding>,
}

impl Findings {
    /// Starts an empty list.
    pub fn new(task: &str) -> Self {
        Self { task: task.into(), records: Vec::new() }
    }

    /// Adds a finding, which may be about one column.
    pub fn add(&mut self, kind: &str, column: Option<&str>, message: String) {
        let (task, column) = (self.task.clone(), column.map(Into::into));
        self.records.push(Finding { task, kind: kind.into(), column, message });
    }

    /// Adds a finding about each column. Where there are many, the first few stand for the rest.
    pub fn add_each(&mut self, kind: &str, found: Vec<(&str, String)>) {
        let shown = if found.len() > LISTED { LISTED / 2 } else { found.len() };
        let rest: Vec<_> = found[shown..].iter().map(|(column, _)| named(column)).collect();
        found.into_iter().take(shown).for_each(|(column, message)| self.add(kind, Some(column), message));
        if !rest.is_empty() {
            self.add(kind, None, format!("likewise {} more columns: {}", rest.len(), listed(&rest)));
        }
    }

    /// Adds another list's findings.
    pub fn append(&mut self, other: Self) {
        self.records.extend(other.records);
    }

    /// Returns the findings, the gravest first.
    pub fn into_records(mut self) -> Vec<Finding> {
        let rank = |finding: &Finding| GRAVEST_FIRST.iter().position(|kind| *kind == finding.kind);
        self.records.sort_by_key(|finding| rank(finding).unwrap_or(GRAVEST_FIRST.len()));
        self.records
    }
}

/// A column as a message names it.
pub fn named(column: &str) -> String {
    format!("`{}`", name_in_file(column))
}

/// A column or a label as it must be typed after a flag.
pub fn typed(name: &str) -> String {
    let name = name_in_file(name);
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-.:/+".contains(c));
    if is_plain { name.into() } else { format!("'{}'", name.replace('\'', r"'\''")) }
}

/// "1 row", "2 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few items, and how many follow.
pub fn listed(items: &[String]) -> String {
    match items.split_at_checked(LISTED) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => items.join(", "),
    }
}

/// Joins a few items as "a, b and c".
pub fn in_prose(items: &[String]) -> String {
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}
