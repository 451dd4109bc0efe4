//! The training rows, with each value replaced by its bin.

use std::ops::Range;

use crate::TrainingSet;
use crate::data::ranks::{Codes, RankedColumn, Slots};

pub(super) struct Binned {
    pub columns: Vec<BinnedColumn>,
    pub slots: Slots,
    /// The number of slots in a histogram.
    pub width: usize,
}

pub(super) struct BinnedColumn {
    pub kind: BinKind,
    /// Each row's bin. The last bin is for missing values.
    pub bins: Codes,
    /// The slots of its bins in a histogram.
    pub slots: Range<usize>,
}

pub(super) enum BinKind {
    /// Bin b + 1 starts at `cuts[b]`.
    Number { cuts: Vec<f64> },
    /// Each level is a bin.
    Category,
}

impl Binned {
    pub fn new(train: &TrainingSet) -> Self {
        let limit = max_bins(train.rows());
        let (mut columns, mut width) = (Vec::new(), 0);
        for (j, levels) in train.levels.iter().enumerate() {
            let values: Vec<f64> = train.inputs.native().column(j).collect();
            let (kind, missing, bins) = match *levels {
                Some(levels) => (BinKind::Category, levels, fill(&values, levels, |level| level as u32)),
                None => bin_numbers(&values, limit),
            };
            let slots = width..width + missing as usize + 1;
            width = slots.end;
            columns.push(BinnedColumn { kind, bins: Codes::new(bins, slots.len()), slots });
        }
        let slots_of_bins = |column: &BinnedColumn| column.slots.clone().map(|slot| slot as u32).collect();
        let listed: Vec<_> = columns.iter().map(|column| (&column.bins, slots_of_bins(column))).collect();
        Self { slots: Slots::new(train.rows(), &listed), columns, width }
    }
}

/// The most bins for a number: 2√rows, from 16 to 255. A small table cannot tell finer thresholds apart, and would
/// spend its time on empty bins.
pub(super) fn max_bins(rows: usize) -> usize {
    (2 * rows.isqrt()).clamp(16, 255)
}

/// The cuts between bins of about equal size, the bin for missing values, and each row's bin.
fn bin_numbers(values: &[f64], limit: usize) -> (BinKind, u32, Vec<u32>) {
    let present: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    if present.is_empty() {
        return (BinKind::Number { cuts: Vec::new() }, 1, vec![0; values.len()]);
    }
    let ranked = RankedColumn::new(&present);
    let (starts, mut bin_of_rank) = (ranked.bin_starts(limit), Vec::new());
    (0..).zip(&starts[1..]).for_each(|(bin, &end)| bin_of_rank.resize(end as usize, bin));
    let missing = starts.len() - 1;
    let cuts = starts[1..missing].iter().map(|&rank| ranked.cut_between(rank - 1, rank)).collect();
    let mut ranks = ranked.ranks.iter();
    let bins =
        fill(values, missing as u32, |_| bin_of_rank[ranks.next().expect("each value has a rank") as usize]);
    (BinKind::Number { cuts }, missing as u32, bins)
}

fn fill(values: &[f64], missing: u32, mut bin: impl FnMut(f64) -> u32) -> Vec<u32> {
    values.iter().map(|&value| if value.is_nan() { missing } else { bin(value) }).collect()
}
