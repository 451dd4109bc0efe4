//! The group: the column whose rows every split keeps together.

use artifact::records::Task;
use frame::{Column, MISSING, Values};
use rand::seq::IndexedRandom;
use seed::Seed;

use super::subject::Sign;
use crate::findings::{counted, named};
use crate::levels::Levels;
use crate::stack::missing;

pub struct Group {
    /// Text, and never missing.
    pub column: Column,
    /// Each row's subject, from 0.
    pub codes: Vec<u32>,
    pub count: usize,
    /// The rows that name no subject.
    unnamed: usize,
    /// Whether the file names each subject on its first row only.
    pub is_filled: bool,
}

impl Group {
    pub fn new(column: &Column, is_filled: bool) -> Self {
        let values = subjects(&column.values, 0);
        let levels = Levels::of(&values);
        let unnamed = missing(&column.values);
        Self {
            column: Column::new(&column.name, values),
            count: levels.count(),
            codes: levels.codes,
            unnamed,
            is_filled,
        }
    }

    pub fn is_of_copies(&self) -> bool {
        self.column.name == Task::COPY_OF
    }

    /// One row of each subject, in the order of the table. It is drawn, since the first of many rows comes early.
    pub fn one_row_each(&self) -> Vec<u32> {
        let (members, mut rng) = (Levels::of(&self.column.values).members(), Seed::new(0).rng());
        let mut rows: Vec<u32> = members.iter().filter_map(|rows| rows.choose(&mut rng)).copied().collect();
        rows.sort_unstable();
        rows
    }

    /// Why the column is the group. Without a sign, the user chose it.
    pub fn describe(&self, sign: Option<Sign>) -> String {
        let why = match sign {
            None => "as asked",
            Some(Sign::Copies) => {
                let (rows, copies) = (self.codes.len(), self.codes.len() - self.count);
                return format!(
                    "{copies} of {rows} rows copy an earlier one, so each row and its copies count as one subject; \
                     scores and probabilities hold at this table's class shares, copies included"
                );
            }
            Some(Sign::Name) => "going by the name",
            Some(Sign::OneLabel) => "whose rows share their label",
            Some(Sign::AlikeRows | Sign::Doubtful) => "whose rows are much alike",
        };
        let unnamed = match self.unnamed {
            0 if self.is_filled => ", counting each blank with the subject above it".into(),
            0 => String::new(),
            rows => format!(", counting {} without one as a subject each", counted(rows, "row")),
        };
        format!("{} in {} rows, {why}{unnamed}", counted(self.count, "subject"), self.codes.len())
    }

    pub fn name(&self) -> String {
        named(&self.column.name)
    }
}

/// The values as text. A row that names no subject becomes a subject of its own, named for its number.
pub fn subjects(values: &Values, first_row: usize) -> Values {
    let mut text = frame::as_text(values);
    if let Values::Text { levels, codes } = &mut text {
        for (code, row) in codes.iter_mut().zip(first_row..).filter(|(code, _)| **code == MISSING) {
            *code = levels.len() as u32;
            levels.push(format!("(row {row})"));
        }
    }
    text
}
