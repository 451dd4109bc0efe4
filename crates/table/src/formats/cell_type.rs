//! The type in which a column of an untyped file is collected.
//!
//! Keeping every spelling is slow, so a column is collected as numbers for as long as nothing is lost by that.

use frame::{Hint, Kind};
use pipeline::Decimal;

use crate::cells::trim;
use crate::missing::Missing;
use crate::parse::number;
use crate::request::{Expected, Goal, Request};

/// How a column's cells are collected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CellType {
    /// As floats. `1.10` is the same as `1.1`.
    Number,
    /// As floats, if they are written as integers. For labels and identifiers, whose spelling may matter.
    Integer,
    Text,
}

impl CellType {
    /// Chooses the type to try for a column, before any of its cells are seen.
    pub fn for_column(name: &str, expected: &Expected, request: &Request) -> Self {
        match expected.goal {
            Goal::Kind(Kind::Category | Kind::Date) | Goal::Identifier(Kind::Category) | Goal::Pair => {
                Self::Text
            }
            Goal::Target | Goal::Groups | Goal::Identifier(_) => Self::Integer,
            Goal::Infer if request.named.has_predictions || Hint::of(name).is_key() => Self::Integer,
            Goal::Infer | Goal::Kind(Kind::Number) | Goal::Unknown => Self::Number,
        }
    }

    /// Reads a cell as a number of this type, or as NaN if it is missing. `None` means that it must be kept as text.
    pub fn parse(self, cell: &str, decimal: Decimal, missing: Missing) -> Option<f64> {
        let cell = trim(cell);
        let number = match self {
            Self::Number => number::plain(cell, decimal),
            Self::Integer => {
                number::plain(cell, decimal).and(cell.parse::<i64>().ok()).map(|integer| integer as f64)
            }
            Self::Text => return None,
        };
        number.or_else(|| missing.among_numbers(cell).then_some(f64::NAN))
    }

    /// Reads all the cells of a column, unless one of them must be kept as text.
    pub fn parse_all<'a>(
        self,
        cells: impl Iterator<Item = &'a str>,
        decimal: Decimal,
        missing: Missing,
    ) -> Option<Vec<f64>> {
        let mut numbers = Vec::with_capacity(cells.size_hint().0);
        for cell in cells {
            numbers.push(self.parse(cell, decimal, missing)?);
        }
        Some(numbers)
    }
}
