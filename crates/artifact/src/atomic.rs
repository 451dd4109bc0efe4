//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use error::{Error, Result};
use tempfile::NamedTempFile;

/// Writes a file under a temporary name, then renames it. A file that it replaces passes on its permissions,
/// and a symbolic link is followed.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let attempt = || {
        fs::create_dir_all(folder_of(&target))?;
        let mut partial = partial_file(folder_of(&target), &target)?;
        write(partial.as_file_mut())?;
        partial.persist(&target).map(drop).map_err(io::Error::from)
    };
    attempt().map_err(|cause| Error::write(path, cause))
}

/// An empty file in `scratch` that is to become `target`.
pub(crate) fn partial_file(scratch: &Path, target: &Path) -> io::Result<NamedTempFile> {
    // Made by hand, the file gets the user's usual permissions, not a temporary file's private ones.
    let partial = tempfile::Builder::new().make_in(scratch, |path| File::create_new(path))?;
    if let Ok(earlier) = fs::metadata(target) {
        partial.as_file().set_permissions(earlier.permissions())?;
    }
    Ok(partial)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
