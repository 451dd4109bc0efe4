//! How well scores put the rows of one class above the rest: AUC and average precision.
//!
//! Scores from different folds come from different fits, and a fit's prior runs against its test rows:
//! the more positives were held out, the fewer it saw. So AUC counts pairs within folds, and wherever
//! folds must be pooled, [`comparable`] first takes out what is due to the prior alone.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::design::span;
use super::{Design, Fold, Predicted, Undefined};

/// A metric of one class against the rest.
pub(super) type OfClass = fn(&Design, &Predicted, usize, &mut [f64]) -> Result<f64, Undefined>;

/// The share of (positive, negative) pairs that are in the right order; a tie counts half. Each
/// prediction's influence, from its placement (DeLong et al. 1988), is added to `influence`.
pub(super) fn auc(
    design: &Design,
    predicted: &Predicted,
    class: usize,
    influence: &mut [f64],
) -> Result<f64, Undefined> {
    let rankings = Ranking::for_auc(design, predicted, class);
    let pairs: f64 = rankings.iter().map(|ranking| ranking.positives * ranking.negatives).sum();
    if pairs == 0.0 {
        return Err(Undefined::ClassAbsent);
    }
    let placements: Vec<_> = rankings.iter().map(Ranking::placements).collect();
    let won = |(ranking, placements): (&Ranking, &Vec<[f64; 2]>)| -> f64 {
        ranking.counts.iter().zip(placements).map(|(count, placed)| f64::from(count[1]) * placed[1]).sum()
    };
    let auc = rankings.iter().zip(&placements).map(won).sum::<f64>() / pairs;
    for (ranking, mut effects) in rankings.iter().zip(placements) {
        // A pair has two rows, so a fold's departure from the overall AUC shows in the placements twice. Where
        // units hold both classes, both rows are often of one unit, and it must count once.
        let own_pairs = ranking.positives * ranking.negatives;
        let is_counted_once = !design.units.are_pure && own_pairs > 0.0;
        let centre = if is_counted_once { auc.midpoint(won((ranking, &effects)) / own_pairs) } else { auc };
        for [negative, positive] in &mut effects {
            *negative = (*negative - centre * ranking.positives) / pairs;
            *positive = (*positive - centre * ranking.negatives) / pairs;
        }
        ranking.spread(&effects, influence);
    }
    Ok(auc)
}

/// The mean over the positives of the precision at their scores, with each repeat's folds pooled: within
/// small folds it would be biased upwards. Each prediction's influence is added to `influence`.
pub(super) fn average_precision(
    design: &Design,
    predicted: &Predicted,
    class: usize,
    influence: &mut [f64],
) -> Result<f64, Undefined> {
    let positives = design.class_sizes[class] as f64;
    if positives == 0.0 || design.class_sizes[class] == design.len() {
        return Err(Undefined::ClassAbsent);
    }
    let mut sum = 0.0;
    for folds in design.repeats() {
        let ranking = Ranking::pooled(design, predicted, class, folds);
        let (own_sum, mut effects) = ranking.precisions();
        let mean = own_sum / ranking.positives.max(1.0);
        for [negative, positive] in &mut effects {
            (*negative, *positive) = (*negative / positives, (*positive - mean) / positives);
        }
        ranking.spread(&effects, influence);
        sum += own_sum;
    }
    Ok(sum / positives)
}

/// Predictions ranked only as finely as these metrics need. With the positives' distinct scores in
/// ascending order, level 2k + 1 is the k-th of them and level 2k is the gap below it. So only the
/// positives are sorted, which among many classes is a small part of the rows.
pub(crate) struct Ranking {
    range: Range<usize>,
    /// For each prediction, twice its level, plus one if it is positive.
    indices: Vec<u32>,
    /// The negatives and the positives at each level.
    pub counts: Vec<[u32; 2]>,
    pub positives: f64,
    pub negatives: f64,
}

impl Ranking {
    /// The rankings within which the AUC counts pairs: the folds, or whole repeats where folds hold one class each.
    pub fn for_auc(design: &Design, predicted: &Predicted, class: usize) -> Vec<Self> {
        let rank = |folds: &[Fold]| Self::pooled(design, predicted, class, folds);
        if design.meets_rest[class] {
            design.folds.chunks(1).map(rank).collect()
        } else {
            design.repeats().map(rank).collect()
        }
    }

    /// Ranks consecutive folds together.
    pub fn pooled(design: &Design, predicted: &Predicted, class: usize, folds: &[Fold]) -> Self {
        let range = span(folds);
        let scores = comparable(design, predicted, class, folds);
        let is_positive = design.truth[range.clone()].iter().map(|&truth| truth as usize == class);
        let own = scores.iter().zip(is_positive.clone()).filter(|(_, own)| *own);
        let mut thresholds: Vec<u64> = own.map(|(&score, _)| sort_key(score)).collect();
        let positives = thresholds.len();
        thresholds.sort_unstable();
        thresholds.dedup();
        let mut counts = vec![[0; 2]; 2 * thresholds.len() + 1];
        thresholds.push(u64::MAX);
        let mut indices = levels(&scores, &thresholds);
        for (index, is_positive) in indices.iter_mut().zip(is_positive) {
            counts[*index as usize][usize::from(is_positive)] += 1;
            *index = 2 * *index + u32::from(is_positive);
        }
        Self {
            indices,
            counts,
            positives: positives as f64,
            negatives: (range.len() - positives) as f64,
            range,
        }
    }

