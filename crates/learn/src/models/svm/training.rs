//! From training rows to a fit: scale them, merge the duplicates, and solve one machine per contest.

use rayon::prelude::*;

use super::dual::{Budget, Dual};
use super::fit::{BinarySvm, SvmFit};
use super::kernel::KernelMatrix;
use super::points::Points;
use super::{Svm, SvmKernel, TOLERANCE};
use crate::cache::Cached;
use crate::data::distinct::Distinct;
use crate::models::common::multiclass::BinaryProblem;
use crate::{Error, Learner, Result, Scaler, TrainingSet};
use numeric::Matrix;

/// How rows are scaled. Whatever the kernel's scale, it is left to γ.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scaling {
    Standardised,
    /// Centring saves precision, and changes only a polynomial.
    Centred,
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
    /// What each point's errors weigh: its number of rows, times the weight of its class.
    weights: Vec<f64>,
    by_class: Vec<Vec<u32>>,
}

impl Cached for ScaledPoints {
    type Key = Scaling;

    fn bytes(&self) -> usize {
        self.points.bytes() + self.rows.len() * (2 * size_of::<u32>() + size_of::<f64>())
    }
}

impl ScaledPoints {
    pub fn new(train: &TrainingSet, scaling: Scaling) -> Self {
        let mut scaler = train.scaler().clone();
        if scaling == Scaling::Standardised {
            return Self::of_scaled(train, scaler, 1.0, train.standardised());
        }
        let mut reach = scaler.deviations.iter().copied().fold(0.0, f64::max);
        if scaling == Scaling::Uncentred {
            reach = scaler.means.iter().fold(reach, |reach, mean| mean.abs().max(reach));
            scaler.means.fill(0.0);
        }
        // Dividing by a power of two loses nothing.
        let unit = libm::scalbn(1.0, libm::ilogb(reach));
        scaler.deviations.fill(unit);
        let scaled = scaler.apply(train.x());
        Self::of_scaled(train, scaler, unit, &scaled)
    }

    fn of_scaled(train: &TrainingSet, scaler: Scaler, unit: f64, scaled: &Matrix) -> Self {
        let distinct = Distinct::labelled_rows(scaled, &train.labels);
        let mut by_class = vec![Vec::new(); train.classes];
        let mut weights = Vec::with_capacity(distinct.firsts.len());
        for ((&row, count), point) in distinct.firsts.iter().zip(distinct.counts()).zip(0..) {
            let class = train.labels[row as usize] as usize;
            by_class[class].push(point);
            weights.push(f64::from(count) * train.class_weights[class]);
        }
        let points = Points::new(scaled, &distinct.firsts).with_gram(train.memory / 2);
        Self { scaler, unit, rows: distinct.firsts, points, weights, by_class }
    }

    pub fn fit(&self, model: &Svm, train: &TrainingSet) -> Result<SvmFit> {
        model.check()?;
        let Svm { kernel, degree, .. } = *model;
        let scale = model.scale_for(train) / self.unit;
        let gamma = 1.0 / (scale * scale);
        let matrix = KernelMatrix::new(&self.points, kernel, degree, gamma);
        let overflow =
            || Error::Unfit("the kernel's values overflow; standardise, or raise the scale".into());
        if !matrix.is_finite() {
            return Err(overflow());
        }
        let contests = model.coding.contests(train.classes).into_par_iter();
        let mut machines: Vec<BinarySvm> =
            contests.map(|contest| self.solve(model, &matrix, contest, train.memory)).collect();
        if !machines.iter().all(|machine| machine.bias.is_finite() && machine.gap.is_finite()) {
            return Err(overflow());
        }
        let support = match kernel {
            SvmKernel::Linear => self.keep_normals(&mut machines),
            _ => self.keep_support(&mut machines, train),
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

    fn solve(&self, model: &Svm, matrix: &KernelMatrix, contest: BinaryProblem, memory: usize) -> BinarySvm {
        let BinaryProblem { positive, negative } = contest;
        let (mut points, mut bounds) = (Vec::new(), Vec::new());
        for (members, class) in self.by_class.iter().zip(0..) {
            if class == positive || negative.is_none_or(|negative| class == negative) {
                let c = if class == positive { model.c } else { -model.c };
                points.extend(members);
                bounds.extend(members.iter().map(|&point| c * self.weights[point as usize]));
            }
        }
        let steps = model.max_iterations.unwrap_or((200 * points.len()).max(1_000_000));
        let mut budget = Budget { steps, memory: memory / 8 };
        let mut dual = Dual::new(matrix, points, bounds);
        dual.solve(TOLERANCE, &mut budget);
        BinarySvm { contest, bias: dual.bias(), terms: dual.terms(), gap: dual.extremes().gap() }
    }

    /// The points that some machine uses, class by class. The machines' terms are renumbered to match.
    fn keep_support(&self, machines: &mut [BinarySvm], train: &TrainingSet) -> Matrix {
        let mut places = vec![None; self.rows.len()];
        machines
            .iter()
            .flat_map(|machine| &machine.terms)
            .for_each(|&(point, _)| places[point as usize] = Some(0));
        let mut rows = Vec::new();
        for &point in self.by_class.iter().flatten() {
            if let Some(place) = &mut places[point as usize] {
                *place = rows.len() as u32;
                rows.push(self.rows[point as usize]);
            }
        }
        for (point, _) in machines.iter_mut().flat_map(|machine| &mut machine.terms) {
            *point = places[*point as usize].expect("the point is in use");
        }
        self.scaler.apply(&train.x().take_rows(&rows))
    }

    /// Σ weight·x for each machine, which then has that one term.
    fn keep_normals(&self, machines: &mut [BinarySvm]) -> Matrix {
        let mut normals = Matrix::zeros(machines.len(), self.points.columns());
        for ((machine, normal), row) in machines.iter_mut().zip(normals.iter_rows_mut()).zip(0..) {
            for (point, weight) in std::mem::replace(&mut machine.terms, vec![(row, 1.0)]) {
                let x = self.points.row(point as usize);
                normal.iter_mut().zip(x).for_each(|(sum, &x)| *sum += weight * f64::from(x));
            }
        }
        normals
    }
}
