//! The differences between the models' scores, and their standard errors.

use super::covariance::{Contrast, Draws, Gram, ROUNDING};
use super::{Contestant, Selection};
use crate::distribution::t_critical;

/// Every model's quoted score, signed so that more is better, with the means to compare any two.
pub(super) struct Differences<'a> {
    selection: &'a Selection<'a>,
    pub scores: Vec<f64>,
    /// Of the influences on each model's quoted score, then on each model's criterion.
    pub covariance: Gram,
    /// Of the deviations between repeats.
    deviations: Gram,
    /// Of the errors that `covariance` describes, before they are signed.
    pub draws: Draws,
    pub df: f64,
    /// The square of what one trial can change. It is added to each variance, since two models that never
    /// disagreed still might.
    variance_floor: f64,
}

impl<'a> Differences<'a> {
    pub fn new(selection: &'a Selection, contestants: &[&Contestant], df: f64) -> Self {
        let Selection { units, metric, seed, .. } = *selection;
        let quoted = || contestants.iter().map(|contestant| &contestant.quoted);
        let criteria = contestants.iter().filter_map(|contestant| contestant.criterion.as_ref());
        let covariance =
            Gram::new(&quoted().chain(criteria).map(|score| &score.influences[..]).collect::<Vec<_>>());
        let deviations: Vec<Vec<f64>> = quoted().map(|score| score.deviations.concat()).collect();
        let trials = quoted().map(|quoted| units.trials(quoted.score)).fold(1.0, f64::max);
        Self {
            selection,
            scores: quoted().map(|quoted| metric.signed(quoted.score.value)).collect(),
            draws: Draws::new(&covariance, seed),
            covariance,
            deviations: Gram::new(&deviations.iter().map(Vec::as_slice).collect::<Vec<_>>()),
            df,
            variance_floor: (metric.disagreement / trials).powi(2),
        }
    }

    pub fn models(&self) -> std::ops::Range<usize> {
        0..self.scores.len()
    }

    /// The plain difference of two models.
    pub fn between(first: usize, second: usize) -> Contrast {
        Contrast { first, second, slope: 1.0 }
    }

    /// The difference between a model and a baseline whose score varies with the class counts alone. Regressing
    /// the baseline out holds those counts fixed.
    pub fn given_class_counts(&self, model: usize, baseline: usize) -> Contrast {
        let variance = self.covariance.at(baseline, baseline);
        let slope =
            if variance.sqrt() > ROUNDING { self.covariance.at(model, baseline) / variance } else { 0.0 };
        Contrast { first: model, second: baseline, slope }
    }

    /// How much better the first model scores than the second.
    pub fn lead(&self, contrast: Contrast) -> f64 {
        self.scores[contrast.first] - self.scores[contrast.second]
    }

    pub fn standard_error(&self, Contrast { first, second, slope }: Contrast) -> f64 {
        let units = self.selection.units;
        let test = units.test_variance(self.covariance.of_difference(first, second, slope));
        let training = units.training_variance(test, self.deviations.of_difference(first, second, slope));
        (test + training + self.variance_floor).sqrt()
    }

    /// A lead in standard errors.
    pub fn t(&self, contrast: Contrast) -> f64 {
        self.lead(contrast) / self.standard_error(contrast)
    }

    /// The value that the largest t among these contrasts exceeds by chance with probability alpha.
    pub fn critical_value(&self, contrasts: &[Contrast]) -> f64 {
        self.draws.critical_value(&self.covariance, contrasts, self.selection.alpha, self.df)
    }

    /// The critical value of an ordinary two-sided comparison.
    pub fn two_sided_critical_value(&self) -> f64 {
        t_critical(self.selection.alpha, self.df)
    }

    /// Whether two models score the same on every unit.
    pub fn are_twins(&self, a: usize, b: usize) -> bool {
        let spread = self.covariance.of_difference(a, b, 1.0).sqrt();
        spread <= 1e-6 * self.covariance.at(a, a).sqrt() + ROUNDING
            && (self.scores[a] - self.scores[b]).abs() < ROUNDING
    }
}
