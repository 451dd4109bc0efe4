//! Histograms that rule out most splits of a node before any is looked at, and never the best.
//!
//! A histogram gives the exact Gini gain at the edge of each bin, and a bound on the gain inside it. Only
//! bins whose bound reaches the best edge can hold the best split. So an exact search costs little more than
//! an approximate one.
//!
//! * Two classes: the gain is convex in the class weights on one side, and inside a bin these stay in a
//!   rectangle, so one of its four corners bounds the gain.
//! * More classes: adding examples never lowers a side's weighted impurity, so leaving the bin's examples out
//!   of both sides bounds the gain.

use std::array::from_fn;
use std::ops::Range;

use numeric::simd;

use super::criterion::{BOUND_TOLERANCE, NEVER_ZERO, RankSplit, just_below, two_class_gain};
use super::examples::NodeExamples;
use crate::data::ranks::{BLOCK_COLUMNS, BlockLanes, ColumnSlot, RankBins, RowSlots};

/// The weight in each slot for the first class, then for the second, and so on.
pub(super) type Histogram = Vec<f64>;

/// Makes histograms, and bounds the gains of one node at a time.
pub(super) struct Screen<'a> {
    bins: &'a RankBins,
    classes: usize,
    /// Histograms that no node holds.
    free_histograms: Vec<Histogram>,
    /// How many more there is memory for.
    histograms_left: usize,
    /// A bound on the gain in each slot.
    bounds: Vec<BlockLanes>,
    /// For each block, the highest bound in each of its columns.
    column_bounds: Vec<BlockLanes>,
    /// For each bin of the block in hand.
    edge_sums: Vec<EdgeSums>,
    /// A gain that some split is known to reach.
    best_edge_gain: f64,
    /// [`BOUND_TOLERANCE`] of the node's weight.
    tolerance: f64,
}

/// Sums over the classes, for a split at the lower edge of a bin.
#[derive(Clone, Copy, Default)]
struct EdgeSums {
    /// The weight on the right.
    right: BlockLanes,
    /// The sum of the squared class weights on the right.
    right_squares: BlockLanes,
    /// The same on the left.
    left_squares: BlockLanes,
}

impl<'a> Screen<'a> {
    /// Makes a screen whose histograms take at most `memory` bytes.
    pub fn new(bins: &'a RankBins, classes: usize, memory: usize) -> Self {
        Self {
            bins,
            classes,
            free_histograms: Vec::new(),
            histograms_left: memory / (size_of::<f64>() * classes * bins.width()).max(1),
            bounds: vec![[0.0; BLOCK_COLUMNS]; bins.has_inner_thresholds.len()],
            column_bounds: vec![[0.0; BLOCK_COLUMNS]; bins.blocks.len()],
            edge_sums: Vec::new(),
            best_edge_gain: 0.0,
            tolerance: 0.0,
        }
    }

    /// Returns the histogram of some examples, if there is memory for it and they are enough to repay it.
    pub fn histogram(&mut self, examples: NodeExamples) -> Option<Histogram> {
        let cells = self.classes * self.bins.width();
        if cells > 16 * examples.rows.len() * self.bins.starts.len() {
            return None;
        }
        if self.free_histograms.is_empty() {
            self.histograms_left = self.histograms_left.checked_sub(1)?;
        }
        let mut histogram = self.free_histograms.pop().unwrap_or_default();
        histogram.clear();
        histogram.resize(cells, 0.0);
        self.add(&mut histogram, examples, 1.0);
        Some(histogram)
    }

    /// Histogram subtraction: takes one child's examples out of its parent's histogram, which leaves the
    /// other child's. Returns the first child's own histogram too, if it is `wanted`.
    pub fn subtract(
        &mut self,
        parent: &mut [f64],
        examples: NodeExamples,
        wanted: bool,
    ) -> Option<Histogram> {
        let child = if wanted { self.histogram(examples) } else { None };
        match &child {
            Some(child) => simd::dispatch(
                #[inline(always)]
                || parent.iter_mut().zip(child).for_each(|(parent, child)| *parent -= child),
            ),
            None => self.add(parent, examples, -1.0),
        }
        child
    }

    /// Takes back a histogram that is no longer needed.
    pub fn release(&mut self, histogram: Option<Histogram>) {
        self.free_histograms.extend(histogram);
    }

