//! Choosing among models on the same predictions that score them: which one wins, which others could be the
//! best, whether it beats guessing, and what it will score on new rows.
//!
//! Each unit's influence on each model's score gives the covariance of the scores. The rest is the theory of
//! multiple comparisons with the best (Hsu 1984) for normal errors, with Student's t where units are few.

mod contestant;
mod covariance;
mod differences;
mod estimate;
mod sets;

pub use contestant::Contestant;
pub use estimate::{Estimate, LearningCurve};
use seed::Seed;
pub use sets::Lead;

use self::differences::Differences;
use crate::distribution::t_critical;
use crate::metrics::{Confidence, Metric, Units};

/// The normal quantile for a power of 80%.
const POWER_QUANTILE: f64 = 0.8416;

/// What critical values are multiplied by where no model beats chance. On noise a stable model scores worst when its
/// fits happen to be near zero, which is also when its variance looks smallest. Without this, one of two equal linear
/// models is left out 7% of the time under AUC.
const CAUTION_WITHOUT_SIGNAL: f64 = 1.25;

/// A comparison of models on one set of units.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    /// What the scores are means over.
    pub units: &'a Units,
    /// The metric that is quoted, and by which models tie.
    pub metric: Metric,
    /// Another metric that chooses the winner among the models that tie.
    pub criterion: Option<Metric>,
    /// A metric on which every kind of guessing has the same score, and that score. Unset where the baseline
    /// is a random guess, so that every guess is as good as that.
    pub association: Option<(Metric, f64)>,
    /// The chance of each kind of error.
    pub alpha: f64,
    /// The seed of the simulated errors.
    pub seed: Seed,
}

/// What a selection found. Models are named by their indices among the contestants.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// The winner, then the others from the best to the worst. Equal scores keep the order of the contestants.
    pub order: Vec<usize>,
    /// The models that could be the best, in that order. The best one is among them with probability 1 − alpha.
    pub tied: Vec<usize>,
    /// For each model that cannot be the best, the one that leads it most clearly.
    pub beaten_by: Vec<Option<usize>>,
    /// Whether the winner is reliably better than guessing.
    pub beats_chance: bool,
    /// How far each model is behind the winner. Empty where there is only one unit.
    pub gaps: Vec<Gap>,
    /// How much each model's score would be flattered, had it been chosen among the models that tie. A baseline
    /// learns nothing that could be lucky.
    optimism: Vec<f64>,
}

/// How much worse a model scores than the winner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    /// In the units of the metric. It is negative for a model that scores better.
    pub value: f64,
    /// Its standard error.
    pub error: f64,
    /// The half-width of its interval in standard errors, which allows for the winner's having been chosen.
    pub critical: f64,
}

impl Gap {
    /// The least and the most that the true gap could be.
    pub fn interval(self) -> [f64; 2] {
        [-1.0, 1.0].map(|side| self.value + side * self.critical * self.error)
    }

    /// How many times as many units would show a true gap of this size four times in five.
    pub fn growth_to_show(self, size: f64) -> f64 {
        ((self.critical + POWER_QUANTILE) * self.error / size).powi(2)
    }
}

