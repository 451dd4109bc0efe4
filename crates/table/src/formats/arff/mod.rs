//! Weka's ARFF, with dense or sparse rows. What its header declares holds.

mod dates;
mod tokens;

use frame::Kind;
use indexmap::IndexSet;
use pipeline::DateOrder;

use self::dates::{DEFAULT_FORMAT, DateFormat};
use self::tokens::{Delimiter, Token};
use crate::cells::{Cells, TextCells};
use crate::note::{Note, excerpt};
use crate::parse::date::WrittenDate;
use crate::raw::{Heading, RawColumn, RawTable, RowNumbers};
use crate::request::{Expected, Goal, Request};
use crate::{Result, limits, names, text};

/// Whether a file's first line that is not a comment is ARFF's.
pub fn recognises(line: &str) -> bool {
    after_keyword(line, "@relation").or(after_keyword(line, "@attribute")).is_some()
}

/// Reads an ARFF text.
pub fn read(text: &str, request: &Request) -> Result<RawTable> {
    let (mut attributes, mut line_numbers, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    let (mut is_in_data, mut first_weighted_line) = (false, None);
    for line in text::lines(text) {
        let content = line.text.trim();
        let at_line = |cause| format!("line {}: {cause}", line.number);
        if content.is_empty() || content.starts_with('%') {
            continue;
        }
        if is_in_data {
            let row = parse_row(content, attributes.len()).map_err(at_line)?;
            let mut pairs = attributes.iter_mut().zip(&row.values);
            pairs
                .try_for_each(|(attribute, value)| Attribute::push(attribute, value.as_ref()))
                .map_err(at_line)?;
            first_weighted_line = first_weighted_line.or(row.has_weight.then_some(line.number));
            line_numbers.push(line.number as u32);
        } else if let Some(declaration) = after_keyword(content, "@attribute") {
            attributes.push(Attribute::declare(declaration).map_err(at_line)?);
        } else if after_keyword(content, "@data").is_some() {
            is_in_data = true;
        } else if after_keyword(content, "@relation").is_none() {
            return Err(at_line("expected @attribute or @data; put @data above the rows".into()));
        }
        limits::check(line_numbers.len(), attributes.len())?;
    }
    if let Some(line) = first_weighted_line {
        notes.push(Note::on_table(format!(
            "rows have weights, as in line {line}, which are not used: each row counts once"
        )));
    }
    let headings = names::headings(attributes.iter().map(|attribute| attribute.name.as_str()), &mut notes);
    let expected = request.expect(headings.iter())?;
    let row_numbers = RowNumbers::new("line", line_numbers);
    let mut columns = Vec::new();
    for ((attribute, heading), expected) in attributes.into_iter().zip(headings).zip(&expected) {
        columns.push(attribute.into_column(heading, expected, &row_numbers)?);
    }
    Ok(RawTable { row_numbers, ..RawTable::typed(columns, notes) })
}

/// Returns what follows a keyword, which may be in any letter case.
fn after_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = line.trim_start().split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then(|| rest.trim())
}

/// A line of data.
struct Instance<'a> {
    /// One for each attribute. A sparse row leaves some out.
    values: Vec<Option<Token<'a>>>,
    has_weight: bool,
}

fn parse_row(line: &str, width: usize) -> Result<Instance<'_>> {
    if let Some(after_brace) = line.strip_prefix('{') {
        return parse_sparse_row(after_brace, width);
    }
    let mut found = 0;
    for delimiter in [Delimiter::Comma, Delimiter::CommaOrSpace] {
        let mut values = tokens::split(line, delimiter)?;
        let is_weight =
            |last: &mut Token| !last.is_quoted && last.text.starts_with('{') && last.text.ends_with('}');
        let has_weight = values.len() == width + 1 && values.pop_if(is_weight).is_some();
        if values.len() == width + 1 {
            values.pop_if(|last| last.text.is_empty());
        }
        // In `1 'a, b'` and `1,a {5}`, a space parts two values, as only Weka's way of splitting finds.
        let hides_another = |token: &Token| {
            let mut later_words = token.text.split_whitespace().skip(1);
            !token.is_quoted && later_words.any(|word| word.starts_with(['\'', '"', '{']))
        };
        if values.len() == width && !values.iter().any(hides_another) {
            return Ok(Instance { values: values.into_iter().map(Some).collect(), has_weight });
        }
        found = if found > 1 { found } else { values.len() };
    }
    Err(format!("it has {found} values for {width} attributes; give each attribute one"))
}

/// Reads `index value, index value, …}`, and any weight after it.
fn parse_sparse_row(text: &str, width: usize) -> Result<Instance<'_>> {
    let (mut entries, after) =
        tokens::split_at_closing_brace(text).ok_or("a sparse row lacks its closing brace; add it")?;
    let mut values: Vec<_> = std::iter::repeat_with(|| None).take(width).collect();
    loop {
        entries = entries.trim_start_matches([',', ' ', '\t']);
        if entries.is_empty() {
            return Ok(Instance {
                values,
                has_weight: after.trim_start_matches([',', ' ', '\t']).starts_with('{'),
            });
        }
        let (index, rest) = entries.split_once([' ', '\t']).unwrap_or((entries, ""));
        let slot = index.parse().ok().and_then(|index: usize| values.get_mut(index));
        let slot = slot.ok_or_else(|| {
            format!("{} is not an attribute's index; they are below {width}", excerpt(index))
        })?;
        let (value, rest) = tokens::first(rest.trim_start(), Delimiter::Comma)?;
        *slot = Some(value);
        entries = rest;
    }
}

