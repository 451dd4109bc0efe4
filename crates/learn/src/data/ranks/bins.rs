//! Bins of ranks, laid out so that the histograms of four columns are read at once.

use std::cmp::Reverse;
use std::ops::Range;

use super::codes::{RowSlots, SlottedColumn};
use super::column::RankedColumn;

/// Columns are put in blocks of this many, one in each lane of a vector.
pub(crate) const BLOCK_COLUMNS: usize = 4;
/// One value for each column of a block.
pub(crate) type BlockLanes = [f64; BLOCK_COLUMNS];

/// The bins of every column, and the slot of each in a histogram.
///
/// A column's lowest value has no bin: thresholds are read from the top down, and never need its weight.
pub(crate) struct RankBins {
    /// For each column, the first rank of each bin, and then the number of ranks.
    pub starts: Vec<Vec<u32>>,
    /// Where each column is in a histogram.
    pub column_slots: Vec<ColumnSlot>,
    /// The vectors of a histogram that each block takes up, lowest bin first.
    pub blocks: Vec<Range<usize>>,
    /// For each slot, 1 if its bin has several ranks, and so has thresholds inside it. Otherwise 0.
    pub has_inner_thresholds: Vec<BlockLanes>,
    pub row_slots: RowSlots,
}

/// A column's block, and its lane in that block.
#[derive(Clone, Copy, Default)]
pub(crate) struct ColumnSlot {
    pub block: usize,
    pub lane: usize,
}

impl RankBins {
    /// Bins the columns, which have so many rows.
    pub fn new(columns: &[RankedColumn], rows: usize) -> Self {
        // More bins cost more to bound and leave less to scan. The two balance near 2√rows.
        let max_bins = (2 * rows.isqrt()).clamp(8, 256);
        let starts: Vec<_> = columns.iter().map(|column| column.bin_starts(max_bins).split_off(1)).collect();

        // A block is as long as its longest column, so columns with about as many bins go together.
        let mut order: Vec<usize> = (0..starts.len()).collect();
        order.sort_by_key(|&column| Reverse(starts[column].len()));

        let mut column_slots = vec![ColumnSlot::default(); starts.len()];
        let (mut blocks, mut has_inner_thresholds) = (Vec::new(), Vec::new());
        let mut slotted = Vec::new();
        for members in order.chunks(BLOCK_COLUMNS) {
            let first = has_inner_thresholds.len();
            has_inner_thresholds.resize(first + starts[members[0]].len() - 1, [0.0; BLOCK_COLUMNS]);
            for (lane, &column) in members.iter().enumerate() {
                column_slots[column] = ColumnSlot { block: blocks.len(), lane };
                let mut slot_of_code = vec![0];
                for (vector, &[start, end]) in (first..).zip(starts[column].array_windows()) {
                    has_inner_thresholds[vector][lane] = f64::from(end - start > 1);
                    slot_of_code.resize(end as usize, (vector * BLOCK_COLUMNS + lane) as u32);
                }
                slotted.push(SlottedColumn { codes: &columns[column].ranks, slot_of_code });
            }
            blocks.push(first..has_inner_thresholds.len());
        }
        Self { starts, column_slots, blocks, has_inner_thresholds, row_slots: RowSlots::new(rows, &slotted) }
    }

    /// The number of slots in the histogram of one class.
    #[inline]
    pub fn width(&self) -> usize {
        self.has_inner_thresholds.len() * BLOCK_COLUMNS
    }
}
