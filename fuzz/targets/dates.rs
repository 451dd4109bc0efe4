//! Dates and times: each line as a cell, and all lines as a column that is declared to hold dates.

#![no_main]

#[allow(dead_code)]
#[path = "../../crates/table/src/parse/mod.rs"]
mod parse;

use frame::Kind;
use parse::date::WrittenDate;
use parse::time::WrittenTime;
use pipeline::{DateOrder, Reading};

libfuzzer_sys::fuzz_target!(|cells: &str| {
    for cell in cells.lines() {
        assert!(WrittenTime::parse(cell).is_none_or(|time| time.days().is_finite()), "{cell}");
        let days = WrittenDate::parse_known(cell).and_then(|date| date.value(DateOrder::MonthFirst));
        // A date that is written out again must read the same. An offset can move it out of the years that are read.
        if let Some(days) = days.filter(|days| days.abs() < 300_000.0) {
            let again = WrittenDate::parse(&frame::spell::date(days))
                .and_then(|date| date.value(DateOrder::DayFirst));
            assert!(again.is_some_and(|again| (again - days).abs() < 1e-7), "{cell}");
        }
    }
    checks::read_as_a_column(
        cells,
        &Reading { kinds: [("x".into(), Kind::Date)].into(), ..Reading::default() },
    );
});