/// An attribute's declaration, and its values so far.
struct Attribute {
    name: String,
    values: AttributeValues,
}

enum AttributeValues {
    Numeric(Vec<f64>),
    Nominal { levels: IndexSet<String>, cells: TextCells },
    String(TextCells),
    Date { pattern: String, cells: TextCells },
}

impl Attribute {
    /// Reads what follows `@attribute`.
    fn declare(declaration: &str) -> Result<Self> {
        let (name, kind) = if declaration.starts_with(['"', '\'']) {
            let (name, kind) = tokens::first(declaration, Delimiter::CommaOrSpace)?;
            (name.text.into_owned(), kind.trim())
        } else {
            let (name, kind) =
                declaration.split_at(declaration.find([' ', '\t', '{']).unwrap_or(declaration.len()));
            (name.to_owned(), kind.trim())
        };
        let values = if let Some((levels, _)) =
            kind.strip_prefix('{').and_then(tokens::split_at_closing_brace)
        {
            let delimiter = if levels.contains(',') { Delimiter::Comma } else { Delimiter::CommaOrSpace };
            let levels =
                tokens::split(levels, delimiter)?.into_iter().map(|token| token.text.into_owned()).collect();
            AttributeValues::Nominal { levels, cells: TextCells::default() }
        } else if ["numeric", "real", "integer"].iter().any(|word| after_keyword(kind, word).is_some()) {
            AttributeValues::Numeric(Vec::new())
        } else if after_keyword(kind, "string").is_some() {
            AttributeValues::String(TextCells::default())
        } else if let Some(format) = after_keyword(kind, "date") {
            let (pattern, _) = tokens::first(format, Delimiter::Comma)?;
            let pattern =
                if pattern.text.is_empty() { DEFAULT_FORMAT.into() } else { pattern.text.into_owned() };
            AttributeValues::Date { pattern, cells: TextCells::default() }
        } else {
            return Err(format!(
                "attribute `{name}` has the type {}; use numeric, string, date or {{…}}",
                excerpt(kind)
            ));
        };
        Ok(Self { name, values })
    }

    /// Adds a row's value. One that a sparse row leaves out is zero, or the first level.
    fn push(&mut self, value: Option<&Token>) -> Result<()> {
        let name = &self.name;
        let text = value.map(|token| if token.is_missing() { "" } else { token.text.as_ref() });
        match (&mut self.values, text) {
            (AttributeValues::Numeric(numbers), None) => numbers.push(0.0),
            (AttributeValues::Numeric(numbers), Some("" | "?")) => numbers.push(f64::NAN),
            (AttributeValues::Numeric(numbers), Some(text)) => numbers.push(text.parse().map_err(|_| {
                format!(
                    "attribute `{name}` is numeric and has {}; write a number, or ? if it is missing",
                    excerpt(text)
                )
            })?),
            (AttributeValues::Nominal { levels, cells }, None) => {
                cells.push(levels.first().map_or("", String::as_str))
            }
            (AttributeValues::Nominal { levels, cells }, Some(text)) if levels.contains(text) => {
                cells.push(text)
            }
            (
                AttributeValues::Nominal { cells, .. } | AttributeValues::Date { cells, .. },
                Some("" | "?"),
            ) => cells.push(""),
            (AttributeValues::Nominal { levels, .. }, Some(text)) => {
                let hint = error::suggestion(text, levels.iter().map(String::as_str));
                return Err(format!("attribute `{name}` does not declare {}; {hint}", excerpt(text)));
            }
            (AttributeValues::String(cells) | AttributeValues::Date { cells, .. }, text) => {
                cells.push(text.unwrap_or(""))
            }
        }
        Ok(())
    }

    fn into_column(
        self,
        mut heading: Heading,
        expected: &Expected,
        row_numbers: &RowNumbers,
    ) -> Result<RawColumn> {
        let (pattern, written) = match self.values {
            AttributeValues::Numeric(numbers) => {
                return Ok(RawColumn { heading, cells: Cells::Numbers(numbers) });
            }
            AttributeValues::Nominal { cells, .. } | AttributeValues::String(cells) => {
                return Ok(RawColumn { heading, cells: Cells::Categories(cells) });
            }
            AttributeValues::Date { pattern, cells } => (pattern, cells),
        };
        let stays_as_written = expected.goal == Goal::Kind(Kind::Category)
            || expected.known.is_some_and(|known| known.input.notation.ignores_date_format);
        let Some(format) = DateFormat::from_java(&pattern).filter(|_| !stays_as_written) else {
            return Ok(RawColumn { heading, cells: Cells::Text(written) });
        };
        let mut days = Vec::new();
        for (index, cell) in written.spellings.iter().enumerate() {
            // Writers often declare the default format and then leave out the time, or its `T`.
            let is_iso = pattern.starts_with("yyyy-MM-dd") && cell.find('-') == Some(4);
            let by_iso = || WrittenDate::parse(cell).filter(|_| is_iso)?.value(DateOrder::DayFirst);
            days.push(format.parse(cell).or_else(by_iso).ok_or_else(|| {
                let (row, name, cell) = (row_numbers.describe(written.first_row(index)), &heading.name, excerpt(cell));
                format!("{row}: attribute `{name}` has {cell}, which does not fit its format `{pattern}`; correct either")
            })?);
        }
        let days = written.expand(&days);
        heading.is_duration = format.is_time_of_day;
        Ok(RawColumn {
            heading,
            cells: if format.is_time_of_day { Cells::Numbers(days) } else { Cells::Dates(days) },
        })
    }
}
