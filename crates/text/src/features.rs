//! The features of a query and a candidate: the retrieval models' scores, and those of Nallapati (2004).

use libm::{log, log1p};
use numeric::Matrix;
use pipeline::Candidate;

use crate::engine::Query;
use crate::{Engine, lsi};

/// The Dirichlet prior of the language model, in words.
const MU: f64 = 1000.0;

/// The features that follow the rankers' scores. Sums run over the terms that the query and the document
/// share; cf is a term's count in the collection C, and idf is N / df.
const FEATURES: [(&str, &str); 13] = [
    ("coordination", "the share of the query's terms that the document has"),
    ("tf", "Σ tf"),
    ("idf", "Σ ln idf"),
    ("length", "the document's number of terms, |D|"),
    ("log-length", "ln(1 + |D|)"),
    ("log-tf", "Σ ln(1 + tf)"),
    ("log-tf-by-length", "Σ ln(1 + tf / |D|)"),
    ("log-rarity", "Σ ln(|C| / cf)"),
    ("log-tf-idf", "Σ ln(1 + idf · tf / |D|)"),
    ("log-tf-rarity", "Σ ln(1 + (|C| / cf) · tf / |D|)"),
    ("tf-idf-relative", "tf-idf over that of the query's best candidate"),
    ("bm25-relative", "bm25 over that of the query's best candidate"),
    ("lsi-relative", "lsi over that of the query's best candidate"),
];

/// Every feature's name and meaning, in the order of a candidate's row.
pub fn feature_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    Candidate::RANKERS.into_iter().chain(FEATURES)
}

/// Sums over the terms that a query and a document share.
#[derive(Clone, Default)]
struct SharedTerms {
    terms: f64,
    log_odds: f64,
    products: f64,
    likelihood: f64,
    tf: f64,
    idf: f64,
    log_tf: f64,
    log_share: f64,
    log_rarity: f64,
    log_share_idf: f64,
    log_share_rarity: f64,
}

/// `bm25` has a score for every document of the collection.
pub(crate) fn of(engine: &Engine, query: &Query, documents: &[u32], bm25: &[f64]) -> Matrix {
    let index = &engine.index;
    let sums = shared_terms(engine, query, documents);
    let norm =
        query.terms.iter().map(|&(term, count)| index.weigher(term)(count).powi(2)).sum::<f64>().sqrt();
    let words: u32 = query.terms.iter().map(|(_, count)| count).sum();

    let scores = |(position, &document): (usize, &u32)| {
        let document = document as usize;
        let cosine = sums[position].products / (norm * engine.norms[document]);
        [cosine, bm25[document], lsi::cosine(&query.latent, &engine.latent[document])]
    };
    let scores: Vec<_> = documents.iter().enumerate().map(scores).collect();
    let best = [0, 1, 2].map(|model| scores.iter().map(|scores| scores[model]).fold(1e-6, f64::max));

    let row = |(position, sums): (usize, &SharedTerms)| {
        let length = f64::from(index.lengths[documents[position] as usize]);
        let [tf_idf, bm25, lsi] = scores[position];
        [
            f64::from(
                query.expression.as_ref().is_some_and(|expression| expression.holds(documents[position])),
            ),
            sums.log_odds,
            tf_idf,
            bm25,
            // ln P(query | document) − ln P(query | collection), after Zhai and Lafferty (2001).
            sums.likelihood - f64::from(words) * log1p(length / MU),
            lsi,
            sums.terms / query.terms.len() as f64,
            sums.tf,
            sums.idf,
            length,
            log1p(length),
            sums.log_tf,
            sums.log_share,
            sums.log_rarity,
            sums.log_share_idf,
            sums.log_share_rarity,
            tf_idf / best[0],
            bm25 / best[1],
            lsi / best[2],
        ]
    };
    Matrix::new(documents.len(), feature_names().count(), sums.iter().enumerate().flat_map(row).collect())
}

fn shared_terms(engine: &Engine, query: &Query, documents: &[u32]) -> Vec<SharedTerms> {
    let index = &engine.index;
    let mut all = vec![SharedTerms::default(); documents.len()];
    for &(term, repeats) in &query.terms {
        let weight = index.weigher(term);
        let idf = index.documents() as f64 / term.documents.len() as f64;
        let rarity = engine.tokens / term.counts.iter().map(|&count| u64::from(count)).sum::<u64>() as f64;
        // Without judgements, a term that most documents have says nothing, rather than speaking against them.
        let log_odds = log(engine.odds_against(term)).max(0.0);
        let (log_idf, log_rarity, query_weight) = (log(idf), log(rarity), weight(repeats));
        for (sums, document) in all.iter_mut().zip(documents) {
            let Ok(position) = term.documents.binary_search(document) else { continue };
            let tf = f64::from(term.counts[position]);
            let share = tf / f64::from(index.lengths[*document as usize]);
            sums.terms += 1.0;
            sums.log_odds += log_odds;
            sums.products += query_weight * weight(term.counts[position]);
            sums.likelihood += f64::from(repeats) * log1p(tf * rarity / MU);
            sums.tf += tf;
            sums.idf += log_idf;
            sums.log_tf += log1p(tf);
            sums.log_share += log1p(share);
            sums.log_rarity += log_rarity;
            sums.log_share_idf += log1p(share * idf);
            sums.log_share_rarity += log1p(share * rarity);
        }
    }
    all
}
