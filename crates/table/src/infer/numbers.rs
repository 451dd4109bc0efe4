//! A column of text as numbers.

use frame::Hint;
use pipeline::Decimal;
use rustc_hash::FxHashMap;

use super::column::{Inference, MAX_CODES, Parsed};
use super::scale;
use crate::Result;
use crate::cells::TextCells;
use crate::note::excerpt;
use crate::parse::number::{self, WrittenNumber};

/// What a cell of a column of numbers may hold.
#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Number(WrittenNumber),
    /// A laboratory's `<0.5`.
    Limit(WrittenNumber),
    /// Python's `None`, which among a few codes is more likely an answer.
    None,
}

impl Quantity {
    fn parse(cell: &str) -> Option<Self> {
        match cell.strip_prefix(['<', '>', '≤', '≥']) {
            Some(limit) => WrittenNumber::parse(limit.trim_start_matches('=')).map(Self::Limit),
            None if cell.eq_ignore_ascii_case("none") => Some(Self::None),
            None => WrittenNumber::parse(cell).map(Self::Number),
        }
    }

    fn number(self) -> Option<WrittenNumber> {
        match self {
            Self::Number(number) | Self::Limit(number) => Some(number),
            Self::None => None,
        }
    }
}

/// Returns each row's number, or `None` if the column is not one of numbers.
pub fn read(column: &mut Inference, cells: &TextCells) -> Result<Option<Vec<f64>>> {
    let unit = shared_unit(cells, column.kind().is_some());
    // A labelled column of the known table may have been exported with its labels in place of its codes.
    let labels = column.known_notation().into_iter().flat_map(|notation| &notation.value_labels);
    let code_of: FxHashMap<_, _> = labels.map(|entry| (entry.label.as_str(), entry.code.as_str())).collect();
    let parse = |cell: &str| {
        let number = unit.and_then(|unit| cell.strip_suffix(unit)).unwrap_or(cell);
        Quantity::parse(number).or_else(|| Quantity::parse(code_of.get(cell)?))
    };
    let Some(parsed) = column.parse_each(cells, parse) else { return Ok(None) };
    if column.kind().is_none() && !is_numeric(column, cells, &parsed) {
        return Ok(None);
    }
    column.note_unreadable(cells, &parsed, "numbers")?;
    if let Some(unit) = unit {
        column.note("units", &format!("has the unit `{unit}` in its cells, which are read as numbers"));
    }
    let limits = parsed.spellings_where(|quantity| matches!(quantity, Quantity::Limit(_)));
    if !limits.is_empty() {
        column.note(
            "limits",
            &format!("has {}, which is read as the limit itself", column.cite(cells, &limits)),
        );
    }

    let decimal = decimal_mark(column, cells, &parsed);
    let written: Vec<_> = parsed.values.iter().map(|value| value.and_then(Quantity::number)).collect();
    let mut numbers: Vec<_> =
        written.iter().map(|number| number.map_or(f64::NAN, |number| number.value(decimal))).collect();
    column.expected.missing.blank(&mut numbers);
    let has_sign: Vec<_> =
        written.iter().map(|number| number.is_some_and(|number| number.is_percentage)).collect();
    scale::convert_percentages(column, cells, &mut numbers, &has_sign);
    Ok(Some(cells.expand(&numbers)))
}

/// Finds the unit that most cells end in, as in `71.5 kg`. A few doses such as `10 mg` are levels instead.
fn shared_unit(cells: &TextCells, must_be_numbers: bool) -> Option<&str> {
    let unit = cells.spellings.iter().take(MAX_CODES).find_map(|cell| unit_of(cell))?;
    let sharing = cells.spellings.iter().filter(|cell| unit_of(cell) == Some(unit)).count();
    (2 * sharing > cells.spellings.len() && (sharing > MAX_CODES || must_be_numbers)).then_some(unit)
}

fn unit_of(cell: &str) -> Option<&str> {
    let number = cell.trim_end_matches(|letter: char| letter.is_alphabetic() || "/°²³".contains(letter));
    let unit = &cell[number.len()..];
    // `12a` is a code.
    let stands_apart = unit.len() > 1 || number.ends_with(' ');
    (stands_apart && !unit.is_empty() && Quantity::parse(number).is_some()).then_some(unit)
}

