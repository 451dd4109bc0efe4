//! LETOR: `grade qid:7 1:0.5 2:0.1 #docid = GX004`, a line for each query and candidate.

use std::collections::HashMap;
use std::path::Path;

use artifact::records::{Judgement, Query};
use error::Result;
use frame::{Column, Table, Values};
use pipeline::{Candidate, Reading};

use super::{Collection, earlier, files, in_file};

/// The queries and judgements, and a table of `query`, `document` and the features.
pub(super) fn read(path: &Path) -> Result<(Collection, Table)> {
    let judgements = judgements(path).map_err(in_file(path))?;
    let mut table = table::read(path, &Reading::default())?.table;
    table.columns.retain(|column| column.name.parse::<u64>().is_ok());
    if table.rows() != judgements.len() {
        return Err(in_file(path)("it has no features; give them after the query, such as 1:0.5".into()));
    }
    let queries = Values::text(judgements.iter().map(|one| Some(one.query.as_str())));
    let documents = Values::text(judgements.iter().map(|one| Some(one.document.as_str())));
    let Values::Text { levels, .. } = &queries else { unreachable!("ids are text") };
    let records = levels.iter().map(|query| Query { query: query.clone(), text: String::new() }).collect();
    table
        .columns
        .splice(..0, [Column::new(Candidate::QUERY, queries), Column::new(Candidate::DOCUMENT, documents)]);
    Ok((Collection { queries: records, judgements, ..Collection::default() }, table))
}

/// A document without a `docid` is named for its line.
fn judgements(path: &Path) -> Result<Vec<Judgement>, String> {
    let (mut judgements, mut first) = (Vec::new(), HashMap::new());
    for table::Line { number, text } in files::lines(path)? {
        let (cells, comment) = text.split_once('#').unwrap_or((&text, ""));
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
        if let Some(other) = earlier(&mut first, (query.to_owned(), document.clone()), number) {
            return Err(format!(
                "line {number}: the document `{document}` for query `{query}` is a duplicate of line {other}; remove one"
            ));
        }
        judgements.push(Judgement { query: query.into(), document, grade: grade.max(0.0) as usize });
    }
    Ok(judgements)
}
