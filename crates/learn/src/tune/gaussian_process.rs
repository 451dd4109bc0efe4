//! Gaussian process regression with a Matérn 5/2 kernel and one length scale for each coordinate.

use crate::Matrix;
use crate::linalg::{Cholesky, dot};

/// The means and standard deviations of the normal priors on the logarithms of the scales. A few
/// points cannot pin them down alone.
const LENGTH_PRIOR: (f64, f64) = (-0.5, 0.8);
const NOISE_PRIOR: (f64, f64) = (-6.0, 2.5);
/// The steps of the coordinate search for the scales.
const STRIDES: [f64; 3] = [0.8, 0.4, 0.2];
const LEAST_VARIANCE: f64 = 1e-12;

/// The logarithms of each length scale, then of the noise's variance as a share of the signal's.
#[derive(Clone)]
pub(super) struct Scales(Vec<f64>);

impl Scales {
    pub fn prior(coordinates: usize) -> Self {
        Self(std::iter::repeat_n(LENGTH_PRIOR.0, coordinates).chain([NOISE_PRIOR.0]).collect())
    }

    fn log_prior(&self) -> f64 {
        let priors = std::iter::repeat_n(LENGTH_PRIOR, self.0.len() - 1).chain([NOISE_PRIOR]);
        self.0.iter().zip(priors).map(|(scale, (mean, sd))| -((scale - mean) / sd).powi(2) / 2.0).sum()
    }
}

/// The posterior of the function, without its noise, at a point.
#[derive(Clone, Copy, Debug)]
pub(super) struct Belief {
    pub mean: f64,
    pub sd: f64,
}

pub(super) struct GaussianProcess<'a> {
    points: &'a [Vec<f64>],
    kernel: Kernel<'a>,
    mean: f64,
    variance: f64,
    /// Of K, the points' correlations plus the noise.
    factor: Cholesky,
    /// K⁻¹(y − mean).
    weights: Vec<f64>,
    log_posterior: f64,
}

impl<'a> GaussianProcess<'a> {
    /// Moves `scales` towards their most probable values. They change little from one point to the
    /// next, so each fit starts from the last.
    pub fn fit(
        points: &'a [Vec<f64>],
        targets: &[f64],
        is_choice: &'a [bool],
        scales: &mut Scales,
    ) -> Option<Self> {
        let given = |scales: &Scales| Self::given(points, targets, is_choice, scales);
        let mut best = given(scales)?;
        for stride in STRIDES {
            for axis in 0..scales.0.len() {
                for step in [stride, -stride] {
                    let mut moved = scales.clone();
                    moved.0[axis] += step;
                    if let Some(better) =
                        given(&moved).filter(|other| other.log_posterior > best.log_posterior)
                    {
                        (best, *scales) = (better, moved);
                        break;
                    }
                }
            }
        }
        Some(best)
    }

    /// With the constant mean and the signal's variance at their most likely values, the log
    /// likelihood is −(n ln variance + ln det K)/2, up to a constant.
    fn given(
        points: &'a [Vec<f64>],
        targets: &[f64],
        is_choice: &'a [bool],
        scales: &Scales,
    ) -> Option<Self> {
        let (noise, lengths) = scales.0.split_last()?;
        let kernel =
            Kernel { precisions: lengths.iter().map(|length| libm::exp(-2.0 * length)).collect(), is_choice };
        let n = points.len();
        let correlations =
            Matrix::from_fn(n, n, |i, j| if i <= j { kernel.between(&points[i], &points[j]) } else { 0.0 });
        let factor = Cholesky::new(&correlations, libm::exp(*noise) + 1e-8)?;
        let solved = |mut b: Vec<f64>| {
            factor.solve(&mut b);
            b
        };
        let shares = solved(vec![1.0; n]);
        let mean = dot(&shares, targets) / shares.iter().sum::<f64>();
        let centred: Vec<f64> = targets.iter().map(|target| target - mean).collect();
        let weights = solved(centred.clone());
        let variance = (dot(&centred, &weights) / n as f64).max(LEAST_VARIANCE);
        let log_likelihood =
            -(n as f64 * libm::log(variance) + factor.pivots().map(libm::log).sum::<f64>()) / 2.0;
        Some(Self {
            points,
            kernel,
            mean,
            variance,
            factor,
            weights,
            log_posterior: log_likelihood + scales.log_prior(),
        })
    }

    pub fn at(&self, point: &[f64]) -> Belief {
        let k: Vec<f64> = self.points.iter().map(|other| self.kernel.between(point, other)).collect();
        let mut solved = k.clone();
        self.factor.solve(&mut solved);
        let unexplained = (1.0 - dot(&k, &solved)).max(LEAST_VARIANCE);
        Belief { mean: self.mean + dot(&k, &self.weights), sd: (self.variance * unexplained).sqrt() }
    }
}

struct Kernel<'a> {
    /// 1 / length².
    precisions: Vec<f64>,
    is_choice: &'a [bool],
}

impl Kernel<'_> {
    /// (1 + √5·r + 5r²/3)·exp(−√5·r). Any two different choices are 1 apart.
    fn between(&self, a: &[f64], b: &[f64]) -> f64 {
        let gaps = a
            .iter()
            .zip(b)
            .zip(self.is_choice)
            .map(|((a, b), &is_choice)| if is_choice { f64::from(a != b) } else { a - b });
        let r = (5.0 * gaps.zip(&self.precisions).map(|(gap, precision)| gap * gap * precision).sum::<f64>())
            .sqrt();
        (1.0 + r + r * r / 3.0) * libm::exp(-r)
    }
}
