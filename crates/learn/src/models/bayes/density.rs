//! Kernel density estimation for one number in one class: f(x) = Σ K((x − xᵢ)/h) / (nh), with bandwidth h.

use std::f64::consts::TAU;
use std::ops::Range;

use numeric::simd::{self, Exp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use stats::describe::{median, sorted};

/// Terms in the series for one cluster of values. They leave a relative error below 1e-6.
const SERIES_TERMS: usize = 16;
/// Beyond this many bandwidths, a Gaussian is under 1e-17 of its peak.
const GAUSSIAN_REACH: f64 = 9.0;
/// A smaller sum of Gaussians lies in a tail, where the series is no longer exact enough.
const MIN_SERIES_SUM: f64 = 1e-3;
/// The sum given to a point that no bounded kernel reaches, so that the other predictors still count.
const MIN_BOUNDED_SUM: f64 = 1e-300;

/// The shape that is put on each training value. All are scaled to the same variance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DensityKernel {
    /// A bell, which never quite reaches zero.
    Gaussian,
    /// Flat.
    Box,
    /// A parabola.
    Epanechnikov,
    /// A tent.
    Triangle,
}

/// A kernel that is 0 beyond |u| = 1.
struct BoundedKernel<F> {
    height: F,
    area: f64,
    /// 1 / variance.
    precision: f64,
}

/// A kernel density estimate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Density {
    kernel: DensityKernel,
    #[serde(rename = "width")]
    bandwidth: f64,
    /// The distinct values, ascending.
    values: Vec<f64>,
    /// How often each occurs.
    counts: Vec<u32>,
}

impl Density {
    /// Estimates the density of at least one value.
    ///
    /// The bandwidth is σ·(4/3n)^⅕, where σ is the median absolute deviation over 0.6745, or the range if
    /// that is zero. If all the values are equal it is `default_bandwidth`.
    pub fn fit(sample: Vec<f64>, kernel: DensityKernel, default_bandwidth: f64) -> Self {
        let mut sample = sorted(sample);
        let (values, counts): (Vec<f64>, Vec<u32>) =
            sample.chunk_by(|a, b| a == b).map(|equal| (equal[0], equal.len() as u32)).unzip();
        let range = values[values.len() - 1] - values[0];
        let centre = median(&mut sample);
        sample.iter_mut().for_each(|x| *x = (*x - centre).abs());
        let robust_sd = median(&mut sample) / 0.6745;

        let factor = libm::pow(4.0 / (3.0 * sample.len() as f64), 0.2);
        let bandwidth =
            [robust_sd * factor, range * factor].into_iter().find(|bandwidth| bandwidth.is_normal());
        Self { kernel, bandwidth: bandwidth.unwrap_or(default_bandwidth), values, counts }
    }

    /// Returns ln f at each of the points, which are in ascending order.
    pub fn log_densities(&self, points: &[f64]) -> Vec<f64> {
        match self.kernel {
            DensityKernel::Gaussian => self.normalise(self.log_gaussian_sums(points), TAU.sqrt()),
            DensityKernel::Box => {
                self.log_bounded(points, BoundedKernel { height: |_| 1.0, area: 2.0, precision: 3.0 })
            }
            DensityKernel::Epanechnikov => self.log_bounded(
                points,
                BoundedKernel { height: |u: f64| 1.0 - u * u, area: 4.0 / 3.0, precision: 5.0 },
            ),
            DensityKernel::Triangle => self.log_bounded(
                points,
                BoundedKernel { height: |u: f64| 1.0 - u.abs(), area: 1.0, precision: 6.0 },
            ),
        }
    }

    /// Turns the logarithms of sums of kernels, each of this area, into those of densities.
    fn normalise(&self, mut log_sums: Vec<f64>, area: f64) -> Vec<f64> {
        let rows: u32 = self.counts.iter().sum();
        let log_total = libm::log(f64::from(rows) * area) + libm::log(self.bandwidth);
        log_sums.iter_mut().for_each(|log| *log -= log_total);
        log_sums
    }

    /// Returns the log densities under a bounded kernel, which is first stretched to variance 1.
    fn log_bounded(&self, points: &[f64], kernel: BoundedKernel<impl Fn(f64) -> f64>) -> Vec<f64> {
        let stretch = kernel.precision.sqrt();
        let reach = stretch * self.bandwidth;
        let log_sum = |&x: &f64| {
            let term = |i: usize| f64::from(self.counts[i]) * (kernel.height)((x - self.values[i]) / reach);
            libm::log(indices_near(&self.values, x, reach).map(term).sum::<f64>().max(MIN_BOUNDED_SUM))
        };
        self.normalise(points.iter().map(log_sum).collect(), kernel.area * stretch)
    }

