//! Finding the best split of one column in one node, without sorting.
//!
//! Each example gets a position that follows its rank. Weights are tallied by position and class, and the
//! tally is read from the top down, so that examples of the lowest rank need not be touched: in a sparse or
//! 0/1 column they are nearly all.

use std::ops::Range;

use numeric::simd;

use super::compress::RankCompressor;
use super::criterion::{Criterion, RankSplit, just_below};
use super::examples::{NodeExamples, WeightedLabels, indices_where};
use super::sieve::{Buckets, NarrowedSpan};
use super::sweep::Sweep;
use super::tally::{ClassTally, PresentClasses};
use crate::data::ranks::{Codes, RankedColumn};

// Tests lower three of these limits, so that small tables reach every path.

/// A tally with more cells is made in parts, so that many classes cannot exhaust the memory.
const MAX_TALLY_CELLS: usize = if cfg!(test) { 200 } else { 1 << 22 };
/// With this many examples and ranks, sieving costs less than giving each a position.
const MIN_EXAMPLES_TO_SIEVE: usize = if cfg!(test) { 12 } else { 128 };
/// With more cells than this for each example, a sweep costs less than the tally that it spares.
const MAX_CELLS_PER_EXAMPLE: usize = if cfg!(test) { 4 } else { 12 };
/// Among no more examples than this, filtering out those of rank 0 costs more than it could save.
const TOO_FEW_TO_FILTER: usize = 16;

/// A column to scan.
#[derive(Clone, Copy)]
pub(super) struct ScanColumn<'a> {
    pub ranked: &'a RankedColumn,
    /// Its ranks, by the examples' rows. They are the column's own, unless the grower has packed them.
    pub codes: &'a Codes,
}

/// Searches the columns of one node at a time, and keeps its buffers from node to node.
#[derive(Default)]
pub(super) struct Scanner {
    criterion: Criterion,
    present: PresentClasses,
    /// For each class that the node holds, its index among those.
    present_index: Vec<u32>,
    /// That index for each example.
    classes: Vec<u32>,
    /// The weight of each present class at ranks above the span in hand.
    right: Vec<f64>,
    /// Each example's rank in the column in hand.
    ranks: Vec<u32>,
    in_span: SpanExamples,
    compressor: RankCompressor,
    sweep: Sweep,
    tally: ClassTally,
    /// The sieve's bound for each bucket.
    bounds: Vec<f64>,
}

/// A copy of the examples whose ranks lie in a span.
#[derive(Default)]
struct SpanExamples {
    indices: Vec<u32>,
    ranks: Vec<u32>,
    classes: Vec<u32>,
    weights: Vec<f64>,
}

impl Scanner {
    pub fn new(criterion: Criterion) -> Self {
        Self { criterion, ..Self::default() }
    }

    /// Turns to a node with these examples and this weight in each class.
    pub fn start_node(&mut self, examples: NodeExamples, class_totals: &[f64]) {
        let PresentClasses { classes, totals, weight } = &mut self.present;
        classes.resize(class_totals.len(), 0);
        totals.resize(class_totals.len(), 0.0);
        self.present_index.resize(class_totals.len(), 0);
        let mut count = 0;
        for (class, (&total, index)) in class_totals.iter().zip(&mut self.present_index).enumerate() {
            // To avoid a branch, every class is written, and only one with weight is kept.
            *index = count as u32;
            classes[count] = class;
            totals[count] = total;
            count += usize::from(total > 0.0);
        }
        classes.truncate(count);
        totals.truncate(count);
        *weight = totals.iter().sum();
        totals.resize(if count > 2 { count.next_multiple_of(4) } else { count }, 0.0);

        self.classes.clear();
        if count == class_totals.len() {
            self.classes.extend_from_slice(examples.classes);
        } else {
            let present_index = &self.present_index[..];
            self.classes.extend(examples.classes.iter().map(|&class| present_index[class as usize]));
        }
    }

    /// The node's weight.
    pub fn weight(&self) -> f64 {
        self.present.weight
    }

    /// The node's weight times its Gini impurity: the gain of a split that leaves both sides pure.
    pub fn weighted_impurity(&self) -> f64 {
        let PresentClasses { totals, weight, .. } = &self.present;
        weight - totals.iter().map(|total| total * total).sum::<f64>() / weight
    }

    /// Returns the best split at a rank in `span`, and of equals the lowest, if it gains more than
    /// `gain_to_beat`. `beyond` gives a class's weight at ranks above the span.
    pub fn best_split(
        &mut self,
        examples: NodeExamples,
        column: ScanColumn,
        span: Range<u32>,
        beyond: impl Fn(usize) -> f64,
        gain_to_beat: f64,
    ) -> Option<RankSplit> {
        self.right.clear();
        self.right.extend(self.present.classes.iter().map(|&class| beyond(class)));
        self.right.resize(self.present.totals.len(), 0.0);
        column.codes.gather(examples.rows, &mut self.ranks);
        // Filtering out a few examples costs more than tallying them.
        let few_have_rank_0 = !column.ranked.is_sparse || examples.rows.len() <= TOO_FEW_TO_FILTER;
        let takes_all = span.start <= 1 && span.end as usize == column.ranked.values.len() && few_have_rank_0;
        self.search_in_parts(examples.weights, span, takes_all, gain_to_beat)
    }

