//! `featurize/splits.parquet`: task, scheme, repeat, fold, row and part. Unlisted rows train.

use std::collections::BTreeMap;

use crate::arrays::batch;
use crate::arrays::{integer_runs, integers, text_runs};
use crate::{Folder, Output};
use error::{Error, Result};
use frame::{ROW, Values};

const PATH: &str = "featurize/splits.parquet";
const TEST: &str = "test";
const UNUSED: &str = "unused";

/// The training and test rows of one repeat and fold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Split {
    pub task: String,
    pub scheme: String,
    pub repeat: usize,
    pub fold: usize,
    pub test: Vec<u32>,
    /// Rows that neither train nor test.
    pub unused: Vec<u32>,
}

impl Split {
    /// The training rows, ascending, of a task with `rows` rows.
    pub fn train(&self, rows: usize) -> Vec<u32> {
        let mut trains = vec![true; rows];
        self.test.iter().chain(&self.unused).for_each(|&row| trains[row as usize] = false);
        (0..rows as u32).filter(|&row| trains[row as usize]).collect()
    }

    fn listed(&self) -> usize {
        self.test.len() + self.unused.len()
    }
}

impl Output<'_> {
    pub fn write_splits(&self, splits: &[Split]) -> Result<()> {
        let each = || splits.iter();
        let columns = [
            ("task", text_runs(each().map(|split| (split.task.as_str(), split.listed())))),
            ("scheme", text_runs(each().map(|split| (split.scheme.as_str(), split.listed())))),
            ("repeat", integer_runs(each().map(|split| (split.repeat, split.listed())))),
            ("fold", integer_runs(each().map(|split| (split.fold, split.listed())))),
            (ROW, integers(each().flat_map(|split| split.test.iter().chain(&split.unused).copied()))),
            (
                "part",
                text_runs(each().flat_map(|split| [(TEST, split.test.len()), (UNUSED, split.unused.len())])),
            ),
        ];
        self.write_batches(PATH, [batch(columns)])
    }
}

impl Folder {
    /// Every split, ordered by task, scheme, repeat and fold.
    pub fn splits(&self) -> Result<Vec<Split>> {
        use Values::{Number, Text};
        let table = self.read_table(PATH)?;
        let [
            Text { levels: tasks, codes: task },
            Text { levels: schemes, codes: scheme },
            Number(repeat),
            Number(fold),
            Number(row),
            Text { levels: parts, codes: part },
        ] = table.columns.iter().map(|column| &column.values).collect::<Vec<_>>()[..]
        else {
            return Err(Error::damaged(&self.path(PATH), "its columns are not those of splits"));
        };
        let mut splits = BTreeMap::new();
        let key = |i: usize| (task[i] as usize, scheme[i] as usize, repeat[i] as usize, fold[i] as usize);
        for run in
            (0..table.rows()).collect::<Vec<_>>().chunk_by(|&a, &b| key(a) == key(b) && part[a] == part[b])
        {
            let (task, scheme, repeat, fold) = key(run[0]);
            let (task, scheme) = (&tasks[task], &schemes[scheme]);
            let split = splits.entry((task, scheme, repeat, fold)).or_insert_with(|| Split {
                task: task.clone(),
                scheme: scheme.clone(),
                repeat,
                fold,
                ..Split::default()
            });
            let listed =
                if parts[part[run[0]] as usize] == TEST { &mut split.test } else { &mut split.unused };
            listed.extend(run.iter().map(|&i| row[i] as u32));
        }
        Ok(splits.into_values().collect())
    }
}
