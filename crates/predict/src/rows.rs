//! New rows: read in the training table's kinds, matched by name, and predicted a chunk at a time.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use error::{Error, Result, nearest};
use frame::sequences::Collapsed;
use frame::transform::{self, name_in_file, name_in_run};
use frame::{Column, Kind, Table, Values};
use learn::{Features, Matrix, Prediction, Sequences};
use pipeline::Reading;
use table::{Note, Read};

use crate::predictor::UNSEEN;
use crate::{Predictor, SavedModel, Seen};

const PREDICTED: &str = "predicted";
pub(crate) const FLAGS: &str = "flags";
/// A row names at most this many columns in its flags.
const MOST_FLAGS: usize = 10;

pub struct NewRows<'a> {
    model: &'a SavedModel,
    pub(crate) rows: usize,
    /// Each predictor's values, as the features have them.
    values: Vec<Vec<f64>>,
    sequences: Option<Sequences>,
    /// The identifiers and other columns that go through to the output.
    pub(crate) carried: Vec<Column>,
    pub notes: Vec<Note>,
}

impl<'a> NewRows<'a> {
    /// `overrides` come before the choices that the training table was read with.
    pub fn read(model: &'a SavedModel, path: &Path, overrides: &Reading) -> Result<Self> {
        let reading = Reading {
            header: overrides.header.or(model.reading.header),
            missing: overrides.missing.clone().or(model.reading.missing.clone()),
            ..overrides.clone()
        };
        let in_file = |cause| Error::input(format!("{}: {cause}", path.display()));
        let mut read = table::read_after(path, &reading, &model.reading, &template(model))?;
        let collapsed = model
            .sequences
            .as_ref()
            .map(|layout| layout.collapse(&read.table))
            .transpose()
            .map_err(in_file)?;
        let sequences = collapsed.map(|Collapsed { rows, steps }| {
            read.table = rows;
            whole_sequences(&steps)
        });
        require_inputs(model, &read, path)?;
        require_kinds(model, &read, path)?;
        let Read { mut table, notes } = read;
        let rows = table.rows();

        let used = model.inputs.iter().map(|(name, _)| name).chain(&model.ignored);
        let used: HashSet<_> = used.map(String::as_str).collect();
        let carried = table.columns.extract_if(.., |column| !used.contains(column.name.as_str())).collect();
        transform::apply(&mut table, &model.transforms).map_err(in_file)?;
        let mut columns: HashMap<_, _> =
            table.columns.into_iter().map(|column| (column.name, column.values)).collect();
        let values = model.predictors.iter().map(|predictor| {
            let values = columns.remove(&predictor.name).and_then(|values| encode(predictor, values));
            values.ok_or_else(|| {
                Error::failed(format!("the saved model cannot make its predictor `{}`", predictor.name))
            })
        });
        let values = values.collect::<Result<_>>()?;
        Ok(Self { model, rows, values, sequences, carried: with_free_names(carried, model), notes })
    }

    /// A chunk is small enough to stay in the cache, whatever the table's width.
    pub(crate) fn chunks(&self) -> Vec<Range<usize>> {
        let size = ((1 << 18) / (self.values.len() + self.model.classes.len())).clamp(32, 4096);
        (0..self.rows).step_by(size).map(|start| start..self.rows.min(start + size)).collect()
    }

