//! The stages, and the hash of the inputs and settings that each one's files come from.

use std::fs::File;
use std::path::Path;

use frame::{Table, Values};
use pipeline::Stage;
use serde::Serialize;

use crate::FORMAT_VERSION;
use crate::cell::record;
use error::{Error, Result};
use pipeline::Pipeline;

record! {
    /// One file of a finished stage. The manifest of these is written last.
    Written in "provenance" {
        path: String,
        bytes: usize,
        hash: String,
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

/// Each stage's hash, in order. Each covers the one before, and only the settings that the stage
/// reads: a new significance level leaves gen, featurize and train alone.
pub(crate) fn stage_hashes(pipeline: &Pipeline) -> Result<Vec<String>> {
    let collections = pipeline.collection.iter().map(|source| source.files()).collect::<Result<Vec<_>>>()?;
    let files = pipeline.inputs().into_iter().chain(collections.iter().flatten().map(|path| path.as_path()));
    let inputs = files.map(content_hash).collect::<Result<Vec<_>>>()?;
    let mut previous = hash(&(FORMAT_VERSION, env!("CARGO_PKG_VERSION"), pipeline.seed, inputs));
    let chain = Stage::ALL.map(|stage| {
        previous = hash(&(&previous, stage.name(), pipeline.settings_of(stage)));
        previous.clone()
    });
    Ok(chain.into())
}

pub(crate) fn content_hash(path: &Path) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    File::open(path)
        .and_then(|file| hasher.update_reader(file).map(drop))
        .map_err(|cause| Error::input(format!("cannot read {}: {cause}; check the path", path.display())))?;
    Ok(hasher.finalize().to_hex()[..32].to_owned())
}
