//! Each query's candidates and their features: retrieved from a new index, or as a LETOR file gave them.

use crate::Run;
use artifact::Output;
use artifact::records::{Document, IndexedDocument, Judgement, Query, table_path};
use error::{Error, Result};
use frame::{Column, Values};
use pipeline::CollectionSource;
use rayon::prelude::*;
use text::{Analyser, Engine, Index};

use super::census;
use crate::findings::Findings;

/// This many rows take about 8 GB on their way through the stages.
const MOST_ROWS: usize = 20_000_000;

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
    if rows > MOST_ROWS {
        return Err(Error::input(format!(
            "the queries would have {rows} candidates, and the limit is {MOST_ROWS}; lower --depth"
        )));
    }
    let analyser = Analyser::new(source, &run.read_of(&name)?)?;
    let (index, awkward) = Index::build(&documents, &analyser);
    let documents: Vec<_> = documents.into_par_iter().map(indexed).collect();
    census::of_documents(source, &documents, &index, &awkward, judgements, findings);
    let engine = Engine::fit(index, analyser, source.dimensions, run.seed().child("lsi"));
    output.write_of(&name, engine.index.terms())?;
    output.write_of(&name, &documents)?;

    let found: Vec<_> =
        queries.par_iter().map(|query| engine.candidates(&query.text, source.depth)).collect();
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
