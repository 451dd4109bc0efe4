//! One model's value, variance and influences under any metric.

use std::cell::OnceCell;

use super::confusion::{Average, Gradient, Margins};
use super::ranking::{self, OfClass};
use super::{Confusion, Design, Formula, Metric, Predicted, Undefined};

/// A metric's value on some predictions, and how far it can be trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    pub value: f64,
    /// Over draws of the test units, with the fits held fixed.
    pub variance: f64,
    /// The share of the predictions that it rests on: for sensitivity, the positives' share.
    pub support: f64,
}

/// Scores one model. Work that several metrics share is done once.
pub struct Scorer<'a> {
    design: &'a Design,
    predicted: &'a Predicted,
    confusion: Confusion,
    /// Where units have several predictions: each unit's cells of the confusion matrix.
    tallies: OnceCell<Vec<Tally>>,
    auc: OnceCell<Result<Ranked, Undefined>>,
    average_precision: OnceCell<Result<Ranked, Undefined>>,
}

/// A ranking metric, averaged over the scored classes.
struct Ranked {
    score: Score,
    by_class: Vec<Option<f64>>,
    influences: Vec<f64>,
}

/// How often a unit's rows of one class were given one label.
struct Tally {
    unit: u32,
    truth: u32,
    predicted: u32,
    count: u32,
}

impl<'a> Scorer<'a> {
    pub fn new(design: &'a Design, predicted: &'a Predicted) -> Self {
        assert_eq!(design.len(), predicted.labels.len(), "the model predicts every row of the design");
        Self {
            design,
            predicted,
            confusion: Confusion::new(design.classes, &design.truth, &predicted.labels),
            tallies: OnceCell::new(),
            auc: OnceCell::new(),
            average_precision: OnceCell::new(),
        }
    }

    /// The value alone, over all repeats.
    pub fn value(&self, metric: Metric) -> Result<f64, Undefined> {
        if metric.uses_labels() {
            Ok(self.counted(metric, &self.confusion.margins)?.0)
        } else {
            Ok(self.score(metric)?.value)
        }
    }

    pub fn score(&self, metric: Metric) -> Result<Score, Undefined> {
        match metric.formula {
            Formula::Auc | Formula::AveragePrecision => Ok(self.ranked(metric)?.score),
            Formula::Rate(..) | Formula::Agreement(..) if !self.design.is_clustered() => {
                let (value, support) = self.counted(metric, &self.confusion.margins)?;
                let gradient = self.gradient(metric);
                let square = |&(truth, predicted, count): &(usize, usize, usize)| {
                    count as f64 * gradient.influence(truth, predicted).powi(2)
                };
                Ok(self.summary(value, self.confusion.cells.iter().map(square).sum(), support))
            }
            _ => Ok(self.linearised(metric)?.0),
        }
    }

    /// The score, and each unit's influence on it. The influences sum to zero.
    pub fn linearised(&self, metric: Metric) -> Result<(Score, Vec<f64>), Undefined> {
        let (value, support, influences) = match metric.formula {
            Formula::Auc | Formula::AveragePrecision => {
                return self.ranked(metric).map(|ranked| (ranked.score, ranked.influences.clone()));
            }
            Formula::Rate(..) | Formula::Agreement(..) => {
                let (value, support) = self.counted(metric, &self.confusion.margins)?;
                (value, support, self.count_influences(&self.gradient(metric)))
            }
            Formula::Loss(_) if !self.predicted.probabilities => return Err(Undefined::NoProbabilities),
            Formula::Loss(_) if self.design.is_empty() => return Err(Undefined::ClassAbsent),
            Formula::Loss(loss) => {
                let truth = self.design.truth.iter().enumerate();
                let losses: Vec<_> =
                    truth.map(|(i, &truth)| loss(self.predicted, i, truth as usize)).collect();
                self.averaged(&losses)
            }
            Formula::OfQuery(_) => self.averaged(metric.by_query(self.predicted)),
        };
        Ok((self.summary(value, sum_of_squares(&influences), support), influences))
    }

    /// The value for one class against the rest. None where it is undefined, or the metric has no such form.
    pub fn of_class(&self, metric: Metric, class: usize) -> Option<f64> {
        match metric.formula {
            Formula::Rate(rate, Average::Positive) => {
                Some(self.confusion.margins.rate(rate, Average::Positive, Some(class)).ok()?.0)
            }
            Formula::Auc | Formula::AveragePrecision => self.ranked(metric).ok()?.by_class[class],
            _ => None,
        }
    }

