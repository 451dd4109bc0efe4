//! Narrowing the search of one column, in a large node with two classes, to the ranks that can hold its best
//! split.
//!
//! It is the bound of [`super::screen`], on buckets of ranks that are made for this node alone. That serves
//! where each node draws its own columns, and so cannot pass a histogram on to its children.

use std::ops::Range;

use super::criterion::{BOUND_TOLERANCE, two_class_gain};
use super::tally::sum_from_the_top;

/// Runs of 2^`shift` ranks, which cover a span.
pub(super) struct Buckets {
    span: Range<u32>,
    shift: u32,
}

/// The ranks that are left to search.
pub(super) struct NarrowedSpan {
    pub span: Range<u32>,
    /// Each class's weight at higher ranks.
    pub beyond: [f64; 2],
}

impl Buckets {
    /// Covers `span` with buckets for so many examples. More buckets cost more to bound and leave less to
    /// scan, and the two balance near 4√examples.
    #[inline(always)]
    pub fn new(span: Range<u32>, examples: usize) -> Self {
        let max_buckets = (4 * examples.isqrt()).min(1024);
        Self { shift: span.len().div_ceil(max_buckets).next_power_of_two().ilog2(), span }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.bucket_of(self.span.end - 1) as usize + 1
    }

    #[inline(always)]
    pub fn bucket_of(&self, rank: u32) -> u32 {
        (rank - self.span.start) >> self.shift
    }

    /// Returns the ranks at which a split may be the best and gain more than `gain_to_beat`, if there are
    /// any.
    ///
    /// `cells` has each class's weight in each bucket, and one more entry with its weight above them all.
    /// `bounds` is a buffer.
    #[inline(always)]
    pub fn narrow(
        &self,
        cells: &mut [[f64; 2]],
        totals: [f64; 2],
        gain_to_beat: f64,
        bounds: &mut Vec<f64>,
    ) -> Option<NarrowedSpan> {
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
        let min_gain =
            gain_to_beat.max(f64::from_bits(best_edge as u64)) - BOUND_TOLERANCE * (totals[0] + totals[1]);
        let may_hold_best = |bound: &f64| *bound >= min_gain;
        let (first, last) = (bounds.iter().position(may_hold_best)?, bounds.iter().rposition(may_hold_best)?);
        let edge = |bucket: usize| self.span.start + (bucket << self.shift).min(self.span.len()) as u32;
        Some(NarrowedSpan { span: edge(first)..edge(last + 1), beyond: cells[last + 1] })
    }
}