    /// The output for some rows: the carried columns, `predicted`, each class's probability, and `flags`.
    pub(crate) fn predict(&self, rows: Range<usize>) -> Result<Table> {
        let predictors = &self.model.predictors;
        let value = |i: usize, j: usize| predictors[j].tame(self.values[j][rows.start + i]);
        let categorical =
            predictors.iter().map(|predictor| matches!(predictor.seen, Seen::Levels(_))).collect();
        let numbers: Vec<_> = rows.clone().map(|row| row as u32).collect();
        let sequences = self.sequences.as_ref().map(|sequences| sequences.take_rows(&numbers));
        let features = Features {
            categorical,
            sequences,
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

    fn flags(&self, row: usize) -> Option<String> {
        let columns = self.model.predictors.iter().zip(&self.values);
        let mut flagged =
            columns.filter_map(|(predictor, values)| Some((predictor.flag(values[row])?, &predictor.name)));
        let describe = |(flag, name): (&str, &String)| format!("{flag}: {}", name_in_file(name));
        let mut flags: Vec<_> = flagged.by_ref().take(MOST_FLAGS).map(describe).collect();
        flags.extend(Some(flagged.count()).filter(|&more| more > 0).map(|more| format!("and {more} more")));
        (!flags.is_empty()).then(|| flags.join("; "))
    }
}

/// Of a table of [`Collapsed::steps`].
fn whole_sequences(steps: &Table) -> Sequences {
    let Values::Text { codes: ids, .. } = &steps.columns[0].values else { unreachable!("the ids are text") };
    let channels: Vec<_> = steps.columns[2..].iter().filter_map(|column| column.values.numbers()).collect();
    let cells = Matrix::from_fn(ids.len(), channels.len(), |step, j| channels[j][step]);
    Sequences::new(cells, ids.chunk_by(|a, b| a == b).map(<[u32]>::len))
}

/// The training table without its rows.
fn template(model: &SavedModel) -> Table {
    let seen: HashMap<_, _> =
        model.predictors.iter().map(|predictor| (predictor.name.as_str(), &predictor.seen)).collect();
    let empty = |name: &str, kind| match (kind, seen.get(name_in_run(name))) {
        (Kind::Number, _) => Values::Number(Vec::new()),
        (Kind::Date, _) => Values::Date(Vec::new()),
        (Kind::Category, Some(Seen::Levels(levels))) => {
            Values::Text { levels: levels.keys().cloned().collect(), codes: Vec::new() }
        }
        (Kind::Category, _) => Values::text([]),
    };
    let identifiers = model.text_identifiers.iter().map(|name| (name, Kind::Category));
    let channels =
        model.sequences.iter().flat_map(|layout| &layout.channels).map(|name| (name, Kind::Number));
    let columns = model.inputs.iter().map(|(name, kind)| (name, *kind)).chain(identifiers).chain(channels);
    Table { columns: columns.map(|(name, kind)| Column::new(name, empty(name, kind))).collect() }
}

fn require_inputs(model: &SavedModel, read: &Read, path: &Path) -> Result<()> {
    const SHOWN: usize = 10;
    let present: HashSet<_> = read.table.names().collect();
    let needed: HashSet<_> = model.inputs.iter().map(|(name, _)| name.as_str()).collect();
    let absent: Vec<_> = model.inputs.iter().filter(|(name, _)| !present.contains(name.as_str())).collect();
    if absent.is_empty() {
        return Ok(());
    }
    let describe = |(name, _): &&(String, Kind)| {
        let spare = read.table.names().filter(|name| !needed.contains(name));
        let alike = nearest(name, spare).first().map(|alike| format!(" (it has `{alike}`)"));
        format!("`{name}`{}", alike.unwrap_or_default())
    };
    let mut names: Vec<_> = absent.iter().take(SHOWN).map(describe).collect();
    names.extend((absent.len() > SHOWN).then(|| format!("{} more", absent.len() - SHOWN)));
    let on_table = read.notes.iter().filter(|note| note.column.is_none());
    let notes: String = on_table.map(|note| format!("\nnote: {}", note.message)).collect();
    Err(Error::input(format!(
        "{} lacks {}, which the model needs; add or rename such a column, leaving unknown values empty{notes}",
        path.display(),
        names.join(", ")
    )))
}

/// Refuses an input that had to stay text, for the reason that the reader noted.
fn require_kinds(model: &SavedModel, read: &Read, path: &Path) -> Result<()> {
    let text = read.table.columns.iter().filter(|column| column.values.numbers().is_none());
    let text: HashSet<_> = text.map(|column| &column.name).collect();
    let misread = model.inputs.iter().filter(|(name, kind)| *kind != Kind::Category && text.contains(name));
    let mut notes =
        misread.filter_map(|(name, _)| read.notes.iter().rfind(|note| note.column.as_ref() == Some(name)));
    notes.next().map_or(Ok(()), |note| Err(Error::input(format!("{}: {}", path.display(), note.message))))
}

fn encode(predictor: &Predictor, values: Values) -> Option<Vec<f64>> {
    match (&predictor.seen, values) {
        (Seen::Range { .. }, Values::Number(numbers) | Values::Date(numbers)) => Some(numbers),
        (Seen::Levels(seen), Values::Text { levels, codes }) => {
            let known: Vec<_> =
                levels.iter().map(|level| seen.get(level).map_or(UNSEEN, |&code| code.into())).collect();
            Some(codes.iter().map(|&code| known.get(code as usize).copied().unwrap_or(f64::NAN)).collect())
        }
        _ => None,
    }
}

fn result_names(model: &SavedModel) -> impl Iterator<Item = String> {
    let probabilities = model.classes.iter().map(|class| format!("p_{class}"));
    std::iter::once(PREDICTED.into()).chain(probabilities).chain([FLAGS.into()])
}

/// A column of the user's that is named like a result gives way to it.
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

/// Unlike [`Values::take`], this keeps only the levels that the rows use: identifiers have one a row.
fn slice(values: &Values, rows: Range<usize>) -> Values {
    match values {
        Values::Number(numbers) => Values::Number(numbers[rows].to_vec()),
        Values::Date(days) => Values::Date(days[rows].to_vec()),
        Values::Text { levels, codes } => {
            Values::text(codes[rows].iter().map(|&code| levels.get(code as usize).map(String::as_str)))
        }
    }
}