    /// A metric of the confusion matrix, and the predictions that it rests on.
    fn counted(&self, metric: Metric, margins: &Margins) -> Result<(f64, f64), Undefined> {
        match metric.formula {
            Formula::Rate(rate, average) => margins.rate(rate, average, self.design.positive),
            Formula::Agreement(agreement, _) => Ok((agreement(margins)?, self.design.len() as f64)),
            _ => unreachable!("{} does not come from the confusion matrix", metric.name),
        }
    }

    fn gradient(&self, metric: Metric) -> Gradient {
        self.confusion.margins.gradient(|margins| Ok(self.counted(metric, margins)?.0))
    }

    fn count_influences(&self, gradient: &Gradient) -> Vec<f64> {
        let mut influences = vec![0.0; self.design.unit_sizes.len()];
        for tally in self.tallies.get_or_init(|| self.tally()) {
            let influence = gradient.influence(tally.truth as usize, tally.predicted as usize);
            influences[tally.unit as usize] += f64::from(tally.count) * influence;
        }
        influences
    }

    /// Most repeats of a row agree, so each prediction joins its unit's latest tally where it can.
    fn tally(&self) -> Vec<Tally> {
        let mut tallies: Vec<Tally> = Vec::with_capacity(self.design.unit_sizes.len());
        let mut latest = vec![usize::MAX; self.design.unit_sizes.len()];
        for ((&unit, &truth), &predicted) in
            self.design.units.iter().zip(&self.design.truth).zip(&self.predicted.labels)
        {
            match tallies.get_mut(latest[unit as usize]) {
                Some(tally) if (tally.truth, tally.predicted) == (truth, predicted) => tally.count += 1,
                _ => {
                    latest[unit as usize] = tallies.len();
                    tallies.push(Tally { unit, truth, predicted, count: 1 });
                }
            }
        }
        tallies
    }

    fn ranked(&self, metric: Metric) -> Result<&Ranked, Undefined> {
        let (cell, of_class): (_, OfClass) = match metric.formula {
            Formula::Auc => (&self.auc, ranking::auc),
            _ => (&self.average_precision, ranking::average_precision),
        };
        cell.get_or_init(|| self.rank(of_class)).as_ref().map_err(|reason| *reason)
    }

    fn rank(&self, of_class: OfClass) -> Result<Ranked, Undefined> {
        if self.predicted.scores.is_empty() {
            return Err(Undefined::NoScores);
        }
        let (design, classes) = (self.design, self.design.scored_classes());
        if classes.is_empty() {
            return Err(Undefined::ClassAbsent);
        }
        let mut by_class = vec![None; design.classes];
        let mut influences = vec![0.0; design.len()];
        for &class in &classes {
            by_class[class] = Some(of_class(design, self.predicted, class, &mut influences)?);
        }
        let count = classes.len() as f64;
        let value = by_class.iter().flatten().sum::<f64>() / count;
        let influences = self.by_unit(influences.into_iter().map(|influence| influence / count));
        // It rests on every class alike, as balanced accuracy does.
        let sizes = design.class_sizes.iter().filter(|&&size| size > 0);
        let support = sizes.clone().count().pow(2) as f64 / sizes.map(|&size| 1.0 / size as f64).sum::<f64>();
        Ok(Ranked { score: self.summary(value, sum_of_squares(&influences), support), by_class, influences })
    }

    /// The mean of a value for each prediction, their number, and each unit's influence.
    fn averaged(&self, values: &[f64]) -> (f64, f64, Vec<f64>) {
        let total = values.len() as f64;
        let mean = values.iter().sum::<f64>() / total;
        (mean, total, self.by_unit(values.iter().map(|value| (value - mean) / total)))
    }

    fn by_unit(&self, influences: impl Iterator<Item = f64>) -> Vec<f64> {
        if !self.design.is_clustered() {
            return influences.collect();
        }
        let mut sums = vec![0.0; self.design.unit_sizes.len()];
        self.design
            .units
            .iter()
            .zip(influences)
            .for_each(|(&unit, influence)| sums[unit as usize] += influence);
        sums
    }

    fn summary(&self, value: f64, squares: f64, support: f64) -> Score {
        let units = self.design.unit_sizes.len() as f64;
        let variance = squares * units / (units - 1.0).max(1.0);
        Score { value, variance, support: support / self.design.len() as f64 }
    }
}

fn sum_of_squares(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}
