//! From any model's scores to probabilities: p = softmax(slope·margins + intercepts).
//!
//! With two classes this is Platt's (1999) sigmoid, and with more it is temperature scaling with an intercept for
//! each class. Scores that are already probabilities, or shares of a vote, enter by their logarithms.

use numeric::linalg::dot;
use numeric::{Matrix, simd};
use serde::{Deserialize, Serialize};

use crate::grouping::count_by_id;

const MAX_STEPS: usize = 50;
const MAX_HALVINGS: i32 = 20;
/// A step that lowers the mean loss by less than this is the last.
const TOLERANCE: f64 = 1e-5;
/// Scores that seem useless still keep their order, since it may prove right on new rows.
const MIN_SLOPE: f64 = 1e-3;
/// No probability is below this, however many rows have been seen.
const MIN_PROBABILITY: f64 = 1e-5;
/// What is added to a probability before its logarithm is taken, for a model that means its small probabilities…
pub(super) const SLIGHT_SMOOTHING: f64 = 1e-4;
/// …and for a vote, where no votes say little more than one does.
pub(super) const STRONG_SMOOTHING: f64 = 2e-2;

/// A map from a model's scores to probabilities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    slope: f64,
    intercepts: Vec<f64>,
    /// Set where the scores are probabilities p. The margins are then ln(p + smoothing).
    #[serde(default)]
    smoothing: Option<f64>,
    /// The least probability that it gives.
    #[serde(default)]
    floor: f64,
}

impl Calibration {
    /// Fits out-of-fold scores by maximum likelihood, and returns the mean log loss too. `smoothing` is set where
    /// the scores are probabilities.
    pub(super) fn fit(scores: &Matrix, smoothing: Option<f64>, truth: &[u32]) -> (Self, f64) {
        let (rows, classes) = (scores.rows() as f64, scores.columns());
        let problem = Likelihood::new(scores, smoothing, truth);
        let class_shares = problem.target_totals.iter().map(|total| libm::log(total / rows));
        let (parameters, loss) = problem.minimise(std::iter::once(MIN_SLOPE).chain(class_shares).collect());
        let floor = floor_after(scores.rows(), classes);
        (Self { slope: parameters[0], intercepts: parameters[1..].into(), smoothing, floor }, loss / rows)
    }

    /// Takes the scores as they are, for a model that has no out-of-fold scores. It was trained on so many rows.
    pub(super) fn unfitted(probabilities: bool, rows: usize, classes: usize) -> Self {
        let smoothing = probabilities.then_some(STRONG_SMOOTHING);
        Self { slope: 1.0, intercepts: vec![0.0; classes], smoothing, floor: floor_after(rows, classes) }
    }

    /// Replaces scores by probabilities.
    pub fn apply(&self, scores: &mut Matrix) {
        for row in scores.iter_rows_mut() {
            for (score, intercept) in row.iter_mut().zip(&self.intercepts) {
                *score = self.slope * margin(*score, self.smoothing) + intercept;
            }
        }
        scores.softmax_rows();
        let above_floor = 1.0 - self.floor * self.intercepts.len() as f64;
        scores.values_mut().iter_mut().for_each(|p| *p = self.floor + above_floor * *p);
    }
}

/// The least probability that so many rows can support: a tenth of one row, shared among the classes.
fn floor_after(rows: usize, classes: usize) -> f64 {
    (0.1 / (rows.max(1) * classes) as f64).max(MIN_PROBABILITY)
}

fn margin(score: f64, smoothing: Option<f64>) -> f64 {
    smoothing.map_or(score, |smoothing| libm::log(score + smoothing))
}

/// Σ ln x, for values that are neither tiny nor huge. It multiplies a few before each logarithm, which is the slow
/// part.
pub(super) fn sum_of_logarithms(values: &[f64]) -> f64 {
    values.chunks(32).map(|chunk| libm::log(chunk.iter().product())).sum()
}

/// The cross-entropy between calibrated scores and their targets. Its parameters are the slope, then the intercepts.
struct Likelihood {
    /// A row for each class.
    margins: Matrix,
    /// Σ target·margin, over all rows and classes.
    target_margin: f64,
    /// Σ target, for each class.
    target_totals: Vec<f64>,
}

