//! A tally of weights by position and class, and the gain of a split below each position.

use std::array::from_fn;

use super::criterion::{Criterion, NEVER_ZERO, just_below, two_class_gain};
use super::examples::WeightedLabels;

/// The gain of a split that leaves a side empty. It is below any gain to beat.
const NO_SPLIT: f64 = -2.0;

/// The classes that a node holds. Deep nodes hold few, so only these are tallied.
#[derive(Default)]
pub(super) struct PresentClasses {
    pub classes: Vec<usize>,
    /// The weight of each. Beyond two, zeros pad them to a multiple of four.
    pub totals: Vec<f64>,
    pub weight: f64,
}

/// A split of a tally: this position and those above it go right.
#[derive(Clone, Copy)]
pub(super) struct PositionSplit {
    pub position: u32,
    pub gain: f64,
}

/// The weight of each class at each position, with the buffers for working out gains.
#[derive(Default)]
pub(super) struct ClassTally {
    /// For each position, the weight of each present class.
    cells: Vec<f64>,
    /// The gain of sending each position, and those above it, to the right.
    gains: Vec<f64>,
    /// For each position, the numerator of its gain in four parts.
    squares: Vec<[f64; 4]>,
}

impl ClassTally {
    /// Tallies the examples over `count` positions and so many classes, and returns the cells. Each of
    /// `positions` is replaced by its example's cell, position · `classes` + class.
    #[inline(always)]
    pub fn fill(
        &mut self,
        count: usize,
        classes: usize,
        positions: &mut [u32],
        examples: WeightedLabels,
    ) -> &mut [f64] {
        positions
            .iter_mut()
            .zip(examples.classes)
            .for_each(|(position, class)| *position = *position * classes as u32 + class);
        self.cells.clear();
        self.cells.resize(count * classes, 0.0);
        let tally = &mut self.cells[..];
        // Reading four addresses before writing to any lets the additions overlap.
        let (fours, rest) = positions.as_chunks::<4>();
        let (weights, last) = examples.weights.as_chunks::<4>();
        for (&cells, &weights) in fours.iter().zip(weights) {
            (0..4).for_each(|i| tally[cells[i] as usize] += weights[i]);
        }
        rest.iter().zip(last).for_each(|(&cell, weight)| tally[cell as usize] += weight);
        tally
    }

    /// Returns the split with the best gain, and of equals the lowest, if it beats `gain_to_beat`.
    ///
    /// `right` has each class's weight above all the positions. The tally's own weights are added to it.
    #[inline(always)]
    pub fn best_split(
        &mut self,
        criterion: Criterion,
        node: &PresentClasses,
        right: &mut [f64],
        gain_to_beat: f64,
    ) -> Option<PositionSplit> {
        self.gains.resize(self.cells.len() / right.len(), 0.0);
        match (criterion, right.len()) {
            (Criterion::Gini, 2) => self.fill_gains_for_two(node, right),
            (Criterion::Gini, 4) => self.fill_gains_for_few::<1>(node, right),
            (Criterion::Gini, 8) => self.fill_gains_for_few::<2>(node, right),
            (Criterion::Gini, _) => {
                self.fill_gains_by_fours(node.totals.as_chunks().0, node.weight, right.as_chunks_mut().0)
            }
            _ => self.fill_gains(criterion, node, right),
        }
        // Floats that are not negative are in the order of their bits, and an integer maximum is vectorised.
        let best = f64::from_bits(self.gains.iter().map(|gain| gain.to_bits() as i64).max()? as u64);
        let equal = (best > gain_to_beat).then(|| just_below(best).max(gain_to_beat))?;
        let position = self.gains.iter().position(|&gain| gain > equal)?;
        Some(PositionSplit { position: position as u32, gain: self.gains[position] })
    }

