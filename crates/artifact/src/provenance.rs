//! The hashes of the inputs and settings that each stage's files come from.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use frame::{Table, Values};
use pipeline::Stage;
use rayon::prelude::*;
use serde::Serialize;

use crate::FORMAT_VERSION;
use crate::record::record;
use error::{Error, Result};
use pipeline::Pipeline;

record! {
    /// One file of a finished stage. The manifest of these is written last.
    Written in "provenance" {
        path: String,
        bytes: usize,
        /// Of the inputs and settings that the stage ran with.
        hash: String,
        /// Of the contents of the user's files alone.
        inputs: String,
    }
}

/// 128 bits of BLAKE3 over the value's JSON, in hexadecimal.
pub fn hash(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("settings serialise");
    blake3::hash(&json).to_hex()[..32].to_owned()
}

/// A hash of a table's names and the values.
pub fn table_hash(table: &Table) -> String {
    let bytes = |bytes: &[u8]| blake3::hash(bytes).to_string();
    let hashes = table.columns.iter().map(|column| match &column.values {
        Values::Number(values) | Values::Date(values) => {
            (&column.name, None, bytes(bytemuck::cast_slice(values)))
        }
        Values::Text { levels, codes } => (&column.name, Some(levels), bytes(bytemuck::cast_slice(codes))),
    });
    hash(&hashes.collect::<Vec<_>>())
}

/// What the files of each stage depend on.
pub(crate) struct Hashes {
    /// Of the contents of the user's files.
    pub inputs: String,
    stages: [String; Stage::ALL.len()],
}

impl Hashes {
    /// Each stage's hash covers the one before, and the stage's own view of the settings. So a new significance
    /// level leaves gen, featurize and train alone.
    pub fn new(pipeline: &Pipeline) -> Result<Self> {
        let collections =
            pipeline.collection.iter().map(|source| source.files()).collect::<Result<Vec<_>>>()?;
        let files =
            pipeline.inputs().into_iter().chain(collections.iter().flatten().map(|path| path.as_path()));
        let inputs = hash(&files.map(content_hash).collect::<Result<Vec<_>>>()?);
        let mut previous = hash(&(FORMAT_VERSION, env!("CARGO_PKG_VERSION"), pipeline.seed, &inputs));
        let mut views = pipeline.views_as_json();
        // Outside predictions are made on featurize's folds, and train is the first to read them.
        let outside = pipeline.train.predictions.iter().map(|path| content_hash(path));
        views[Stage::Train as usize]["outside"] = outside.collect::<Result<Vec<_>>>()?.into();
        let stages = views.map(|settings| {
            previous = hash(&(&previous, settings));
            previous.clone()
        });
        Ok(Self { inputs, stages })
    }

    pub fn of(&self, stage: Stage) -> &str {
        &self.stages[stage as usize]
    }
}

/// Hashes a file, or the files of a table that is a folder. Their names count, as they hold values.
fn content_hash(path: &Path) -> Result<String> {
    if path.is_dir() {
        let part = |file: &PathBuf| {
            Ok((file.strip_prefix(path).unwrap_or(file).to_string_lossy().into_owned(), content_hash(file)?))
        };
        return Ok(hash(&pipeline::files_below(path)?.iter().map(part).collect::<Result<Vec<_>>>()?));
    }
    checksum(path)
        .map_err(|cause| Error::input(format!("cannot read {}: {cause}; check the path", path.display())))
}

/// 128 bits of BLAKE3 over a file's bytes, in hexadecimal.
///
/// A large file is hashed in segments, side by side, and its checksum is that of their hashes.
pub(crate) fn checksum(path: &Path) -> io::Result<String> {
    const SEGMENT_BYTES: u64 = 1 << 24;
    let hash_segment = |index: u64| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(index * SEGMENT_BYTES))?;
        Ok(blake3::Hasher::new().update_reader(file.take(SEGMENT_BYTES))?.finalize())
    };
    let segments = path.metadata()?.len().div_ceil(SEGMENT_BYTES).max(1);
    let hashes: Vec<_> = (0..segments).into_par_iter().map(hash_segment).collect::<io::Result<_>>()?;
    let hash = match hashes[..] {
        [only] => only,
        _ => blake3::hash(&hashes.iter().flat_map(|hash| *hash.as_bytes()).collect::<Vec<_>>()),
    };
    Ok(hash.to_hex()[..32].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_byte_in_any_segment_changes_the_checksum() {
        let (file, mut bytes) = (tempfile::NamedTempFile::new().unwrap(), vec![0; (1 << 24) + 2]);
        let mut checksums = std::collections::HashSet::new();
        for offset in [0, (1 << 24) - 1, 1 << 24, (1 << 24) + 1] {
            bytes[offset] = 1;
            std::fs::write(&file, &bytes).unwrap();
            assert!(checksums.insert(checksum(file.path()).unwrap()));
        }
    }
}
