//! Reading the finished stages of a run folder.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use error::{Error, Result};
use frame::Table;
use pipeline::Stage;
use progress::{Event, Meter, Observer};
use rayon::prelude::*;
use seed::Seed;

use crate::ledger::{Ledger, at_or_below};
use crate::provenance::{Hashes, Written};
use crate::{Record, Shard, arrays, parquet_file, read_records};

/// How to go about a run. Only the deadline can change a result.
#[derive(Clone)]
pub struct Options {
    /// Run even the stages that are up to date.
    pub force: bool,
    /// Bytes that caches and buffers may take in all.
    pub memory: usize,
    /// Set when this process is one of several that train at once.
    pub shard: Option<Shard>,
    /// From when train starts no more work than a verdict needs.
    pub deadline: Option<Instant>,
    /// Receives notes and progress.
    pub observer: Arc<dyn Observer>,
}

impl Default for Options {
    fn default() -> Self {
        Self { force: false, memory: 1 << 30, shard: None, deadline: None, observer: Arc::new(|_: Event| {}) }
    }
}

/// The files of a finished stage.
type Manifest = Arc<BTreeSet<String>>;

/// The files of a run, and the means to tell the user about the work on them.
pub struct Folder {
    pub options: Options,
    root: PathBuf,
    pub(crate) seed: u64,
    pub(crate) ledger: Ledger,
    /// What each stage's files must have been made from. A run that is only read takes them as they are.
    pub(crate) hashes: Option<Hashes>,
    /// The manifests of the stages that were found finished.
    manifests: Mutex<[Option<Manifest>; Stage::ALL.len()]>,
}

impl Folder {
    pub(crate) fn new(root: &Path, seed: u64, options: Options) -> Result<Self> {
        let ledger = Ledger::open(root, options.shard.map(Shard::file_stem))?;
        Ok(Self { options, root: root.into(), seed, ledger, hashes: None, manifests: Mutex::default() })
    }

    /// The run folder itself.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where a file of the run lies.
    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    /// The root of every random choice of the run.
    pub fn seed(&self) -> Seed {
        Seed::new(self.seed)
    }

    /// Sends the observer a line for the user.
    pub fn note(&self, message: impl std::fmt::Display) {
        self.options.observer.notify(Event::Note(&message.to_string()));
    }

    /// Starts to report a stage's progress through `total` units of work.
    pub fn meter(&self, stage: Stage, total: f64) -> Meter<'_> {
        Meter::new(&*self.options.observer, stage.name(), total)
    }

    /// All records of a type, from its file or its folder of parts. None if the stage wrote none.
    pub fn read<R: Record>(&self) -> Result<Vec<R>> {
        let files = self.files(R::PATH)?;
        let parts = files.iter().map(|path| self.read_from(path)).collect::<Result<Vec<_>>>()?;
        Ok(parts.into_iter().flatten().collect())
    }

    /// The records of one file.
    pub fn read_from<R: Record>(&self, path: &str) -> Result<Vec<R>> {
        read_records(&self.intact_path(path)?)
    }

    /// A whole table of the run.
    pub fn read_table(&self, path: &str) -> Result<Table> {
        self.read_columns(path, |_| true)
    }

    /// The columns of a table whose names `wanted` accepts.
    pub fn read_columns(&self, path: &str, wanted: impl Fn(&str) -> bool) -> Result<Table> {
        let path = self.intact_path(path)?;
        let batch = parquet_file::read_columns(&path, wanted)?;
        arrays::from_batch(&batch).map_err(|cause| Error::damaged(&path, cause))
    }

    /// The files of a finished stage at or below `path`, which starts with the stage's name.
    pub fn files(&self, path: &str) -> Result<Vec<String>> {
        let stage = Stage::ALL.into_iter().find(|stage| Path::new(path).starts_with(stage.name()));
        let manifest = self.manifest(stage.expect("the path lies in a stage's folder"))?;
        let from_there = manifest.range::<str, _>((Bound::Included(path), Bound::Unbounded));
        Ok(at_or_below(path, from_there).cloned().collect())
    }

    /// Whether a stage has finished, with today's inputs and settings, and its files are as it left them.
    pub fn is_finished(&self, stage: Stage) -> bool {
        self.manifest(stage).is_ok()
    }

    /// Where a file lies, once it is known to match its checksum.
    pub fn intact_path(&self, path: &str) -> Result<PathBuf> {
        match self.ledger.is_intact(path) {
            true => Ok(self.path(path)),
            false => {
                Err(Error::damaged(&self.path(path), "it is missing, or has changed since it was written"))
            }
        }
    }

    /// A stage's files, or why they cannot be used.
    pub(crate) fn manifest(&self, stage: Stage) -> Result<Manifest> {
        if let Some(manifest) = &self.manifests.lock().expect("no panic holds the manifests")[stage as usize]
        {
            return Ok(Arc::clone(manifest));
        }
        let refuse = |why: &str| {
            let root = self.root.display();
            Error::input(format!(
                "stage {stage} in {root} {why}; run `bakeoff {stage}` or `bakeoff run` on the pipeline first"
            ))
        };
        if !self.path(&stage.manifest()).is_file() {
            return Err(refuse("has not finished"));
        }
        let files: Vec<Written> = self.read_from(&stage.manifest())?;
        if self.hashes.as_ref().is_some_and(|hashes| files.iter().any(|file| file.hash != hashes.of(stage))) {
            return Err(refuse("is out of date"));
        }
        if let Some(file) = files.par_iter().find_first(|file| !self.is_as_written(file)) {
            return Err(refuse(&format!("has a missing or damaged file, {}", file.path)));
        }
        let manifest = Arc::new(files.into_iter().map(|file| file.path).collect());
        self.remember(stage, Some(Arc::clone(&manifest)));
        Ok(manifest)
    }

    /// A run that is only read checks a file's checksum when it reads the file, since it needs few of them.
    fn is_as_written(&self, file: &Written) -> bool {
        let has_size =
            fs::metadata(self.path(&file.path)).is_ok_and(|found| found.len() == file.bytes as u64);
        has_size && (self.hashes.is_none() || self.ledger.is_intact(&file.path))
    }

    pub(crate) fn remember(&self, stage: Stage, manifest: Option<Manifest>) {
        self.manifests.lock().expect("no panic holds the manifests")[stage as usize] = manifest;
    }
}
