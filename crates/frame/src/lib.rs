//! A table in memory: named columns of numbers, dates or text, and the row-wise changes that can be made to
//! them. This crate touches no files.

pub mod damage;
pub mod groups;
pub mod hint;
pub mod names;
pub mod positive;
pub mod safe_text;
pub mod schema;
pub mod sequences;
pub mod spell;
mod table;
pub mod transform;

pub use damage::Damage;
pub use hint::Hint;
pub use names::find_name;
pub use sequences::SequenceColumns;
pub use spell::as_text;
pub use table::{Column, Kind, MILLISECONDS_A_DAY, MISSING, Table, Values};
pub use transform::Transform;

/// The column that numbers a task's rows from 0.
pub const ROW: &str = "row";
