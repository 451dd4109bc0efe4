//! Delimited text. The first byte chooses the settings.

#![no_main]

use pipeline::{Decimal, Reading};
use table::NamedColumns;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choices, text)) = input.split_first() else { return };
    // The binary formats are decoded by libraries, whose caught panics the fuzzer would take for failures.
    if text.first().is_some_and(|first| b"P$<\0\x1f\xd0".contains(first)) || text.get(2) == Some(&1) {
        return;
    }
    let is_set = |bit: u8| choices & (1 << bit) != 0;
    let reading = Reading {
        header: is_set(0).then_some(is_set(1)),
        transpose: is_set(2) && is_set(3),
        decimal: is_set(4).then_some(Decimal::Comma),
        missing: is_set(5).then(|| vec!["9".into(), "x".into()]),
        ..Reading::default()
    };
    let named = NamedColumns {
        target: is_set(6).then(|| "y".into()),
        has_predictions: is_set(7),
        ..NamedColumns::default()
    };
    checks::read_in_every_way(text, &reading, &named);
});
