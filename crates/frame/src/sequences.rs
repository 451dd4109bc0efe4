//! Sequences in a long table: a row for each step, with the sequence's id and the step's time or number.

use error::{Error, Result, suggestion};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use stats::describe::{mean, variance};

use crate::spell::as_text;
use crate::table::{Column, MISSING, Table, Values};

const LENGTH: &str = "length(sequence)";

/// A statistic that stands for a channel in models that cannot read sequences. It is given at least one value.
type Summary = (&'static str, fn(&[f64]) -> f64);
const SUMMARIES: [Summary; 6] = [
    ("mean", mean),
    ("sd", |values| if values.len() < 2 { 0.0 } else { variance(values).sqrt() }),
    ("min", |values| values.iter().copied().fold(f64::INFINITY, f64::min)),
    ("max", |values| values.iter().copied().fold(f64::NEG_INFINITY, f64::max)),
    ("first", |values| values[0]),
    ("last", |values| values[values.len() - 1]),
];

/// The two columns that make a long table a table of sequences.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SequenceColumns {
    /// The column that names each row's sequence.
    pub id: String,
    /// The column that orders a sequence's steps.
    pub step: String,
}

/// What a long table's columns are for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SequenceLayout {
    pub columns: SequenceColumns,
    /// The numbers that change from step to step. Any other column has one value for a sequence.
    pub channels: Vec<String>,
}

/// A long table, taken apart.
pub struct Collapsed {
    /// A row for each sequence, in order of first appearance: its id, its own columns, and summaries.
    pub rows: Table,
    /// The id, the step and the channels, in the order of `rows` and then of the steps.
    pub steps: Table,
}

impl SequenceLayout {
    /// Finds the channels. The target and the `dropped` columns are never among them.
    pub fn find(long: &Table, columns: &SequenceColumns, target: &str, dropped: &[String]) -> Result<Self> {
        let (ids, sequences) = sequences(long, columns)?;
        let mut channels = Vec::new();
        for Column { name, values } in long
            .columns
            .iter()
            .filter(|column| column.name != columns.step && !dropped.contains(&column.name))
        {
            let Some(changing) = sequences.iter().find(|rows| changes(values, rows)) else { continue };
            let hint = match values {
                _ if name == target => "a sequence must have one label".into(),
                Values::Text { .. } => {
                    format!("only numbers may; code it as numbers, or leave it out with --drop {name}")
                }
                _ => {
                    channels.push(name.clone());
                    continue;
                }
            };
            let id = cell(&ids, changing[0]);
            return Err(Error::input(format!("column `{name}` changes within the sequence `{id}`; {hint}")));
        }
        if channels.is_empty() {
            return Err(Error::input(format!(
                "no column of numbers changes within a sequence; check that `{}` names the sequences",
                columns.id
            )));
        }
        Ok(Self { columns: columns.clone(), channels })
    }

    /// Returns the layout of a table of [`Collapsed::steps`].
    pub fn of_steps(steps: &Table, columns: &SequenceColumns) -> Self {
        Self { columns: columns.clone(), channels: steps.names().skip(2).map(String::from).collect() }
    }

    /// Lists the columns that [`Self::collapse`] adds.
    pub fn summaries(&self) -> Vec<String> {
        let of_channels =
            self.channels.iter().flat_map(|channel| SUMMARIES.map(|(name, _)| format!("{name}({channel})")));
        of_channels.chain([LENGTH.into()]).collect()
    }

    /// Returns the indices of the summaries among some predictors.
    pub fn summaries_among(&self, predictors: &[String]) -> Vec<usize> {
        let summaries = self.summaries();
        (0..predictors.len()).filter(|&j| summaries.contains(&predictors[j])).collect()
    }

    /// Turns a long table into a row for each sequence, and its steps in order.
    pub fn collapse(&self, long: &Table) -> Result<Collapsed> {
        let SequenceColumns { id, step } = &self.columns;
        let (ids, sequences) = sequences(long, &self.columns)?;
        let channels = self.channels.iter().map(|name| numbers(long, name)).collect::<Result<Vec<_>>>()?;
        let names = self.summaries();
        if let Some(name) = long.names().find(|name| names.iter().any(|summary| summary == name)) {
            return Err(Error::input(format!(
                "column `{name}` has the name of a sequence's summary; rename it"
            )));
        }

        let is_constant = |column: &&Column| column.name != *step && !self.channels.contains(&column.name);
        let constants = long.columns.iter().filter(is_constant).map(|Column { name, values }| {
            Column::new(name, first_present(if name == id { &ids } else { values }, &sequences))
        });
        let lengths = sequences.iter().map(|rows| rows.len() as f64).collect();
        let summaries = channels.iter().flat_map(|channel| summarise(channel, &sequences)).chain([lengths]);
        let summaries =
            names.into_iter().zip(summaries).map(|(name, values)| Column::new(name, Values::Number(values)));

        let order = sequences.concat();
        let ordered = [step].into_iter().chain(&self.channels).filter_map(|name| long.column(name));
        let ordered = ordered.map(|column| Column::new(&column.name, column.values.take(&order)));
        let steps =
            Table { columns: [Column::new(id, ids.take(&order))].into_iter().chain(ordered).collect() };
        Ok(Collapsed { rows: Table { columns: constants.chain(summaries).collect() }, steps })
    }
}

/// Takes each sequence's first value that is not missing, if it has one.
fn first_present(values: &Values, sequences: &[Vec<u32>]) -> Values {
    let first =
        |rows: &Vec<u32>| *rows.iter().find(|&&row| !values.is_missing(row as usize)).unwrap_or(&rows[0]);
    values.take(&sequences.iter().map(first).collect::<Vec<_>>())
}

