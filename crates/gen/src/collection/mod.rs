//! Collections: imported from a BEIR or TREC folder or a LETOR file, or simulated.

mod files;
mod letor;
mod synthetic;
mod trec;

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};

use crate::Run;
use artifact::Output;
use artifact::records::{Document, Judgement, Query, ReadingNote, table_path};
use error::{Error, Result};
use pipeline::{CollectionSource, Layout};

/// Parquet's readers take at most 2³¹ bytes of text in a column.
const MOST_BYTES: u64 = 2_000_000_000;

#[derive(Default)]
struct Collection {
    documents: Vec<Document>,
    queries: Vec<Query>,
    judgements: Vec<Judgement>,
}

/// A file's records, each after the number of its first line. The error says what is wrong and where.
type Numbered<R> = Result<Vec<(usize, R)>, String>;

/// Writes every collection, and returns the choices made in reading them.
pub(crate) fn run(run: &Run, output: &Output) -> Result<Vec<ReadingNote>> {
    let mut records = Vec::new();
    for source in &run.settings.collection {
        let (name, mut notes) = (source.name(), Vec::new());
        let collection = make(run, output, source, &mut notes)?;
        output.write_of(&name, &collection.documents)?;
        output.write_of(&name, &collection.queries)?;
        output.write_of(&name, &collection.judgements)?;
        if let Some(path) = &source.lemmas {
            output.write_of(&name, &files::lemmas(path).map_err(in_file(path))?)?;
        }
        for message in notes {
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
    notes: &mut Vec<String>,
) -> Result<Collection> {
    if let Some(layout) = source.layout()? {
        import(&layout, notes)
    } else if let Some(path) = &source.letor {
        let (collection, features) = letor::read(path)?;
        output.write_table(&table_path(&source.name()), &features)?;
        Ok(collection)
    } else {
        let seed = run.seed().child("collection").child(&source.name());
        Ok(synthetic::simulate(source.synthetic.unwrap_or_default(), seed))
    }
}

fn import(layout: &Layout, notes: &mut Vec<String>) -> Result<Collection> {
    let bytes: u64 = layout.documents.iter().filter_map(|path| Some(path.metadata().ok()?.len())).sum();
    if bytes > MOST_BYTES {
        return Err(Error::input(format!(
            "the documents take {bytes} bytes, and the limit is {MOST_BYTES}; use a part of the collection"
        )));
    }
    let names: Vec<_> = layout.judgements.iter().map(|path| path.display().to_string()).collect();
    notes.push(format!("read the judgements from {}", names.join(", ")));
    let pair = |one: &Judgement| format!("`{}` for query `{}`", one.document, one.query);
    let mut collection = Collection {
        documents: distinct(
            &layout.documents,
            files::documents,
            "document",
            |one| format!("`{}`", one.document),
            notes,
        )?,
        queries: distinct(&layout.queries, files::queries, "query", |one| format!("`{}`", one.query), notes)?,
        judgements: distinct(&layout.judgements, files::judgements, "judgement", pair, notes)?,
    };
    drop_leading_zeros(&mut collection);
    Ok(collection)
}

/// TREC's early topics are numbered 051, and their judgements 51.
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

/// The records of some files. An exact repeat is left out and counted; an id that stands for two different
/// records is refused, as nothing says which is meant.
fn distinct<R: PartialEq>(
    paths: &[PathBuf],
    read: fn(&Path) -> Numbered<R>,
    noun: &str,
    id: impl Fn(&R) -> String,
    notes: &mut Vec<String>,
) -> Result<Vec<R>> {
    let (mut records, mut first, mut repeats) = (Vec::new(), HashMap::new(), 0);
    for path in paths {
        for (line, record) in read(path).map_err(in_file(path))? {
            match earlier(&mut first, id(&record), (records.len(), path, line)) {
                None => records.push(record),
                Some((place, ..)) if records[place] == record => repeats += 1,
                Some((_, other_path, other_line)) => {
                    return Err(in_file(path)(format!(
                        "line {line}: the {noun} {} is a duplicate, and differs from the one on line {other_line} \
                         of {}; rename or remove one",
                        id(&record),
                        other_path.display()
                    )));
                }
            }
        }
    }
    if records.is_empty() {
        return Err(in_file(&paths[0])(format!("it holds no {noun}; check the file")));
    }
    if repeats > 0 {
        notes.push(format!("left out exact duplicates of a {noun}: {repeats}"));
    }
    Ok(records)
}

/// Where a key was first seen. If that is here, it is remembered.
fn earlier<K: Eq + Hash, P: Copy>(first: &mut HashMap<K, P>, key: K, here: P) -> Option<P> {
    match first.entry(key) {
        Entry::Occupied(seen) => Some(*seen.get()),
        Entry::Vacant(unseen) => {
            unseen.insert(here);
            None
        }
    }
}

fn in_file(path: &Path) -> impl Fn(String) -> Error {
    move |cause| Error::input(format!("{}: {cause}", path.display()))
}
