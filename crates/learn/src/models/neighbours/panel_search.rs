//! The search of a k-d tree by a panel of 64 queries at once, in single precision. It leaves each query with
//! a shortlist that is sure to hold its true neighbours.
//!
//! The queries lie close together, so they open much the same leaves, and each leaf is read from memory once
//! for all of them. Where nothing can be pruned, this is a tiled brute-force search.

use super::kd_tree::{Interval, KdNode, KdTree};
use super::metric::Norm;
use numeric::panel::{LANES, Lanes, Panels, larger, smaller};
use numeric::simd;

/// A query, with the leaf that it falls in. Queries sort by their leaves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LocatedQuery {
    pub leaf: u32,
    pub index: u32,
}

/// The state of a search, which is reused from one panel of queries to the next.
pub(super) struct PanelSearch<'a> {
    tree: &'a KdTree,
    norm: Norm,
    k: usize,
    /// All queries in the tree's coordinates, one after another.
    query_values: &'a [f32],
    /// For each query, a distance beyond which no point can be a neighbour.
    limits: Lanes,
    /// A point that is truly as near as one measured at distance d is measured within
    /// `relative_error_bound`·d plus the query's absolute error bound.
    relative_error_bound: f32,
    absolute_error_bounds: Lanes,
    shortlists: Vec<Shortlist>,
}

/// The points that may still be neighbours of one query.
#[derive(Clone, Default)]
struct Shortlist {
    /// For each point, the bits of its distance in the high half, and its index in the tree's order in the
    /// low half.
    keys: Vec<u64>,
    /// The length at which it is next pruned.
    prune_at: usize,
}

impl<'a> PanelSearch<'a> {
    pub fn new(tree: &'a KdTree, norm: Norm, k: usize, query_values: &'a [f32]) -> Self {
        let relative_error_bound = 1.004 + 2.0 * (tree.columns() + 16) as f32 * f32::EPSILON;
        let (limits, absolute_error_bounds) = (Lanes::splat(0.0), Lanes::splat(0.0));
        Self {
            tree,
            norm,
            k,
            query_values,
            limits,
            relative_error_bound,
            absolute_error_bounds,
            shortlists: vec![Shortlist::default(); LANES],
        }
    }

    /// Makes the shortlists of up to [`LANES`] queries.
    pub fn search(&mut self, queries: &[LocatedQuery]) {
        let indices: Vec<u32> = queries.iter().map(|query| query.index).collect();
        let panels = Panels::pack(self.query_values, self.tree.columns(), &indices);
        for shortlist in &mut self.shortlists {
            shortlist.keys.clear();
            shortlist.prune_at = self.k + 1;
        }
        simd::dispatch(
            #[inline(always)]
            || self.walk(queries, panels.panel(0)),
        );
        (0..queries.len()).for_each(|lane| self.prune(lane));
    }

    /// Iterates over the shortlisted points of the query in one lane.
    pub fn shortlist(&self, lane: usize) -> impl Iterator<Item = u32> {
        self.shortlists[lane].keys.iter().map(|&key| self.tree.order[key as u32 as usize])
    }

    /// Scans each query's own leaf, and then every leaf whose box is within the limit of any query. `columns`
    /// is the panel of the queries.
    #[inline(always)]
    fn walk(&mut self, queries: &[LocatedQuery], columns: &[Lanes]) {
        self.reset_limits(columns);
        let all_queries = first_lanes(queries.len());
        for (lane, query) in queries.iter().enumerate() {
            self.scan_leaf(lane, query.index, query.leaf);
        }
        let mut stack = vec![0];
        while let Some(node) = stack.pop() {
            let bounds = norm_by_lane(
                self.norm,
                columns,
                self.tree.bounding_box(node),
                #[inline(always)]
                |query, Interval { low, high }| query - smaller(larger(query, low), high),
            );
            let mut in_range = all_queries & !exceeding(&bounds, &self.limits);
            match self.tree.nodes[node] {
                _ if in_range == 0 => {}
                KdNode::Branch { column, threshold, upper } => {
                    let above = in_range & exceeding(&columns[column as usize], &Lanes::splat(threshold));
                    let upper_first = 2 * above.count_ones() > in_range.count_ones();
                    stack.extend(if upper_first {
                        [node + 1, upper as usize]
                    } else {
                        [upper as usize, node + 1]
                    });
                }
                KdNode::Leaf { panel } => {
                    while let Some(lane) = pop_lane(&mut in_range) {
                        if queries[lane].leaf != panel {
                            self.scan_leaf(lane, queries[lane].index, panel);
                        }
                    }
                }
            }
        }
    }

    /// Lifts every limit, and works out each query's absolute error bound.
    ///
    /// Rounding a query q and a point to single precision moves their distance by at most δ = ε‖q‖, beside a
    /// tiny share of itself. Two points are compared, and (d + 2δ)ᵖ ≤ (1 + η)ᵖ⁻¹dᵖ + (1 + 1/η)ᵖ⁻¹(2δ)ᵖ for
    /// any η, here 0.001. The bound is twice the last term, and covers underflow too.
    #[inline(always)]
    fn reset_limits(&mut self, columns: &[Lanes]) {
        let p = self.norm.exponent();
        let share = 2.0 * 1001_f32.powi(p - 1) * (2.0 * f32::EPSILON).powi(p);
        let sizes = norm_by_lane(
            self.norm,
            columns,
            self.tree.bounding_box(0),
            #[inline(always)]
            |query, _| query,
        );
        self.absolute_error_bounds.update(&sizes, |_, size| share * size + 1e-30);
        self.limits = Lanes::splat(f32::INFINITY);
    }

