//! The inverted index.

use std::borrow::Cow;

use artifact::records::{Document, IndexedTerm};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Analyser;
use crate::analyser::each_word;

/// Documents that one thread reads at a time.
const CHUNK: usize = 4096;

pub struct Index {
    /// In order of term. A term's number is its place here.
    pub(crate) terms: Vec<IndexedTerm>,
    /// How many terms each document has, repeats included.
    pub(crate) lengths: Vec<u32>,
}

/// The awkward documents that indexing met, by their places.
#[derive(Debug, Default, PartialEq)]
pub struct Census {
    /// Without a single term.
    pub empty: Vec<usize>,
    /// With too few of the language's stop words to be prose in it.
    pub foreign: Vec<usize>,
}

/// The words of some documents, numbered within the chunk.
struct Chunk {
    words: Vec<String>,
    documents: Vec<Vec<u32>>,
}

/// What a document comes to.
struct Bag {
    /// Each term and its count.
    counts: Vec<(u32, u32)>,
    is_foreign: bool,
}

impl Index {
    /// Each distinct word is stemmed once, however often it occurs.
    pub fn build(documents: &[Document], analyser: &Analyser) -> (Self, Census) {
        let chunks: Vec<_> = documents.par_chunks(CHUNK).map(Chunk::read).collect();
        let (terms, term_of) = vocabulary(&chunks, analyser);
        let bags: Vec<_> = chunks.par_iter().flat_map_iter(|chunk| chunk.bags(&term_of)).collect();
        drop(term_of);
        drop(chunks);

        let those = |keep: &dyn Fn(&Bag) -> bool| (0..bags.len()).filter(|&i| keep(&bags[i])).collect();
        let census = Census {
            empty: those(&|bag| bag.counts.is_empty()),
            foreign: those(&|bag| bag.is_foreign && analyser.has_stop_words()),
        };
        let lengths = bags.iter().map(|bag| bag.counts.iter().map(|(_, count)| count).sum()).collect();
        (Self { terms: invert(terms, &bags), lengths }, census)
    }

    /// None if the terms do not fit a collection of this many documents.
    pub fn from_terms(terms: Vec<IndexedTerm>, documents: usize) -> Option<Self> {
        let mut lengths = vec![0; documents];
        for (document, count) in terms.iter().flat_map(postings) {
            *lengths.get_mut(document)? += count;
        }
        Some(Self { terms, lengths })
    }

    pub fn terms(&self) -> &[IndexedTerm] {
        &self.terms
    }

    pub fn documents(&self) -> usize {
        self.lengths.len()
    }

    pub(crate) fn find(&self, term: &str) -> Option<&IndexedTerm> {
        Some(&self.terms[self.terms.binary_search_by(|entry| entry.term.as_str().cmp(term)).ok()?])
    }

    /// The vector space model's weight, (1 + ln tf)(1 + ln((1 + N) / (1 + df))), as a function of tf.
    pub(crate) fn weigher(&self, term: &IndexedTerm) -> impl Fn(u32) -> f64 + use<> {
        let idf = 1.0 + libm::log((1 + self.documents()) as f64 / (1 + term.documents.len()) as f64);
        move |count| if count == 1 { idf } else { (1.0 + libm::log(count.into())) * idf }
    }

    /// The length of each document's vector of those weights.
    pub(crate) fn norms(&self) -> Vec<f64> {
        let mut squares = vec![0.0; self.documents()];
        for term in &self.terms {
            let weight = self.weigher(term);
            postings(term).for_each(|(document, count)| squares[document] += weight(count).powi(2));
        }
        squares.into_iter().map(f64::sqrt).collect()
    }
}

/// Each document that has a term, and how often.
pub(crate) fn postings(term: &IndexedTerm) -> impl Iterator<Item = (usize, u32)> {
    term.documents.iter().zip(&term.counts).map(|(&document, &count)| (document as usize, count))
}

/// The sorted terms, and each word's place among them. A stop word has none.
fn vocabulary<'a>(
    chunks: &'a [Chunk],
    analyser: &Analyser,
) -> (Vec<String>, FxHashMap<&'a str, Option<u32>>) {
    let mut term_of: FxHashMap<_, _> =
        chunks.iter().flat_map(|chunk| &chunk.words).map(|word| (word.as_str(), None)).collect();
    let words: Vec<&str> = term_of.keys().copied().collect();
    let mut stemmed: Vec<(Cow<str>, &str)> =
        words.into_par_iter().filter_map(|word| Some((analyser.term(word)?, word))).collect();
    stemmed.par_sort_unstable();
    let mut terms = Vec::new();
    for forms in stemmed.chunk_by(|a, b| a.0 == b.0) {
        term_of.extend(forms.iter().map(|&(_, word)| (word, Some(terms.len() as u32))));
        terms.push(forms[0].0.to_string());
    }
    (terms, term_of)
}

fn invert(terms: Vec<String>, bags: &[Bag]) -> Vec<IndexedTerm> {
    let mut sizes = vec![0; terms.len()];
    bags.iter().flat_map(|bag| &bag.counts).for_each(|&(term, _)| sizes[term as usize] += 1);
    let empty = |(term, size)| IndexedTerm {
        term,
        documents: Vec::with_capacity(size),
        counts: Vec::with_capacity(size),
        latent: Vec::new(),
    };
    let mut terms: Vec<_> = terms.into_iter().zip(sizes).map(empty).collect();
    for (bag, document) in bags.iter().zip(0..) {
        for &(term, count) in &bag.counts {
            terms[term as usize].documents.push(document);
            terms[term as usize].counts.push(count);
        }
    }
    terms
}

impl Chunk {
    fn read(documents: &[Document]) -> Self {
        let (mut words, mut numbers) = (Vec::new(), FxHashMap::<String, u32>::default());
        let mut read = |document: &Document| {
            let mut found = Vec::with_capacity(document.text.len() / 5);
            for text in [&document.title, &document.text] {
                each_word(text, |word| {
                    found.push(numbers.get(word).copied().unwrap_or_else(|| {
                        numbers.insert(word.into(), words.len() as u32);
                        words.push(word.to_owned());
                        words.len() as u32 - 1
                    }));
                });
            }
            found
        };
        let documents = documents.iter().map(&mut read).collect();
        Self { words, documents }
    }

    fn bags(&self, term_of: &FxHashMap<&str, Option<u32>>) -> impl Iterator<Item = Bag> + use<'_> {
        /// About two in five words of prose are stop words, so this many words should hold some.
        const TELLING: usize = 20;
        let term_of: Vec<_> = self.words.iter().map(|word| term_of[word.as_str()]).collect();
        self.documents.iter().map(move |words| {
            let mut terms: Vec<_> = words.iter().filter_map(|&word| term_of[word as usize]).collect();
            terms.sort_unstable();
            let is_unusual = || words.iter().any(|&word| !self.words[word as usize].is_ascii());
            Bag {
                is_foreign: 10 * (words.len() - terms.len()) < words.len()
                    && (words.len() >= TELLING || is_unusual()),
                counts: terms.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect(),
            }
        })
    }
}
