//! Linear scores, and the one solver that fits them under a loss and a penalty.

mod binary_models;
mod minimise;
mod objective;
mod scores;

pub(crate) use binary_models::BinaryModels;
pub(crate) use minimise::{Solution, Solver, iteration_limit_message};
pub use objective::{Loss, Penalty};
pub use scores::Linear;
