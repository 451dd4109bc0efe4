//! What one column's own values show: whether it is constant, an identifier or free text.

use frame::{Column, Values};

use crate::labels::number;
use crate::levels::{Levels, are_whole};
use crate::likeness::evenly_spaced;
use crate::stack::missing;
use frame::Hint;

/// A category with more levels than this is set aside.
pub const MAX_LEVELS: usize = 10_000;
/// Fewer values than this cannot show that a column never repeats.
const MIN_VALUES: usize = 10;
/// The wording of a text column is judged on this many of its levels.
const LEVELS_READ: usize = 200;

/// Why a column cannot help to predict a new row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Empty,
    Constant,
    Identifier,
    /// Text that would be numbers but for a few cells, and so seldom repeats.
    Misread,
    FreeText,
    TooManyLevels,
}

/// How a column's values look, from the least to the most like a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// Numbers that crowd together or trail off.
    Measured,
    /// Numbers spread evenly, as random codes are.
    Scattered,
    Words,
    /// Numbers that mostly count up by one, and are used about equally often.
    Consecutive,
    /// Serial codes, an identifier, or numbers named as a key.
    Key,
}

pub struct Profile<'a> {
    pub column: &'a Column,
    pub hint: Hint,
    /// Set for text, whole numbers and subjects' keys; a measurement's levels say nothing.
    pub levels: Option<Levels>,
    pub flaw: Option<Flaw>,
}

impl<'a> Profile<'a> {
    pub fn of(column: &'a Column, is_first: bool) -> Self {
        let hint = Hint::of(&column.name);
        let has_levels = match &column.values {
            Values::Text { .. } => true,
            Values::Number(numbers) => hint == Hint::SubjectKey || are_whole(numbers),
            Values::Date(_) => false,
        };
        let levels = has_levels.then(|| Levels::of(&column.values));
        let mut profile = Self { column, hint, levels, flaw: None };
        profile.flaw = profile.find_flaw(is_first);
        profile
    }

    /// A column that is to be judged as a possible subject, whatever its kind and its name.
    pub fn as_key(column: &'a Column, hint: Hint) -> Self {
        let profile = Self::of(column, false);
        Self { hint, levels: profile.levels.or_else(|| Some(Levels::of(&column.values))), ..profile }
    }

