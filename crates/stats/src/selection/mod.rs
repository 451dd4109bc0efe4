//! Choosing among models on the same predictions that score them: which one leads, what it will score on
//! new rows, which others tie with it, and whether it beats guessing.
//!
//! All four answers come from one bootstrap over units, applied to each unit's influence on the metric,
//! with the deviations widened to the variance of a cross-validated score.

mod bootstrap;

use bootstrap::Field;
use rand::seq::SliceRandom;
use seed::Seed;

use crate::distribution::t_critical;
use crate::metrics::{Confidence, Linearised, Metric, Score, Units};

/// More units than this are pooled at random. A sum of units is a unit too, and with this many a
/// standard error is known to within 4%, which the degrees of freedom allow for.
const MOST_BLOCKS: usize = 320;

/// Widens the gap that sets two cross-validated models apart. Their difference has heavier tails than a
/// normal one, and the largest of 300 pairs lies far out in them: without this, up to 8% of simulated
/// tables lost one of 25 equally good models.
const HEAVY_TAILS: f64 = 1.15;

/// A comparison of models on one design, by one metric.
pub struct Contest<'a> {
    units: &'a Units,
    /// A metric on which every kind of guessing has the same score, and that score. Unset where the baseline
    /// is a random guess, so that every guess is as good as that.
    association: Option<(Metric, f64)>,
    metric: Metric,
    seed: Seed,
    /// Each unit's block.
    blocks: Vec<u32>,
    /// Each block's share of the predictions.
    shares: Vec<f64>,
}

/// What a [`Contest`] keeps of one model.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its score.
    pub score: Score,
    /// Each block's influence on the metric, signed so that more is better.
    influences: Vec<f64>,
    /// A metric on which every kind of guessing has the same score, and the model's score on it.
    association: Option<Score>,
}

/// Models are named by their places among the entries.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// From the best score to the worst. Equal scores keep the order of the entries.
    pub order: Vec<usize>,
    /// The leader's score on new rows, corrected for its having been selected.
    pub estimate: f64,
    /// The interval of the estimate.
    pub interval: Option<[f64; 2]>,
    /// Whether the leader is reliably better than guessing.
    pub beats_chance: bool,
    /// A confidence set for the best model, in order of score. It starts with the leader.
    pub tied: Vec<usize>,
}

impl<'a> Contest<'a> {
    /// Starts a comparison.
    pub fn new(units: &'a Units, metric: Metric, association: Option<(Metric, f64)>, seed: Seed) -> Self {
        let mut blocks: Vec<_> = (0..units.count()).map(|unit| (unit % MOST_BLOCKS) as u32).collect();
        blocks.shuffle(&mut seed.child("blocks").rng());
        let shares =
            pool(&blocks, units.sizes.iter().map(|&size| f64::from(size) / units.predictions() as f64));
        Self { units, association, metric, seed, blocks, shares }
    }

    /// Keeps what is needed of one model.
    pub fn enter(&self, Linearised { score, influences }: Linearised, association: Option<Score>) -> Entry {
        let influences =
            pool(&self.blocks, influences.into_iter().map(|influence| self.metric.signed(influence)));
        Entry { score, influences, association }
    }

    /// Judges at least one entry. `baseline` is the one that always guesses, if the metric is defined for it.
    pub fn verdict(&self, entries: &[&Entry], baseline: Option<usize>, alpha: f64) -> Verdict {
        let merits: Vec<_> = entries.iter().map(|entry| self.metric.signed(entry.score.value)).collect();
        let mut order: Vec<_> = (0..entries.len()).collect();
        order.sort_by(|&a, &b| merits[b].total_cmp(&merits[a]));
        let leader = entries[order[0]];
        let Some(df) = self.units.degrees_of_freedom() else {
            let estimate = leader.score.value;
            return Verdict { tied: order.clone(), order, estimate, interval: None, beats_chance: false };
        };
        let field = Field::new(self, entries, merits, df.min(MOST_BLOCKS as f64 - 1.0));

        let [least, greatest] = self.metric.range;
        let estimate =
            self.metric.signed(field.corrected_merit().min(field.merits[order[0]])).clamp(least, greatest);
        let interval = self.interval(leader.score, estimate, alpha);

        let beats_chance = self.beats_chance(&field, order[0], leader, baseline, alpha);
        let is_beaten = self.beaten(&field, alpha);
        let guesses = |model: usize| baseline.is_some_and(|baseline| field.are_twins(model, baseline));
        let is_tied = |&model: &usize| if guesses(model) { !beats_chance } else { !is_beaten[model] };
        Verdict {
            tied: order.iter().copied().filter(is_tied).collect(),
            order,
            estimate,
            interval,
            beats_chance,
        }
    }

    /// Whether some other model is better than each one. The critical value covers all pairs, because
    /// the pairs that get looked at were picked by the data.
    fn beaten(&self, field: &Field, alpha: f64) -> Vec<bool> {
        let models = field.merits.len();
        let leads: Vec<_> = (0..models).flat_map(|a| (0..a).map(move |b| field.lead(a, b))).collect();
        let margin = if self.units.train_one_another { HEAVY_TAILS } else { 1.0 };
        let critical = margin * field.critical(&leads, alpha, f64::abs).max(t_critical(alpha, field.df));
        let mut is_beaten = vec![false; models];
        for lead in leads {
            is_beaten[lead.a] |= field.t(lead) < -critical;
            is_beaten[lead.b] |= field.t(lead) > critical;
        }
        is_beaten
    }

    /// The correction can be too strong: a model that really stands out loses some samples by chance. So
    /// the interval's better end is measured from halfway back to the leader's own score, and holds that score.
    fn interval(&self, own: Score, estimate: f64, alpha: f64) -> Option<[f64; 2]> {
        let confidence = self.units.confidence(alpha);
        let around = |value| confidence.interval(self.metric, Score { value, ..own });
        let (corrected, halfway) = (around(estimate)?, around(estimate.midpoint(own.value))?);
        Some([corrected[0].min(halfway[0]).min(own.value), corrected[1].max(halfway[1]).max(own.value)])
    }

    /// The leader must beat the baseline by more than the luckiest of the models would. That is not
    /// enough: a coin beats the baseline's F1, and so does anything when rows are left out one at a time.
    /// So its predictions must also be associated with the truth.
    fn beats_chance(
        &self,
        field: &Field,
        leader: usize,
        entry: &Entry,
        baseline: Option<usize>,
        alpha: f64,
    ) -> bool {
        let models = field.merits.len();
        // A random order's score varies by luck, which must not be held fixed as class counts are.
        let lead = if self.association.is_none() { Field::lead } else { Field::lead_over_baseline };
        let critical = match baseline {
            Some(baseline) if baseline == leader => return false,
            Some(baseline) => {
                let leads: Vec<_> = (0..models).map(|model| lead(field, model, baseline)).collect();
                field.critical(&leads, alpha, |deviation| deviation)
            }
            None => t_critical((2.0 * alpha / models as f64).min(0.5), field.df),
        };
        let is_associated = |(metric, guessing)| {
            let interval = |score| Confidence::at(self.units, critical).interval(metric, score);
            entry.association.and_then(interval).is_some_and(|[low, _]| low > guessing)
        };
        self.association.is_none_or(is_associated)
            && baseline.is_none_or(|baseline| field.t(lead(field, leader, baseline)) > critical)
    }
}

/// Sums the units' values by block.
fn pool(blocks: &[u32], values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![0.0; blocks.len().min(MOST_BLOCKS)];
    blocks.iter().zip(values).for_each(|(&block, value)| sums[block as usize] += value);
    sums
}
