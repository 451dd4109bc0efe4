//! Dates as people write them. A date is held as days since 1970-01-01.

use chrono::{Month, NaiveDate, NaiveTime, Timelike};
use pipeline::DateOrder;

/// The spreadsheet serial number of 1970-01-01.
const EPOCH_SERIAL: f64 = 25_569.0;

/// What a cell means with the day first, and with the month first. At least one is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spelled {
    day_first: Option<f64>,
    month_first: Option<f64>,
}

impl Spelled {
    /// Reads `2024-01-31`, `31/01/24`, `31.01.2024`, `31 Jan 2024` or `January 31, 2024`, and any time of day.
    pub fn parse(cell: &str) -> Option<Self> {
        if !(6..=40).contains(&cell.len()) {
            return None;
        }
        let (date, time) = split_time(cell)?;
        let mut parts =
            date.split(['-', '/', '.', ' ', ',', '年', '月', '日']).filter(|part| !part.is_empty());
        let (a, b, c) = (parts.next()?, parts.next()?, parts.next()?);
        if parts.next().is_some() {
            return None;
        }
        let is_name = |part: &str| part.starts_with(char::is_alphabetic);
        let is_dotted = date.contains('.');
        let (day_first, month_first) = if is_name(a) {
            (days(c, a, b), days(c, a, b))
        } else if a.len() == 4 {
            (days(a, b, c), days(a, b, c))
        } else if is_name(b) {
            (days(c, b, a), days(c, b, a))
        } else if c.len() == 2 && !date.contains('/') && (a.len(), b.len()) != (2, 2)
            || date.contains([' ', ',']) && !is_dotted
        {
            // Version numbers, codes and lists look like this.
            return None;
        } else if is_dotted {
            // Those who write dates with points put the day first.
            let date = days(c, b, a);
            (date, date.or(days(c, a, b)))
        } else {
            (days(c, b, a), days(c, a, b))
        };
        let [day_first, month_first] = [day_first, month_first].map(|date| date.map(|date| date + time));
        day_first.or(month_first).map(|_| Self { day_first, month_first })
    }

    /// Also reads `20240131` and spreadsheet serial numbers, for a column that is known to hold dates.
    pub fn parse_known(cell: &str) -> Option<Self> {
        Self::parse(cell).or_else(|| {
            let number: f64 = cell.parse().ok()?;
            let date = match cell.len() {
                8 if number >= 1e7 => days(&cell[..4], &cell[4..6], &cell[6..]),
                _ => (10_000.0..100_000.0).contains(&number).then_some(number - EPOCH_SERIAL),
            };
            date.map(|_| Self { day_first: date, month_first: date })
        })
    }

    pub fn value(self, order: DateOrder) -> Option<f64> {
        if order == DateOrder::DayFirst { self.day_first } else { self.month_first }
    }
}

fn days(year: &str, month: &str, day: &str) -> Option<f64> {
    let year = match (year.len(), year.parse::<u16>().ok()?) {
        (4, year @ 1000..3000) => year,
        // The pivot that spreadsheets use.
        (2, year) => year + if year < 50 { 2000 } else { 1900 },
        _ => return None,
    };
    let name = if month.eq_ignore_ascii_case("sept") { "sep" } else { month };
    let month =
        month.parse().ok().or_else(|| name.parse::<Month>().ok().map(|month| month.number_from_month()))?;
    let day = ["st", "nd", "rd", "th"].iter().find_map(|ending| day.strip_suffix(ending)).unwrap_or(day);
    let date = NaiveDate::from_ymd_opt(year.into(), month, day.parse().ok().filter(|_| day.len() <= 2)?)?;
    Some(date.and_time(NaiveTime::MIN).and_utc().timestamp() as f64 / 86_400.0)
}

/// The date's text, and the time of day in days. A time with an offset is moved to UTC.
fn split_time(cell: &str) -> Option<(&str, f64)> {
    let Some(colon) = cell.find(':') else { return Some((cell, 0.0)) };
    let start = cell[..colon].rfind([' ', 'T'])?;
    let clock = cell[start + 1..].trim_end_matches("UTC").trim_end_matches(['Z', ' ']);
    let (clock, offset) = clock.split_at(clock.find(['+', '-']).unwrap_or(clock.len()));
    let formats = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
    let time = formats.iter().find_map(|format| NaiveTime::parse_from_str(clock.trim(), format).ok())?;
    let offset_minutes = match offset.replace(':', "") {
        offset if offset.is_empty() => 0,
        hours if hours.len() <= 3 => hours.parse::<i32>().ok()? * 60,
        both => both.parse::<i32>().map(|both| both / 100 * 60 + both % 100).ok()?,
    };
    let seconds = f64::from(time.num_seconds_from_midnight()) + f64::from(time.nanosecond()) / 1e9;
    Some((
        cell[..start].trim_end_matches([',', ' ']),
        (seconds - f64::from(offset_minutes) * 60.0) / 86_400.0,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cell: &str) -> Option<String> {
        let date = Spelled::parse(cell)?;
        date.day_first.or(date.month_first).map(frame::spell::date)
    }

    #[test]
    fn every_common_spelling_gives_the_date() {
        let numeric = ["2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "2024年1月31日"];
        for cell in numeric.into_iter().chain(["31 Jan 2024", "31-JAN-24", "January 31st, 2024"]) {
            assert_eq!(read(cell).as_deref(), Some("2024-01-31"), "{cell}");
        }
        for cell in ["2024-01-31T13:30:00Z", "1/31/2024 1:30 PM", "2024-01-31 19:00:00+05:30"] {
            assert_eq!(read(cell).as_deref(), Some("2024-01-31 13:30:00"), "{cell}");
        }
    }

    #[test]
    fn versions_codes_and_impossible_days_are_not_dates() {
        for cell in ["1.2.10", "1-2-10", "10 11 12", "10,11,12", "2023-02-29", "555-12-1234", "12:30:00"] {
            assert_eq!(read(cell), None, "{cell}");
        }
    }
}
