//! Histograms that rule out most cuts of a node before any is looked at, and never the best.
//!
//! A histogram gives the exact Gini gain at the edge of each bin, and a bound on the gain inside it.
//! Only bins whose bound reaches the best edge can hold the best cut. So an exact search costs
//! little more than an approximate one.
//!
//! * Two classes: the gain is convex in the class weights on one side, and inside a bin these stay
//!   in a rectangle, so one of its four corners bounds the gain.
//! * More classes: adding examples never lowers a side's weighted impurity, so leaving the bin's
//!   examples out of both sides bounds the gain.

use std::array::from_fn;
use std::ops::Range;

use super::criterion::{NEVER_ZERO, two_class_gain};
use super::examples::NodeExamples;
use super::scan::{ScoredCut, just_below};
use crate::data::ranks::{RankedRows, Slots};
use numeric::simd;

/// As a share of a node's weight, more than rounding can move a bound.
pub(super) const MARGIN: f64 = 1e-11;

/// Columns are screened four at a time, one in each lane of a vector.
const LANES: usize = 4;
type Lanes = [f64; LANES];

/// The weight in each slot for the first class, then for the second, and so on.
pub(super) type Histogram = Vec<f64>;

/// The bins of every column, and the slot of each in a histogram. A column's lowest value has no
/// bin: cuts are read from the top down, and never need its weight.
pub(crate) struct Bins {
    /// For each column, the first rank of each bin, and then the number of ranks.
    starts: Vec<Vec<u32>>,
    /// For each column, its block and its lane in it.
    homes: Vec<(usize, usize)>,
    /// The vectors of slots that each block of columns takes up, lowest bin first.
    blocks: Vec<Range<usize>>,
    /// 1 for a slot that has several ranks, and so cuts inside it; else 0.
    wide: Vec<Lanes>,
    slots: Slots,
}

impl Bins {
    pub fn new(ranks: &RankedRows) -> Self {
        // More bins cost more to bound and leave less to scan. The two balance near 2√rows.
        let limit = (2 * ranks.rows().isqrt()).clamp(8, 256);
        let starts: Vec<_> =
            ranks.columns.iter().map(|column| column.bin_starts(limit).split_off(1)).collect();
        let mut order: Vec<usize> = (0..starts.len()).collect();
        order.sort_by_key(|&column| std::cmp::Reverse(starts[column].len()));
        let (mut homes, mut blocks, mut wide) = (vec![(0, 0); starts.len()], Vec::new(), Vec::new());
        for columns in order.chunks(LANES) {
            let first = wide.len();
            wide.resize(first + starts[columns[0]].len() - 1, [0.0; LANES]);
            for (lane, &column) in columns.iter().enumerate() {
                homes[column] = (blocks.len(), lane);
                for (wide, bin) in wide[first..].iter_mut().zip(starts[column].windows(2)) {
                    wide[lane] = f64::from(bin[1] - bin[0] > 1);
                }
            }
            blocks.push(first..wide.len());
        }
        let slots_of_ranks = |column: usize| {
            let ((block, lane), mut slots) = (homes[column], vec![0]);
            for (vector, &end) in blocks[block].clone().zip(&starts[column][1..]) {
                slots.resize(end as usize, (vector * LANES + lane) as u32);
            }
            (&ranks.columns[column].ranks, slots)
        };
        let slots = Slots::new(ranks.rows(), &order.into_iter().map(slots_of_ranks).collect::<Vec<_>>());
        Self { starts, homes, blocks, wide, slots }
    }

    /// The number of slots for one class.
    fn width(&self) -> usize {
        self.wide.len() * LANES
    }
}

/// Makes histograms, and bounds the gains of one node at a time.
pub(super) struct Screen<'a> {
    bins: &'a Bins,
    classes: usize,
    /// Histograms that no node holds, and how many more there is memory for.
    spare: Vec<Histogram>,
    room: usize,
    /// A bound on the gain in each slot, and the highest bound in each column of each block.
    bounds: Vec<Lanes>,
    peaks: Vec<Lanes>,
    /// For each bin of a block: the weight to the right of its lower edge, and the sums of squared
    /// class weights to its right and to its left.
    moments: Vec<[Lanes; 3]>,
    /// A gain that some cut is known to reach.
    floor: f64,
    /// [`MARGIN`] of the node's weight.
    margin: f64,
}

