//! Weights by place and class, and the gain of a cut below each place.

use std::array::from_fn;

use super::criterion::{Criterion, NEVER_ZERO, two_class_gain};
use super::scan::just_below;

/// The gain of a cut that leaves a side empty: below any bar.
const NO_CUT: f64 = -2.0;

/// The classes that a node holds. Deep nodes hold few, so only these are tallied.
#[derive(Default)]
pub(super) struct PresentClasses {
    pub classes: Vec<usize>,
    /// The weight of each. Beyond two, zeros pad them to a multiple of four.
    pub totals: Vec<f64>,
    pub weight: f64,
}

#[derive(Default)]
pub(super) struct ClassTally {
    /// For each place, the weight of each present class.
    cells: Vec<f64>,
    /// The gain of sending each place, and those above it, to the right.
    gains: Vec<f64>,
    /// For each place, a gain's numerator in four parts.
    squares: Vec<[f64; 4]>,
}

impl ClassTally {
    /// Each weight goes to the cell `place` · `classes` + its class. `places` is used up.
    #[inline(always)]
    pub fn fill(
        &mut self,
        count: usize,
        classes: usize,
        places: &mut [u32],
        of: (&[u32], &[f64]),
    ) -> &mut [f64] {
        places.iter_mut().zip(of.0).for_each(|(place, class)| *place = *place * classes as u32 + class);
        self.cells.clear();
        self.cells.resize(count * classes, 0.0);
        let tally = &mut self.cells[..];
        // Reading four addresses before writing to any lets the additions overlap.
        let ((fours, rest), (weights, last)) = (places.as_chunks::<4>(), of.1.as_chunks::<4>());
        for (&cells, &weights) in fours.iter().zip(weights) {
            (0..4).for_each(|i| tally[cells[i] as usize] += weights[i]);
        }
        rest.iter().zip(last).for_each(|(&cell, weight)| tally[cell as usize] += weight);
        tally
    }

    /// The lowest place to send right for the best gain, and that gain, if it beats `bar`. `right` has the
    /// weights above all places, and gains those of the places.
    #[inline(always)]
    pub fn best_place(
        &mut self,
        criterion: Criterion,
        node: &PresentClasses,
        right: &mut [f64],
        bar: f64,
    ) -> Option<(u32, f64)> {
        self.gains.resize(self.cells.len() / right.len(), 0.0);
        match (criterion, right.len()) {
            (Criterion::Gini, 2) => self.read_two(node, right),
            (Criterion::Gini, 4) => self.read_few::<1>(node, right),
            (Criterion::Gini, 8) => self.read_few::<2>(node, right),
            (Criterion::Gini, _) => {
                self.read_fours(node.totals.as_chunks().0, node.weight, right.as_chunks_mut().0)
            }
            _ => self.read(criterion, node, right),
        }
        // Floats that are not negative are in the order of their bits, and an integer maximum is vectorised.
        let best = f64::from_bits(self.gains.iter().map(|gain| gain.to_bits() as i64).max()? as u64);
        let equal = (best > bar).then(|| just_below(best).max(bar))?;
        self.gains.iter().position(|&gain| gain > equal).map(|place| (place as u32, self.gains[place]))
    }

    /// Fills in the gains, from the top place down.
    #[inline(always)]
    fn read(&mut self, criterion: Criterion, node: &PresentClasses, right: &mut [f64]) {
        let (mut right_weight, mut gain) = (right.iter().sum::<f64>(), NO_CUT);
        for (cells, slot) in self.cells.chunks_exact(right.len()).zip(&mut self.gains).rev() {
            right.iter_mut().zip(cells).for_each(|(right, cell)| *right += cell);
            let added: f64 = cells.iter().sum();
            if added > 0.0 {
                right_weight += added;
                let if_cut = criterion.gain(right, &node.totals, right_weight, node.weight);
                gain = or_no_cut(if_cut, right_weight, node.weight);
            }
            *slot = gain;
        }
    }

    /// [`Self::read`] for Gini and two classes. The sums come first, so that the gains are vectorised.
    #[inline(always)]
    fn read_two(&mut self, node: &PresentClasses, right: &mut [f64]) {
        let (cells, totals) = (self.cells.as_chunks_mut::<2>().0, [node.totals[0], node.totals[1]]);
        let sums = sum_from_the_top(cells, [right[0], right[1]]);
        right.copy_from_slice(&sums);
        for (gain, &right) in self.gains.iter_mut().zip(&*cells) {
            *gain = or_no_cut(two_class_gain(right, totals), right[0] + right[1], node.weight);
        }
    }

    /// [`Self::read_fours`] with the classes in registers.
    #[inline(always)]
    fn read_few<const FOURS: usize>(&mut self, node: &PresentClasses, right: &mut [f64]) {
        let fours = |weights: &[f64]| -> [[f64; 4]; FOURS] { from_fn(|i| weights.as_chunks().0[i]) };
        let mut sums = fours(right);
        self.read_fours(&fours(&node.totals), node.weight, &mut sums);
        right.copy_from_slice(sums.as_flattened());
    }

    /// [`Self::read`] for Gini, with the classes four at a time.
    #[inline(always)]
    fn read_fours(&mut self, totals: &[[f64; 4]], weight: f64, right: &mut [[f64; 4]]) {
        self.squares.resize(self.gains.len(), [0.0; 4]);
        let places = self.cells.as_chunks::<4>().0.chunks_exact(totals.len());
        for ((cells, right_weight), squares) in places.zip(&mut self.gains).zip(&mut self.squares).rev() {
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
            let if_cut =
                sum_of_four(squares) / (weight * ((weight - right_weight) * right_weight) + NEVER_ZERO);
            *gain = or_no_cut(if_cut, right_weight, weight);
        }
    }
}

/// Adds to each pair all those after it, and `beyond`. Returns the first.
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
fn or_no_cut(gain: f64, right_weight: f64, weight: f64) -> f64 {
    if (right_weight > 0.0) & (right_weight < weight) { gain } else { NO_CUT }
}
