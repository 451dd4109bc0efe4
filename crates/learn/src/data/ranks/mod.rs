//! The training rows with each value replaced by its rank in its column: all that a tree needs to know of
//! them.

mod bins;
mod codes;
mod column;

use std::sync::OnceLock;

use numeric::Matrix;

pub(crate) use self::bins::{BLOCK_COLUMNS, BlockLanes, ColumnSlot, RankBins};
pub(crate) use self::codes::{CPU_CACHE_BYTES, Codes, RowSlots, SlottedColumn};
pub(crate) use self::column::RankedColumn;
use crate::data::distinct::Distinct;
use crate::grouping::take;

/// The distinct training rows, coded by rank. Rows are the same if their values and their classes are.
pub(crate) struct RankedRows {
    /// For each training row, its distinct row.
    pub distinct: Vec<u32>,
    /// The class of each distinct row.
    pub labels: Vec<u32>,
    /// How many training rows each distinct row stands for.
    pub copies: Vec<u32>,
    pub columns: Vec<RankedColumn>,
    pub nonzero: NonzeroRanks,
    bins: OnceLock<RankBins>,
}

impl RankedRows {
    /// Merges the equal rows of `x`, and ranks each column.
    pub fn new(x: &Matrix, labels: &[u32]) -> Self {
        let groups = Distinct::labelled_rows(x, labels);
        let columns = rank_columns(x, &groups.first_rows);
        Self {
            labels: take(labels, &groups.first_rows),
            copies: groups.counts(),
            nonzero: NonzeroRanks::new(&columns, groups.first_rows.len()),
            distinct: groups.group_of,
            columns,
            bins: OnceLock::new(),
        }
    }

    /// Copies the ranks of the given rows, and numbers the rows in that order.
    pub fn pack(&self, rows: &[u32]) -> PackedRanks {
        PackedRanks {
            columns: self.columns.iter().map(|column| column.ranks.take(rows)).collect(),
            nonzero: NonzeroRanks {
                words: self.nonzero.words.iter().map(|words| take(words, rows)).collect(),
            },
        }
    }

    /// The memory that the ranks take.
    pub fn bytes(&self) -> usize {
        self.columns.iter().map(|column| column.ranks.bytes()).sum()
    }

    /// The number of distinct rows.
    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// The bins of the ranks, for histograms. They are made on first use.
    pub fn bins(&self) -> &RankBins {
        self.bins.get_or_init(|| RankBins::new(&self.columns, self.rows()))
    }
}

/// Ranks each column of the given rows.
fn rank_columns(x: &Matrix, rows: &[u32]) -> Vec<RankedColumn> {
    /// A cache line holds this many values, so this many columns are transposed in one pass over the rows.
    const COLUMNS_PER_PASS: usize = 8;
    let mut columns = Vec::with_capacity(x.columns());
    let mut transposed = vec![0.0; COLUMNS_PER_PASS * rows.len()];
    for start in (0..x.columns()).step_by(COLUMNS_PER_PASS) {
        let width = (x.columns() - start).min(COLUMNS_PER_PASS);
        for (i, &row) in rows.iter().enumerate() {
            for (j, &value) in x.row(row as usize)[start..][..width].iter().enumerate() {
                transposed[j * rows.len() + i] = value;
            }
        }
        columns.extend(transposed.chunks(rows.len()).take(width).map(RankedColumn::new));
    }
    columns
}

/// A copy of the ranks of some rows, in an order that suits the tree in hand.
pub(crate) struct PackedRanks {
    pub columns: Vec<Codes>,
    pub nonzero: NonzeroRanks,
}

/// A bit for each cell whose rank is above 0, that is, whose value is above its column's lowest.
pub(crate) struct NonzeroRanks {
    /// For each 64 columns, a word for each row.
    words: Vec<Vec<u64>>,
}

impl NonzeroRanks {
    fn new(columns: &[RankedColumn], rows: usize) -> Self {
        let mut words = vec![vec![0; rows]; columns.len().div_ceil(64)];
        for (j, column) in columns.iter().enumerate() {
            let words = &mut words[j / 64][..];
            column
                .ranks
                .iter()
                .enumerate()
                .for_each(|(row, rank)| words[row] |= u64::from(rank > 0) << (j % 64));
        }
        Self { words }
    }

    /// Leaves in `mask` a bit for each column in which one of the rows may have a rank above 0. No other
    /// column can split those rows, and in a sparse table that rules out most.
    pub fn columns_among(&self, rows: &[u32], mask: &mut Vec<u64>) {
        /// Among more rows nearly every column has such a rank, so finding out does not pay.
        const MAX_ROWS: usize = 256;
        let union = |words: &Vec<u64>| match rows.len() {
            0..=MAX_ROWS => rows.iter().fold(0, |union, &row| union | words[row as usize]),
            _ => u64::MAX,
        };
        mask.clear();
        mask.extend(self.words.iter().map(union));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_the_same_only_if_their_classes_are() {
        let ranks = RankedRows::new(&Matrix::from_rows(&[[1.0], [2.0], [1.0], [1.0]]), &[0, 0, 1, 0]);
        assert_eq!((ranks.distinct, ranks.copies), (vec![0, 1, 2, 0], vec![2, 1, 1]));
    }
}
