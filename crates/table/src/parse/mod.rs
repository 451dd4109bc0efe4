//! Parsers of one cell: numbers, dates and times as people write them.

pub mod date;
pub mod number;
pub mod time;
