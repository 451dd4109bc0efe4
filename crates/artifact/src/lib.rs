//! The run folder: the files between bakeoff's stages, their records, and how they are kept whole.
//!
//! A stage is a function `fn(&StageRun<Settings>, &Output) -> Result<()>`. It sees only its own view of the
//! settings, reads earlier stages through the [`Folder`], writes through the [`Output`], and is started by
//! [`Run::execute`], which skips it while its hash still holds.

mod arrays;
mod atomic;
mod file_name;
mod folder;
mod ledger;
mod lock;
mod output;
mod own_pipeline;
mod parquet_file;
mod predictions;
pub mod privacy;
mod provenance;
mod record;
pub mod records;
mod run;
mod shards;
mod splits;

pub use atomic::write_atomically;
pub use file_name::file_name;
pub use folder::{Folder, Options};
pub use output::Output;
pub use parquet_file::{FORMAT_VERSION, column_names, read_records, write_parquet};
pub use predictions::{Part, Predictions};
pub use provenance::{hash, table_hash};
pub use record::Record;
pub use run::{Attachment, Run, StageRun};
pub use shards::Shard;
pub use splits::Split;

/// The scheme whose splits give the verdict's scores.
pub const MAIN: &str = "main";
/// The scheme that trains on the whole table and tests on an external one.
pub const EXTERNAL: &str = "external";
/// The variant that leaves the data as they are.
pub const NONE: &str = "none";
