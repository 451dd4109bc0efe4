//! Bias-corrected and accelerated bootstrap intervals (Efron 1987) for any statistic of rows.
//!
//! ```
//! use stats::bootstrap::Bootstrap;
//!
//! let waits = [1.0, 1.0, 2.0, 2.0, 3.0, 4.0, 4.0, 7.0, 11.0, 25.0];
//! let mean = |rows: &[u32]| Some(rows.iter().map(|&row| waits[row as usize]).sum::<f64>() / rows.len() as f64);
//! let (low, high) = Bootstrap::of_rows(waits.len()).interval(mean, 0.05, seed::Seed::new(1))?;
//! assert!(high - 6.0 > 6.0 - low, "the interval leans towards the long tail");
//! # Ok::<(), stats::Undefined>(())
//! ```

use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use seed::Seed;

use crate::Undefined;
use crate::describe::{divided, magnitude, mean, quantile, sorted};
use crate::distribution::{normal_critical, normal_tail};
use crate::hypothesis::require;

/// The number of bootstrap samples.
pub const DRAWS: usize = 9999;
/// With more units than this, the jackknife leaves out random groups of them in turn.
const MAX_JACKKNIVES: usize = 1000;

/// The units that a bootstrap draws: rows, or subjects with all their rows.
pub struct Bootstrap {
    units: Vec<Vec<u32>>,
}

impl Bootstrap {
    /// Draws single rows.
    pub fn of_rows(rows: usize) -> Self {
        Self { units: (0..rows as u32).map(|row| vec![row]).collect() }
    }

    /// Draws whole subjects, given each row's subject.
    pub fn of_subjects(subjects: &[u32]) -> Self {
        let mut rows: Vec<_> = (0..subjects.len() as u32).collect();
        rows.sort_by_key(|&row| subjects[row as usize]);
        let same = |&a: &u32, &b: &u32| subjects[a as usize] == subjects[b as usize];
        Self { units: rows.chunk_by(same).map(<[u32]>::to_vec).collect() }
    }

    /// The BCa interval that misses with probability `alpha`. The statistic is given rows, some of them
    /// several times, and may have no value for a few samples.
    pub fn interval(
        &self,
        statistic: impl Fn(&[u32]) -> Option<f64> + Sync,
        alpha: f64,
        seed: Seed,
    ) -> Result<(f64, f64), Undefined> {
        require(self.units.len() > 1, "a bootstrap needs at least two rows or subjects")?;
        let observed =
            statistic(&self.units.concat()).ok_or_else(|| Undefined("the statistic has no value".into()))?;
        let draws = (0..DRAWS).into_par_iter().filter_map(|draw| statistic(&self.sample(seed.nth(draw))));
        let draws = sorted(draws.collect());
        require(2 * draws.len() > DRAWS, "the statistic has no value in most bootstrap samples")?;

        // The bias is the normal quantile of the observed value's place among the draws; ties count half.
        let below =
            draws.partition_point(|&draw| draw < observed) + draws.partition_point(|&draw| draw <= observed);
        let share = below.clamp(1, 2 * draws.len() - 1) as f64 / (2 * draws.len()) as f64;
        let bias = -normal_critical(2.0 * share);
        let acceleration = self.acceleration(&statistic, seed.child("jackknife"));
        let end = |z: f64| {
            // Past the formula's pole the end is the most extreme draw.
            let stretch = (1.0 - acceleration * (bias + z)).max(f64::EPSILON);
            quantile(&draws, normal_tail(-(bias + (bias + z) / stretch).clamp(-10.0, 10.0)).value())
        };
        let z = normal_critical(alpha);
        Ok((end(-z), end(z)))
    }

    fn sample(&self, seed: Seed) -> Vec<u32> {
        let mut rng = seed.rng();
        let units = (0..self.units.len()).map(|_| &self.units[rng.random_range(0..self.units.len())]);
        units.flatten().copied().collect()
    }

    /// Σ u³ / 6 (Σ u²)^1.5, where u is how far the statistic falls below its mean when a unit is left out.
    fn acceleration(&self, statistic: &(impl Fn(&[u32]) -> Option<f64> + Sync), seed: Seed) -> f64 {
        let groups = self.units.len().min(MAX_JACKKNIVES);
        let mut group_of: Vec<_> = (0..self.units.len()).map(|unit| unit % groups).collect();
        group_of.shuffle(&mut seed.rng());
        let without = |group: usize| {
            let kept = self.units.iter().zip(&group_of).filter(|&(_, &own)| own != group);
            statistic(&kept.flat_map(|(rows, _)| rows).copied().collect::<Vec<_>>())
        };
        let values: Vec<_> = (0..groups).into_par_iter().filter_map(without).collect();
        let values = divided(&values, magnitude(&values));
        let centre = mean(&values);
        let moment = |power| values.iter().map(|value| (centre - value).powi(power)).sum::<f64>();
        if moment(2) > 0.0 { moment(3) / (6.0 * moment(2).powf(1.5)) } else { 0.0 }
    }
}
