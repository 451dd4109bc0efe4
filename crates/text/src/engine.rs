//! Answering a query: its candidates, and what each retrieval model says of them.

use artifact::records::IndexedTerm;
use numeric::Matrix;
use seed::Seed;

use crate::boolean::Expression;
use crate::index::postings;
use crate::{Analyser, Index, SyntaxError, features, lsi};

/// BM25's saturation of the term frequency, and its correction for length.
const K1: f64 = 1.2;
const B: f64 = 0.75;

pub struct Engine {
    pub index: Index,
    pub(crate) analyser: Analyser,
    /// The length of the whole collection.
    pub(crate) tokens: f64,
    /// For each document: the length of its TF-IDF vector,
    pub(crate) norms: Vec<f64>,
    /// its direction in the latent space,
    pub(crate) latent: Vec<Vec<f32>>,
    /// and BM25's k1 (1 − b + b · length / mean length).
    saturations: Vec<f64>,
}

/// A query's candidates, from BM25's best down.
pub struct Candidates {
    pub documents: Vec<u32>,
    /// A row for each, in the order of [`crate::feature_names`].
    pub features: Matrix,
}

/// A query, as far as the index knows its terms.
pub(crate) struct Query<'a> {
    /// Each term, and how often the query has it.
    pub terms: Vec<(&'a IndexedTerm, u32)>,
    pub latent: Vec<f32>,
    pub expression: Option<Expression<'a>>,
}

impl Engine {
    /// Finds the latent space of a new index, and keeps it in the index's terms.
    pub fn fit(mut index: Index, analyser: Analyser, dimensions: usize, seed: Seed) -> Self {
        lsi::fit(&mut index, dimensions, seed);
        Self::new(index, analyser)
    }

    pub fn new(index: Index, analyser: Analyser) -> Self {
        let tokens: f64 = index.lengths.iter().map(|&length| f64::from(length)).sum();
        let mean = tokens / index.documents() as f64;
        let saturations =
            index.lengths.iter().map(|&length| K1 * (1.0 - B + B * f64::from(length) / mean)).collect();
        Self { tokens, norms: index.norms(), latent: lsi::fold_in(&index), saturations, index, analyser }
    }

    /// BM25's best `depth` documents. Where fewer share a term with the query, the nearest in the latent
    /// space fill the list. A query without a known term has none.
    pub fn candidates(&self, text: &str, depth: usize) -> Candidates {
        self.candidates_without(text, depth, None)
    }

    /// Returns the [`Self::candidates`] among all documents but `own`, which is the query itself.
    pub fn candidates_without(&self, text: &str, depth: usize, own: Option<u32>) -> Candidates {
        let query = self.query(text);
        let bm25 = self.bm25(&query);
        let matched = bm25.iter().copied().zip(0..).filter(|&(score, i)| score > 0.0 && Some(i) != own);
        let mut documents = best(matched, depth);
        if documents.len() < depth && !query.latent.is_empty() {
            let unmatched = self
                .latent
                .iter()
                .zip(0..)
                .filter(|&(latent, i)| bm25[i as usize] == 0.0 && !latent.is_empty() && Some(i) != own);
            let scored = unmatched.map(|(latent, document)| (lsi::cosine(latent, &query.latent), document));
            documents.extend(best(scored, depth - documents.len()));
        }
        Candidates { features: features::of(self, &query, &documents, &bm25), documents }
    }

    /// Every document that satisfies a Boolean query, in the order of the collection.
    pub fn satisfying(&self, text: &str) -> Result<Vec<u32>, SyntaxError> {
        let Some(expression) = Expression::parse(text, &self.index, &self.analyser)? else {
            return Ok(Vec::new());
        };
        Ok((0..self.index.documents() as u32).filter(|&document| expression.holds(document)).collect())
    }

    fn query(&self, text: &str) -> Query<'_> {
        let mut words = self.analyser.terms(text);
        words.sort_unstable();
        let known = |run: &[String]| Some((self.index.find(&run[0])?, run.len() as u32));
        let terms: Vec<_> = words.chunk_by(|a, b| a == b).filter_map(known).collect();
        let weighted = terms.iter().map(|&(term, count)| (term, self.index.weigher(term)(count) as f32));
        // A question in plain words may hold a stray bracket, and is none the worse for it.
        let expression = Expression::parse(text, &self.index, &self.analyser)
            .unwrap_or_else(|_| Expression::all_words(text, &self.index, &self.analyser));
        Query { latent: lsi::direction(weighted), terms, expression }
    }

    /// Every document's Σ idf · tf (k1 + 1) / (tf + saturation), with Lucene's idf, which is never negative.
    fn bm25(&self, query: &Query) -> Vec<f64> {
        let mut scores = vec![0.0; self.index.documents()];
        for &(term, repeats) in &query.terms {
            let weight = f64::from(repeats) * (K1 + 1.0) * libm::log1p(self.odds_against(term));
            for (document, count) in postings(term) {
                scores[document] +=
                    weight * f64::from(count) / (f64::from(count) + self.saturations[document]);
            }
        }
        scores
    }

    /// The odds against a document having the term: (N − df + ½) / (df + ½).
    pub(crate) fn odds_against(&self, term: &IndexedTerm) -> f64 {
        let having = term.documents.len() as f64;
        (self.index.documents() as f64 - having + 0.5) / (having + 0.5)
    }
}

/// The `count` documents with the highest scores, the best first. Equal scores go to the earlier document.
fn best(scored: impl Iterator<Item = (f64, u32)>, count: usize) -> Vec<u32> {
    let order = |a: &(f64, u32), b: &(f64, u32)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    let (mut kept, mut floor) = (Vec::new(), f64::NEG_INFINITY);
    for entry in scored {
        if entry.0 > floor {
            kept.push(entry);
        }
        // Halving a full list costs little for each entry, and raises the floor that turns most of them away.
        if kept.len() > 2 * count {
            floor = kept.select_nth_unstable_by(count, order).1.0;
            kept.truncate(count);
        }
    }
    kept.sort_unstable_by(order);
    kept.into_iter().take(count).map(|(_, document)| document).collect()
}
