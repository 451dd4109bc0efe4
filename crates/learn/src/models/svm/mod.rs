//! Support vector machines with a soft margin (Cortes and Vapnik 1995).
//!
//! `training` poses a `dual` problem for each two-class machine. `decomposition` solves it a working set at a
//! time, with `smo` on the smallest sets. The kernel matrix is never held whole: `kernel` works its values
//! out in vectorised batches, from the dot products of `points`.

mod decomposition;
mod dual;
mod family;
mod fit;
mod kernel;
mod points;
mod settings;
mod smo;
#[cfg(test)]
mod tests;
mod training;

pub use fit::SvmFit;
pub use kernel::SvmKernel;
pub use settings::{KernelScale, ScaleRule, Svm};
