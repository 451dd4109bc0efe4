//! Weka's ARFF, with dense or sparse rows.

use std::borrow::Cow;

use frame::Values;

use crate::cells::{Cells, Gathered, Places, Words};
use crate::dialect::Dialect;
use crate::lines::Lines;
use crate::{Result, limits, names};

const UNCLOSED: &str = "a quote is never closed; close or remove it";

/// Whether a file's first line that is not a comment is ARFF's.
pub fn starts(line: &str) -> bool {
    keyword(line, "@relation").or(keyword(line, "@attribute")).is_some()
}

pub fn gather(lines: Lines) -> Result<Gathered> {
    let mut attributes = Vec::new();
    let mut places = Places::new("line");
    let mut in_data = false;
    for line in lines {
        let line = line?;
        let (text, at_line) = (line.text.trim(), |cause| format!("line {}: {cause}", line.number));
        if text.is_empty() || text.starts_with('%') {
            continue;
        }
        if in_data {
            push_row(text, &mut attributes).map_err(at_line)?;
            places.lines.push(line.number as u32);
            limits::check(places.lines.len(), attributes.len())?;
        } else if let Some(declaration) = keyword(text, "@attribute") {
            attributes.push(Attribute::declare(declaration).map_err(at_line)?);
        } else if keyword(text, "@data").is_some() {
            in_data = true;
        } else if keyword(text, "@relation").is_none() {
            return Err(at_line("expected @attribute or @data; put @data above the rows".into()));
        }
    }
    let mut notes = Vec::new();
    let names = names::distinct(attributes.iter().map(|attribute| attribute.name.as_str()), &mut notes);
    let columns = attributes.into_iter().map(|attribute| attribute.store.finish()).collect();
    Ok(Gathered { names, columns, places, decimal: None, notes })
}

/// What follows a keyword, which may be in any letter case.
fn keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = line.trim_start().split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then(|| rest.trim())
}

fn push_row(text: &str, attributes: &mut [Attribute]) -> Result<()> {
    let width = attributes.len();
    if let Some(entries) = text.strip_prefix('{') {
        let entries = entries.rsplit_once('}').ok_or("a sparse row lacks its closing brace; add it")?.0;
        let cells = sparse_cells(entries, width)?;
        return attributes
            .iter_mut()
            .zip(&cells)
            .try_for_each(|(attribute, cell)| attribute.push(cell.as_deref()));
    }
    let mut cells = Dialect::Arff.split(text).map_err(|_| UNCLOSED)?;
    if cells.len() == 1 && width > 1 {
        cells = text.split_whitespace().map(Cow::from).collect();
    }
    if cells.len() == width + 1 && cells[width].is_empty() {
        cells.pop();
    }
    if cells.len() != width {
        return Err(format!("it has {} values for {width} attributes; give each attribute one", cells.len()));
    }
    attributes.iter_mut().zip(&cells).try_for_each(|(attribute, cell)| attribute.push(Some(cell)))
}

/// The cells of `index value, index value, …`.
fn sparse_cells(entries: &str, width: usize) -> Result<Vec<Option<Cow<'_, str>>>> {
    let mut cells = vec![None; width];
    let mut rest = entries.trim();
    while !rest.is_empty() {
        let (index, after) = rest.split_once([' ', '\t']).unwrap_or((rest, ""));
        let slot = index.parse().ok().and_then(|index: usize| cells.get_mut(index));
        let slot =
            slot.ok_or_else(|| format!("`{index}` is not an attribute's index; they are below {width}"))?;
        let (cell, after) = Dialect::Arff.first_cell(after).map_err(|_| UNCLOSED)?;
        *slot = Some(cell);
        rest = after.trim_start_matches([',', ' ', '\t']);
    }
    Ok(cells)
}

struct Attribute {
    name: String,
    store: Store,
}

enum Store {
    Numeric(Vec<f64>),
    Nominal {
        declared: Vec<String>,
        words: Words,
    },
    /// Strings and dates, which are understood as a text file's are.
    Other(Words),
}

impl Attribute {
    fn declare(declaration: &str) -> Result<Self> {
        let (name, kind) = Dialect::Arff.quoted(declaration).map_err(|_| UNCLOSED)?.unwrap_or_else(|| {
            let (name, kind) =
                declaration.split_at(declaration.find([' ', '\t', '{']).unwrap_or(declaration.len()));
            (name.into(), kind)
        });
        let is_one_of = |kinds: &[&str]| kinds.iter().any(|word| keyword(kind, word).is_some());
        let store =
            if let Some((levels, _)) = kind.trim().strip_prefix('{').and_then(|rest| rest.rsplit_once('}')) {
                let declared = Dialect::Arff.split(levels).map_err(|_| UNCLOSED)?;
                Store::Nominal {
                    declared: declared.into_iter().map(Cow::into_owned).collect(),
                    words: Words::default(),
                }
            } else if is_one_of(&["numeric", "real", "integer"]) {
                Store::Numeric(Vec::new())
            } else if is_one_of(&["string", "date"]) {
                Store::Other(Words::default())
            } else {
                let kind = kind.trim();
                return Err(format!(
                    "attribute `{name}` has the type `{kind}`; use numeric, string, date or {{…}}"
                ));
            };
        Ok(Self { name: name.into(), store })
    }

    /// A cell that a sparse row leaves out is zero, or the first declared level.
    fn push(&mut self, cell: Option<&str>) -> Result<()> {
        let name = &self.name;
        match (&mut self.store, cell) {
            (Store::Numeric(numbers), None) => numbers.push(0.0),
            (Store::Numeric(numbers), Some("?" | "")) => numbers.push(f64::NAN),
            (Store::Numeric(numbers), Some(cell)) => numbers.push(cell.parse().map_err(|_| {
                format!(
                    "attribute `{name}` is numeric and has `{cell}`; write a number, or ? if it is missing"
                )
            })?),
            (Store::Nominal { declared, words }, None) => words.push(&declared[0]),
            (Store::Nominal { words, .. } | Store::Other(words), None | Some("?" | "")) => words.push(""),
            (Store::Nominal { declared, words }, Some(cell)) => {
                if !words.spellings.contains(cell) && !declared.iter().any(|level| level == cell) {
                    let cure = error::suggestion(cell, declared.iter().map(String::as_str));
                    return Err(format!("attribute `{name}` does not declare `{cell}`; {cure}"));
                }
                words.push(cell);
            }
            (Store::Other(words), Some(cell)) => words.push(cell),
        }
        Ok(())
    }
}

impl Store {
    fn finish(self) -> Cells {
        match self {
            Self::Numeric(numbers) => Cells::Typed(Values::Number(numbers)),
            Self::Nominal { words, .. } => Cells::Typed(words.into_text()),
            Self::Other(words) => Cells::Words(words),
        }
    }
}
