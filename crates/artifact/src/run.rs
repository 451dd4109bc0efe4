//! A run folder: opening it, reading its finished stages, and running a stage unless it is up to date.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;

use seed::Seed;

use crate::ledger::{self, Ledger};
use crate::output::SCRATCH;
use crate::parquet_file::{self, Text};
use crate::provenance::{Written, stage_hashes};
use crate::{Output, Progress, Record, Shard};
use error::{Error, Result};
use frame::Table;
use pipeline::{Pipeline, Stage};

/// The pipeline as it was last run, with flags applied and paths made absolute.
const RESOLVED: &str = "provenance/pipeline.toml";

/// How to go about a run. None of these changes a result.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub force: bool,
    pub quiet: bool,
    /// Bytes that caches and buffers may take in all.
    pub memory: usize,
    /// Set when this process is one of several that train at once.
    pub shard: Option<Shard>,
}

pub struct Run {
    pub pipeline: Pipeline,
    pub options: Options,
    folder: PathBuf,
    pub(crate) ledger: Ledger,
    /// Each stage's hash. A run that is only read has none, and takes its stages as they are.
    hashes: Option<Vec<String>>,
    /// The manifests of the stages that were found finished.
    manifests: Mutex<[Option<Vec<Written>>; Stage::ALL.len()]>,
    _lock: Option<File>,
}

impl Run {
    /// Opens or makes the folder in which `pipeline` runs, once no other process is at work there.
    pub fn create(folder: &Path, pipeline: Pipeline, options: Options) -> Result<Self> {
        let hashes = stage_hashes(&pipeline)?;
        let scratch = folder.join(SCRATCH);
        fs::create_dir_all(&scratch).map_err(|cause| {
            Error::input(format!(
                "cannot make {}: {cause}; choose another folder with --out",
                folder.display()
            ))
        })?;
        let lock = lock(folder, options)?;
        if options.shard.is_none() {
            let partials = fs::read_dir(&scratch).map_err(|cause| Error::write(&scratch, cause))?;
            partials.flatten().try_for_each(|entry| ledger::remove(&entry.path()))?;
        }
        let (ledger, manifests) = (Ledger::open(folder)?, Mutex::default());
        Ok(Self {
            pipeline,
            options,
            folder: folder.into(),
            ledger,
            hashes: Some(hashes),
            manifests,
            _lock: Some(lock),
        })
    }

    /// Opens a run to read it. The tables that it came from need not exist any more.
    pub fn open(folder: &Path, options: Options) -> Result<Self> {
        let resolved = folder.join(RESOLVED);
        if !resolved.is_file() {
            let folder = folder.display();
            return Err(Error::input(format!(
                "{folder} is not a run folder; name one that `bakeoff compare` or `bakeoff run` wrote"
            )));
        }
        let (pipeline, ledger) = (Pipeline::load(&resolved)?, Ledger::open(folder)?);
        Ok(Self {
            pipeline,
            options,
            folder: folder.into(),
            ledger,
            hashes: None,
            manifests: Mutex::default(),
            _lock: None,
        })
    }

    /// Runs a stage unless its files are up to date. The earlier stages must be.
    pub fn execute(&self, stage: Stage, work: impl FnOnce(&Run, &Output) -> Result<()>) -> Result<()> {
        let hashes = self.hashes.as_ref().expect("only a created run executes");
        let (earlier, later) = Stage::ALL.split_at(stage as usize);
        if stage > Stage::Train && self.manifest(Stage::Train).is_err() {
            self.join_shards(&hashes[Stage::Train as usize])?;
        }
        earlier.iter().try_for_each(|&stage| self.manifest(stage).map(drop))?;
        if !self.options.force && self.manifest(stage).is_ok() {
            self.say(format_args!("{stage}: up to date"));
            return Ok(());
        }
        let start = Instant::now();
        let hash = &hashes[stage as usize];
        let output = Output::new(self, stage, hash);
        if let Some(shard) = self.options.shard {
            work(self, &output)?;
            output.write_manifest(&shard.manifest(hash))?;
            self.say(format_args!("{stage}: shard {shard} done in {:.2} s", start.elapsed().as_secs_f64()));
            return Ok(());
        }
        for &stage in later.iter().rev() {
            ledger::remove(&self.path(&stage.manifest()))?;
            self.remember(stage, None);
        }
        self.write_text(RESOLVED, &self.pipeline.to_toml()?)?;
        work(self, &output)?;
        self.remember(stage, Some(output.finish()?));
        if stage == Stage::Train {
            self.forget_shards()?;
        }
        self.say(format_args!("{stage}: done in {:.2} s", start.elapsed().as_secs_f64()));
        Ok(())
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.join(path)
    }

