//! Rows as points, and the searches for near rows that the detectors of copies share.

use frame::{Column, MISSING, Values};
use numeric::simd;
use rand::RngExt;
use rayon::prelude::*;
use seed::Seed;
use stats::describe::{mean, standard_deviation};

use crate::audit::likeness::evenly_spaced;
use crate::audit::seed;

/// A wider table is folded into this many coordinates with random signs, which keeps distances within about 15%.
const MAX_COORDINATES: usize = 64;
/// A category's levels share this many indicators.
const MAX_INDICATORS: usize = 16;
/// A column's mean and spread are taken from this many rows.
const SCALE_ROWS: usize = 4000;

/// How columns of numbers are scaled.
#[derive(Clone, Copy, PartialEq)]
pub enum Scaling {
    /// Each has a standard deviation of 1.
    Standardised,
    /// They keep their relative sizes.
    Raw,
}

/// Points, stored coordinate by coordinate.
pub struct Points {
    coordinates: Vec<Vec<f32>>,
}

/// A link between two points.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub length: f32,
    pub ends: [u32; 2],
}

/// The centre and the spread of a column of numbers.
#[derive(Clone, Copy)]
pub struct Standardiser {
    centre: f64,
    pub spread: f64,
}

impl Standardiser {
    /// Measures a sample of the given rows.
    pub fn of(numbers: &[f64], rows: &[u32]) -> Self {
        let sample: Vec<f64> = evenly_spaced(rows, SCALE_ROWS)
            .map(|&row| numbers[row as usize])
            .filter(|x| x.is_finite())
            .collect();
        let spread = if sample.len() > 1 { standard_deviation(&sample) } else { 0.0 };
        Self { centre: mean(&sample), spread }
    }
}

impl Points {
    /// Makes a point of each of the given rows. A category becomes indicators, and a missing number its column's mean.
    pub fn new(columns: &[&Column], rows: &[u32], scaling: Scaling) -> Self {
        let scales: Vec<_> =
            columns.par_iter().map(|column| Some(Standardiser::of(column.values.numbers()?, rows))).collect();
        let widest = scales.iter().flatten().map(|scale| scale.spread).fold(0.0, f64::max);
        let width = |column: &Column| match &column.values {
            Values::Text { levels, .. } => levels.len().clamp(1, MAX_INDICATORS),
            _ => 1,
        };
        let count = columns.iter().map(|column| width(column)).sum::<usize>().clamp(1, MAX_COORDINATES);
        let mut coordinates = vec![vec![0.0; rows.len()]; count];
        let (mut next, mut rng) = (0, seed("points").rng());
        for (column, scale) in columns.iter().zip(scales) {
            let sign = if rng.random() { 1.0 } else { -1.0 };
            match (&column.values, scale) {
                (Values::Number(numbers) | Values::Date(numbers), Some(Standardiser { centre, spread })) => {
                    let factor = f64::from(sign) / if scaling == Scaling::Raw { widest } else { spread };
                    for (coordinate, &row) in coordinates[next % count].iter_mut().zip(rows) {
                        let scaled = ((numbers[row as usize] - centre) * factor) as f32;
                        *coordinate += if (scaled * scaled).is_finite() { scaled } else { 0.0 };
                    }
                }
                (Values::Text { codes, .. }, _) => {
                    let cells = rows.iter().map(|&row| codes[row as usize]).enumerate();
                    for (point, code) in cells.filter(|&(_, code)| code != MISSING) {
                        coordinates[(next + code as usize % width(column)) % count][point] += sign;
                    }
                }
                _ => unreachable!("numbers have a scale"),
            }
            next += width(column);
        }
        Self { coordinates }
    }

    /// The number of points.
    pub fn count(&self) -> usize {
        self.coordinates[0].len()
    }

    /// Copies some of the points.
    pub fn take(&self, points: &[u32]) -> Self {
        let take = |values: &Vec<f32>| points.iter().map(|&point| values[point as usize]).collect();
        Self { coordinates: self.coordinates.iter().map(take).collect() }
    }

    /// Writes the squared distance from one point to each point into `squares`.
    fn squared_distances(&self, from: u32, squares: &mut Vec<f32>) {
        // A block of sums stays in the cache while each coordinate adds to it.
        const BLOCK: usize = 2048;
        squares.clear();
        squares.resize(self.count(), 0.0);
        simd::dispatch(
            #[inline(always)]
            || {
                for (block, squares) in squares.chunks_mut(BLOCK).enumerate() {
                    for values in &self.coordinates {
                        let origin = values[from as usize];
                        for (square, value) in squares.iter_mut().zip(&values[block * BLOCK..]) {
                            *square += (value - origin) * (value - origin);
                        }
                    }
                }
            },
        );
    }

