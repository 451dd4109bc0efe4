//! Reading, checking and writing a pipeline file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::{CollectionSource, Pipeline};
use error::{Error, Result, nearest};

impl Pipeline {
    /// Reads a pipeline file. Its paths become absolute, starting from the file's folder.
    pub fn load(path: &Path) -> Result<Self> {
        let refuse = |cause: String| Error::input(format!("{}: {cause}", path.display()));
        let text = std::fs::read_to_string(path)
            .map_err(|cause| refuse(format!("{cause}; name a pipeline file, in UTF-8")))?;
        let mut pipeline: Self = toml::from_str(&text).map_err(|cause| refuse(explain(&cause)))?;
        if pipeline.name.is_empty() {
            pipeline.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        pipeline.anchor(path.parent().unwrap_or(Path::new("")));
        pipeline.check().map_err(refuse)?;
        Ok(pipeline)
    }

    /// Makes every path absolute, so that the pipeline means the same from any folder.
    pub fn anchor(&mut self, folder: &Path) {
        for path in self.paths_mut() {
            let joined = folder.join(&*path);
            *path = joined.canonicalize().or_else(|_| std::path::absolute(&joined)).unwrap_or(joined);
        }
    }

    /// Every path of the pipeline.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.table
            .iter_mut()
            .flat_map(|table| {
                std::iter::once(&mut table.path).chain(&mut table.test).chain(&mut table.read.catalog)
            })
            .chain(
                self.differ
                    .iter_mut()
                    .flat_map(|differ| differ.paths.iter_mut().chain(&mut differ.read.catalog)),
            )
            .chain(self.collection.iter_mut().flat_map(CollectionSource::paths_mut))
            .chain(&mut self.published)
            .chain(&mut self.train.predictions)
    }

    /// Says which setting is out of range, and what it must be.
    pub fn check(&self) -> Result<(), String> {
        if i64::try_from(self.seed).is_err() {
            return Err(format!("seed is {}; it must be at most {}", self.seed, i64::MAX));
        }
        self.splits.check()?;
        self.evaluate.check()?;
        self.sources().try_for_each(|source| source.check())?;
        self.kind().check(self)?;
        self.tasks().iter().try_for_each(|task| self.splits.check_task(task))?;
        if self.sources().next().is_none() {
            return Err("the pipeline has no data; add a [[table]] with a path and a target".into());
        }
        // Some file systems ignore letter case, and every task has files of its own.
        let mut seen = HashSet::new();
        let mut names = self.tasks().into_iter().flat_map(|task| std::iter::once(task.name).chain(task.test));
        match names.find(|name| !seen.insert(name.to_lowercase())) {
            Some(name) => {
                Err(format!("two tasks are named `{name}`; rename a file, or give its [[table]] a `name`"))
            }
            None => Ok(()),
        }
    }

    pub fn to_toml(&self) -> Result<String> {
        toml::to_string(self)
            .map_err(|cause| Error::input(format!("the pipeline cannot be written as TOML: {cause}")))
    }
}

/// A TOML error, with the nearest right name where a key or a choice is unknown.
pub fn explain(error: &toml::de::Error) -> String {
    let text = error.to_string().trim_end().to_owned();
    // serde words these as: unknown field `typed`, expected one of `a`, `b`.
    let mut quoted = error.message().split('`').skip(1).step_by(2);
    let typed = quoted.next().filter(|_| error.message().starts_with("unknown "));
    match typed.and_then(|typed| nearest(typed, quoted).into_iter().next()) {
        Some(name) => format!("{text}\ndid you mean `{name}`?"),
        None => text,
    }
}
