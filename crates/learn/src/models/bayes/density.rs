//! A kernel density estimate of one number in one class: f(x) = Σ K((x − xᵢ)/h) / (nh).

use std::f64::consts::TAU;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::DensityKernel;
use numeric::simd::{self, Exp};

/// Terms in the series for one cluster of values. They leave a relative error below 1e-6.
const TERMS: usize = 16;
/// Beyond this many widths, a Gaussian is under 1e-17 of its peak.
const REACH: f64 = 9.0;
/// A smaller sum of Gaussians is a tail, where the series is no longer exact enough.
const TAIL: f64 = 1e-3;
/// The sum given to a point that no bounded kernel reaches, so that the other predictors still count.
const UNREACHED: f64 = 1e-300;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Density {
    kernel: DensityKernel,
    width: f64,
    /// The distinct values, ascending, and how often each occurs.
    values: Vec<f64>,
    counts: Vec<u32>,
}

impl Density {
    /// The width is σ·(4/3n)^⅕, where σ is the median absolute deviation over 0.6745, or the range if
    /// that is zero. It is `unit` if all the values are equal.
    pub fn fit(mut all: Vec<f64>, kernel: DensityKernel, unit: f64) -> Self {
        all.sort_unstable_by(f64::total_cmp);
        let (values, counts): (Vec<f64>, Vec<u32>) =
            all.chunk_by(|a, b| a == b).map(|equal| (equal[0], equal.len() as u32)).unzip();
        let n = all.len();
        let (middle, range) = (all[(n - 1) / 2].midpoint(all[n / 2]), all[n - 1] - all[0]);
        all.iter_mut().for_each(|x| *x = (*x - middle).abs());
        let [below, above] =
            [(n - 1) / 2, n / 2].map(|rank| *all.select_nth_unstable_by(rank, f64::total_cmp).1);
        let rule = libm::pow(4.0 / (3.0 * n as f64), 0.2);
        let widths = [below.midpoint(above) / 0.6745 * rule, range * rule];
        Self {
            kernel,
            width: widths.into_iter().find(|width| width.is_normal()).unwrap_or(unit),
            values,
            counts,
        }
    }

    /// ln f at each of the ascending points.
    pub fn logs(&self, points: &[f64]) -> Vec<f64> {
        let (mut logs, area) = match self.kernel {
            DensityKernel::Gaussian => (self.log_gaussian_sums(points), TAU.sqrt()),
            DensityKernel::Box => self.log_bounded_sums(points, |_| 1.0, 2.0, 3.0),
            DensityKernel::Epanechnikov => self.log_bounded_sums(points, |u| 1.0 - u * u, 4.0 / 3.0, 5.0),
            DensityKernel::Triangle => self.log_bounded_sums(points, |u| 1.0 - u.abs(), 1.0, 6.0),
        };
        let rows: u32 = self.counts.iter().sum();
        let log_total = libm::log(f64::from(rows) * area) + libm::log(self.width);
        logs.iter_mut().for_each(|log| *log -= log_total);
        logs
    }

    /// For a shape on |u| ≤ 1 with this area and 1/variance: stretches it to variance 1, and returns the
    /// logs of its sums and its new area.
    fn log_bounded_sums(
        &self,
        points: &[f64],
        shape: impl Fn(f64) -> f64,
        area: f64,
        precision: f64,
    ) -> (Vec<f64>, f64) {
        let reach = precision.sqrt() * self.width;
        let log_sum = |&x: &f64| {
            let term = |i: usize| f64::from(self.counts[i]) * shape((x - self.values[i]) / reach);
            libm::log(near(&self.values, x, reach).map(term).sum::<f64>().max(UNREACHED))
        };
        (points.iter().map(log_sum).collect(), area * precision.sqrt())
    }

