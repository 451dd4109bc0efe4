//! A column's cells as they are collected, before anything is decided about them.

use frame::{MISSING, Values};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// The cells of one column, in the type that the file gave them.
#[derive(Debug, PartialEq)]
pub enum Cells {
    /// Declared numbers, or text of nothing but plain numbers. NaN is missing.
    Numbers(Vec<f64>),
    /// Declared dates, in days since 1970-01-01. NaN is missing.
    Dates(Vec<f64>),
    /// Text that may turn out to be numbers or dates.
    Text(TextCells),
    /// Declared text, which stays as it is.
    Categories(TextCells),
}

impl Cells {
    /// Returns a column of `rows` missing cells.
    pub fn missing(rows: usize) -> Self {
        Self::Numbers(vec![f64::NAN; rows])
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(values) | Self::Dates(values) => values.len(),
            Self::Text(text) | Self::Categories(text) => text.codes.len(),
        }
    }

    /// Whether every cell is missing.
    pub fn is_blank(&self) -> bool {
        match self {
            Self::Numbers(values) | Self::Dates(values) => values.iter().all(|value| value.is_nan()),
            Self::Text(text) | Self::Categories(text) => text.spellings.is_empty(),
        }
    }

    /// Spells the cells as a text file would.
    pub fn into_text(self) -> TextCells {
        match self {
            Self::Numbers(numbers) => TextCells::spell(&Values::Number(numbers)),
            Self::Dates(days) => TextCells::spell(&Values::Date(days)),
            Self::Text(text) | Self::Categories(text) => text,
        }
    }

    /// Joins the parts of a column, from the top down.
    pub fn concat(parts: Vec<Self>) -> Self {
        let builder = ColumnBuilder::new(parts.iter().map(Self::len).sum());
        parts.into_iter().fold(builder, ColumnBuilder::push).finish()
    }

    /// Makes room for a column of `rows` cells in all.
    fn reserve(&mut self, rows: usize) {
        let more = rows.saturating_sub(self.len());
        match self {
            Self::Numbers(values) | Self::Dates(values) => values.reserve_exact(more),
            Self::Text(text) | Self::Categories(text) => {
                text.codes.reserve_exact(more);
                // Where none of many cells has repeated, as with identifiers, few will.
                if text.spellings.len() == text.codes.len().max(1000) {
                    text.spellings.reserve(more);
                }
            }
        }
    }

    /// Puts `lower` under these cells. Where the types differ, and neither part is blank, both become text.
    fn append(mut self, lower: Self) -> Self {
        match (&mut self, lower) {
            (Self::Numbers(upper), Self::Numbers(lower)) | (Self::Dates(upper), Self::Dates(lower)) => {
                upper.extend(lower);
            }
            (Self::Dates(upper), lower) if lower.is_blank() => {
                upper.resize(upper.len() + lower.len(), f64::NAN)
            }
            (Self::Text(upper) | Self::Categories(upper), lower) => upper.append(lower.into_text()),
            (upper, Self::Dates(lower)) if upper.is_blank() => {
                return Self::Dates([vec![f64::NAN; upper.len()], lower].concat());
            }
            (_, lower @ Self::Categories(_)) => return Self::Categories(self.into_text()).append(lower),
            (_, lower) => return Self::Text(self.into_text()).append(lower),
        }
        self
    }
}

/// Joins the parts of a column as they come, from the top down.
pub struct ColumnBuilder {
    /// How many cells the whole column has.
    rows: usize,
    cells: Option<Cells>,
}

impl ColumnBuilder {
    pub fn new(rows: usize) -> Self {
        Self { rows, cells: None }
    }

    /// Adds a part at the bottom.
    pub fn push(self, mut part: Cells) -> Self {
        match self.cells {
            Some(cells) => part = cells.append(part),
            None => part.reserve(self.rows),
        }
        Self { cells: Some(part), ..self }
    }

    pub fn finish(self) -> Cells {
        self.cells.unwrap_or(Cells::missing(0))
    }
}

