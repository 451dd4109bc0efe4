//! The best cut of one column in one node, found without sorting.
//!
//! Each example gets a place that follows its rank. Weights are tallied by place and class, and the
//! tally is read from the top down, so that examples of the lowest rank need not be touched: in a
//! sparse or 0/1 column they are nearly all.

use std::ops::Range;

use super::criterion::Criterion;
use super::examples::{NodeExamples, pick};
use super::places::RankCompressor;
use super::sieve::Buckets;
use super::sweep::Sweep;
use super::tally::{ClassTally, PresentClasses};
use crate::data::ranks::{Codes, RankedColumn};
use numeric::simd;

/// Gains within this ratio of each other are equal.
pub(super) const TIE: f64 = 1e-12;
/// A tally with more cells is made in parts, so that many classes cannot exhaust the memory.
const MOST_CELLS: usize = if cfg!(test) { 200 } else { 1 << 22 };
/// With this many examples and ranks, sieving costs less than placing them all.
const WORTH_SIEVING: usize = if cfg!(test) { 12 } else { 128 };
/// With more cells than this for each example, a sweep costs less than the tally that it spares.
const WORTH_SWEEPING: usize = if cfg!(test) { 4 } else { 12 };
/// Among so few examples, picking costs more than it could save.
const TOO_FEW_TO_PICK: usize = 16;

/// Examples of this rank or above go right.
#[derive(Clone, Copy, Debug)]
pub(super) struct ScoredCut {
    pub rank: u32,
    pub gain: f64,
}

/// Searches the columns of one node at a time, and keeps its buffers from node to node.
#[derive(Default)]
pub(super) struct Scanner {
    criterion: Criterion,
    present: PresentClasses,
    /// For each class that is present, its index among those; and that index for each example.
    index: Vec<u32>,
    classes: Vec<u32>,
    /// The weight of each present class at ranks past those in hand.
    right: Vec<f64>,
    /// Each example's rank in the column in hand.
    ranks: Vec<u32>,
    /// The examples in a span of ranks.
    picked: Vec<u32>,
    members: Members,
    places: RankCompressor,
    sweep: Sweep,
    tally: ClassTally,
    bounds: Vec<f64>,
}

#[derive(Default)]
struct Members {
    ranks: Vec<u32>,
    classes: Vec<u32>,
    weights: Vec<f64>,
}

impl Scanner {
    pub fn new(criterion: Criterion) -> Self {
        Self { criterion, ..Self::default() }
    }

    /// Turns to a node with these examples and this weight in each class.
    pub fn enter(&mut self, examples: NodeExamples, totals: &[f64]) {
        let PresentClasses { classes, totals: held, weight } = &mut self.present;
        classes.resize(totals.len(), 0);
        held.resize(totals.len(), 0.0);
        self.index.resize(totals.len(), 0);
        let mut count = 0;
        for (class, (&total, index)) in totals.iter().zip(&mut self.index).enumerate() {
            (*index, classes[count], held[count]) = (count as u32, class, total);
            count += usize::from(total > 0.0);
        }
        classes.truncate(count);
        held.truncate(count);
        *weight = held.iter().sum();
        held.resize(if count > 2 { count.next_multiple_of(4) } else { count }, 0.0);
        self.classes.clear();
        if count == totals.len() {
            self.classes.extend_from_slice(examples.classes);
        } else {
            let index = &self.index[..];
            self.classes.extend(examples.classes.iter().map(|&class| index[class as usize]));
        }
    }

    /// The node's weight, and that times its Gini impurity.
    pub fn weight_and_impurity(&self) -> (f64, f64) {
        let PresentClasses { totals, weight, .. } = &self.present;
        (*weight, weight - totals.iter().map(|total| total * total).sum::<f64>() / weight)
    }

    /// The best cut at a rank in `span` that gains more than `bar`; the lowest of equals. `beyond`
    /// gives a class's weight at ranks past the span, and `codes` the ranks of the examples' rows.
    pub fn best_cut(
        &mut self,
        examples: NodeExamples,
        (column, codes): (&RankedColumn, &Codes),
        span: Range<u32>,
        beyond: impl Fn(usize) -> f64,
        bar: f64,
    ) -> Option<ScoredCut> {
        self.right.clear();
        self.right.extend(self.present.classes.iter().map(|&class| beyond(class)));
        self.right.resize(self.present.totals.len(), 0.0);
        codes.gather(examples.rows, &mut self.ranks);
        // Picking all but a few examples costs more than tallying those few.
        let few_are_lowest = !column.is_sparse || examples.rows.len() <= TOO_FEW_TO_PICK;
        let is_whole = span.start <= 1 && span.end as usize == column.values.len() && few_are_lowest;
        self.search(examples.weights, span, is_whole, bar)
    }

