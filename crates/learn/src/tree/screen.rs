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

use super::criterion::two_class_gini;
use super::grow::Example;
use crate::ranks::Ranks;
use crate::simd;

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
    /// The slots of the first distinct row, then of the second, and so on; and where each row's begin.
    slots: Vec<u32>,
    offsets: Vec<usize>,
}

impl Bins {
    pub fn new(ranks: &Ranks) -> Self {
        // More bins cost more to bound and leave less to scan. The two balance near √rows.
        let limit = ranks.rows().isqrt().clamp(8, 256);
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
        let mut bins = Self { starts, homes, blocks, wide, slots: Vec::new(), offsets: Vec::new() };
        bins.list_slots(ranks, &order);
        bins
    }

    fn list_slots(&mut self, ranks: &Ranks, order: &[usize]) {
        let mut counts = vec![0; ranks.rows()];
        for column in &ranks.columns {
            counts.iter_mut().zip(&column.ranks).for_each(|(count, &rank)| *count += u32::from(rank > 0));
        }
        self.offsets.push(0);
        (0..ranks.rows()).for_each(|row| self.offsets.push(self.offsets[row] + counts[row] as usize));
        self.slots = vec![0; self.offsets[ranks.rows()]];
        let mut next = self.offsets.clone();
        for &column in order {
            let mut slots = vec![0];
            for (bin, &end) in self.starts[column][1..].iter().enumerate() {
                slots.resize(end as usize, self.slot(column, bin) as u32);
            }
            for (next, &rank) in
                next.iter_mut().zip(&ranks.columns[column].ranks).filter(|(_, rank)| **rank > 0)
            {
                self.slots[*next] = slots[rank as usize];
                *next += 1;
            }
        }
    }

    fn slot(&self, column: usize, bin: usize) -> usize {
        let (block, lane) = self.homes[column];
        (self.blocks[block].start + bin) * LANES + lane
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
    /// More than rounding can move a bound.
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
    pub fn histogram(&mut self, examples: &[Example]) -> Option<Histogram> {
        let cells = self.classes * self.bins.width();
        if cells > 16 * examples.len() * self.bins.starts.len() {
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
    pub fn split_off(&mut self, whole: &mut [f64], examples: &[Example], wanted: bool) -> Option<Histogram> {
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

    fn add(&self, histogram: &mut [f64], examples: &[Example], sign: f64) {
        let (Bins { slots, offsets, .. }, width) = (self.bins, self.bins.width());
        for example in examples {
            let cells = &mut histogram[example.class as usize * width..][..width];
            let (row, weight) = (example.row as usize, sign * example.weight);
            let (fours, rest) = slots[offsets[row]..offsets[row + 1]].as_chunks::<4>();
            for four in fours {
                four.iter().for_each(|&slot| cells[slot as usize] += weight);
            }
            rest.iter().for_each(|&slot| cells[slot as usize] += weight);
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
        (self.floor, self.margin) = (best_edge.into_iter().fold(0.0, f64::max), 1e-11 * weight);
    }

    /// Fills in the bounds for two classes. Returns each lane's best gain at an edge.
    #[inline(always)]
    fn bound_two(&mut self, cells: [&[Lanes]; 2], totals: [f64; 2]) -> Lanes {
        let scale = 2.0 / (totals[0] + totals[1]);
        let mut best_edge = [0.0; LANES];
        for (block, peak) in self.bins.blocks.iter().zip(&mut self.peaks) {
            let (mut a, mut b, mut highest) = ([0.0; LANES], [0.0; LANES], [0.0; LANES]);
            let bins = cells[0][block.clone()].iter().zip(&cells[1][block.clone()]);
            let slots = self.bounds[block.clone()].iter_mut().zip(&self.bins.wide[block.clone()]);
            for ((in_a, in_b), (bound, wide)) in bins.zip(slots).rev() {
                let (next_a, next_b) = (plus(a, *in_a), plus(b, *in_b));
                let edge = gains(next_a, next_b, totals, scale);
                let corner = larger(gains(next_a, b, totals, scale), gains(a, next_b, totals, scale));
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

    /// The ranks of a column at which a cut may be the node's best and gain `bar` or more, and a
    /// function that gives a class's weight at higher ranks.
    pub fn span<'h>(
        &self,
        histogram: &'h [f64],
        column: usize,
        bar: f64,
    ) -> Option<(Range<u32>, impl Fn(usize) -> f64 + use<'h>)> {
        let (block, lane) = self.bins.homes[column];
        let needed = self.floor.max(bar) - self.margin;
        if self.peaks[block][lane] < needed {
            return None;
        }
        let (starts, width) = (&self.bins.starts[column], self.bins.width());
        let bounds = &self.bounds[self.bins.blocks[block].start..][..starts.len() - 1];
        let open = |bound: &Lanes| bound[lane] >= needed;
        let (first, end) = (bounds.iter().position(open)?, bounds.iter().rposition(open)? + 1);
        let higher = (self.bins.slot(column, end)..self.bins.slot(column, bounds.len())).step_by(LANES);
        let beyond = move |class: usize| higher.clone().map(|slot| histogram[class * width + slot]).sum();
        Some((starts[first]..starts[end], beyond))
    }
}

/// Added to a side's weight, which is a whole number, so that an empty side gives 0 and not 0 / 0.
const NEVER_ZERO: f64 = 1e-30;

#[inline(always)]
fn gains(a: Lanes, b: Lanes, totals: [f64; 2], scale: f64) -> Lanes {
    let mut gains = [0.0; LANES];
    for lane in 0..LANES {
        let (numerator, denominator) = two_class_gini([a[lane], b[lane]], totals);
        gains[lane] = scale * numerator / (denominator + NEVER_ZERO);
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