/// Computes a column for each of the [`SUMMARIES`] of a channel, leaving missing values out.
fn summarise(channel: &[f64], sequences: &[Vec<u32>]) -> [Vec<f64>; SUMMARIES.len()] {
    let present =
        |rows: &Vec<u32>| rows.iter().map(|&row| channel[row as usize]).filter(|x| x.is_finite()).collect();
    let present: Vec<Vec<f64>> = sequences.iter().map(present).collect();
    SUMMARIES.map(|(_, statistic)| {
        present.iter().map(|values| if values.is_empty() { f64::NAN } else { statistic(values) }).collect()
    })
}

/// Returns the ids as text, and each sequence's rows in the order of their steps.
fn sequences(
    long: &Table,
    SequenceColumns { id, step }: &SequenceColumns,
) -> Result<(Values, Vec<Vec<u32>>)> {
    let (ids, steps) = (as_text(values(long, id)?), numbers(long, step)?);
    let Values::Text { levels, codes } = &ids else { unreachable!("the ids were made text") };
    let mut sequences = vec![Vec::new(); levels.len()];
    for (row, (&code, time)) in codes.iter().zip(steps).enumerate() {
        if code == MISSING || time.is_nan() {
            return Err(Error::input(format!(
                "data row {} lacks its `{id}` or its `{step}`; fill it in, or remove the row",
                row + 1
            )));
        }
        sequences[code as usize].push(row as u32);
    }
    sequences.retain(|rows| !rows.is_empty());
    sequences.sort_by_key(|rows| rows[0]);
    for rows in &mut sequences {
        rows.sort_by(|&a, &b| steps[a as usize].total_cmp(&steps[b as usize]));
        if let Some(twice) = rows.windows(2).find(|pair| steps[pair[0] as usize] == steps[pair[1] as usize]) {
            let (name, first, second) = (cell(&ids, twice[0]), twice[0] + 1, twice[1] + 1);
            return Err(Error::input(format!(
                "the sequence `{name}` has the same `{step}` in data rows {first} and {second}; give each sequence an id of its own"
            )));
        }
    }
    Ok((ids, sequences))
}

fn values<'a>(long: &'a Table, name: &str) -> Result<&'a Values> {
    let column = long.column(name).map(|column| &column.values);
    column.ok_or_else(|| {
        Error::input(format!(
            "there is no column `{name}` for the sequences; {}",
            suggestion(name, long.names())
        ))
    })
}

fn numbers<'a>(long: &'a Table, name: &str) -> Result<&'a [f64]> {
    values(long, name)?.numbers().ok_or_else(|| {
        Error::input(format!("column `{name}` of the sequences holds text; it must hold numbers or dates"))
    })
}

fn cell(text: &Values, row: u32) -> &str {
    if let Values::Text { levels, codes } = text { &levels[codes[row as usize] as usize] } else { "" }
}

/// Whether the rows hold two different values. A missing value is no change.
fn changes(values: &Values, rows: &[u32]) -> bool {
    let mut known =
        rows.iter().map(|&row| row as usize).filter(|&row| !values.is_missing(row)).map(|row| match values {
            Values::Number(numbers) | Values::Date(numbers) => numbers[row],
            Values::Text { codes, .. } => codes[row].into(),
        });
    known.next().is_some_and(|first| known.any(|other| other != first))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collapsed(steps: [f64; 5], labels: [&str; 5]) -> Result<Collapsed> {
        let columns = vec![
            Column::new("id", Values::Number(vec![7.0, 2.0, 7.0, 7.0, 2.0])),
            Column::new("t", Values::Number(steps.into())),
            Column::new("x", Values::Number(vec![6.0, f64::NAN, 1.0, 2.0, 5.0])),
            Column::new("age", Values::Number(vec![f64::NAN, 30.0, 40.0, 40.0, 30.0])),
            Column::new("y", Values::text(labels.map(Some))),
        ];
        let (long, columns) = (Table { columns }, SequenceColumns { id: "id".into(), step: "t".into() });
        SequenceLayout::find(&long, &columns, "y", &[])?.collapse(&long)
    }

    #[test]
    fn shuffled_steps_become_one_row_for_each_sequence() {
        let Collapsed { rows, steps } =
            collapsed([3.0, 1.0, 1.0, 2.0, 2.0], ["a", "b", "a", "a", "b"]).unwrap();
        let column = |table: &Table, name| numbers(table, name).unwrap().to_vec();
        assert_eq!(column(&steps, "x")[..3], [1.0, 2.0, 6.0]);
        assert_eq!(cell(&rows.columns[0].values, 0), "7");
        let expected = [
            ("age", [40.0, 30.0]),
            ("mean(x)", [3.0, 5.0]),
            ("sd(x)", [7f64.sqrt(), 0.0]),
            ("first(x)", [1.0, 5.0]),
            ("last(x)", [6.0, 5.0]),
            (LENGTH, [3.0, 2.0]),
        ];
        expected.iter().for_each(|(name, values)| assert_eq!(column(&rows, name), values, "{name}"));
    }

    #[test]
    fn a_repeated_step_or_a_changing_label_is_refused_by_name() {
        let refusal = |steps, labels| collapsed(steps, labels).err().unwrap().to_string();
        assert!(
            refusal([1.0, 1.0, 1.0, 2.0, 2.0], ["a", "b", "a", "a", "b"])
                .contains("`7` has the same `t` in data rows 1 and 3")
        );
        assert!(
            refusal([3.0, 1.0, 1.0, 2.0, 2.0], ["a", "b", "a", "a", "a"])
                .contains("`y` changes within the sequence `2`")
        );
    }
}
