//! Rows, from a [`dataset`] as it comes to the [`training_set`] that a learner sees, and the forms of them
//! that several families share.

pub mod dataset;
pub mod distinct;
pub mod inputs;
pub mod ranks;
pub mod resampling;
pub mod scaler;
pub mod sequences;
pub mod shape;
pub mod training_set;
