//! Importing two tables that are to be told apart.

use error::{Error, Result};
use frame::Column;
use pipeline::DifferSource;
use table::{Note, Read};

/// Reads both tables alike, and keeps the columns that can be compared. A column that one lacks, or
/// that numbers the rows, would tell them apart without saying anything about their populations.
pub(crate) fn read(source: &DifferSource) -> Result<[Read; 2]> {
    let group = source.group.iter().filter(|group| *group != "none");
    let typed = source.drop.iter().chain(&source.keep).chain(group);
    let mut a = table::read(&source.paths[0], &source.read)?;
    crate::import::adopt_names(&mut a.table, typed.clone());
    let b = table::read_like(&source.paths[1], &source.read, &a.table)?;
    let is_named = |name: &String| typed.clone().any(|typed| typed == name);
    let fault = |Column { name, .. }: &Column| match [&a, &b].map(|read| read.table.column(name)) {
        [Some(a), Some(b)] if a.values.counts_rows() && b.values.counts_rows() && !is_named(name) => {
            Some("only numbers the rows")
        }
        [Some(_), Some(_)] => None,
        _ if source.drop.contains(name) => None,
        _ => Some("is not in the other table"),
    };
    let faults = [&a, &b].map(|read| read.table.columns.iter().map(fault).collect::<Vec<_>>());

    let mut reads = [a, b];
    for (read, faults) in reads.iter_mut().zip(faults) {
        for (column, fault) in std::mem::take(&mut read.table.columns).into_iter().zip(faults) {
            match fault {
                None => read.table.columns.push(column),
                Some(fault) => {
                    let message = format!("column `{}` {fault}, so it is not compared", column.name);
                    read.notes.push(Note { column: Some(column.name), message });
                }
            }
        }
    }
    if reads.iter().any(|read| read.table.columns.is_empty()) {
        let [a, b] = source.paths.each_ref().map(|path| path.display());
        return Err(Error::input(format!(
            "{a} and {b} share no column to compare; give their columns the same names"
        )));
    }
    Ok(reads)
}
