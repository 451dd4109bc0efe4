//! What the caller knows about a table before it is read, and what follows for each of its columns.

use error::suggestion;
use frame::Kind;
use frame::names::pair;
use frame::schema::{InputColumn, Usage};
use indexmap::IndexSet;
use pipeline::Reading;

use crate::missing::Missing;
use crate::raw::Heading;
use crate::{Result, names};

/// The columns that a command's settings name. A column whose name differs only in case takes the name given.
#[derive(Clone, Debug, Default)]
pub struct NamedColumns {
    /// The column of labels. They stay as they were typed, and it decides which sheet of a workbook is read.
    pub target: Option<String>,
    /// Columns that name subjects, sequences or groups. They stay as they were typed too.
    pub groups: Vec<String>,
    /// Any other columns. None of them is split in two, as a column of `120/80` otherwise is.
    pub others: Vec<String>,
    /// Whether other columns may hold predictions of the target. Those are then read as the target is.
    pub has_predictions: bool,
}

impl NamedColumns {
    /// Lists every name.
    pub(crate) fn all(&self) -> Vec<&str> {
        self.others.iter().chain(&self.groups).chain(&self.target).map(String::as_str).collect()
    }
}

/// A table that was read before, without its rows.
#[derive(Clone, Debug, Default)]
pub struct KnownTable {
    /// The settings with which it was read.
    pub reading: Reading,
    /// Its columns.
    pub columns: Vec<KnownColumn>,
}

/// A column of a [`KnownTable`].
#[derive(Clone, Debug)]
pub struct KnownColumn {
    /// Its name, kind and notation.
    pub input: InputColumn,
    /// The levels of a category. Other spellings of them are recognised.
    pub levels: Vec<String>,
}

/// Why a table is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    /// Its columns' kinds are still to be found.
    First,
    /// It has the columns of a known table.
    Second,
    /// It has the columns of a known table, and every row must be kept.
    NewRows,
}

/// Everything that is known before a table is read.
pub(crate) struct Request<'a> {
    pub purpose: Purpose,
    /// The settings for this file.
    pub reading: Reading,
    pub named: &'a NamedColumns,
    /// Empty for a first table. Its encoding, decimal mark and date order decide what this file leaves open.
    pub known: &'a KnownTable,
}

/// What a column is to become.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Goal {
    /// Whatever its cells show.
    Infer,
    Kind(Kind),
    /// Labels as they were typed, unless they are plainly a measurement.
    Target,
    /// Names of subjects or groups as they were typed.
    Groups,
    /// Two columns of numbers, as in the known table.
    Pair,
    /// An identifier of new rows, which is copied to the output. It had this kind in training.
    Identifier(Kind),
    /// A column that the known table lacks or ignores. Plain numbers are numbers, and all else stays text.
    Unknown,
}

/// What is expected of one of a file's columns.
#[derive(Clone, Copy)]
pub(crate) struct Expected<'a> {
    pub goal: Goal,
    /// The name that the column is to take, where the caller spells it in its own way.
    pub name: Option<&'a str>,
    pub known: Option<&'a KnownColumn>,
    pub missing: Missing<'a>,
}

impl Request<'_> {
    pub fn keeps_every_row(&self) -> bool {
        self.purpose == Purpose::NewRows
    }

    /// Lists the known table's columns that this one must have.
    pub fn required_columns(&self) -> impl Iterator<Item = &InputColumn> {
        self.known.columns.iter().map(|column| &column.input).filter(|input| input.usage == Usage::Required)
    }

    /// Lists the names that the header should have. They tell it from other rows, and its sheet from others.
    pub fn sought_names(&self) -> Vec<&str> {
        match (self.purpose, &self.named.target) {
            (Purpose::First, Some(target)) => vec![target],
            (Purpose::First, None) => self.named.all(),
            _ => self.required_columns().map(|input| input.name.as_str()).collect(),
        }
    }

    /// Works out what is expected of each of a file's columns.
    pub fn expect<'h>(&self, headings: impl Iterator<Item = &'h Heading>) -> Result<Vec<Expected<'_>>> {
        let headings: Vec<_> = headings.collect();
        let names: Vec<_> = headings.iter().map(|heading| heading.name.as_str()).collect();
        let missing = Missing::in_table(&self.reading);
        let mut columns =
            vec![Expected { goal: Goal::Unknown, name: None, known: None, missing }; names.len()];
        if self.purpose == Purpose::First {
            for (column, heading) in columns.iter_mut().zip(&headings) {
                column.goal = heading.kind.map_or(Goal::Infer, Goal::Kind);
            }
            self.expect_named(&names, &mut columns)?;
        } else {
            self.expect_known(&names, &mut columns);
        }
        let with_codes: Vec<_> = self.reading.missing_in.keys().collect();
        for ((name, codes), index) in self.reading.missing_in.iter().zip(pair(&with_codes, &names)) {
            match index {
                Some(index) => columns[index].missing = Missing::in_column(codes),
                None if self.known.reading.missing_in.contains_key(name) => {}
                None => return Err(no_such_column("--missing", name, &names)),
            }
        }
        Ok(columns)
    }

    fn expect_named<'a>(&'a self, names: &[&str], columns: &mut [Expected<'a>]) -> Result<()> {
        let typed = self.named.all();
        for (&name, index) in typed.iter().zip(pair(&typed, names)) {
            let Some(index) = index else { continue };
            columns[index].name = Some(name);
            if self.named.target.as_deref() == Some(name) {
                columns[index].goal = Goal::Target;
            } else if self.named.groups.iter().any(|group| group == name) {
                columns[index].goal = Goal::Groups;
            }
        }
        let with_kinds: Vec<_> = self.reading.kinds.keys().collect();
        for ((name, &kind), index) in self.reading.kinds.iter().zip(pair(&with_kinds, names)) {
            columns[index.ok_or_else(|| no_such_column("--kind", name, names))?].goal = Goal::Kind(kind);
        }
        Ok(())
    }

    fn expect_known<'a>(&'a self, names: &[&str], columns: &mut [Expected<'a>]) {
        let known_names: Vec<_> =
            self.known.columns.iter().map(|column| column.input.name.as_str()).collect();
        let mut pair_origins = IndexSet::new();
        for (known, index) in self.known.columns.iter().zip(pair(&known_names, names)) {
            let Some(index) = index else {
                pair_origins.extend(names::pair_origin(&known.input.name));
                continue;
            };
            let goal = match (known.input.usage, known.input.kind) {
                (Usage::Ignored, _) => Goal::Unknown,
                (Usage::Identifier, kind) if self.keeps_every_row() => Goal::Identifier(kind),
                (Usage::Identifier, Kind::Number) => Goal::Groups,
                (_, kind) => Goal::Kind(kind),
            };
            columns[index] =
                Expected { goal, name: Some(&known.input.name), known: Some(known), ..columns[index] };
        }
        let pair_origins: Vec<_> = pair_origins.into_iter().collect();
        for (&origin, index) in pair_origins.iter().zip(pair(&pair_origins, names)) {
            if let Some(index) = index.filter(|&index| columns[index].known.is_none()) {
                columns[index] = Expected { goal: Goal::Pair, name: Some(origin), ..columns[index] };
            }
        }
    }
}

fn no_such_column(flag: &str, name: &str, names: &[&str]) -> String {
    format!("{flag} names `{name}`, which is not a column; {}", suggestion(name, names.iter().copied()))
}
