//! Narrows the search of one column in a large two-class node to the ranks that can hold its best cut.
//!
//! It is the bound of [`super::screen`], on buckets of ranks that are drawn for this node alone. That
//! serves where nodes draw their own columns, and so cannot hand a histogram down.

use std::ops::Range;

use super::criterion::two_class_gain;
use super::screen::MARGIN;
use super::tally::sum_from_the_top;

/// Runs of 2^`shift` ranks, which cover a span.
pub(super) struct Buckets {
    span: Range<u32>,
    shift: u32,
}

impl Buckets {
    /// More buckets cost more to bound and leave less to scan. The two balance near 4√members.
    #[inline(always)]
    pub fn new(span: Range<u32>, members: usize) -> Self {
        let most = (4 * members.isqrt()).min(1024);
        Self { shift: span.len().div_ceil(most).next_power_of_two().ilog2(), span }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.of(self.span.end - 1) as usize + 1
    }

    #[inline(always)]
    pub fn of(&self, rank: u32) -> u32 {
        (rank - self.span.start) >> self.shift
    }

    /// The ranks at which a cut may gain more than `bar`, if any, and each class's weight past them.
    /// `cells` has each class's weight in each bucket, and one more with its weight past them all.
    #[inline(always)]
    pub fn narrow(
        &self,
        cells: &mut [[f64; 2]],
        totals: [f64; 2],
        bar: f64,
        bounds: &mut Vec<f64>,
    ) -> Option<(Range<u32>, [f64; 2])> {
        sum_from_the_top(cells, [0.0; 2]);
        bounds.resize(self.len(), 0.0);
        // Gains are not negative, so they are in the order of their bits.
        let gain = |a, b| two_class_gain([a, b], totals).to_bits() as i64;
        let mut best_edge = 0;
        for ((bound, &[a, b]), &[past_a, past_b]) in bounds.iter_mut().zip(&*cells).zip(&cells[1..]) {
            let edge = gain(a, b);
            *bound = f64::from_bits(edge.max(gain(a, past_b)).max(gain(past_a, b)) as u64);
            best_edge = best_edge.max(edge);
        }
        let floor = bar.max(f64::from_bits(best_edge as u64)) - MARGIN * (totals[0] + totals[1]);
        let is_open = |bound: &f64| *bound >= floor;
        let (first, last) = (bounds.iter().position(is_open)?, bounds.iter().rposition(is_open)?);
        let edge = |bucket: usize| self.span.start + (bucket << self.shift).min(self.span.len()) as u32;
        Some((edge(first)..edge(last + 1), cells[last + 1]))
    }
}
