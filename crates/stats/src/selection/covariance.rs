//! How the models' scores vary together from one sample of units to the next.

use rand::RngExt;
use rand_distr::StandardNormal;
use seed::Seed;

use crate::describe::dot;
use crate::distribution::{normal_tail, t_critical};

/// The number of simulated samples. Each is used with both signs.
const PAIRS_OF_DRAWS: usize = 2000;
/// A quantile is read off the draws only where at least this many lie beyond it.
const MIN_DRAWS_IN_TAIL: f64 = 40.0;
/// A smaller standard error is only rounding.
pub(super) const ROUNDING: f64 = 1e-9;

/// The dot products of some vectors with one another. For influences, these are the covariances of the scores.
pub(super) struct Gram {
    size: usize,
    cells: Vec<f64>,
}

impl Gram {
    pub fn new(vectors: &[&[f64]]) -> Self {
        let size = vectors.len();
        let mut cells = vec![0.0; size * size];
        for a in 0..size {
            for b in 0..=a {
                cells[a * size + b] = dot(vectors[a], vectors[b]);
                cells[b * size + a] = cells[a * size + b];
            }
        }
        Self { size, cells }
    }

    pub fn at(&self, a: usize, b: usize) -> f64 {
        self.cells[a * self.size + b]
    }

    /// The squared length of vector `a` less `slope` times vector `b`.
    pub fn of_difference(&self, a: usize, b: usize, slope: f64) -> f64 {
        (self.at(a, a) - 2.0 * slope * self.at(a, b) + slope * slope * self.at(b, b)).max(0.0)
    }

    /// The rows of Cholesky's lower triangular factor. A vector that the earlier ones span adds no dimension.
    fn cholesky(&self) -> Vec<Vec<f64>> {
        let mut factor: Vec<Vec<f64>> = Vec::new();
        for a in 0..self.size {
            let mut row = Vec::with_capacity(a + 1);
            for (b, earlier) in factor.iter().enumerate() {
                let remainder = self.at(a, b) - dot(&row, &earlier[..b]);
                row.push(if earlier[b] > 0.0 { remainder / earlier[b] } else { 0.0 });
            }
            let remainder = self.at(a, a) - dot(&row, &row);
            row.push(if remainder > 1e-10 * self.at(a, a) { remainder.sqrt() } else { 0.0 });
            factor.push(row);
        }
        factor
    }
}

/// Simulated errors of the scores: normal, with the covariance that the units' influences show.
pub(super) struct Draws {
    /// `errors[score][draw]`.
    errors: Vec<Vec<f64>>,
}

/// A difference of two scores whose error is simulated: the first less `slope` times the second.
#[derive(Clone, Copy)]
pub(super) struct Contrast {
    pub first: usize,
    pub second: usize,
    pub slope: f64,
}

impl Draws {
    pub const COUNT: usize = 2 * PAIRS_OF_DRAWS;

    pub fn new(covariance: &Gram, seed: Seed) -> Self {
        let mut rng = seed.rng();
        let mut normals = || (0..PAIRS_OF_DRAWS).map(|_| rng.sample(StandardNormal)).collect();
        let independent: Vec<Vec<f64>> = (0..covariance.size).map(|_| normals()).collect();
        let correlated = |weights: &Vec<f64>| {
            let mut errors = vec![0.0; PAIRS_OF_DRAWS];
            for (weight, normals) in weights.iter().zip(&independent) {
                errors.iter_mut().zip(normals).for_each(|(error, normal)| *error += weight * normal);
            }
            errors.iter().copied().chain(errors.iter().map(|error| -error)).collect()
        };
        Self { errors: covariance.cholesky().iter().map(correlated).collect() }
    }

    pub fn error(&self, score: usize, draw: usize) -> f64 {
        self.errors[score][draw]
    }

    /// The value that the largest t among these contrasts exceeds with probability `alpha`, if all are truly zero
    /// (Dunnett 1955). The draws treat the standard errors as known, so their quantile is carried over from the
    /// normal distribution to Student's with `df` degrees of freedom.
    pub fn critical_value(&self, covariance: &Gram, contrasts: &[Contrast], alpha: f64, df: f64) -> f64 {
        let mut maxima = vec![0.0_f64; Self::COUNT];
        for &Contrast { first, second, slope } in contrasts {
            let error = covariance.of_difference(first, second, slope).sqrt();
            if error > ROUNDING.max(1e-6 * covariance.at(first, first).sqrt()) {
                for ((maximum, a), b) in maxima.iter_mut().zip(&self.errors[first]).zip(&self.errors[second])
                {
                    *maximum = maximum.max((a - slope * b) / error);
                }
            }
        }
        // The draws cannot resolve a very small alpha, so below this the tail is scaled down in proportion.
        let resolved = alpha.max(MIN_DRAWS_IN_TAIL / Self::COUNT as f64);
        let rank = (resolved * Self::COUNT as f64) as usize;
        let (_, &mut quantile, _) = maxima.select_nth_unstable_by(rank, |a, b| b.total_cmp(a));
        let tail = normal_tail(quantile).value() * alpha / resolved;
        t_critical(2.0 * tail.min(alpha).min(0.25), df)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Dunnett's (1955) table 1a gives 1.64, 2.16 and 2.42 for one, four and nine treatments against a control.
    #[test]
    fn independent_scores_have_dunnetts_critical_values() {
        let units: Vec<Vec<f64>> =
            (0..10).map(|a| (0..10).map(|b| f64::from(u8::from(a == b))).collect()).collect();
        let covariance = Gram::new(&units.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let draws = Draws::new(&covariance, Seed::new(1));
        for (treatments, published) in [(1, 1.64), (4, 2.16), (9, 2.42)] {
            let contrasts: Vec<_> =
                (1..=treatments).map(|first| Contrast { first, second: 0, slope: 1.0 }).collect();
            let found = draws.critical_value(&covariance, &contrasts, 0.05, 1e6);
            assert!((found - published).abs() < 0.08, "{found} for {treatments}");
        }
    }
}