    /// Returns the logarithm of the sum of Gaussians at each point, by the fast Gauss transform (Greengard
    /// and Strain 1991).
    ///
    /// With a point t and a value s measured in bandwidths from the centre of a cluster,
    /// exp(−(t − s)²/2) = exp(−t²/2)·Σₘ tᵐ·exp(−s²/2)·sᵐ/m!. So the values of a cluster, at most one
    /// bandwidth across, add up to one polynomial in t.
    fn log_gaussian_sums(&self, points: &[f64]) -> Vec<f64> {
        let (mut sums, mut start) = (vec![0.0; points.len()], 0);
        let inverse_bandwidth = self.bandwidth.recip();
        while let Some(&first) = self.values.get(start) {
            let end = start + self.values[start..].partition_point(|value| value - first <= self.bandwidth);
            let centre = first.midpoint(self.values[end - 1]);
            let reached = indices_near(points, centre, GAUSSIAN_REACH * self.bandwidth);
            simd::dispatch(
                #[inline(always)]
                || {
                    let series = self.series(start..end, centre);
                    for (sum, x) in sums[reached.clone()].iter_mut().zip(&points[reached]) {
                        let (t, mut polynomial) = ((x - centre) * inverse_bandwidth, 0.0_f64);
                        for m in (0..SERIES_TERMS).rev() {
                            polynomial = polynomial.mul_add(t, series[m]);
                        }
                        *sum += polynomial * (-0.5 * t * t).vector_exp();
                    }
                },
            );
            start = end;
        }
        let log =
            |(&sum, &x): (&f64, &f64)| if sum > MIN_SERIES_SUM { libm::log(sum) } else { self.log_tail(x) };
        sums.iter().zip(points).map(log).collect()
    }

    /// Returns the coefficients of a cluster's polynomial.
    #[inline(always)]
    fn series(&self, cluster: Range<usize>, centre: f64) -> [f64; SERIES_TERMS] {
        let mut series = [0.0; SERIES_TERMS];
        for i in cluster {
            let s = (self.values[i] - centre) / self.bandwidth;
            let mut term = f64::from(self.counts[i]) * (-0.5 * s * s).vector_exp();
            for sum in &mut series {
                *sum += term;
                term *= s;
            }
        }
        let mut factorial = 1.0;
        for (m, sum) in series.iter_mut().enumerate().skip(1) {
            factorial *= m as f64;
            *sum /= factorial;
        }
        series
    }

    /// Returns the logarithm of the sum of Gaussians at a point far from the values.
    ///
    /// The sum is taken relative to the nearest value's term, so that it cannot underflow. The terms shrink
    /// outwards from the point, so each side stops where they no longer count.
    fn log_tail(&self, x: f64) -> f64 {
        let exponent = |i: usize| -0.5 * ((x - self.values[i]) / self.bandwidth).abs().min(1e30).powi(2);
        let above = self.values.partition_point(|&value| value < x);
        let largest = exponent(above.saturating_sub(1)).max(exponent(above.min(self.values.len() - 1)));
        let matters = |i: &usize| exponent(*i) - largest > -0.5 * GAUSSIAN_REACH * GAUSSIAN_REACH;
        let sides =
            (0..above).rev().take_while(matters).chain((above..self.values.len()).take_while(matters));
        largest + libm::log(sides.map(|i| f64::from(self.counts[i]) * libm::exp(exponent(i) - largest)).sum())
    }
}

/// Returns the indices of the ascending values that lie within `reach` of `centre`.
fn indices_near(values: &[f64], centre: f64, reach: f64) -> Range<usize> {
    values.partition_point(|value| value - centre < -reach)
        ..values.partition_point(|value| value - centre <= reach)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::Seed;

    #[test]
    fn the_bandwidth_is_matlabs_and_falls_back_on_the_range_and_then_the_default() {
        let bandwidth =
            |values: &[f64]| Density::fit(values.to_vec(), DensityKernel::Gaussian, 7.0).bandwidth;
        assert!((bandwidth(&[1.0, 3.0, 2.0, 5.0]) - 1.1901).abs() < 5e-5);
        assert!((bandwidth(&[0.0, 0.0, 0.0, 2.0]) - 2.0 * 3.0_f64.powf(-0.2)).abs() < 1e-12);
        assert_eq!(bandwidth(&[4.0, 4.0]), 7.0);
    }

    #[test]
    fn the_series_equals_the_plain_sum_into_the_far_tails() {
        for seed in 0..30 {
            let mut rng = Seed::new(seed).rng();
            let (rows, resolution) = (rng.random_range(1..500), [1.0, 20.0, 1e6][seed as usize % 3]);
            let values: Vec<f64> = (0..rows)
                .map(|_| (resolution / rng.random_range(0.02..1.0_f64)).round() / resolution)
                .collect();
            let density = Density::fit(values.clone(), DensityKernel::Gaussian, 1.0);
            let points: Vec<f64> = (-100..600).map(|step| f64::from(step) * 0.11).collect();
            for (x, found) in points.iter().zip(density.log_densities(&points)) {
                let exponents = values.iter().map(|value| -0.5 * ((x - value) / density.bandwidth).powi(2));
                let largest = exponents.clone().fold(f64::MIN, f64::max);
                let sum: f64 = exponents.map(|exponent| (exponent - largest).exp()).sum();
                let plain = largest + (sum / (f64::from(rows) * density.bandwidth * TAU.sqrt())).ln();
                assert!((found - plain).abs() < 1e-6, "seed {seed} at {x}: {found} is not {plain}");
            }
        }
    }

    #[test]
    fn every_kernel_has_area_one_and_variance_one() {
        let points: Vec<f64> = (-8000..=8000).map(|step| f64::from(step) / 1000.0).collect();
        for kernel in [
            DensityKernel::Gaussian,
            DensityKernel::Box,
            DensityKernel::Epanechnikov,
            DensityKernel::Triangle,
        ] {
            let log_densities = Density::fit(vec![0.0; 3], kernel, 1.0).log_densities(&points);
            for power in [0, 2] {
                let moment: f64 = points
                    .iter()
                    .zip(&log_densities)
                    .map(|(x, log)| x.powi(power) * log.exp() / 1000.0)
                    .sum();
                assert!((moment - 1.0).abs() < 2e-3, "{kernel:?}");
            }
        }
    }
}
