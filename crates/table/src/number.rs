//! Numbers as people write them.

use pipeline::Decimal;
use unicode_normalization::UnicodeNormalization;

/// Above this, a float cannot tell neighbouring whole numbers apart.
pub const LARGEST_EXACT: u64 = 1 << 53;

/// A finite number that needs no second thought: no thousands marks, and nothing that suggests a code.
pub fn plain(cell: &str, decimal: Decimal) -> Option<f64> {
    let x: f64 = match decimal {
        Decimal::Point => cell.parse().ok()?,
        Decimal::Comma if cell.contains('.') => return None,
        Decimal::Comma => cell.replace(',', ".").parse().ok()?,
    };
    (x.is_finite() && !is_code(cell)).then_some(x)
}

/// Whether a cell is digits that a number would not give back: `007`, or a very long identifier.
pub fn is_code(cell: &str) -> bool {
    let digits = cell.strip_prefix('-').unwrap_or(cell);
    let is_padded = cell.len() > 1 && cell.starts_with('0');
    let is_long = || digits.len() > 15 && !digits.parse::<u64>().is_ok_and(|whole| whole <= LARGEST_EXACT);
    (is_padded || digits.len() > 15)
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && (is_padded || is_long())
}

/// What a cell means under each decimal mark. At least one is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spelled {
    point: Option<f64>,
    comma: Option<f64>,
}

impl Spelled {
    /// Reads thousands marks, currency and percent signs, full-width digits and accountants' minus signs.
    pub fn parse(cell: &str) -> Option<Self> {
        if !cell.chars().any(char::is_numeric) {
            let x = if cell.trim_start_matches(['-', '+']) == "∞" {
                f64::INFINITY
            } else {
                cell.parse().ok()?
            };
            return f64::is_infinite(x).then_some(Self { point: Some(x), comma: Some(x) });
        }
        // Only these are narrowed: the full normal form would turn 10² into 102.
        let narrow = |c: char| match c {
            '−' | '–' => '-',
            '\u{ff01}'..='\u{ff5e}' | '\u{a0}' | '\u{2009}' | '\u{202f}' => c.nfkc().next().unwrap_or(c),
            _ => c,
        };
        let cell: String = cell.chars().map(narrow).collect();
        let bare = |text: &'_ str| text.trim_matches(['$', '€', '£', '¥', '₹', '%', ' ']).to_owned();
        let cell = bare(&cell);
        let negated = (cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')))
            .or(cell.strip_prefix('-'))
            .or(cell.strip_suffix('-'));
        let (sign, digits) = match negated {
            Some(digits) => (-1.0, bare(digits)),
            None => (1.0, bare(cell.strip_prefix('+').unwrap_or(&cell))),
        };
        let point = unsigned(&digits, '.', ',').map(|x| sign * x);
        let comma = unsigned(&digits, ',', '.').map(|x| sign * x);
        (point.is_some() || comma.is_some()).then_some(Self { point, comma })
    }

    /// The number, with `decimal` deciding only where the cell does not.
    pub fn value(self, decimal: Decimal) -> f64 {
        let value =
            if decimal == Decimal::Point { self.point.or(self.comma) } else { self.comma.or(self.point) };
        value.expect("one reading is set")
    }

    /// Whether it reads both ways, as `1,250` does.
    pub fn is_ambiguous(self) -> bool {
        self.value(Decimal::Point) != self.value(Decimal::Comma)
    }
}

/// The decimal mark that most of the cells that can have only one of them have.
pub fn decimal_mark<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Decimal> {
    const ENOUGH: usize = 500;
    let marked = cells.filter(|cell| cell.contains(['.', ','])).filter_map(Spelled::parse);
    let telling = marked.filter(|number| number.point.is_some() != number.comma.is_some()).take(ENOUGH);
    match telling.map(|number| if number.point.is_some() { 1 } else { -1 }).sum::<i32>() {
        0 => None,
        1.. => Some(Decimal::Point),
        _ => Some(Decimal::Comma),
    }
}

fn unsigned(text: &str, decimal: char, thousands: char) -> Option<f64> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let groups: Vec<_> = whole.split([thousands, ' ', '\'', '’']).collect();
    if let [first, middle @ .., last] = &groups[..] {
        // Indian grouping has pairs before the last three digits.
        let is_grouped = (1..=3).contains(&first.len()) && !first.starts_with('0') && last.len() == 3;
        let is_even =
            [2, 3].iter().any(|&size| middle.iter().all(|group| group.len() == size && first.len() <= size));
        if !is_grouped || !is_even || !groups.concat().bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
    }
    let point = if text.contains(decimal) { "." } else { "" };
    format!("{}{point}{fraction}", groups.concat()).parse().ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_common_spelling_gives_the_number() {
        let spellings =
            ["-1234.5", "-1,234.5", "-1.234,5", "−1\u{a0}234,5", "(1'234.50)", "1234.5-", "-$1,234.50"];
        for cell in spellings.into_iter().chain(["-1,2345E3", "－１２３４．５"]) {
            for decimal in [Decimal::Point, Decimal::Comma] {
                assert_eq!(Spelled::parse(cell).map(|number| number.value(decimal)), Some(-1234.5), "{cell}");
            }
        }
    }

    #[test]
    fn lists_ranges_and_addresses_are_not_numbers() {
        for cell in
            ["1,2,3", "10-20", "1.2.3", "192.168.1.1", "12 34", "10²", "--1", "nan", "-", "3+", "1.5.2021"]
        {
            assert_eq!(Spelled::parse(cell), None, "{cell}");
        }
    }

    proptest! {
        #[test]
        fn the_quick_reading_agrees_with_the_full_one(cell in "[-+]?[0-9]{0,4}[.,]?[0-9]{0,4}(e-?[0-9])?") {
            for decimal in [Decimal::Point, Decimal::Comma] {
                if let Some(x) = plain(&cell, decimal) {
                    prop_assert_eq!(Spelled::parse(&cell).map(|number| number.value(decimal)), Some(x));
                }
            }
        }
    }
}