/// Decides whether a column that mostly reads as numbers holds numbers. If it does not, a note says why.
fn is_numeric(column: &mut Inference, cells: &TextCells, parsed: &Parsed<Quantity>) -> bool {
    let numbers = parsed.spellings_where(|quantity| matches!(quantity, Quantity::Number(_)));
    let is_measurement = numbers.len() > MAX_CODES;
    let has_answers = parsed.values.iter().flatten().count() > numbers.len();
    if has_answers && !is_measurement {
        return false;
    }
    let consequence =
        format!("so it is read as text; --kind {} reads it as numbers", column.flag_value("number"));
    if let Some(code) = find_code(column.name, cells, &numbers, parsed) {
        column.note("codes", &format!("has codes such as {}, {consequence}", excerpt(code)));
        return false;
    }
    if !parsed.has_only_typos() || (parsed.unreadable_cells > 1 && !is_measurement) {
        let cited = column.cite(cells, &parsed.unreadable);
        column.note("words among numbers", &format!("is mostly numbers but has {cited}, {consequence}"));
        return false;
    }
    true
}

/// Finds a cell that shows a column to hold codes, whose spelling matters. `numbers` are its readable spellings.
fn find_code<'a>(
    name: &str,
    cells: &'a TextCells,
    numbers: &[usize],
    parsed: &Parsed<Quantity>,
) -> Option<&'a str> {
    let spelled = |indices: &'_ [usize]| {
        indices.iter().map(|&index| cells.spellings[index].as_str()).collect::<Vec<_>>()
    };
    let (numbers, unreadable) = (spelled(numbers), spelled(&parsed.unreadable));
    let are_whole = numbers.iter().all(|cell| !cell.contains(['.', ',']));

    let padded = || numbers.iter().find(|cell| are_whole && number::is_code(cell));
    // School marks are single digits, of which `2-` is no negative one.
    let are_marks = || numbers.iter().all(|cell| cell.trim_end_matches('-').len() == 1);
    let mark = || numbers.iter().find(|cell| cell.ends_with('-')).filter(|_| are_marks());
    // Among whole numbers, `12a` is another subject or grade, unless it is a single slip of the finger.
    let is_suffixed = |cell: &str| {
        are_whole
            && parsed.unreadable_cells > 1
            && cell.contains(|letter: char| letter.is_ascii_digit())
            && !cell.contains(' ')
    };
    let lettered = || {
        let codes: Vec<_> = unreadable.iter().filter(|cell| is_prefixed(cell) || is_suffixed(cell)).collect();
        codes.first().copied().filter(|_| 2 * codes.len() >= unreadable.len())
    };
    // Members 1 and 10 of family 1 are `1.1` and `1.10`.
    let twin = || {
        let has_twin = |cell: &&&str| {
            cell.contains('.')
                && cell
                    .strip_suffix('0')
                    .is_some_and(|short| !short.ends_with('.') && cells.spellings.contains(short))
        };
        numbers.iter().find(has_twin).filter(|_| Hint::of(name).is_key())
    };
    padded().or_else(mark).or_else(lettered).or_else(twin).copied()
}

/// Whether a cell is capitals and then digits, as the diagnosis `V57.89` is. `O` and `I` are mistyped digits.
fn is_prefixed(cell: &str) -> bool {
    let digits = cell.trim_start_matches(|letter: char| letter.is_ascii_uppercase());
    let prefix = &cell[..cell.len() - digits.len()];
    !["", "O", "I"].contains(&prefix)
        && digits.starts_with(|first: char| first.is_ascii_digit())
        && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
}

/// Chooses the user's decimal mark, or else the one that the column shows, or else the file's.
fn decimal_mark(column: &mut Inference, cells: &TextCells, parsed: &Parsed<Quantity>) -> Decimal {
    let shown = || number::decimal_mark(cells.spellings.iter().map(String::as_str));
    if let Some(decimal) = column.table.given_decimal.or_else(shown) {
        return decimal;
    }
    let decimal = column.table.decimal;
    let ambiguous =
        parsed.spellings_where(|quantity| quantity.number().is_some_and(WrittenNumber::is_ambiguous));
    if let Some(&first) = ambiguous.first()
        && let Some(number) = parsed.values[first].and_then(Quantity::number)
        && (cells.spellings[first].contains(',') || decimal == Decimal::Comma)
    {
        let (cited, value) = (column.cite(cells, &[first]), number.value(decimal));
        let other = if decimal == Decimal::Point { "comma" } else { "point" };
        column.note(
            "the decimal mark",
            &format!("has {cited}, which is read as {value}; --decimal {other} says otherwise"),
        );
    }
    decimal
}
