//! From training rows to a fit: scale them, merge the duplicates, and solve one machine for each two-class
//! problem.

use rayon::prelude::*;

use super::dual::TOLERANCE;
use super::dual::{Budget, Dual};
use super::fit::{BinarySvm, SvmFit};
use super::kernel::KernelMatrix;
use super::kernel::{SvmKernel, WeightedPoint};
use super::points::Points;
use super::settings::Svm;
use crate::cache::Cached;
use crate::data::distinct::Distinct;
use crate::grouping::{split_by_id, take};
use crate::models::common::multiclass::BinaryProblem;
use crate::{Error, Result, Scaler, TrainingSet};
use numeric::Matrix;

/// How rows are scaled. The kernel's own scale is not applied to them, but left to γ.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scaling {
    Standardised,
    /// Centred, which saves precision and changes neither a linear nor a Gaussian machine.
    Centred,
    /// Not centred, since that would change a polynomial.
    Uncentred,
}

/// The training rows as the solver takes them.
pub(super) struct ScaledPoints {
    scaler: Scaler,
    /// What unstandardised rows were divided by, to bring them within single precision.
    unit: f64,
    /// The row that each point was made from. Equal rows of one class make one point.
    rows: Vec<u32>,
    points: Points,
    /// What each point's C is multiplied by: its number of rows, times the weight of its class.
    weights: Vec<f64>,
    /// The points of each class.
    by_class: Vec<Vec<u32>>,
}

impl Cached for ScaledPoints {
    type Key = Scaling;

    fn bytes(&self) -> usize {
        self.points.bytes() + self.rows.len() * (2 * size_of::<u32>() + size_of::<f64>())
    }
}

impl ScaledPoints {
    /// Scales the training rows, and merges those that are equal.
    pub fn new(train: &TrainingSet, scaling: Scaling) -> Self {
        let mut scaler = train.scaler().clone();
        if scaling == Scaling::Standardised {
            return Self::of_scaled(train, scaler, 1.0, train.standardised());
        }
        let mut magnitude = scaler.deviations.iter().copied().fold(0.0, f64::max);
        if scaling == Scaling::Uncentred {
            magnitude = scaler.means.iter().fold(magnitude, |magnitude, mean| mean.abs().max(magnitude));
            scaler.means.fill(0.0);
        }
        // Dividing by a power of two loses nothing.
        let unit = libm::scalbn(1.0, libm::ilogb(magnitude));
        scaler.deviations.fill(unit);
        let scaled = scaler.apply(train.x());
        Self::of_scaled(train, scaler, unit, &scaled)
    }

    fn of_scaled(train: &TrainingSet, scaler: Scaler, unit: f64, scaled: &Matrix) -> Self {
        let distinct = Distinct::labelled_rows(scaled, &train.labels);
        let labels = take(&train.labels, &distinct.first_rows);
        let by_class = split_by_id(0.., &labels, train.classes);
        let weight = |(&class, copies): (&u32, u32)| f64::from(copies) * train.class_weights[class as usize];
        let weights = labels.iter().zip(distinct.counts()).map(weight).collect();
        let points = Points::new(scaled, &distinct.first_rows).with_gram(train.memory / 2);
        Self { scaler, unit, rows: distinct.first_rows, points, weights, by_class }
    }

    /// Fits a model whose scaling is that of these points.
    pub fn fit(&self, model: &Svm, train: &TrainingSet) -> Result<SvmFit> {
        model.check_ranges()?;
        let Svm { kernel, degree, .. } = *model;
        let scale = model.scale_for(train) / self.unit;
        let gamma = 1.0 / (scale * scale);
        let matrix = KernelMatrix::new(&self.points, kernel, degree, gamma);
        let overflow =
            || Error::Unfit("the kernel's values overflow; standardise, or raise the scale".into());
        if !matrix.is_finite() {
            return Err(overflow());
        }
        let problems = model.coding.problems(train.classes).into_par_iter();
        let mut machines: Vec<BinarySvm> =
            problems.map(|problem| self.solve(model, &matrix, problem, train.memory)).collect();
        if !machines.iter().all(|machine| machine.bias.is_finite() && machine.gap.is_finite()) {
            return Err(overflow());
        }
        let support = match kernel {
            SvmKernel::Linear => self.collapse_to_weight_vectors(&mut machines),
            _ => self.collect_support(&mut machines, train),
        };
        Ok(SvmFit {
            classes: train.classes,
            scaler: self.scaler.clone(),
            kernel,
            degree,
            gamma,
            support,
            machines,
        })
    }

    fn solve(&self, model: &Svm, matrix: &KernelMatrix, problem: BinaryProblem, memory: usize) -> BinarySvm {
        let (mut points, mut bounds) = (Vec::new(), Vec::new());
        for (members, class) in self.by_class.iter().zip(0..) {
            if problem.includes(class) {
                let c = if class == problem.positive { model.c } else { -model.c };
                points.extend(members);
                bounds.extend(members.iter().map(|&point| c * self.weights[point as usize]));
            }
        }
        let steps = model.max_iterations.unwrap_or((200 * points.len()).max(1_000_000));
        let mut budget = Budget { steps, memory: memory / 8 };
        let mut dual = Dual::new(matrix, points, bounds);
        dual.solve(TOLERANCE, &mut budget);
        BinarySvm { problem, bias: dual.bias(), terms: dual.support_vectors(), gap: dual.extremes().gap() }
    }

    /// Returns the scaled rows of the points that some machine uses, class by class, and renumbers the
    /// machines' terms to match.
    fn collect_support(&self, machines: &mut [BinarySvm], train: &TrainingSet) -> Matrix {
        let mut is_used = vec![false; self.rows.len()];
        machines
            .iter()
            .flat_map(|machine| &machine.terms)
            .for_each(|term| is_used[term.point as usize] = true);
        let used: Vec<u32> =
            self.by_class.iter().flatten().copied().filter(|&point| is_used[point as usize]).collect();

        let mut new_numbers = vec![0; self.rows.len()];
        (0..).zip(&used).for_each(|(number, &point)| new_numbers[point as usize] = number);
        for term in machines.iter_mut().flat_map(|machine| &mut machine.terms) {
            term.point = new_numbers[term.point as usize];
        }
        self.scaler.apply(&train.x().take_rows(&take(&self.rows, &used)))
    }

    /// Returns Σ weight·x for each linear machine, and makes that row the machine's one term.
    fn collapse_to_weight_vectors(&self, machines: &mut [BinarySvm]) -> Matrix {
        let mut weight_vectors = Matrix::zeros(machines.len(), self.points.columns());
        for ((machine, weight_vector), row) in
            machines.iter_mut().zip(weight_vectors.iter_rows_mut()).zip(0..)
        {
            let terms =
                std::mem::replace(&mut machine.terms, vec![WeightedPoint { point: row, weight: 1.0 }]);
            for WeightedPoint { point, weight } in terms {
                let x = self.points.row(point as usize);
                weight_vector.iter_mut().zip(x).for_each(|(sum, &x)| *sum += weight * f64::from(x));
            }
        }
        weight_vectors
    }
}
