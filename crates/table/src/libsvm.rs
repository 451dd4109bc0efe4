//! LIBSVM and SVMlight: `label qid:7 1:0.5 4:2 # comment`. Features are named by their indices.

use std::collections::BTreeMap;

use frame::{Table, Values};

use crate::cells::{Cells, Gathered, Places, Words};
use crate::lines::Lines;
use crate::{Result, limits};

/// Whether a file's first line that is not a comment is LIBSVM's.
pub fn starts(line: &str) -> bool {
    let mut tokens = tokens(line);
    let has_label = tokens.next().is_some_and(|label| label.parse::<f64>().is_ok());
    let mut pairs = tokens.peekable();
    has_label
        && pairs.peek().is_some()
        && pairs.all(|token| token.starts_with("qid:") || pair(token).is_some())
}

/// A feature of `like` that the file never mentions is zero in every row.
pub fn gather(lines: Lines, like: Option<&Table>) -> Result<Gathered> {
    let (mut labels, mut queries) = (Words::default(), Words::default());
    let known = like.into_iter().flat_map(Table::names).filter_map(|name| name.parse().ok());
    // Rows stay sparse until the table is known to be within the limits.
    let mut features: BTreeMap<u64, Vec<(u32, f64)>> = known.map(|index| (index, Vec::new())).collect();
    let mut places = Places::new("line");
    for line in lines {
        let line = line?;
        let mut tokens = tokens(&line.text).peekable();
        let Some(label) = tokens.next() else { continue };
        let row = places.lines.len() as u32;
        labels.push(label);
        queries.push(tokens.next_if(|token| token.starts_with("qid:")).map_or("", |token| &token[4..]));
        for token in tokens {
            let (index, value) = pair(token).ok_or_else(|| {
                format!(
                    "line {}: `{token}` is not an index and a number, such as 3:0.5; correct it",
                    line.number
                )
            })?;
            features.entry(index).or_default().push((row, value));
        }
        places.lines.push(line.number as u32);
        limits::check(places.lines.len(), features.len())?;
    }
    let mut columns = vec![("label".to_owned(), Cells::Words(labels))];
    if !queries.spellings.is_empty() {
        columns.push(("qid".into(), Cells::Typed(queries.into_text())));
    }
    for (index, entries) in features {
        let mut numbers = vec![0.0; places.lines.len()];
        entries.into_iter().for_each(|(row, value)| numbers[row as usize] = value);
        columns.push((index.to_string(), Cells::Typed(Values::Number(numbers))));
    }
    let (names, columns) = columns.into_iter().unzip();
    Ok(Gathered { names, columns, places, decimal: None, notes: Vec::new() })
}

fn tokens(line: &str) -> impl Iterator<Item = &str> {
    line.split('#').take(1).flat_map(str::split_ascii_whitespace)
}

fn pair(token: &str) -> Option<(u64, f64)> {
    let (index, value) = token.split_once(':')?;
    Some((index.parse().ok()?, value.parse().ok()?))
}
