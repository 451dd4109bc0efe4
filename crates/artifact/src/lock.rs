//! The lock by which processes take turns in a run folder.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::time::Duration;

use error::{Error, Result};
use progress::Event;

use crate::Options;
use crate::ledger::SCRATCH;

pub(crate) const PATH: &str = "provenance/lock";
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(20);

/// Makes the folder if need be, and waits for its lock. Shards share the lock; any other process has it
/// alone. The system frees the lock of a process that is killed.
pub(crate) fn acquire(root: &Path, options: &Options) -> Result<File> {
    let path = root.join(PATH);
    let mut has_waited = false;
    loop {
        // Each attempt starts afresh, because a refused command removes the folder that it made.
        fs::create_dir_all(root.join(SCRATCH)).map_err(|cause| {
            Error::input(format!("cannot make {}: {cause}; choose another folder with --out", root.display()))
        })?;
        let file = File::options().create(true).read(true).append(true).open(&path);
        let file = file.map_err(|cause| Error::write(&path, cause))?;
        match if options.shard.is_some() { file.try_lock_shared() } else { file.try_lock() } {
            Ok(()) if path.exists() => return Ok(file),
            Ok(()) => {}
            Err(TryLockError::Error(cause)) => return Err(no_locks(root, &cause)),
            Err(TryLockError::WouldBlock) => {
                if !std::mem::replace(&mut has_waited, true) {
                    let note = format!("waiting for another bakeoff to finish in {}", root.display());
                    options.observer.notify(Event::Note(&note));
                }
                progress::checkpoint();
                std::thread::sleep(BETWEEN_ATTEMPTS);
            }
        }
    }
}

fn no_locks(root: &Path, cause: &io::Error) -> Error {
    Error::input(format!(
        "cannot lock {}: {cause}; its file system seems to have no file locks, so choose a folder on a local disk \
         with --out, or have it mounted with locks (`flock` on Lustre, and no `nolock` on NFS)",
        root.display()
    ))
}
