//! Margins to probabilities: p = softmax(slope·margins + intercepts).
//!
//! With two classes this is Platt's (1999) sigmoid. Without intercepts it is temperature scaling, under which
//! the predicted class always has the highest probability, so they stay zero unless the scores demand them.

use learn::Matrix;
use serde::{Deserialize, Serialize};

const MAX_STEPS: usize = 100;
/// Of the mean loss.
const TOLERANCE: f64 = 1e-12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// Never negative: scores that are worse than chance give the same probabilities for every row.
    pub slope: f64,
    pub intercepts: Vec<f64>,
}

impl Calibration {
    /// Fits by maximum likelihood. The `margins` must be out of fold.
    pub fn fit(margins: &Matrix, truth: &[u32]) -> Self {
        let problem = Problem::new(margins, truth);
        let flat = Self { slope: 0.0, intercepts: vec![0.0; margins.columns()] };
        let plain = problem.minimise(flat.clone(), Free::Slope);
        let mut shifted = problem.minimise(plain.clone(), Free::Both);
        if shifted.slope < 0.0 {
            shifted = problem.minimise(flat.clone(), Free::Intercepts);
        }
        let plain = if plain.slope < 0.0 { flat } else { plain };
        // Schwarz's criterion: each free intercept must gain ½ ln n in log-likelihood.
        let price = 0.5 * (margins.columns() - 1) as f64 * libm::log(margins.rows() as f64);
        if problem.loss(&plain) - problem.loss(&shifted) > price { shifted } else { plain }
    }

    pub fn apply(&self, margins: &mut Matrix) {
        for row in margins.iter_rows_mut() {
            row.iter_mut()
                .zip(&self.intercepts)
                .for_each(|(margin, shift)| *margin = self.slope * *margin + shift);
        }
        margins.softmax_rows();
    }

    fn moved(&self, direction: &[f64], length: f64) -> Self {
        let intercepts = self.intercepts.iter().zip(&direction[1..]).map(|(b, d)| b + length * d).collect();
        Self { slope: self.slope + length * direction[0], intercepts }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Free {
    Slope,
    Intercepts,
    Both,
}

struct Problem<'a> {
    margins: &'a Matrix,
    targets: Matrix,
}

impl<'a> Problem<'a> {
    /// Platt's targets, (n + 1) / (n + 2) for a class of n rows, keep the slope finite when no row is wrong.
    fn new(margins: &'a Matrix, truth: &[u32]) -> Self {
        let classes = margins.columns();
        let mut counts = vec![0.0; classes];
        truth.iter().for_each(|&class| counts[class as usize] += 1.0);
        let targets = Matrix::from_fn(truth.len(), classes, |i, class| {
            let doubt = 1.0 / (counts[truth[i] as usize] + 2.0);
            if class == truth[i] as usize { 1.0 - doubt } else { doubt / (classes - 1) as f64 }
        });
        Self { margins, targets }
    }

    /// Newton's method, halving each step until it lowers the loss, which is convex.
    fn minimise(&self, mut here: Calibration, free: Free) -> Calibration {
        let mut loss = self.loss(&here);
        for _ in 0..MAX_STEPS {
            let direction = self.direction(&here, free);
            let trials = (0..40).map(|halvings| here.moved(&direction, libm::ldexp(1.0, -halvings)));
            let mut scored = trials.map(|trial| (self.loss(&trial), trial));
            let Some((lower, next)) = scored.find(|(trial, _)| *trial <= loss) else { break };
            let gain = loss - lower;
            (loss, here) = (lower, next);
            if gain < TOLERANCE * self.margins.rows() as f64 {
                break;
            }
        }
        here
    }

    fn probabilities(&self, calibration: &Calibration) -> Matrix {
        let mut probabilities = self.margins.clone();
        calibration.apply(&mut probabilities);
        probabilities
    }

    fn loss(&self, calibration: &Calibration) -> f64 {
        let probabilities = self.probabilities(calibration);
        let cells = probabilities.values().iter().zip(self.targets.values());
        -cells.map(|(p, target)| target * libm::log(p.max(f64::MIN_POSITIVE))).sum::<f64>()
    }

