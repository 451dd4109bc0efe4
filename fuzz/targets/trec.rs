//! TREC's documents and topics, and the stripping of tags.

#![no_main]

libfuzzer_sys::fuzz_target!(|markup: &str| {
    assert!(text::strip_tags(markup).len() <= markup.len());
    for entries in [text::trec::documents(markup), text::trec::topics(markup)].into_iter().flatten() {
        assert!(entries.is_sorted_by_key(|entry| entry.line));
        assert!(entries.iter().all(|entry| !entry.id.is_empty() && !entry.text.contains('\n')));
    }
});