/// The loss's derivatives in one intercept.
struct InterceptDerivatives {
    gradient: f64,
    curvature: f64,
    /// The second derivative in it and the slope.
    coupling: f64,
}

impl Likelihood {
    /// Platt's targets, (n + 1) / (n + 2) for a class of n rows, keep the slope finite when no row is wrong. They
    /// amount to two doubtful rows, and more classes share those two.
    fn new(scores: &Matrix, smoothing: Option<f64>, truth: &[u32]) -> Self {
        let classes = scores.columns();
        let margins =
            Matrix::from_fn(classes, scores.rows(), |class, i| margin(scores.row(i)[class], smoothing));
        let counts = count_by_id(truth, classes);
        let doubt = |class: u32| 2.0 / (classes * (counts[class as usize] + 2)) as f64;
        let (mut target_margin, mut target_totals) = (0.0, Vec::new());
        for (class, margins) in (0..).zip(margins.iter_rows()) {
            let target =
                |&own: &u32| if own == class { 1.0 - doubt(own) } else { doubt(own) / (classes - 1) as f64 };
            let targets: Vec<f64> = truth.iter().map(target).collect();
            target_margin += dot(&targets, margins);
            target_totals.push(targets.iter().sum());
        }
        Self { margins, target_margin, target_totals }
    }

    /// Newton's method, halving each step until it lowers the loss, which is convex.
    fn minimise(&self, mut here: Vec<f64>) -> (Vec<f64>, f64) {
        let mut probabilities = self.margins.clone();
        let mut loss = self.evaluate(&here, &mut probabilities);
        for _ in 0..MAX_STEPS {
            let step = self.newton_step(&probabilities, MIN_SLOPE - here[0]);
            let try_length = |halvings: i32| {
                let length = libm::ldexp(1.0, -halvings);
                let next: Vec<f64> = here.iter().zip(&step).map(|(x, step)| x + length * step).collect();
                let next_loss = self.evaluate(&next, &mut probabilities);
                (next_loss <= loss).then_some((next, next_loss))
            };
            let Some((next, next_loss)) = (0..MAX_HALVINGS).find_map(try_length) else { break };
            let gain = loss - next_loss;
            (here, loss) = (next, next_loss);
            if gain < TOLERANCE * self.margins.columns() as f64 {
                break;
            }
        }
        (here, loss)
    }

    /// Returns the loss Σ ln Σ eᶻ − Σ target·z, where z = slope·margin + intercept, and writes the probabilities.
    fn evaluate(&self, parameters: &[f64], probabilities: &mut Matrix) -> f64 {
        let (slope, intercepts, rows) = (parameters[0], &parameters[1..], self.margins.columns());
        let mut largest = vec![f64::NEG_INFINITY; rows];
        for ((logits, margins), intercept) in
            probabilities.iter_rows_mut().zip(self.margins.iter_rows()).zip(intercepts)
        {
            for ((z, margin), largest) in logits.iter_mut().zip(margins).zip(&mut largest) {
                *z = slope * margin + intercept;
                *largest = if *z > *largest { *z } else { *largest };
            }
        }
        let mut totals = vec![0.0; rows];
        for logits in probabilities.iter_rows_mut() {
            logits.iter_mut().zip(&largest).for_each(|(z, largest)| *z -= largest);
            simd::exp(logits);
            totals.iter_mut().zip(logits).for_each(|(total, exponential)| *total += *exponential);
        }
        for exponentials in probabilities.iter_rows_mut() {
            exponentials.iter_mut().zip(&totals).for_each(|(p, total)| *p /= total);
        }
        let normalisers = largest.iter().sum::<f64>() + sum_of_logarithms(&totals);
        normalisers - slope * self.target_margin - dot(intercepts, &self.target_totals)
    }

