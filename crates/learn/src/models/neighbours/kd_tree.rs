//! A k-d tree in single precision. Each leaf is a panel of 64 points.

use numeric::Matrix;
use numeric::panel::{LANES, Panels, larger, smaller, sort_key};

/// How many points are looked at to choose a node's column, or the centre of the coordinates.
const SAMPLE_SIZE: usize = 32;

/// A k-d tree with a bounding box for each node.
pub(super) struct KdTree {
    normaliser: Normaliser,
    /// The root is first, and a branch is followed by its lower child.
    pub nodes: Vec<KdNode>,
    /// For each node, the lowest and highest value of each column.
    boxes: Vec<Interval>,
    /// The points, leaf by leaf. Only the last leaf may be short.
    pub order: Vec<u32>,
    pub leaves: Panels,
}

#[derive(Clone, Copy)]
pub(super) enum KdNode {
    Leaf {
        panel: u32,
    },
    /// Values below the threshold lie in the next node, and the others in the node `upper`.
    Branch {
        column: u32,
        threshold: f32,
        upper: u32,
    },
}

/// The lowest and the highest of some values.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    pub low: f32,
    pub high: f32,
}

impl Interval {
    const EMPTY: Self = Self { low: f32::INFINITY, high: f32::NEG_INFINITY };

    fn include(&mut self, other: Self) {
        *self = Self { low: smaller(self.low, other.low), high: larger(self.high, other.high) };
    }
}

/// A shift of each column and one scale for all. They bring the points within ±1, and change no point's
/// neighbours.
struct Normaliser {
    centre: Vec<f64>,
    scale: f64,
}

impl KdTree {
    /// Builds the tree of the given rows of `x`. A point is an index into `rows`.
    pub fn new(x: &Matrix, rows: &[u32]) -> Self {
        let normaliser = Normaliser::fit(x, rows);
        let values = normaliser.apply(x, rows);
        let mut builder = KdTreeBuilder {
            values: &values,
            columns: x.columns(),
            nodes: Vec::new(),
            boxes: Vec::new(),
            leaves: 0,
        };
        let mut keys: Vec<u64> = (0..rows.len() as u64).collect();
        builder.grow(&mut keys);
        let order: Vec<u32> = keys.into_iter().map(|key| key as u32).collect();
        let leaves = Panels::pack(&values, x.columns(), &order);
        Self { normaliser, nodes: builder.nodes, boxes: builder.boxes, order, leaves }
    }

    pub fn columns(&self) -> usize {
        self.normaliser.centre.len()
    }

    /// Returns the given rows of `x` in the tree's coordinates, one after another.
    pub fn coordinates(&self, x: &Matrix, rows: &[u32]) -> Vec<f32> {
        self.normaliser.apply(x, rows)
    }

    /// The range of each column among a node's points.
    #[inline(always)]
    pub fn bounding_box(&self, node: usize) -> &[Interval] {
        &self.boxes[node * self.columns()..][..self.columns()]
    }

    /// Returns the panel of the leaf that a query falls in.
    pub fn leaf_of(&self, query: &[f32]) -> u32 {
        let mut node = 0;
        loop {
            match self.nodes[node] {
                KdNode::Leaf { panel } => return panel,
                KdNode::Branch { column, threshold, upper } => {
                    node = std::hint::select_unpredictable(
                        query[column as usize] < threshold,
                        node + 1,
                        upper as usize,
                    );
                }
            }
        }
    }
}

impl Normaliser {
    fn fit(x: &Matrix, rows: &[u32]) -> Self {
        let sample = &rows[..rows.len().min(SAMPLE_SIZE)];
        let median = |column: usize| {
            stats::describe::median(
                &mut sample.iter().map(|&row| x.row(row as usize)[column]).collect::<Vec<_>>(),
            )
        };
        let centre: Vec<f64> = (0..x.columns()).map(median).collect();
        let mut extent = vec![f64::MIN_POSITIVE; x.columns()];
        for &row in rows {
            for ((extent, x), centre) in extent.iter_mut().zip(x.row(row as usize)).zip(&centre) {
                *extent = if (x - centre).abs() > *extent { (x - centre).abs() } else { *extent };
            }
        }
        Self { centre, scale: extent.into_iter().fold(0.0, f64::max).recip() }
    }

