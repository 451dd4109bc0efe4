//! Reading users' tables: delimited text, Parquet and Arrow, workbooks, ARFF, LIBSVM, SPSS, Stata and SAS.
//!
//! Reading has two steps. A reader in `formats` finds the table in the file, and collects its cells with
//! whatever the file declares about them. Then `infer` decides what each column holds, by the same rules for
//! every format. Each choice that a user might not expect becomes a [`Note`].
//!
//! | Function | For |
//! |---|---|
//! | [`read`] | a table of which nothing is known |
//! | [`read_named`] | a training table, whose target and subjects stay as they were typed |
//! | [`read_like`] | a second table with the columns of a first, such as a test table |
//! | [`read_new_rows`] | rows to predict, of which none is left out |
//!
//! ```
//! use table::Source;
//!
//! let source = Source::Bytes { name: "doses", bytes: b"dose;dx\n1,5;well\n2,5;ill\n" };
//! let imported = table::read(source, &pipeline::Reading::default())?;
//! assert_eq!(imported.table.columns[0].values.numbers(), Some(&[1.5, 2.5][..]));
//! # Ok::<(), error::Error>(())
//! ```

#![deny(missing_docs)]

mod cells;
mod formats;
mod imported;
mod infer;
mod layout;
mod limits;
mod missing;
mod names;
mod note;
mod panics;
mod parse;
mod raw;
mod read;
mod request;
mod source;
mod text;

pub use imported::{ColumnOrigin, Imported};
pub use note::{Note, summarise};
pub use read::{read, read_like, read_named, read_new_rows};
pub use request::{KnownColumn, KnownTable, NamedColumns};
pub use source::{Source, is_pipe, open};
pub use text::{DecodedText, Line, lines, read_text};

/// The error says what is wrong and where. The public functions add the file's name.
type Result<T, E = String> = std::result::Result<T, E>;