impl Selection<'_> {
    /// Chooses among at least one contestant. `baseline` is the one that only guesses, if it has a score.
    pub fn choose(&self, contestants: &[&Contestant], baseline: Option<usize>) -> Choice {
        let mut order: Vec<usize> = (0..contestants.len()).collect();
        order.sort_by(|&a, &b| {
            self.choosing_score(contestants[b]).total_cmp(&self.choosing_score(contestants[a]))
        });
        let Some(df) = self.units.degrees_of_freedom() else {
            let (optimism, beaten_by) = (vec![0.0; order.len()], vec![None; order.len()]);
            return Choice {
                tied: order.clone(),
                order,
                beaten_by,
                beats_chance: false,
                gaps: Vec::new(),
                optimism,
            };
        };
        let differences = Differences::new(self, contestants, df);
        let beats_chance = self.beat_chance(&differences, contestants, baseline);
        let caution = if beats_chance.contains(&true) { 1.0 } else { CAUTION_WITHOUT_SIGNAL };
        let standings = compare_with_the_best(&differences, caution);

        // The winner is the first in order that could be the best and, if any such model does, beats guessing.
        let could_be_best = |model: usize| standings[model].beaten_by.is_none();
        let first = |holds: &dyn Fn(usize) -> bool| order.iter().position(|&model| holds(model));
        let rank =
            first(&|model| could_be_best(model) && beats_chance[model]).or_else(|| first(&could_be_best));
        order[..=rank.expect("no model beats the highest score")].rotate_right(1);
        let (winner, beats_chance) = (order[0], beats_chance[order[0]]);

        let only_guesses =
            |model: usize| baseline.is_some_and(|baseline| differences.are_twins(model, baseline));
        let is_tied = |&model: &usize| if only_guesses(model) { !beats_chance } else { could_be_best(model) };
        let tied: Vec<usize> = order.iter().copied().filter(is_tied).collect();
        let gap = |model: usize| {
            let contrast = Differences::between(winner, model);
            let error = if model == winner { 0.0 } else { differences.standard_error(contrast) };
            Gap { value: differences.lead(contrast), error, critical: standings[model].critical }
        };
        let corrected = estimate::score_of_choosing(self, &differences, contestants, &tied);
        let optimism = |model: usize| {
            if only_guesses(model) { 0.0 } else { (differences.scores[model] - corrected).max(0.0) }
        };
        let (gaps, optimism) =
            (differences.models().map(gap).collect(), differences.models().map(optimism).collect());
        let beaten_by = standings.iter().map(|standing| standing.beaten_by).collect();
        Choice { order, tied, beaten_by, beats_chance, gaps, optimism }
    }

    /// Estimates a model's score on new units, once it is trained on all rows.
    pub fn estimate(
        &self,
        choice: &Choice,
        contestants: &[&Contestant],
        model: usize,
        curve: Option<LearningCurve>,
    ) -> Estimate {
        Estimate::new(self, contestants[model].quoted.score, choice.optimism[model], curve)
    }

    /// A contestant's score by the metric that chooses, signed so that more is better.
    fn choosing_score(&self, contestant: &Contestant) -> f64 {
        match self.criterion.zip(contestant.criterion.as_ref()) {
            Some((criterion, own)) => criterion.signed(own.score.value),
            None => self.metric.signed(contestant.quoted.score.value),
        }
    }

    /// Whether each model beats the baseline by more than the luckiest of the models would. That is not
    /// enough: a coin beats the baseline's F1, and so does anything when rows are left out one at a time.
    /// So its predictions must also be associated with the truth.
    fn beat_chance(
        &self,
        differences: &Differences,
        contestants: &[&Contestant],
        baseline: Option<usize>,
    ) -> Vec<bool> {
        // A random guess's score varies by luck, which must not be held fixed as class counts are.
        let over = |model: usize, baseline: usize| match self.association {
            Some(_) => differences.given_class_counts(model, baseline),
            None => Differences::between(model, baseline),
        };
        let critical = match baseline {
            Some(baseline) => differences
                .critical_value(&differences.models().map(|model| over(model, baseline)).collect::<Vec<_>>()),
            None => t_critical((2.0 * self.alpha / contestants.len() as f64).min(0.5), differences.df),
        };
        let is_associated = |model: usize| {
            self.association.is_none_or(|(metric, guessing)| {
                let interval = |score| Confidence::at(self.units, critical).interval(metric, score);
                contestants[model].association.and_then(interval).is_some_and(|[low, _]| low > guessing)
            })
        };
        let beats_baseline =
            |model: usize| baseline.is_none_or(|baseline| differences.t(over(model, baseline)) > critical);
        differences.models().map(|model| beats_baseline(model) && is_associated(model)).collect()
    }
}

/// The test of whether one model could be the best.
struct Standing {
    /// The lead over it, in standard errors, that rules it out.
    critical: f64,
    beaten_by: Option<usize>,
}

/// Tests each model against the others, one-sidedly. A model is beaten if another leads it by more than the luckiest
/// of its equals would. A model that is itself clearly behind is no equal of the best, so it does not count among
/// those. No critical value is below that of a two-sided test, so that a gap's interval covers as it should.
fn compare_with_the_best(differences: &Differences, caution: f64) -> Vec<Standing> {
    let least_critical = differences.two_sided_critical_value();
    let lead = |other: usize, model: usize| differences.t(Differences::between(other, model));
    let clearest_leader = |model: usize| {
        differences
            .models()
            .fold(model, |best, other| if lead(other, model) > lead(best, model) { other } else { best })
    };
    let leaders: Vec<usize> = differences.models().map(clearest_leader).collect();
    let deficits: Vec<f64> = differences.models().map(|model| lead(leaders[model], model)).collect();
    let standing = |model: usize| {
        let equals = differences.models().filter(|&other| other != model && deficits[other] < least_critical);
        let contrasts: Vec<_> = equals.map(|other| Differences::between(other, model)).collect();
        let critical = caution * differences.critical_value(&contrasts).max(least_critical);
        Standing { critical, beaten_by: (deficits[model] > critical).then_some(leaders[model]) }
    };
    differences.models().map(standing).collect()
}
