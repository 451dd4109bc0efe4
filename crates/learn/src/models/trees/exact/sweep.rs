//! Merges the places of a node with many classes that cannot hold its best Gini cut.
//!
//! A tally costs places × classes. But with r_k and t_k the weights of class k on the right and in
//! the node, the gain is Σ r_k² / R + Σ (t_k − r_k)² / L − Σ t_k² / W, and an example that moves right
//! changes one term of each sum. That form rounds too badly to choose the cut, so it only rules cuts out.

use super::criterion::NEVER_ZERO;
use super::screen::MARGIN;
use super::tally::PresentClasses;

#[derive(Default)]
pub(super) struct Sweep {
    /// For each place, first where its members go in `sorted`, and in the end its merged place.
    marks: Vec<u32>,
    /// Each member's place, class and weight, lowest place first.
    sorted: Vec<(u32, u32, f64)>,
    right: Vec<f64>,
    /// R, Σ r_k² and Σ r_k t_k for a cut below each place; zeros if the place is empty.
    sums: [Vec<f64>; 3],
    /// The most that each of those cuts can gain.
    bounds: Vec<f64>,
}

impl Sweep {
    /// Renumbers the `count` places so that only a cut that may be the best, and may gain more than
    /// `bar`, starts a new one. Returns their new number. `beyond` has the weights above all places.
    #[inline(always)]
    pub fn merge(
        &mut self,
        count: usize,
        places: &mut [u32],
        of: (&[u32], &[f64]),
        (node, beyond): (&PresentClasses, &[f64]),
        bar: f64,
    ) -> usize {
        self.sort(count, places, of);
        self.add_up(count, node, beyond);
        let floor = self.bound(count, node).max(bar) - MARGIN * node.weight;
        let (merged, mut open) = (&mut self.marks[..], 0);
        for (merged, &bound) in merged.iter_mut().zip(&self.bounds) {
            open += u32::from(bound >= floor);
            *merged = open;
        }
        places.iter_mut().for_each(|place| *place = merged[*place as usize]);
        open as usize + 1
    }

    /// A counting sort.
    #[inline(always)]
    fn sort(&mut self, count: usize, places: &[u32], (classes, weights): (&[u32], &[f64])) {
        self.marks.clear();
        self.marks.resize(count, 0);
        self.sorted.resize(places.len(), (0, 0, 0.0));
        let (ends, sorted, mut end) = (&mut self.marks[..], &mut self.sorted[..], 0);
        places.iter().for_each(|&place| ends[place as usize] += 1);
        for members in ends.iter_mut() {
            end += *members;
            *members = end;
        }
        for ((&place, &class), &weight) in places.iter().zip(classes).zip(weights) {
            ends[place as usize] -= 1;
            sorted[ends[place as usize] as usize] = (place, class, weight);
        }
    }

    /// Moves the members right, from the top down. The last one of each place leaves its sums.
    #[inline(always)]
    fn add_up(&mut self, count: usize, node: &PresentClasses, beyond: &[f64]) {
        let [weights, squares, products] = self.sums.each_mut().map(|sums| {
            sums.clear();
            sums.resize(count, 0.0);
            &mut sums[..count]
        });
        self.right.clear();
        self.right.extend_from_slice(beyond);
        let (right, totals) = (&mut self.right[..], &node.totals[..beyond.len()]);
        let (mut weight, mut square, mut product) = (0.0, 0.0, 0.0);
        for (right, total) in right.iter().zip(totals) {
            (weight, square, product) = (weight + right, square + right * right, product + right * total);
        }
        for &(place, class, added) in self.sorted.iter().rev() {
            let (place, class) = (place as usize, class as usize);
            weight += added;
            square += added * (2.0 * right[class] + added);
            product += added * totals[class];
            right[class] += added;
            (weights[place], squares[place], products[place]) = (weight, square, product);
        }
    }

    /// Fills in the bounds, and returns a gain that some cut reaches, or 0.
    #[inline(always)]
    fn bound(&mut self, count: usize, node: &PresentClasses) -> f64 {
        let whole: f64 = node.totals.iter().map(|total| total * total).sum();
        // No sum exceeds W², so each of their terms adds less than 8εW² of rounding to Σ (t_k − r_k)².
        let terms = (self.sorted.len() + node.totals.len()) as f64;
        let rounding = 8.0 * f64::EPSILON * terms * node.weight * node.weight;
        let ([weights, squares, products], purity, mut reached) = (&self.sums, whole / node.weight, 0);
        self.bounds.resize(count, 0.0);
        for (((bound, right), square), product) in
            self.bounds.iter_mut().zip(weights).zip(squares).zip(products)
        {
            let per_left = 1.0 / (node.weight - right + NEVER_ZERO);
            let gain = square / (right + NEVER_ZERO) + (whole - 2.0 * product + square) * per_left - purity;
            *bound = gain + rounding * per_left;
            // Positive floats are in the order of their bits, and negative ones are below 0.
            reached = reached.max((gain - rounding * per_left).to_bits() as i64);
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

    /// The members that the best cut sends right, and its gain.
    fn best(
        count: usize,
        places: &[u32],
        of: (&[u32], &[f64]),
        node: (&PresentClasses, &[f64]),
        bar: f64,
    ) -> Option<(Vec<bool>, f64)> {
        let mut tally = ClassTally::default();
        tally.fill(count, node.1.len(), &mut places.to_vec(), of);
        let (cut, gain) = tally.best_place(Criterion::Gini, node.0, &mut node.1.to_vec(), bar)?;
        Some((places.iter().map(|&place| place >= cut).collect(), gain))
    }

    #[test]
    fn merging_places_keeps_the_best_cut_however_uneven_the_weights() {
        let (mut before, mut after) = (0, 0);
        for case in 0..3000 {
            let mut rng = Seed::new(case).rng();
            let (members, k) = (rng.random_range(2..120), 4 * rng.random_range(1..10));
            // Boosting makes weights that differ by many powers of two.
            let powers = [1, 10, 44][case as usize % 3];
            let mut weight =
                || (libm::exp2(44.0 - rng.random_range(0.0..1.0) * f64::from(powers - 1))).floor();
            let weights: Vec<f64> = (0..members).map(|_| weight()).collect();
            let beyond: Vec<f64> = (0..k).map(|_| if case % 2 == 0 { 0.0 } else { weight() }).collect();
            let classes: Vec<u32> = (0..members).map(|_| rng.random_range(0..k as u32)).collect();
            let mut places: Vec<u32> = (0..members).map(|_| rng.random_range(0..members as u32)).collect();
            let count = *places.iter().max().unwrap() as usize + 1;
            let mut totals = beyond.clone();
            classes.iter().zip(&weights).for_each(|(&class, weight)| totals[class as usize] += weight);
            let present = PresentClasses { classes: (0..k).collect(), weight: totals.iter().sum(), totals };
            let (of, node) = ((&classes[..], &weights[..]), (&present, &beyond[..]));
            let bar = if case % 5 == 0 { 0.02 * present.weight } else { -1.0 };

            let expected = best(count, &places, of, node, bar);
            let merged = Sweep::default().merge(count, &mut places, of, node, bar);
            assert_eq!(best(merged, &places, of, node, bar), expected, "case {case}");
            (before, after) = (before + count, after + merged);
        }
        assert!(5 * after < before, "{after} of {before} places are left");
    }
}
