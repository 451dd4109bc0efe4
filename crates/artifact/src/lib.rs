//! The files between bakeoff's stages: schemas, atomic writes, provenance and pipeline settings.
//!
//! A stage is a function `fn(&Run, &Output) -> Result<()>`. It reads earlier stages through the
//! [`Run`], writes through the [`Output`], and is started by [`Run::execute`], which skips it when
//! its hash still holds.

mod arrays;
mod cell;
mod file_name;
mod ledger;
mod output;
mod own_pipeline;
mod parquet_file;
mod predictions;
mod progress;
mod provenance;
pub mod records;
mod run;
mod shards;
mod splits;

pub use cell::Record;
pub use file_name::file_name;
pub use output::{Output, write_atomically, write_parquet};
pub use parquet_file::FORMAT_VERSION;
pub use predictions::{Part, Predictions};
pub use progress::{Progress, say};
pub use provenance::{hash, table_hash};
pub use run::{Options, Run, read_records};
pub use shards::Shard;
pub use splits::Split;

/// The scheme whose splits give the verdict's scores.
pub const MAIN: &str = "main";
/// The scheme that trains on the whole table and tests on an external one.
pub const EXTERNAL: &str = "external";
/// The variant that leaves the data as they are.
pub const NONE: &str = "none";
/// The baseline that every run includes.
pub const MAJORITY: &str = "majority";
