//! Compressing the ranks of a node's examples into small *positions* that have the same order, so that a
//! tally needs few cells.

use std::array::from_fn;
use std::ops::Range;

const LANES: usize = 8;

/// The buffers for compressing ranks, and the result.
#[derive(Default)]
pub(super) struct RankCompressor {
    /// Each example's position.
    pub positions: Vec<u32>,
    words: Vec<BitmapWord>,
    /// Each example's rank in the high half, and its index in the low half.
    sorted: Vec<u64>,
}

/// Which of 64 consecutive ranks occur.
#[derive(Clone, Copy, Default)]
struct BitmapWord {
    bits: u64,
    /// How many lower ranks occur.
    lower: u32,
}

impl RankCompressor {
    /// Gives a position to each of the ranks, which lie in `span`, and returns the number of positions. Some
    /// may be unused.
    ///
    /// It takes the cheapest of four ways: comparing all pairs, keeping the ranks as they are, a bitmap, or
    /// sorting.
    #[inline(always)]
    pub fn compress(&mut self, ranks: &[u32], span: Range<u32>) -> usize {
        let (examples, positions) = (ranks.len(), &mut self.positions);
        positions.resize(examples.next_multiple_of(LANES), 0);
        positions.iter_mut().zip(ranks).for_each(|(position, rank)| *position = rank - span.start);
        // Rough costs, in comparisons of eight ranks.
        let (by_bitmap, by_sorting) = (span.len() / 32 + 4 * examples, 40 * examples);
        if span.len() > examples && examples * examples / LANES <= by_bitmap.min(by_sorting) {
            // An example's position is the number of examples with lower ranks.
            for block in positions.as_chunks_mut::<LANES>().0 {
                *block = ranks.iter().fold([0; LANES], |lower, &rank| {
                    from_fn(|lane| lower[lane] + u32::from(((rank - span.start) as i32) < block[lane] as i32))
                });
            }
            positions.truncate(examples);
            return examples;
        }
        positions.truncate(examples);
        match span.len() {
            count if count <= examples => count,
            _ if by_bitmap <= by_sorting => self.by_bitmap(span.len()),
            _ => self.by_sorting(),
        }
    }

    /// Makes each position the number of lower ranks that occur, by counting bits.
    #[inline(always)]
    fn by_bitmap(&mut self, span: usize) -> usize {
        self.words.clear();
        self.words.resize(span.div_ceil(64), BitmapWord::default());
        let (words, mut distinct) = (&mut self.words[..], 0);
        for &rank in &self.positions {
            words[rank as usize / 64].bits |= 1 << (rank % 64);
        }
        for BitmapWord { bits, lower } in words.iter_mut() {
            *lower = distinct;
            distinct += bits.count_ones();
        }
        for rank in &mut self.positions {
            let BitmapWord { bits, lower } = words[*rank as usize / 64];
            *rank = lower + (bits & ((1 << (*rank % 64)) - 1)).count_ones();
        }
        distinct as usize
    }

    /// Gives the same positions as [`Self::by_bitmap`], where the ranks are too far apart for a bit each.
    fn by_sorting(&mut self) -> usize {
        self.sorted.clear();
        self.sorted
            .extend(self.positions.iter().zip(0..).map(|(&rank, example)| u64::from(rank) << 32 | example));
        self.sorted.sort_unstable();
        let mut distinct = 0;
        for keys in self.sorted.chunk_by(|a, b| a >> 32 == b >> 32) {
            keys.iter().for_each(|&key| self.positions[key as u32 as usize] = distinct);
            distinct += 1;
        }
        distinct as usize
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn every_way_of_compressing_keeps_the_order_and_the_ties() {
        let (mut rng, mut found) = (crate::Seed::new(1).rng(), RankCompressor::default());
        for (examples, span) in [(300, 40), (13, 5000), (300, 5000), (400, 2_000_000)] {
            let mut ranks: Vec<u32> = (0..examples - 5).map(|_| rng.random_range(7..7 + span)).collect();
            ranks.extend_from_within(..5);
            let count = found.compress(&ranks, 7..7 + span);
            assert!(count <= examples && found.positions.iter().all(|&position| (position as usize) < count));
            for (i, j) in (0..examples).flat_map(|i| (0..i).map(move |j| (i, j))) {
                assert_eq!(found.positions[i].cmp(&found.positions[j]), ranks[i].cmp(&ranks[j]));
            }
        }
    }
}
