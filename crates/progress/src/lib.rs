//! How the libraries report their progress, and how their work is cancelled. No library prints: it sends
//! [`Event`]s to an [`Observer`], and the caller decides how to show them.

#![warn(missing_docs)]

mod cancel;
mod meter;

pub use cancel::{Cancel, Cancelled, checkpoint};
pub use meter::Meter;

/// Something that a user who is waiting may want to know.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A line for the user, such as a finding of the audit. It may hold the user's own text.
    Note(&'a str),
    /// A long piece of work has moved on.
    Progress {
        /// The stage that is at work.
        stage: &'a str,
        /// The estimated share of its work that is done, from 0 to 1.
        done: f64,
        /// What it has started most recently, such as a model's name.
        activity: &'a str,
    },
    /// The work that [`Event::Progress`] described is over.
    ProgressEnded,
}

/// Receives the events of a run, from any of its threads.
pub trait Observer: Send + Sync {
    /// Handles one event. The work waits for it, so it should be quick.
    fn notify(&self, event: Event);
}

impl<F: Fn(Event) + Send + Sync> Observer for F {
    fn notify(&self, event: Event) {
        self(event)
    }
}