    /// The step for the slope, then for each intercept.
    ///
    /// The intercepts' block of the Hessian is taken as its bound 2·diag(Σ p(1 − p)), which is exact for two
    /// classes. The system is then an arrow, solved in time linear in the classes.
    fn direction(&self, calibration: &Calibration, free: Free) -> Vec<f64> {
        let classes = self.margins.columns();
        let (mut slope_gradient, mut slope_curvature) = (0.0, f64::MIN_POSITIVE);
        let [mut gradient, mut curvature, mut coupling] = [0.0, 1e-12, 0.0].map(|start| vec![start; classes]);
        let probabilities = self.probabilities(calibration);
        for ((p, margins), targets) in
            probabilities.iter_rows().zip(self.margins.iter_rows()).zip(self.targets.iter_rows())
        {
            let mean: f64 = p.iter().zip(margins).map(|(p, margin)| p * margin).sum();
            for k in 0..classes {
                let centred = margins[k] - mean;
                slope_gradient += (p[k] - targets[k]) * centred;
                slope_curvature += p[k] * centred * centred;
                gradient[k] += p[k] - targets[k];
                curvature[k] += 2.0 * p[k] * (1.0 - p[k]);
                coupling[k] += p[k] * centred;
            }
        }
        let through =
            |values: &[f64]| (0..classes).map(|k| coupling[k] * values[k] / curvature[k]).sum::<f64>();
        let slope = match free {
            Free::Slope => -slope_gradient / slope_curvature,
            Free::Intercepts => 0.0,
            Free::Both => {
                let remaining = (slope_curvature - through(&coupling)).max(1e-9 * slope_curvature);
                (through(&gradient) - slope_gradient) / remaining
            }
        };
        let intercept = |k: usize| match free {
            Free::Slope => 0.0,
            _ => -(gradient[k] + coupling[k] * slope) / curvature[k],
        };
        std::iter::once(slope).chain((0..classes).map(intercept)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A grid of margins whose labels occur in just the shares that `truth` gives them.
    fn sample(truth: &Calibration) -> (Matrix, Vec<u32>) {
        let classes = truth.intercepts.len();
        let grid = Matrix::from_fn(40, classes, |i, k| ((i * (2 * k + 1) + k * i / 7) % 9) as f64 / 4.0);
        let mut shares = grid.clone();
        truth.apply(&mut shares);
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
            let (margins, labels) = sample(&Calibration { slope: 1.7, intercepts: intercepts.clone() });
            let fit = Calibration::fit(&margins, &labels);
            assert!((fit.slope - 1.7).abs() < 0.02, "{fit:?}");
            for (found, truth) in fit.intercepts.iter().zip(intercepts) {
                assert!((found - fit.intercepts[0] - truth).abs() < 0.02, "{fit:?}");
            }
        }
    }

    #[test]
    fn margins_that_are_centred_get_no_intercepts() {
        let (margins, labels) = sample(&Calibration { slope: 0.8, intercepts: vec![0.0; 3] });
        assert_eq!(Calibration::fit(&margins, &labels).intercepts, [0.0; 3]);
    }

    #[test]
    fn perfect_margins_stop_short_of_certainty() {
        let labels: Vec<u32> = (0..20).map(|i| i % 2).collect();
        let mut margins = Matrix::from_fn(20, 2, |i, k| if k == i % 2 { 1.0 } else { -1.0 });
        Calibration::fit(&margins.clone(), &labels).apply(&mut margins);
        assert!((margins.row(0)[0] - 11.0 / 12.0).abs() < 1e-6);
    }

    #[test]
    fn useless_margins_give_the_class_shares() {
        let backwards = sample(&Calibration { slope: -0.5, intercepts: vec![0.0, -1.0] });
        let constant = (Matrix::zeros(backwards.1.len(), 2), backwards.1.clone());
        for (mut margins, labels) in [backwards, constant] {
            let share = labels.iter().sum::<u32>() as f64 / labels.len() as f64;
            Calibration::fit(&margins.clone(), &labels).apply(&mut margins);
            assert!(margins.column(1).all(|p| (p - share).abs() < 1e-3));
        }
    }
}
