//! Linear models: logistic regression, penalised linear classifiers, and the same on random kernel features.
//!
//! All three minimise a loss plus a penalty with the one solver in `solver`.

mod efficient;
mod kernel;
mod logistic;
pub(crate) mod solver;

pub use efficient::{Efficient, EfficientFit};
pub use kernel::{RandomKernel, RandomKernelFit};
pub use logistic::{Logistic, LogisticFit};
pub use solver::{Linear, Loss, Penalty};
