//! Where a table comes from, and getting its bytes.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use flate2::read::MultiGzDecoder;
use rayon::prelude::*;

use crate::{Result, limits};

/// The path that stands for standard input.
const STANDARD_INPUT: &str = "-";
/// A larger file is read in parts of this size.
const SEGMENT_BYTES: usize = 1 << 23;

/// A table to read. A path converts into one.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// A file, a pipe, `-` for standard input, or a folder of Parquet files.
    Path(&'a Path),
    /// The contents of a file.
    Bytes {
        /// What messages call it.
        name: &'a str,
        /// The contents, in any format.
        bytes: &'a [u8],
    },
    /// A table in memory, which is read by the same rules as a Parquet file.
    Arrow {
        /// What messages call it.
        name: &'a str,
        /// The columns, with any metadata: pandas declares its index there.
        schema: &'a Schema,
        /// The rows. Each batch has the schema's columns, in order.
        batches: &'a [RecordBatch],
    },
}

impl<'a> From<&'a Path> for Source<'a> {
    fn from(path: &'a Path) -> Self {
        Self::Path(path)
    }
}

impl<'a> From<&'a PathBuf> for Source<'a> {
    fn from(path: &'a PathBuf) -> Self {
        Self::Path(path)
    }
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Path(path) if *path == Path::new(STANDARD_INPUT) => formatter.write_str("standard input"),
            Self::Path(path) => path.display().fmt(formatter),
            Self::Bytes { name, .. } | Self::Arrow { name, .. } => formatter.write_str(name),
        }
    }
}

/// Whether a path can be read only once: it is `-`, /dev/stdin, or neither a file nor a folder.
pub fn is_pipe(path: &Path) -> bool {
    path == Path::new(STANDARD_INPUT)
        || path == Path::new("/dev/stdin")
        || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Opens a file or a pipe, or standard input for `-`. It ends one byte past the largest size that is read.
pub fn open(path: &Path) -> io::Result<impl Read + use<>> {
    let reader: Box<dyn Read> =
        if path == Path::new(STANDARD_INPUT) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    Ok(reader.take(limits::MAX_BYTES + 1))
}

/// Returns all the bytes of a file or a pipe, unpacked if they are gzip's.
pub(crate) fn load(path: &Path) -> Result<Vec<u8>> {
    let size = path.metadata().map_or(0, |found| found.len());
    limits::check_bytes(size)?;
    let bytes = match size > SEGMENT_BYTES as u64 {
        true => read_in_parallel(path, size as usize),
        false => open(path).and_then(|reader| read_to_end(reader, size as usize)),
    };
    unpack(bytes.map_err(|cause| format!("{cause}; check the path"))?)
}

/// Unpacks bytes that gzip compressed, and returns any others as they are.
pub(crate) fn unpack(mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    if bytes.starts_with(&[0x1f, 0x8b]) {
        bytes = read_to_end(MultiGzDecoder::new(&bytes[..]).take(limits::MAX_BYTES + 1), bytes.len())
            .map_err(|cause| format!("the gzip file is damaged ({cause}); compress or download it again"))?;
    }
    limits::check_bytes(bytes.len() as u64)?;
    Ok(bytes)
}

fn read_to_end(mut reader: impl Read, expected_size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected_size)?;
    reader.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads the segments of a large file side by side. Most of the time goes on mapping fresh memory.
fn read_in_parallel(path: &Path, size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size)?;
    bytes.par_extend(rayon::iter::repeat_n(0, size));
    bytes.par_chunks_mut(SEGMENT_BYTES).enumerate().try_for_each(|(index, segment)| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * SEGMENT_BYTES) as u64))?;
        file.read_exact(segment)
    })?;
    Ok(bytes)
}
