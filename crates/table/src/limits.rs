//! The largest table that is read.

use crate::Result;

const MAX_ROWS: usize = 20_000_000;
const MAX_COLUMNS: usize = 200_000;
/// Four gigabytes of numbers.
const MAX_CELLS: usize = 500_000_000;
/// The largest file, once it is unpacked. A file is held in memory while it is read.
pub const MAX_BYTES: u64 = 8 << 30;

/// Refuses a table that is too large.
pub fn check(rows: usize, columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS {
        Err(format!("the table has {columns} columns, and the limit is {MAX_COLUMNS}; select fewer columns"))
    } else if rows > MAX_ROWS {
        Err(format!("the table has more than {MAX_ROWS} rows, which is the limit; take a sample of them"))
    } else if rows * columns > MAX_CELLS {
        Err(format!(
            "the table has more than {MAX_CELLS} cells, which is the limit; take fewer rows or columns"
        ))
    } else {
        Ok(())
    }
}

/// Refuses a file that is too large.
pub fn check_bytes(bytes: u64) -> Result<()> {
    if bytes > MAX_BYTES {
        let limit = MAX_BYTES >> 30;
        return Err(format!("the file holds more than {limit} GiB, which is the limit; take a sample of it"));
    }
    Ok(())
}
