//! Importing two tables that are to be told apart.

use std::collections::{HashMap, HashSet};

use error::{Error, Result};
use frame::Values;
use pipeline::DifferSource;
use table::{Imported, NamedColumns, Note};

/// Reads both tables alike, and keeps the columns that can be compared.
///
/// A column that one lacks, or that numbers the rows, would tell them apart without saying anything about their
/// populations.
pub(crate) fn read(source: &DifferSource) -> Result<[Imported; 2]> {
    let named = NamedColumns {
        groups: group_column(&source.group).cloned().collect(),
        others: source.drop.iter().chain(&source.keep).cloned().collect(),
        ..NamedColumns::default()
    };
    let first = table::read_named(&source.paths[0], &source.read, &named)?;
    let second = table::read_like(&source.paths[1], &first.to_known(&source.read, &named))?;
    let reasons = reasons_not_to_compare([&first, &second], source, &named);

    let mut tables = [first, second];
    for Imported { table, origins, notes } in &mut tables {
        for column in table.columns.extract_if(.., |column| reasons.contains_key(&column.name)) {
            let predicate = format!("{}, so it is not compared", reasons[&column.name]);
            notes.push(Note::on_column(&column.name, "being left out", &predicate));
        }
        origins.retain(|origin| !reasons.contains_key(&origin.name));
    }
    if tables.iter().any(|imported| imported.table.columns.is_empty()) {
        let [a, b] = source.paths.each_ref().map(|path| path.display());
        return Err(Error::input(format!(
            "{a} and {b} share no column to compare; give their columns the same names"
        )));
    }
    Ok(tables)
}

/// Returns the column that a `group` setting names, unless it is unset or turns grouping off.
pub(crate) fn group_column(group: &Option<String>) -> impl Iterator<Item = &String> {
    group.iter().filter(|group| *group != "none")
}

/// Says, for each column that cannot be compared, why not.
fn reasons_not_to_compare(
    tables: [&Imported; 2],
    source: &DifferSource,
    named: &NamedColumns,
) -> HashMap<String, &'static str> {
    let [first, second]: [HashMap<&String, &Values>; 2] = tables
        .map(|imported| imported.table.columns.iter().map(|column| (&column.name, &column.values)).collect());
    let is_named: HashSet<_> = named.groups.iter().chain(&named.others).collect();
    let reason = |name: &String| match (first.get(name), second.get(name)) {
        (Some(a), Some(b)) if a.counts_rows() && b.counts_rows() && !is_named.contains(name) => {
            Some("only numbers the rows")
        }
        (Some(_), Some(_)) => None,
        _ if source.drop.contains(name) => None,
        _ => Some("is not in the other table"),
    };
    first.keys().chain(second.keys()).filter_map(|&name| Some((name.clone(), reason(name)?))).collect()
}
