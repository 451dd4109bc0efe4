//! Times of day and durations as people write them. Both are held as days, as a spreadsheet holds them.

pub const SECONDS_A_DAY: f64 = 86_400.0;

/// A time of day or a duration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WrittenTime {
    pub seconds: f64,
    /// Whether it was written with seconds. Without them, `59:30` could mean minutes and seconds.
    pub has_seconds: bool,
}

impl WrittenTime {
    /// Reads `13:08`, `1:08:30 PM`, `-36:00`, pandas' `2 days 01:00:00`, or ISO 8601's `PT13H08M00S`.
    pub fn parse(cell: &str) -> Option<Self> {
        let (sign, unsigned) = cell.strip_prefix('-').map_or((1.0, cell), |rest| (-1.0, rest));
        if let Some(parts) = unsigned.strip_prefix("PT") {
            return Some(Self { seconds: sign * iso_seconds(parts)?, has_seconds: true });
        }
        if let Some((days, clock)) = unsigned.split_once(" days ") {
            // pandas writes a negative duration as whole days back, and then a time forwards.
            let clock = Self::parse_clock(clock.trim_start_matches('+'), 2)?;
            let seconds = sign * f64::from(whole_number(days, 1..=6)?) * SECONDS_A_DAY + clock.seconds;
            return Some(Self { seconds, ..clock });
        }
        Self::parse_clock(unsigned, 2).map(|clock| Self { seconds: sign * clock.seconds, ..clock })
    }

    /// Reads hours, minutes and perhaps seconds, with or without AM or PM.
    ///
    /// Minutes and seconds have at least `min_digits` digits: on its own, `2:1` is a score or a ratio.
    pub fn parse_clock(text: &str, min_digits: usize) -> Option<Self> {
        let (clock, half_of_day) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let mut parts = clock.trim_end().splitn(3, ':');
        let hours = whole_number(parts.next()?, 1..=4)?;
        let minutes = whole_number(parts.next()?, min_digits..=2).filter(|&minutes| minutes < 60)?;
        let written_seconds = parts.next();
        let seconds = written_seconds.map_or(Some(0.0), |text| seconds(text, min_digits))?;
        let hours = match half_of_day {
            "" => hours,
            "AM" | "am" | "a.m." | "A.M." if (1..=12).contains(&hours) => hours % 12,
            "PM" | "pm" | "p.m." | "P.M." if (1..=12).contains(&hours) => hours % 12 + 12,
            _ => return None,
        };
        let seconds = f64::from(3600 * hours + 60 * minutes) + seconds;
        Some(Self { seconds, has_seconds: written_seconds.is_some() })
    }

    pub fn days(self) -> f64 {
        self.seconds / SECONDS_A_DAY
    }
}

/// Reads a number that is nothing but so many digits.
pub fn whole_number(text: &str, digits: std::ops::RangeInclusive<usize>) -> Option<u32> {
    let is_digits = digits.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    is_digits.then(|| text.parse().ok())?
}

/// Reads the seconds of a clock, with any fraction. A leap second is the 60th.
fn seconds(text: &str, min_digits: usize) -> Option<f64> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    let whole = whole_number(whole, min_digits..=2).filter(|&whole| whole <= 60)?;
    if fraction.is_empty() {
        return Some(whole.into());
    }
    Some(f64::from(whole) + f64::from(whole_number(fraction, 1..=9)?) / 10f64.powi(fraction.len() as i32))
}

/// Adds up the parts of `13H08M00.5S`.
fn iso_seconds(parts: &str) -> Option<f64> {
    let (mut total, mut rest) = (0.0, parts);
    for (letter, seconds_each) in [('H', 3600.0), ('M', 60.0), ('S', 1.0)] {
        if let Some((amount, after)) = rest.split_once(letter) {
            let is_decimal =
                amount.len() < 20 && amount.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
            total += seconds_each * amount.parse::<f64>().ok().filter(|_| is_decimal)?;
            rest = after;
        }
    }
    (rest.is_empty() && !parts.is_empty()).then_some(total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_spelling_gives_the_time() {
        let hours = |cell| WrittenTime::parse(cell).map(|time| time.seconds / 3600.0);
        for cell in
            ["13:30", "13:30:00", "13:30:00.000", "1:30 PM", "1:30pm", "PT13H30M00S", "0 days 13:30:00"]
        {
            assert_eq!(hours(cell), Some(13.5), "{cell}");
        }
        assert_eq!(["12:30 AM", "-36:00", "-1 days +23:00:00"].map(hours), [0.5, -36.0, -1.0].map(Some));
    }

    #[test]
    fn ratios_scores_and_codes_are_not_times() {
        for cell in
            ["1:80", "2:1", "1:160", "13:30 PM", "PT", "PT12", "PTSD", "chr1:10", "10:20:30:40", ":30"]
        {
            assert_eq!(WrittenTime::parse(cell), None, "{cell}");
        }
    }
}
