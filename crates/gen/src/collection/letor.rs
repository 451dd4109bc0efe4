//! LETOR: `grade qid:7 1:0.5 2:0.1 #docid = GX004`, a line for each query and candidate.

use std::collections::HashMap;
use std::path::Path;

use artifact::records::{Judgement, Query};
use error::{Error, Result};
use frame::{Column, Table, Values};
use pipeline::{Candidate, Reading};

use super::files::{FileReader, filled_lines};

/// What a LETOR file holds.
pub(super) struct Letor {
    pub queries: Vec<Query>,
    pub judgements: Vec<Judgement>,
    /// The columns `query` and `document`, and then the features.
    pub features: Table,
}

pub(super) fn read(path: &Path, reader: &mut FileReader) -> Result<Letor> {
    let judgements = reader.read(path, judgements)?;
    let reading = Reading { encoding: reader.encoding.map(String::from), ..Reading::default() };
    let mut features = table::read(path, &reading)?.table;
    features.columns.retain(|column| column.name.parse::<u64>().is_ok());
    if features.rows() != judgements.len() {
        return Err(Error::input(format!(
            "{}: it has no features; give them after the query, such as 1:0.5",
            path.display()
        )));
    }
    let query_ids = Values::text(judgements.iter().map(|judgement| Some(judgement.query.as_str())));
    let document_ids = Values::text(judgements.iter().map(|judgement| Some(judgement.document.as_str())));
    let Values::Text { levels, .. } = &query_ids else { unreachable!("ids are text") };
    let queries = levels.iter().map(|query| Query { query: query.clone(), text: String::new() }).collect();
    let ids = [Column::new(Candidate::QUERY, query_ids), Column::new(Candidate::DOCUMENT, document_ids)];
    features.columns.splice(..0, ids);
    Ok(Letor { queries, judgements, features })
}

/// Parses each line's grade, query and document. A document without a `docid` is named for its line.
fn judgements(text: &str) -> Result<Vec<Judgement>, String> {
    let (mut judgements, mut line_of_pair) = (Vec::new(), HashMap::new());
    for table::Line { number, text, .. } in filled_lines(text) {
        let (cells, comment) = text.split_once('#').unwrap_or((text, ""));
        let mut cells = cells.split_whitespace();
        let Some(grade) = cells.next() else { continue };
        let grade = grade.parse::<f64>().ok().filter(|grade| grade.fract() == 0.0);
        let (grade, query) = grade.zip(cells.next().and_then(|cell| cell.strip_prefix("qid:"))).ok_or_else(|| {
            format!("line {number}: LETOR's lines start with a whole grade and a query, such as `2 qid:7`; correct it")
        })?;
        let named = comment
            .split_once("docid")
            .and_then(|(_, rest)| rest.split([' ', '=']).find(|id| !id.is_empty()));
        let document = named.map_or_else(|| format!("line-{number}"), String::from);
        if let Some(other) = line_of_pair.insert((query, document.clone()), number) {
            return Err(format!(
                "line {number}: the document `{document}` for query `{query}` is a duplicate of line {other}; remove one"
            ));
        }
        judgements.push(Judgement { query: query.into(), document, grade: grade.max(0.0) as usize });
    }
    Ok(judgements)
}
