//! Neural networks: dense layers, after an LSTM over each row's sequence if there is one.
//!
//! `layers` and `lstm` hold the layers, `graph` runs them forwards and backwards on a `batch`, and `training`
//! finds the parameters with L-BFGS or Adam. Layers work in single precision.

mod batch;
mod graph;
mod layers;
mod lstm;
mod network;
mod settings;
#[cfg(test)]
mod tests;
mod training;

pub use network::NetworkFit;
pub use settings::{Activation, Network, Optimiser};
