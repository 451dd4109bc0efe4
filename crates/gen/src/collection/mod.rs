//! Collections: imported from a BEIR or TREC folder or a LETOR file, or simulated.

mod files;
mod letor;
mod synthetic;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use artifact::Output;
use artifact::records::{Document, Judgement, Query, ReadingNote, table_path};
use error::{Error, Result};
use pipeline::{CollectionFiles, CollectionSource};

use self::files::{FileReader, Numbered, Records};
use self::letor::Letor;
use crate::Run;

/// Parquet's readers take at most 2³¹ bytes of text in a column.
const MAX_BYTES: u64 = 2_000_000_000;

#[derive(Default)]
struct Collection {
    documents: Vec<Document>,
    queries: Vec<Query>,
    judgements: Vec<Judgement>,
}

/// Writes every collection, and returns the choices made in reading them.
pub(crate) fn run(run: &Run, output: &Output) -> Result<Vec<ReadingNote>> {
    let mut records = Vec::new();
    for source in &run.settings.collection {
        let name = source.name();
        let mut reader = FileReader { encoding: source.encoding.as_deref(), notes: Vec::new() };
        let collection = make(run, output, source, &mut reader)?;
        output.write_of(&name, &collection.documents)?;
        output.write_of(&name, &collection.queries)?;
        output.write_of(&name, &collection.judgements)?;
        if let Some(path) = &source.lemmas {
            output.write_of(&name, &reader.read(path, files::lemmas)?)?;
        }
        for message in reader.notes {
            run.note(format_args!("{name}: {message}"));
            records.push(ReadingNote { table: name.clone(), column: None, message });
        }
    }
    Ok(records)
}

fn make(
    run: &Run,
    output: &Output,
    source: &CollectionSource,
    reader: &mut FileReader,
) -> Result<Collection> {
    if let Some(files) = source.layout()? {
        import(&files, reader)
    } else if let Some(path) = &source.letor {
        let Letor { queries, judgements, features } = letor::read(path, reader)?;
        output.write_table(&table_path(&source.name()), &features)?;
        Ok(Collection { queries, judgements, ..Collection::default() })
    } else {
        let seed = run.seed().child("collection").child(&source.name());
        Ok(synthetic::simulate(source.synthetic.unwrap_or_default(), seed))
    }
}

fn import(paths: &CollectionFiles, reader: &mut FileReader) -> Result<Collection> {
    check_size(paths.documents.iter().filter_map(|path| Some(path.metadata().ok()?.len())).sum())?;
    let names: Vec<_> = paths.judgements.iter().map(|path| path.display().to_string()).collect();
    reader.notes.push(format!("read the judgements from {}", names.join(", ")));

    let documents = read_distinct(reader, &paths.documents, files::documents, "document", |one| {
        format!("`{}`", one.document)
    })?;
    // Compressed files are larger once they are read.
    check_size(documents.iter().map(|document| document.text.len() as u64).sum())?;
    let queries =
        read_distinct(reader, &paths.queries, files::queries, "query", |one| format!("`{}`", one.query))?;
    let pair = |one: &Judgement| format!("`{}` for query `{}`", one.document, one.query);
    let judgements = read_distinct(reader, &paths.judgements, files::judgements, "judgement", pair)?;
    let mut collection = Collection { documents, queries, judgements };
    drop_leading_zeros(&mut collection);
    Ok(collection)
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes > MAX_BYTES {
        return Err(Error::input(format!(
            "the documents take {bytes} bytes, and the limit is {MAX_BYTES}; use a part of the collection"
        )));
    }
    Ok(())
}

/// Renames queries to match their judgements. TREC's early topics are numbered 051, and their judgements 51.
fn drop_leading_zeros(Collection { queries, judgements, .. }: &mut Collection) {
    let judged: HashSet<_> = judgements.iter().map(|one| one.query.as_str()).collect();
    let mut taken: HashSet<_> = queries.iter().map(|query| query.query.clone()).collect();
    for Query { query, .. } in queries {
        let short = query.trim_start_matches('0').to_owned();
        if !judged.contains(query.as_str()) && judged.contains(short.as_str()) && taken.insert(short.clone())
        {
            *query = short;
        }
    }
}

/// Where a record was first seen.
#[derive(Clone, Copy)]
struct FirstSeen<'a> {
    /// Among the records that are kept.
    index: usize,
    path: &'a PathBuf,
    line: usize,
}

/// Reads the records of some files. An exact repeat is left out and counted.
///
/// An `id` that stands for two different records is refused, as nothing says which is meant.
fn read_distinct<R: PartialEq>(
    reader: &mut FileReader,
    paths: &[PathBuf],
    parse: fn(&str) -> Records<R>,
    noun: &str,
    id: impl Fn(&R) -> String,
) -> Result<Vec<R>> {
    let (mut records, mut first_seen, mut repeats) = (Vec::new(), HashMap::new(), 0);
    for path in paths {
        for Numbered { line, record } in reader.read(path, parse)? {
            let first =
                *first_seen.entry(id(&record)).or_insert(FirstSeen { index: records.len(), path, line });
            match records.get(first.index) {
                None => records.push(record),
                Some(earlier) if *earlier == record => repeats += 1,
                Some(_) => {
                    return Err(Error::input(format!(
                        "{}: line {line}: the {noun} {} is a duplicate, and differs from the one on line {} of {}; \
                         rename or remove one",
                        path.display(),
                        id(&record),
                        first.line,
                        first.path.display()
                    )));
                }
            }
        }
    }
    if records.is_empty() {
        return Err(Error::input(format!("{}: it holds no {noun}; check the file", paths[0].display())));
    }
    if repeats > 0 {
        reader.notes.push(format!("left out exact duplicates of a {noun}: {repeats}"));
    }
    Ok(records)
}
