//! `[[collection]]`: documents, queries and judgements, whose task is to rank.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Source, TaskPlan};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CollectionSource {
    /// A folder in BEIR or TREC layout, relative to the pipeline file.
    pub path: Option<PathBuf>,
    /// In place of `path`: a LETOR file, which has features and no text.
    pub letor: Option<PathBuf>,
    /// In place of `path`: the size of a collection to simulate.
    pub synthetic: Option<SyntheticCollection>,
    /// The task's name. The default is the name of the folder or the file.
    pub name: Option<String>,
    /// The file of judgements, where the folder has several.
    pub judgements: Option<PathBuf>,
    /// The encoding of files that are not UTF-8, such as "gbk".
    pub encoding: Option<String>,
    /// Whose stop words and stemmer to use, such as "french", or "none".
    pub language: String,
    /// Whether the language's stop words are left out.
    pub stop_words: bool,
    /// Whether words are cut to their Snowball stems.
    pub stem: bool,
    /// A file with a word and its lemma on each line. Lemmas replace their words before stemming.
    pub lemmas: Option<PathBuf>,
    /// How many of BM25's best documents are each query's candidates.
    pub depth: usize,
    /// How many irrelevant candidates of each query are drawn to train on. Test queries keep them all.
    pub negatives: usize,
    /// The dimensions of latent semantic indexing. With 0 there is none.
    pub dimensions: usize,
    /// Who made the data; the report shows it.
    pub credit: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SyntheticCollection {
    pub documents: usize,
    pub queries: usize,
    /// How many documents are judged for each query. All the relevant ones are among them.
    pub judged: usize,
}

/// The names in the features file of a collection, whose rows are pairs of a query and a document.
pub struct Candidate;

impl Candidate {
    pub const QUERY: &str = "query";
    pub const DOCUMENT: &str = "document";
    pub const TARGET: &str = "relevance";
    pub const CLASSES: [&str; 2] = ["irrelevant", "relevant"];
    /// 1 for a row that may train: a relevant candidate, or an irrelevant one that was drawn.
    pub const SAMPLED: &str = "sampled";
    /// The scheme that scores accuracy on the sampled rows of a fifth of the queries.
    pub const EIGHTY_TWENTY: &str = "80:20";

    /// The rankers that learn nothing. Their scores are the first predictors, in this order.
    pub const RANKERS: [(&str, &str); 6] = [
        ("boolean", "whether a document satisfies the query; plain words are all required"),
        ("binary-independence", "the probabilistic model that sums the log-odds of the matching terms"),
        ("tf-idf", "the vector space model: the cosine of logarithmic TF-IDF weights"),
        ("bm25", "Okapi BM25, with k1 = 1.2 and b = 0.75"),
        ("query-likelihood", "a language model of each document, with Dirichlet smoothing"),
        ("lsi", "latent semantic indexing: the cosine after a truncated SVD"),
    ];
}

impl Default for CollectionSource {
    fn default() -> Self {
        Self {
            path: None,
            letor: None,
            synthetic: None,
            name: None,
            judgements: None,
            encoding: None,
            language: "english".into(),
            stop_words: true,
            stem: true,
            lemmas: None,
            depth: 1000,
            negatives: 100,
            dimensions: 200,
            credit: None,
        }
    }
}

impl Default for SyntheticCollection {
    fn default() -> Self {
        Self { documents: 2400, queries: 240, judged: 100 }
    }
}

impl CollectionSource {
    pub fn name(&self) -> String {
        let folder = || Some(self.path.as_ref()?.file_name()?.to_string_lossy().into_owned());
        let file = || self.letor.as_deref().map(frame::names::file_stem);
        self.name.clone().or_else(folder).or_else(file).unwrap_or_else(|| "collection".into())
    }

    pub fn has_text(&self) -> bool {
        self.letor.is_none()
    }

    /// Whether one of the unlearned rankers has anything to rank it by.
    pub fn suits(&self, ranker: &str) -> bool {
        self.has_text() && (ranker != "lsi" || self.dimensions > 0)
    }

    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        [&mut self.path, &mut self.letor, &mut self.judgements, &mut self.lemmas].into_iter().flatten()
    }
}

impl Source for CollectionSource {
    fn tasks(&self) -> Vec<TaskPlan> {
        vec![TaskPlan {
            name: self.name(),
            target: Candidate::TARGET.into(),
            synthetic: self.synthetic.is_some(),
            credit: self.credit.clone(),
            ..TaskPlan::default()
        }]
    }

    fn check(&self) -> Result<(), String> {
        let origins = [self.path.is_some(), self.letor.is_some(), self.synthetic.is_some()];
        if origins.into_iter().filter(|&is_set| is_set).count() != 1 {
            return Err("a [[collection]] needs just one of `path`, `letor` and `synthetic`".into());
        }
        let size = self.synthetic.unwrap_or_default();
        let ranges = [
            ("depth", self.depth, 1, 100_000),
            ("negatives", self.negatives, 1, 100_000),
            ("dimensions", self.dimensions, 0, 1000),
            ("documents", size.documents, 200, 1_000_000),
            ("queries", size.queries, 5, 10_000),
            ("judged", size.judged, 1, size.documents.min(1000)),
        ];
        match ranges.into_iter().find(|&(_, value, least, most)| !(least..=most).contains(&value)) {
            Some((name, value, least, most)) => {
                Err(format!("{name} is {value}; it must be from {least} to {most}"))
            }
            None => Ok(()),
        }
    }
}
