//! Rank-coded columns: all that a tree needs to know of the training rows.

mod codes;

use std::sync::OnceLock;

pub(crate) use codes::{Codes, Slots};

use crate::data::distinct::Distinct;
use crate::grouping::take;
use crate::models::trees::Bins;
use numeric::Matrix;

/// About as much as the cache holds for one core.
pub(crate) const CACHE_BYTES: usize = if cfg!(test) { 1 << 10 } else { 1 << 23 };

/// The distinct training rows, each value replaced by its rank in its column.
pub(crate) struct RankedRows {
    /// For each training row, its distinct row. Rows are the same if their values and classes are.
    pub distinct: Vec<u32>,
    /// The class of each distinct row.
    pub labels: Vec<u32>,
    /// How many training rows each distinct row stands for.
    pub copies: Vec<u32>,
    pub columns: Vec<RankedColumn>,
    pub raised: Raised,
    bins: OnceLock<Bins>,
}

impl RankedRows {
    pub fn new(x: &Matrix, labels: &[u32]) -> Self {
        let groups = Distinct::labelled_rows(x, labels);
        let (copies, Distinct { firsts, group_of: distinct }) = (groups.counts(), groups);
        // A cache line holds eight values, so eight columns cost one pass over the rows.
        let mut columns = Vec::with_capacity(x.columns());
        let mut block = vec![0.0; 8 * firsts.len()];
        for start in (0..x.columns()).step_by(8) {
            let width = (x.columns() - start).min(8);
            for (id, &i) in firsts.iter().enumerate() {
                for (j, &value) in x.row(i as usize)[start..][..width].iter().enumerate() {
                    block[j * firsts.len() + id] = value;
                }
            }
            columns.extend(block.chunks(firsts.len()).take(width).map(RankedColumn::new));
        }
        let labels = firsts.iter().map(|&i| labels[i as usize]).collect();
        let raised = Raised(columns.chunks(64).map(|columns| raised_bits(columns, firsts.len())).collect());
        Self { distinct, labels, copies, columns, raised, bins: OnceLock::new() }
    }

    /// A copy of the given rows' ranks, with the rows numbered in that order.
    pub fn pack(&self, rows: &[u32]) -> Packed {
        Packed {
            columns: self.columns.iter().map(|column| column.ranks.take(rows)).collect(),
            raised: Raised(self.raised.0.iter().map(|bits| take(bits, rows)).collect()),
        }
    }

    pub fn bytes(&self) -> usize {
        self.columns.iter().map(|column| column.ranks.bytes()).sum()
    }

    /// The number of distinct rows.
    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    pub fn bins(&self) -> &Bins {
        self.bins.get_or_init(|| Bins::new(self))
    }
}

pub(crate) struct Packed {
    pub columns: Vec<Codes>,
    pub raised: Raised,
}

/// For each 64 columns and each row, a bit for each column that is above its lowest value.
pub(crate) struct Raised(Vec<Vec<u64>>);

impl Raised {
    /// Sets a bit in `words` for each column in which one of the rows may be above the lowest value. No
    /// other column can part them, and in a sparse table that rules out most.
    pub fn among(&self, rows: &[u32], words: &mut Vec<u64>) {
        /// Among more rows nearly every column is raised, so finding out does not pay.
        const MOST_ROWS: usize = 256;
        let raised = |bits: &Vec<u64>| match rows.len() {
            0..=MOST_ROWS => rows.iter().fold(0, |word, &row| word | bits[row as usize]),
            _ => u64::MAX,
        };
        words.clear();
        words.extend(self.0.iter().map(raised));
    }
}

fn raised_bits(columns: &[RankedColumn], rows: usize) -> Vec<u64> {
    let mut words = vec![0; rows];
    for (bit, column) in columns.iter().enumerate() {
        column.ranks.iter().enumerate().for_each(|(row, rank)| words[row] |= u64::from(rank > 0) << bit);
    }
    words
}

