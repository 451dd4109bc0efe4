//! Importing the user's tables.

use std::path::Path;

use artifact::Output;
use artifact::records::{self, ImportedColumn, NotationJson, ReadingNote};
use error::{Error, Result, suggestion};
use frame::sequences::SequenceLayout;
use pipeline::{TableSource, TaskPlan};
use table::{Imported, NamedColumns, Note};

use crate::{Run, differ, sequences};

/// What reading the tables showed, apart from their values.
#[derive(Default)]
struct Records {
    columns: Vec<ImportedColumn>,
    notes: Vec<ReadingNote>,
}

/// Writes each file that the pipeline names as a table, and returns the choices made in reading them.
pub fn run(run: &Run, output: &Output) -> Result<Vec<ReadingNote>> {
    let mut records = Records::default();
    for source in &run.settings.table {
        for (name, imported) in read(output, source)? {
            records.keep(run, output, &name, imported)?;
        }
    }
    for source in &run.settings.differ {
        for (name, imported) in source.table_names().into_iter().zip(differ::read(source)?) {
            records.keep(run, output, &name, imported)?;
        }
    }
    output.write(&records.columns)?;
    Ok(records.notes)
}

impl Records {
    /// Writes a table, tells the user its notes, and adds its records.
    fn keep(&mut self, run: &Run, output: &Output, name: &str, imported: Imported) -> Result<()> {
        let Imported { table, origins, notes } = imported;
        table::summarise(&notes).iter().for_each(|line| run.note(format_args!("{name}: {line}")));
        for Note { column, message, .. } in notes {
            self.notes.push(ReadingNote { table: name.into(), column, message });
        }
        self.columns.extend(origins.into_iter().map(|origin| ImportedColumn {
            table: name.into(),
            column: origin.name,
            kind: origin.kind,
            excluded_as: origin.excluded_as.map(String::from),
            notation: NotationJson(origin.notation),
        }));
        output.write_table(&records::table_path(name), &table)
    }
}

/// Reads a source's table and any test table, each after its name. Sequences become one row each.
fn read(output: &Output, source: &TableSource) -> Result<Vec<(String, Imported)>> {
    let named = named_columns(source);
    let training = table::read_named(&source.path, &source.read, &named)?;
    require_target(&training, &source.target, &source.path)?;
    let find_layout = |columns| SequenceLayout::find(&training.table, columns, &source.target, &source.drop);
    let layout = source.sequence.as_ref().map(find_layout).transpose();
    let layout = layout.map_err(|error| error.within(source.path.display()))?;

    let mut tables = Vec::new();
    if let Some(path) = &source.test {
        let test = table::read_like(path, &training.to_known(&source.read, &named))?;
        require_target(&test, &source.target, path)?;
        tables.push((source.test_name(), test));
    }
    tables.insert(0, (source.name(), training));
    if let Some(layout) = &layout {
        for ((name, imported), path) in tables.iter_mut().zip([&source.path].into_iter().chain(&source.test))
        {
            imported.table = sequences::collapse(output, name, layout, &imported.table)
                .map_err(|error| error.within(path.display()))?;
        }
    }
    Ok(tables)
}

/// Lists the columns that a source names.
fn named_columns(source: &TableSource) -> NamedColumns {
    let sequence = source.sequence.iter();
    let transformed = source.transform.iter().flat_map(frame::transform::reads);
    let time = source.time.iter().filter(|time| *time != TaskPlan::NONE);
    let others = source.drop.iter().chain(&source.keep).chain(transformed).chain(time).chain(&source.fold);
    NamedColumns {
        target: Some(source.target.clone()),
        groups: differ::group_column(&source.group)
            .chain(sequence.clone().map(|columns| &columns.id))
            .cloned()
            .collect(),
        others: others.chain(sequence.map(|columns| &columns.step)).cloned().collect(),
        ..NamedColumns::default()
    }
}

/// Refuses a table without the target. The notes go along, since a missed header or a wrong sheet is often why.
fn require_target(imported: &Imported, target: &str, path: &Path) -> Result<()> {
    if imported.table.column(target).is_some() {
        return Ok(());
    }
    let is_relevant = |note: &&Note| note.column.as_deref().is_none_or(|column| column == target);
    let notes: String =
        imported.notes.iter().filter(is_relevant).map(|note| format!("\nnote: {}", note.message)).collect();
    let hint = suggestion(target, imported.table.names());
    Err(Error::input(format!("{} has no column `{target}` to be the target; {hint}{notes}", path.display())))
}
