//! One column, with each value replaced by its rank.

use super::codes::Codes;

/// A column as its distinct values and each row's rank among them.
pub(crate) struct RankedColumn {
    /// The distinct values, in ascending order.
    pub values: Vec<f64>,
    /// Each row's index into `values`.
    pub ranks: Codes,
    /// Whether a third of the rows or more have the lowest value.
    pub is_sparse: bool,
}

impl RankedColumn {
    /// Ranks a column that holds at least one value, and no NaN.
    pub fn new(column: &[f64]) -> Self {
        // Most of a sparse column is its lowest value, which needs no sorting.
        let lowest = column.iter().fold(f64::INFINITY, |lowest, &x| if x < lowest { x } else { lowest });
        let above_lowest = (0..).zip(column).filter(|&(_, &x)| x > lowest);
        let mut sorted: Vec<KeyedRow> =
            above_lowest.map(|(row, &x)| KeyedRow { key: sort_key(x), row }).collect();
        sorted.sort_unstable_by_key(|entry| entry.key);

        let mut values = vec![lowest];
        let mut ranks = vec![0; column.len()];
        for equals in sorted.chunk_by(|a, b| a.key == b.key) {
            equals.iter().for_each(|entry| ranks[entry.row as usize] = values.len() as u32);
            values.push(column[equals[0].row as usize]);
        }
        Self {
            ranks: Codes::new(ranks, values.len()),
            values,
            is_sparse: 3 * sorted.len() <= 2 * column.len(),
        }
    }

    /// Divides the ranks into at most `max_bins` bins with about as many rows each. Returns the first rank of
    /// each bin, and then the number of ranks. The lowest value has a bin to itself.
    pub fn bin_starts(&self, max_bins: usize) -> Vec<u32> {
        let mut counts = vec![0; self.values.len()];
        self.ranks.iter().for_each(|rank| counts[rank as usize] += 1);
        let mut starts = vec![0];
        // The rows in the open bin, and those in it and all later bins.
        let (mut in_bin, mut remaining) = (0, counts.iter().sum::<usize>());
        for rank in 1..counts.len() {
            in_bin += counts[rank - 1];
            let bins_left = max_bins - starts.len();
            let is_full = (in_bin + counts[rank] / 2) * (bins_left + 1) >= remaining;
            let each_rank_can_have_a_bin = counts.len() - rank <= bins_left;
            if bins_left > 0 && (rank == 1 || is_full || each_rank_can_have_a_bin) {
                starts.push(rank as u32);
                remaining -= in_bin;
                in_bin = 0;
            }
        }
        starts.push(counts.len() as u32);
        starts
    }

    /// Returns the midpoint of two ranks' values, or the upper value if no float lies between them.
    pub fn threshold_between(&self, lower: u32, upper: u32) -> f64 {
        let (lower, upper) = (self.values[lower as usize], self.values[upper as usize]);
        let middle = lower.midpoint(upper);
        if middle > lower { middle } else { upper }
    }
}

struct KeyedRow {
    key: i64,
    row: u32,
}

/// Returns an integer that sorts as the float does. Adding zero makes −0 and 0 one value.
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
    fn bins_hold_about_as_many_rows_each() {
        let column = RankedColumn::new(&(0..101).map(f64::from).collect::<Vec<_>>());
        assert_eq!(column.bin_starts(5), [0, 1, 26, 51, 76, 101]);
        assert_eq!(column.bin_starts(200), (0..=101).collect::<Vec<_>>());
    }

    #[test]
    fn a_threshold_parts_neighbouring_floats() {
        let column = RankedColumn::new(&[1.0, 1.0_f64.next_up()]);
        assert!(column.threshold_between(0, 1) > 1.0);
    }
}
