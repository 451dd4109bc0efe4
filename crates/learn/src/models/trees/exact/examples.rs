//! The rows that a tree is asked to learn, field by field, so that each pass reads only what it needs.

use std::ops::Range;

use crate::data::ranks::RankedRows;

#[derive(Clone, Debug, Default)]
pub(crate) struct Examples {
    /// Each is one of the distinct rows.
    pub rows: Vec<u32>,
    pub classes: Vec<u32>,
    /// How many rows each counts for in a node's size.
    pub copies: Vec<u32>,
    pub weights: Vec<f64>,
}

/// The examples of one node.
#[derive(Clone, Copy)]
pub(super) struct NodeExamples<'a> {
    pub rows: &'a [u32],
    pub classes: &'a [u32],
    pub copies: &'a [u32],
    pub weights: &'a [f64],
}

impl Examples {
    /// Every distinct row, with the given weights.
    pub fn weighted(ranks: &RankedRows, weights: Vec<f64>) -> Self {
        let rows = (0..ranks.rows() as u32).collect();
        Self { rows, classes: ranks.labels.clone(), copies: ranks.copies.clone(), weights }
    }

    /// The distinct rows of which `copies` holds any, each copy with its class's weight.
    pub fn counted(ranks: &RankedRows, copies: &[u32], class_weights: &[f64]) -> Self {
        let mut rows = Vec::new();
        pick(copies, &mut rows, |copies| copies > 0);
        let take = |values: &[u32]| rows.iter().map(|&row| values[row as usize]).collect::<Vec<_>>();
        let (classes, copies) = (take(&ranks.labels), take(copies));
        let weight = |(&class, &copies): (&u32, &u32)| f64::from(copies) * class_weights[class as usize];
        Self { weights: classes.iter().zip(&copies).map(weight).collect(), rows, classes, copies }
    }

    pub fn push(&mut self, row: u32, class: u32, copies: u32, weight: f64) {
        self.rows.push(row);
        self.classes.push(class);
        self.copies.push(copies);
        self.weights.push(weight);
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn resize(&mut self, len: usize) {
        for values in [&mut self.rows, &mut self.classes, &mut self.copies] {
            values.resize(len, 0);
        }
        self.weights.resize(len, 0.0);
    }

    #[inline(always)]
    pub(super) fn run(&self, Range { start, end }: Range<usize>) -> NodeExamples<'_> {
        NodeExamples {
            rows: &self.rows[start..end],
            classes: &self.classes[start..end],
            copies: &self.copies[start..end],
            weights: &self.weights[start..end],
        }
    }

    /// Copies a run to the same range of `other`, with those whose `ranks` are below `cut` first, and
    /// counts them. The rest fill the range from its end, so that nothing needs counting beforehand.
    #[inline(always)]
    pub(super) fn deal(&self, range: Range<usize>, ranks: &[u32], cut: u32, other: &mut Self) -> usize {
        let Range { start, end } = range;
        let (from, ranks) = (self.run(range), &ranks[..end - start]);
        let (rows, classes) = (&mut other.rows[start..end], &mut other.classes[start..end]);
        let (copies, weights) = (&mut other.copies[start..end], &mut other.weights[start..end]);
        let mut left = 0;
        for (i, &rank) in ranks.iter().enumerate() {
            let to = left + std::hint::select_unpredictable(rank < cut, 0, ranks.len() - 1 - i);
            (rows[to], classes[to]) = (from.rows[i], from.classes[i]);
            (copies[to], weights[to]) = (from.copies[i], from.weights[i]);
            left += usize::from(rank < cut);
        }
        left
    }
}

impl NodeExamples<'_> {
    /// Adds each example's weight to its class's total, and counts the rows.
    #[inline(always)]
    pub fn add_up(self, totals: &mut [f64]) -> u32 {
        self.classes.iter().zip(self.weights).for_each(|(&class, weight)| totals[class as usize] += weight);
        self.copies.iter().sum()
    }
}

/// Leaves in `picked` the places of the wanted values. They are tested 32 at a time, without branches.
#[inline(always)]
pub(super) fn pick(values: &[u32], picked: &mut Vec<u32>, is_wanted: impl Fn(u32) -> bool) {
    picked.resize(values.len(), 0);
    let ((blocks, rest), mut count) = (values.as_chunks::<32>(), 0);
    for (block, start) in blocks.iter().zip((0..).step_by(32)) {
        let mut bits = (0..32).fold(0, |bits, lane| bits | u32::from(is_wanted(block[lane])) << lane);
        let found = &mut picked[count..][..bits.count_ones() as usize];
        count += found.len();
        for place in found {
            *place = start + bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
        }
    }
    for (&value, place) in rest.iter().zip(32 * blocks.len() as u32..) {
        picked[count] = place;
        count += usize::from(is_wanted(value));
    }
    picked.truncate(count);
}
