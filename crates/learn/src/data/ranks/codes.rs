//! Small whole numbers for each cell, such as ranks or bins: stored by column, and by row for histograms.

use crate::grouping::take;

/// About as much as the CPU's cache holds for one core. Tests shrink it, to reach the paths for larger
/// tables.
pub(crate) const CPU_CACHE_BYTES: usize = if cfg!(test) { 1 << 10 } else { 1 << 23 };

/// A column of codes, in bytes where they fit. Trees read them at random, so their size sets the speed.
pub(crate) enum Codes {
    Narrow(Vec<u8>),
    Wide(Vec<u32>),
}

impl Codes {
    /// Stores codes that are all below `levels`.
    pub fn new(codes: Vec<u32>, levels: usize) -> Self {
        if levels <= 256 {
            Self::Narrow(codes.iter().map(|&code| code as u8).collect())
        } else {
            Self::Wide(codes)
        }
    }

    /// One row's code.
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

    /// Copies the codes of the given rows, in their order.
    pub fn take(&self, rows: &[u32]) -> Self {
        match self {
            Self::Narrow(codes) => Self::Narrow(take(codes, rows)),
            Self::Wide(codes) => Self::Wide(take(codes, rows)),
        }
    }

    /// The memory that the codes take.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Narrow(codes) => size_of_val(&codes[..]),
            Self::Wide(codes) => size_of_val(&codes[..]),
        }
    }

    /// Iterates over the rows' codes.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let (narrow, wide) = match self {
            Self::Narrow(codes) => (&codes[..], &[][..]),
            Self::Wide(codes) => (&[][..], &codes[..]),
        };
        narrow.iter().map(|&code| u32::from(code)).chain(wide.iter().copied())
    }
}

/// A column of codes, with the slot in a histogram of each code.
pub(crate) struct SlottedColumn<'a> {
    pub codes: &'a Codes,
    pub slot_of_code: Vec<u32>,
}

/// For each row, the slots of a histogram that it falls in: a sparse matrix, row by row.
///
/// Code 0 has no slot, which leaves out most of a sparse or 0/1 column. Its sums are what the other codes
/// leave of the total.
pub(crate) struct RowSlots {
    slots: Vec<u32>,
    /// Where each row's slots begin, and then where the last row's end.
    starts: Vec<usize>,
}

impl RowSlots {
    /// How many rows to [`Self::prefetch`] at once.
    pub const PREFETCH_ROWS: usize = 64;

    /// Lists the slots of so many rows.
    pub fn new(rows: usize, columns: &[SlottedColumn]) -> Self {
        let count: usize =
            columns.iter().map(|column| column.codes.iter().filter(|&code| code > 0).count()).sum();
        // To avoid a branch, a slot is written whatever the code and kept only above 0. So one more must fit.
        let (mut slots, mut starts, mut next) = (vec![0; count + 1], vec![0], 0);
        for row in 0..rows as u32 {
            for SlottedColumn { codes, slot_of_code } in columns {
                let code = codes.get(row);
                slots[next] = slot_of_code[code as usize];
                next += usize::from(code > 0);
            }
            starts.push(next);
        }
        Self { slots, starts }
    }

    /// Brings the slots of a few rows into the CPU's cache by reading them. Read together their cache misses
    /// overlap, which they do not between the additions of one row and the next.
    #[inline(always)]
    pub fn prefetch(&self, rows: impl Iterator<Item = u32>) {
        if size_of_val(&self.slots[..]) > CPU_CACHE_BYTES {
            let ends = |row: usize| self.slots[self.starts[row]] ^ self.slots[self.starts[row + 1]];
            std::hint::black_box(rows.fold(0, |checksum, row| checksum ^ ends(row as usize)));
        }
    }

    /// Calls `visit` with each slot of a row.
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