    /// With `is_whole`, ranks below the span are searched too. They can only be 0, which has no cut.
    fn search(&mut self, weights: &[f64], span: Range<u32>, is_whole: bool, bar: f64) -> Option<ScoredCut> {
        if span.len().min(weights.len()) * self.right.len() > MOST_CELLS && span.len() > 1 && !self.sieves() {
            let middle = span.start.midpoint(span.end);
            let upper = self.search(weights, middle..span.end, false, bar);
            let bar = upper.map_or(bar, |cut| just_below(cut.gain));
            return self.search(weights, span.start..middle, false, bar).or(upper);
        }
        simd::dispatch(
            #[inline(always)]
            || self.scan(weights, span, is_whole, bar),
        )
    }

    fn sieves(&self) -> bool {
        self.criterion == Criterion::Gini && self.right.len() == 2
    }

    #[inline(always)]
    fn scan(
        &mut self,
        weights: &[f64],
        mut span: Range<u32>,
        mut is_whole: bool,
        bar: f64,
    ) -> Option<ScoredCut> {
        let (mut may_sieve, mut sieved) = (self.sieves(), usize::MAX);
        loop {
            let (ranks, of) = if is_whole {
                (&self.ranks[..], (&self.classes[..], weights))
            } else {
                let width = span.end - span.start;
                pick(&self.ranks, &mut self.picked, |rank| rank.wrapping_sub(span.start) < width);
                take(&self.ranks, &self.picked, &mut self.members.ranks);
                take(&self.classes, &self.picked, &mut self.members.classes);
                take(weights, &self.picked, &mut self.members.weights);
                (&self.members.ranks[..], (&self.members.classes[..], &self.members.weights[..]))
            };
            let ends = |(lowest, highest): (u32, u32), &rank: &u32| (lowest.min(rank), highest.max(rank));
            let (lowest, highest) = ranks.iter().fold((u32::MAX, 0), ends);
            let held = lowest..highest + 1;
            if held.len() < 1 + usize::from(is_whole) {
                return None;
            }
            // A sieve that has just kept most of its members would do so again.
            may_sieve &= ranks.len().min(held.len()) >= WORTH_SIEVING && ranks.len() < sieved / 2;
            if !may_sieve {
                let (mut count, classes) = (self.places.assign(ranks, held), self.right.len());
                if self.criterion == Criterion::Gini && count * classes > WORTH_SWEEPING * ranks.len() {
                    let node = (&self.present, &self.right[..]);
                    count = self.sweep.merge(count, &mut self.places.places, of, node, bar);
                }
                self.tally.fill(count, classes, &mut self.places.places, of);
                let (place, gain) =
                    self.tally.best_place(self.criterion, &self.present, &mut self.right, bar)?;
                let sides = self.places.places.iter().zip(ranks);
                let rank =
                    sides.map(|(&cell, &rank)| if cell >= place * classes as u32 { rank } else { u32::MAX });
                // A cut above all members belongs to the span above.
                return rank.min().filter(|&rank| rank < u32::MAX).map(|rank| ScoredCut { rank, gain });
            }
            let (buckets, places) = (Buckets::new(held, ranks.len()), &mut self.places.places);
            places.resize(ranks.len(), 0);
            places.iter_mut().zip(ranks).for_each(|(place, &rank)| *place = buckets.of(rank));
            let cells = self.tally.fill(buckets.len() + 1, 2, places, of).as_chunks_mut().0;
            cells[buckets.len()] = [self.right[0], self.right[1]];
            let totals = [self.present.totals[0], self.present.totals[1]];
            let (open, beyond) = buckets.narrow(cells, totals, bar, &mut self.bounds)?;
            self.right.copy_from_slice(&beyond);
            (span, is_whole, sieved) = (open, false, ranks.len());
        }
    }
}

#[inline(always)]
fn take<T: Copy + Default>(values: &[T], places: &[u32], taken: &mut Vec<T>) {
    taken.resize(places.len(), T::default());
    taken.iter_mut().zip(places).for_each(|(value, &place)| *value = values[place as usize]);
}

/// A bar that an equal gain beats, even if it is 0. Cuts are read from the top down, so the lowest wins.
#[inline(always)]
pub(super) fn just_below(gain: f64) -> f64 {
    gain * (1.0 - TIE) - 1e-100
}
