//! The largest table that is read.

use crate::Result;

const ROWS: usize = 20_000_000;
const COLUMNS: usize = 200_000;
/// Four gigabytes of numbers.
const CELLS: usize = 500_000_000;

pub fn check(rows: usize, columns: usize) -> Result<()> {
    if columns > COLUMNS {
        Err(format!("the table has {columns} columns, and the limit is {COLUMNS}; select fewer columns"))
    } else if rows > ROWS {
        Err(format!("the table has more than {ROWS} rows, which is the limit; take a sample of them"))
    } else if rows * columns > CELLS {
        Err(format!("the table has more than {CELLS} cells, which is the limit; take fewer rows or columns"))
    } else {
        Ok(())
    }
}
