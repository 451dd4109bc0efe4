//! Merging the positions that cannot hold the best Gini split of a node with many classes.
//!
//! A tally costs positions × classes. But with r_k and t_k the weights of class k on the right and in the
//! node, and R, L and W the weights of the right, the left and the node, the gain is Σ r_k² / R + Σ
//! (t_k − r_k)² / L − Σ t_k² / W. An example that moves right changes one term of each sum. That form rounds
//! too badly to choose the split, so it only rules splits out.

use super::criterion::{BOUND_TOLERANCE, NEVER_ZERO};
use super::examples::WeightedLabels;
use super::tally::PresentClasses;

/// The buffers of a sweep over the examples, from the highest position down.
#[derive(Default)]
pub(super) struct Sweep {
    /// For each position: while sorting, where its examples go in `sorted`; in the end, its merged position.
    by_position: Vec<u32>,
    /// The examples, lowest position first.
    sorted: Vec<SortedExample>,
    /// Each r_k.
    right: Vec<f64>,
    /// R for a split below each position. This and the next two are 0 at a position without examples.
    right_weights: Vec<f64>,
    /// Σ r_k².
    squares: Vec<f64>,
    /// Σ r_k t_k.
    products: Vec<f64>,
    /// The most that each of those splits can gain.
    bounds: Vec<f64>,
}

#[derive(Clone, Copy, Default)]
struct SortedExample {
    position: u32,
    class: u32,
    weight: f64,
}

impl Sweep {
    /// Renumbers the `count` positions so that a new one starts only at a split that may be the best and may
    /// gain more than `gain_to_beat`. Returns their new number. `beyond` has each class's weight above all
    /// the positions.
    #[inline(always)]
    pub fn merge(
        &mut self,
        count: usize,
        positions: &mut [u32],
        examples: WeightedLabels,
        node: &PresentClasses,
        beyond: &[f64],
        gain_to_beat: f64,
    ) -> usize {
        self.sort(count, positions, examples);
        self.accumulate(count, node, beyond);
        let min_gain = self.bound(count, node).max(gain_to_beat) - BOUND_TOLERANCE * node.weight;
        let (merged, mut splits_kept) = (&mut self.by_position[..], 0);
        for (merged, &bound) in merged.iter_mut().zip(&self.bounds) {
            splits_kept += u32::from(bound >= min_gain);
            *merged = splits_kept;
        }
        positions.iter_mut().for_each(|position| *position = merged[*position as usize]);
        splits_kept as usize + 1
    }

    /// Sorts the examples by position, with a counting sort.
    #[inline(always)]
    fn sort(&mut self, count: usize, positions: &[u32], examples: WeightedLabels) {
        self.by_position.clear();
        self.by_position.resize(count, 0);
        self.sorted.resize(positions.len(), SortedExample::default());
        let (ends, sorted) = (&mut self.by_position[..], &mut self.sorted[..]);
        positions.iter().for_each(|&position| ends[position as usize] += 1);
        let mut total = 0;
        for end in ends.iter_mut() {
            total += *end;
            *end = total;
        }
        for ((&position, &class), &weight) in positions.iter().zip(examples.classes).zip(examples.weights) {
            ends[position as usize] -= 1;
            sorted[ends[position as usize] as usize] = SortedExample { position, class, weight };
        }
    }

    /// Moves the examples to the right side, from the top down. The last one of each position leaves the sums
    /// there.
    #[inline(always)]
    fn accumulate(&mut self, count: usize, node: &PresentClasses, beyond: &[f64]) {
        let [weights, squares, products] = [&mut self.right_weights, &mut self.squares, &mut self.products]
            .map(|sums| {
                sums.clear();
                sums.resize(count, 0.0);
                &mut sums[..count]
            });
        self.right.clear();
        self.right.extend_from_slice(beyond);
        let (right, totals) = (&mut self.right[..], &node.totals[..beyond.len()]);
        let (mut weight, mut square, mut product) = (0.0, 0.0, 0.0);
        for (right, total) in right.iter().zip(totals) {
            weight += right;
            square += right * right;
            product += right * total;
        }
        for &SortedExample { position, class, weight: added } in self.sorted.iter().rev() {
            let (position, class) = (position as usize, class as usize);
            weight += added;
            square += added * (2.0 * right[class] + added);
            product += added * totals[class];
            right[class] += added;
            weights[position] = weight;
            squares[position] = square;
            products[position] = product;
        }
    }

