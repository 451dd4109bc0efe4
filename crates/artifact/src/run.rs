//! A pipeline in its run folder: running a stage unless it is up to date, and undoing a refused command.

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::Instant;

use error::{Error, Result};
use pipeline::{Pipeline, Stage, StageSettings};

use crate::provenance::{Hashes, Written};
use crate::{Folder, Options, Output, Part, file_name, ledger, lock};

/// The pipeline as it was last run, with flags applied and paths made absolute.
const RESOLVED: &str = "provenance/pipeline.toml";
/// Where the inputs that are no files of their own are kept.
const ATTACHMENTS: &str = "input";

/// A pipeline and its folder.
pub struct Run {
    pub pipeline: Pipeline,
    folder: Folder,
    _lock: Option<File>,
}

/// What a stage sees of a run: the files, and only those settings that its hash covers.
pub struct StageRun<'a, S> {
    pub settings: S,
    folder: &'a Folder,
}

/// An input that is no file of its own, such as a table in memory. A copy is kept in the run folder, so that the
/// run can be repeated and resumed like any other.
pub struct Attachment<'a> {
    /// The path that stands for it in the pipeline.
    pub placeholder: PathBuf,
    /// Writes the copy.
    pub write: WriteFile<'a>,
}

type WriteFile<'a> = Box<dyn FnOnce(&mut File) -> io::Result<()> + Send + 'a>;

impl Run {
    /// Opens or makes the folder in which `pipeline` runs, once no other process is at work there.
    pub fn create(
        root: &Path,
        pipeline: Pipeline,
        attachments: Vec<Attachment>,
        options: Options,
    ) -> Result<Self> {
        let lock = lock::acquire(root, &options)?;
        let mut run =
            Self { folder: Folder::new(root, pipeline.seed, options)?, pipeline, _lock: Some(lock) };
        if run.options.shard.is_none() {
            run.ledger.tidy()?;
        }
        match run.attach(attachments).and_then(|()| Hashes::new(&run.pipeline)) {
            Ok(hashes) => run.folder.hashes = Some(hashes),
            Err(error) => return run.undo().and(Err(error)),
        }
        Ok(run)
    }

    /// Opens a run to read it. The tables that it came from need not exist any more.
    pub fn open(root: &Path, options: Options) -> Result<Self> {
        let resolved = root.join(RESOLVED);
        if !resolved.is_file() {
            return Err(Error::input(format!(
                "{} is not a run folder; name one that `bakeoff compare` or `bakeoff run` wrote",
                root.display()
            )));
        }
        let pipeline = Pipeline::load(&resolved)?;
        Ok(Self { folder: Folder::new(root, pipeline.seed, options)?, pipeline, _lock: None })
    }

    /// The run as one stage sees it.
    pub fn view<S: StageSettings>(&self) -> StageRun<'_, S> {
        StageRun { settings: S::of(&self.pipeline), folder: &self.folder }
    }

    /// Runs a stage unless its files are up to date, and returns whether it ran. The earlier stages must be
    /// up to date.
    pub fn execute<S: StageSettings>(
        &self,
        work: impl FnOnce(&StageRun<S>, &Output) -> Result<()>,
    ) -> Result<bool> {
        let (stage, start) = (S::STAGE, Instant::now());
        let (earlier, this_and_later) = Stage::ALL.split_at(stage as usize);
        earlier.iter().try_for_each(|&stage| self.manifest(stage).map(drop))?;
        if !self.options.force && self.is_finished(stage) {
            self.note(format_args!("{stage}: up to date"));
            return Ok(false);
        }
        let output = Output::new(&self.folder, stage);
        if let Some(shard) = self.options.shard {
            work(&self.view(), &output)?;
            output.write_manifest(&self.shard_manifest(shard))?;
            self.note(format_args!("{stage}: shard {shard} done in {:.2} s", start.elapsed().as_secs_f64()));
            return Ok(true);
        }

        this_and_later.iter().rev().try_for_each(|&stage| self.reopen(stage))?;
        self.write_text(RESOLVED, &self.pipeline.to_toml()?)?;
        work(&self.view(), &output)?;
        self.remember(stage, Some(output.finish()?.into()));
        if stage == Stage::Train {
            self.forget_shards()?;
        }
        self.ledger.compact()?;
        self.note(format_args!("{stage}: done in {:.2} s", start.elapsed().as_secs_f64()));
        Ok(true)
    }

    /// Marks a stage as unfinished, so that it runs again and keeps what it can.
    pub fn reopen(&self, stage: Stage) -> Result<()> {
        self.ledger.remove(&stage.manifest(), |_| false)?;
        self.remember(stage, None);
        Ok(())
    }

    /// Whether the folder's last gen stage read files with the same contents as this pipeline's.
    pub fn has_same_inputs(&self) -> bool {
        let files: Vec<Written> = self.read_from(&Stage::Gen.manifest()).unwrap_or_default();
        files.first().zip(self.hashes.as_ref()).is_some_and(|(file, hashes)| file.inputs == hashes.inputs)
    }

    /// Leaves the folder as [`Self::create`] found it. Only finished fits stay, for the corrected command.
    pub fn undo(self) -> Result<()> {
        if self.options.shard.is_some() || self.ledger.undo(Part::is_part_file)? {
            return Ok(());
        }
        [ledger::PATH, lock::PATH]
            .into_iter()
            .try_for_each(|path| ledger::remove_if_present(&self.path(path)))?;
        for folder in self.path(ledger::SCRATCH).ancestors().take(3) {
            // A folder that holds anything of the user's stays.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }

    /// Writes a file that belongs to no stage, such as the pipeline.
    pub(crate) fn write_text(&self, path: &str, text: &str) -> Result<()> {
        if fs::read(self.path(path)).is_ok_and(|earlier| earlier == text.as_bytes()) {
            return Ok(());
        }
        self.ledger.write(path, |file| file.write_all(text.as_bytes()))
    }

    fn attach(&mut self, attachments: Vec<Attachment>) -> Result<()> {
        for Attachment { placeholder, write } in attachments {
            let stem = file_name(&placeholder.file_stem().unwrap_or_default().to_string_lossy());
            let extension = file_name(&placeholder.extension().unwrap_or("txt".as_ref()).to_string_lossy());
            let path = format!("{ATTACHMENTS}/{stem}.{extension}");
            self.ledger.write(&path, write)?;
            let copy =
                self.path(&path).canonicalize().map_err(|cause| Error::write(&self.path(&path), cause))?;
            self.pipeline
                .paths_mut()
                .filter(|path| **path == placeholder)
                .for_each(|path| path.clone_from(&copy));
        }
        Ok(())
    }
}

impl<'a, S> StageRun<'a, S> {
    /// The same files, with a part of the settings.
    pub fn narrow<T>(&self, settings: T) -> StageRun<'a, T> {
        StageRun { settings, folder: self.folder }
    }
}

impl Deref for Run {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.folder
    }
}

impl<S> Deref for StageRun<'_, S> {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        self.folder
    }
}
