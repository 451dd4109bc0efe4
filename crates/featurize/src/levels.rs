//! A column's distinct values, and which rows hold each.

use frame::{MISSING, Values};

use crate::audit::thresholds::NEARLY_UNIQUE;

/// The distinct values of a column. Numbers are in ascending order. Text is in the order of its levels.
pub struct Levels {
    /// Each row's level, or [`MISSING`].
    pub codes: Vec<u32>,
    /// The number of rows in each level; never 0.
    pub sizes: Vec<usize>,
    /// A row that holds each level: the first.
    pub firsts: Vec<u32>,
}

impl Levels {
    /// Finds the levels of a column.
    pub fn of(values: &Values) -> Self {
        match values {
            Values::Text { levels, codes } => Self::of_slots(codes.clone(), levels.len()),
            Values::Number(numbers) | Values::Date(numbers) => {
                let (slots, count) = offsets(numbers).unwrap_or_else(|| ranks(numbers));
                Self::of_slots(slots, count)
            }
        }
    }

    /// Takes each row's code, a small whole number, as its value.
    pub fn of_codes(codes: Vec<u32>) -> Self {
        let slots = codes.iter().max().map_or(0, |&last| last as usize + 1);
        Self::of_slots(codes, slots)
    }

    /// Closes up the slots that no row uses.
    fn of_slots(mut codes: Vec<u32>, slots: usize) -> Self {
        let mut tallies = vec![(0, 0); slots];
        for (row, &slot) in codes.iter().enumerate().rev().filter(|(_, slot)| **slot != MISSING) {
            let (size, first) = &mut tallies[slot as usize];
            (*size, *first) = (*size + 1, row as u32);
        }
        let (mut sizes, mut firsts, mut level_of) = (vec![], vec![], vec![]);
        for (size, first) in tallies {
            level_of.push(sizes.len() as u32);
            if size > 0 {
                sizes.push(size);
                firsts.push(first);
            }
        }
        codes.iter_mut().filter(|code| **code != MISSING).for_each(|code| *code = level_of[*code as usize]);
        Self { codes, sizes, firsts }
    }

    /// The number of levels.
    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// The number of rows that hold a value.
    pub fn present(&self) -> usize {
        self.sizes.iter().sum()
    }

    /// The number of rows that share their value with another.
    pub fn repeated(&self) -> usize {
        self.sizes.iter().filter(|&&size| size > 1).sum()
    }

    /// Whether nine in ten values differ from all earlier ones.
    pub fn is_nearly_unique(&self) -> bool {
        share(self.count(), self.present()) >= NEARLY_UNIQUE
    }

    /// Simpson's evenness: 1 where all levels have the same size, and near 0 where a few hold most rows.
    pub fn evenness(&self) -> f64 {
        let squares: f64 = self.sizes.iter().map(|&size| (size as f64).powi(2)).sum();
        (self.present() as f64).powi(2) / squares / self.count() as f64
    }

    /// Whether rows that share a level here always share one in `outer`.
    pub fn nests_in(&self, outer: &[u32]) -> bool {
        let agrees = |(&code, &other): (&u32, &u32)| {
            code == MISSING || outer[self.firsts[code as usize] as usize] == other
        };
        self.codes.iter().zip(outer).all(agrees)
    }

    /// The rows of each level, ascending.
    pub fn members(&self) -> Vec<Vec<u32>> {
        let mut members: Vec<_> = self.sizes.iter().map(|&size| Vec::with_capacity(size)).collect();
        for (&code, row) in self.codes.iter().zip(0..).filter(|(code, _)| **code != MISSING) {
            members[code as usize].push(row);
        }
        members
    }
}

/// Divides one count by another.
pub fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}

/// Whether every number that is not missing is whole.
pub fn are_whole(numbers: &[f64]) -> bool {
    numbers.iter().all(|&x| x.is_nan() || x as i64 as f64 == x)
}

/// The least and the greatest of the numbers that are not missing.
pub fn range<'a>(numbers: impl Iterator<Item = &'a f64>) -> (f64, f64) {
    numbers.fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), &x| (least.min(x), most.max(x)))
}

/// Whole numbers in a short range need no sorting: each one's slot is its distance from the least.
fn offsets(numbers: &[f64]) -> Option<(Vec<u32>, usize)> {
    let (least, most) = range(numbers.iter());
    if !(0.0..=2.0 * numbers.len() as f64).contains(&(most - least)) || !are_whole(numbers) {
        return None;
    }
    let slot = |x: &f64| if x.is_nan() { MISSING } else { (x - least) as u32 };
    Some((numbers.iter().map(slot).collect(), (most - least) as usize + 1))
}

fn ranks(numbers: &[f64]) -> (Vec<u32>, usize) {
    let mut sorted: Vec<_> = numbers.iter().copied().zip(0u32..).filter(|(x, _)| !x.is_nan()).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut slots, mut count) = (vec![MISSING; numbers.len()], 0);
    for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
        equal.iter().for_each(|&(_, row)| slots[row as usize] = count as u32);
        count += 1;
    }
    (slots, count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_get_the_levels_that_sorting_gives() {
        let numbers = [7.0, f64::NAN, -1.0, 7.0, 3.0, -1.0, 7.0];
        for (slots, count) in [offsets(&numbers).unwrap(), ranks(&numbers)] {
            let levels = Levels::of_slots(slots, count);
            assert_eq!(levels.codes, [2, MISSING, 0, 2, 1, 0, 2]);
            assert_eq!((levels.sizes, levels.firsts), (vec![2, 1, 3], vec![2, 4, 0]));
        }
    }
}