    fn add(&self, histogram: &mut [f64], examples: NodeExamples, sign: f64) {
        let width = self.bins.width();
        for (batch, rows) in examples.rows.chunks(RowSlots::PREFETCH_ROWS).enumerate() {
            self.bins.row_slots.prefetch(rows.iter().copied());
            for (&row, i) in rows.iter().zip(batch * RowSlots::PREFETCH_ROWS..) {
                let cells = &mut histogram[examples.classes[i] as usize * width..][..width];
                let weight = sign * examples.weights[i];
                self.bins.row_slots.for_each(row, |slot| cells[slot] += weight);
            }
        }
    }

    /// Bounds the gain in every bin of a node with this histogram and these class weights.
    pub fn start_node(&mut self, histogram: &[f64], totals: &[f64]) {
        let present = || (0..totals.len()).filter(|&class| totals[class] > 0.0);
        let width = self.bins.width();
        let cells = |class: usize| histogram[class * width..][..width].as_chunks::<BLOCK_COLUMNS>().0;
        let weight: f64 = totals.iter().sum();
        let mut classes = present();
        let best_edge = simd::dispatch(
            #[inline(always)]
            || match [classes.next(), classes.next(), classes.next()] {
                [Some(a), Some(b), None] => self.bound_two([cells(a), cells(b)], [totals[a], totals[b]]),
                _ => self.bound_many(present().map(|class| (cells(class), totals[class])), weight),
            },
        );
        (self.best_edge_gain, self.tolerance) =
            (best_edge.into_iter().fold(0.0, f64::max), BOUND_TOLERANCE * weight);
    }

    /// Works out the bounds for two classes. Returns each lane's best gain at an edge.
    #[inline(always)]
    fn bound_two(&mut self, cells: [&[BlockLanes]; 2], totals: [f64; 2]) -> BlockLanes {
        let mut best_edge = [0.0; BLOCK_COLUMNS];
        for (block, column_bound) in self.bins.blocks.iter().zip(&mut self.column_bounds) {
            // `a` and `b` are the two classes' weights above the bin in hand.
            let (mut a, mut b, mut highest) =
                ([0.0; BLOCK_COLUMNS], [0.0; BLOCK_COLUMNS], [0.0; BLOCK_COLUMNS]);
            let bins = cells[0][block.clone()].iter().zip(&cells[1][block.clone()]);
            let slots =
                self.bounds[block.clone()].iter_mut().zip(&self.bins.has_inner_thresholds[block.clone()]);
            for ((in_a, in_b), (bound, has_inner_thresholds)) in bins.zip(slots).rev() {
                let (next_a, next_b) = (plus(a, *in_a), plus(b, *in_b));
                let edge = gains(next_a, next_b, totals);
                let corner = larger(gains(next_a, b, totals), gains(a, next_b, totals));
                *bound = larger(edge, times(corner, *has_inner_thresholds));
                (a, b) = (next_a, next_b);
                highest = larger(highest, *bound);
                best_edge = larger(best_edge, edge);
            }
            *column_bound = highest;
        }
        best_edge
    }

    /// Does the same for any number of classes, each given as its cells and its total. With purity = Σ
    /// w_k² / w, the gain at an edge is purity(left) + purity(right) − purity(node).
    #[inline(always)]
    fn bound_many<'h>(
        &mut self,
        classes: impl Iterator<Item = (&'h [BlockLanes], f64)> + Clone,
        weight: f64,
    ) -> BlockLanes {
        let node = classes.clone().map(|(_, total)| total * total).sum::<f64>() / weight;
        let mut best_edge = [0.0; BLOCK_COLUMNS];
        for (block, column_bound) in self.bins.blocks.iter().zip(&mut self.column_bounds) {
            self.edge_sums.clear();
            self.edge_sums.resize(block.len(), EdgeSums::default());
            for (cells, total) in classes.clone() {
                let mut right = [0.0; BLOCK_COLUMNS];
                for (cell, sums) in cells[block.clone()].iter().zip(&mut self.edge_sums).rev() {
                    right = plus(right, *cell);
                    let left = from_fn(|lane| total - right[lane]);
                    *sums = EdgeSums {
                        right: plus(sums.right, right),
                        right_squares: plus(sums.right_squares, times(right, right)),
                        left_squares: plus(sums.left_squares, times(left, left)),
                    };
                }
            }
            // The weighted impurity to the right of the last edge.
            let (mut beyond, mut highest): (BlockLanes, BlockLanes) =
                ([0.0; BLOCK_COLUMNS], [0.0; BLOCK_COLUMNS]);
            let slots =
                self.bounds[block.clone()].iter_mut().zip(&self.bins.has_inner_thresholds[block.clone()]);
            for (EdgeSums { right, right_squares, left_squares }, (bound, has_inner_thresholds)) in
                self.edge_sums.iter().zip(slots).rev()
            {
                let purity: BlockLanes = from_fn(|lane| right_squares[lane] / (right[lane] + NEVER_ZERO));
                let edge: BlockLanes = from_fn(|lane| {
                    purity[lane] + left_squares[lane] / (weight - right[lane] + NEVER_ZERO) - node
                });
                let impurity: BlockLanes = from_fn(|lane| right[lane] - purity[lane]);
                *bound =
                    from_fn(|lane| edge[lane] + has_inner_thresholds[lane] * (impurity[lane] - beyond[lane]));
                beyond = impurity;
                highest = larger(highest, *bound);
                best_edge = larger(best_edge, edge);
            }
            *column_bound = highest;
        }
        best_edge
    }

