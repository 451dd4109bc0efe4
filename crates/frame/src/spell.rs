//! Numbers and dates as text.

use chrono::DateTime;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::table::{MILLISECONDS_A_DAY, MISSING, Values};

/// Returns the shortest text that reads back as the same number.
pub fn number(x: f64) -> String {
    // Adding zero turns -0 into 0.
    if x != 0.0 && !(1e-7..1e21).contains(&x.abs()) { format!("{x:e}") } else { (x + 0.0).to_string() }
}

/// Spells a date as ISO 8601 does, with the time only where there is one.
pub fn date(days: f64) -> String {
    match DateTime::from_timestamp_millis((days * MILLISECONDS_A_DAY).round() as i64) {
        Some(time) if days.fract() == 0.0 => time.date_naive().to_string(),
        Some(time) => time.naive_utc().to_string(),
        None => days.to_string(),
    }
}

/// Converts any column to text, with levels in order of first appearance: 1.0 becomes `1`, and a date `2024-01-31`.
pub fn as_text(values: &Values) -> Values {
    let (numbers, spell): (_, fn(f64) -> String) = match values {
        Values::Number(numbers) => (numbers, number),
        Values::Date(days) => (days, date),
        Values::Text { .. } => return values.clone(),
    };
    let mut levels = IndexSet::<String, FxBuildHasher>::default();
    let mut seen = FxHashMap::default();
    let mut code = |x: f64| *seen.entry(x.to_bits()).or_insert_with(|| levels.insert_full(spell(x)).0 as u32);
    let codes = numbers.iter().map(|&x| if x.is_nan() { MISSING } else { code(x) }).collect();
    Values::Text { levels: levels.into_iter().collect(), codes }
}
