//! The files between bakeoff's stages: schemas, atomic writes, provenance and pipeline settings.
//!
//! A stage is a function `fn(&Run, &Output) -> Result<()>`. It reads earlier stages through the
//! [`Run`], writes through the [`Output`], and is started by [`Run::execute`], which skips it when
//! its hash still holds.

mod cell;
mod error;
mod ledger;
mod output;
mod own_pipeline;
mod parquet_file;
pub mod pipeline;
mod predictions;
mod progress;
mod provenance;
pub mod records;
mod run;
mod shards;
mod splits;
mod table;
mod words;

pub use cell::Record;
pub use error::{Error, Result};
pub use output::{Output, write_atomically};
pub use parquet_file::FORMAT_VERSION;
pub use pipeline::Pipeline;
pub use predictions::{Part, Predictions};
pub use progress::{Progress, say};
pub use provenance::{Stage, hash};
pub use run::{Options, Run, read_records};
pub use shards::Shard;
pub use splits::Split;
pub use table::{Column, MISSING, Table, Values};
pub use words::{file_name, nearest, suggestion};

/// The scheme whose splits give the verdict's scores.
pub const MAIN: &str = "main";
/// The scheme that trains on the whole table and tests on an external one.
pub const EXTERNAL: &str = "external";
/// The variant that leaves the data as they are.
pub const NONE: &str = "none";
/// The baseline that every run includes.
pub const MAJORITY: &str = "majority";
/// The column that numbers a task's rows from 0.
pub const ROW: &str = "row";