    /// Halves the span until its tally is small enough, and scans the parts from the top down.
    ///
    /// With `takes_all`, the examples below the span are tallied too. Their rank can only be 0, which has no
    /// split.
    fn search_in_parts(
        &mut self,
        weights: &[f64],
        span: Range<u32>,
        takes_all: bool,
        gain_to_beat: f64,
    ) -> Option<RankSplit> {
        let cells = span.len().min(weights.len()) * self.right.len();
        if cells > MAX_TALLY_CELLS && span.len() > 1 && !self.can_sieve() {
            let middle = span.start.midpoint(span.end);
            let upper = self.search_in_parts(weights, middle..span.end, false, gain_to_beat);
            let gain_to_beat = upper.map_or(gain_to_beat, |split| just_below(split.gain));
            return self.search_in_parts(weights, span.start..middle, false, gain_to_beat).or(upper);
        }
        simd::dispatch(
            #[inline(always)]
            || self.scan(weights, span, takes_all, gain_to_beat),
        )
    }

    fn can_sieve(&self) -> bool {
        self.criterion == Criterion::Gini && self.right.len() == 2
    }

    /// Narrows the span with the sieve for as long as that pays, and then tallies the examples that are left
    /// in it.
    #[inline(always)]
    fn scan(
        &mut self,
        weights: &[f64],
        mut span: Range<u32>,
        mut takes_all: bool,
        gain_to_beat: f64,
    ) -> Option<RankSplit> {
        let mut may_sieve = self.can_sieve();
        let mut last_sieved = usize::MAX;
        loop {
            let (ranks, examples) = if takes_all {
                (&self.ranks[..], WeightedLabels { classes: &self.classes, weights })
            } else {
                self.in_span.fill(&self.ranks, WeightedLabels { classes: &self.classes, weights }, &span);
                let SpanExamples { ranks, classes, weights, .. } = &self.in_span;
                (&ranks[..], WeightedLabels { classes, weights })
            };
            let occupied = span_of(ranks);
            if occupied.len() < 1 + usize::from(takes_all) {
                return None;
            }

            // A sieve that has just kept most of its examples would do so again.
            may_sieve &=
                ranks.len().min(occupied.len()) >= MIN_EXAMPLES_TO_SIEVE && ranks.len() < last_sieved / 2;
            if !may_sieve {
                let mut count = self.compressor.compress(ranks, occupied);
                let (positions, classes) = (&mut self.compressor.positions, self.right.len());
                if self.criterion == Criterion::Gini && count * classes > MAX_CELLS_PER_EXAMPLE * ranks.len()
                {
                    count = self.sweep.merge(
                        count,
                        positions,
                        examples,
                        &self.present,
                        &self.right,
                        gain_to_beat,
                    );
                }
                self.tally.fill(count, classes, positions, examples);
                let best =
                    self.tally.best_split(self.criterion, &self.present, &mut self.right, gain_to_beat)?;
                // A split above all these examples belongs to the span above.
                let rank = lowest_rank_from_cell(positions, ranks, best.position * classes as u32)?;
                return Some(RankSplit { rank, gain: best.gain });
            }

            let buckets = Buckets::new(occupied, ranks.len());
            let positions = &mut self.compressor.positions;
            positions.resize(ranks.len(), 0);
            positions.iter_mut().zip(ranks).for_each(|(position, &rank)| *position = buckets.bucket_of(rank));
            let (cells, _) = self.tally.fill(buckets.len() + 1, 2, positions, examples).as_chunks_mut();
            cells[buckets.len()] = [self.right[0], self.right[1]];
            let totals = [self.present.totals[0], self.present.totals[1]];
            let NarrowedSpan { span: narrowed, beyond } =
                buckets.narrow(cells, totals, gain_to_beat, &mut self.bounds)?;
            self.right.copy_from_slice(&beyond);
            span = narrowed;
            takes_all = false;
            last_sieved = ranks.len();
        }
    }
}

impl SpanExamples {
    /// Copies the examples whose ranks lie in `span`.
    #[inline(always)]
    fn fill(&mut self, ranks: &[u32], examples: WeightedLabels, span: &Range<u32>) {
        let (start, width) = (span.start, span.end - span.start);
        indices_where(ranks, &mut self.indices, |rank| rank.wrapping_sub(start) < width);
        take_into(ranks, &self.indices, &mut self.ranks);
        take_into(examples.classes, &self.indices, &mut self.classes);
        take_into(examples.weights, &self.indices, &mut self.weights);
    }
}

#[inline(always)]
fn take_into<T: Copy + Default>(values: &[T], indices: &[u32], taken: &mut Vec<T>) {
    taken.resize(indices.len(), T::default());
    taken.iter_mut().zip(indices).for_each(|(value, &index)| *value = values[index as usize]);
}

/// Returns the range from the lowest of the ranks to the highest. It is empty if there are none.
#[inline(always)]
fn span_of(ranks: &[u32]) -> Range<u32> {
    let widen = |(lowest, highest): (u32, u32), &rank: &u32| (lowest.min(rank), highest.max(rank));
    let (lowest, highest) = ranks.iter().fold((u32::MAX, 0), widen);
    lowest..highest + 1
}

/// Returns the lowest rank among the examples whose cell in the tally is `first_cell` or later.
#[inline(always)]
fn lowest_rank_from_cell(cells: &[u32], ranks: &[u32], first_cell: u32) -> Option<u32> {
    let on_the_right =
        cells.iter().zip(ranks).map(|(&cell, &rank)| if cell >= first_cell { rank } else { u32::MAX });
    on_the_right.min().filter(|&rank| rank < u32::MAX)
}
