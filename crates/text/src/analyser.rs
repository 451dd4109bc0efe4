//! From text to terms: tags are stripped, words found, stop words left out, and the rest lemmatised and stemmed.

use std::borrow::Cow;

use artifact::records::Lemma;
use error::{Error, Result, suggestion};
use pipeline::CollectionSource;
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use crate::strip_tags;

/// The language that has no stop words and no stemmer.
const NONE: &str = "none";

/// Each language's name, the code of its NLTK stop words, and its Snowball stemmer.
const LANGUAGES: [(&str, &str, Algorithm); 18] = [
    ("arabic", "ar", Algorithm::Arabic),
    ("danish", "da", Algorithm::Danish),
    ("dutch", "nl", Algorithm::Dutch),
    ("english", "en", Algorithm::English),
    ("finnish", "fi", Algorithm::Finnish),
    ("french", "fr", Algorithm::French),
    ("german", "de", Algorithm::German),
    ("greek", "el", Algorithm::Greek),
    ("hungarian", "hu", Algorithm::Hungarian),
    ("italian", "it", Algorithm::Italian),
    ("norwegian", "no", Algorithm::Norwegian),
    ("portuguese", "pt", Algorithm::Portuguese),
    ("romanian", "ro", Algorithm::Romanian),
    ("russian", "ru", Algorithm::Russian),
    ("spanish", "es", Algorithm::Spanish),
    ("swedish", "sv", Algorithm::Swedish),
    ("tamil", "ta", Algorithm::Tamil),
    ("turkish", "tr", Algorithm::Turkish),
];

pub struct Analyser {
    stop_words: FxHashSet<String>,
    lemmas: FxHashMap<String, String>,
    stemmer: Option<Stemmer>,
}

impl Analyser {
    pub fn new(source: &CollectionSource, lemmas: &[Lemma]) -> Result<Self> {
        let language = LANGUAGES.iter().find(|(name, ..)| name.eq_ignore_ascii_case(&source.language));
        if language.is_none() && source.language != NONE {
            let hint = suggestion(&source.language, LANGUAGES.iter().map(|(name, ..)| *name).chain([NONE]));
            return Err(Error::input(format!("there is no stemmer for `{}`; {hint}", source.language)));
        }
        let stop_words =
            language.filter(|_| source.stop_words).and_then(|(_, code, _)| stop_words::lookup(code));
        Ok(Self {
            stop_words: stop_words.unwrap_or_default().iter().map(|word| folded(word.trim())).collect(),
            lemmas: lemmas.iter().map(|entry| (folded(&entry.word), folded(&entry.lemma))).collect(),
            stemmer: language.filter(|_| source.stem).map(|&(.., algorithm)| Stemmer::create(algorithm)),
        })
    }

    pub fn terms(&self, text: &str) -> Vec<String> {
        let mut terms = Vec::new();
        each_word(text, |word| terms.extend(self.term(word).map(Cow::into_owned)));
        terms
    }

    /// None for a stop word.
    pub(crate) fn term<'a>(&'a self, word: &'a str) -> Option<Cow<'a, str>> {
        let lemma = self.lemmas.get(word).map_or(word, String::as_str);
        let stem = || self.stemmer.as_ref().map_or(lemma.into(), |stemmer| stemmer.stem(lemma));
        (!self.stop_words.contains(word)).then(stem)
    }

    pub(crate) fn has_stop_words(&self) -> bool {
        !self.stop_words.is_empty()
    }
}

/// Visits the words of a text, in lower case. ASCII punctuation and apostrophes always end a word; beyond
/// that the rules are Unicode's (annex 29), under which each Chinese character is a word.
pub(crate) fn each_word(text: &str, mut visit: impl FnMut(&str)) {
    let text = folded(&strip_tags(text));
    let ends_word =
        |character: char| character == '’' || character.is_ascii() && !character.is_ascii_alphanumeric();
    for piece in text.split(ends_word).filter(|piece| !piece.is_empty()) {
        if piece.is_ascii() { visit(piece) } else { piece.unicode_words().for_each(&mut visit) }
    }
}

/// One spelling for all the ways of writing a word: ligatures, wide letters, separate accents and capitals.
fn folded(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.nfkc().collect::<String>().to_lowercase() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_its_stop_words() {
        for (name, ..) in LANGUAGES {
            let source = CollectionSource { language: name.into(), ..CollectionSource::default() };
            assert!(Analyser::new(&source, &[]).unwrap().has_stop_words(), "{name}");
        }
    }
}
