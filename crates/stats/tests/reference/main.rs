//! Agreement with other implementations, and with published figures.

mod clinical;
mod hypothesis_tests;
mod laws;
mod metric_pitfalls;
mod metrics;
mod published;
mod selection;
mod simulated;
