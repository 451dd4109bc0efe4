//! The best cut of one column in one node, found without sorting.
//!
//! Each example gets a place that follows its rank. Weights are tallied by place and class, and the
//! tally is read from the top down, so that examples of the lowest rank are never touched: in a
//! sparse or 0/1 column they are nearly all.

use std::array::from_fn;
use std::ops::Range;

use super::criterion::{Criterion, few_class_gini, two_class_gini};
use super::grow::Example;
use crate::ranks::{Codes, RankedColumn};
use crate::simd;

/// Gains within this ratio of each other are equal.
pub(super) const TIE: f64 = 1e-12;
/// A tally with more cells is made in parts, so that many classes cannot exhaust the memory.
const MOST_CELLS: usize = if cfg!(test) { 200 } else { 1 << 22 };
const LANES: usize = 8;

/// Examples of this rank or above go right.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cut {
    pub rank: u32,
    pub gain: f64,
}

/// Searches the columns of one node at a time, and keeps its buffers from node to node.
#[derive(Default)]
pub(super) struct Scanner {
    criterion: Criterion,
    /// The classes that the node holds. Deep nodes hold few, so only these are tallied.
    present: Vec<usize>,
    /// For each class that is present, its index in `present`.
    index: Vec<u32>,
    totals: Vec<f64>,
    /// The weight of each present class to the right of the cut.
    right: Vec<f64>,
    /// The examples in the span of ranks being searched; then their ranks in it, and their places.
    members: Vec<u32>,
    ranks: Vec<u32>,
    places: Vec<u32>,
    /// For each 64 ranks, a bit for each that occurs, and how many lower ranks occur.
    words: Vec<(u64, u32)>,
    tally: Vec<f64>,
}

impl Scanner {
    pub fn new(criterion: Criterion) -> Self {
        Self { criterion, ..Self::default() }
    }

    /// Turns to a node with this many examples and this weight in each class.
    pub fn enter(&mut self, examples: usize, totals: &[f64]) {
        self.present.clear();
        self.totals.clear();
        self.index.resize(totals.len(), 0);
        for (class, &total) in totals.iter().enumerate().filter(|&(_, &total)| total > 0.0) {
            self.index[class] = self.present.len() as u32;
            self.present.push(class);
            self.totals.push(total);
        }
        // Classes without weight pad a few classes to the width of a vector.
        if let 3..=8 = self.totals.len() {
            self.totals.resize(self.totals.len().next_power_of_two(), 0.0);
        }
        for buffer in [&mut self.members, &mut self.ranks, &mut self.places] {
            buffer.resize(buffer.len().max(examples + LANES), 0);
        }
    }

    /// The best cut at a rank in `span` that gains more than `bar`; the lowest of equals. `beyond`
    /// gives a class's weight at ranks past the span.
    pub fn best_cut(
        &mut self,
        examples: &[Example],
        column: &RankedColumn,
        span: Range<u32>,
        beyond: impl Fn(usize) -> f64,
        bar: f64,
    ) -> Option<Cut> {
        self.right.clear();
        self.right.extend(self.present.iter().map(|&class| beyond(class)));
        self.right.resize(self.totals.len(), 0.0);
        self.search(examples, &column.ranks, span, bar)
    }

    fn search(&mut self, examples: &[Example], ranks: &Codes, span: Range<u32>, bar: f64) -> Option<Cut> {
        if span.len().min(examples.len()) * self.totals.len() > MOST_CELLS && span.len() > 1 {
            let middle = span.start.midpoint(span.end);
            let upper = self.search(examples, ranks, middle..span.end, bar);
            let bar = upper.map_or(bar, |cut| just_below(cut.gain));
            return self.search(examples, ranks, span.start..middle, bar).or(upper);
        }
        simd::dispatch(
            #[inline(always)]
            || {
                let members = self.gather(examples, ranks, &span);
                if members == 0 {
                    return None;
                }
                let places = self.place(members, span.len());
                self.tally(examples, members, places);
                let (place, gain) = match (self.criterion, self.totals.len()) {
                    (Criterion::Gini, 2) => self.read_gini(bar, two_class_gini),
                    (Criterion::Gini, 4) => self.read_gini::<4>(bar, few_class_gini),
                    (Criterion::Gini, 8) => self.read_gini::<8>(bar, few_class_gini),
                    _ => self.read(bar),
                }?;
                let sides = self.places[..members].iter().zip(&self.ranks);
                let rank = sides.map(|(&at, &rank)| if at >= place { rank } else { u32::MAX }).min()?;
                (rank < u32::MAX).then(|| Cut { rank: span.start + rank, gain })
            },
        )
    }

