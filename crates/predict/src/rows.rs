//! New rows: read in the training table's kinds, matched by name, and predicted a chunk at a time.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use error::{Error, Result, nearest};
use frame::schema::{InputColumn, Usage};
use frame::sequences::Collapsed;
use frame::transform::{self, name_in_file, name_in_run};
use frame::{Column, Kind, Table, Values};
use learn::{Features, Matrix, Prediction, Sequences, TextColumn};
use pipeline::Reading;
use table::{Imported, KnownColumn, KnownTable, Note, Source};

use crate::predictor::UNSEEN;
use crate::{Predictor, SavedModel, Seen};

const PREDICTED: &str = "predicted";
pub(crate) const FLAGS: &str = "flags";
/// A row names at most this many columns in its flags.
const MAX_FLAGS: usize = 10;

/// The rows of a table, ready to be predicted.
pub struct NewRows<'a> {
    model: &'a SavedModel,
    /// How many there are. For a long table, it is the number of sequences.
    pub rows: usize,
    /// Each predictor's values, as the features have them.
    values: Vec<Vec<f64>>,
    sequences: Option<Sequences>,
    texts: Vec<TextColumn>,
    /// The identifiers and other columns that go through to the output.
    pub(crate) carried: Vec<Column>,
    /// The choices that were made in reading them.
    pub notes: Vec<Note>,
}

impl<'a> NewRows<'a> {
    /// Reads new rows. `overrides` come before the settings that the training table was read with.
    pub fn read<'s>(
        model: &'a SavedModel,
        source: impl Into<Source<'s>>,
        overrides: &Reading,
    ) -> Result<Self> {
        let source = source.into();
        let in_source = |error: Error| error.within(source);
        let imported = table::read_new_rows(source, overrides, &known_table(model))?;
        require_columns(model, &imported, source)?;
        require_kinds(model, &imported).map_err(in_source)?;
        let Imported { mut table, notes, .. } = imported;
        let (mut sequences, mut summaries) = (None, Vec::new());
        if let Some(layout) = &model.sequences {
            let Collapsed { rows, steps } = layout.collapse(&table).map_err(in_source)?;
            (table, sequences, summaries) = (rows, Some(whole_sequences(&steps)), layout.summaries());
        }
        let rows = table.rows();

        let not_carried = model.columns.iter().filter(|column| column.usage != Usage::Identifier);
        let not_carried: HashSet<_> = not_carried.map(|column| &column.name).chain(&summaries).collect();
        let carried = table.columns.extract_if(.., |column| !not_carried.contains(&column.name)).collect();
        transform::apply(&mut table, &model.transforms).map_err(in_source)?;
        let mut columns: HashMap<_, _> =
            table.columns.into_iter().map(|column| (column.name, column.values)).collect();
        let text_of =
            |(column, predictor): (usize, &Predictor)| match (&predictor.seen, columns.get(&predictor.name)?)
            {
                (Seen::Text, Values::Text { levels, .. }) => Some(TextColumn {
                    column,
                    documents: levels.iter().map(|cell| text::hashed_terms(cell)).collect(),
                }),
                _ => None,
            };
        let texts = model.predictors.iter().enumerate().filter_map(text_of).collect();
        let values = model.predictors.iter().map(|predictor| {
            let values = columns.remove(&predictor.name).and_then(|values| encode(predictor, values));
            values.ok_or_else(|| {
                Error::failed(format!("the saved model cannot make its predictor `{}`", predictor.name))
            })
        });
        let values = values.collect::<Result<_>>()?;
        Ok(Self { model, rows, values, sequences, texts, carried: with_free_names(carried, model), notes })
    }

    /// Divides the rows into chunks that are small enough to stay in the cache, whatever the table's width.
    pub(crate) fn chunks(&self) -> Vec<Range<usize>> {
        let size = ((1 << 18) / (self.values.len() + self.model.classes.len())).clamp(32, 4096);
        (0..self.rows).step_by(size).map(|start| start..self.rows.min(start + size)).collect()
    }

    /// Predicts some rows. The columns are the carried ones, `predicted`, each class's probability, and `flags`.
    pub fn predict(&self, rows: Range<usize>) -> Result<Table> {
        let predictors = &self.model.predictors;
        let value = |i: usize, j: usize| predictors[j].clip(self.values[j][rows.start + i]);
        let categorical =
            predictors.iter().map(|predictor| matches!(predictor.seen, Seen::Levels(_))).collect();
        let numbers: Vec<_> = rows.clone().map(|row| row as u32).collect();
        let sequences = self.sequences.as_ref().map(|sequences| sequences.take_rows(&numbers));
        let features = Features {
            categorical,
            sequences,
            texts: self.texts.clone(),
            ..Matrix::from_fn(rows.len(), predictors.len(), value).into()
        };
        let Prediction { scores, predicted, .. } = self.model.predict(features)?;

        let flags: Vec<_> = rows.clone().map(|row| self.flags(row)).collect();
        let results = std::iter::once(Values::Text { levels: self.model.classes.clone(), codes: predicted })
            .chain((0..scores.columns()).map(|class| Values::Number(scores.column(class).collect())))
            .chain([Values::text(flags.iter().map(Option::as_deref))]);
        let carried =
            self.carried.iter().map(|column| Column::new(&column.name, slice(&column.values, rows.clone())));
        let results = result_names(self.model).zip(results).map(|(name, values)| Column::new(name, values));
        Ok(Table { columns: carried.chain(results).collect() })
    }

    /// Returns the predictors, free text apart, as a features file has them. An unseen level is missing.
    pub fn predictors(&self) -> Table {
        let column = |(predictor, values): (&Predictor, &Vec<f64>)| {
            let Seen::Levels(levels) = &predictor.seen else {
                return Column::new(&predictor.name, Values::Number(values.clone()));
            };
            let names: HashMap<u32, &str> =
                levels.iter().map(|(name, &code)| (code, name.as_str())).collect();
            let name = |&code: &f64| names.get(&(code as u32)).copied().filter(|_| !code.is_nan());
            Column::new(&predictor.name, Values::text(values.iter().map(name)))
        };
        let predictors = self.model.predictors.iter().zip(&self.values);
        Table {
            columns: predictors.filter(|(predictor, _)| predictor.seen != Seen::Text).map(column).collect(),
        }
    }

    /// Describes how a row is unlike the training rows, if it is.
    fn flags(&self, row: usize) -> Option<String> {
        let columns = self.model.predictors.iter().zip(&self.values);
        let mut flagged =
            columns.filter_map(|(predictor, values)| Some((predictor.flag(values[row])?, &predictor.name)));
        let describe = |(flag, name): (&str, &String)| format!("{flag}: {}", name_in_file(name));
        let mut flags: Vec<_> = flagged.by_ref().take(MAX_FLAGS).map(describe).collect();
        flags.extend(Some(flagged.count()).filter(|&more| more > 0).map(|more| format!("and {more} more")));
        (!flags.is_empty()).then(|| flags.join("; "))
    }
}