    pub fn name(&self) -> &'a str {
        &self.column.name
    }

    pub fn is_text(&self) -> bool {
        self.column.values.numbers().is_none()
    }

    pub fn form(&self) -> Form {
        let is_named = self.hint.is_key() && !self.is_text();
        if is_named || self.flaw == Some(Flaw::Identifier) || self.serial_stem().is_some() {
            return Form::Key;
        }
        let distinct = self.distinct_numbers();
        let Some(levels) = self.levels.as_ref().filter(|_| distinct.len() >= 4) else { return Form::Words };
        let quarters = (0..4).map(|quarter| {
            let sizes = &levels.sizes[quarter * distinct.len() / 4..(quarter + 1) * distinct.len() / 4];
            sizes.iter().sum::<usize>() as f64 / sizes.len() as f64
        });
        let is_flat = quarters.clone().fold(0.0, f64::max) < 2.2 * quarters.fold(f64::INFINITY, f64::min);
        if is_flat && 4 * steps(&distinct) >= 3 * distinct.len() {
            Form::Consecutive
        } else if is_flat && is_uniform(&distinct) {
            Form::Scattered
        } else {
            Form::Measured
        }
    }

    /// The rows of each level. Text is in counting order, so that `C9` lies beside `C10`.
    pub fn members(&self) -> Vec<Vec<u32>> {
        let mut members = self.levels.as_ref().map(Levels::members).unwrap_or_default();
        if let Values::Text { levels, codes } = &self.column.values {
            let text = |rows: &[u32]| &levels[codes[rows[0] as usize] as usize];
            members.sort_by_cached_key(|rows| (text(rows).len(), text(rows)));
        }
        members
    }

    /// For text whose levels differ only in their digits, as `S001` and `S002` do, what they share.
    /// Hashes, of one length and with digits among their letters, share nothing.
    pub fn serial_stem(&self) -> Option<String> {
        let texts = self.texts();
        let stem = |text: &str| text.replace(|letter: char| letter.is_ascii_digit(), "");
        let numbered = texts.iter().filter(|text| stem(text).len() < text.len()).count();
        if texts.is_empty() || 10 * numbered < 9 * texts.len() {
            return None;
        }
        let mut stems: Vec<_> = texts.iter().map(|text| stem(text)).collect();
        stems.sort();
        stems.dedup();
        // Cases and controls, or the sites of a study, may each have a series of their own.
        if stems.len() == 1 || stems.len() <= 4 && 5 * stems.len() <= texts.len() {
            return Some(stems.swap_remove(0));
        }
        texts.iter().all(|text| text.len() == texts[0].len() && text.len() >= 6).then(String::new)
    }

    /// For numbers, whether they use at least four in five of the whole numbers in their range.
    fn is_dense(&self) -> bool {
        let distinct = self.distinct_numbers();
        !distinct.is_empty() && 0.8 * (distinct[distinct.len() - 1] - distinct[0]) <= distinct.len() as f64
    }

    fn find_flaw(&self, is_first: bool) -> Option<Flaw> {
        let values = &self.column.values;
        if missing(values) == values.len() {
            return Some(Flaw::Empty);
        }
        // One value beside blanks is a tick box, and no constant.
        let is_constant = match values {
            Values::Number(numbers) | Values::Date(numbers) => numbers.iter().all(|&x| x == numbers[0]),
            Values::Text { codes, .. } => codes.iter().all(|&code| code == codes[0]),
        };
        if is_constant {
            return Some(Flaw::Constant);
        }
        let levels = self.levels.as_ref()?;
        match values.numbers() {
            Some(numbers) => self.numbers_identify(numbers, levels, is_first).then_some(Flaw::Identifier),
            None => self.flaw_of_text(levels),
        }
    }

    fn flaw_of_text(&self, levels: &Levels) -> Option<Flaw> {
        let texts = self.texts();
        let words = texts.iter().map(|text| text.split_whitespace().count()).sum::<usize>() / texts.len();
        let is_varied = levels.present() >= MIN_VALUES && 2 * levels.count() > levels.present();
        let is_unique = levels.is_nearly_unique() && levels.present() >= MIN_VALUES.min(levels.codes.len());
        let numeric = texts.iter().filter(|text| number(text).is_some() && text.contains('.')).count();
        if is_unique && self.hint.is_key() {
            Some(Flaw::Identifier)
        } else if words >= 4 && is_varied || words >= 3 && self.hint == Hint::Notes {
            Some(Flaw::FreeText)
        } else if is_unique {
            Some(if 2 * numeric > texts.len() { Flaw::Misread } else { Flaw::Identifier })
        } else {
            (levels.count() > MAX_LEVELS).then_some(Flaw::TooManyLevels)
        }
    }

    /// A measurement may well never repeat, so that alone is not enough.
    fn numbers_identify(&self, numbers: &[f64], levels: &Levels, is_first: bool) -> bool {
        if 3 * levels.count() < 2 * levels.present() || !are_whole(numbers) {
            return false;
        }
        let distinct = self.distinct_numbers();
        if is_series(&distinct, levels.present()) {
            return true;
        }
        if !levels.is_nearly_unique() {
            return false;
        }
        if self.hint.is_key() || self.hint == Hint::CategoryKey {
            return true;
        }
        if distinct.len() < MIN_VALUES || distinct[0] < 0.0 || self.hint == Hint::Measure && !self.is_dense()
        {
            return false;
        }
        let rises = numbers.windows(2).filter(|pair| pair[1] > pair[0]).count();
        let counts_up = rises == numbers.len() - 1 && self.is_dense();
        if counts_up || shuns_repeats(&distinct, levels.present()) {
            return true;
        }
        // The remaining signs are weaker, so they need many values, and the column's name or place to agree.
        let mostly_rises = 4 * rises >= 3 * numbers.len();
        let is_long = distinct[distinct.len() / 10] >= 1e5;
        distinct.len() >= 40
            && (is_first || self.hint == Hint::Anonymous)
            && (mostly_rises && (is_long || is_uniform(&distinct))
                || is_long
                    && (has_eras(&distinct)
                        || is_first && self.hint == Hint::Anonymous && is_uniform(&distinct)))
    }

    /// A sample of the levels of a text column.
    fn texts(&self) -> Vec<&'a str> {
        let (Values::Text { levels: texts, codes }, Some(levels)) = (&self.column.values, &self.levels)
        else {
            return Vec::new();
        };
        let text = |&row: &u32| texts[codes[row as usize] as usize].as_str();
        evenly_spaced(&levels.firsts, LEVELS_READ).map(text).collect()
    }

    /// Ascending.
    fn distinct_numbers(&self) -> Vec<f64> {
        let (Some(numbers), Some(levels)) = (self.column.values.numbers(), &self.levels) else {
            return Vec::new();
        };
        levels.firsts.iter().map(|&row| numbers[row as usize]).collect()
    }
}

/// How many of the numbers are one more than the one before.
fn steps(distinct: &[f64]) -> usize {
    distinct.windows(2).filter(|pair| pair[1] - pair[0] == 1.0).count()
}

/// Whether numbers that seldom repeat leave next to no gaps. A measurement fills nine in ten places of its
/// range only once most values have come up twice.
fn is_series(distinct: &[f64], present: usize) -> bool {
    let is_complete = steps(distinct) + 1 == present;
    is_complete && present >= 15 || distinct.len() >= 50 && 10 * steps(distinct) >= 9 * distinct.len()
}

/// The birthday problem: n measurements that lie a median gap g apart repeat about n / 3g times. Numbers
/// that should repeat a dozen times, and hardly do, were handed out and not measured.
fn shuns_repeats(distinct: &[f64], present: usize) -> bool {
    let mut gaps: Vec<_> = distinct.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let (_, gap, _) = gaps.select_nth_unstable_by(distinct.len() / 2, f64::total_cmp);
    let expected = present as f64 / (3.0 * *gap);
    (present - distinct.len()) as f64 <= (expected - 12.0) / 8.0
}

/// Whether the numbers spread evenly. Their mean then lies half-way along their range, and their standard
/// deviation is 0.29 of it; for 40 and 200 values from a bell it is about 0.23 and 0.18.
fn is_uniform(distinct: &[f64]) -> bool {
    let (count, least, most) = (distinct.len() as f64, distinct[0], distinct[distinct.len() - 1]);
    let places = distinct.iter().map(|x| (x - least) / (most - least));
    let mean = places.clone().sum::<f64>() / count;
    let deviation = (places.map(|place| (place - mean).powi(2)).sum::<f64>() / count).sqrt();
    (0.35..0.65).contains(&mean) && (0.255..0.38).contains(&deviation)
}

/// Whether the numbers fall into eras of different lengths, as when a registry adds a digit: away from
/// the tails, a stretch from some x to 5x is empty.
fn has_eras(distinct: &[f64]) -> bool {
    let tail = distinct.len() / 20;
    tail >= 2
        && distinct[tail..distinct.len() - tail].windows(2).any(|pair| pair[1] >= 5.0 * pair[0].max(1e3))
}
