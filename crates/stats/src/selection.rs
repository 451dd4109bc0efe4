//! Choosing among models on the same predictions that score them: which one leads, what it will score on
//! new rows, which others tie with it, and whether it beats guessing.
//!
//! All four answers come from one bootstrap over units, applied to each unit's influence on the metric,
//! with the deviations widened to the variance of a cross-validated score.

use rand::RngExt;
use rand::seq::SliceRandom;
use seed::Seed;

use crate::distribution::{normal_tail, t_critical};
use crate::metrics::{Confidence, Design, Metric, Score, Scorer, Undefined};

const DRAWS: usize = 1000;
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
            association: scorer.score(self.association().0).ok(),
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
        let interval =
            self.design.confidence(alpha).interval(self.metric, Score { value: estimate, ..leader.score });
        // The correction errs on the low side where one model really stands out, so its own score stays inside.
        let interval =
            interval.map(|[low, high]| [low.min(leader.score.value), high.max(leader.score.value)]);

        let beats_chance = self.beats_chance(&field, order[0], leader, baseline, alpha);
        let is_beaten = field.beaten(alpha, if self.design.folds.len() > 1 { HEAVY_TAILS } else { 1.0 });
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
        let critical = match baseline {
            Some(baseline) if baseline == leader => return false,
            Some(baseline) => {
                let pairs: Vec<_> = (0..models).map(|model| (model, baseline)).collect();
                field.critical(&pairs, alpha, |deviation| deviation)
            }
            None => t_critical((2.0 * alpha / models as f64).min(0.5), field.df),
        };
        let (metric, guessing) = self.association();
        let interval =
            entry.association.and_then(|score| Confidence::at(self.design, critical).interval(metric, score));
        interval.is_some_and(|[low, _]| low > guessing)
            && baseline.is_none_or(|baseline| field.t(leader, baseline) > critical)
    }

    /// A metric that shows whether predictions have anything to do with the truth, and its value if not.
    fn association(&self) -> (Metric, f64) {
        if self.metric.uses_labels() { (Metric::KAPPA, 0.0) } else { (Metric::AUC, 0.5) }
    }
}

/// The models' merits, and how they vary together.
struct Field {
    merits: Vec<f64>,
    /// `errors[a][b]`: the standard error of the difference between two models.
    errors: Vec<Vec<f64>>,
    /// The square of what one unit can change. It is added to each variance, since two models that
    /// never disagreed still might.
    grain: f64,
    df: f64,
    draws: Vec<Draw>,
}

/// How far each model's merit moves in one bootstrap sample, and on the blocks that the sample left out.
struct Draw {
    inside: Vec<f64>,
    outside: Vec<f64>,
}

impl Field {
    fn new(contest: &Contest, entries: &[&Entry], merits: Vec<f64>, df: f64) -> Self {
        let blocks = contest.shares.len();
        let inflation = contest.design.inflation();
        let widen = (inflation * blocks as f64 / (blocks - 1) as f64).sqrt();
        let error = |a: &Entry, b: &Entry| {
            widen * a.influences.iter().zip(&b.influences).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
        };
        let by_block: Vec<_> = (0..blocks)
            .flat_map(|block| entries.iter().map(move |entry| widen * entry.influences[block]))
            .collect();
        let units =
            entries.iter().map(|entry| contest.design.supporting_units(entry.score)).fold(1.0, f64::max);
        let mut rng = contest.seed.child("draws").rng();
        let draws = std::iter::repeat_with(|| Draw::new(&by_block, &contest.shares, &mut rng));
        Self {
            merits,
            errors: entries.iter().map(|a| entries.iter().map(|b| error(a, b)).collect()).collect(),
            grain: inflation / (units * units),
            df,
            draws: draws.flatten().take(DRAWS).collect(),
        }
    }

    /// Bootstrap bias correction (Tsamardinos, Greasidou and Borboudakis 2018): choose the best model in
    /// each sample, and score it on what the sample left out.
    fn corrected_merit(&self) -> f64 {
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

    /// Whether some other model is better than each one. The critical value covers all pairs, because
    /// the pairs that get looked at were picked by the data.
    fn beaten(&self, alpha: f64, margin: f64) -> Vec<bool> {
        let models = 0..self.merits.len();
        let pairs: Vec<_> = models.clone().flat_map(|a| (0..a).map(move |b| (a, b))).collect();
        let critical = margin * self.critical(&pairs, alpha, f64::abs).max(t_critical(alpha, self.df));
        models.clone().map(|model| models.clone().any(|other| self.t(other, model) > critical)).collect()
    }

    fn t(&self, a: usize, b: usize) -> f64 {
        (self.merits[a] - self.merits[b]) / (self.errors[a][b].powi(2) + self.grain).sqrt()
    }

    /// Whether two models differ by no more than rounding, on every block.
    fn are_twins(&self, a: usize, b: usize) -> bool {
        self.errors[a][b].max((self.merits[a] - self.merits[b]).abs()) < 1e-9
    }

    /// The value that the largest t among these pairs exceeds with probability `alpha`, if no pair
    /// really differs (Westfall and Young 1993). The draws treat the standard errors as known, so their
    /// quantile is carried over from the normal distribution to Student's.
    fn critical(&self, pairs: &[(usize, usize)], alpha: f64, side: impl Fn(f64) -> f64) -> f64 {
        let varying = pairs.iter().filter(|&&(a, b)| self.errors[a][b] > 1e-9);
        let scaled: Vec<_> = varying.map(|&(a, b)| (a, b, 1.0 / self.errors[a][b])).collect();
        let largest = |draw: &Draw| {
            let each = scaled.iter().map(|&(a, b, scale)| side((draw.inside[a] - draw.inside[b]) * scale));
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

/// Sums the units' values by block.
fn pool(blocks: &[u32], values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![0.0; blocks.len().min(MOST_BLOCKS)];
    blocks.iter().zip(values).for_each(|(&block, value)| sums[block as usize] += value);
    sums
}
