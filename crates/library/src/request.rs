//! What to run, on which data, and where.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use artifact::{Attachment, Run};
use error::{Error, Result};
use frame::Table;
use pipeline::{CollectionSource, Pipeline, TableSource};

/// A table to read.
#[derive(Clone, Debug)]
pub enum Data {
    /// A file in any format that bakeoff reads.
    File(PathBuf),
    /// A table in memory. It is read as its Parquet file would be, and a run keeps that file.
    Memory {
        /// What messages call it. It also names the task.
        name: String,
        /// Its columns.
        table: Table,
    },
}

impl Data {
    /// A table in memory.
    pub fn from_table(name: &str, table: Table) -> Self {
        Self::Memory { name: name.into(), table }
    }
}

impl<P: AsRef<Path>> From<P> for Data {
    fn from(path: P) -> Self {
        Self::File(path.as_ref().into())
    }
}

/// A pipeline to run.
#[derive(Default)]
pub struct Request {
    /// The data and the settings. They decide every result.
    pub pipeline: Pipeline,
    /// The run folder. The default is `runs/<name>`.
    pub folder: Option<PathBuf>,
    /// Run even the stages that are up to date, and replace a finished run on another table.
    pub force: bool,
    /// After this long, train starts no more models, and the verdict is on those that finished. The same request
    /// then goes on from there.
    pub time_limit: Option<Duration>,
    pub(crate) attachments: Vec<Attachment<'static>>,
}

impl From<Pipeline> for Request {
    fn from(pipeline: Pipeline) -> Self {
        Self { pipeline, ..Self::default() }
    }
}

impl Request {
    /// Compares the default models on one table. Change [`Self::pipeline`] for anything else.
    pub fn table(data: impl Into<Data>, target: &str) -> Self {
        let mut request = Self::default();
        let path = request.path_of(data.into());
        request.pipeline.table.push(TableSource { path, target: target.into(), ..TableSource::default() });
        request
    }

    /// Reads a pipeline file. One that lies in a run folder runs in that folder.
    pub fn load(path: &Path) -> Result<Self> {
        let pipeline = Pipeline::load(path)?;
        crate::stages::check(&pipeline).map_err(|error| error.within(path.display()))?;
        Ok(Self { pipeline, folder: Run::folder_of(path), ..Self::default() })
    }

    /// The path by which the pipeline can name some data.
    pub fn path_of(&mut self, data: Data) -> PathBuf {
        match data {
            Data::File(path) => path,
            Data::Memory { name, table } => {
                let placeholder =
                    placeholder("(in memory)", format!("{}.parquet", artifact::file_name(&name)));
                let integers: Vec<_> = table.columns.iter().map(|column| column.values.is_whole()).collect();
                let write = Box::new(move |file: &mut _| artifact::write_parquet(file, [table], &integers));
                self.attachments.push(Attachment { placeholder: placeholder.clone(), write });
                placeholder
            }
        }
    }

    /// Adds a collection to rank: a folder in BEIR or TREC layout, or a LETOR file.
    pub fn add_collection(&mut self, path: &Path, settings: CollectionSource) -> Result<()> {
        let source = match path.is_dir() {
            true => CollectionSource { path: Some(path.into()), ..settings },
            false if !table::is_pipe(path) && is_letor(path)? => {
                CollectionSource { letor: Some(path.into()), ..settings }
            }
            false => {
                return Err(Error::input(format!(
                    "{}: name the column of labels with --target",
                    path.display()
                )));
            }
        };
        self.pipeline.collection.push(source);
        Ok(())
    }

    /// Has the run keep a copy of each input that lies in a temporary folder, so that it can be run again.
    pub fn keep_inputs_from(&mut self, temporary: &Path) {
        // A copy's file name may differ from the original's, and the task must not follow it.
        for source in self.pipeline.table.iter_mut().filter(|source| source.path.starts_with(temporary)) {
            source.name = Some(source.name());
        }
        let mut originals = BTreeMap::new();
        for path in self.pipeline.paths_mut().filter(|path| path.starts_with(temporary)) {
            let placeholder = placeholder("(in memory)", path.file_name().unwrap_or_default());
            originals.insert(placeholder.clone(), std::mem::replace(path, placeholder));
        }
        for (placeholder, original) in originals {
            let write =
                Box::new(move |file: &mut _| std::io::copy(&mut File::open(original)?, file).map(drop));
            self.attachments.push(Attachment { placeholder, write });
        }
    }

    /// Has the run keep a copy of each input that is a pipe, or `-`. A run reads its inputs more than once.
    pub(crate) fn attach_pipes(&mut self) {
        let mut placeholders = BTreeMap::new();
        for path in self.pipeline.paths_mut().filter(|path| table::is_pipe(path)) {
            let name = name_of_pipe(path, placeholders.len());
            let stand_in = placeholders.entry(path.clone()).or_insert(placeholder("(a pipe)", name));
            path.clone_from(stand_in);
        }
        for (pipe, placeholder) in placeholders {
            let write = Box::new(move |file: &mut _| std::io::copy(&mut table::open(&pipe)?, file).map(drop));
            self.attachments.push(Attachment { placeholder, write });
        }
    }
}

/// The path that stands for an attachment. It is absolute, on Windows too, so that anchoring leaves it as it is.
fn placeholder(origin: &str, name: impl AsRef<Path>) -> PathBuf {
    let path = Path::new("/").join(origin).join(name);
    std::path::absolute(&path).unwrap_or(path)
}

/// Chooses the name of a pipe's copy, and so of its task. A shell's `<(…)` has only a number, such as 63.
fn name_of_pipe(pipe: &Path, earlier_pipes: usize) -> String {
    let name = frame::names::file_stem(pipe);
    match (name.as_str(), name.parse::<u32>().is_ok(), earlier_pipes) {
        ("-", ..) => "stdin.txt".into(),
        (_, true, 0) => "pipe.txt".into(),
        (_, true, earlier) => format!("pipe-{}.txt", earlier + 1),
        (name, false, _) => format!("{name}.txt"),
    }
}

/// Whether one of the first lines has a query in second place.
fn is_letor(path: &Path) -> Result<bool> {
    let decoded = table::read_text(path, None)
        .map_err(|cause| Error::input(format!("cannot read {}: {cause}", path.display())))?;
    let has_query =
        |line: table::Line| line.text.split_whitespace().nth(1).is_some_and(|word| word.starts_with("qid:"));
    Ok(table::lines(&decoded.text).take(100).any(has_query))
}
