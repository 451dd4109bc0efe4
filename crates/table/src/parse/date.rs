//! Dates as people write them. A date is held as days since 1970-01-01.

use chrono::{Month, NaiveDate, Weekday};
use pipeline::DateOrder;

use super::time::{SECONDS_A_DAY, WrittenTime, whole_number};

/// The spreadsheet serial number of 1970-01-01.
const EPOCH_SERIAL: f64 = 25_569.0;

/// What a cell means with the day first, and with the month first. At least one reading is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WrittenDate {
    day_first: Option<f64>,
    month_first: Option<f64>,
}

impl WrittenDate {
    /// Reads `2024-01-31`, `31/01/24`, `31.01.2024`, `31jan2024` or `January 31, 2024`, and any time of day.
    pub fn parse(cell: &str) -> Option<Self> {
        if !(6..=40).contains(&cell.len()) {
            return None;
        }
        let (date, time) = split_time(cell)?;
        let [a, b, c] = compact_parts(date).or_else(|| separate_parts(date))?;
        let is_name = |part: &str| part.starts_with(char::is_alphabetic);
        let is_dotted = date.contains('.');
        // Version numbers and codes look like `1.2.10`, and lists like `10 11 12`.
        let is_version = c.len() == 2 && !date.contains('/') && (a.len(), b.len()) != (2, 2);
        let is_list = date.contains([' ', ',']) && !is_dotted;
        let (day_first, month_first) = if is_name(a) {
            (days(c, a, b), days(c, a, b))
        } else if a.len() == 4 {
            (days(a, b, c), days(a, b, c))
        } else if is_name(b) {
            (days(c, b, a), days(c, b, a))
        } else if is_version || is_list {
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

    /// Returns the date under an order, if it exists under that order.
    pub fn value(self, order: DateOrder) -> Option<f64> {
        match order {
            DateOrder::DayFirst => self.day_first,
            DateOrder::MonthFirst => self.month_first,
        }
    }
}

/// Completes a year of two digits as spreadsheets do: they run from 1950 to 2049.
pub fn full_year(two_digits: u32) -> u32 {
    two_digits + if two_digits < 50 { 2000 } else { 1900 }
}

/// Counts the days from 1970-01-01 to a date, if it exists.
pub fn days_since_1970(year: i32, month: u32, day: u32) -> Option<f64> {
    Some(NaiveDate::from_ymd_opt(year, month, day)?.to_epoch_days().into())
}

/// Splits a date as Stata and SAS write it, `31jan2024`, into day, month and year.
fn compact_parts(date: &str) -> Option<[&str; 3]> {
    let (day, rest) = date.split_at(date.bytes().take(3).position(|byte| byte.is_ascii_alphabetic())?);
    let (month, year) = rest.split_at_checked(3)?;
    whole_number(day, 1..=2).and(whole_number(year, 2..=4)).map(|_| [day, month, year])
}

/// Splits a date at its marks. The name of a weekday may stand before it.
fn separate_parts(date: &str) -> Option<[&str; 3]> {
    let parts = date.split(['-', '/', '.', ' ', ',', '年', '月', '日']).filter(|part| !part.is_empty());
    let mut parts = parts.peekable();
    parts.next_if(|first| first.parse::<Weekday>().is_ok());
    let three = [parts.next()?, parts.next()?, parts.next()?];
    parts.next().is_none().then_some(three)
}

fn days(year: &str, month: &str, day: &str) -> Option<f64> {
    let year = match (year.len(), whole_number(year, 2..=4)?) {
        (4, year @ 1000..3000) => year,
        (2, year) => full_year(year),
        _ => return None,
    };
    let name = if month.eq_ignore_ascii_case("sept") { "sep" } else { month };
    let month =
        whole_number(month, 1..=2).or_else(|| Some(name.parse::<Month>().ok()?.number_from_month()))?;
    let day = ["st", "nd", "rd", "th"].iter().find_map(|ending| day.strip_suffix(ending)).unwrap_or(day);
    days_since_1970(year as i32, month, whole_number(day, 1..=2)?)
}

/// Returns the date's text, and the time of day in days. A time with an offset is moved to UTC.
fn split_time(cell: &str) -> Option<(&str, f64)> {
    let Some(colon) = cell.find(':') else { return Some((cell, 0.0)) };
    // SAS puts a colon between the date and the time.
    let date_end = match compact_parts(&cell[..colon]) {
        Some(_) => colon,
        None => cell[..colon].rfind([' ', 'T'])?,
    };
    let time =
        cell[date_end + 1..].trim_end_matches("UTC").trim_end_matches("GMT").trim_end_matches(['Z', ' ']);
    let (clock, offset) = time.split_at(time.find(['+', '-']).unwrap_or(time.len()));
    let clock = WrittenTime::parse_clock(clock.trim(), 1).filter(|clock| clock.seconds <= SECONDS_A_DAY)?;
    let seconds = clock.seconds - offset_seconds(offset)?;
    Some((cell[..date_end].trim_end_matches([',', ' ']), seconds / SECONDS_A_DAY))
}

/// Reads an offset from UTC: nothing, `+05`, `+0530` or `-05:30`.
fn offset_seconds(offset: &str) -> Option<f64> {
    let Some((sign, digits)) = offset.split_at_checked(1) else { return Some(0.0) };
    let digits = digits.replace(':', "");
    let number = whole_number(&digits, 1..=4)?;
    let minutes = if digits.len() <= 2 { 60 * number } else { number / 100 * 60 + number % 100 };
    Some(f64::from(60 * minutes) * if sign == "-" { -1.0 } else { 1.0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cell: &str) -> Option<String> {
        let date = WrittenDate::parse(cell)?;
        date.day_first.or(date.month_first).map(frame::spell::date)
    }

    #[test]
    fn every_common_spelling_gives_the_date() {
        let numeric = ["2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "2024年1月31日"];
        for cell in numeric.into_iter().chain([
            "31 Jan 2024",
            "31-JAN-24",
            "January 31st, 2024",
            "31jan2024",
            "31JAN24",
            "Wed, 31 Jan 2024",
        ]) {
            assert_eq!(read(cell).as_deref(), Some("2024-01-31"), "{cell}");
        }
        for cell in [
            "2024-01-31T13:30:00Z",
            "1/31/2024 1:30 PM",
            "2024-01-31 19:00:00+05:30",
            "31JAN2024:13:30:00",
            "31jan2024 13:30:00",
        ] {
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