pub(crate) struct RankedColumn {
    /// The distinct values, in ascending order.
    pub values: Vec<f64>,
    /// Each row's place in `values`.
    pub ranks: Codes,
    /// Whether a third of the rows or more have the lowest value.
    pub is_sparse: bool,
}

impl RankedColumn {
    /// `column` holds at least one value, and no NaN.
    pub fn new(column: &[f64]) -> Self {
        // Most of a sparse column is its lowest value, which needs no sorting.
        let lowest = column.iter().fold(f64::INFINITY, |lowest, &x| if x < lowest { x } else { lowest });
        let mut rest: Vec<(i64, u32)> =
            (0..).zip(column).filter(|&(_, &x)| x > lowest).map(|(row, &x)| (sort_key(x), row)).collect();
        rest.sort_unstable_by_key(|&(key, _)| key);
        let (mut values, mut ranks) = (vec![lowest], vec![0; column.len()]);
        for equals in rest.chunk_by(|a, b| a.0 == b.0) {
            equals.iter().for_each(|&(_, row)| ranks[row as usize] = values.len() as u32);
            values.push(column[equals[0].1 as usize]);
        }
        Self { ranks: Codes::new(ranks, values.len()), values, is_sparse: 3 * rest.len() <= 2 * column.len() }
    }

    /// Divides the ranks into at most `limit` bins with about as many rows each. Gives the first
    /// rank of each bin, and then the number of ranks. The lowest value has a bin to itself.
    pub fn bin_starts(&self, limit: usize) -> Vec<u32> {
        let mut counts = vec![0; self.values.len()];
        self.ranks.iter().for_each(|rank| counts[rank as usize] += 1);
        let mut starts = vec![0];
        let (mut held, mut remaining) = (0, counts.iter().sum::<usize>());
        for rank in 1..counts.len() {
            held += counts[rank - 1];
            let spare = limit - starts.len();
            let full = (held + counts[rank] / 2) * (spare + 1) >= remaining;
            if spare > 0 && (rank == 1 || full || counts.len() - rank <= spare) {
                starts.push(rank as u32);
                (held, remaining) = (0, remaining - held);
            }
        }
        starts.push(counts.len() as u32);
        starts
    }

    /// The midpoint of two ranks' values, or the upper value if no float lies between them.
    pub fn cut_between(&self, lower: u32, upper: u32) -> f64 {
        let (lower, upper) = (self.values[lower as usize], self.values[upper as usize]);
        let middle = lower.midpoint(upper);
        if middle > lower { middle } else { upper }
    }
}

/// An integer that sorts as the float does. Adding zero makes −0 and 0 one value.
fn sort_key(x: f64) -> i64 {
    let bits = (x + 0.0).to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_values_share_a_rank() {
        let column = RankedColumn::new(&[3.0, -0.0, -2.0, 0.0, -7.5, 3.0, -1.0]);
        assert_eq!(column.values, [-7.5, -2.0, -1.0, 0.0, 3.0]);
        assert_eq!(column.ranks.iter().collect::<Vec<_>>(), [4, 3, 1, 3, 0, 4, 2]);
    }

    #[test]
    fn rows_are_the_same_only_if_their_classes_are() {
        let ranks = RankedRows::new(&Matrix::from_rows(&[[1.0], [2.0], [1.0], [1.0]]), &[0, 0, 1, 0]);
        assert_eq!((ranks.distinct, ranks.copies), (vec![0, 1, 2, 0], vec![2, 1, 1]));
    }

    #[test]
    fn bins_hold_about_as_many_rows_each() {
        let column = RankedColumn::new(&(0..101).map(f64::from).collect::<Vec<_>>());
        assert_eq!(column.bin_starts(5), [0, 1, 26, 51, 76, 101]);
        assert_eq!(column.bin_starts(200), (0..=101).collect::<Vec<_>>());
    }

    #[test]
    fn a_cut_parts_neighbouring_floats() {
        let column = RankedColumn::new(&[1.0, 1.0_f64.next_up()]);
        assert!(column.cut_between(0, 1) > 1.0);
    }
}