    /// Returns a column's best split, if it may be the node's best and gains more than `gain_to_beat`.
    ///
    /// Each run of bins that could hold it goes to `scan`, from the top down, as a span of ranks, a function
    /// that gives a class's weight at higher ranks, and the gain to beat.
    #[inline]
    pub fn best_split(
        &self,
        histogram: &[f64],
        column: usize,
        gain_to_beat: f64,
        mut scan: impl FnMut(Range<u32>, &dyn Fn(usize) -> f64, f64) -> Option<RankSplit>,
    ) -> Option<RankSplit> {
        let ColumnSlot { block, lane } = self.bins.column_slots[column];
        let mut gain_to_beat = gain_to_beat.max(self.best_edge_gain - self.tolerance);
        if self.column_bounds[block][lane] < gain_to_beat - self.tolerance {
            return None;
        }
        let (starts, first_vector) = (&self.bins.starts[column], self.bins.blocks[block].start);
        let bounds = &self.bounds[first_vector..][..starts.len() - 1];
        let mut best = None;
        // The bins from this one up have been scanned or ruled out.
        let mut first_done = bounds.len();
        loop {
            let may_hold_best = |bound: &BlockLanes| bound[lane] >= gain_to_beat - self.tolerance;
            let Some(last) = bounds[..first_done].iter().rposition(may_hold_best) else { return best };
            // Each scan passes over the whole node, so it is cheaper to bridge a gap of up to a quarter of
            // the bins.
            first_done = last;
            while let Some(bin) = (first_done.saturating_sub(bounds.len() / 4)..first_done)
                .find(|&bin| may_hold_best(&bounds[bin]))
            {
                first_done = bin;
            }
            let beyond = |class: usize| {
                let (cells, _) = histogram[class * self.bins.width()..].as_chunks::<BLOCK_COLUMNS>();
                cells[first_vector..][last + 1..bounds.len()].iter().map(|cell| cell[lane]).sum()
            };
            if let Some(split) = scan(starts[first_done]..starts[last + 1], &beyond, gain_to_beat) {
                best = Some(split);
                gain_to_beat = just_below(split.gain);
            }
        }
    }
}

/// Returns each lane's gain with these weights of the two classes on the right.
#[inline(always)]
fn gains(a: BlockLanes, b: BlockLanes, totals: [f64; 2]) -> BlockLanes {
    let mut gains = [0.0; BLOCK_COLUMNS];
    for lane in 0..BLOCK_COLUMNS {
        gains[lane] = two_class_gain([a[lane], b[lane]], totals);
    }
    gains
}

#[inline(always)]
fn plus(a: BlockLanes, b: BlockLanes) -> BlockLanes {
    from_fn(|lane| a[lane] + b[lane])
}

#[inline(always)]
fn times(a: BlockLanes, b: BlockLanes) -> BlockLanes {
    from_fn(|lane| a[lane] * b[lane])
}

#[inline(always)]
fn larger(a: BlockLanes, b: BlockLanes) -> BlockLanes {
    from_fn(|lane| if a[lane] > b[lane] { a[lane] } else { b[lane] })
}
