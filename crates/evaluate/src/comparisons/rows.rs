//! From named samples to rows of comparisons. A run's models and a user's columns both come this way.

use artifact::records::Comparison;
use pipeline::{Adjustment, Scheme};
use rayon::prelude::*;
use stats::describe::differences;
use stats::{Discordance, Effect, Outcome, Placements, Posterior, Ranking, Tested, Undefined};

use super::catalogue::{OnFolds, OnHits, OnRanks, TestSettings, TwoSample};

/// The things that are compared, and the data of each.
pub(crate) struct Samples<T> {
    pub names: Vec<String>,
    pub values: Vec<T>,
}

/// Numbers that line up: the i-th of each sample is of the same row, subject, fold or task. NaN is missing.
pub(crate) type Numbers = Samples<Vec<f64>>;

impl<T> FromIterator<(String, T)> for Samples<T> {
    fn from_iter<I: IntoIterator<Item = (String, T)>>(samples: I) -> Self {
        let (names, values) = samples.into_iter().unzip();
        Self { names, values }
    }
}

impl<T: Sync> Samples<T> {
    /// A row for every pair of samples.
    pub fn pairs(&self, compare: impl Fn(&T, &T) -> Comparison + Sync) -> Vec<Comparison> {
        self.chosen_pairs(self.names.len(), |a, b| compare(&self.values[a], &self.values[b]))
    }

    /// A row for each of the `first` samples against every later one.
    fn chosen_pairs(
        &self,
        first: usize,
        compare: impl Fn(usize, usize) -> Comparison + Sync,
    ) -> Vec<Comparison> {
        let pairs: Vec<_> = (0..first).flat_map(|a| (a + 1..self.names.len()).map(move |b| (a, b))).collect();
        let name = |sample: usize| Some(self.names[sample].clone());
        pairs.into_par_iter().map(|(a, b)| Comparison { a: name(a), b: name(b), ..compare(a, b) }).collect()
    }
}

impl Samples<Vec<bool>> {
    /// With each row's subject, McNemar's test takes its clustered form.
    pub fn on_hits(&self, test: OnHits, subjects: Option<&[u32]>, alpha: f64) -> Vec<Comparison> {
        match (test, subjects) {
            (OnHits::McNemar(form), None) => {
                self.pairs(|a, b| row(stats::mcnemar(Discordance::of(a, b), form, alpha)))
            }
            (OnHits::McNemar(_), Some(subjects)) => {
                let shares = |hits: &Vec<bool>| {
                    present(&unit_means(subjects, hits.iter().map(|&is_hit| f64::from(is_hit))))
                };
                let shares =
                    Samples { names: self.names.clone(), values: self.values.iter().map(shares).collect() };
                shares.pairs(|a, b| Comparison {
                    clustered: true,
                    ..row(stats::clustered_mcnemar(&differences(a, b), alpha))
                })
            }
            (OnHits::Cochran, None) => vec![row(stats::cochran_q(&self.values))],
            (OnHits::Cochran, Some(_)) => vec![row(Err(clustered("mcnemar")))],
        }
    }
}

impl Samples<Result<Placements, Undefined>> {
    pub fn delong(&self, has_subjects: bool, alpha: f64) -> Vec<Comparison> {
        if has_subjects {
            return vec![row(Err(clustered("corrected-t or bootstrap with the metric auc")))];
        }
        self.pairs(|a, b| match (a, b) {
            (Ok(a), Ok(b)) => row(stats::delong(a, b, alpha)),
            (Err(reason), _) | (_, Err(reason)) => row(Err(reason.clone())),
        })
    }
}

fn clustered(hint: &str) -> Undefined {
    Undefined(format!("it takes rows as independent, and these share subjects; use {hint}"))
}

impl Numbers {
    pub fn paired(&self, test: TwoSample, settings: TestSettings) -> Vec<Comparison> {
        self.pairs(|a, b| {
            let (a, b) = complete_pairs(a, b);
            row(test(&a, &b, settings))
        })
    }

    /// `test_to_train` is the ratio of a split's test rows to its training rows.
    pub fn on_folds(&self, test: OnFolds, test_to_train: f64, settings: TestSettings) -> Vec<Comparison> {
        let TestSettings { alpha, rope, .. } = settings;
        self.pairs(|a, b| {
            let differences = present(&differences(a, b));
            match test {
                OnFolds::Corrected => row(stats::corrected_t(&differences, test_to_train, alpha)),
                OnFolds::Fixed(test) => row(test(&differences, alpha)),
                OnFolds::Bayesian => match stats::bayesian_t(&differences, test_to_train, rope, alpha) {
                    Ok(posterior) => posterior_row(posterior, differences.len(), rope),
                    Err(reason) => row(Err(reason)),
                },
            }
        })
    }

