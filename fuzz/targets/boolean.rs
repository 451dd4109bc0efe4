//! Boolean queries, on a small index.

#![no_main]

use std::sync::LazyLock;

use artifact::records::Document;
use pipeline::CollectionSource;
use text::{Analyser, Engine, Index};

const TEXTS: [&str; 4] = ["wing a1", "wing b2", "a1 b2", "c3"];

static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let analyser = Analyser::new(&CollectionSource::default(), &[]).unwrap();
    let documents = TEXTS.map(|text| Document { text: text.into(), ..Document::default() });
    Engine::fit(Index::build(&documents, &analyser).0, analyser, 0, seed::Seed::new(1))
});

libfuzzer_sys::fuzz_target!(|query: &str| {
    match ENGINE.satisfying(query) {
        Err(error) => {
            assert!(error.position <= query.chars().count() && error.to_string().lines().count() == 3)
        }
        Ok(found) => {
            // A query and its negation share no document. The brackets may nest it too deeply.
            let others = ENGINE.satisfying(&format!("NOT ({query})")).unwrap_or_default();
            assert!(found.iter().all(|document| !others.contains(document)));
        }
    }
    assert!(ENGINE.candidates(query, 3).documents.len() <= 3);
});