/// Converts a table of [`Collapsed::steps`].
fn whole_sequences(steps: &Table) -> Sequences {
    let Values::Text { codes: ids, .. } = &steps.columns[0].values else { unreachable!("the ids are text") };
    let channels: Vec<_> = steps.columns[2..].iter().filter_map(|column| column.values.numbers()).collect();
    let cells = Matrix::from_fn(ids.len(), channels.len(), |step, j| channels[j][step]);
    Sequences::new(cells, ids.chunk_by(|a, b| a == b).map(<[u32]>::len))
}

/// Describes the training table to the reader: its schema, and the levels of each category.
fn known_table(model: &SavedModel) -> KnownTable {
    let seen: HashMap<_, _> =
        model.predictors.iter().map(|predictor| (predictor.name.as_str(), &predictor.seen)).collect();
    let with_levels = |input: &InputColumn| {
        let levels = match seen.get(name_in_run(&input.name)) {
            Some(Seen::Levels(levels)) => levels.keys().cloned().collect(),
            _ => Vec::new(),
        };
        KnownColumn { input: input.clone(), levels }
    };
    KnownTable { reading: model.reading.clone(), columns: model.columns.iter().map(with_levels).collect() }
}

fn required(model: &SavedModel) -> impl Iterator<Item = &InputColumn> {
    model.columns.iter().filter(|column| column.usage == Usage::Required)
}