    /// Works out the bounds, and returns a gain that some split is sure to reach, or 0.
    #[inline(always)]
    fn bound(&mut self, count: usize, node: &PresentClasses) -> f64 {
        let node_squares: f64 = node.totals.iter().map(|total| total * total).sum();
        let node_purity = node_squares / node.weight;
        // No sum exceeds W², so each of their terms adds less than 8εW² of rounding to Σ (t_k − r_k)².
        let terms = (self.sorted.len() + node.totals.len()) as f64;
        let rounding = 8.0 * f64::EPSILON * terms * node.weight * node.weight;

        let mut reached = 0;
        self.bounds.resize(count, 0.0);
        let sums = self.right_weights.iter().zip(&self.squares).zip(&self.products);
        for (bound, ((right, square), product)) in self.bounds.iter_mut().zip(sums) {
            let inverse_left = 1.0 / (node.weight - right + NEVER_ZERO);
            let left_squares = node_squares - 2.0 * product + square;
            let gain = square / (right + NEVER_ZERO) + left_squares * inverse_left - node_purity;
            *bound = gain + rounding * inverse_left;
            // Positive floats are in the order of their bits, and negative ones are below 0.
            reached = reached.max((gain - rounding * inverse_left).to_bits() as i64);
        }
        f64::from_bits(reached as u64)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::super::criterion::Criterion;
    use super::super::tally::ClassTally;
    use super::*;
    use crate::Seed;

    #[test]
    fn merging_positions_keeps_the_best_split_however_uneven_the_weights() {
        let (mut before, mut after) = (0, 0);
        for case in 0..3000 {
            let mut rng = Seed::new(case).rng();
            let (size, k) = (rng.random_range(2..120), 4 * rng.random_range(1..10));
            // Boosting makes weights that differ by many powers of two.
            let powers = [1, 10, 44][case as usize % 3];
            let mut weight =
                || (libm::exp2(44.0 - rng.random_range(0.0..1.0) * f64::from(powers - 1))).floor();
            let weights: Vec<f64> = (0..size).map(|_| weight()).collect();
            let beyond: Vec<f64> = (0..k).map(|_| if case % 2 == 0 { 0.0 } else { weight() }).collect();
            let classes: Vec<u32> = (0..size).map(|_| rng.random_range(0..k as u32)).collect();
            let mut positions: Vec<u32> = (0..size).map(|_| rng.random_range(0..size as u32)).collect();
            let count = *positions.iter().max().unwrap() as usize + 1;

            let mut totals = beyond.clone();
            classes.iter().zip(&weights).for_each(|(&class, weight)| totals[class as usize] += weight);
            let node = PresentClasses { classes: (0..k).collect(), weight: totals.iter().sum(), totals };
            let examples = WeightedLabels { classes: &classes, weights: &weights };
            let gain_to_beat = if case % 5 == 0 { 0.02 * node.weight } else { -1.0 };
            // Which examples the best split sends right, and its gain.
            let best = |count: usize, positions: &[u32]| {
                let mut tally = ClassTally::default();
                tally.fill(count, k, &mut positions.to_vec(), examples);
                let split = tally.best_split(Criterion::Gini, &node, &mut beyond.clone(), gain_to_beat)?;
                Some((
                    Vec::from_iter(positions.iter().map(|&position| position >= split.position)),
                    split.gain,
                ))
            };

            let expected = best(count, &positions);
            let merged =
                Sweep::default().merge(count, &mut positions, examples, &node, &beyond, gain_to_beat);
            assert_eq!(best(merged, &positions), expected, "case {case}");
            before += count;
            after += merged;
        }
        assert!(5 * after < before, "{after} of {before} positions are left");
    }
}
