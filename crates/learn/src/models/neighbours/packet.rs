//! A walk of the tree by a panel of queries, which leaves each with a shortlist that is sure to hold
//! its true neighbours.
//!
//! The queries lie close together, so they open much the same leaves, and each leaf is read from
//! memory once for all of them. Where nothing can be pruned, the walk is a tiled exhaustive search.

use super::metric::Norm;
use super::tree::{KdNode, KdTree};
use numeric::panel::{LANES, Lanes, Panels, larger, smaller};
use numeric::simd;

/// A query and the panel of its home leaf.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LocatedQuery {
    pub home: u32,
    pub index: u32,
}

pub(super) struct Packet<'a> {
    tree: &'a KdTree,
    norm: Norm,
    k: usize,
    /// All queries as the tree sees them, one after another.
    values: &'a [f32],
    /// No point further than this can be a neighbour.
    limits: Lanes,
    /// A point as near as one at distance d is sure to be within `stretch`·d + `slack`.
    stretch: f32,
    slacks: Lanes,
    shortlists: Vec<Shortlist>,
}

#[derive(Clone, Default)]
struct Shortlist {
    /// The bits of a distance, followed by a place in the tree's order.
    keys: Vec<u64>,
    /// The length at which it is next cut back.
    full: usize,
}

impl<'a> Packet<'a> {
    pub fn new(tree: &'a KdTree, norm: Norm, k: usize, values: &'a [f32]) -> Self {
        let stretch = 1.004 + 2.0 * (tree.columns() + 16) as f32 * f32::EPSILON;
        let (limits, slacks) = (Lanes::splat(0.0), Lanes::splat(0.0));
        Self { tree, norm, k, values, limits, stretch, slacks, shortlists: vec![Shortlist::default(); LANES] }
    }

    /// Makes the shortlists of up to [`LANES`] queries.
    pub fn search(&mut self, queries: &[LocatedQuery]) {
        let indices: Vec<u32> = queries.iter().map(|query| query.index).collect();
        let panels = Panels::pack(self.values, self.tree.columns(), &indices);
        for shortlist in &mut self.shortlists {
            shortlist.keys.clear();
            shortlist.full = self.k + 1;
        }
        simd::dispatch(
            #[inline(always)]
            || self.walk(queries, panels.panel(0)),
        );
        (0..queries.len()).for_each(|lane| self.cut_back(lane));
    }

    pub fn shortlist(&self, lane: usize) -> impl Iterator<Item = u32> {
        self.shortlists[lane].keys.iter().map(|&key| self.tree.order[key as u32 as usize])
    }

    #[inline(always)]
    fn walk(&mut self, queries: &[LocatedQuery], columns: &[Lanes]) {
        self.start(columns);
        let everyone = first_lanes(queries.len());
        for (lane, query) in queries.iter().enumerate() {
            self.scan(lane, query.index, query.home);
        }
        let mut stack = vec![0];
        while let Some(node) = stack.pop() {
            let bounds = measure(
                self.norm,
                columns,
                self.tree.bounding_box(node),
                #[inline(always)]
                |query, [low, high]| query - smaller(larger(query, low), high),
            );
            let mut near = everyone & !exceeding(&bounds, &self.limits);
            match self.tree.nodes[node] {
                _ if near == 0 => {}
                KdNode::Branch { column, cut, upper } => {
                    let above = near & exceeding(&columns[column as usize], &Lanes::splat(cut));
                    let upper_first = 2 * above.count_ones() > near.count_ones();
                    stack.extend(if upper_first {
                        [node + 1, upper as usize]
                    } else {
                        [upper as usize, node + 1]
                    });
                }
                KdNode::Leaf { panel } => {
                    while let Some(lane) = pop_lane(&mut near) {
                        if queries[lane].home != panel {
                            self.scan(lane, queries[lane].index, panel);
                        }
                    }
                }
            }
        }
    }

    /// Rounding a query q and a point to single precision moves their distance by at most δ = ε‖q‖, beside
    /// a tiny share of itself. Two points are compared, and (d + 2δ)ᵖ ≤ (1 + η)ᵖ⁻¹dᵖ + (1 + 1/η)ᵖ⁻¹(2δ)ᵖ
    /// for any η, here 0.001. The slack is twice the last term, and covers underflow too.
    #[inline(always)]
    fn start(&mut self, columns: &[Lanes]) {
        let p = self.norm.exponent();
        let share = 2.0 * 1001_f32.powi(p - 1) * (2.0 * f32::EPSILON).powi(p);
        let sizes = measure(
            self.norm,
            columns,
            self.tree.bounding_box(0),
            #[inline(always)]
            |query, _| query,
        );
        self.slacks.update(&sizes, |_, size| share * size + 1e-30);
        self.limits = Lanes::splat(f32::INFINITY);
    }

    /// Adds a leaf's points that are within the limit to one shortlist.
    #[inline(always)]
    fn scan(&mut self, lane: usize, query: u32, panel: u32) {
        let columns = self.tree.leaves.panel(panel as usize);
        let query = &self.values[query as usize * columns.len()..][..columns.len()];
        let distances = measure(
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
            self.tighten(lane, nearest);
        }
        let mut within = first_lanes(present) & !exceeding(&distances, &Lanes::splat(self.limits[lane]));
        let shortlist = &mut self.shortlists[lane];
        while let Some(point) = pop_lane(&mut within) {
            shortlist.keys.push(u64::from(distances[point].to_bits()) << 32 | (first + point) as u64);
        }
        if self.k > 1 && shortlist.keys.len() >= shortlist.full {
            self.cut_back(lane);
        }
    }

    /// Drops the points that are certainly further than k others.
    fn cut_back(&mut self, lane: usize) {
        if self.shortlists[lane].keys.len() <= self.k {
            return;
        }
        let distance = |key: u64| f32::from_bits((key >> 32) as u32);
        if self.k > 1 {
            let kth = *self.shortlists[lane].keys.select_nth_unstable(self.k - 1).1;
            self.tighten(lane, distance(kth));
        }
        let (Shortlist { keys, full }, limit) = (&mut self.shortlists[lane], self.limits[lane]);
        keys.retain(|&key| distance(key).partial_cmp(&limit).is_none_or(|order| order.is_le()));
        *full = 2 * keys.len();
    }

    #[inline(always)]
    fn tighten(&mut self, lane: usize, kth: f32) {
        self.limits[lane] = self.limits[lane].min(self.stretch * kth + self.slacks[lane]);
    }
}

/// For each lane, the norm's sum over the columns of `difference(lane's value, other)`.
#[inline(always)]
fn measure<T: Copy>(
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

/// A bit for each lane whose value is above its limit.
#[inline(always)]
fn exceeding(values: &Lanes, limits: &Lanes) -> u64 {
    let (mut low, mut high) = (0_u32, 0_u32);
    for lane in 0..LANES / 2 {
        low |= u32::from(values[lane] > limits[lane]) << lane;
        high |= u32::from(values[lane + LANES / 2] > limits[lane + LANES / 2]) << lane;
    }
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
fn first_lanes(count: usize) -> u64 {
    u64::MAX >> (LANES - count)
}

#[inline(always)]
fn pop_lane(lanes: &mut u64) -> Option<usize> {
    let lowest = (*lanes != 0).then_some(lanes.trailing_zeros() as usize);
    *lanes &= lanes.wrapping_sub(1);
    lowest
}
