//! Gaussian process regression with a Matérn 5/2 kernel and one length scale for each coordinate.

use numeric::Matrix;
use numeric::linalg::{Cholesky, dot};

/// A normal prior on the logarithm of a hyperparameter. A few points cannot pin the hyperparameters down
/// alone.
#[derive(Clone, Copy)]
struct NormalPrior {
    mean: f64,
    sd: f64,
}

const LENGTH_PRIOR: NormalPrior = NormalPrior { mean: -0.5, sd: 0.8 };
const NOISE_PRIOR: NormalPrior = NormalPrior { mean: -6.0, sd: 2.5 };
/// The step sizes of the coordinate search for the hyperparameters.
const STEP_SIZES: [f64; 3] = [0.8, 0.4, 0.2];
const MIN_VARIANCE: f64 = 1e-12;
/// Added to the noise, so that points that nearly coincide leave the kernel matrix positive definite.
const JITTER: f64 = 1e-8;

/// The hyperparameters of the process itself.
#[derive(Clone)]
pub(super) struct GpHyperparameters {
    /// The logarithm of each length scale, and then of the noise's variance as a share of the signal's.
    logs: Vec<f64>,
}

impl GpHyperparameters {
    /// Puts each at the mean of its prior.
    pub fn prior_means(coordinates: usize) -> Self {
        Self { logs: priors(coordinates).map(|prior| prior.mean).collect() }
    }

    /// The log density of the priors, up to a constant.
    fn log_prior(&self) -> f64 {
        let terms = self.logs.iter().zip(priors(self.logs.len() - 1));
        terms.map(|(log, prior)| -((log - prior.mean) / prior.sd).powi(2) / 2.0).sum()
    }
}

fn priors(coordinates: usize) -> impl Iterator<Item = NormalPrior> {
    std::iter::repeat_n(LENGTH_PRIOR, coordinates).chain([NOISE_PRIOR])
}

/// The posterior of the function at a point, without its noise.
#[derive(Clone, Copy, Debug)]
pub(super) struct GpPrediction {
    pub mean: f64,
    pub sd: f64,
}

/// A process with a constant mean, fitted to some points.
pub(super) struct GaussianProcess<'a> {
    points: &'a [Vec<f64>],
    kernel: MaternKernel<'a>,
    mean: f64,
    /// The variance of the signal.
    variance: f64,
    /// The factor of K, the points' correlations plus the noise.
    factor: Cholesky,
    /// K⁻¹(y − mean).
    weights: Vec<f64>,
    /// Of the hyperparameters, up to a constant.
    log_posterior: f64,
}

impl<'a> GaussianProcess<'a> {
    /// Fits the process, and moves `hyperparameters` towards their most probable values by a coordinate
    /// search. They change little from one point to the next, so each fit starts from those of the last.
    pub fn fit(
        points: &'a [Vec<f64>],
        targets: &[f64],
        is_choice: &'a [bool],
        hyperparameters: &mut GpHyperparameters,
    ) -> Option<Self> {
        let mut best = Self::fit_with(points, targets, is_choice, hyperparameters)?;
        for size in STEP_SIZES {
            for axis in 0..hyperparameters.logs.len() {
                for step in [size, -size] {
                    let mut moved = hyperparameters.clone();
                    moved.logs[axis] += step;
                    if let Some(other) = Self::fit_with(points, targets, is_choice, &moved)
                        && other.log_posterior > best.log_posterior
                    {
                        best = other;
                        *hyperparameters = moved;
                        break;
                    }
                }
            }
        }
        Some(best)
    }

    /// Fits the process with fixed hyperparameters. With the constant mean and the signal's variance at their
    /// most likely values, the log likelihood is −(n ln variance + ln det K)/2, up to a constant.
    fn fit_with(
        points: &'a [Vec<f64>],
        targets: &[f64],
        is_choice: &'a [bool],
        hyperparameters: &GpHyperparameters,
    ) -> Option<Self> {
        let (log_noise, log_lengths) = hyperparameters.logs.split_last()?;
        let precisions = log_lengths.iter().map(|log_length| libm::exp(-2.0 * log_length)).collect();
        let kernel = MaternKernel { precisions, is_choice };
        let n = points.len();
        let upper_triangle =
            Matrix::from_fn(n, n, |i, j| if i <= j { kernel.between(&points[i], &points[j]) } else { 0.0 });
        let factor = Cholesky::new(&upper_triangle, libm::exp(*log_noise) + JITTER)?;

        // The generalised least-squares mean is 1ᵀK⁻¹y / 1ᵀK⁻¹1.
        let mut mean_weights = vec![1.0; n];
        factor.solve(&mut mean_weights);
        let mean = dot(&mean_weights, targets) / mean_weights.iter().sum::<f64>();

        let centred: Vec<f64> = targets.iter().map(|target| target - mean).collect();
        let mut weights = centred.clone();
        factor.solve(&mut weights);
        let variance = (dot(&centred, &weights) / n as f64).max(MIN_VARIANCE);

        let log_determinant: f64 = factor.pivots().map(libm::log).sum();
        let log_likelihood = -(n as f64 * libm::log(variance) + log_determinant) / 2.0;
        let log_posterior = log_likelihood + hyperparameters.log_prior();
        Some(Self { points, kernel, mean, variance, factor, weights, log_posterior })
    }

    /// Returns the posterior mean and standard deviation at a point.
    pub fn predict(&self, point: &[f64]) -> GpPrediction {
        let correlations: Vec<f64> =
            self.points.iter().map(|other| self.kernel.between(point, other)).collect();
        let mut solved = correlations.clone();
        self.factor.solve(&mut solved);
        let unexplained = (1.0 - dot(&correlations, &solved)).max(MIN_VARIANCE);
        GpPrediction {
            mean: self.mean + dot(&correlations, &self.weights),
            sd: (self.variance * unexplained).sqrt(),
        }
    }
}

struct MaternKernel<'a> {
    /// 1 / length² for each coordinate.
    precisions: Vec<f64>,
    is_choice: &'a [bool],
}

impl MaternKernel<'_> {
    /// Returns the correlation (1 + √5·d + 5d²/3)·exp(−√5·d) of points that are d length scales apart. Any
    /// two different choices differ by 1.
    fn between(&self, a: &[f64], b: &[f64]) -> f64 {
        let mut squared_distance = 0.0;
        for (axis, precision) in self.precisions.iter().enumerate() {
            let difference =
                if self.is_choice[axis] { f64::from(a[axis] != b[axis]) } else { a[axis] - b[axis] };
            squared_distance += difference * difference * precision;
        }
        let r = (5.0 * squared_distance).sqrt();
        (1.0 + r + r * r / 3.0) * libm::exp(-r)
    }
}