    pub fn seed(&self) -> Seed {
        Seed::new(self.pipeline.seed)
    }

    /// Tells the user something, on standard error.
    pub fn say(&self, message: impl std::fmt::Display) {
        crate::progress::say(self.options.quiet, message);
    }

    /// A progress bar over `total` units of work.
    pub fn progress(&self, label: &str, total: u64) -> Progress {
        Progress::new(label, total, self.options.quiet)
    }

    /// All records of a type, from its file or its folder of parts. None if the stage wrote none.
    pub fn read<R: Record>(&self) -> Result<Vec<R>> {
        let parts =
            self.files(R::PATH)?.iter().map(|path| self.read_from(path)).collect::<Result<Vec<_>>>()?;
        Ok(parts.into_iter().flatten().collect())
    }

    pub fn read_from<R: Record>(&self, path: &str) -> Result<Vec<R>> {
        read_records(&self.path(path))
    }

    pub fn read_table(&self, path: &str) -> Result<Table> {
        self.read_columns(path, |_| true)
    }

    pub fn read_columns(&self, path: &str, wanted: impl Fn(&str) -> bool) -> Result<Table> {
        let path = self.path(path);
        crate::arrays::from_batch(&parquet_file::read(&path, Text::Coded, wanted)?)
            .map_err(|cause| Error::damaged(&path, cause))
    }

    /// The files of a finished stage at or below `path`, which starts with the stage's name.
    pub fn files(&self, path: &str) -> Result<Vec<String>> {
        let stage = Stage::ALL.into_iter().find(|stage| Path::new(path).starts_with(stage.name()));
        let manifest = self.manifest(stage.expect("the path lies in a stage's folder"))?;
        Ok(manifest
            .into_iter()
            .map(|file| file.path)
            .filter(|file| Path::new(file).starts_with(path))
            .collect())
    }

    /// A stage's files, if it finished with today's inputs and settings and they are all still there.
    fn manifest(&self, stage: Stage) -> Result<Vec<Written>> {
        if let Some(manifest) = &self.manifests.lock().expect("no panic holds the manifests")[stage as usize]
        {
            return Ok(manifest.clone());
        }
        let refuse = |why: &str| {
            let folder = self.folder.display();
            Error::input(format!(
                "stage {stage} in {folder} {why}; run `bakeoff {stage}` or `bakeoff run` on the pipeline first"
            ))
        };
        if !self.path(&stage.manifest()).is_file() {
            return Err(refuse("has not finished"));
        }
        let manifest: Vec<Written> = self.read_from(&stage.manifest())?;
        for file in &manifest {
            if self.hashes.as_ref().is_some_and(|hashes| hashes[stage as usize] != file.hash) {
                return Err(refuse("is out of date"));
            }
            if !fs::metadata(self.path(&file.path)).is_ok_and(|found| found.len() == file.bytes as u64) {
                return Err(refuse(&format!("has a missing or damaged file, {}", file.path)));
            }
        }
        self.remember(stage, Some(manifest.clone()));
        Ok(manifest)
    }

    fn remember(&self, stage: Stage, manifest: Option<Vec<Written>>) {
        self.manifests.lock().expect("no panic holds the manifests")[stage as usize] = manifest;
    }
}

/// The records of one file, in a run folder or out of it.
pub fn read_records<R: Record>(path: &Path) -> Result<Vec<R>> {
    R::from_batch(&parquet_file::read(path, Text::Plain, |_| true)?)
        .map_err(|cause| Error::damaged(path, cause))
}

/// Shards share the folder; any other process has it alone. The system frees the lock of a killed one.
fn lock(folder: &Path, options: Options) -> Result<File> {
    let path = folder.join("provenance/lock");
    let failed = |cause| Error::write(&path, cause);
    let file = File::options().create(true).read(true).append(true).open(&path).map_err(failed)?;
    let is_shard = options.shard.is_some();
    match if is_shard { file.try_lock_shared() } else { file.try_lock() } {
        Ok(()) => {}
        Err(TryLockError::Error(cause)) => return Err(failed(cause)),
        Err(TryLockError::WouldBlock) => {
            crate::progress::say(
                options.quiet,
                format_args!("waiting for another bakeoff to finish in {}", folder.display()),
            );
            if is_shard { file.lock_shared() } else { file.lock() }.map_err(failed)?;
        }
    }
    Ok(file)
}
