//! The parts that several families are built from.

pub mod cross_entropy;
pub mod moments;
pub mod multiclass;
pub mod normal;
pub mod subspace;
pub mod varying;
