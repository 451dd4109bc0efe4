//! Numbers as people write them.

use std::borrow::Cow;

use pipeline::Decimal;
use unicode_normalization::UnicodeNormalization;

/// Above this, a float cannot tell neighbouring whole numbers apart.
pub const MAX_EXACT: u64 = 1 << 53;
/// Signs that may stand before or after a number.
const SYMBOLS: [char; 12] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '₫', '%', ' '];

/// Reads a finite number that needs no second thought: no thousands marks, and nothing that suggests a code.
pub fn plain(cell: &str, decimal: Decimal) -> Option<f64> {
    let number: f64 = match decimal {
        Decimal::Point => cell.parse().ok()?,
        Decimal::Comma if cell.contains('.') => return None,
        Decimal::Comma => cell.replace(',', ".").parse().ok()?,
    };
    (number.is_finite() && !is_code(cell)).then_some(number)
}

/// Whether a cell is digits that a number would not give back: `007`, or a very long identifier.
pub fn is_code(cell: &str) -> bool {
    let digits = cell.strip_prefix('-').unwrap_or(cell);
    let is_padded = cell.len() > 1 && cell.starts_with('0');
    let is_too_long = || !digits.parse::<u64>().is_ok_and(|whole| whole <= MAX_EXACT);
    (is_padded || digits.len() > 15)
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && (is_padded || is_too_long())
}

/// Divides by 100 in decimal digits, so that `12.3%` is exactly the float that `0.123` is.
pub fn hundredth(number: f64) -> f64 {
    format!("{number}e-2").parse().unwrap_or(number)
}

/// What a cell means under each decimal mark. At least one reading is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WrittenNumber {
    with_point: Option<f64>,
    with_comma: Option<f64>,
    /// Whether the cell has a percent sign. The readings ignore it.
    pub is_percentage: bool,
}

impl WrittenNumber {
    /// Reads thousands marks, currency and percent signs, full-width digits and accountants' minus signs.
    pub fn parse(cell: &str) -> Option<Self> {
        if !cell.chars().any(char::is_numeric) {
            return Self::parse_infinity(cell);
        }
        if cell.starts_with(|first: char| first.is_ascii_alphabetic()) {
            return None;
        }
        let cell = narrow(cell);
        let signed = cell.trim_matches(SYMBOLS);
        let in_brackets = signed.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let (sign, digits) = match in_brackets.or(signed.strip_prefix('-')).or(signed.strip_suffix('-')) {
            Some(digits) => (-1.0, digits),
            None => (1.0, signed.strip_prefix('+').unwrap_or(signed)),
        };
        let digits = digits.trim_matches(SYMBOLS);
        let with_point = unsigned(digits, '.', ',').map(|number| sign * number);
        let with_comma = unsigned(digits, ',', '.').map(|number| sign * number);
        with_point.or(with_comma).map(|_| Self { with_point, with_comma, is_percentage: cell.contains('%') })
    }

    fn parse_infinity(cell: &str) -> Option<Self> {
        let number =
            if cell.trim_start_matches(['-', '+']) == "∞" { f64::INFINITY } else { cell.parse().ok()? };
        number.is_infinite().then_some(Self {
            with_point: Some(number),
            with_comma: Some(number),
            is_percentage: false,
        })
    }

    /// Returns the number, with `decimal` deciding only where the cell does not.
    pub fn value(self, decimal: Decimal) -> f64 {
        let value = match decimal {
            Decimal::Point => self.with_point.or(self.with_comma),
            Decimal::Comma => self.with_comma.or(self.with_point),
        };
        value.expect("one reading is set")
    }

    /// Whether it reads both ways, as `1,250` does.
    pub fn is_ambiguous(self) -> bool {
        self.value(Decimal::Point) != self.value(Decimal::Comma)
    }
}

/// Finds the decimal mark of most of the cells that can have only one of the two.
pub fn decimal_mark<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Decimal> {
    const MAX_VOTES: usize = 500;
    let marked = cells.filter(|cell| cell.contains(['.', ','])).filter_map(WrittenNumber::parse);
    let unambiguous = marked.filter(|number| number.with_point.is_some() != number.with_comma.is_some());
    let votes = unambiguous.take(MAX_VOTES).map(|number| if number.with_point.is_some() { 1 } else { -1 });
    match votes.sum::<i32>() {
        0 => None,
        1.. => Some(Decimal::Point),
        _ => Some(Decimal::Comma),
    }
}

/// Replaces full-width characters, typographic minus signs and thin spaces by ASCII.
///
/// Unicode's full compatibility form would go too far: it turns 10² into 102.
fn narrow(cell: &str) -> Cow<'_, str> {
    let narrow = |wide: char| match wide {
        '−' | '–' => '-',
        '\u{ff01}'..='\u{ff5e}' | '\u{ffe0}'..='\u{ffe6}' | '\u{a0}' | '\u{2009}' | '\u{202f}' => {
            wide.nfkc().next().unwrap_or(wide)
        }
        _ => wide,
    };
    if cell.is_ascii() { cell.into() } else { cell.chars().map(narrow).collect() }
}

/// Reads a number without a sign, whose whole part may be grouped.
fn unsigned(text: &str, decimal: char, thousands: char) -> Option<f64> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || first == decimal) {
        return None;
    }
    let group_marks = [thousands, ' ', '\'', '’'];
    let whole = text.split(decimal).next()?;
    if whole.contains(group_marks) && !is_grouped(&whole.split(group_marks).collect::<Vec<_>>()) {
        return None;
    }
    let fraction = text.get(whole.len() + 1..);
    if fraction.is_some_and(|fraction| fraction.contains(group_marks)) {
        return None;
    }
    if !whole.contains(group_marks) && (decimal == '.' || fraction.is_none()) {
        return text.parse().ok();
    }
    let mut digits = whole.replace(group_marks, "");
    digits.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
    digits.parse().ok()
}

/// Whether groups of digits are thousands. Indian grouping has pairs before the last three digits.
fn is_grouped(groups: &[&str]) -> bool {
    let [first, middle @ .., last] = groups else { return false };
    let has_size = |size: usize| middle.iter().all(|group| group.len() == size && first.len() <= size);
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && (has_size(3) || has_size(2))
        && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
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
                assert_eq!(
                    WrittenNumber::parse(cell).map(|number| number.value(decimal)),
                    Some(-1234.5),
                    "{cell}"
                );
            }
        }
    }

    #[test]
    fn lists_ranges_and_addresses_are_not_numbers() {
        for cell in
            ["1,2,3", "10-20", "1.2.3", "192.168.1.1", "12 34", "10²", "--1", "nan", "-", "3+", "1.5.2021"]
        {
            assert_eq!(WrittenNumber::parse(cell), None, "{cell}");
        }
    }

    #[test]
    fn a_percentage_is_the_fraction_that_a_spreadsheet_holds() {
        assert_eq!([12.3, 57.0, -0.7, 1e-30].map(hundredth), [0.123, 0.57, -0.007, 1e-32]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_quick_reading_agrees_with_the_full_one(cell in "[-+]?[0-9]{0,4}[.,]?[0-9]{0,4}(e-?[0-9])?") {
            for decimal in [Decimal::Point, Decimal::Comma] {
                if let Some(x) = plain(&cell, decimal) {
                    prop_assert_eq!(WrittenNumber::parse(&cell).map(|number| number.value(decimal)), Some(x));
                }
            }
        }
    }
}
