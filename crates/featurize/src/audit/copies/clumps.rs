//! Small clumps of rows that are nearly equal: jittered copies, samples from one place, or visits with no subject.
//!
//! Single linkage joins the rows in order of distance. A clump is a small set that is joined at a short distance h₁
//! and meets other rows only at a longer one, h₂. Among independent rows of intrinsic dimension m, the number within
//! a distance grows as its m-th power, so m·ln(h₂/h₁) is about 1 at most. Its mean over the rows is the *isolation*.
//! Labels play no part in making the clumps. They only say, through the probe, whether the clumps matter.

use frame::Column;
use rayon::prelude::*;
use stats::describe::median;

use super::points::{Edge, Points, Scaling};
use crate::audit::likeness::evenly_spaced;
use crate::audit::probe::{Fall, Probe};
use crate::audit::seed;
use crate::audit::subjects::group::{DisjointSets, Group};
use crate::audit::thresholds::{
    CLEAR_ISOLATION, LARGE_FALL, MAX_GAP_RATIO, MAX_GROUP_SHARE, MIN_CLUMPS_PER_CLASS, MIN_FALL,
    MIN_ORIGINALS, NEARLY_UNIQUE, SOME_ISOLATION,
};
use crate::levels::{Levels, share};

/// Up to this many rows get an exact spanning tree. A longer table is first judged on a sample of this size.
const EXACT_ROWS: usize = 2000;
/// That sample is the rows around this many centres, so that near rows stay in it together.
const CENTRES: usize = 4;
/// A longer table's tree is pieced together from the leaves of this many random projection trees…
const PROJECTION_TREES: usize = 4;
/// …with leaves of this size.
const LEAF_ROWS: usize = 512;
/// The dimension is read from these neighbours, which lie beyond most clumps…
const DIMENSION_NEIGHBOURS: std::ops::Range<usize> = 8..24;
/// …of this many rows.
const DIMENSION_ROWS: usize = 200;
/// How often the clumps may be widened.
const MAX_WIDENINGS: usize = 3;

/// Finds each row's clump, if the table has clumps that flatter the score.
///
/// Distances are taken in `columns`. `distinct` lists one of each set of equal rows; any other row is left alone.
pub fn find(columns: &[&Column], distinct: &[u32], probe: Probe) -> Option<Vec<u32>> {
    if distinct.len() < 2 * MIN_ORIGINALS {
        return None;
    }
    let points = Points::new(columns, distinct, Scaling::Standardised);
    let all: Vec<u32> = (0..distinct.len() as u32).collect();
    let sample = if all.len() > EXACT_ROWS { around_centres(&points, &all) } else { all };
    let sample_points = points.take(&sample);
    let sample_rows: Vec<u32> = sample.iter().map(|&point| distinct[point as usize]).collect();

    let mut clumps = Clumps::of(&sample_points, &sample_rows);
    let isolation = clumps.mean_gap * dimension(&sample_points).min(columns.len() as f64);
    if isolation < SOME_ISOLATION {
        return None;
    }
    let fall = clumps.fall(probe);
    // Where the score is high anyway, a small fall can still double the errors.
    let doubles_errors = fall.is_significant() && 1.0 - fall.after >= 2.0 * (1.0 - fall.before);
    // Values so coarse that many rows are equal make gaps of their own.
    let is_fine = share(distinct.len(), probe.labels.codes.len()) >= NEARLY_UNIQUE;
    let is_enough = match is_fine && isolation >= CLEAR_ISOLATION {
        true => fall.matters() || doubles_errors,
        false => doubles_errors && fall.size() >= LARGE_FALL,
    };
    if !is_enough {
        return None;
    }
    if sample.len() < distinct.len() {
        clumps = Clumps::of(&points, distinct);
    }
    let count = Levels::of_codes(clumps.sets.codes()).count();
    (count >= MIN_CLUMPS_PER_CLASS * probe.labels.classes.len())
        .then(|| clumps.widened(probe).codes(probe.labels.codes.len()))
}

fn around_centres(points: &Points, all: &[u32]) -> Vec<u32> {
    let around =
        |&centre: &u32| points.nearest(centre, EXACT_ROWS / CENTRES).into_iter().map(|edge| edge.ends[1]);
    let mut sample: Vec<u32> = evenly_spaced(all, CENTRES).flat_map(around).collect();
    sample.sort_unstable();
    sample.dedup();
    sample
}

/// Estimates the intrinsic dimension m. If dₖ is the distance to the k-th neighbour, k·ln(dₖ₊₁/dₖ) is exponential
/// with mean 1/m (Levina and Bickel 2004). The median keeps the gaps around clumps out of it.
fn dimension(points: &Points) -> f64 {
    let all: Vec<u32> = (0..points.count() as u32).collect();
    let mut spacings = Vec::new();
    for &point in evenly_spaced(&all, DIMENSION_ROWS) {
        let nearest = points.nearest(point, DIMENSION_NEIGHBOURS.end);
        let spacing = |k: usize| k as f64 * f64::from(nearest[k].length / nearest[k - 1].length).ln();
        spacings.extend(
            DIMENSION_NEIGHBOURS.filter(|&k| k < nearest.len()).map(spacing).filter(|x| x.is_finite()),
        );
    }
    if spacings.is_empty() { 0.0 } else { std::f64::consts::LN_2 / median(&mut spacings) }
}

/// A division of some rows into clumps.
#[derive(Clone)]
struct Clumps<'a> {
    /// The row of each point.
    rows: &'a [u32],
    /// Links that span the points, the shortest first.
    edges: Vec<Edge>,
    sets: DisjointSets,
    /// The mean over the points of ln(h₂/h₁), leaving out one point of each clump.
    mean_gap: f64,
}