    /// The fast Gauss transform (Greengard and Strain 1991). With a point t and a value s measured in widths
    /// from the centre of a cluster, exp(−(t − s)²/2) = exp(−t²/2)·Σₘ tᵐ·exp(−s²/2)·sᵐ/m!. So the values of a
    /// cluster, at most one width across, add up to one polynomial in t.
    fn log_gaussian_sums(&self, points: &[f64]) -> Vec<f64> {
        let (mut sums, mut start) = (vec![0.0; points.len()], 0);
        let per_width = self.width.recip();
        while let Some(&first) = self.values.get(start) {
            let end = start + self.values[start..].partition_point(|value| value - first <= self.width);
            let centre = first.midpoint(self.values[end - 1]);
            let reached = near(points, centre, REACH * self.width);
            simd::dispatch(
                #[inline(always)]
                || {
                    let series = self.series(start..end, centre);
                    for (sum, x) in sums[reached.clone()].iter_mut().zip(&points[reached]) {
                        let (t, mut polynomial) = ((x - centre) * per_width, 0.0_f64);
                        for m in (0..TERMS).rev() {
                            polynomial = polynomial.mul_add(t, series[m]);
                        }
                        *sum += polynomial * (-0.5 * t * t).vector_exp();
                    }
                },
            );
            start = end;
        }
        let log = |(&sum, &x): (&f64, &f64)| if sum > TAIL { libm::log(sum) } else { self.log_tail(x) };
        sums.iter().zip(points).map(log).collect()
    }

    #[inline(always)]
    fn series(&self, cluster: Range<usize>, centre: f64) -> [f64; TERMS] {
        let mut series = [0.0; TERMS];
        for i in cluster {
            let s = (self.values[i] - centre) / self.width;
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

    /// The log of the sum of Gaussians, taken relative to the nearest value so that it cannot underflow.
    /// The terms shrink outwards from the point, so each side stops where they no longer count.
    fn log_tail(&self, x: f64) -> f64 {
        let exponent = |i: usize| -0.5 * ((x - self.values[i]) / self.width).abs().min(1e30).powi(2);
        let above = self.values.partition_point(|&value| value < x);
        let largest = exponent(above.saturating_sub(1)).max(exponent(above.min(self.values.len() - 1)));
        let counts = |i: &usize| exponent(*i) - largest > -0.5 * REACH * REACH;
        let sides = (0..above).rev().take_while(counts).chain((above..self.values.len()).take_while(counts));
        largest + libm::log(sides.map(|i| f64::from(self.counts[i]) * libm::exp(exponent(i) - largest)).sum())
    }
}

/// The places of the ascending values that lie within `reach` of `centre`.
fn near(values: &[f64], centre: f64, reach: f64) -> Range<usize> {
    values.partition_point(|value| value - centre < -reach)
        ..values.partition_point(|value| value - centre <= reach)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::Seed;

    #[test]
    fn the_width_is_matlabs_and_falls_back_on_the_range_and_then_the_unit() {
        let width = |values: &[f64]| Density::fit(values.to_vec(), DensityKernel::Gaussian, 7.0).width;
        assert!((width(&[1.0, 3.0, 2.0, 5.0]) - 1.1901).abs() < 5e-5);
        assert!((width(&[0.0, 0.0, 0.0, 2.0]) - 2.0 * 3.0_f64.powf(-0.2)).abs() < 1e-12);
        assert_eq!(width(&[4.0, 4.0]), 7.0);
    }

    #[test]
    fn the_series_equals_the_plain_sum_into_the_far_tails() {
        for seed in 0..30 {
            let mut rng = Seed::new(seed).rng();
            let (rows, grain) = (rng.random_range(1..500), [1.0, 20.0, 1e6][seed as usize % 3]);
            let values: Vec<f64> =
                (0..rows).map(|_| (grain / rng.random_range(0.02..1.0_f64)).round() / grain).collect();
            let density = Density::fit(values.clone(), DensityKernel::Gaussian, 1.0);
            let points: Vec<f64> = (-100..600).map(|step| f64::from(step) * 0.11).collect();
            for (x, found) in points.iter().zip(density.logs(&points)) {
                let exponents = values.iter().map(|value| -0.5 * ((x - value) / density.width).powi(2));
                let largest = exponents.clone().fold(f64::MIN, f64::max);
                let sum: f64 = exponents.map(|exponent| (exponent - largest).exp()).sum();
                let plain = largest + (sum / (f64::from(rows) * density.width * TAU.sqrt())).ln();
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
            let logs = Density::fit(vec![0.0; 3], kernel, 1.0).logs(&points);
            for power in [0, 2] {
                let moment: f64 =
                    points.iter().zip(&logs).map(|(x, log)| x.powi(power) * log.exp() / 1000.0).sum();
                assert!((moment - 1.0).abs() < 2e-3, "{kernel:?}");
            }
        }
    }
}
