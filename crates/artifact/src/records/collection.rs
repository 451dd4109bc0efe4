//! What the stages write of a collection. Each collection has a file of its own in each folder here.

use crate::record::record;
use crate::{Folder, Output, Record, file_name};
use error::Result;

record! {
    /// A document, as imported or simulated.
    Document in "gen/documents" {
        document: String,
        title: String,
        text: String,
    }

    Query in "gen/queries" {
        query: String,
        text: String,
    }

    /// How relevant a document is to a query. A grade of 0 is irrelevant.
    Judgement in "gen/judgements" {
        query: String,
        document: String,
        grade: usize,
    }

    /// A word, and the lemma that replaces it.
    Lemma in "gen/lemmas" {
        word: String,
        lemma: String,
    }

    /// A line of the inverted index, in order of term.
    IndexedTerm in "featurize/index/terms" {
        term: String,
        /// The documents that have it, as ascending places among the indexed documents.
        documents: Vec<u32>,
        /// How often each has it.
        counts: Vec<u32>,
        /// Its place in the latent semantic space. Empty for a term that is left out of that.
        latent: Vec<f32>,
    }

    IndexedDocument in "featurize/index/documents" {
        document: String,
        /// Its title, or else its first words.
        heading: String,
    }

    /// A query that has judgements.
    JudgedQuery in "featurize/queries" {
        query: String,
        candidates: usize,
        /// The fold of `main` that tests it. Null for a query that only trains.
        fold: Option<usize>,
    }

    /// One metric of one model's ranking for one query.
    QueryScore in "evaluate/queries" {
        task: String,
        model: String,
        query: String,
        metric: String,
        value: f64,
    }
}

/// A model's TREC run file.
pub fn run_file_path(task: &str, model: &str) -> String {
    format!("evaluate/runs/{}/{}.txt", file_name(task), file_name(model))
}

fn path_of<R: Record>(collection: &str) -> String {
    format!("{}/{}.parquet", R::PATH, file_name(collection))
}

impl Folder {
    /// One collection's records of a type.
    pub fn read_of<R: Record>(&self, collection: &str) -> Result<Vec<R>> {
        self.files(&path_of::<R>(collection))?.first().map_or(Ok(Vec::new()), |path| self.read_from(path))
    }
}

impl Output<'_> {
    pub fn write_of<R: Record>(&self, collection: &str, rows: &[R]) -> Result<()> {
        self.write_to(&path_of::<R>(collection), rows)
    }
}
