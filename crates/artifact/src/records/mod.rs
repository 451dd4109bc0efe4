//! The rows of the run folder's long-form files, one module for each stage that writes them.
//! Metrics are fractions, not percent.

mod collection;
mod evaluate;
mod featurize;
mod generate;
mod inputs;
mod refit;
mod report;
mod study;
mod train;

pub use collection::*;
pub use evaluate::*;
pub use featurize::*;
pub use generate::*;
pub use inputs::*;
pub use refit::*;
pub use report::*;
pub use study::*;
pub use train::*;
