//! Small whole numbers for each row, by column and by row.

use super::CACHE_BYTES;
use crate::grouping::take;

/// A column of codes, in bytes where they fit: trees read them at random, so the cache sets the pace.
pub(crate) enum Codes {
    Narrow(Vec<u8>),
    Wide(Vec<u32>),
}

impl Codes {
    /// Every code is below `levels`.
    pub fn new(codes: Vec<u32>, levels: usize) -> Self {
        if levels <= 256 {
            Self::Narrow(codes.iter().map(|&code| code as u8).collect())
        } else {
            Self::Wide(codes)
        }
    }

    #[inline(always)]
    pub fn get(&self, row: u32) -> u32 {
        match self {
            Self::Narrow(codes) => codes[row as usize].into(),
            Self::Wide(codes) => codes[row as usize],
        }
    }

    /// Leaves in `found` the code of each of the rows.
    #[inline]
    pub fn gather(&self, rows: &[u32], found: &mut Vec<u32>) {
        fn from<T: Copy + Into<u32>>(codes: &[T], rows: &[u32], found: &mut Vec<u32>) {
            found.extend(rows.iter().map(|&row| codes[row as usize].into()));
        }
        found.clear();
        match self {
            Self::Narrow(codes) => from(codes, rows, found),
            Self::Wide(codes) => from(codes, rows, found),
        }
    }

    /// The codes of the given rows, in their order.
    pub fn take(&self, rows: &[u32]) -> Self {
        match self {
            Self::Narrow(codes) => Self::Narrow(take(codes, rows)),
            Self::Wide(codes) => Self::Wide(take(codes, rows)),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Narrow(codes) => size_of_val(&codes[..]),
            Self::Wide(codes) => size_of_val(&codes[..]),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let (narrow, wide) = match self {
            Self::Narrow(codes) => (&codes[..], &[][..]),
            Self::Wide(codes) => (&[][..], &codes[..]),
        };
        narrow.iter().map(|&code| u32::from(code)).chain(wide.iter().copied())
    }
}

/// For each row, the slots of a histogram that it falls in. Code 0 has no slot, which leaves out
/// most of a sparse or 0/1 column; its sums are what the other codes leave of the total.
pub(crate) struct Slots {
    slots: Vec<u32>,
    /// Where each row's slots begin, and then where the last row's end.
    starts: Vec<usize>,
}

impl Slots {
    /// How many rows to [`Self::fetch`] at once.
    pub const BATCH: usize = 64;

    /// Each column comes with the slot of each of its codes.
    pub fn new(rows: usize, columns: &[(&Codes, Vec<u32>)]) -> Self {
        let count: usize =
            columns.iter().map(|(codes, _)| codes.iter().filter(|&code| code > 0).count()).sum();
        // A slot is written whatever the code and kept only above 0, so one more must fit.
        let (mut slots, mut starts, mut next) = (vec![0; count + 1], vec![0], 0);
        for row in 0..rows as u32 {
            for (codes, slot_of) in columns {
                let code = codes.get(row);
                slots[next] = slot_of[code as usize];
                next += usize::from(code > 0);
            }
            starts.push(next);
        }
        Self { slots, starts }
    }

    /// Brings the slots of a few rows into the cache. Fetched together their delays overlap, which they do
    /// not between the additions of one row and the next.
    #[inline(always)]
    pub fn fetch(&self, rows: impl Iterator<Item = u32>) {
        if size_of_val(&self.slots[..]) > CACHE_BYTES {
            let ends = |row: usize| self.slots[self.starts[row]] ^ self.slots[self.starts[row + 1]];
            std::hint::black_box(rows.fold(0, |seen, row| seen ^ ends(row as usize)));
        }
    }

    #[inline(always)]
    pub fn for_each(&self, row: u32, mut visit: impl FnMut(usize)) {
        let row = row as usize;
        let (fours, rest) = self.slots[self.starts[row]..self.starts[row + 1]].as_chunks::<4>();
        for four in fours {
            four.iter().for_each(|&slot| visit(slot as usize));
        }
        rest.iter().for_each(|&slot| visit(slot as usize));
    }
}