    /// Works out the gains under any criterion, from the top position down.
    #[inline(always)]
    fn fill_gains(&mut self, criterion: Criterion, node: &PresentClasses, right: &mut [f64]) {
        let (mut right_weight, mut gain) = (right.iter().sum::<f64>(), NO_SPLIT);
        for (cells, slot) in self.cells.chunks_exact(right.len()).zip(&mut self.gains).rev() {
            right.iter_mut().zip(cells).for_each(|(right, cell)| *right += cell);
            let added: f64 = cells.iter().sum();
            if added > 0.0 {
                right_weight += added;
                let if_split = criterion.gain(right, &node.totals, right_weight, node.weight);
                gain = or_no_split(if_split, right_weight, node.weight);
            }
            *slot = gain;
        }
    }

    /// Does [`Self::fill_gains`] for Gini and two classes. The sums come first, so that the gains are
    /// vectorised.
    #[inline(always)]
    fn fill_gains_for_two(&mut self, node: &PresentClasses, right: &mut [f64]) {
        let (cells, totals) = (self.cells.as_chunks_mut::<2>().0, [node.totals[0], node.totals[1]]);
        let sums = sum_from_the_top(cells, [right[0], right[1]]);
        right.copy_from_slice(&sums);
        for (gain, &right) in self.gains.iter_mut().zip(&*cells) {
            *gain = or_no_split(two_class_gain(right, totals), right[0] + right[1], node.weight);
        }
    }

    /// Does [`Self::fill_gains_by_fours`] for so few classes that their sums stay in registers.
    #[inline(always)]
    fn fill_gains_for_few<const FOURS: usize>(&mut self, node: &PresentClasses, right: &mut [f64]) {
        let fours = |weights: &[f64]| -> [[f64; 4]; FOURS] { from_fn(|i| weights.as_chunks().0[i]) };
        let mut sums = fours(right);
        self.fill_gains_by_fours(&fours(&node.totals), node.weight, &mut sums);
        right.copy_from_slice(sums.as_flattened());
    }

    /// Does [`Self::fill_gains`] for Gini, with the classes four at a time.
    #[inline(always)]
    fn fill_gains_by_fours(&mut self, totals: &[[f64; 4]], weight: f64, right: &mut [[f64; 4]]) {
        self.squares.resize(self.gains.len(), [0.0; 4]);
        let positions = self.cells.as_chunks::<4>().0.chunks_exact(totals.len());
        // The first pass leaves the right side's weight in `gains`, and the second replaces it by the gain.
        for ((cells, right_weight), squares) in positions.zip(&mut self.gains).zip(&mut self.squares).rev() {
            let mut sums = [0.0; 4];
            for (right, cells) in right.iter_mut().zip(cells) {
                *right = from_fn(|k| right[k] + cells[k]);
                sums = from_fn(|k| sums[k] + right[k]);
            }
            *right_weight = sum_of_four(sums);
            let (left_weight, mut parts) = (weight - *right_weight, [0.0; 4]);
            for (right, totals) in right.iter().zip(totals) {
                for k in 0..4 {
                    let contrast = right[k] * left_weight - (totals[k] - right[k]) * *right_weight;
                    parts[k] = contrast.mul_add(contrast, parts[k]);
                }
            }
            *squares = parts;
        }
        for (gain, &squares) in self.gains.iter_mut().zip(&self.squares) {
            let right_weight = *gain;
            let if_split =
                sum_of_four(squares) / (weight * ((weight - right_weight) * right_weight) + NEVER_ZERO);
            *gain = or_no_split(if_split, right_weight, weight);
        }
    }
}

/// Adds to each pair of weights all those after it, and `beyond`. Returns the first pair.
#[inline(always)]
pub(super) fn sum_from_the_top(cells: &mut [[f64; 2]], beyond: [f64; 2]) -> [f64; 2] {
    cells.iter_mut().rev().fold(beyond, |[a, b], cell| {
        *cell = [a + cell[0], b + cell[1]];
        *cell
    })
}

#[inline(always)]
fn sum_of_four([a, b, c, d]: [f64; 4]) -> f64 {
    (a + c) + (b + d)
}

#[inline(always)]
fn or_no_split(gain: f64, right_weight: f64, weight: f64) -> f64 {
    if (right_weight > 0.0) & (right_weight < weight) { gain } else { NO_SPLIT }
}
