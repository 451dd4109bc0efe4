//! A k-d tree in single precision, whose leaves are panels.

use numeric::Matrix;
use numeric::panel::{LANES, Panels, larger, smaller, sort_key};

/// How many of a node's points are looked at to choose its column.
const SAMPLE: usize = 32;

pub(super) struct KdTree {
    frame: Normaliser,
    /// The root is first, and a branch is followed by its lower child.
    pub nodes: Vec<KdNode>,
    /// For each node, the lowest and highest value of each column.
    boxes: Vec<[f32; 2]>,
    /// The points, leaf by leaf. Only the last leaf may be short.
    pub order: Vec<u32>,
    pub leaves: Panels,
}

#[derive(Clone, Copy)]
pub(super) enum KdNode {
    Leaf { panel: u32 },
    Branch { column: u32, cut: f32, upper: u32 },
}

/// A shift and one scale for all columns, which bring the points within ±1 and keep their neighbours.
struct Normaliser {
    centre: Vec<f64>,
    scale: f64,
}

impl KdTree {
    /// The tree of the given rows; a point is an index into `rows`.
    pub fn new(x: &Matrix, rows: &[u32]) -> Self {
        let frame = Normaliser::fit(x, rows);
        let values = frame.apply(x, rows);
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
        Self { frame, nodes: builder.nodes, boxes: builder.boxes, order, leaves }
    }

    pub fn columns(&self) -> usize {
        self.frame.centre.len()
    }

    /// The given rows as the tree sees them, one after another.
    pub fn narrow(&self, x: &Matrix, rows: &[u32]) -> Vec<f32> {
        self.frame.apply(x, rows)
    }

    #[inline(always)]
    pub fn bounding_box(&self, node: usize) -> &[[f32; 2]] {
        &self.boxes[node * self.columns()..][..self.columns()]
    }

    /// The panel of the leaf that a query falls in.
    pub fn home(&self, query: &[f32]) -> u32 {
        let mut node = 0;
        loop {
            match self.nodes[node] {
                KdNode::Leaf { panel } => return panel,
                KdNode::Branch { column, cut, upper } => {
                    node = std::hint::select_unpredictable(
                        query[column as usize] < cut,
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
        let sample = &rows[..rows.len().min(SAMPLE)];
        let median = |column: usize| {
            let mut values: Vec<f64> = sample.iter().map(|&row| x.row(row as usize)[column]).collect();
            *values.select_nth_unstable_by(sample.len() / 2, f64::total_cmp).1
        };
        let centre: Vec<f64> = (0..x.columns()).map(median).collect();
        let mut reach = vec![f64::MIN_POSITIVE; x.columns()];
        for &row in rows {
            for ((reach, x), centre) in reach.iter_mut().zip(x.row(row as usize)).zip(&centre) {
                *reach = if (x - centre).abs() > *reach { (x - centre).abs() } else { *reach };
            }
        }
        Self { centre, scale: reach.into_iter().fold(0.0, f64::max).recip() }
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
    boxes: Vec<[f32; 2]>,
    leaves: u32,
}

impl<'a> KdTreeBuilder<'a> {
    /// Adds the node for some points, each in the low half of a key, and sorts them into its leaves.
    fn grow(&mut self, keys: &mut [u64]) {
        let node = self.nodes.len();
        self.nodes.push(KdNode::Leaf { panel: self.leaves });
        self.boxes.resize((node + 1) * self.columns, [f32::INFINITY, f32::NEG_INFINITY]);
        if keys.len() <= LANES {
            self.leaves += 1;
            for &key in keys.iter() {
                let point = self.point(key);
                self.boxes[node * self.columns..]
                    .iter_mut()
                    .zip(point)
                    .for_each(|(range, &x)| widen(range, [x, x]));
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
        // Cutting near the mean parts the values of a discrete or skewed column, where the median
        // would cut through the commonest. The limits keep the leaves full and the tree shallow.
        let panels = keys.len().div_ceil(LANES);
        let fewest = panels.div_ceil(8);
        let lower = ((below + LANES / 2) / LANES).clamp(fewest, panels - fewest) * LANES;
        keys.select_nth_unstable(lower);
        self.grow(&mut keys[..lower]);
        let upper = self.nodes.len();
        self.grow(&mut keys[lower..]);
        let range = |child: usize| self.boxes[child * self.columns + column];
        let cut = range(node + 1)[1].midpoint(range(upper)[0]);
        self.nodes[node] = KdNode::Branch { column: column as u32, cut, upper: upper as u32 };
        for child in [node + 1, upper] {
            for column in 0..self.columns {
                let range = self.boxes[child * self.columns + column];
                widen(&mut self.boxes[node * self.columns + column], range);
            }
        }
    }

    /// The column with the largest variance, and its mean.
    fn widest_column(&self, keys: &[u64]) -> (usize, f32) {
        let sample = || keys.iter().step_by(keys.len() / SAMPLE).take(SAMPLE).map(|&key| self.point(key));
        let (mut means, mut squares) = (vec![0.0; self.columns], vec![0.0; self.columns]);
        for point in sample() {
            means.iter_mut().zip(point).for_each(|(mean, x)| *mean += x / SAMPLE as f32);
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

fn widen(range: &mut [f32; 2], [low, high]: [f32; 2]) {
    *range = [smaller(range[0], low), larger(range[1], high)];
}
