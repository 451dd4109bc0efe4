//! What counts as independent in each scheme: rows, subjects, or blocks of adjacent rows.
//!
//! Where rows depend on their neighbours, so do their errors, and an interval that counts rows is too narrow. The
//! errors of long blocks are nearly independent, so blocks are counted instead: the method of batch means.

use std::collections::HashMap;

use artifact::records::{Alternative, Order, Task};
use artifact::{EXTERNAL, MAIN};
use error::{Error, Result};
use frame::Values;
use frame::groups::by_key;

use crate::Run;
use crate::out_of_fold::feature;

/// Fewer blocks are longer, and so more nearly independent, but leave fewer degrees of freedom. Student's t is 15%
/// above the normal quantile with the fewest, and 7% with the most.
const MIN_BLOCKS: usize = 10;
const MAX_BLOCKS: usize = 20;
/// Between those limits, a block has this many rows.
const BLOCK_ROWS: usize = 100;

/// The columns that say which of a task's rows belong together.
pub(crate) struct UnitColumns {
    /// Each row's subject.
    subjects: Option<Vec<u32>>,
    /// The same for each scheme that keeps other subjects together than `main` does.
    of_scheme: HashMap<String, Option<Vec<u32>>>,
    /// Each row's time or position, where rows depend on their neighbours.
    order: Option<Vec<f64>>,
}

impl UnitColumns {
    /// Reads them from the features file.
    pub fn read(run: &Run, task: &Task) -> Result<Self> {
        let damaged = |cause| Error::damaged(&run.path(&task.features_path()), cause);
        let codes = |name: Option<&String>| match name.map(|name| feature(run, task, name)).transpose()? {
            None => Ok(None),
            Some(Values::Text { codes, .. }) => Ok(Some(codes)),
            Some(_) => Err(damaged("its group column is not text")),
        };
        let mut of_scheme = HashMap::new();
        for alternative in run.read::<Alternative>()? {
            if alternative.task == task.task && alternative.scheme != MAIN {
                of_scheme.insert(alternative.scheme, codes(alternative.units.as_ref())?);
            }
        }
        let order = match task.order {
            Order::Random => None,
            Order::Time | Order::Blocks => match feature(run, task, Task::ORDER)? {
                Values::Number(keys) => Some(keys),
                _ => return Err(damaged("its order is not numbers")),
            },
        };
        Ok(Self { subjects: codes(task.group.as_ref())?, of_scheme, order })
    }

    /// Gives the unit of each row that a scheme tests, indexed by row. None where each row is its own.
    pub fn units(&self, scheme: &str, tested: &[u32]) -> Option<Vec<u32>> {
        if let Some(subjects) = self.of_scheme.get(scheme) {
            return subjects.clone();
        }
        let subjects = self.subjects.as_deref();
        match &self.order {
            // An external table's times are not read, so its rows count in the order of its file.
            Some(keys) if scheme == EXTERNAL => {
                Some(blocks(tested, &(0..keys.len()).map(|row| row as f64).collect::<Vec<_>>(), subjects))
            }
            Some(keys) => Some(blocks(tested, keys, subjects)),
            None => self.subjects.clone(),
        }
    }
}

/// Cuts the tested rows into blocks of about equal size, in the order of their `keys`.
///
/// A subject stays whole, at the mean of its keys. Without subjects, rows with the same key stay together.
fn blocks(tested: &[u32], keys: &[f64], subjects: Option<&[u32]>) -> Vec<u32> {
    let identity = |row: &usize| subjects.map_or(keys[*row].to_bits(), |subjects| subjects[*row].into());
    let mean_key = |rows: &[usize]| rows.iter().map(|&row| keys[row]).sum::<f64>() / rows.len() as f64;
    let mut inseparable: Vec<(f64, Vec<usize>)> = by_key(tested.iter().map(|&row| row as usize), identity)
        .into_values()
        .map(|rows| (mean_key(&rows), rows))
        .collect();
    inseparable.sort_by(|(a, _), (b, _)| a.total_cmp(b));

    let count = (tested.len() / BLOCK_ROWS).clamp(MIN_BLOCKS, MAX_BLOCKS);
    let (mut block_of_row, mut rows_before) = (vec![0; keys.len()], 0);
    for (_, rows) in inseparable {
        let block = (rows_before + rows.len() / 2) * count / tested.len();
        rows.iter().for_each(|&row| block_of_row[row] = block as u32);
        rows_before += rows.len();
    }
    block_of_row
}

/// What the verdict's estimate is about.
pub(crate) fn new_units(task: &Task) -> &'static str {
    match (task.order, task.group.as_deref()) {
        (Order::Time, None | Some(Task::COPY_OF)) => "later rows",
        (Order::Time, Some(_)) => "later rows from new subjects",
        (Order::Blocks, None | Some(Task::COPY_OF)) => "new stretches of rows",
        (Order::Random, None | Some(Task::COPY_OF)) => "new rows",
        (_, Some(Task::CLUMP)) => "new rows that are no near copies of these",
        (_, Some(Task::RECORDING)) => "new recordings",
        (_, Some(_)) => "new rows from new subjects",
    }
}

/// What the verdict counts, and how many of those the table has where the scores count blocks instead.
pub(crate) fn counted(task: &Task) -> (&'static str, Option<usize>) {
    let (name, count) = match task.group.as_deref() {
        None | Some(Task::COPY_OF) => ("rows", task.rows),
        Some(Task::CLUMP) => ("clumps", task.groups.unwrap_or_default()),
        Some(Task::RECORDING) => ("recordings", task.groups.unwrap_or_default()),
        Some(_) => ("subjects", task.groups.unwrap_or_default()),
    };
    (name, (task.order != Order::Random).then_some(count))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_follow_the_keys_and_not_the_rows() {
        let keys: Vec<f64> = (0..120).map(|row| f64::from(row * 7 % 120)).collect();
        let tested: Vec<u32> = (0..120).filter(|&row| keys[row as usize] >= 20.0).collect();
        let found = blocks(&tested, &keys, None);
        assert!(tested.iter().all(|&row| found[row as usize] == (keys[row as usize] as u32 - 20) / 10));
    }

    #[test]
    fn no_block_divides_a_time_or_a_subject() {
        let rows: Vec<u32> = (0..600).collect();
        let years: Vec<u32> = rows.iter().map(|row| row / 100).collect();
        let subjects: Vec<u32> = rows.iter().map(|row| row % 50).collect();
        let keys: Vec<f64> = years.iter().copied().map(f64::from).collect();
        for (whole, subjects, count) in [(&years, None, 6), (&subjects, Some(&subjects[..]), MIN_BLOCKS)] {
            let found = blocks(&rows, &keys, subjects);
            let blocks_of = by_key(found.iter().zip(whole), |(_, unit)| **unit);
            assert!(blocks_of.values().all(|rows| rows.iter().all(|(block, _)| *block == rows[0].0)));
            assert_eq!(frame::groups::distinct(&found).len(), count);
        }
    }
}
