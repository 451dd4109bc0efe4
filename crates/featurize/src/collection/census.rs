//! Counting what is awkward in a collection, and saying what becomes of it.

use artifact::records::{IndexedDocument, Judgement, Query};
use error::{Error, Result};
use pipeline::CollectionSource;
use rustc_hash::FxHashSet;
use text::{Census, Index, LSI_DOCUMENTS, LSI_TERMS};

use super::{Grades, Rows};
use crate::findings::{Findings, counted, listed};

/// The queries that have a judgement. The others cannot be scored.
pub fn judged_queries(
    queries: Vec<Query>,
    judgements: &[Judgement],
    grades: &Grades,
    findings: &mut Findings,
) -> Result<Vec<Query>> {
    let (judged, unjudged): (Vec<_>, Vec<_>) =
        queries.into_iter().partition(|query| grades.contains_key(&*query.query));
    if let ([], [query, ..], [judgement, ..]) = (&judged[..], &unjudged[..], judgements) {
        return Err(Error::input(format!(
            "no query has a judgement: the queries have ids such as `{}`, and the judgements such as `{}`; make them agree",
            query.query, judgement.query
        )));
    }
    let known: FxHashSet<_> = judged.iter().map(|query| &query.query).collect();
    let unknown = judgements.iter().map(|one| &one.query).filter(|query| !known.contains(query));
    count(
        findings,
        "unjudged-queries",
        "queries without judgements, left out",
        unjudged.iter().map(|one| &one.query),
    );
    count(findings, "unknown-queries", "judgements for unknown queries, left out", unknown);
    Ok(judged)
}

pub fn of_documents(
    source: &CollectionSource,
    documents: &[IndexedDocument],
    index: &Index,
    Census { empty, foreign }: &Census,
    judgements: &[Judgement],
    findings: &mut Findings,
) {
    let terms = index.terms().len();
    let size =
        format!("indexed {} with {}", counted(documents.len(), "document"), counted(terms, "distinct term"));
    findings.add("index", None, size);
    let id = |&position: &usize| &documents[position].document;
    count(findings, "empty-documents", "empty documents, which no query can retrieve", empty.iter().map(id));
    let what = format!(
        "documents that do not read as {}, indexed as if they were (--language names another)",
        source.language
    );
    count(findings, "other-language", &what, foreign.iter().map(id));
    let known: FxHashSet<_> = documents.iter().map(|document| &document.document).collect();
    let unknown = judgements.iter().map(|one| &one.document).filter(|document| !known.contains(document));
    let what = "judgements of unknown documents, of which the relevant count against every ranker";
    count(findings, "unknown-documents", what, unknown);
    if source.dimensions > 0 && (documents.len() > LSI_DOCUMENTS || terms > LSI_TERMS) {
        let message = format!(
            "LSI's space comes from {} documents and the {} commonest terms, and all documents are folded into it",
            documents.len().min(LSI_DOCUMENTS),
            terms.min(LSI_TERMS)
        );
        findings.add("lsi-sample", None, message);
    }
}

/// Refuses unless one query can be trained on and another tested.
pub fn of_candidates(
    rows: &Rows,
    labels: &[u32],
    queries: &[Query],
    grades: &Grades,
    findings: &mut Findings,
) -> Result<()> {
    let is_useful = |own: &&Vec<u32>| own.iter().any(|&row| labels[row as usize] == 1);
    let useful = rows.of_query.iter().filter(is_useful).count();
    if useful < 2 {
        return Err(Error::input(format!(
            "at least 2 queries need a relevant document among their candidates, and {useful} have one; check that \
             the judgements name the documents by their ids, and that --language is right"
        )));
    }
    let relevant = |query: &Query| grades[&*query.query].values().filter(|&&grade| grade > 0).count();
    let hopeless = queries.iter().filter(|query| relevant(query) == 0).map(|query| &query.query);
    count(findings, "no-relevant-documents", "queries with no relevant document, which score 0", hopeless);
    let unanswered = queries.iter().zip(&rows.of_query).filter(|(_, own)| own.is_empty());
    let what = "queries with no term of the index, which retrieve nothing and score 0";
    count(findings, "no-candidates", what, unanswered.map(|(query, _)| &query.query));
    let (all, found) = (queries.iter().map(relevant).sum::<usize>(), labels.iter().sum::<u32>() as usize);
    if found < all {
        let message = format!(
            "relevant documents that are not among their query's candidates, and count against every ranker: {} of {all}",
            all - found
        );
        findings.add("never-retrieved", None, message);
    }
    Ok(())
}

/// Says how many there are of something, with the first few ids.
fn count<'a>(findings: &mut Findings, kind: &str, what: &str, ids: impl Iterator<Item = &'a String>) {
    let ids: Vec<_> = ids.map(|id| format!("`{}`", id.escape_debug())).collect();
    if !ids.is_empty() {
        findings.add(kind, None, format!("{what}: {} ({})", ids.len(), listed(&ids)));
    }
}
