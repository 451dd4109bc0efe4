//! Importing the user's tables.

use std::path::Path;

use crate::Run;
use artifact::records::{self, ReadingNote};
use artifact::{Output, Record};
use error::{Error, Result, suggestion};
use frame::Table;
use frame::sequences::Layout;
use pipeline::TableSource;
use table::{Note, Read};

/// A wide table can have a note for every column.
const MOST_SAID: usize = 30;

/// Writes each file that the pipeline names as a table, and returns the choices made in reading them.
pub fn run(run: &Run, output: &Output) -> Result<Vec<ReadingNote>> {
    let mut records = Vec::new();
    let mut keep = |name: String, read: &Read| {
        read.notes.iter().take(MOST_SAID).for_each(|note| run.note(format_args!("{name}: {}", note.message)));
        if read.notes.len() > MOST_SAID {
            run.note(format_args!("{name}: all {} notes are in {}", read.notes.len(), ReadingNote::PATH));
        }
        let record = |Note { column, message }| ReadingNote { table: name.clone(), column, message };
        records.extend(read.notes.iter().cloned().map(record));
        output.write_table(&records::table_path(&name), &read.table)
    };
    for source in &run.settings.table {
        let mut read = table::read(&source.path, &source.read)?;
        adopt_names(&mut read.table, typed_names(source));
        require_target(&read, &source.target, &source.path)?;
        let mut reads = Vec::new();
        if let Some(path) = &source.test {
            let test = table::read_like(path, &source.read, &read.table)?;
            require_target(&test, &source.target, path)?;
            reads.push((source.test_name(), path, test));
        }
        let in_file = |path: &Path, error| Error::input(format!("{}: {error}", path.display()));
        let layout = source
            .sequence
            .as_ref()
            .map(|columns| Layout::find(&read.table, columns, &source.target, &source.drop));
        let layout = layout.transpose().map_err(|error| in_file(&source.path, error))?;
        reads.insert(0, (source.name(), &source.path, read));
        for (name, path, mut read) in reads {
            if let Some(layout) = &layout {
                read.table = crate::sequences::collapse(output, &name, layout, &read.table)
                    .map_err(|error| if error.is_input() { in_file(path, error) } else { error })?;
            }
            keep(name, &read)?;
        }
    }
    for source in &run.settings.differ {
        let reads = crate::differ::read(source)?;
        source.table_names().into_iter().zip(&reads).try_for_each(|(name, read)| keep(name, read))?;
    }
    Ok(records)
}

/// The columns that a source names.
fn typed_names(source: &TableSource) -> impl Iterator<Item = &String> {
    let group = source.group.iter().filter(|group| *group != "none");
    let sequence = source.sequence.iter().flat_map(|columns| [&columns.id, &columns.step]);
    let transformed = source.transform.iter().flat_map(frame::transform::reads);
    source
        .drop
        .iter()
        .chain(&source.keep)
        .chain(group)
        .chain(sequence)
        .chain(transformed)
        .chain([&source.target])
}

/// A column that the pipeline names in another letter case takes that spelling, so later stages find it.
pub(crate) fn adopt_names<'a>(table: &mut Table, names: impl Iterator<Item = &'a String>) {
    for typed in names {
        if let Some(index) = frame::find_name(typed, table.names()) {
            table.columns[index].name.clone_from(typed);
        }
    }
}

/// The notes go into the refusal, since a header that was missed or a wrong sheet is often the cause.
fn require_target(read: &Read, target: &str, path: &Path) -> Result<()> {
    if read.table.column(target).is_some() {
        return Ok(());
    }
    let is_relevant = |note: &&Note| note.column.as_deref().is_none_or(|column| column == target);
    let notes: String =
        read.notes.iter().filter(is_relevant).map(|note| format!("\nnote: {}", note.message)).collect();
    let cure = suggestion(target, read.table.names());
    Err(Error::input(format!("{} has no column `{target}` to be the target; {cure}{notes}", path.display())))
}
