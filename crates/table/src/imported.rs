//! A table that has been read.

use frame::schema::{InputColumn, Notation, Usage};
use frame::{Kind, Table, Values};
use pipeline::Reading;

use crate::note::Note;
use crate::request::{KnownColumn, KnownTable, NamedColumns};

/// A table as it was understood.
#[derive(Clone, Debug)]
pub struct Imported {
    /// The columns, which have at least one row.
    pub table: Table,
    /// What the file said or showed about each column, in the same order.
    pub origins: Vec<ColumnOrigin>,
    /// The choices that a user might not expect.
    pub notes: Vec<Note>,
}

/// What a file said or showed about a column, beyond its values.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnOrigin {
    /// The column's name in the table.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// What the column is, such as "the table's index", if the file declares it to be no predictor.
    pub excluded_as: Option<&'static str>,
    /// How its cells were written.
    pub notation: Notation,
}

impl Imported {
    /// Describes this table for [`crate::read_like`], given the arguments with which it was read.
    pub fn to_known(&self, reading: &Reading, named: &NamedColumns) -> KnownTable {
        let mut columns = Vec::new();
        for (column, origin) in self.table.columns.iter().zip(&self.origins) {
            let is_identifier = named.target.iter().chain(&named.groups).any(|name| *name == column.name);
            let usage = if is_identifier { Usage::Identifier } else { Usage::Required };
            let input = InputColumn::new(&column.name, origin.kind, usage);
            let levels = match &column.values {
                Values::Text { levels, .. } => levels.clone(),
                Values::Number(_) | Values::Date(_) => Vec::new(),
            };
            columns.push(KnownColumn {
                input: InputColumn { notation: origin.notation.clone(), ..input },
                levels,
            });
        }
        KnownTable { reading: reading.clone(), columns }
    }
}
