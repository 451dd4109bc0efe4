//! The cells that mean "missing".

use pipeline::Reading;

/// In any letter case. `None` is not here: it is as often a real answer.
const ALWAYS: [&str; 17] = [
    "?", "na", "n/a", "nan", "null", "<na>", "nat", "\\n", "#n/a", "#na", "#div/0!", "#value!", "#ref!",
    "#name?", "#num!", "#null!", "#nv",
];
/// These are missing only where a number or a date was due: elsewhere `-` may be a test's result.
const AMONG_NUMBERS: [&str; 10] = ["-", "--", "–", "—", ".", "..", "n.a.", "missing", "unknown", "nd"];

#[derive(Clone)]
pub struct Missing {
    /// The user's tokens, which replace the usual ones. An empty cell is always missing.
    given: Option<Vec<String>>,
}

impl Missing {
    pub fn new(reading: &Reading) -> Self {
        Self { given: reading.missing.clone() }
    }

    pub fn is_given(&self) -> bool {
        self.given.is_some()
    }

    pub fn among_words(&self, cell: &str) -> bool {
        cell.is_empty()
            || match &self.given {
                Some(tokens) => tokens.iter().any(|token| token.trim() == cell),
                // `Na` is sodium, and `Nan`, `Nat` and `Null` are people.
                None => {
                    is_among(cell, &ALWAYS) && !["Na", "Nan", "Nat", "NAT", "nat", "Null"].contains(&cell)
                }
            }
    }

    pub fn among_numbers(&self, cell: &str) -> bool {
        self.among_words(cell)
            || (!self.is_given() && (is_among(cell, &ALWAYS) || is_among(cell, &AMONG_NUMBERS)))
    }

    /// Blanks the numbers that the user named, such as -999, however they were written.
    pub fn blank(&self, numbers: &mut [f64]) {
        for code in self.given.iter().flatten().filter_map(|token| token.trim().parse::<f64>().ok()) {
            numbers.iter_mut().filter(|x| **x == code).for_each(|x| *x = f64::NAN);
        }
    }
}

fn is_among(cell: &str, tokens: &[&str]) -> bool {
    tokens.iter().any(|token| token.eq_ignore_ascii_case(cell))
}
