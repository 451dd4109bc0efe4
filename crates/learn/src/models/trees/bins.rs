//! The training rows, with each value replaced by its bin.

use std::ops::Range;

use crate::TrainingSet;
use crate::data::ranks::{Codes, RankedColumn, RowSlots, SlottedColumn};

/// The binned training rows, by column for splitting a leaf and by row for building its histogram.
pub(super) struct Binned {
    pub columns: Vec<BinnedColumn>,
    pub row_slots: RowSlots,
    /// The number of slots in a histogram: one for each bin of each column.
    pub histogram_size: usize,
}

pub(super) struct BinnedColumn {
    pub kind: BinKind,
    /// Each row's bin. The last bin is for missing values.
    pub bins: Codes,
    /// The slots of its bins in a histogram.
    pub slots: Range<usize>,
}

pub(super) enum BinKind {
    /// Bin b + 1 starts at `thresholds[b]`.
    Number { thresholds: Vec<f64> },
    /// Each level is a bin.
    Category,
}

impl Binned {
    /// Bins the columns of [`Inputs::native`](crate::Inputs::native).
    pub fn new(train: &TrainingSet) -> Self {
        let columns = Self::columns(train);
        let histogram_size = columns.last().map_or(0, |column| column.slots.end);
        let slotted: Vec<_> = columns.iter().map(BinnedColumn::slotted).collect();
        Self { row_slots: RowSlots::new(train.rows(), &slotted), columns, histogram_size }
    }

    /// The same, by column alone.
    pub fn columns(train: &TrainingSet) -> Vec<BinnedColumn> {
        let mut columns: Vec<BinnedColumn> = Vec::new();
        for (j, levels) in train.levels.iter().enumerate() {
            let values: Vec<f64> = train.inputs.native().column(j).collect();
            let first_slot = columns.last().map_or(0, |column| column.slots.end);
            columns.push(match *levels {
                Some(levels) => {
                    BinnedColumn::new(BinKind::Category, levels, &values, first_slot, |level| level as u32)
                }
                None => BinnedColumn::of_numbers(&values, max_bins(train.rows()), first_slot),
            });
        }
        columns
    }
}

impl BinnedColumn {
    /// Bins a column with `bin_of`, which is called in order for each value that is not missing and returns a
    /// bin below `value_bins`. The slots begin at `first_slot`.
    fn new(
        kind: BinKind,
        value_bins: u32,
        values: &[f64],
        first_slot: usize,
        mut bin_of: impl FnMut(f64) -> u32,
    ) -> Self {
        let missing_bin = value_bins;
        let bins =
            values.iter().map(|&value| if value.is_nan() { missing_bin } else { bin_of(value) }).collect();
        let slots = first_slot..first_slot + value_bins as usize + 1;
        Self { kind, bins: Codes::new(bins, slots.len()), slots }
    }

    /// Cuts numbers into at most `max_bins` bins with about as many rows each.
    fn of_numbers(values: &[f64], max_bins: usize, first_slot: usize) -> Self {
        let present: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
        if present.is_empty() {
            // No split can use such a column, so its rows may as well be in bin 0, which costs nothing.
            let kind = BinKind::Number { thresholds: Vec::new() };
            return Self::new(kind, 1, &vec![0.0; values.len()], first_slot, |_| 0);
        }
        let ranked = RankedColumn::new(&present);
        let starts = ranked.bin_starts(max_bins);
        let value_bins = starts.len() - 1;
        let thresholds =
            starts[1..value_bins].iter().map(|&rank| ranked.threshold_between(rank - 1, rank)).collect();

        let mut bin_of_rank = Vec::new();
        (0..).zip(&starts[1..]).for_each(|(bin, &end)| bin_of_rank.resize(end as usize, bin));
        let mut ranks = ranked.ranks.iter();
        let next_bin = |_| bin_of_rank[ranks.next().expect("each value has a rank") as usize];
        Self::new(BinKind::Number { thresholds }, value_bins as u32, values, first_slot, next_bin)
    }

    fn slotted(&self) -> SlottedColumn<'_> {
        SlottedColumn {
            codes: &self.bins,
            slot_of_code: self.slots.clone().map(|slot| slot as u32).collect(),
        }
    }
}

/// The most bins for a number: 2√rows, from 16 to 255. A small table cannot tell finer thresholds apart, and
/// would spend its time on empty bins.
pub(super) fn max_bins(rows: usize) -> usize {
    (2 * rows.isqrt()).clamp(16, 255)
}