    fn apply(&self, x: &Matrix, rows: &[u32]) -> Vec<f32> {
        let mut values = Vec::with_capacity(rows.len() * x.columns());
        for &row in rows {
            values.extend(
                x.row(row as usize)
                    .iter()
                    .zip(&self.centre)
                    .map(|(x, centre)| ((x - centre) * self.scale) as f32),
            );
        }
        values
    }
}

struct KdTreeBuilder<'a> {
    values: &'a [f32],
    columns: usize,
    nodes: Vec<KdNode>,
    boxes: Vec<Interval>,
    leaves: u32,
}

impl<'a> KdTreeBuilder<'a> {
    /// Adds the subtree of some points, and sorts them into its leaves. Each point is the low half of a key.
    fn grow(&mut self, keys: &mut [u64]) {
        let node = self.nodes.len();
        self.nodes.push(KdNode::Leaf { panel: self.leaves });
        self.boxes.resize((node + 1) * self.columns, Interval::EMPTY);
        if keys.len() <= LANES {
            self.leaves += 1;
            for &key in keys.iter() {
                let point = self.point(key);
                for (range, &x) in self.boxes[node * self.columns..].iter_mut().zip(point) {
                    range.include(Interval { low: x, high: x });
                }
            }
            return;
        }
        let (column, mean) = self.widest_column(keys);
        let mut below = 0;
        for key in keys.iter_mut() {
            let value = self.point(*key)[column];
            below += usize::from(value < mean);
            *key = sort_key(value, *key as u32);
        }
        // Splitting near the mean separates the values of a discrete or skewed column, where the median would
        // fall within the commonest. The clamp keeps the leaves full and the tree shallow.
        let panels = keys.len().div_ceil(LANES);
        let min_panels = panels.div_ceil(8);
        let lower = ((below + LANES / 2) / LANES).clamp(min_panels, panels - min_panels) * LANES;
        keys.select_nth_unstable(lower);
        self.grow(&mut keys[..lower]);
        let upper = self.nodes.len();
        self.grow(&mut keys[lower..]);
        let range = |child: usize| self.boxes[child * self.columns + column];
        let threshold = range(node + 1).high.midpoint(range(upper).low);
        self.nodes[node] = KdNode::Branch { column: column as u32, threshold, upper: upper as u32 };
        for child in [node + 1, upper] {
            for column in 0..self.columns {
                let range = self.boxes[child * self.columns + column];
                self.boxes[node * self.columns + column].include(range);
            }
        }
    }

    /// Returns the column with the largest variance in a sample of the points, and its mean.
    fn widest_column(&self, keys: &[u64]) -> (usize, f32) {
        let sample =
            || keys.iter().step_by(keys.len() / SAMPLE_SIZE).take(SAMPLE_SIZE).map(|&key| self.point(key));
        let (mut means, mut squares) = (vec![0.0; self.columns], vec![0.0; self.columns]);
        for point in sample() {
            means.iter_mut().zip(point).for_each(|(mean, x)| *mean += x / SAMPLE_SIZE as f32);
        }
        for point in sample() {
            squares
                .iter_mut()
                .zip(point)
                .zip(&means)
                .for_each(|((sum, x), mean)| *sum += (x - mean) * (x - mean));
        }
        let widest = (1..self.columns)
            .fold(0, |best, column| if squares[column] > squares[best] { column } else { best });
        (widest, means[widest])
    }

    fn point(&self, key: u64) -> &'a [f32] {
        &self.values[key as u32 as usize * self.columns..][..self.columns]
    }
}
