//! The list of every file that bakeoff has written in a run folder, finished or not, with its checksum.
//!
//! Every change to the folder goes through it. Only a file on the list is ever replaced or deleted, and the
//! old version is kept aside until the command ends, so that a refused command can be undone.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use error::{Error, Result};

use crate::atomic::{folder_of, partial_file, write_atomically};
use crate::provenance::checksum;

/// The list: a line for each file, with its path and, after a tab, its checksum. A later line overrides.
pub(crate) const PATH: &str = "provenance/written.txt";
/// Each shard appends to a list of its own here, because appending is not atomic on NFS.
const SHARD_LISTS: &str = "provenance/written-by-shards";
/// Where files wait until they are whole, and where replaced ones are kept aside.
pub(crate) const SCRATCH: &str = "provenance/partial";

pub(crate) struct Ledger {
    root: PathBuf,
    /// The list that this process appends to.
    own_list: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    files: BTreeMap<String, LedgerLine>,
    /// What each path held before this process first changed it.
    before: BTreeMap<String, Option<SetAside>>,
}

#[derive(Clone)]
struct LedgerLine {
    /// Format 1 has none.
    checksum: Option<String>,
    /// Whether this process has written the file, or found that it matches.
    is_verified: bool,
}

/// A file that was replaced or deleted.
struct SetAside {
    location: PathBuf,
    entry: LedgerLine,
}

impl Ledger {
    /// Reads the lists of a run folder. `shard` names the list that a shard appends to.
    pub fn open(root: &Path, shard: Option<String>) -> Result<Self> {
        let mut state = State::default();
        for list in std::iter::once(root.join(PATH)).chain(shard_lists(root)) {
            match fs::read_to_string(&list) {
                Ok(text) => state.files.extend(text.lines().filter_map(parse_line)),
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                Err(cause) => return Err(Error::damaged(&list, cause)),
            }
        }
        let own_list = shard.map_or_else(|| root.join(PATH), |name| root.join(SHARD_LISTS).join(name));
        Ok(Self { root: root.into(), own_list, state: Mutex::new(state) })
    }

    /// Clears away what killed processes and shards left behind. The caller must have the folder alone.
    pub fn tidy(&self) -> Result<()> {
        let scratch = self.root.join(SCRATCH);
        let partials = fs::read_dir(&scratch).map_err(|cause| Error::write(&scratch, cause))?;
        partials.flatten().try_for_each(|entry| remove_if_present(&entry.path()))?;
        let lists = shard_lists(&self.root);
        if !lists.is_empty() {
            self.rewrite(&self.state())?;
        }
        lists.iter().try_for_each(|list| remove_if_present(list))
    }

    /// Writes a file whole or not at all. It is listed before it appears, so that a crash leaves no file
    /// unaccounted for.
    pub fn write(&self, path: &str, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        let target = self.root.join(path);
        if !self.state().files.contains_key(path) && target.symlink_metadata().is_ok() {
            return Err(Error::input(format!(
                "{} exists and bakeoff did not write it; move it away, or choose another folder with --out",
                target.display()
            )));
        }
        let attempt = || {
            let mut partial = partial_file(&self.root.join(SCRATCH), &target)?;
            write(partial.as_file_mut())?;
            let entry = LedgerLine { checksum: Some(checksum(partial.path())?), is_verified: true };

            let mut state = self.state();
            self.append(path, &entry)?;
            self.set_aside(&mut state, path)?;
            state.files.insert(path.into(), entry);
            fs::create_dir_all(folder_of(&target))?;
            partial.persist(&target).map(drop).map_err(io::Error::from)
        };
        attempt().map_err(|cause| Error::write(&target, cause))
    }

