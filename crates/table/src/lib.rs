//! Reading users' tables: formats, column kinds and row-wise transforms.
//!
//! Reading has two steps. A format's reader finds the table in the file and gathers its cells, column by
//! column. Then `settle` decides what each column holds, in the same way for every format. Each choice that
//! a user might not expect becomes a [`Note`].

mod arff;
mod cells;
mod date;
mod delimited;
mod dialect;
mod layout;
mod libsvm;
mod limits;
mod lines;
mod missing;
mod names;
mod number;
mod parquet;
mod read;
mod settle;
mod workbook;

pub use lines::{Line, Lines};
pub use read::{Note, Read, read, read_after, read_like};

/// The error says what is wrong and where; [`read`] adds the file's name.
type Result<T, E = String> = std::result::Result<T, E>;

#[cfg(test)]
mod tests;
