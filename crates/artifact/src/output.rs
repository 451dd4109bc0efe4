//! Writing a stage's files: each one whole or not at all, and stamped with where it came from.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::ops::Bound;
use std::sync::Mutex;

use arrow_array::RecordBatch;
use error::{Error, Result};
use frame::Table;
use pipeline::Stage;

use crate::provenance::{Hashes, Written};
use crate::{Folder, Record, arrays, parquet_file};

/// The writer of one stage. Paths are relative to the run folder. It can be shared between threads.
pub struct Output<'a> {
    folder: &'a Folder,
    stage: Stage,
    hashes: &'a Hashes,
    files: Mutex<BTreeSet<String>>,
}

impl<'a> Output<'a> {
    pub(crate) fn new(folder: &'a Folder, stage: Stage) -> Self {
        let hashes = folder.hashes.as_ref().expect("only a created run writes");
        Self { folder, stage, hashes, files: Mutex::default() }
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
        self.folder.ledger.write(path, |file| Ok(parquet_file::write(file, batches, &self.provenance())?))?;
        self.keep(path);
        Ok(())
    }

    pub fn write_text(&self, path: &str, text: &str) -> Result<()> {
        self.folder.ledger.write(path, |file| file.write_all(text.as_bytes()))?;
        self.keep(path);
        Ok(())
    }

    /// The files in a folder that earlier attempts at this stage wrote, whether or not they finished.
    pub fn earlier(&self, folder: &str) -> Vec<String> {
        self.folder.ledger.files(folder)
    }

    /// The files at or below a path that count among the stage's results so far.
    pub fn kept(&self, folder: &str) -> Vec<String> {
        let files = self.files.lock().expect("no panic holds the list");
        let from_there = files.range::<str, _>((Bound::Included(folder), Bound::Unbounded));
        crate::ledger::at_or_below(folder, from_there).cloned().collect()
    }

    /// Counts a file among the stage's results. Earlier files that are not kept get deleted.
    pub fn keep(&self, path: &str) {
        self.files.lock().expect("no panic holds the list").insert(path.to_owned());
    }

    fn provenance(&self) -> [(&'static str, String); 3] {
        [
            ("bakeoff.stage", self.stage.to_string()),
            ("bakeoff.seed", self.folder.seed.to_string()),
            ("bakeoff.hash", self.hashes.of(self.stage).into()),
        ]
    }

    /// Clears away stale files, then writes the manifest that marks the stage as finished.
    pub(crate) fn finish(self) -> Result<BTreeSet<String>> {
        let files = self.files();
        self.folder.ledger.remove(self.stage.name(), |path| files.contains(path))?;
        self.write_manifest(&self.stage.manifest())?;
        Ok(files)
    }

    pub(crate) fn write_manifest(&self, path: &str) -> Result<()> {
        let describe = |path: String| {
            let file = self.folder.path(&path);
            let bytes = fs::metadata(&file).map_err(|cause| Error::write(&file, cause))?.len() as usize;
            Ok(Written {
                path,
                bytes,
                hash: self.hashes.of(self.stage).into(),
                inputs: self.hashes.inputs.clone(),
            })
        };
        self.write_to(path, &self.files().into_iter().map(describe).collect::<Result<Vec<_>>>()?)
    }

    fn files(&self) -> BTreeSet<String> {
        self.files.lock().expect("no panic holds the list").clone()
    }
}
