//! Choosing among models on the same predictions that score them: which one leads, what it will score on
//! new rows, which others tie with it, and whether it beats guessing.
//!
//! All four answers come from one bootstrap over units, applied to each unit's influence on the metric,
//! with the deviations widened to the variance of a cross-validated score.

mod field;

use field::Field;
use rand::seq::SliceRandom;
use seed::Seed;

use crate::distribution::t_critical;
use crate::metrics::{Confidence, Design, Metric, Score, Scorer, Undefined};

/// More units than this are pooled at random. A sum of units is a unit too, and with this many a
/// standard error is known to within 4%, which the degrees of freedom allow for.
const MOST_BLOCKS: usize = 320;

/// Widens the gap that sets two cross-validated models apart. Their difference has heavier tails than a
/// normal one, and the largest of 300 pairs lies far out in them: without this, up to 8% of simulated
/// tables lost one of 25 equally good models.
const HEAVY_TAILS: f64 = 1.15;

/// A comparison of models on one design, by one metric.
pub struct Contest<'a> {
    design: &'a Design,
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
    pub interval: Option<[f64; 2]>,
    pub beats_chance: bool,
    /// A confidence set for the best model, in order of score. It starts with the leader.
    pub tied: Vec<usize>,
}

impl<'a> Contest<'a> {
    pub fn new(design: &'a Design, metric: Metric, seed: Seed) -> Self {
        let units = design.unit_sizes.len();
        let mut blocks: Vec<_> = (0..units).map(|unit| (unit % MOST_BLOCKS) as u32).collect();
        blocks.shuffle(&mut seed.child("blocks").rng());
        let shares =
            pool(&blocks, design.unit_sizes.iter().map(|&size| f64::from(size) / design.len() as f64));
        Self { design, metric, seed, blocks, shares }
    }

    pub fn enter(&self, scorer: &Scorer) -> Result<Entry, Undefined> {
        let (score, influences) = scorer.linearised(self.metric)?;
        Ok(Entry {
            score,
            influences: pool(
                &self.blocks,
                influences.into_iter().map(|influence| self.metric.merit(influence)),
            ),
            association: self.association().and_then(|(metric, _)| scorer.score(metric).ok()),
        })
    }

    /// Judges at least one entry. `baseline` is the one that always guesses, if the metric is defined for it.
    pub fn verdict(&self, entries: &[&Entry], baseline: Option<usize>, alpha: f64) -> Verdict {
        let merits: Vec<_> = entries.iter().map(|entry| self.metric.merit(entry.score.value)).collect();
        let mut order: Vec<_> = (0..entries.len()).collect();
        order.sort_by(|&a, &b| merits[b].total_cmp(&merits[a]));
        let leader = entries[order[0]];
        let Some(df) = self.design.degrees_of_freedom() else {
            let estimate = leader.score.value;
            return Verdict { tied: order.clone(), order, estimate, interval: None, beats_chance: false };
        };
        let field = Field::new(self, entries, merits, df.min(MOST_BLOCKS as f64 - 1.0));

        let [least, greatest] = self.metric.range();
        let estimate =
            self.metric.merit(field.corrected_merit().min(field.merits[order[0]])).clamp(least, greatest);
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
        let margin = if self.design.folds.len() > 1 { HEAVY_TAILS } else { 1.0 };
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
        let confidence = self.design.confidence(alpha);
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
        let lead = if self.metric.is_of_queries() { Field::lead } else { Field::lead_over_baseline };
        let critical = match baseline {
            Some(baseline) if baseline == leader => return false,
            Some(baseline) => {
                let leads: Vec<_> = (0..models).map(|model| lead(field, model, baseline)).collect();
                field.critical(&leads, alpha, |deviation| deviation)
            }
            None => t_critical((2.0 * alpha / models as f64).min(0.5), field.df),
        };
        let is_associated = |(metric, guessing)| {
            let interval = |score| Confidence::at(self.design, critical).interval(metric, score);
            entry.association.and_then(interval).is_some_and(|[low, _]| low > guessing)
        };
        self.association().is_none_or(is_associated)
            && baseline.is_none_or(|baseline| field.t(lead(field, leader, baseline)) > critical)
    }

    /// A metric that shows whether predictions have anything to do with the truth, and its value if not.
    /// Rankings need none: their baseline is a random order, and every guess is as good as that.
    fn association(&self) -> Option<(Metric, f64)> {
        let of_rows = if self.metric.uses_labels() { (Metric::KAPPA, 0.0) } else { (Metric::AUC, 0.5) };
        (!self.metric.is_of_queries()).then_some(of_rows)
    }
}

/// Sums the units' values by block.
fn pool(blocks: &[u32], values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![0.0; blocks.len().min(MOST_BLOCKS)];
    blocks.iter().zip(values).for_each(|(&block, value)| sums[block as usize] += value);
    sums
}
