//! Small numbers that are in the order of some ranks, so that a tally needs few cells.

use std::array::from_fn;
use std::ops::Range;

const LANES: usize = 8;

#[derive(Default)]
pub(super) struct RankCompressor {
    pub places: Vec<u32>,
    /// For each 64 ranks, a bit for each that occurs, and how many lower ranks occur.
    words: Vec<(u64, u32)>,
    sorted: Vec<u64>,
}

impl RankCompressor {
    /// Places the ranks, which lie in `span`, in the cheapest of four ways. Returns the number of
    /// places, of which some may be empty.
    #[inline(always)]
    pub fn assign(&mut self, ranks: &[u32], span: Range<u32>) -> usize {
        let (members, places) = (ranks.len(), &mut self.places);
        places.resize(members.next_multiple_of(LANES), 0);
        places.iter_mut().zip(ranks).for_each(|(place, rank)| *place = rank - span.start);
        // Rough costs, in comparisons of eight ranks.
        let (by_words, by_sorting) = (span.len() / 32 + 4 * members, 40 * members);
        if span.len() > members && members * members / LANES <= by_words.min(by_sorting) {
            // A member's place is the number of members with lower ranks.
            for block in places.as_chunks_mut::<LANES>().0 {
                *block = ranks.iter().fold([0; LANES], |lower, &rank| {
                    from_fn(|lane| lower[lane] + u32::from(((rank - span.start) as i32) < block[lane] as i32))
                });
            }
            places.truncate(members);
            return members;
        }
        places.truncate(members);
        match span.len() {
            count if count <= members => count,
            _ if by_words <= by_sorting => self.by_words(span.len()),
            _ => self.by_sorting(),
        }
    }

    /// A member's place is the number of lower ranks that occur.
    #[inline(always)]
    fn by_words(&mut self, span: usize) -> usize {
        self.words.clear();
        self.words.resize(span.div_ceil(64), (0, 0));
        let (words, mut distinct) = (&mut self.words[..], 0);
        for &rank in &self.places {
            words[rank as usize / 64].0 |= 1 << (rank % 64);
        }
        for (bits, lower) in words.iter_mut() {
            *lower = distinct;
            distinct += bits.count_ones();
        }
        for rank in &mut self.places {
            let (bits, lower) = words[*rank as usize / 64];
            *rank = lower + (bits & ((1 << (*rank % 64)) - 1)).count_ones();
        }
        distinct as usize
    }

    /// The same places, where the ranks are too far apart for a bit each.
    fn by_sorting(&mut self) -> usize {
        self.sorted.clear();
        self.sorted.extend(self.places.iter().zip(0..).map(|(&rank, member)| u64::from(rank) << 32 | member));
        self.sorted.sort_unstable();
        let equals = self.sorted.chunk_by(|a, b| a >> 32 == b >> 32).zip(0..);
        equals
            .map(|(keys, place)| keys.iter().for_each(|&key| self.places[key as u32 as usize] = place))
            .count()
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn every_way_of_placing_keeps_the_order_and_the_ties() {
        let (mut rng, mut found) = (crate::Seed::new(1).rng(), RankCompressor::default());
        for (members, span) in [(300, 40), (13, 5000), (300, 5000), (400, 2_000_000)] {
            let mut ranks: Vec<u32> = (0..members - 5).map(|_| rng.random_range(7..7 + span)).collect();
            ranks.extend_from_within(..5);
            let count = found.assign(&ranks, 7..7 + span);
            assert!(count <= members && found.places.iter().all(|&place| (place as usize) < count));
            for (i, j) in (0..members).flat_map(|i| (0..i).map(move |j| (i, j))) {
                assert_eq!(found.places[i].cmp(&found.places[j]), ranks[i].cmp(&ranks[j]));
            }
        }
    }
}
