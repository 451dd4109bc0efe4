//! ARFF, after a first line that says so.

#![no_main]

libfuzzer_sys::fuzz_target!(|rest: &[u8]| {
    checks::read_in_every_way(
        &[
            b"@relation r\n",
            rest,
        ]
        .concat(),
        &Default::default(),
        &Default::default(),
    );
});
