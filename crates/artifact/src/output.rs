//! Writing a stage's files: each one whole or not at all, and stamped with where it came from.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

use arrow_array::RecordBatch;

use crate::provenance::Written;
use crate::{Record, Run, arrays, parquet_file};
use error::{Error, Result};
use frame::Table;
use pipeline::Stage;

/// Where a run's files wait until they are whole.
pub(crate) const SCRATCH: &str = "provenance/partial";

/// The writer of one stage. Paths are relative to the run folder. It can be shared between threads.
pub struct Output<'a> {
    run: &'a Run,
    stage: Stage,
    hash: String,
    files: Mutex<BTreeSet<String>>,
}

impl<'a> Output<'a> {
    pub(crate) fn new(run: &'a Run, stage: Stage, hash: &str) -> Self {
        Self { run, stage, hash: hash.into(), files: Mutex::default() }
    }

    /// Writes records to the file that their type names.
    pub fn write<R: Record>(&self, rows: &[R]) -> Result<()> {
        self.write_to(R::PATH, rows)
    }

    pub fn write_to<R: Record>(&self, path: &str, rows: &[R]) -> Result<()> {
        self.write_batches(path, [R::to_batch(rows)])
    }

    pub fn write_table(&self, path: &str, table: &Table) -> Result<()> {
        self.write_batches(path, [arrays::to_batch(table)])
    }

    /// Streams at least one batch to a file, so that only one is in memory at a time.
    pub fn write_batches(&self, path: &str, batches: impl IntoIterator<Item = RecordBatch>) -> Result<()> {
        self.run.write_file(path, |file| Ok(parquet_file::write(file, batches, &self.provenance())?))?;
        self.keep(path);
        Ok(())
    }

    pub fn write_text(&self, path: &str, text: &str) -> Result<()> {
        self.run.write_text(path, text)?;
        self.keep(path);
        Ok(())
    }

    /// The files in a folder that earlier attempts at this stage wrote, whether or not they finished.
    pub fn earlier(&self, folder: &str) -> Vec<String> {
        self.run.ledger.files(folder)
    }

    /// Counts a file among the stage's results. Earlier files that are not kept get deleted.
    pub fn keep(&self, path: &str) {
        self.files.lock().expect("no panic holds the list").insert(path.to_owned());
    }

    fn provenance(&self) -> [(&'static str, String); 3] {
        [
            ("bakeoff.stage", self.stage.to_string()),
            ("bakeoff.seed", self.run.pipeline.seed.to_string()),
            ("bakeoff.hash", self.hash.clone()),
        ]
    }

    /// Clears away stale files, then writes the manifest that marks the stage as finished.
    pub(crate) fn finish(self) -> Result<Vec<Written>> {
        let files = self.files.lock().expect("no panic holds the list").clone();
        self.run.ledger.sweep(self.stage.name(), |path| files.contains(path))?;
        self.write_manifest(&self.stage.manifest())
    }

    pub(crate) fn write_manifest(&self, path: &str) -> Result<Vec<Written>> {
        let files = self.files.lock().expect("no panic holds the list").clone();
        let describe = |path: String| {
            let file = self.run.path(&path);
            let bytes = fs::metadata(&file).map_err(|cause| Error::write(&file, cause))?.len() as usize;
            Ok(Written { path, bytes, hash: self.hash.clone() })
        };
        let manifest = files.into_iter().map(describe).collect::<Result<Vec<_>>>()?;
        self.write_to(path, &manifest)?;
        Ok(manifest)
    }
}

/// Writes a Parquet file of at least one table, each a row group, outside any run. The tables must
/// agree on types, so only the columns that `integers` marks are stored as integers.
pub fn write_parquet(
    file: &mut File,
    tables: impl IntoIterator<Item = Table>,
    integers: &[bool],
) -> io::Result<()> {
    let to_batch = |table: Table| arrays::to_batch_with(&table, |column| integers.get(column) == Some(&true));
    Ok(parquet_file::write(file, tables.into_iter().map(to_batch), &[])?)
}

impl Run {
    /// Writes a file that belongs to no stage, such as the pipeline.
    pub(crate) fn write_text(&self, path: &str, text: &str) -> Result<()> {
        self.write_file(path, |file| file.write_all(text.as_bytes()))
    }

    fn write_file(&self, path: &str, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        self.ledger.claim(path)?;
        write_through(&self.path(SCRATCH), &self.path(path), write)
    }
}

/// Writes a file whole or not at all.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    write_through(folder_of(path), path, write)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn write_through(scratch: &Path, path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        fs::create_dir_all(folder_of(path))?;
        // Made by hand, the file gets the user's usual permissions, not a temporary file's private ones.
        let mut partial = tempfile::Builder::new().make_in(scratch, |path| File::create_new(path))?;
        write(partial.as_file_mut())?;
        partial.persist(path).map(drop).map_err(io::Error::from)
    };
    attempt().map_err(|cause| Error::write(path, cause))
}