    /// The listed files at or below a path that exist.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let state = self.state();
        let listed =
            state.files.range::<str, _>((Bound::Included(folder), Bound::Unbounded)).map(|(path, _)| path);
        at_or_below(folder, listed).filter(|path| self.root.join(path).is_file()).cloned().collect()
    }

    /// Whether a file still matches its checksum. Each file is read for this at most once.
    pub fn is_intact(&self, path: &str) -> bool {
        let entry = self.state().files.get(path).cloned();
        let Some(LedgerLine { checksum: Some(expected), is_verified: false }) = entry else { return true };
        let matches = checksum(&self.root.join(path)).is_ok_and(|found| found == expected);
        if let Some(entry) = self.state().files.get_mut(path) {
            entry.is_verified = matches;
        }
        matches
    }

    /// Deletes the listed files at or below a path, but for those that `keep` accepts.
    pub fn remove(&self, folder: &str, keep: impl Fn(&str) -> bool) -> Result<()> {
        let mut state = self.state();
        let is_stale = |path: &&String| Path::new(path).starts_with(folder) && !keep(path);
        let stale: Vec<String> = state.files.keys().filter(is_stale).cloned().collect();
        for path in &stale {
            self.set_aside(&mut state, path).map_err(|cause| Error::write(&self.root.join(path), cause))?;
            remove_if_present(&self.root.join(path))?;
            state.files.remove(path);
        }
        if stale.is_empty() { Ok(()) } else { self.rewrite(&state) }
    }

    /// Rewrites the list with one line for each file, if this process has changed anything.
    pub fn compact(&self) -> Result<()> {
        let state = self.state();
        if state.before.is_empty() { Ok(()) } else { self.rewrite(&state) }
    }

    /// Puts back every file that this process replaced or deleted, and deletes those that it added, but for
    /// the ones that `keep` accepts. Returns whether any listed file is left.
    pub fn undo(&self, keep: impl Fn(&str) -> bool) -> Result<bool> {
        let mut state = self.state();
        let changes = std::mem::take(&mut state.before);
        let has_changes = !changes.is_empty();
        for (path, before) in changes {
            let target = self.root.join(&path);
            match before {
                Some(SetAside { location, entry }) => {
                    fs::create_dir_all(folder_of(&target))
                        .and_then(|()| fs::rename(location, &target))
                        .map_err(|cause| Error::write(&target, cause))?;
                    state.files.insert(path, entry);
                }
                None if keep(&path) => {}
                None => {
                    remove_if_present(&target)?;
                    state.files.remove(&path);
                    self.remove_empty_folders(&target);
                }
            }
        }
        if has_changes {
            self.rewrite(&state)?;
        }
        Ok(!state.files.is_empty())
    }

    /// Moves the file at `path` out of the way, the first time that the path is about to change.
    fn set_aside(&self, state: &mut State, path: &str) -> io::Result<()> {
        if state.before.contains_key(path) {
            return Ok(());
        }
        let target = self.root.join(path);
        let mut before = None;
        if let Some(entry) = state.files.get(path).filter(|_| target.is_file()) {
            let location = self.root.join(SCRATCH).join(format!("before-{}", crate::hash(&path)));
            fs::rename(&target, &location)?;
            before = Some(SetAside { location, entry: entry.clone() });
        }
        state.before.insert(path.into(), before);
        Ok(())
    }

    fn append(&self, path: &str, entry: &LedgerLine) -> io::Result<()> {
        fs::create_dir_all(folder_of(&self.own_list))?;
        // The leading newline closes a line that a full disk cut short.
        let line = format!("\n{}", format_line(path, entry));
        File::options().create(true).append(true).open(&self.own_list)?.write_all(line.as_bytes())
    }

    fn rewrite(&self, state: &State) -> Result<()> {
        let lines: Vec<_> = state.files.iter().map(|(path, entry)| format_line(path, entry)).collect();
        write_atomically(&self.root.join(PATH), |file| file.write_all(lines.join("\n").as_bytes()))
    }

    fn remove_empty_folders(&self, above: &Path) {
        let folders = above.ancestors().skip(1).take_while(|folder| *folder != self.root);
        folders.map_while(|folder| fs::remove_dir(folder).ok()).for_each(drop);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        for set_aside in self.state().before.values().flatten() {
            // What cannot be deleted now is tidied by the next command.
            let _ = fs::remove_file(&set_aside.location);
        }
    }
}

/// Those of some ascending paths, none of them before `folder`, that lie at or below it.
pub(crate) fn at_or_below<'a>(
    folder: &str,
    paths: impl Iterator<Item = &'a String>,
) -> impl Iterator<Item = &'a String> {
    paths
        .take_while(move |path| path.starts_with(folder))
        .filter(move |path| Path::new(path).starts_with(folder))
}

/// The shards' lists, the oldest first.
fn shard_lists(root: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(root.join(SHARD_LISTS)).into_iter().flatten().flatten();
    let mut lists: Vec<_> = entries.map(|entry| entry.path()).collect();
    lists.sort_by_key(|list| fs::metadata(list).and_then(|found| found.modified()).ok());
    lists
}

/// None for an empty line, and for a path that leads out of the folder.
fn parse_line(line: &str) -> Option<(String, LedgerLine)> {
    let (path, checksum) =
        line.split_once('\t').map_or((line, None), |(path, checksum)| (path, Some(checksum)));
    let stays_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    let entry = LedgerLine { checksum: checksum.map(String::from), is_verified: false };
    (!path.is_empty() && stays_inside).then(|| (path.into(), entry))
}

fn format_line(path: &str, entry: &LedgerLine) -> String {
    entry.checksum.as_ref().map_or_else(|| path.into(), |checksum| format!("{path}\t{checksum}"))
}

pub(crate) fn remove_if_present(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::write(path, cause)),
        _ => Ok(()),
    }
}