    /// The step for the slope, which is at least `least_slope_step`, then for each intercept.
    ///
    /// The intercepts' block of the Hessian is taken as its bound 2·diag(Σ p(1 − p)), which is exact for two
    /// classes. The system is then an arrow, solved in time linear in the classes.
    fn newton_step(&self, probabilities: &Matrix, least_slope_step: f64) -> Vec<f64> {
        let by_class = || probabilities.iter_rows().zip(self.margins.iter_rows());
        let mut mean_margins = vec![0.0; self.margins.columns()];
        for (p, margins) in by_class() {
            mean_margins.iter_mut().zip(p).zip(margins).for_each(|((mean, p), margin)| *mean += p * margin);
        }
        let mut slope_gradient = mean_margins.iter().sum::<f64>() - self.target_margin;
        let (mut slope_curvature, mut explained_curvature) = (0.0, 0.0);
        let (ones, mut intercepts) = (vec![1.0; mean_margins.len()], Vec::new());
        for ((p, margins), target_total) in by_class().zip(&self.target_totals) {
            let centred: Vec<f64> =
                margins.iter().zip(&mean_margins).map(|(margin, mean)| margin - mean).collect();
            let squares: Vec<f64> = centred.iter().map(|centred| centred * centred).collect();
            let (total, coupling) = (dot(p, &ones), dot(p, &centred));
            let (gradient, curvature) = (total - target_total, 2.0 * (total - dot(p, p)).max(0.0) + 1e-12);
            slope_curvature += dot(p, &squares);
            explained_curvature += coupling * coupling / curvature;
            slope_gradient -= coupling * gradient / curvature;
            intercepts.push(InterceptDerivatives { gradient, curvature, coupling });
        }
        let remaining_curvature = (slope_curvature - explained_curvature).max(1e-9 * slope_curvature + 1e-9);
        let slope_step = (-slope_gradient / remaining_curvature).max(least_slope_step);
        let step = |own: &InterceptDerivatives| -(own.gradient + own.coupling * slope_step) / own.curvature;
        std::iter::once(slope_step).chain(intercepts.iter().map(step)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A grid of margins whose labels occur in just the shares that this slope and these intercepts give them.
    fn sample(slope: f64, intercepts: &[f64]) -> (Matrix, Vec<u32>) {
        let classes = intercepts.len();
        let grid = Matrix::from_fn(40, classes, |i, k| ((i * (2 * k + 1) + k * i / 7) % 9) as f64 / 4.0);
        let mut shares = grid.clone();
        Calibration { slope, intercepts: intercepts.into(), smoothing: None, floor: 0.0 }.apply(&mut shares);
        let copies =
            |cell: usize| std::iter::repeat_n(cell, (500.0 * shares.values()[cell]).round() as usize);
        let cells = (0..40 * classes).flat_map(copies);
        let (rows, labels): (Vec<_>, _) =
            cells.map(|cell| ((cell / classes) as u32, (cell % classes) as u32)).unzip();
        (grid.take_rows(&rows), labels)
    }

    #[test]
    fn the_fit_recovers_the_calibration_that_made_the_labels() {
        for intercepts in [vec![0.0, -1.5], vec![0.0, 1.0, -1.0, 0.5]] {
            let (margins, labels) = sample(1.7, &intercepts);
            let (fit, _) = Calibration::fit(&margins, None, &labels);
            assert!((fit.slope - 1.7).abs() < 0.02, "{fit:?}");
            for (found, truth) in fit.intercepts.iter().zip(intercepts) {
                assert!((found - fit.intercepts[0] - truth).abs() < 0.02, "{fit:?}");
            }
        }
    }

    #[test]
    fn perfect_votes_stop_short_of_certainty_at_platts_target() {
        let labels: Vec<u32> = (0..20).map(|i| i % 2).collect();
        let mut votes = Matrix::from_fn(20, 2, |i, k| f64::from(k == i % 2));
        Calibration::fit(&votes.clone(), Some(SLIGHT_SMOOTHING), &labels).0.apply(&mut votes);
        assert!((votes.row(0)[0] - 11.0 / 12.0).abs() < 0.005);
    }

    #[test]
    fn useless_margins_give_the_class_shares() {
        let backwards = sample(-0.5, &[0.0, -1.0]);
        let constant = (Matrix::zeros(backwards.1.len(), 2), backwards.1.clone());
        for (mut margins, labels) in [backwards, constant] {
            let share = f64::from(labels.iter().sum::<u32>()) / labels.len() as f64;
            Calibration::fit(&margins.clone(), None, &labels).0.apply(&mut margins);
            assert!(margins.column(1).all(|p| (p - share).abs() < 1e-3));
        }
    }
}
