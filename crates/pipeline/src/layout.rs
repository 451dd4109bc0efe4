//! Which files of a collection's folder hold its documents, its queries and its judgements.

use std::path::{Path, PathBuf};

use crate::CollectionSource;
use error::{Error, Result};

/// The files of a folder in BEIR or TREC layout, each list in order of name.
#[derive(Debug, Default)]
pub struct CollectionFiles {
    pub documents: Vec<PathBuf>,
    pub queries: Vec<PathBuf>,
    pub judgements: Vec<PathBuf>,
}

impl CollectionSource {
    /// None for a collection that has no folder.
    pub fn layout(&self) -> Result<Option<CollectionFiles>> {
        self.path
            .as_deref()
            .map(|folder| CollectionFiles::find(folder, self.judgements.as_deref()))
            .transpose()
    }

    /// Every file that gen reads.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let CollectionFiles { documents, queries, judgements } = self.layout()?.unwrap_or_default();
        let others = self.letor.iter().chain(&self.lemmas).cloned().collect();
        Ok([documents, queries, judgements, others].concat())
    }
}

impl CollectionFiles {
    /// A file or a folder is known by its name. Of BEIR's three sets of judgements, `test` is the usual one.
    fn find(folder: &Path, judgements: Option<&Path>) -> Result<Self> {
        let mut layout = Self::default();
        for path in entries(folder)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
            let part = if has(&["qrel"]) {
                &mut layout.judgements
            } else if has(&["quer", "qry", "topic"]) {
                &mut layout.queries
            } else if has(&["corpus", "doc", "collection", ".trec", ".sgml", ".xml"])
                && !has(&[".toml", ".md"])
            {
                &mut layout.documents
            } else {
                continue;
            };
            gather(path, part)?;
        }
        let test = layout.judgements.iter().find(|path| path.ends_with("test.tsv"));
        if let Some(chosen) = judgements.or(test.map(PathBuf::as_path)) {
            layout.judgements = vec![chosen.to_owned()];
        }
        let parts = [
            (&layout.documents, "documents, such as corpus.jsonl or docs.trec"),
            (&layout.queries, "queries, such as queries.jsonl or topics.txt"),
            (&layout.judgements, "judgements, such as qrels/test.tsv or qrels.txt"),
        ];
        match parts.iter().find(|(files, _)| files.is_empty()) {
            Some((_, part)) => Err(Error::input(format!(
                "{} has no file of {part}; name a folder in BEIR or TREC layout, or a table and its --target",
                folder.display()
            ))),
            None => Ok(layout),
        }
    }
}

/// Lists the files in a folder and its subfolders, in order of name.
///
/// Hidden files are left out, and so are markers such as Spark's `_SUCCESS`.
pub fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    gather(folder.to_owned(), &mut files)?;
    let is_marker = |name: &std::ffi::OsStr| {
        name.to_str().is_some_and(|name| name.starts_with('_') && !name.contains('='))
    };
    files.retain(|file| !file.strip_prefix(folder).is_ok_and(|relative| relative.iter().any(is_marker)));
    Ok(files)
}

fn gather(path: PathBuf, files: &mut Vec<PathBuf>) -> Result<()> {
    if path.is_dir() {
        return entries(&path)?.into_iter().try_for_each(|entry| gather(entry, files));
    }
    files.push(path);
    Ok(())
}

/// Without the hidden ones.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = std::fs::read_dir(folder).map_err(|cause| {
        Error::input(format!("cannot read the folder {}: {cause}; check the path", folder.display()))
    })?;
    let shown = listing.flatten().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut paths: Vec<_> = shown.map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}