    /// Adds a leaf's points that are within the limit to the shortlist of the query in `lane`.
    #[inline(always)]
    fn scan_leaf(&mut self, lane: usize, query: u32, panel: u32) {
        let columns = self.tree.leaves.panel(panel as usize);
        let query = &self.query_values[query as usize * columns.len()..][..columns.len()];
        let distances = norm_by_lane(
            self.norm,
            columns,
            query,
            #[inline(always)]
            |point, query| point - query,
        );
        let first = panel as usize * LANES;
        let present = LANES.min(self.tree.order.len() - first);
        // Distances are in the order of their bits, and an integer minimum is vectorised.
        let nearest = f32::from_bits(
            distances[..present].iter().fold(u32::MAX, |least, distance| least.min(distance.to_bits())),
        );
        if nearest > self.limits[lane] {
            return;
        }
        if self.k == 1 {
            self.lower_limit(lane, nearest);
        }
        let mut within = first_lanes(present) & !exceeding(&distances, &Lanes::splat(self.limits[lane]));
        let shortlist = &mut self.shortlists[lane];
        while let Some(point) = pop_lane(&mut within) {
            shortlist.keys.push(u64::from(distances[point].to_bits()) << 32 | (first + point) as u64);
        }
        if self.k > 1 && shortlist.keys.len() >= shortlist.prune_at {
            self.prune(lane);
        }
    }

    /// Drops the points that are certainly further than k others.
    fn prune(&mut self, lane: usize) {
        if self.shortlists[lane].keys.len() <= self.k {
            return;
        }
        let distance = |key: u64| f32::from_bits((key >> 32) as u32);
        if self.k > 1 {
            let kth = *self.shortlists[lane].keys.select_nth_unstable(self.k - 1).1;
            self.lower_limit(lane, distance(kth));
        }
        let (Shortlist { keys, prune_at }, limit) = (&mut self.shortlists[lane], self.limits[lane]);
        keys.retain(|&key| distance(key).partial_cmp(&limit).is_none_or(|order| order.is_le()));
        *prune_at = 2 * keys.len();
    }

    /// Lowers a query's limit, now that k points are known to lie within the distance `kth`.
    #[inline(always)]
    fn lower_limit(&mut self, lane: usize, kth: f32) {
        self.limits[lane] =
            self.limits[lane].min(self.relative_error_bound * kth + self.absolute_error_bounds[lane]);
    }
}

/// Returns, for each lane, the norm's sum over the columns of `difference(lane's value, other)`.
#[inline(always)]
fn norm_by_lane<T: Copy>(
    norm: Norm,
    columns: &[Lanes],
    others: &[T],
    difference: impl Fn(f32, T) -> f32,
) -> Lanes {
    #[inline(always)]
    fn fold<T: Copy>(
        columns: &[Lanes],
        others: &[T],
        difference: impl Fn(f32, T) -> f32,
        add: impl Fn(f32, f32) -> f32,
    ) -> Lanes {
        let mut sums = Lanes::splat(0.0);
        for (column, &other) in columns.iter().zip(others) {
            sums.update(
                column,
                #[inline(always)]
                |sum, value| add(sum, difference(value, other)),
            );
        }
        sums
    }
    match norm {
        Norm::CityBlock => fold(columns, others, difference, |sum, x| sum + x.abs()),
        Norm::Euclidean => fold(columns, others, difference, |sum, x| x.mul_add(x, sum)),
        Norm::Cubic => fold(columns, others, difference, |sum, x| (x * x).mul_add(x.abs(), sum)),
        Norm::Chebyshev => fold(columns, others, difference, |sum, x| larger(sum, x.abs())),
    }
}

/// Returns a bit for each lane whose value is above its limit.
#[inline(always)]
fn exceeding(values: &Lanes, limits: &Lanes) -> u64 {
    let (mut low, mut high) = (0_u32, 0_u32);
    for lane in 0..LANES / 2 {
        low |= u32::from(values[lane] > limits[lane]) << lane;
        high |= u32::from(values[lane + LANES / 2] > limits[lane + LANES / 2]) << lane;
    }
    u64::from(high) << 32 | u64::from(low)
}

/// Returns a bit for each of the first `count` lanes.
#[inline(always)]
fn first_lanes(count: usize) -> u64 {
    u64::MAX >> (LANES - count)
}

/// Clears the lowest bit of `lanes`, and returns its lane.
#[inline(always)]
fn pop_lane(lanes: &mut u64) -> Option<usize> {
    let lowest = (*lanes != 0).then_some(lanes.trailing_zeros() as usize);
    *lanes &= lanes.wrapping_sub(1);
    lowest
}