    /// Ranks the samples within each task in which all have a score.
    pub fn ranking(&self, higher_is_better: bool, alpha: f64) -> Result<Ranking, Undefined> {
        let is_complete = |task: usize| self.values.iter().all(|scores| !scores[task].is_nan());
        let tasks: Vec<_> =
            (0..self.values.first().map_or(0, Vec::len)).filter(|&task| is_complete(task)).collect();
        let sign = if higher_is_better { 1.0 } else { -1.0 };
        let signed_scores =
            |scores: &Vec<f64>| tasks.iter().map(|&task| sign * scores[task]).collect::<Vec<_>>();
        Ranking::new(&self.values.iter().map(signed_scores).collect::<Vec<_>>(), alpha)
    }

    /// The first sample is the control of the Bonferroni-Dunn test.
    pub fn on_ranks(&self, test: OnRanks, ranking: &Result<Ranking, Undefined>) -> Vec<Comparison> {
        let simultaneous =
            |outcome: Outcome| Comparison { p_adjusted: Some(outcome.p.value()), ..row(Ok(outcome)) };
        match (test, ranking) {
            (_, Err(reason)) => vec![row(Err(reason.clone()))],
            (OnRanks::All(test), Ok(ranking)) => vec![row(Ok(test(ranking)))],
            (OnRanks::Nemenyi, Ok(ranking)) => {
                self.chosen_pairs(self.names.len(), |a, b| simultaneous(ranking.nemenyi(a, b)))
            }
            (OnRanks::BonferroniDunn, Ok(ranking)) => {
                self.chosen_pairs(1, |control, other| simultaneous(ranking.bonferroni_dunn(control, other)))
            }
        }
    }
}

/// The repeats and folds that a test's name asks for.
pub(crate) fn scheme_of(test: &str) -> Option<Scheme> {
    [Scheme::FIVE_BY_TWO, Scheme::TEN_BY_TEN].into_iter().find(|scheme| test.starts_with(scheme.name))
}

/// The numbers and the method of a row; the caller says what was compared.
pub(crate) fn row(tested: Tested) -> Comparison {
    match tested {
        Ok(Outcome { n, statistic, df, df2, p, effect, method }) => Comparison {
            statistic: Some(statistic).filter(|statistic| statistic.is_finite()),
            df,
            df2,
            p: Some(p.value()),
            log10_p: Some(p.log10()),
            ..effect_row(n, effect, method)
        },
        Err(reason) => Comparison { method: format!("no result: {reason}"), ..Comparison::default() },
    }
}

pub(crate) fn effect_row(n: usize, effect: Effect, method: String) -> Comparison {
    let (low, high) = effect.interval.unzip();
    let (effect_name, effect) = (Some(effect.name.into()), Some(effect.value));
    Comparison { n, effect_name, effect, low, high, method, ..Comparison::default() }
}

fn posterior_row(posterior: Posterior, folds: usize, rope: f64) -> Comparison {
    let Posterior { a_greater, equivalent, b_greater, effect } = posterior;
    let method = format!(
        "posterior: a greater {a_greater:.3}, within ±{rope} {equivalent:.3}, b greater {b_greater:.3}"
    );
    Comparison {
        p_a_greater: Some(a_greater),
        p_equivalent: Some(equivalent),
        p_b_greater: Some(b_greater),
        ..effect_row(folds, effect, method)
    }
}

/// Makes the rows one family: they get the task and test, and each p is adjusted for the others.
pub(crate) fn family(
    mut rows: Vec<Comparison>,
    task: Option<&str>,
    test: &str,
    how: Adjustment,
) -> Vec<Comparison> {
    for row in &mut rows {
        (row.task, row.test) = (task.map(Into::into), test.into());
    }
    adjust(&mut rows, how);
    rows
}

/// A row whose test has adjusted it already stays as it is.
pub(crate) fn adjust(rows: &mut [Comparison], how: Adjustment) {
    let p: Vec<_> = rows.iter().filter_map(|row| row.p).collect();
    let adjusted = match how {
        Adjustment::Holm => stats::holm(&p),
        Adjustment::BenjaminiHochberg => stats::benjamini_hochberg(&p),
    };
    for (row, adjusted) in rows.iter_mut().filter(|row| row.p.is_some()).zip(adjusted) {
        row.p_adjusted.get_or_insert(adjusted);
    }
}

pub(crate) fn measuring(mut rows: Vec<Comparison>, measure: &str) -> Vec<Comparison> {
    rows.iter_mut().for_each(|row| row.measure = Some(measure.into()));
    rows
}

pub(crate) fn present(values: &[f64]) -> Vec<f64> {
    values.iter().copied().filter(|value| !value.is_nan()).collect()
}

fn complete_pairs(a: &[f64], b: &[f64]) -> (Vec<f64>, Vec<f64>) {
    a.iter().zip(b).filter(|(a, b)| !a.is_nan() && !b.is_nan()).unzip()
}

/// The mean of each unit's values, given each value's unit. NaN is missing.
pub(crate) fn unit_means(units: &[u32], values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); units.iter().max().map_or(0, |&last| last as usize + 1)];
    for (&unit, value) in units.iter().zip(values).filter(|(_, value)| !value.is_nan()) {
        let (sum, count) = &mut sums[unit as usize];
        (*sum, *count) = (*sum + value, *count + 1.0);
    }
    sums.into_iter().map(|(sum, count)| sum / count).collect()
}