/// Text cells. Each spelling is kept once, so that later work is done once for each spelling.
#[derive(Debug, Default, PartialEq)]
pub struct TextCells {
    /// The distinct cells, in order of first appearance. Each is used by some row.
    pub spellings: IndexSet<String, FxBuildHasher>,
    /// Each row's index into `spellings`, or [`MISSING`] for an empty cell.
    pub codes: Vec<u32>,
}

impl TextCells {
    /// Spells any column's values.
    pub fn spell(values: &Values) -> Self {
        let Values::Text { levels, codes } = frame::as_text(values) else { unreachable!("it was made text") };
        Self { spellings: levels.into_iter().collect(), codes }
    }

    /// Adds a cell at the bottom.
    pub fn push(&mut self, cell: &str) {
        let code = match self.spellings.get_index_of(cell) {
            Some(index) => index as u32,
            None if cell.is_empty() => MISSING,
            None => self.spellings.insert_full(cell.to_owned()).0 as u32,
        };
        self.codes.push(code);
    }

    /// Returns a row's cell, which is empty if it is missing.
    pub fn cell(&self, row: usize) -> &str {
        self.spellings.get_index(self.codes[row] as usize).map_or("", String::as_str)
    }

    /// Counts the rows that have each spelling.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.spellings.len()];
        for &code in self.codes.iter().filter(|&&code| code != MISSING) {
            counts[code as usize] += 1;
        }
        counts
    }

    /// Finds the first row that has a spelling.
    pub fn first_row(&self, spelling: usize) -> usize {
        self.codes.iter().position(|&code| code as usize == spelling).expect("every spelling has a row")
    }

    /// Returns each row's number, given the number of each spelling.
    pub fn expand(&self, numbers: &[f64]) -> Vec<f64> {
        self.codes.iter().map(|&code| numbers.get(code as usize).copied().unwrap_or(f64::NAN)).collect()
    }

    /// Replaces each spelling, which `change` gets with its index. Equal results merge, and `None` is missing.
    pub fn respell(self, mut change: impl FnMut(usize, String) -> Option<String>) -> Self {
        let mut spellings = IndexSet::with_capacity_and_hasher(self.spellings.len(), FxBuildHasher);
        let mut new_codes = Vec::with_capacity(self.spellings.len());
        for (index, spelling) in self.spellings.into_iter().enumerate() {
            new_codes
                .push(change(index, spelling).map_or(MISSING, |new| spellings.insert_full(new).0 as u32));
        }
        Self { spellings, codes: recode(self.codes, &new_codes).collect() }
    }

    pub fn into_values(self) -> Values {
        Values::Text { levels: self.spellings.into_iter().collect(), codes: self.codes }
    }

    fn append(&mut self, lower: Self) {
        let insert = |spelling| self.spellings.insert_full(spelling).0 as u32;
        let new_codes: Vec<u32> = lower.spellings.into_iter().map(insert).collect();
        self.codes.extend(recode(lower.codes, &new_codes));
    }
}

/// Collects cells, and trims each.
impl<'a> FromIterator<&'a str> for TextCells {
    fn from_iter<I: IntoIterator<Item = &'a str>>(cells: I) -> Self {
        let mut text = Self::default();
        cells.into_iter().for_each(|cell| text.push(trim(cell)));
        text
    }
}

fn recode(codes: Vec<u32>, new_codes: &[u32]) -> impl Iterator<Item = u32> {
    codes.into_iter().map(|code| new_codes.get(code as usize).copied().unwrap_or(MISSING))
}

/// Returns a cell without its padding, or the single quotes that some programs put round text.
pub fn trim(cell: &str) -> &str {
    let is_bare = |byte: &u8| byte.is_ascii_graphic() && *byte != b'\'';
    if cell.as_bytes().first().is_some_and(is_bare) && cell.as_bytes().last().is_some_and(is_bare) {
        return cell;
    }
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}'));
    let unquoted = cell.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    unquoted.filter(|inside| !inside.contains('\'')).map_or(cell, str::trim)
}