    /// For each level, the pairs that a negative there, and a positive there, puts in the right order.
    fn placements(&self) -> Vec<[f64; 2]> {
        let (mut negatives_below, mut positives_above) = (0.0, self.positives);
        let index = |count: &[u32; 2]| {
            let [negatives, positives] = count.map(f64::from);
            let placed = [positives_above - positives / 2.0, negatives_below + negatives / 2.0];
            negatives_below += negatives;
            positives_above -= positives;
            placed
        };
        self.counts.iter().map(index).collect()
    }

    /// The sum of the positives' precisions, and for each level what one more negative, or positive,
    /// would add to it. A newcomer changes the precision of every positive at its level or below.
    fn precisions(&self) -> (f64, Vec<[f64; 2]>) {
        let (mut hits, mut called) = (self.positives, self.positives + self.negatives);
        let (mut sum, mut lowered, mut raised) = (0.0, 0.0, 0.0);
        let effect = |count: &[u32; 2]| {
            let [negatives, positives] = count.map(f64::from);
            let share = 1.0 / called.max(1.0);
            let precision = hits / called.max(1.0);
            sum += positives * precision;
            lowered -= positives * precision * share;
            raised += positives * (1.0 - precision) * share;
            hits -= positives;
            called -= positives + negatives;
            [lowered, precision + raised]
        };
        let effects = self.counts.iter().map(effect).collect();
        (sum, effects)
    }

    /// Adds to each prediction's influence the effect of its level and side.
    fn spread(&self, effects: &[[f64; 2]], influence: &mut [f64]) {
        let effects = effects.as_flattened();
        for (influence, &index) in influence[self.range.clone()].iter_mut().zip(&self.indices) {
            *influence += effects[index as usize];
        }
    }
}

/// An integer that sorts as the score does. Adding zero first turns −0 into 0.
fn sort_key(score: f64) -> u64 {
    let bits = (score + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

/// Each score's level among ascending thresholds, the last of which is above every score. Several
/// searches advance in step and without branches, so that their loads overlap.
fn levels(scores: &[f64], thresholds: &[u64]) -> Vec<u32> {
    const LANES: usize = 8;
    let mut levels = Vec::with_capacity(scores.len() + LANES);
    for chunk in scores.chunks(LANES) {
        let keys: [u64; LANES] =
            std::array::from_fn(|lane| chunk.get(lane).map_or(0, |&score| sort_key(score)));
        let mut below = [0; LANES];
        let mut width = thresholds.len();
        while width > 1 {
            let half = width / 2;
            for (below, &key) in below.iter_mut().zip(&keys) {
                *below = std::hint::select_unpredictable(
                    thresholds[*below + half - 1] < key,
                    *below + half,
                    *below,
                );
            }
            width -= half;
        }
        let level = |lane: usize| 2 * below[lane] as u32 + u32::from(thresholds[below[lane]] == keys[lane]);
        levels.extend(std::array::from_fn::<_, LANES, _>(level));
    }
    levels.truncate(scores.len());
    levels
}

/// The scores of consecutive folds, such that a model that knows only the prior ties every row.
fn comparable<'a>(design: &Design, predicted: &'a Predicted, class: usize, folds: &[Fold]) -> Cow<'a, [f64]> {
    let scores = &predicted.scores[class];
    let is_flat =
        |fold: &Fold| scores[fold.range.clone()].iter().all(|&score| score == scores[fold.range.start]);
    if folds.len() > 1 && design.meets_rest[class] && folds.iter().all(is_flat) {
        vec![0.0; span(folds).len()].into()
    } else if folds.len() > 1 && !design.meets_rest[class] && predicted.probabilities {
        without_priors(scores, class, folds).into()
    } else {
        scores[span(folds)].into()
    }
}

/// Each probability's odds, divided by the odds of its fold's prior. A probability that recurs under
/// different priors, such as two votes of five, does not follow the prior; dividing would break its
/// ties in favour of the true class, so it is divided by the mean prior's odds instead.
fn without_priors(scores: &[f64], class: usize, folds: &[Fold]) -> Vec<f64> {
    let each =
        || folds.iter().flat_map(|fold| scores[fold.range.clone()].iter().map(|&p| (p, fold.priors[class])));
    let mean_prior = folds.iter().map(|fold| fold.priors[class]).sum::<f64>() / folds.len() as f64;
    let mut priors = HashMap::new();
    for (p, prior) in each() {
        let known = priors.entry(sort_key(p)).or_insert(prior);
        if *known != prior {
            *known = mean_prior;
        }
    }
    let odds_ratio = |(p, _): (f64, f64)| {
        let prior = priors[&sort_key(p)];
        // The prior of a class that is missing from the training rows is zero, as is its probability.
        if p == prior { 1.0 } else { p * (1.0 - prior) / ((1.0 - p).max(0.0) * prior) }
    };
    each().map(odds_ratio).collect()
}
