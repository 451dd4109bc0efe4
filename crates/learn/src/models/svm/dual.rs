//! The dual problem of one two-class machine.
//!
//! With the weights βᵢ = yᵢαᵢ, it is to maximise Σ yᵢβᵢ − ½ ΣΣ βᵢβⱼKᵢⱼ, where Σ βᵢ = 0 and βᵢ lies between 0
//! and yᵢCᵢ. The gradient is yᵢ − Σ βⱼKᵢⱼ. At the optimum, no weight that can increase has a larger gradient
//! than one that can decrease; the amount by which that fails is the KKT gap.

use super::kernel::{KernelMatrix, WeightedPoint};
use super::points::Targets;

/// The KKT gap at which a solver stops, as in LIBSVM and MATLAB.
pub(super) const TOLERANCE: f64 = 1e-3;

/// A dual problem, with the weights that have been reached so far.
pub(super) struct Dual<'a> {
    pub matrix: &'a KernelMatrix<'a>,
    /// The point of each variable.
    pub targets: Targets,
    /// βᵢ.
    pub weights: Vec<f64>,
    /// yᵢCᵢ.
    pub bounds: Vec<f64>,
    pub gradient: Vec<f64>,
}

/// What a solver may still spend.
pub(super) struct Budget {
    pub steps: usize,
    /// Bytes for kernel rows.
    pub memory: usize,
}

/// The two entries of the gradient that decide the KKT gap: LIBSVM's m(α) and M(α).
#[derive(Clone, Copy)]
pub(super) struct KktExtremes {
    /// The highest among the weights that can increase.
    pub highest: f64,
    /// The lowest among the weights that can decrease.
    pub lowest: f64,
}

impl KktExtremes {
    pub fn gap(self) -> f64 {
        self.highest - self.lowest
    }

    pub fn middle(self) -> f64 {
        self.highest.midpoint(self.lowest)
    }
}

impl<'a> Dual<'a> {
    /// Poses the problem for some of the matrix's points, with every weight at zero.
    pub fn new(matrix: &'a KernelMatrix<'a>, points: Vec<u32>, bounds: Vec<f64>) -> Self {
        Self {
            matrix,
            targets: matrix.points.targets(points),
            weights: vec![0.0; bounds.len()],
            gradient: bounds.iter().map(|bound| bound.signum()).collect(),
            bounds,
        }
    }

    /// The number of variables.
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    /// The bound that a weight meets if it moves with the sign of `direction`.
    #[inline(always)]
    pub fn bound_towards(&self, i: usize, direction: f64) -> f64 {
        if (self.bounds[i] > 0.0) == (direction > 0.0) { self.bounds[i] } else { 0.0 }
    }

    #[inline(always)]
    pub fn can_increase(&self, i: usize) -> bool {
        self.weights[i] < self.bound_towards(i, 1.0)
    }

    #[inline(always)]
    pub fn can_decrease(&self, i: usize) -> bool {
        self.weights[i] > self.bound_towards(i, -1.0)
    }

    /// Whether a weight lies strictly between its bounds.
    #[inline]
    pub fn is_free(&self, i: usize) -> bool {
        self.can_increase(i) & self.can_decrease(i)
    }

    /// Finds the entries of the gradient that decide the KKT gap.
    pub fn extremes(&self) -> KktExtremes {
        let (mut highest, mut lowest) = (f64::NEG_INFINITY, f64::INFINITY);
        for (i, &gradient) in self.gradient.iter().enumerate() {
            if self.can_increase(i) & (gradient > highest) {
                highest = gradient;
            }
            if self.can_decrease(i) & (gradient < lowest) {
                lowest = gradient;
            }
        }
        KktExtremes { highest, lowest }
    }

    /// Returns the machine's bias: the mean gradient of the free weights, or the middle of the gap if none is
    /// free.
    pub fn bias(&self) -> f64 {
        let free = (0..self.len()).filter(|&i| self.is_free(i));
        let (sum, count) = free.fold((0.0, 0_u32), |(sum, count), i| (sum + self.gradient[i], count + 1));
        if count > 0 { sum / f64::from(count) } else { self.extremes().middle() }
    }

    /// Lists the points whose weights are not zero.
    pub fn support_vectors(&self) -> Vec<WeightedPoint> {
        let all = self
            .targets
            .rows
            .iter()
            .zip(&self.weights)
            .map(|(&point, &weight)| WeightedPoint { point, weight });
        all.filter(|term| term.weight != 0.0).collect()
    }
}
