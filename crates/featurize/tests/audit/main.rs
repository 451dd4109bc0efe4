//! The stage as a whole, on synthetic tables: what it decides, finds, refuses and writes.

mod copies;
mod findings;
mod harness;
mod labels;
mod leaks;
mod order;
mod roles;
mod splits;
mod subjects;
