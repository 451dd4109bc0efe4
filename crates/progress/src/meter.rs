//! Counting the work of a stage as it gets done.

use std::sync::Mutex;

use crate::{Event, Observer};

/// Turns units of finished work into [`Event::Progress`]. Threads can share it.
pub struct Meter<'a> {
    observer: &'a dyn Observer,
    stage: &'a str,
    state: Mutex<State>,
}

struct State {
    total: f64,
    done: f64,
    activity: String,
}

impl<'a> Meter<'a> {
    /// Starts to count towards `total` units of work.
    pub fn new(observer: &'a dyn Observer, stage: &'a str, total: f64) -> Self {
        Self { observer, stage, state: Mutex::new(State { total, done: 0.0, activity: String::new() }) }
    }

    /// Names the work that is starting.
    pub fn start(&self, activity: &str) {
        self.update(|state| activity.clone_into(&mut state.activity));
    }

    /// Counts work as done.
    pub fn advance(&self, units: f64) {
        self.update(|state| state.done += units);
    }

    /// Changes the total by work that was not foreseen or, if negative, that turned out not to be needed.
    pub fn add_to_total(&self, units: f64) {
        self.update(|state| state.total += units);
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        let Ok(mut state) = self.state.lock() else { return };
        change(&mut state);
        let done = if state.total > 0.0 { (state.done / state.total).clamp(0.0, 1.0) } else { 1.0 };
        self.observer.notify(Event::Progress { stage: self.stage, done, activity: &state.activity });
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.observer.notify(Event::ProgressEnded);
    }
}
