//! A cache of work that one call of [`Learner::fit_and_score`](crate::Learner::fit_and_score) leaves for the
//! next.
//!
//! A hyperparameter search comes back to the same training and test rows at every step, with other settings.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard};

/// A search returns to its recent settings. Keeping older work too would fill the memory for nothing.
const MAX_ENTRIES: usize = 8;

/// A least-recently-used cache of work, such as grown trees and neighbour lists.
///
/// It belongs to one set of training rows and one of test rows, and never changes a result. The default keeps
/// nothing, which suits rows that are visited once.
#[derive(Default)]
pub struct Cache {
    /// In bytes.
    capacity: usize,
    /// The least recently used comes first.
    entries: Mutex<Vec<CacheEntry>>,
}

/// Work that is worth keeping for a later call.
pub(crate) trait Cached: Any + Send + Sync {
    /// The settings that a model must share to use the work.
    type Key: PartialEq + Any + Send;

    /// The memory that the work takes.
    fn bytes(&self) -> usize;
}

struct CacheEntry {
    key: Box<dyn Any + Send>,
    work: Arc<dyn Any + Send + Sync>,
    bytes: usize,
}

impl CacheEntry {
    fn matches<W: Cached>(&self, key: &W::Key) -> bool {
        self.work.is::<W>() && self.key.downcast_ref() == Some(key)
    }
}

impl Cache {
    /// Makes an empty cache that holds less than `capacity` bytes.
    pub fn new(capacity: usize) -> Self {
        Self { capacity, entries: Mutex::default() }
    }

    /// Returns the work under `key` if it `is_enough`. Otherwise makes new work, which replaces it.
    pub(crate) fn get_or_make<W: Cached>(
        &self,
        key: W::Key,
        is_enough: impl FnOnce(&W) -> bool,
        make: impl FnOnce() -> W,
    ) -> Arc<W> {
        self.get(&key).filter(|work| is_enough(work)).unwrap_or_else(|| self.insert(key, make()))
    }

    /// Returns the work under `key`, and marks it as the most recently used.
    pub(crate) fn get<W: Cached>(&self, key: &W::Key) -> Option<Arc<W>> {
        let mut entries = self.entries();
        let index = entries.iter().position(|entry| entry.matches::<W>(key))?;
        entries[index..].rotate_left(1);
        Arc::clone(&entries.last()?.work).downcast().ok()
    }

    /// Keeps the work if it fits, evicting older work to make room, and returns it.
    pub(crate) fn insert<W: Cached>(&self, key: W::Key, work: W) -> Arc<W> {
        let bytes = work.bytes();
        let work = Arc::new(work);
        if self.has_room_for(bytes) {
            let mut entries = self.entries();
            entries.retain(|entry| !entry.matches::<W>(&key));
            entries.push(CacheEntry { key: Box::new(key), work: work.clone(), bytes });
            while entries.len() > MAX_ENTRIES
                || !self.has_room_for(entries.iter().map(|entry| entry.bytes).sum())
            {
                entries.remove(0);
            }
        }
        work
    }

    /// Whether work of this size would be kept.
    pub(crate) fn has_room_for(&self, bytes: usize) -> bool {
        bytes < self.capacity
    }

    /// Lists the work that is held, so that a test can tell by its address whether it was made again.
    #[cfg(test)]
    pub(crate) fn contents(&self) -> Vec<Arc<dyn Any + Send + Sync>> {
        self.entries().iter().map(|entry| Arc::clone(&entry.work)).collect()
    }

    fn entries(&self) -> MutexGuard<'_, Vec<CacheEntry>> {
        self.entries.lock().expect("no panic holds the cache")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Blob {
        bytes: usize,
    }

    impl Cached for Blob {
        type Key = u8;

        fn bytes(&self) -> usize {
            self.bytes
        }
    }

    #[test]
    fn the_least_recently_used_work_is_evicted() {
        let cache = Cache::new(100);
        let sizes = || [0, 1, 2, 3].map(|key| cache.get::<Blob>(&key).map(|blob| blob.bytes));
        cache.insert(0, Blob { bytes: 40 });
        cache.insert(1, Blob { bytes: 40 });
        assert_eq!(cache.get_or_make(0, |_| true, || Blob { bytes: 1 }).bytes, 40);
        cache.insert(2, Blob { bytes: 40 });
        cache.insert(3, Blob { bytes: 100 });
        assert_eq!(sizes(), [Some(40), None, Some(40), None]);
        assert_eq!(cache.get_or_make(0, |_| false, || Blob { bytes: 1 }).bytes, 1);
        assert_eq!(sizes(), [Some(1), None, Some(40), None]);
    }
}
