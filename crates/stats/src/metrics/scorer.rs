//! One model's value, variance and influences under any metric.

use std::sync::OnceLock;

use super::confusion::{Average, Gradient, Margins};
use super::ranking::{self, OfClass};
use super::{Confusion, Design, Formula, Linearised, Metric, Predicted, Score, Undefined};

/// Scores one model. Work that several metrics share is done once.
pub struct Scorer<'a> {
    design: &'a Design,
    predicted: &'a Predicted,
    confusion: Confusion,
    auc: OnceLock<Result<Ranked, Undefined>>,
    average_precision: OnceLock<Result<Ranked, Undefined>>,
}

/// A ranking metric, averaged over the scored classes.
struct Ranked {
    linearised: Linearised,
    by_class: Vec<Option<f64>>,
}

impl<'a> Scorer<'a> {
    /// Counts a model's confusion matrix. The rest of the work waits until a metric needs it.
    pub fn new(design: &'a Design, predicted: &'a Predicted) -> Self {
        assert_eq!(design.len(), predicted.labels.len(), "the model predicts every row of the design");
        Self {
            design,
            predicted,
            confusion: Confusion::new(design.classes, &design.truth, &predicted.labels),
            auc: OnceLock::new(),
            average_precision: OnceLock::new(),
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

    /// The value and its variance.
    pub fn score(&self, metric: Metric) -> Result<Score, Undefined> {
        match metric.formula {
            Formula::Auc | Formula::AveragePrecision => Ok(self.ranked(metric)?.linearised.score),
            Formula::Rate(..) | Formula::Agreement(..) if !self.design.units.are_clustered() => {
                let (value, support) = self.counted(metric, &self.confusion.margins)?;
                let gradient = self.gradient(metric);
                let square = |&(truth, predicted, count): &(usize, usize, usize)| {
                    count as f64 * gradient.influence(truth, predicted).powi(2)
                };
                Ok(self.design.units.score(value, self.confusion.cells.iter().map(square).sum(), support))
            }
            _ => Ok(self.linearised(metric)?.score),
        }
    }

    /// The score, and each unit's influence on it.
    pub fn linearised(&self, metric: Metric) -> Result<Linearised, Undefined> {
        let units = &self.design.units;
        match metric.formula {
            Formula::Auc | Formula::AveragePrecision => Ok(self.ranked(metric)?.linearised.clone()),
            Formula::Rate(..) | Formula::Agreement(_) => {
                let (value, supporting) = self.counted(metric, &self.confusion.margins)?;
                Ok(units.linearised(value, self.count_influences(&self.gradient(metric)), supporting))
            }
            Formula::Loss(_) if !self.predicted.probabilities => Err(Undefined::NoProbabilities),
            Formula::Loss(_) if self.design.is_empty() => Err(Undefined::ClassAbsent),
            Formula::Loss(loss) => {
                let truth = self.design.truth.iter().enumerate();
                let losses: Vec<_> =
                    truth.map(|(i, &truth)| loss(self.predicted, i, truth as usize)).collect();
                Ok(units.mean(&losses))
            }
            Formula::OfQuery(_) => Err(Undefined::NoQueries),
        }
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
            Formula::Agreement(agreement) => Ok((agreement(margins)?, self.design.len() as f64)),
            _ => unreachable!("{} does not come from the confusion matrix", metric.name),
        }
    }

    fn gradient(&self, metric: Metric) -> Gradient {
        self.confusion.margins.gradient(|margins| Ok(self.counted(metric, margins)?.0))
    }

    /// Each prediction's influence on a metric of the confusion matrix.
    fn count_influences(&self, gradient: &Gradient) -> Vec<f64> {
        let cells = self.design.truth.iter().zip(&self.predicted.labels);
        cells.map(|(&truth, &predicted)| gradient.influence(truth as usize, predicted as usize)).collect()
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
        influences.iter_mut().for_each(|influence| *influence /= count);
        // It rests on every class alike, as balanced accuracy does.
        let sizes = design.class_sizes.iter().filter(|&&size| size > 0);
        let support = sizes.clone().count().pow(2) as f64 / sizes.map(|&size| 1.0 / size as f64).sum::<f64>();
        Ok(Ranked { linearised: design.units.linearised(value, influences, support), by_class })
    }
}