impl<'a> Screen<'a> {
    pub fn new(bins: &'a Bins, classes: usize, memory: usize) -> Self {
        Self {
            bins,
            classes,
            spare: Vec::new(),
            room: memory / (size_of::<f64>() * classes * bins.width()).max(1),
            bounds: vec![[0.0; LANES]; bins.wide.len()],
            peaks: vec![[0.0; LANES]; bins.blocks.len()],
            moments: Vec::new(),
            floor: 0.0,
            margin: 0.0,
        }
    }

    /// The histogram of some examples, if there is memory for it and they are enough to repay it.
    pub fn histogram(&mut self, examples: NodeExamples) -> Option<Histogram> {
        let cells = self.classes * self.bins.width();
        if cells > 16 * examples.rows.len() * self.bins.starts.len() {
            return None;
        }
        if self.spare.is_empty() {
            self.room = self.room.checked_sub(1)?;
        }
        let mut histogram = self.spare.pop().unwrap_or_default();
        histogram.clear();
        histogram.resize(cells, 0.0);
        self.add(&mut histogram, examples, 1.0);
        Some(histogram)
    }

    /// Takes some of its examples out of a histogram, and gives their own histogram if `wanted`.
    pub fn split_off(
        &mut self,
        whole: &mut [f64],
        examples: NodeExamples,
        wanted: bool,
    ) -> Option<Histogram> {
        let part = if wanted { self.histogram(examples) } else { None };
        match &part {
            Some(part) => simd::dispatch(
                #[inline(always)]
                || whole.iter_mut().zip(part).for_each(|(whole, part)| *whole -= part),
            ),
            None => self.add(whole, examples, -1.0),
        }
        part
    }

    pub fn release(&mut self, histogram: Option<Histogram>) {
        self.spare.extend(histogram);
    }

    fn add(&self, histogram: &mut [f64], examples: NodeExamples, sign: f64) {
        let width = self.bins.width();
        for (batch, rows) in examples.rows.chunks(Slots::BATCH).enumerate() {
            self.bins.slots.fetch(rows.iter().copied());
            for (&row, i) in rows.iter().zip(batch * Slots::BATCH..) {
                let cells = &mut histogram[examples.classes[i] as usize * width..][..width];
                let weight = sign * examples.weights[i];
                self.bins.slots.for_each(row, |slot| cells[slot] += weight);
            }
        }
    }

    /// Bounds the gain in every bin of a node with this histogram and these class weights.
    pub fn enter(&mut self, histogram: &[f64], totals: &[f64]) {
        let present = || (0..totals.len()).filter(|&class| totals[class] > 0.0);
        let width = self.bins.width();
        let cells = |class: usize| histogram[class * width..][..width].as_chunks::<LANES>().0;
        let weight: f64 = totals.iter().sum();
        let mut classes = present();
        let best_edge = simd::dispatch(
            #[inline(always)]
            || match [classes.next(), classes.next(), classes.next()] {
                [Some(a), Some(b), None] => self.bound_two([cells(a), cells(b)], [totals[a], totals[b]]),
                _ => self.bound_many(present().map(|class| (cells(class), totals[class])), weight),
            },
        );
        (self.floor, self.margin) = (best_edge.into_iter().fold(0.0, f64::max), MARGIN * weight);
    }

    /// Fills in the bounds for two classes. Returns each lane's best gain at an edge.
    #[inline(always)]
    fn bound_two(&mut self, cells: [&[Lanes]; 2], totals: [f64; 2]) -> Lanes {
        let mut best_edge = [0.0; LANES];
        for (block, peak) in self.bins.blocks.iter().zip(&mut self.peaks) {
            let (mut a, mut b, mut highest) = ([0.0; LANES], [0.0; LANES], [0.0; LANES]);
            let bins = cells[0][block.clone()].iter().zip(&cells[1][block.clone()]);
            let slots = self.bounds[block.clone()].iter_mut().zip(&self.bins.wide[block.clone()]);
            for ((in_a, in_b), (bound, wide)) in bins.zip(slots).rev() {
                let (next_a, next_b) = (plus(a, *in_a), plus(b, *in_b));
                let edge = gains(next_a, next_b, totals);
                let corner = larger(gains(next_a, b, totals), gains(a, next_b, totals));
                *bound = larger(edge, times(corner, *wide));
                (a, b, highest, best_edge) =
                    (next_a, next_b, larger(highest, *bound), larger(best_edge, edge));
            }
            *peak = highest;
        }
        best_edge
    }

