//! Programs whose files have a header of several rows.

use frame::Kind;

use super::head::Row;
use crate::raw::Heading;

/// The rows that such a program writes under the row of names.
pub enum Subheader<'r> {
    /// Qualtrics: each question's wording, and then its id as JSON.
    Qualtrics { rows: usize },
    /// Orange: each column's type, and then its role, unless no column has one.
    Orange { types: &'r Row<'r>, roles: Option<&'r Row<'r>> },
}

impl<'r> Subheader<'r> {
    /// Recognises a subheader at the start of some rows.
    pub fn find(rows: &'r [Row<'r>]) -> Option<Self> {
        let is_import_id = |cell: &str| cell.starts_with("{\"ImportId\"") || cell.starts_with("{'ImportId'");
        let has_import_ids =
            |row: &Row| 2 * row.filled().filter(|(_, cell)| is_import_id(cell)).count() > row.cells.len();
        if let Some(last) = rows.iter().take(2).position(has_import_ids) {
            return Some(Self::Qualtrics { rows: last + 1 });
        }
        let types = rows.first().filter(|row| row.filled().all(|(_, cell)| is_orange_type(cell)))?;
        let roles =
            rows.get(1).filter(|row| row.filled().all(|(_, cell)| cell.split(' ').all(is_orange_role)));
        // A row of data may well be single letters, so some word must be spelled out.
        let has_word = |row: &Row, words: &[&str]| row.filled().any(|(_, cell)| words.contains(&cell));
        let is_spelled_out = roles.is_some_and(|roles| has_word(roles, &["class"]))
            || (has_word(types, &["continuous", "discrete"]) && types.filled().count() == types.cells.len());
        is_spelled_out.then_some(Self::Orange { types, roles })
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Qualtrics { rows } => *rows,
            Self::Orange { roles, .. } => 1 + usize::from(roles.is_some()),
        }
    }

    pub fn program(&self) -> &'static str {
        match self {
            Self::Qualtrics { .. } => "Qualtrics",
            Self::Orange { .. } => "Orange",
        }
    }

    /// Adds what the subheader declares to the headings.
    pub fn declare(&self, headings: &mut [Heading]) {
        let Self::Orange { types, roles } = self else { return };
        for (column, heading) in headings.iter_mut().enumerate() {
            heading.kind = match types.cell(column) {
                "continuous" | "c" => Some(Kind::Number),
                "time" | "t" | "" => None,
                _ => Some(Kind::Category),
            };
            let mut roles = roles.map_or("", |roles| roles.cell(column)).split(' ');
            if roles.any(|role| ["meta", "m", "ignore", "i", "weight", "w"].contains(&role)) {
                heading.excluded_as = Some("no feature, as the file declares");
            }
        }
    }
}

/// Whether a cell is one of Orange's types, or a list of levels.
fn is_orange_type(cell: &str) -> bool {
    ["continuous", "c", "discrete", "d", "string", "s", "text", "time", "t"].contains(&cell)
        || cell.contains(' ')
}

fn is_orange_role(word: &str) -> bool {
    ["class", "c", "meta", "m", "ignore", "i", "weight", "w"].contains(&word) || word.contains('=')
}
