//! `[table.read]`: overrides for what the reader finds out or assumes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use frame::Kind;
pub use frame::schema::DateOrder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How to read a user's table. Whatever is not set, the file itself decides.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    /// The encoding of a text file that is not UTF-8, such as "windows-1250" or "shift_jis".
    pub encoding: Option<String>,
    /// One character, "tab" or "whitespace".
    pub separator: Option<String>,
    /// Whether the table has a row of column names.
    pub header: Option<bool>,
    /// Whether the file has a row for each variable and a column for each sample.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub transpose: bool,
    /// Cells that mean "missing" in every column, besides the usual ones.
    pub missing: Option<Vec<String>>,
    /// The cells that mean "missing" in one column, in place of all others. An empty list keeps every cell.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub missing_in: BTreeMap<String, Vec<String>>,
    /// A workbook's sheet.
    pub sheet: Option<String>,
    /// The .sas7bcat file that holds the value labels of a SAS table.
    pub catalog: Option<PathBuf>,
    /// The decimal mark, for numbers such as 1,250 that read both ways.
    pub decimal: Option<Decimal>,
    /// The order of dates such as 01/02/2024 that read both ways.
    pub dates: Option<DateOrder>,
    /// The kinds of columns, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub kinds: BTreeMap<String, Kind>,
}

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    /// 1,250 is more than a thousand.
    Point,
    /// 1,250 is one and a quarter.
    Comma,
}