    /// The same for any number of classes. With purity = Σ w_k² / w, the gain at an edge is
    /// purity(left) + purity(right) − purity(node).
    #[inline(always)]
    fn bound_many<'h>(
        &mut self,
        classes: impl Iterator<Item = (&'h [Lanes], f64)> + Clone,
        weight: f64,
    ) -> Lanes {
        let node = classes.clone().map(|(_, total)| total * total).sum::<f64>() / weight;
        let mut best_edge = [0.0; LANES];
        for (block, peak) in self.bins.blocks.iter().zip(&mut self.peaks) {
            self.moments.clear();
            self.moments.resize(block.len(), [[0.0; LANES]; 3]);
            for (cells, total) in classes.clone() {
                let mut right = [0.0; LANES];
                for (cell, sums) in cells[block.clone()].iter().zip(&mut self.moments).rev() {
                    right = plus(right, *cell);
                    let left = from_fn(|lane| total - right[lane]);
                    *sums = [
                        plus(sums[0], right),
                        plus(sums[1], times(right, right)),
                        plus(sums[2], times(left, left)),
                    ];
                }
            }
            // The weighted impurity to the right of the last edge.
            let (mut beyond, mut highest): (Lanes, Lanes) = ([0.0; LANES], [0.0; LANES]);
            let slots = self.bounds[block.clone()].iter_mut().zip(&self.bins.wide[block.clone()]);
            for ([right, right_squares, left_squares], (bound, wide)) in self.moments.iter().zip(slots).rev()
            {
                let purity: Lanes = from_fn(|lane| right_squares[lane] / (right[lane] + NEVER_ZERO));
                let edge: Lanes = from_fn(|lane| {
                    purity[lane] + left_squares[lane] / (weight - right[lane] + NEVER_ZERO) - node
                });
                let impurity: Lanes = from_fn(|lane| right[lane] - purity[lane]);
                *bound = from_fn(|lane| edge[lane] + wide[lane] * (impurity[lane] - beyond[lane]));
                (beyond, highest, best_edge) = (impurity, larger(highest, *bound), larger(best_edge, edge));
            }
            *peak = highest;
        }
        best_edge
    }

    /// A column's best cut, if it may be the node's best and gains more than `bar`. Each run of bins
    /// that could hold it goes to `scan`, with the weight of a class at higher ranks, and the gain to beat.
    #[inline]
    pub fn best_cut(
        &self,
        histogram: &[f64],
        column: usize,
        bar: f64,
        mut scan: impl FnMut(Range<u32>, &dyn Fn(usize) -> f64, f64) -> Option<ScoredCut>,
    ) -> Option<ScoredCut> {
        let (block, lane) = self.bins.homes[column];
        let (mut bar, mut best) = (bar.max(self.floor - self.margin), None);
        if self.peaks[block][lane] < bar - self.margin {
            return None;
        }
        let (starts, base) = (&self.bins.starts[column], self.bins.blocks[block].start);
        let bounds = &self.bounds[base..][..starts.len() - 1];
        let mut unseen = bounds.len();
        loop {
            let open = |bound: &Lanes| bound[lane] >= bar - self.margin;
            let Some(last) = bounds[..unseen].iter().rposition(open) else { return best };
            // Each scan passes over the whole node, so it is cheaper to bridge a short gap.
            let near = |first: usize| {
                (first.saturating_sub(bounds.len() / 4)..first).find(|&bin| open(&bounds[bin]))
            };
            unseen = std::iter::successors(Some(last), |&first| near(first)).last().unwrap_or(last);
            let beyond = |class: usize| {
                let cells = histogram[class * self.bins.width()..].as_chunks::<LANES>().0;
                cells[base..][last + 1..bounds.len()].iter().map(|cell| cell[lane]).sum()
            };
            if let Some(cut) = scan(starts[unseen]..starts[last + 1], &beyond, bar) {
                (best, bar) = (Some(cut), just_below(cut.gain));
            }
        }
    }
}

#[inline(always)]
fn gains(a: Lanes, b: Lanes, totals: [f64; 2]) -> Lanes {
    let mut gains = [0.0; LANES];
    for lane in 0..LANES {
        gains[lane] = two_class_gain([a[lane], b[lane]], totals);
    }
    gains
}

#[inline(always)]
fn plus(a: Lanes, b: Lanes) -> Lanes {
    from_fn(|lane| a[lane] + b[lane])
}

#[inline(always)]
fn times(a: Lanes, b: Lanes) -> Lanes {
    from_fn(|lane| a[lane] * b[lane])
}

#[inline(always)]
fn larger(a: Lanes, b: Lanes) -> Lanes {
    from_fn(|lane| if a[lane] > b[lane] { a[lane] } else { b[lane] })
}
