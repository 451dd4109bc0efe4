//! Numbers and lists as a reader sees them.

/// How a number is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// A fraction, as `96.8%`.
    Percent,
    /// With this many decimals.
    Decimals(usize),
    /// With four significant digits, or as a count if it is whole.
    General,
}

impl Style {
    pub fn show(self, value: f64) -> String {
        let digits = match self {
            _ if value.is_infinite() => "∞".into(),
            Self::Percent => format!("{:.1}%", 100.0 * value.abs()),
            Self::Decimals(decimals) if value.abs() < 1e6 => format!("{:.decimals$}", value.abs()),
            _ => significant(value.abs()),
        };
        let rounds_to_zero = digits.chars().all(|c| "0.%".contains(c));
        if value < 0.0 && !rounds_to_zero { format!("−{digits}") } else { digits }
    }

    pub fn range(self, low: f64, high: f64) -> String {
        format!("{} to {}", self.show(low).trim_end_matches('%'), self.show(high))
    }
}

/// An estimate and the ends of its interval. Any of them may be unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub value: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Interval {
    pub fn new(value: Option<f64>, low: Option<f64>, high: Option<f64>) -> Self {
        Self { value, low, high }
    }
}

fn significant(size: f64) -> String {
    if size >= 1e9 || (size < 1e-4 && size > 0.0) {
        format!("{size:.2e}")
    } else if size >= 1e3 || size.fract() == 0.0 {
        count(size.round() as usize)
    } else {
        trimmed(size, (3.0 - size.log10().floor()) as usize)
    }
}

/// With at most this many decimals, and no zeros at the end.
pub fn trimmed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

/// A share that the user chose, as `95%` or `99.9%`.
pub fn level(share: f64) -> String {
    format!("{}%", trimmed(100.0 * share, 6))
}

/// `20,000`.
pub fn count(n: usize) -> String {
    if n < 1000 { n.to_string() } else { format!("{},{:03}", count(n / 1000), n % 1000) }
}

/// `1 row`, `2 rows`, `3 classes`.
pub fn counted(n: usize, noun: &str) -> String {
    let ending = match n {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", count(n))
}

/// A p-value, held as its logarithm so that none is too small to show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct P {
    pub log10: f64,
    /// Whether the true value is smaller still.
    pub is_bound: bool,
}

impl P {
    pub fn new(p: f64) -> Self {
        Self { log10: p.max(f64::MIN_POSITIVE).log10(), is_bound: p <= f64::MIN_POSITIVE }
    }

    /// As a bound where it is below 10⁻³⁰⁰. A p and its adjustment both keep their size down to there.
    pub fn floored(p: f64) -> Self {
        const FLOOR: f64 = -300.0;
        Self { log10: p.log10().max(FLOOR), is_bound: p.log10() < FLOOR }
    }

    /// The digits, and the power of ten of a value below 0.001.
    pub fn parts(self) -> (String, Option<i64>) {
        if self.is_bound {
            return ("< 1".into(), Some(self.log10.ceil() as i64));
        }
        if self.log10 >= -3.0 {
            return (format!("{:.3}", 10f64.powf(self.log10)), None);
        }
        // From 9.95 up, the digits round to the next power.
        let power = (self.log10 - 0.995f64.log10()).floor();
        (format!("{:.1}", 10f64.powf(self.log10 - power)), Some(power as i64))
    }

    pub fn show(self) -> String {
        const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
        let raise = |c: char| c.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize]);
        match self.parts() {
            (digits, None) => digits,
            (digits, Some(power)) => {
                format!("{digits} × 10{}", power.to_string().chars().map(raise).collect::<String>())
            }
        }
    }
}

/// `a, b and c`. A long list ends in how many more there are.
pub fn listed(items: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 14;
    let mut items: Vec<_> = items.iter().map(|item| clipped(item.as_ref(), 120)).collect();
    if items.len() > SHOWN + 1 {
        let more = items.split_off(SHOWN).len();
        items.push(format!("{} more", count(more)));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// With a full stop at the end.
pub fn stopped(text: &str) -> String {
    format!("{}.", text.trim_end_matches(['.', ' ']))
}

/// One line of at most `limit` characters, with none that a terminal would obey or XML refuse.
pub fn clipped(text: &str, limit: usize) -> String {
    let is_unfit = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let line = text.chars().map(|c| if is_unfit(c) { ' ' } else { c });
    if text.chars().nth(limit).is_none() {
        line.collect()
    } else {
        line.take(limit - 1).chain(['…']).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tiny_p_keeps_its_size_and_is_never_zero() {
        assert_eq!(P::new(0.0312).show(), "0.031");
        assert_eq!(P::new(3.2e-12).show(), "3.2 × 10⁻¹²");
        assert_eq!(P::new(9.97e-5).show(), "1.0 × 10⁻⁴");
        assert_eq!(P { log10: -834.5, is_bound: false }.show(), "3.2 × 10⁻⁸³⁵");
        assert_eq!(P::new(0.0).show(), "< 1 × 10⁻³⁰⁷");
    }

    #[test]
    fn numbers_are_rounded_for_reading_and_zero_has_no_sign() {
        assert_eq!(Style::Percent.range(0.9412, 0.9871), "94.1 to 98.7%");
        assert_eq!(Style::Decimals(3).show(-0.0001), "0.000");
        let shown = [-0.012346, 19_999.0, 49.473, 2.5e-7].map(|value| Style::General.show(value));
        assert_eq!(shown, ["−0.01235", "19,999", "49.47", "2.50e-7"]);
    }

    #[test]
    fn clipped_text_is_one_harmless_line() {
        assert_eq!(clipped("a\n\u{1b}[31m", 20), "a  [31m");
        assert_eq!(clipped("年齢年齢", 3), "年齢…");
    }
}