/// Refuses a table that lacks a column which the model needs.
fn require_columns(model: &SavedModel, imported: &Imported, source: Source) -> Result<()> {
    const MAX_SHOWN: usize = 10;
    let present: HashSet<_> = imported.table.names().collect();
    let needed: HashSet<_> = required(model).map(|column| column.name.as_str()).collect();
    let absent: Vec<_> = required(model).filter(|column| !present.contains(column.name.as_str())).collect();
    if absent.is_empty() {
        return Ok(());
    }
    let describe = |column: &&InputColumn| {
        let spare = imported.table.names().filter(|name| !needed.contains(name));
        let alike = nearest(&column.name, spare).first().map(|alike| format!(" (it has `{alike}`)"));
        format!("`{}`{}", column.name, alike.unwrap_or_default())
    };
    let mut names: Vec<_> = absent.iter().take(MAX_SHOWN).map(describe).collect();
    names.extend((absent.len() > MAX_SHOWN).then(|| format!("{} more", absent.len() - MAX_SHOWN)));
    let on_table = imported.notes.iter().filter(|note| note.column.is_none());
    let notes: String = on_table.map(|note| format!("\nnote: {}", note.message)).collect();
    Err(Error::input(format!(
        "{source} lacks {}, which the model needs; add or rename such a column, leaving unknown values empty{notes}",
        names.join(", ")
    )))
}

/// Refuses a required column that had to stay text, for the reason that the reader noted.
fn require_kinds(model: &SavedModel, imported: &Imported) -> Result<()> {
    let text = imported.table.columns.iter().filter(|column| column.values.numbers().is_none());
    let text: HashSet<_> = text.map(|column| &column.name).collect();
    let misread =
        required(model).filter(|column| column.kind != Kind::Category && text.contains(&column.name));
    let last_note =
        |column: &InputColumn| imported.notes.iter().rfind(|note| note.column.as_ref() == Some(&column.name));
    misread.filter_map(last_note).next().map_or(Ok(()), |note| Err(Error::input(note.message.clone())))
}

/// Converts a column to the numbers or codes that the features have, unless it is of the wrong kind.
fn encode(predictor: &Predictor, values: Values) -> Option<Vec<f64>> {
    match (&predictor.seen, values) {
        (Seen::Range { .. }, Values::Number(numbers) | Values::Date(numbers)) => Some(numbers),
        (Seen::Levels(seen), Values::Text { levels, codes }) => {
            let known: Vec<_> =
                levels.iter().map(|level| seen.get(level).map_or(UNSEEN, |&code| code.into())).collect();
            Some(codes.iter().map(|&code| known.get(code as usize).copied().unwrap_or(f64::NAN)).collect())
        }
        (Seen::Text, Values::Text { codes, .. }) => Some(
            codes
                .into_iter()
                .map(|code| if code == frame::MISSING { f64::NAN } else { code.into() })
                .collect(),
        ),
        _ => None,
    }
}

fn result_names(model: &SavedModel) -> impl Iterator<Item = String> {
    let probabilities = model.classes.iter().map(|class| format!("p_{class}"));
    std::iter::once(PREDICTED.into()).chain(probabilities).chain([FLAGS.into()])
}

/// Renames each column of the user's that is named like a result.
fn with_free_names(mut carried: Vec<Column>, model: &SavedModel) -> Vec<Column> {
    let results: HashSet<_> = result_names(model).collect();
    let mut taken: HashSet<_> =
        carried.iter().map(|column| column.name.clone()).chain(result_names(model)).collect();
    for column in carried.iter_mut().filter(|column| results.contains(&column.name)) {
        while !taken.insert(column.name.clone()) {
            column.name.push_str(" (original)");
        }
    }
    carried
}

/// Returns some rows. Unlike [`Values::take`], this keeps only the levels that the rows use: identifiers have one a row.
fn slice(values: &Values, rows: Range<usize>) -> Values {
    match values {
        Values::Number(numbers) => Values::Number(numbers[rows].to_vec()),
        Values::Date(days) => Values::Date(days[rows].to_vec()),
        Values::Text { levels, codes } => {
            Values::text(codes[rows].iter().map(|&code| levels.get(code as usize).map(String::as_str)))
        }
    }
}
