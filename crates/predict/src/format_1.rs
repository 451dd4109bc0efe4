//! Migrating models of format 1, which must go on reading new rows as they did.

use std::collections::HashSet;

use frame::Kind;
use frame::schema::{InputColumn, Notation, Scale, Usage};
use serde::Deserialize;

use crate::SavedModel;

/// What a model of format 1 has in place of an input schema.
#[derive(Deserialize)]
pub(crate) struct Format1Inputs {
    inputs: Vec<(String, Kind)>,
    text_identifiers: Vec<String>,
    ignored: Vec<String>,
}

impl Format1Inputs {
    /// Lists the columns. One that a transform reads may be among the ignored ones too, and is then required.
    pub fn into_schema(self) -> Vec<InputColumn> {
        let required =
            self.inputs.into_iter().map(|(name, kind)| InputColumn::new(name, kind, Usage::Required));
        let identifiers = self
            .text_identifiers
            .into_iter()
            .map(|name| InputColumn::new(name, Kind::Category, Usage::Identifier));
        let ignored =
            self.ignored.into_iter().map(|name| InputColumn::new(name, Kind::Category, Usage::Ignored));
        let mut seen = HashSet::new();
        required.chain(identifiers).chain(ignored).filter(|column| seen.insert(column.name.clone())).collect()
    }
}

impl SavedModel {
    /// Writes into the schema the rules by which format 1 read a table, for a model that was trained under them.
    ///
    /// `90%` was 90, the date formats of ARFF were ignored, and the user's missing codes replaced the usual ones.
    pub fn read_rows_as_format_1(&mut self) {
        if let Some(layout) = &self.sequences {
            // Format 1 lists the summaries of a long table, and not the channels that they are made from.
            let summaries = layout.summaries();
            self.columns.retain(|column| !summaries.contains(&column.name));
            let channels =
                layout.channels.iter().map(|name| InputColumn::new(name, Kind::Number, Usage::Required));
            self.columns.extend(channels);
        }
        for column in &mut self.columns {
            column.notation =
                Notation { scale: Scale::Points, ignores_date_format: true, ..Notation::default() };
        }
        if let Some(codes) = self.reading.missing.take() {
            self.reading.missing_in =
                self.columns.iter().map(|column| (column.name.clone(), codes.clone())).collect();
        }
    }
}