/// A set of points that single linkage has joined.
struct Node {
    /// The link that completed it. A single point has none.
    edge: Option<Edge>,
    size: usize,
    parent: Option<usize>,
}

impl<'a> Clumps<'a> {
    /// Chooses the disjoint sets with the greatest total of (size − 1)·ln(h₂/h₁), as HDBSCAN chooses by stability.
    fn of(points: &Points, rows: &'a [u32]) -> Self {
        let edges = spanning_edges(points);
        let nodes = single_linkage(points.count(), &edges);
        let max_size = MAX_GROUP_SHARE * points.count() as f64;
        let length = |node: &Node| node.edge.map(|edge| f64::from(edge.length));
        let stability = |node: &Node| {
            let ratio = length(&nodes[node.parent?])? / length(node)?;
            (node.size as f64 <= max_size).then(|| (node.size - 1) as f64 * ratio.min(MAX_GAP_RATIO).ln())
        };
        // Children come before their parents.
        let (mut best_below, mut is_chosen, mut total) =
            (vec![0.0; nodes.len()], vec![false; nodes.len()], 0.0);
        for (index, node) in nodes.iter().enumerate() {
            let own = stability(node).filter(|&own| own > best_below[index]);
            is_chosen[index] = own.is_some();
            let best = own.unwrap_or(best_below[index]);
            *node.parent.map_or(&mut total, |parent| &mut best_below[parent]) += best;
        }
        let mut sets = DisjointSets::new(points.count());
        for (index, node) in nodes.iter().enumerate().rev() {
            is_chosen[index] |= node.parent.is_some_and(|parent| is_chosen[parent]);
            if let Some(Edge { ends: [a, b], .. }) = node.edge.filter(|_| is_chosen[index]) {
                sets.join(a, b);
            }
        }
        Self { rows, edges, sets, mean_gap: total / points.count() as f64 }
    }

    /// Gives each of the table's rows the number of one row in its clump.
    fn codes(&mut self, table_rows: usize) -> Vec<u32> {
        let mut codes: Vec<u32> = (0..table_rows as u32).collect();
        self.rows
            .iter()
            .zip(self.sets.codes())
            .for_each(|(&row, root)| codes[row as usize] = self.rows[root as usize]);
        codes
    }

    fn fall(&mut self, probe: Probe) -> Fall {
        let earlier = probe.groups.map(|groups| Group::made("", groups.to_vec()));
        let joined = Group::joined("", &self.codes(probe.labels.codes.len()), earlier.as_ref());
        if joined.is_divisible(earlier.as_ref()) {
            probe.new_groups(self.rows, &joined.codes)
        } else {
            Fall::default()
        }
    }

    /// Joins each clump to its nearest, for as long as the score goes on falling. Loose clumps come out in pieces.
    fn widened(mut self, probe: Probe) -> Self {
        let mut score = self.fall(probe).after;
        for _ in 0..MAX_WIDENINGS {
            let mut wider = self.joined_to_nearest();
            let fall = wider.fall(probe);
            if !fall.is_significant() || score - fall.after < MIN_FALL {
                break;
            }
            (self, score) = (wider, fall.after);
        }
        self
    }

    /// One round of Borůvka's algorithm, which leaves out the links that would make a clump too large.
    fn joined_to_nearest(&self) -> Self {
        let mut wider = self.clone();
        let roots = wider.sets.codes();
        let mut has_link = vec![false; roots.len()];
        for &Edge { ends: [a, b], .. } in &self.edges {
            let (root_a, root_b) = (roots[a as usize] as usize, roots[b as usize] as usize);
            let is_first_link = root_a != root_b && !(has_link[root_a] && has_link[root_b]);
            if is_first_link
                && (wider.sets.size(a) + wider.sets.size(b)) as f64 <= MAX_GROUP_SHARE * roots.len() as f64
            {
                wider.sets.join(a, b);
                (has_link[root_a], has_link[root_b]) = (true, true);
            }
        }
        wider
    }
}

/// Lists links among which is the minimum spanning tree, or for many points nearly so. The shortest come first.
fn spanning_edges(points: &Points) -> Vec<Edge> {
    let tree_of = |leaf: Vec<u32>| {
        let edges = points.take(&leaf).spanning_tree().into_iter();
        edges.map(|edge| Edge { ends: edge.ends.map(|end| leaf[end as usize]), ..edge }).collect::<Vec<_>>()
    };
    let mut edges = if points.count() <= EXACT_ROWS {
        points.spanning_tree()
    } else {
        let leaves =
            (0..PROJECTION_TREES).flat_map(|tree| points.leaves(LEAF_ROWS, seed("clumps").nth(tree)));
        leaves.collect::<Vec<_>>().into_par_iter().flat_map(tree_of).collect()
    };
    edges.par_sort_by(|a, b| a.length.total_cmp(&b.length));
    edges
}

/// Builds the dendrogram by Kruskal's algorithm. The first nodes are the points.
fn single_linkage(points: usize, edges: &[Edge]) -> Vec<Node> {
    let mut nodes: Vec<Node> = (0..points).map(|_| Node { edge: None, size: 1, parent: None }).collect();
    let (mut sets, mut node_of_root) = (DisjointSets::new(points), Vec::from_iter(0..points));
    for &edge in edges {
        let children = edge.ends.map(|end| node_of_root[sets.root(end) as usize]);
        if children[0] != children[1] {
            let (root, parent) = (sets.join(edge.ends[0], edge.ends[1]), nodes.len());
            node_of_root[root as usize] = parent;
            children.iter().for_each(|&child| nodes[child].parent = Some(parent));
            nodes.push(Node { edge: Some(edge), size: sets.size(root), parent: None });
        }
    }
    nodes
}
