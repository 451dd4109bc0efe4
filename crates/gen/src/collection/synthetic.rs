//! A synthetic collection, in made-up words. Each document is on one theme of one topic, and is relevant to
//! the queries on that theme. Every concept has synonyms, and some words stand for concepts of two topics,
//! so matching words is not enough.

use std::iter::repeat_with;

use artifact::records::{Document, Judgement, Query};
use pipeline::SyntheticCollection;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use seed::{Rng, Seed};

use super::Collection;

const DOCUMENTS_A_THEME: usize = 10;
const THEMES_A_TOPIC: usize = 12;
const CONCEPTS_A_TOPIC: usize = 60;
/// A theme dwells on this many of its topic's concepts.
const CONCEPTS_A_THEME: usize = 6;
const SYNONYMS: usize = 3;
/// The chance that a concept's word is one that another topic has already.
const AMBIGUITY: f64 = 0.15;
/// Words of no topic, with Zipf's frequencies.
const COMMON_WORDS: usize = 5000;
const STOP_WORDS: [&str; 8] = ["the", "of", "and", "a", "in", "to", "is", "for"];

/// The numbers of the words that can express it.
type Concept = [usize; SYNONYMS];

struct Language {
    topics: Vec<Vec<Concept>>,
    /// Each theme's places among its topic's concepts.
    themes: Vec<Vec<usize>>,
}

pub(super) fn simulate(size: SyntheticCollection, seed: Seed) -> Collection {
    let mut rng = seed.rng();
    let language = Language::new(size.documents / DOCUMENTS_A_THEME, &mut rng);
    let mut themes: Vec<_> = (0..size.documents).map(|document| document % language.themes.len()).collect();
    themes.shuffle(&mut rng);
    let mut collection = Collection::default();
    for (number, &theme) in themes.iter().enumerate() {
        let text = language.document(theme, &mut rng);
        collection.documents.push(Document { document: format!("d{number}"), title: String::new(), text });
    }
    // Queries take the themes in turn, so no two share their relevant documents while themes are left.
    for number in 0..size.queries {
        let (query, theme) = (format!("q{number}"), number % language.themes.len());
        for document in pool(&themes, theme, size.judged) {
            let (query, grade) = (query.clone(), usize::from(themes[document] == theme));
            collection.judgements.push(Judgement { query, document: format!("d{document}"), grade });
        }
        collection.queries.push(Query { query, text: language.query(theme, &mut rng) });
    }
    collection
}

/// The documents that are judged for a theme: all its own, then those of its topic, then any.
fn pool(themes: &[usize], theme: usize, size: usize) -> impl Iterator<Item = usize> {
    let distance = move |other: usize| {
        usize::from(other != theme) + usize::from(other / THEMES_A_TOPIC != theme / THEMES_A_TOPIC)
    };
    let at = move |wanted| (0..themes.len()).filter(move |&document| distance(themes[document]) == wanted);
    (0..3).flat_map(at).take(size.max(at(0).count()))
}

impl Language {
    fn new(themes: usize, rng: &mut Rng) -> Self {
        let (mut topics, mut words) = (Vec::new(), COMMON_WORDS);
        for _ in 0..themes.div_ceil(THEMES_A_TOPIC) {
            let others = COMMON_WORDS..words;
            let mut word = |_| {
                if !others.is_empty() && rng.random_bool(AMBIGUITY) {
                    return rng.random_range(others.clone());
                }
                words += 1;
                words - 1
            };
            topics.push(repeat_with(|| std::array::from_fn(&mut word)).take(CONCEPTS_A_TOPIC).collect());
        }
        let positions: Vec<_> = (0..CONCEPTS_A_TOPIC).collect();
        let theme = || positions.sample(rng, CONCEPTS_A_THEME).copied().collect();
        Self { topics, themes: repeat_with(theme).take(themes).collect() }
    }

    /// An author keeps to one word for each concept.
    fn document(&self, theme: usize, rng: &mut Rng) -> String {
        let concepts = &self.topics[theme / THEMES_A_TOPIC];
        let habits: Vec<_> = concepts.iter().map(|concept| pick(concept, rng)).collect();
        let length = rng.random_range(40..200);
        let word = || match rng.random_range(0..100) {
            0..8 => spelt(habits[pick(&self.themes[theme], rng)]),
            8..20 => spelt(pick(&habits, rng)),
            20..65 => spelt(libm::pow(COMMON_WORDS as f64, rng.random()) as usize - 1),
            _ => pick(&STOP_WORDS, rng).into(),
        };
        repeat_with(word).take(length).collect::<Vec<_>>().join(" ")
    }

    fn query(&self, theme: usize, rng: &mut Rng) -> String {
        let (concepts, length) =
            (&self.topics[theme / THEMES_A_TOPIC], rng.random_range(3..=CONCEPTS_A_THEME));
        let words =
            self.themes[theme][..length].iter().map(|&position| spelt(pick(&concepts[position], rng)));
        words.collect::<Vec<_>>().join(" ")
    }
}

fn pick<T: Copy>(items: &[T], rng: &mut Rng) -> T {
    items[rng.random_range(0..items.len())]
}

/// A word's number as syllables. The closing letter keeps stemmers from cutting it.
fn spelt(number: usize) -> String {
    const CONSONANTS: &[u8] = b"bdfglmnprstvz";
    const VOWELS: &[u8] = b"aeiou";
    const SYLLABLES: usize = CONSONANTS.len() * VOWELS.len();
    let digits = std::iter::successors(Some(number + SYLLABLES), |rest| {
        (*rest >= SYLLABLES).then(|| rest / SYLLABLES)
    });
    let letters =
        digits.flat_map(|rest| [CONSONANTS[rest % SYLLABLES / VOWELS.len()], VOWELS[rest % VOWELS.len()]]);
    letters.chain(*b"k").map(char::from).collect()
}
