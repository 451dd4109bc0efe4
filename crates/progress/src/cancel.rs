//! Cancelling work from another thread.
//!
//! Long loops call [`checkpoint`]. Once the work is cancelled, that unwinds the thread's stack with a
//! [`Cancelled`] payload, which the owner of the threads catches. So no learner has to pass an error up.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static WATCHED: OnceCell<Cancel> = const { OnceCell::new() };
}

/// A switch that stops work. Its clones share the switch.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

/// The payload with which cancelled work unwinds.
#[derive(Debug)]
pub struct Cancelled;

impl Cancel {
    /// Asks the work to stop. It does so at its next checkpoint.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`Self::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Makes every later [`checkpoint`] of the calling thread obey this switch.
    pub fn watch_on_this_thread(&self) {
        WATCHED.with(|watched| drop(watched.set(self.clone())));
    }
}

/// Unwinds if the calling thread's work has been cancelled. It costs about a nanosecond.
#[inline]
pub fn checkpoint() {
    if WATCHED.with(|watched| watched.get().is_some_and(Cancel::is_cancelled)) {
        std::panic::resume_unwind(Box::new(Cancelled));
    }
}
