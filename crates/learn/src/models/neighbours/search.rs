//! Exact nearest neighbours. Equal rows are searched as one point, and equal queries once.

use rayon::prelude::*;

use super::metric::Distance;
use super::packet::{LocatedQuery, Packet};
use super::tree::KdTree;
use crate::data::distinct::Distinct;
use numeric::Matrix;
use numeric::panel::LANES;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Neighbour {
    pub row: u32,
    /// As [`Distance::between`] gives it.
    pub distance: f64,
}

impl Neighbour {
    /// Equal distances go to the earlier row, so a shorter list is always a prefix of a longer one.
    /// Distances are not negative, so their bits are in their order.
    fn rank(&self) -> u128 {
        u128::from(self.distance.abs().to_bits()) << 32 | u128::from(self.row)
    }
}

/// One search: for each query, the `k` rows nearest to it, or all if there are fewer.
pub(super) struct NeighbourSearch<'a> {
    pub rows: &'a Matrix,
    pub queries: &'a Matrix,
    pub distance: Distance,
    pub k: usize,
}

impl NeighbourSearch<'_> {
    /// `width` values for each query in turn, which `summarise` makes from its neighbours, nearest
    /// first. The lists are never all in memory.
    pub fn summarise<T: Copy + Default + Send>(
        &self,
        width: usize,
        summarise: impl Fn(&[Neighbour], &mut [T]) + Sync,
    ) -> Vec<T> {
        let points = DistinctRows::new(self.rows);
        let distinct = Distinct::rows(self.queries);
        let tree = match self.distance {
            Distance::Norm(norm) if points.firsts.len() > self.k => {
                Some((KdTree::new(self.rows, &points.firsts), norm))
            }
            _ => None,
        };
        let values =
            tree.as_ref().map_or_else(Vec::new, |(tree, _)| tree.narrow(self.queries, &distinct.firsts));
        let home = |index: u32| {
            tree.as_ref().map_or(0, |(tree, _)| tree.home(&values[index as usize * tree.columns()..]))
        };
        let mut queries: Vec<LocatedQuery> = (0..distinct.firsts.len() as u32)
            .map(|index| LocatedQuery { home: home(index), index })
            .collect();
        queries.sort_unstable();

        let mut summaries = vec![T::default(); queries.len() * width];
        let packets = queries.par_chunks(LANES).zip(summaries.par_chunks_mut(LANES * width));
        let scratch = || {
            (
                tree.as_ref().map(|(tree, norm)| Packet::new(tree, *norm, self.k, &values)),
                Vec::new(),
                Vec::new(),
            )
        };
        packets.with_min_len(4).for_each_init(
            scratch,
            |(packet, nearest, neighbours), (queries, summaries)| {
                packet.iter_mut().for_each(|packet| packet.search(queries));
                for (lane, (query, summary)) in queries.iter().zip(summaries.chunks_mut(width)).enumerate() {
                    let query = self.queries.row(distinct.firsts[query.index as usize] as usize);
                    let measure = |point: u32| {
                        let row = points.firsts[point as usize];
                        Neighbour { row, distance: self.distance.between(query, self.rows.row(row as usize)) }
                    };
                    nearest.clear();
                    match packet {
                        Some(packet) => nearest.extend(packet.shortlist(lane).map(measure)),
                        None => nearest.extend((0..points.firsts.len() as u32).map(measure)),
                    }
                    points.expand(nearest, self.k, neighbours);
                    summarise(neighbours, summary);
                }
            },
        );

        let mut places = vec![0; queries.len()];
        queries.iter().zip(0..).for_each(|(query, place)| places[query.index as usize] = place);
        let summary = |&group: &u32| &summaries[places[group as usize] * width..][..width];
        distinct.group_of.iter().map(summary).collect::<Vec<_>>().concat()
    }
}

/// The distinct rows. A point goes by its first row.
struct DistinctRows {
    firsts: Vec<u32>,
    /// For each row, the next that equals it, or 0.
    next: Vec<u32>,
}

impl DistinctRows {
    fn new(rows: &Matrix) -> Self {
        let Distinct { firsts, group_of } = Distinct::rows(rows);
        let (mut next, mut latest) = (vec![0; rows.rows()], vec![0; firsts.len()]);
        for (row, &group) in group_of.iter().enumerate().rev() {
            next[row] = std::mem::replace(&mut latest[group as usize], row as u32);
        }
        Self { firsts, next }
    }

    /// Leaves in `neighbours` the first `k` rows of the `nearest` points.
    fn expand(&self, nearest: &mut Vec<Neighbour>, k: usize, neighbours: &mut Vec<Neighbour>) {
        // A point that comes after k others has no row that comes before theirs.
        if nearest.len() > k {
            nearest.select_nth_unstable_by_key(k, Neighbour::rank);
            nearest.truncate(k);
        }
        nearest.sort_unstable_by_key(Neighbour::rank);
        neighbours.clear();
        for tied in nearest.chunk_by(|a, b| a.distance == b.distance) {
            let start = neighbours.len();
            for &Neighbour { row, distance } in tied {
                let rows = std::iter::successors(Some(row), |&row| {
                    Some(self.next[row as usize]).filter(|&next| next != 0)
                });
                neighbours.extend(rows.take(k - start).map(|row| Neighbour { row, distance }));
            }
            if tied.len() > 1 {
                neighbours[start..].sort_unstable_by_key(|neighbour| neighbour.row);
            }
            if neighbours.len() >= k {
                return neighbours.truncate(k);
            }
        }
    }
}
