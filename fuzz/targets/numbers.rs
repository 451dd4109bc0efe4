//! Numbers: each line as a cell, and all lines as a column.

#![no_main]

#[allow(dead_code)]
#[path = "../../crates/table/src/parse/number.rs"]
mod number;

use number::WrittenNumber;
use pipeline::{Decimal, Reading};

libfuzzer_sys::fuzz_target!(|cells: &str| {
    for cell in cells.lines() {
        for decimal in [Decimal::Point, Decimal::Comma] {
            let full = WrittenNumber::parse(cell).map(|number| number.value(decimal));
            assert!(!full.is_some_and(f64::is_nan), "{cell}");
            if let Some(quick) = number::plain(cell, decimal) {
                assert_eq!(Some(quick), full, "{cell}");
                assert!(number::hundredth(quick).abs() <= quick.abs());
            }
        }
    }
    checks::read_as_a_column(cells, &Reading::default());
});
