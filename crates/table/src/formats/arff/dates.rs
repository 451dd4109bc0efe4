//! The date formats that ARFF declares, which are those of Java's `SimpleDateFormat`.

use chrono::format::{Item, Parsed, StrftimeItems};

use crate::parse::date::{days_since_1970, full_year};
use crate::parse::time::SECONDS_A_DAY;

/// The format of a `date` attribute that names none.
pub const DEFAULT_FORMAT: &str = "yyyy-MM-dd'T'HH:mm:ss";

/// A declared format, translated for chrono.
pub struct DateFormat {
    items: Vec<Item<'static>>,
    /// Whether it has only hours, minutes and seconds. Its values are then times of day, and no dates.
    pub is_time_of_day: bool,
}

impl DateFormat {
    /// Translates a format such as `dd/MM/yyyy HH:mm`, unless it has a letter that is unknown here.
    pub fn from_java(pattern: &str) -> Option<Self> {
        let (mut strftime, mut has_date) = (String::new(), false);
        // Every second piece stands between quotes, and so is literal.
        for (index, piece) in pattern.split('\'').enumerate() {
            let letters: Vec<char> = piece.chars().collect();
            for run in letters.chunk_by(|a, b| a == b) {
                if index % 2 == 1 || !run[0].is_ascii_alphabetic() {
                    strftime.push_str(&String::from_iter(run).replace('%', "%%"));
                } else {
                    strftime.push_str(specifier(run[0], run.len())?);
                    has_date |= "yMd".contains(run[0]);
                }
            }
        }
        // chrono reads a fraction of any length together with its point.
        let items = StrftimeItems::new(&strftime.replace(".%3f", "%.f")).parse_to_owned().ok()?;
        Some(Self { items, is_time_of_day: !has_date })
    }

    /// Reads a cell as days since 1970-01-01. A part that the format lacks takes its least value, as in Java.
    pub fn parse(&self, cell: &str) -> Option<f64> {
        let mut parts = Parsed::new();
        chrono::format::parse(&mut parts, cell, self.items.iter()).ok()?;
        let short_year = parts.year_mod_100().map(|year| full_year(year as u32) as i32);
        let year = parts.year().or(short_year).unwrap_or(1970);
        let days = days_since_1970(year, parts.month().unwrap_or(1), parts.day().unwrap_or(1))?;
        let hour = 12 * parts.hour_div_12().unwrap_or(0) + parts.hour_mod_12().unwrap_or(0);
        let seconds = 3600 * hour + 60 * parts.minute().unwrap_or(0) + parts.second().unwrap_or(0);
        let fraction = f64::from(parts.nanosecond().unwrap_or(0)) / 1e9;
        Some(days + (f64::from(seconds) + fraction - f64::from(parts.offset().unwrap_or(0))) / SECONDS_A_DAY)
    }
}

/// Translates a run of one of Java's letters.
fn specifier(letter: char, count: usize) -> Option<&'static str> {
    Some(match (letter, count) {
        ('y', 2) => "%y",
        ('y', _) => "%Y",
        ('M', 1..=2) => "%m",
        ('M', _) => "%B",
        ('d', _) => "%d",
        ('E', _) => "%A",
        ('H', _) => "%H",
        ('h', _) => "%I",
        ('a', _) => "%p",
        ('m', _) => "%M",
        ('s', _) => "%S",
        ('S', _) => "%3f",
        ('Z' | 'X', _) => "%#z",
        _ => return None,
    })
}
