//! The exact search for nearest neighbours. Equal rows are searched as one point, and equal queries once.

use numeric::Matrix;
use numeric::panel::LANES;
use rayon::prelude::*;

use super::kd_tree::KdTree;
use super::metric::{Distance, Norm};
use super::panel_search::{LocatedQuery, PanelSearch};
use crate::data::distinct::Distinct;

/// A training row, and its distance from a query.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Neighbour {
    pub row: u32,
    /// As [`Distance::between`] gives it.
    pub distance: f64,
}

impl Neighbour {
    /// Returns a key that sorts by distance. Distances are not negative, so their bits are in their order.
    ///
    /// Equal distances go to the earlier row, so a shorter list is always a prefix of a longer one.
    fn sort_key(&self) -> u128 {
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

/// A k-d tree of the distinct rows, with the distinct queries in its coordinates.
struct TreeIndex {
    tree: KdTree,
    norm: Norm,
    queries: Vec<f32>,
}

/// What one thread reuses from query to query.
struct SearchBuffers<'a> {
    /// Unset where there is no tree, and every point is measured.
    shortlists: Option<PanelSearch<'a>>,
    candidates: Vec<Neighbour>,
    neighbours: Vec<Neighbour>,
}

impl NeighbourSearch<'_> {
    /// Returns `width` values for each query in turn, which `write` makes from its neighbours, nearest first.
    /// The lists of neighbours are never all in memory.
    pub fn map_neighbours<T: Copy + Default + Send>(
        &self,
        width: usize,
        write: impl Fn(&[Neighbour], &mut [T]) + Sync,
    ) -> Vec<T> {
        let points = DistinctRows::new(self.rows);
        let distinct = Distinct::rows(self.queries);
        let index = self.build_index(&points, &distinct.first_rows);

        // Sorted by their leaves, the queries of one panel lie close together.
        let locate = |query: u32| LocatedQuery {
            leaf: index.as_ref().map_or(0, |index| index.leaf_of(query)),
            index: query,
        };
        let mut queries: Vec<LocatedQuery> = (0..distinct.first_rows.len() as u32).map(locate).collect();
        queries.sort_unstable();

        let mut outputs = vec![T::default(); queries.len() * width];
        let panels = queries.par_chunks(LANES).zip(outputs.par_chunks_mut(LANES * width));
        let new_buffers = || SearchBuffers {
            shortlists: index
                .as_ref()
                .map(|index| PanelSearch::new(&index.tree, index.norm, self.k, &index.queries)),
            candidates: Vec::new(),
            neighbours: Vec::new(),
        };
        panels.with_min_len(4).for_each_init(new_buffers, |buffers, (queries, outputs)| {
            progress::checkpoint();
            if let Some(shortlists) = &mut buffers.shortlists {
                shortlists.search(queries);
            }
            for (lane, (query, output)) in queries.iter().zip(outputs.chunks_mut(width)).enumerate() {
                let query = self.queries.row(distinct.first_rows[query.index as usize] as usize);
                self.find_neighbours(query, lane, &points, buffers);
                write(&buffers.neighbours, output);
            }
        });

        let mut positions = vec![0; queries.len()];
        queries.iter().enumerate().for_each(|(position, query)| positions[query.index as usize] = position);
        let output_of = |&query: &u32| &outputs[positions[query as usize] * width..][..width];
        distinct.group_of.iter().map(output_of).collect::<Vec<_>>().concat()
    }

    /// Builds a tree, unless the distance is no norm or every point is a neighbour anyway.
    fn build_index(&self, points: &DistinctRows, query_rows: &[u32]) -> Option<TreeIndex> {
        let Distance::Norm(norm) = self.distance else { return None };
        (points.first_rows.len() > self.k).then(|| {
            let tree = KdTree::new(self.rows, &points.first_rows);
            TreeIndex { queries: tree.coordinates(self.queries, query_rows), tree, norm }
        })
    }

    /// Measures the shortlist of the query in `lane` in double precision, and leaves its neighbours in the
    /// buffers.
    fn find_neighbours(
        &self,
        query: &[f64],
        lane: usize,
        points: &DistinctRows,
        buffers: &mut SearchBuffers,
    ) {
        let measure = |point: u32| {
            let row = points.first_rows[point as usize];
            Neighbour { row, distance: self.distance.between(query, self.rows.row(row as usize)) }
        };
        buffers.candidates.clear();
        match &buffers.shortlists {
            Some(shortlists) => buffers.candidates.extend(shortlists.shortlist(lane).map(measure)),
            None => buffers.candidates.extend((0..points.first_rows.len() as u32).map(measure)),
        }
        points.nearest_rows(&mut buffers.candidates, self.k, &mut buffers.neighbours);
    }
}

impl TreeIndex {
    fn leaf_of(&self, query: u32) -> u32 {
        self.tree.leaf_of(&self.queries[query as usize * self.tree.columns()..])
    }
}

/// The distinct rows, or *points*. A point goes by the first row that has it.
struct DistinctRows {
    first_rows: Vec<u32>,
    /// For each row, the next that equals it, or 0 if there is none.
    next_equal: Vec<u32>,
}

impl DistinctRows {
    fn new(rows: &Matrix) -> Self {
        let Distinct { first_rows, group_of } = Distinct::rows(rows);
        let mut next_equal = vec![0; rows.rows()];
        let mut last_seen = vec![0; first_rows.len()];
        for (row, &group) in group_of.iter().enumerate().rev() {
            next_equal[row] = std::mem::replace(&mut last_seen[group as usize], row as u32);
        }
        Self { first_rows, next_equal }
    }

    /// Leaves in `neighbours` the `k` nearest rows of the `candidates`, which are points.
    fn nearest_rows(&self, candidates: &mut Vec<Neighbour>, k: usize, neighbours: &mut Vec<Neighbour>) {
        // A point that comes after k others has no row that comes before theirs.
        if candidates.len() > k {
            candidates.select_nth_unstable_by_key(k, Neighbour::sort_key);
            candidates.truncate(k);
        }
        candidates.sort_unstable_by_key(Neighbour::sort_key);
        neighbours.clear();
        for tied in candidates.chunk_by(|a, b| a.distance == b.distance) {
            let start = neighbours.len();
            for &Neighbour { row, distance } in tied {
                neighbours
                    .extend(self.rows_equal_to(row).take(k - start).map(|row| Neighbour { row, distance }));
            }
            if tied.len() > 1 {
                neighbours[start..].sort_unstable_by_key(|neighbour| neighbour.row);
            }
            if neighbours.len() >= k {
                return neighbours.truncate(k);
            }
        }
    }

    /// Iterates over the rows of a point, from its first.
    fn rows_equal_to(&self, first_row: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(first_row), |&row| {
            Some(self.next_equal[row as usize]).filter(|&next| next != 0)
        })
    }
}

/// Estimates the seconds to find the neighbours of a quarter as many queries as there are rows.
pub(super) fn search_cost(rows: usize, columns: usize, k: usize) -> f64 {
    let (rows, columns, k) = (rows as f64, columns as f64, k.min(rows) as f64);
    // The tree leaves about this many rows to measure, which in many columns is all of them.
    let measured = rows.min((100.0 + 10.0 * k) * 1.4_f64.powf(columns));
    rows * (1e-7 + 5e-9 * columns) + rows / 4.0 * (3e-11 * measured * (columns + 4.0) + 1e-7 * k)
}
