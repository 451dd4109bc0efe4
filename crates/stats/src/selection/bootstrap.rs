//! The models' merits, and how they vary together from one sample of units to the next.

use rand::RngExt;

use super::{Contest, Entry};
use crate::distribution::{normal_tail, t_critical};

const DRAWS: usize = 1000;
/// A smaller standard error is only rounding.
const ROUNDING: f64 = 1e-9;

pub(super) struct Field {
    pub merits: Vec<f64>,
    pub df: f64,
    /// `influences[model][block]`, widened to the variance of a cross-validated score.
    influences: Vec<Vec<f64>>,
    /// The square of what one unit can change. It is added to each variance, since two models that
    /// never disagreed still might.
    grain: f64,
    draws: Vec<Draw>,
}

/// How far each model's merit moves in one bootstrap sample, and on the blocks that the sample left out.
struct Draw {
    inside: Vec<f64>,
    outside: Vec<f64>,
}

/// The lead of model `a` over model `b`. It varies as `a` does, less `slope` times as `b` does.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    pub a: usize,
    pub b: usize,
    slope: f64,
    error: f64,
}

impl Field {
    pub fn new(contest: &Contest, entries: &[&Entry], merits: Vec<f64>, df: f64) -> Self {
        let blocks = contest.shares.len();
        let inflation = contest.units.inflation();
        let widen = (inflation * blocks as f64 / (blocks - 1) as f64).sqrt();
        let influences: Vec<Vec<_>> = entries
            .iter()
            .map(|entry| entry.influences.iter().map(|influence| widen * influence).collect())
            .collect();
        let by_block: Vec<_> =
            (0..blocks).flat_map(|block| influences.iter().map(move |model| model[block])).collect();
        let units =
            entries.iter().map(|entry| contest.units.supporting_units(entry.score)).fold(1.0, f64::max);
        let step = contest.metric.disagreement;
        let mut rng = contest.seed.child("draws").rng();
        let draws = std::iter::repeat_with(|| Draw::new(&by_block, &contest.shares, &mut rng));
        Self {
            merits,
            df,
            influences,
            grain: inflation * (step / units).powi(2),
            draws: draws.flatten().take(DRAWS).collect(),
        }
    }

    /// Bootstrap bias correction (Tsamardinos, Greasidou and Borboudakis 2018): choose the best model in
    /// each sample, and score it on what the sample left out.
    pub fn corrected_merit(&self) -> f64 {
        let mean = |of: &dyn Fn(&Draw) -> f64| self.draws.iter().map(of).sum::<f64>() / DRAWS as f64;
        // A model's mean deviation is only simulation error. Without it, a lone winner keeps its own score.
        let drift: Vec<_> = (0..self.merits.len()).map(|model| mean(&|draw| draw.outside[model])).collect();
        mean(&|draw| {
            let inside = |model: usize| self.merits[model] + draw.inside[model];
            let chosen = (0..self.merits.len())
                .fold(0, |best, model| if inside(model) > inside(best) { model } else { best });
            self.merits[chosen] + draw.outside[chosen] - drift[chosen]
        })
    }

    /// The plain difference of two models.
    pub fn lead(&self, a: usize, b: usize) -> Lead {
        self.lead_with(a, b, 1.0)
    }

    /// A lead over the baseline, given the table's class counts. The baseline's score varies with those
    /// alone, so they are held fixed by regressing it out.
    pub fn lead_over_baseline(&self, model: usize, baseline: usize) -> Lead {
        let dot = |a: usize, b: usize| {
            self.influences[a].iter().zip(&self.influences[b]).map(|(a, b)| a * b).sum::<f64>()
        };
        let spread = dot(baseline, baseline);
        self.lead_with(
            model,
            baseline,
            if spread.sqrt() > ROUNDING { dot(model, baseline) / spread } else { 0.0 },
        )
    }

    fn lead_with(&self, a: usize, b: usize, slope: f64) -> Lead {
        let squares =
            self.influences[a].iter().zip(&self.influences[b]).map(|(a, b)| (a - slope * b).powi(2));
        Lead { a, b, slope, error: squares.sum::<f64>().sqrt() }
    }

    /// A lead in standard errors.
    pub fn t(&self, lead: Lead) -> f64 {
        (self.merits[lead.a] - self.merits[lead.b]) / (lead.error.powi(2) + self.grain).sqrt()
    }

    /// Whether two models score the same on every block.
    pub fn are_twins(&self, a: usize, b: usize) -> bool {
        self.lead(a, b).error.max((self.merits[a] - self.merits[b]).abs()) < ROUNDING
    }

    /// The value that the largest `side(t)` among these leads exceeds with probability `alpha`, if none is
    /// real (Westfall and Young 1993). The draws treat the standard errors as known, so their quantile is
    /// carried over from the normal distribution to Student's.
    pub fn critical(&self, leads: &[Lead], alpha: f64, side: impl Fn(f64) -> f64) -> f64 {
        let varying: Vec<_> =
            leads.iter().filter(|lead| lead.error > ROUNDING).map(|lead| (lead, 1.0 / lead.error)).collect();
        let largest = |draw: &Draw| {
            let each = varying
                .iter()
                .map(|(lead, scale)| side((draw.inside[lead.a] - lead.slope * draw.inside[lead.b]) * scale));
            each.fold(0.0, |largest, z| if z > largest { z } else { largest })
        };
        let mut maxima: Vec<f64> = self.draws.iter().map(largest).collect();
        maxima.sort_unstable_by(|a, b| b.total_cmp(a));
        // The draws cannot resolve a very small alpha, so below this the tail is scaled down in proportion.
        let resolved = alpha.max(20.0 / DRAWS as f64);
        let tail = normal_tail(maxima[(resolved * DRAWS as f64) as usize]).value() * alpha / resolved;
        t_critical(2.0 * tail.min(alpha).min(0.25), self.df)
    }
}

impl Draw {
    /// `influences` lists every model's for the first block, then for the second. None if no block was left out.
    fn new(influences: &[f64], shares: &[f64], rng: &mut seed::Rng) -> Option<Self> {
        let models = influences.len() / shares.len();
        let mut counts = vec![0u32; shares.len()];
        (0..shares.len()).for_each(|_| counts[rng.random_range(0..shares.len() as u32) as usize] += 1);
        let mut sums = [vec![0.0; models], vec![0.0; models]];
        let mut sizes = [0.0; 2];
        for ((block, share), &count) in influences.chunks_exact(models).zip(shares).zip(&counts) {
            let (side, weight) = (usize::from(count == 0), f64::from(count.max(1)));
            sizes[side] += weight * share;
            sums[side].iter_mut().zip(block).for_each(|(sum, influence)| *sum += weight * influence);
        }
        sums.iter_mut().zip(sizes).for_each(|(sums, size)| sums.iter_mut().for_each(|sum| *sum /= size));
        let [inside, outside] = sums;
        (sizes[1] > 0.0).then_some(Self { inside, outside })
    }
}
