//! The cells that mean "missing".

use pipeline::Reading;

/// What programs write for a missing value, in any letter case. `None` is not here: it is as often an answer.
const USUAL: [&str; 20] = [
    "?",
    "na",
    "n/a",
    "nan",
    "-nan",
    "null",
    "<na>",
    "<undefined>",
    "<missing>",
    "nat",
    "\\n",
    "#n/a",
    "#na",
    "#div/0!",
    "#value!",
    "#ref!",
    "#name?",
    "#num!",
    "#null!",
    "#nv",
];
/// Spellings of the usual tokens that are words among text: `Na` is sodium, and the others are people.
const WORDS: [&str; 6] = ["Na", "Nan", "Nat", "NAT", "nat", "Null"];
/// These are missing only where a number or a date was due: elsewhere `-` may be a test's result.
const USUAL_AMONG_NUMBERS: [&str; 10] = ["-", "--", "–", "—", ".", "..", "n.a.", "missing", "unknown", "nd"];

/// Which cells of one column are missing. An empty cell always is.
#[derive(Clone, Copy)]
pub struct Missing<'a> {
    /// The codes that the user gave.
    codes: &'a [String],
    usual_tokens: UsualTokens,
}

/// Where the usual tokens are missing.
#[derive(Clone, Copy, PartialEq)]
enum UsualTokens {
    Everywhere,
    /// In a column of numbers or dates, where they can be nothing else.
    AmongNumbers,
    Nowhere,
}

impl<'a> Missing<'a> {
    /// Returns the rule for columns that have none of their own: the usual tokens, and the user's codes.
    pub fn in_table(reading: &'a Reading) -> Self {
        Self { codes: reading.missing.as_deref().unwrap_or_default(), usual_tokens: UsualTokens::Everywhere }
    }

    /// Returns the rule for a column whose `codes` the user set. Without any, every token is a value.
    pub fn in_column(codes: &'a [String]) -> Self {
        let usual_tokens = if codes.is_empty() { UsualTokens::Nowhere } else { UsualTokens::AmongNumbers };
        Self { codes, usual_tokens }
    }

    /// Whether a cell is empty or one of the user's codes. `-999.0` is the code `-999`.
    pub fn is_code(self, cell: &str) -> bool {
        cell.is_empty()
            || self.codes.iter().any(|code| code.trim() == cell)
            || self.numeric_codes().any(|code| cell.parse() == Ok(code))
    }

    /// Whether a cell among text is one of the usual tokens, and those apply.
    pub fn is_usual_among_text(self, cell: &str) -> bool {
        self.usual_tokens == UsualTokens::Everywhere && is_among(cell, &USUAL) && !WORDS.contains(&cell)
    }

    /// Whether a cell is missing in a column of text.
    pub fn among_text(self, cell: &str) -> bool {
        self.is_code(cell) || self.is_usual_among_text(cell)
    }

    /// Whether a cell is missing in a column of numbers or dates.
    pub fn among_numbers(self, cell: &str) -> bool {
        // Stata and SAS have the missing values `.a` to `.z`.
        let is_lettered = matches!(cell.as_bytes(), [b'.', letter] if letter.is_ascii_alphabetic());
        let is_usual = || is_lettered || is_among(cell, &USUAL) || is_among(cell, &USUAL_AMONG_NUMBERS);
        self.is_code(cell) || (self.usual_tokens != UsualTokens::Nowhere && is_usual())
    }

    /// Replaces the numbers that the user named, such as -999, by NaN.
    pub fn blank(self, numbers: &mut [f64]) {
        for code in self.numeric_codes() {
            numbers.iter_mut().filter(|number| **number == code).for_each(|number| *number = f64::NAN);
        }
    }

    fn numeric_codes(self) -> impl Iterator<Item = f64> {
        self.codes.iter().filter_map(|code| code.trim().parse().ok())
    }
}

fn is_among(cell: &str, tokens: &[&str]) -> bool {
    tokens.iter().any(|token| token.eq_ignore_ascii_case(cell))
}
