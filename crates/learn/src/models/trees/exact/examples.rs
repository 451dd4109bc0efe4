//! The weighted rows that a tree is grown on. They are stored field by field, so that each pass reads only
//! what it needs.

use std::ops::Range;

use crate::grouping::take;

use crate::data::ranks::RankedRows;

/// Weighted, labelled rows. One row can make several examples, with different classes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Examples {
    /// Each example's row among the distinct training rows.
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

/// The classes and weights of some examples.
#[derive(Clone, Copy)]
pub(super) struct WeightedLabels<'a> {
    pub classes: &'a [u32],
    pub weights: &'a [f64],
}

impl Examples {
    /// Makes an example of every distinct row, with the given weights.
    pub fn weighted(ranks: &RankedRows, weights: Vec<f64>) -> Self {
        let rows = (0..ranks.rows() as u32).collect();
        Self { rows, classes: ranks.labels.clone(), copies: ranks.copies.clone(), weights }
    }

    /// Makes an example of each distinct row of which `copies` has any. Each copy has the weight of its
    /// class.
    pub fn counted(ranks: &RankedRows, copies: &[u32], class_weights: &[f64]) -> Self {
        let mut rows = Vec::new();
        indices_where(copies, &mut rows, |copies| copies > 0);
        let (classes, copies) = (take(&ranks.labels, &rows), take(copies, &rows));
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

    /// Borrows a range of the examples.
    #[inline(always)]
    pub(super) fn slice(&self, Range { start, end }: Range<usize>) -> NodeExamples<'_> {
        NodeExamples {
            rows: &self.rows[start..end],
            classes: &self.classes[start..end],
            copies: &self.copies[start..end],
            weights: &self.weights[start..end],
        }
    }

    /// Copies a range of examples to the same range of `other`, with those whose `ranks` are below
    /// `split_rank` first, and returns their number. The rest fill the range from its end, so that nothing
    /// needs counting beforehand.
    #[inline(always)]
    pub(super) fn partition_into(
        &self,
        range: Range<usize>,
        ranks: &[u32],
        split_rank: u32,
        other: &mut Self,
    ) -> usize {
        let Range { start, end } = range;
        let (from, ranks) = (self.slice(range), &ranks[..end - start]);
        let (rows, classes) = (&mut other.rows[start..end], &mut other.classes[start..end]);
        let (copies, weights) = (&mut other.copies[start..end], &mut other.weights[start..end]);
        let mut left = 0;
        for (i, &rank) in ranks.iter().enumerate() {
            let to = left + std::hint::select_unpredictable(rank < split_rank, 0, ranks.len() - 1 - i);
            (rows[to], classes[to]) = (from.rows[i], from.classes[i]);
            (copies[to], weights[to]) = (from.copies[i], from.weights[i]);
            left += usize::from(rank < split_rank);
        }
        left
    }
}

impl NodeExamples<'_> {
    /// Adds each example's weight to its class's total, and returns the number of rows that the examples
    /// stand for.
    #[inline(always)]
    pub fn add_to_totals(self, totals: &mut [f64]) -> u32 {
        self.classes.iter().zip(self.weights).for_each(|(&class, weight)| totals[class as usize] += weight);
        self.copies.iter().sum()
    }
}

/// Leaves in `indices` those of the wanted values. They are tested 32 at a time, without branches.
#[inline(always)]
pub(super) fn indices_where(values: &[u32], indices: &mut Vec<u32>, is_wanted: impl Fn(u32) -> bool) {
    indices.resize(values.len(), 0);
    let ((blocks, rest), mut count) = (values.as_chunks::<32>(), 0);
    for (block, start) in blocks.iter().zip((0..).step_by(32)) {
        let mut bits = (0..32).fold(0, |bits, lane| bits | u32::from(is_wanted(block[lane])) << lane);
        let found = &mut indices[count..][..bits.count_ones() as usize];
        count += found.len();
        for index in found {
            *index = start + bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
        }
    }
    for (&value, index) in rest.iter().zip(32 * blocks.len() as u32..) {
        indices[count] = index;
        count += usize::from(is_wanted(value));
    }
    indices.truncate(count);
}
