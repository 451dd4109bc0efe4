//! Each query's candidates and their features: retrieved from a new index, or as a LETOR file gave them.

use crate::Run;
use artifact::Output;
use artifact::records::{Document, IndexedDocument, Judgement, Query, table_path};
use error::{Error, Result};
use frame::{Column, Values};
use pipeline::CollectionSource;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use text::{Analyser, Engine, Index};

use super::census;
use crate::findings::Findings;

/// This many rows take about 8 GB on their way through the stages.
const MAX_ROWS: usize = 20_000_000;

pub struct Rows {
    /// Each judged query's rows.
    pub of_query: Vec<Vec<u32>>,
    /// Each row's place among `names`.
    pub documents: Vec<u32>,
    pub names: Vec<String>,
    /// Each predictor, and what it means.
    pub features: Vec<(Column, &'static str)>,
}

/// Indexes the documents, writes the index, and runs the queries. No judgement reaches a feature.
pub fn retrieve(
    run: &Run,
    output: &Output,
    source: &CollectionSource,
    queries: &[Query],
    judgements: &[Judgement],
    findings: &mut Findings,
) -> Result<Rows> {
    let name = source.name();
    let documents: Vec<Document> = run.read_of(&name)?;
    let rows = queries.len() * source.depth.min(documents.len());
    if rows > MAX_ROWS {
        return Err(Error::input(format!(
            "the queries would have {rows} candidates, and the limit is {MAX_ROWS}; lower --depth"
        )));
    }
    let analyser = Analyser::new(source, &run.read_of(&name)?)?;
    let (index, awkward) = Index::build(&documents, &analyser);
    let own_documents = own_documents(queries, &documents, findings);
    let documents: Vec<_> = documents.into_par_iter().map(indexed).collect();
    census::of_documents(source, &documents, &index, &awkward, judgements, findings);
    let engine = Engine::fit(index, analyser, source.dimensions, run.seed().child("lsi"));
    output.write_of(&name, engine.index.terms())?;
    output.write_of(&name, &documents)?;

    let candidates =
        |(query, own): (&Query, Option<u32>)| engine.candidates_without(&query.text, source.depth, own);
    let found: Vec<_> = queries.par_iter().zip(own_documents).map(candidates).collect();
    drop(engine);
    let mut numbers = 0..;
    let column = |(j, (name, meaning)): (usize, (&str, &'static str))| {
        let values = found.iter().flat_map(|found| found.features.column(j));
        (Column::new(name, Values::Number(values.collect())), meaning)
    };
    Ok(Rows {
        of_query: found.iter().map(|found| numbers.by_ref().take(found.documents.len()).collect()).collect(),
        documents: found.iter().flat_map(|found| &found.documents).copied().collect(),
        names: documents.into_iter().map(|document| document.document).collect(),
        features: text::feature_names().enumerate().collect::<Vec<_>>().into_par_iter().map(column).collect(),
    })
}

/// Finds each query's own document, where queries are documents of the collection, as in ArguAna.
///
/// It has the query's id. Queries and documents that are merely both numbered from 1 share ids by accident, so
/// a document with such an id must have the query's words too.
fn own_documents(queries: &[Query], documents: &[Document], findings: &mut Findings) -> Vec<Option<u32>> {
    let index_of: FxHashMap<&str, u32> =
        documents.iter().map(|document| document.document.as_str()).zip(0..).collect();
    let own_document = |query: &Query| {
        let index = *index_of.get(query.query.as_str())?;
        let Document { title, text, .. } = &documents[index as usize];
        let is_query = |words: &str| words.split_whitespace().eq(query.text.split_whitespace());
        let is_numbered = query.query.bytes().all(|byte| byte.is_ascii_digit());
        (!is_numbered || is_query(text) || is_query(&format!("{title} {text}"))).then_some(index)
    };
    let own: Vec<_> = queries.iter().map(own_document).collect();
    let count = own.iter().flatten().count();
    if count > 0 {
        let message =
            format!("a query's own document is no candidate for it; {count} of {} have one", own.len());
        findings.add("own-documents", None, message);
    }
    own
}

fn indexed(Document { document, title, text }: Document) -> IndexedDocument {
    const WORDS: usize = 14;
    let start = text::strip_tags(if title.trim().is_empty() { &text } else { &title });
    IndexedDocument { document, heading: start.split_whitespace().take(WORDS).collect::<Vec<_>>().join(" ") }
}

/// Gen's table has the query, the document, then the features. Its queries are in order of first appearance.
pub fn given(run: &Run, name: &str) -> Result<Rows> {
    let path = table_path(name);
    let mut columns = run.read_table(&path)?.columns.into_iter();
    let mut next = || columns.next().map(|column| column.values);
    let (Some(Values::Text { levels, codes }), Some(Values::Text { levels: names, codes: documents })) =
        (next(), next())
    else {
        return Err(Error::damaged(&run.path(&path), "it does not start with the queries and the documents"));
    };
    let mut of_query = vec![Vec::new(); levels.len()];
    codes.into_iter().zip(0..).for_each(|(query, row)| of_query[query as usize].push(row));
    Ok(Rows {
        of_query,
        documents,
        names,
        features: columns.map(|column| (column, "a feature of the file")).collect(),
    })
}
