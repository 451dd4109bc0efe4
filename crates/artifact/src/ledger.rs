//! The list of every file that bakeoff has written in a run folder, finished or not. Only a file on
//! the list is ever replaced or deleted.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use error::{Error, Result};

pub(crate) const PATH: &str = "provenance/written.txt";

pub(crate) struct Ledger {
    folder: PathBuf,
    paths: Mutex<BTreeSet<String>>,
}

impl Ledger {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(PATH);
        let text = match fs::read_to_string(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => String::new(),
            other => other.map_err(|cause| Error::damaged(&path, cause))?,
        };
        let stays_inside =
            |line: &&str| Path::new(line).components().all(|part| matches!(part, Component::Normal(_)));
        let paths =
            text.lines().filter(|line| !line.is_empty()).filter(stays_inside).map(String::from).collect();
        Ok(Self { folder: folder.into(), paths: Mutex::new(paths) })
    }

    /// Claims a path before it is written, so that a crash leaves no file unaccounted for.
    pub fn claim(&self, path: &str) -> Result<()> {
        let mut paths = self.paths.lock().expect("no panic holds the ledger");
        if paths.contains(path) {
            return Ok(());
        }
        let target = self.folder.join(path);
        if target.symlink_metadata().is_ok() {
            let target = target.display();
            return Err(Error::input(format!(
                "{target} exists and bakeoff did not write it; move it away, or choose another folder with --out"
            )));
        }
        let ledger = self.folder.join(PATH);
        // One write in append mode keeps the lines of concurrent shards apart. The leading newline
        // closes a line that a full disk cut short.
        File::options()
            .create(true)
            .append(true)
            .open(&ledger)
            .and_then(|mut file| file.write_all(format!("\n{path}").as_bytes()))
            .map_err(|cause| Error::write(&ledger, cause))?;
        paths.insert(path.to_owned());
        Ok(())
    }

    /// The claimed files in a folder that exist.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let paths = self.paths.lock().expect("no panic holds the ledger");
        let is_there =
            |path: &&String| Path::new(path).starts_with(folder) && self.folder.join(path).is_file();
        paths.iter().filter(is_there).cloned().collect()
    }

    /// Deletes the claimed files in a folder that `is_current` rejects, and gives up their claims.
    pub fn sweep(&self, folder: &str, is_current: impl Fn(&str) -> bool) -> Result<()> {
        let mut paths = self.paths.lock().expect("no panic holds the ledger");
        let stale: Vec<_> =
            paths.extract_if(.., |path| Path::new(path).starts_with(folder) && !is_current(path)).collect();
        if stale.is_empty() {
            return Ok(());
        }
        stale.iter().try_for_each(|path| remove(&self.folder.join(path)))?;
        let text = paths.iter().map(String::as_str).collect::<Vec<_>>().join("\n");
        crate::write_atomically(&self.folder.join(PATH), |file| file.write_all(text.as_bytes()))
    }
}

/// Deletes a file that may not exist.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::write(path, cause)),
        _ => Ok(()),
    }
}