    /// Lists the examples whose ranks are in the span, and counts them.
    #[inline(always)]
    fn gather(&mut self, examples: &[Example], column: &Codes, span: &Range<u32>) -> usize {
        let (members, ranks) = (&mut self.members[..examples.len()], &mut self.ranks[..examples.len()]);
        let (start, width, mut count) = (span.start, span.end - span.start, 0);
        for (i, example) in examples.iter().enumerate() {
            let rank = column.get(example.row).wrapping_sub(start);
            (members[count], ranks[count]) = (i as u32, rank);
            count += usize::from(rank < width);
        }
        count
    }

    /// Gives the members places in the order of their ranks, in the cheapest of three ways. Returns
    /// the number of places, of which some may be empty.
    #[inline(always)]
    fn place(&mut self, members: usize, span: usize) -> usize {
        let ranks = &self.ranks[..members];
        if span <= members {
            self.places[..members].copy_from_slice(ranks);
            return span;
        }
        if members * members / LANES <= span / 32 + 4 * members {
            // A member's place is the number of members with lower ranks.
            let blocks = self.ranks.as_chunks::<LANES>().0.iter().take(members.div_ceil(LANES));
            for (block, places) in blocks.zip(self.places.as_chunks_mut::<LANES>().0) {
                *places = ranks.iter().fold([0; LANES], |lower, &rank| {
                    from_fn(|lane| lower[lane] + u32::from((rank as i32) < block[lane] as i32))
                });
            }
            return members;
        }
        // A member's place is the number of lower ranks that occur.
        self.words.clear();
        self.words.resize(span.div_ceil(64), (0, 0));
        let (words, mut distinct) = (&mut self.words[..], 0);
        for &rank in ranks {
            words[rank as usize / 64].0 |= 1 << (rank % 64);
        }
        for (bits, lower) in words.iter_mut() {
            *lower = distinct;
            distinct += bits.count_ones();
        }
        for (place, &rank) in self.places.iter_mut().zip(ranks) {
            let (bits, lower) = words[rank as usize / 64];
            *place = lower + (bits & ((1 << (rank % 64)) - 1)).count_ones();
        }
        distinct as usize
    }

    #[inline(always)]
    fn tally(&mut self, examples: &[Example], members: usize, places: usize) {
        let classes = self.totals.len();
        self.tally.clear();
        self.tally.resize(places * classes, 0.0);
        let (tally, index) = (&mut self.tally[..], &self.index[..]);
        for (&member, &place) in self.members[..members].iter().zip(&self.places) {
            let example = &examples[member as usize];
            tally[place as usize * classes + index[example.class as usize] as usize] += example.weight;
        }
    }

    /// The lowest place to send right for the best gain, and that gain, if it beats `bar`.
    #[inline(always)]
    fn read(&mut self, mut bar: f64) -> Option<(u32, f64)> {
        let weight: f64 = self.totals.iter().sum();
        let (mut right_weight, mut best) = (self.right.iter().sum::<f64>(), None);
        for (place, cells) in self.tally.chunks_exact(self.totals.len()).enumerate().rev() {
            let mut added = 0.0;
            for (right, cell) in self.right.iter_mut().zip(cells) {
                *right += cell;
                added += cell;
            }
            right_weight += added;
            if added > 0.0 && right_weight < weight {
                let gain = self.criterion.gain(&self.right, &self.totals, right_weight, weight);
                if gain > bar {
                    (best, bar) = (Some((place as u32, gain)), just_below(gain));
                }
            }
        }
        best
    }

    /// [`Self::read`] for the commonest cases: in registers, and with no division until a cut beats the bar.
    #[inline(always)]
    fn read_gini<const K: usize>(
        &mut self,
        bar: f64,
        gini: impl Fn([f64; K], [f64; K]) -> (f64, f64),
    ) -> Option<(u32, f64)> {
        let (totals, mut right): ([f64; K], [f64; K]) =
            (from_fn(|k| self.totals[k]), from_fn(|k| self.right[k]));
        let weight: f64 = totals.iter().sum();
        let (mut bar, mut best) = (bar * weight, None);
        for (place, cells) in self.tally.as_chunks::<K>().0.iter().enumerate().rev() {
            right = from_fn(|k| right[k] + cells[k]);
            let (numerator, denominator) = gini(right, totals);
            // With an empty side both are 0.
            if numerator > bar * denominator {
                std::hint::cold_path();
                let ratio = numerator / denominator;
                (best, bar) = (Some((place as u32, ratio)), just_below(ratio));
            }
        }
        self.right.copy_from_slice(&right);
        best.map(|(place, ratio)| (place, ratio / weight))
    }
}

/// A bar that an equal gain beats, even if it is 0. Cuts are read from the top down, so the lowest wins.
#[inline(always)]
pub(super) fn just_below(gain: f64) -> f64 {
    gain * (1.0 - TIE) - 1e-100
}
