//! The confusion matrix, and the metrics that follow from its diagonal and its margins.

use super::Undefined;

/// How often each true class was given each label.
#[derive(Clone, Debug, PartialEq)]
pub struct Confusion {
    /// The cells that are not empty, row by row: true class, predicted class and count.
    pub cells: Vec<(usize, usize, usize)>,
    pub(super) margins: Margins,
}

impl Confusion {
    /// Counts the predictions.
    pub fn new(classes: usize, truth: &[u32], predicted: &[u32]) -> Self {
        let mut counts = vec![0; classes * classes];
        for (&truth, &predicted) in truth.iter().zip(predicted) {
            counts[truth as usize * classes + predicted as usize] += 1;
        }
        let filled = counts.into_iter().enumerate().filter(|&(_, count)| count > 0);
        let cells: Vec<_> = filled.map(|(cell, count)| (cell / classes, cell % classes, count)).collect();
        let mut margins = Margins(vec![[0.0; 3]; classes]);
        for &(truth, predicted, count) in &cells {
            margins.0[truth][HITS] += if truth == predicted { count as f64 } else { 0.0 };
            margins.0[truth][ACTUAL] += count as f64;
            margins.0[predicted][CALLED] += count as f64;
        }
        Self { cells, margins }
    }
}

/// For each class: its correct predictions, its rows, and the rows that were given its label.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Margins(Vec<[f64; 3]>);

const HITS: usize = 0;
const ACTUAL: usize = 1;
const CALLED: usize = 2;

/// One class against the rest.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    hits: f64,
    actual: f64,
    called: f64,
    total: f64,
}

/// A numerator, a denominator, and what a denominator of zero means.
pub(super) type Rate = fn(Counts) -> (f64, f64, Undefined);

#[derive(Clone, Copy, Debug)]
pub(super) enum Average {
    /// The positive class where there are two, and otherwise `Macro`.
    Positive,
    /// Every class that has rows counts the same.
    Macro,
    /// Every class counts as much as it has rows.
    Weighted,
}

pub(super) fn recall(class: Counts) -> (f64, f64, Undefined) {
    (class.hits, class.actual, Undefined::ClassAbsent)
}

pub(super) fn precision(class: Counts) -> (f64, f64, Undefined) {
    (class.hits, class.called, Undefined::NeverPredicted)
}

pub(super) fn f1(class: Counts) -> (f64, f64, Undefined) {
    (class.hits, (class.actual + class.called) / 2.0, Undefined::ClassAbsent)
}

pub(super) fn specificity(class: Counts) -> (f64, f64, Undefined) {
    (class.true_negatives(), class.total - class.actual, Undefined::ClassAbsent)
}

pub(super) fn npv(class: Counts) -> (f64, f64, Undefined) {
    (class.true_negatives(), class.total - class.called, Undefined::NeverPredicted)
}

pub(super) fn accuracy(margins: &Margins) -> Result<f64, Undefined> {
    divide(margins.sum(HITS), margins.sum(ACTUAL), Undefined::ClassAbsent)
}

/// (observed − expected) / (1 − expected), where a guess with the same margins gives the expected agreement.
pub(super) fn kappa(margins: &Margins) -> Result<f64, Undefined> {
    let (total, expected) = (margins.sum(ACTUAL), margins.dot(ACTUAL, CALLED));
    divide(margins.sum(HITS) * total - expected, total * total - expected, Undefined::ClassAbsent)
}

/// Gorodkin's (2004) form, which is Matthews' for two classes.
pub(super) fn mcc(margins: &Margins) -> Result<f64, Undefined> {
    let total = margins.sum(ACTUAL);
    let covariance = margins.sum(HITS) * total - margins.dot(ACTUAL, CALLED);
    let spread = |margin| total * total - margins.dot(margin, margin);
    let reason = if spread(ACTUAL) > 0.0 { Undefined::NeverPredicted } else { Undefined::ClassAbsent };
    divide(covariance, (spread(ACTUAL) * spread(CALLED)).sqrt(), reason)
}

fn divide(numerator: f64, denominator: f64, reason: Undefined) -> Result<f64, Undefined> {
    if denominator > 0.0 { Ok(numerator / denominator) } else { Err(reason) }
}

impl Counts {
    fn true_negatives(self) -> f64 {
        self.total - self.actual - self.called + self.hits
    }
}

impl Margins {
    fn sum(&self, margin: usize) -> f64 {
        self.0.iter().map(|class| class[margin]).sum()
    }

    fn dot(&self, a: usize, b: usize) -> f64 {
        self.0.iter().map(|class| class[a] * class[b]).sum()
    }

    /// A rate of one class, or else its average over the classes, and the number of predictions that a
    /// plain proportion would need to be as precise: 1 / Σ (weight² / denominator).
    pub fn rate(&self, rate: Rate, average: Average, class: Option<usize>) -> Result<(f64, f64), Undefined> {
        let total = self.sum(ACTUAL);
        let of_class = |&[hits, actual, called]: &[f64; 3]| {
            let (numerator, denominator, reason) = rate(Counts { hits, actual, called, total });
            Ok((divide(numerator, denominator, reason)?, denominator))
        };
        if let (Average::Positive, Some(class)) = (average, class) {
            return of_class(&self.0[class]);
        }
        let (mut present, mut weights, mut sum, mut imprecision) = (0, 0.0, 0.0, 0.0);
        for class in self.0.iter().filter(|class| class[ACTUAL] > 0.0) {
            let weight = if matches!(average, Average::Weighted) { class[ACTUAL] } else { 1.0 };
            let (value, denominator) = of_class(class)?;
            present += 1;
            weights += weight;
            sum += weight * value;
            imprecision += weight * weight / denominator;
        }
        if present < 2 {
            return Err(Undefined::ClassAbsent);
        }
        Ok((sum / weights, weights * weights / imprecision))
    }

    /// The slopes of a metric along each margin, by central differences, so that a new metric needs no
    /// calculus. A margin of zero has no predictions to influence it.
    pub fn gradient(&self, metric: impl Fn(&Self) -> Result<f64, Undefined>) -> Gradient {
        // Far below one prediction, so that no denominator changes sign.
        const STEP: f64 = 1.0 / 1024.0;
        let mut moved = self.clone();
        let mut slope = |class: usize, margin: usize| {
            let count = self.0[class][margin];
            let mut at = |count: f64| {
                moved.0[class][margin] = count;
                metric(&moved).ok()
            };
            let rise = (count > 0.0).then(|| Some(at(count + STEP)? - at(count - STEP)?)).flatten();
            moved.0[class][margin] = count;
            rise.unwrap_or(0.0) / (2.0 * STEP)
        };
        Gradient(
            (0..self.0.len())
                .map(|class| [HITS, ACTUAL, CALLED].map(|margin| slope(class, margin)))
                .collect(),
        )
    }
}

pub(super) struct Gradient(Vec<[f64; 3]>);

impl Gradient {
    /// How far one more prediction of this kind would move the metric.
    pub fn influence(&self, truth: usize, predicted: usize) -> f64 {
        let hit = f64::from(u8::from(truth == predicted));
        hit * self.0[truth][HITS] + self.0[truth][ACTUAL] + self.0[predicted][CALLED]
    }
}
