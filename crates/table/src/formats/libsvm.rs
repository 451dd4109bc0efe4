//! LIBSVM and SVMlight: `label qid:7 1:0.5 4:2 # comment`. Features are named by their indices.

use std::collections::BTreeMap;

use crate::cells::{Cells, TextCells};
use crate::note::excerpt;
use crate::raw::{Heading, RawColumn, RawTable, RowNumbers};
use crate::request::Request;
use crate::{Result, limits, text};

/// One value that is not zero.
struct SparseValue {
    row: u32,
    value: f64,
}

/// Whether a text is LIBSVM's: its first line with more than a label has a label and then features.
///
/// A row whose features are all zero is only its label.
pub fn recognises(text: &str) -> bool {
    for line in text::lines(text) {
        let mut tokens = tokens(line.text).peekable();
        if tokens.next().is_some_and(|label| label.parse::<f64>().is_err()) {
            return false;
        }
        if tokens.peek().is_some() {
            return tokens.all(|token| token.starts_with("qid:") || feature(token).is_some());
        }
    }
    false
}

/// Reads a LIBSVM text. A feature of the known table that it never mentions is zero in every row.
pub fn read(text: &str, request: &Request) -> Result<RawTable> {
    let (mut labels, mut queries) = (TextCells::default(), TextCells::default());
    let known = request.required_columns().filter_map(|input| input.name.parse().ok());
    // Rows stay sparse until the table is known to be within the limits.
    let mut features: BTreeMap<u64, Vec<SparseValue>> = known.map(|index| (index, Vec::new())).collect();
    let mut line_numbers = Vec::new();
    for line in text::lines(text) {
        let mut tokens = tokens(line.text).peekable();
        let Some(label) = tokens.next() else { continue };
        let row = line_numbers.len() as u32;
        labels.push(label);
        queries.push(tokens.next_if(|token| token.starts_with("qid:")).map_or("", |token| &token[4..]));
        for token in tokens {
            let (index, value) = feature(token).ok_or_else(|| {
                format!(
                    "line {}: {} is not an index and a number, such as 3:0.5; correct it",
                    line.number,
                    excerpt(token)
                )
            })?;
            features.entry(index).or_default().push(SparseValue { row, value });
        }
        line_numbers.push(line.number as u32);
        limits::check(line_numbers.len(), features.len())?;
    }
    let column = |name: String, cells| RawColumn { heading: Heading { name, ..Heading::default() }, cells };
    let mut columns = vec![column("label".into(), Cells::Text(labels))];
    if !queries.spellings.is_empty() {
        columns.push(column("qid".into(), Cells::Categories(queries)));
    }
    for (index, entries) in features {
        let mut numbers = vec![0.0; line_numbers.len()];
        entries.into_iter().for_each(|SparseValue { row, value }| numbers[row as usize] = value);
        columns.push(column(index.to_string(), Cells::Numbers(numbers)));
    }
    Ok(RawTable {
        row_numbers: RowNumbers::new("line", line_numbers),
        ..RawTable::typed(columns, Vec::new())
    })
}

fn tokens(line: &str) -> impl Iterator<Item = &str> {
    line.split('#').take(1).flat_map(str::split_ascii_whitespace)
}

/// Reads `index:value`.
fn feature(token: &str) -> Option<(u64, f64)> {
    let (index, value) = token.split_once(':')?;
    Some((index.parse().ok()?, value.parse().ok()?))
}