    /// Links a point to the `count` others that are nearest to it, the nearest first. A tie goes to the earlier.
    pub fn nearest(&self, from: u32, count: usize) -> Vec<Edge> {
        let mut squares = Vec::new();
        self.squared_distances(from, &mut squares);
        let mut kept: Vec<(f32, u32)> = Vec::with_capacity(count + 1);
        let mut limit = f32::INFINITY;
        for (&square, other) in squares.iter().zip(0..) {
            if square < limit && other != from {
                kept.insert(kept.partition_point(|near| near.0 <= square), (square, other));
                kept.truncate(count);
                limit = kept.get(count - 1).map_or(limit, |farthest| farthest.0);
            }
        }
        kept.into_iter().map(|(square, other)| Edge { length: square.sqrt(), ends: [from, other] }).collect()
    }

    /// Finds the minimum spanning tree, by Prim's algorithm.
    pub fn spanning_tree(&self) -> Vec<Edge> {
        let mut outside: Vec<u32> = (1..self.count() as u32).collect();
        // For each point outside the tree, the squared distance to the tree and the nearest point in it.
        let mut links = vec![(f32::INFINITY, 0); outside.len()];
        let (mut newest, mut squares, mut tree) = (0, Vec::new(), Vec::new());
        while !outside.is_empty() {
            self.squared_distances(newest, &mut squares);
            let (mut closest, mut least) = (0, f32::INFINITY);
            for (index, (link, &point)) in links.iter_mut().zip(&outside).enumerate() {
                if squares[point as usize] < link.0 {
                    *link = (squares[point as usize], newest);
                }
                if link.0 < least {
                    (closest, least) = (index, link.0);
                }
            }
            newest = outside.swap_remove(closest);
            tree.push(Edge { length: least.sqrt(), ends: [links.swap_remove(closest).1, newest] });
        }
        tree
    }

    /// Divides the points into the leaves of a random projection tree, of at most `size` points each. Near points
    /// mostly share a leaf, and another seed parts other pairs.
    pub fn leaves(&self, size: usize, seed: Seed) -> Vec<Vec<u32>> {
        self.divide((0..self.count() as u32).collect(), size, seed)
    }

    fn divide(&self, points: Vec<u32>, size: usize, seed: Seed) -> Vec<Vec<u32>> {
        if points.len() <= size {
            return vec![points];
        }
        let mut rng = seed.rng();
        let mut projected: Vec<(f32, u32)> = points.into_iter().map(|point| (0.0, point)).collect();
        for values in &self.coordinates {
            let weight = rng.random_range(-1.0..1.0_f32);
            projected.iter_mut().for_each(|(sum, point)| *sum += weight * values[*point as usize]);
        }
        let mut order = projected.clone();
        let (_, &mut median, _) =
            order.select_nth_unstable_by(projected.len() / 2, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        // Each side stays in ascending order, which reads the coordinates fastest.
        let side = |is_low: bool| {
            let is_below = |point: &&(f32, u32)| {
                point.0.total_cmp(&median.0).then(point.1.cmp(&median.1)).is_lt() == is_low
            };
            self.divide(
                projected.iter().filter(is_below).map(|point| point.1).collect(),
                size,
                seed.nth(is_low.into()),
            )
        };
        let (low, high) = rayon::join(|| side(true), || side(false));
        [low, high].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scattered(count: usize) -> Points {
        let mut rng = Seed::new(1).rng();
        Points { coordinates: (0..3).map(|_| (0..count).map(|_| rng.random()).collect()).collect() }
    }

    #[test]
    fn the_spanning_tree_links_every_point_to_its_nearest() {
        let points = scattered(200);
        let tree = points.spanning_tree();
        assert_eq!(tree.len(), 199);
        for point in 0..200 {
            let own = tree.iter().filter(|edge| edge.ends.contains(&point));
            let shortest = own.map(|edge| edge.length).fold(f32::INFINITY, f32::min);
            assert_eq!(shortest, points.nearest(point, 5)[0].length);
        }
    }

    #[test]
    fn the_leaves_hold_every_point_once() {
        let leaves = scattered(1000).leaves(100, Seed::new(2));
        assert!(leaves.iter().all(|leaf| (50..=100).contains(&leaf.len())));
        let mut all = leaves.concat();
        all.sort_unstable();
        assert!(all.into_iter().eq(0..1000));
    }
}
