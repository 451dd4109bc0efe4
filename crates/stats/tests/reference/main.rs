//! Agreement with other implementations, and with published figures.

mod hypothesis_tests;
mod laws;
mod published;
