//! The input schema: what a training table's columns were, so that more rows can be read in the same way.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::table::Kind;

/// One column of the training table, as new rows may bring it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputColumn {
    /// The name in the user's file.
    pub name: String,
    /// What the column held in the training table.
    pub kind: Kind,
    /// What a model does with it.
    pub usage: Usage,
    /// How its cells were written.
    #[serde(default)]
    pub notation: Notation,
}

impl InputColumn {
    /// Describes a column whose cells were written in no special way.
    pub fn new(name: impl Into<String>, kind: Kind, usage: Usage) -> Self {
        Self { name: name.into(), kind, usage, notation: Notation::default() }
    }
}

/// What a model does with a column of new rows. A column that the schema lacks is copied to the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Usage {
    /// New rows must bring it.
    #[default]
    Required,
    /// It is the target, the subject or an identifier, and is copied to the output as it was typed.
    Identifier,
    /// Training dropped it, and the output leaves it out.
    Ignored,
}

/// How a column's cells were written, as far as that decides what a new cell means.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notation {
    /// Whether `90%` means 90 or 0.9.
    pub scale: Scale,
    /// The order that the column's own dates showed, if they showed one.
    #[serde(skip_serializing_if = "is_default")]
    pub date_order: Option<DateOrder>,
    /// The value labels of an SPSS, Stata or SAS file.
    #[serde(skip_serializing_if = "is_default")]
    pub value_labels: Vec<ValueLabel>,
    /// The codes that the file declared missing, each as its least and its greatest value.
    #[serde(skip_serializing_if = "is_default")]
    pub missing_ranges: Vec<[f64; 2]>,
    /// The cell under the column's name, where the file had a row of units.
    #[serde(skip_serializing_if = "is_default")]
    pub unit: Option<String>,
    /// Whether the file gave the column no name, so that it is named by its number.
    #[serde(skip_serializing_if = "is_default")]
    pub is_unnamed: bool,
    /// Whether the date format that an ARFF file declares is ignored, as models of format 1 expect.
    #[serde(skip_serializing_if = "is_default")]
    pub ignores_date_format: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Notation {
    /// Whether a number is among the codes that the file declared missing.
    pub fn declares_missing(&self, number: f64) -> bool {
        self.missing_ranges.iter().any(|&[low, high]| (low..=high).contains(&number))
    }
}

/// The scale of a column of numbers. A spreadsheet holds `90%` as 0.9, but a column headed `share (%)` as 90.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    /// Numbers too large to be fractions: `90%` means 90, and a time of day means nothing.
    #[default]
    Points,
    /// `90%` means 0.9, and `18:00` means 0.75 of a day.
    Fractions,
    /// Fractions that were written with percent signs, up to 100%. A bare `90` then means 0.9 too.
    Percentages,
}

/// The order of dates such as 01/02/2024.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
}

/// The words that a code stands for, such as `female` for `2`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueLabel {
    /// The code, spelled as [`crate::spell::number`] spells it if it is a number.
    pub code: String,
    /// The words.
    pub label: String,
}
