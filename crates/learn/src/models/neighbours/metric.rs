//! The distance metrics. Each is a plain distance between rows that have first been mapped.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Scaler;
use numeric::Matrix;
use numeric::linalg;

/// How the distance between two rows is measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DistanceMetric {
    /// The straight-line distance.
    Euclidean,
    /// The sum of the differences.
    CityBlock,
    /// The largest difference.
    Chebyshev,
    /// Minkowski's distance with exponent 3.
    Cubic,
    /// The Euclidean distance once the training rows' correlations are taken out.
    Mahalanobis,
    /// One minus the cosine of the angle between the rows.
    Cosine,
    /// One minus the correlation between the rows' values.
    Correlation,
    /// One minus the correlation between the ranks of the rows' values.
    Spearman,
    /// The share of columns that differ.
    Hamming,
    /// The share that differ, of the columns where either row is not zero.
    Jaccard,
}

/// How two mapped rows are compared.
#[derive(Clone, Copy)]
pub(super) enum Distance {
    Norm(Norm),
    Hamming,
    Jaccard,
}

/// The p-norm of the difference between two rows.
#[derive(Clone, Copy)]
pub(super) enum Norm {
    CityBlock,
    Euclidean,
    Cubic,
    Chebyshev,
}

impl DistanceMetric {
    pub(super) const ALL: [Self; 10] = [
        Self::Euclidean,
        Self::CityBlock,
        Self::Chebyshev,
        Self::Cubic,
        Self::Mahalanobis,
        Self::Cosine,
        Self::Correlation,
        Self::Spearman,
        Self::Hamming,
        Self::Jaccard,
    ];

    /// The distance that is measured between mapped rows.
    pub(super) fn distance(self) -> Distance {
        match self {
            Self::CityBlock => Distance::Norm(Norm::CityBlock),
            Self::Chebyshev => Distance::Norm(Norm::Chebyshev),
            Self::Cubic => Distance::Norm(Norm::Cubic),
            Self::Hamming => Distance::Hamming,
            Self::Jaccard => Distance::Jaccard,
            Self::Euclidean | Self::Mahalanobis | Self::Cosine | Self::Correlation | Self::Spearman => {
                Distance::Norm(Norm::Euclidean)
            }
        }
    }

    /// Takes the root that [`Distance::between`] leaves out. The result is in proportion to the metric.
    pub(super) fn root(self, power: f64) -> f64 {
        match self {
            Self::Euclidean | Self::Mahalanobis => power.sqrt(),
            Self::Cubic => libm::cbrt(power),
            _ => power,
        }
    }

    /// Applies the part of the mapping that is not learned. The angular metrics make each row a unit vector,
    /// since then ‖a − b‖² = 2(1 − cos). The others leave the rows as they are.
    pub(super) fn map(self, x: Cow<Matrix>) -> Cow<Matrix> {
        let prepare: fn(&mut [f64]) = match self {
            Self::Cosine => |_| (),
            Self::Correlation => centre,
            Self::Spearman => |row| {
                replace_by_ranks(row);
                centre(row);
            },
            _ => return x,
        };
        let mut unit_vectors = Matrix::zeros(x.rows(), x.columns() + 1);
        for (unit, row) in unit_vectors.iter_rows_mut().zip(x.iter_rows()) {
            let (extra, unit) = unit.split_last_mut().expect("there is an extra column");
            unit.copy_from_slice(row);
            prepare(unit);
            let length = unit.iter().map(|x| x * x).sum::<f64>().sqrt();
            if length > 0.0 {
                unit.iter_mut().for_each(|x| *x /= length);
            } else {
                // A row with no direction points along the extra column, at right angles to all that have
                // one.
                *extra = 1.0;
            }
        }
        Cow::Owned(unit_vectors)
    }
}

impl Distance {
    /// Returns the distance between two rows. For a norm it is the sum of powers, without the root.
    pub fn between(self, a: &[f64], b: &[f64]) -> f64 {
        let differing = || a.iter().zip(b).filter(|(a, b)| a != b).count() as f64;
        match self {
            Self::Norm(norm) => norm.of(a.iter().zip(b).map(|(a, b)| a - b)),
            Self::Hamming => differing(),
            Self::Jaccard => {
                let present = a.iter().zip(b).filter(|&(&a, &b)| (a != 0.0) | (b != 0.0)).count();
                differing() / present.max(1) as f64
            }
        }
    }
}

impl Norm {
    /// Returns Σ|xᵢ|ᵖ, or the largest |xᵢ|.
    pub fn of(self, values: impl Iterator<Item = f64>) -> f64 {
        match self {
            Self::CityBlock => values.map(f64::abs).sum(),
            Self::Euclidean => values.map(|x| x * x).sum(),
            Self::Cubic => values.map(|x| x * x * x.abs()).sum(),
            Self::Chebyshev => values.map(f64::abs).fold(0.0, f64::max),
        }
    }

    /// The power of the distance that [`Self::of`] returns.
    pub fn exponent(self) -> i32 {
        match self {
            Self::CityBlock | Self::Chebyshev => 1,
            Self::Euclidean => 2,
            Self::Cubic => 3,
        }
    }
}

/// Subtracts a row's mean. Subtracting its first value beforehand leaves a constant row exactly zero.
fn centre(row: &mut [f64]) {
    let first = row[0];
    let mean = row.iter().map(|x| x - first).sum::<f64>() / row.len() as f64;
    row.iter_mut().for_each(|x| *x = *x - first - mean);
}

/// Replaces each value by its rank within the row. Equal values share the mean of their ranks.
fn replace_by_ranks(row: &mut [f64]) {
    let mut sorted = row.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    for x in row {
        *x = (sorted.partition_point(|other| other < x) + sorted.partition_point(|other| other <= x)) as f64
            / 2.0;
    }
}

/// Returns axes, one in each row, along which `x` has equal variances and no correlation. Directions in which
/// it does not vary get no weight, as with a pseudo-inverse.
pub(super) fn whitening_axes(x: &Matrix) -> Matrix {
    // Correlations, not covariances, so that what counts as no variance does not depend on units.
    let scaler = Scaler::fit_numbers(x);
    let (variances, mut axes) = linalg::symmetric_eigen(&linalg::gram(scaler.apply(x).view().transpose()));
    for (axis, &variance) in axes.iter_rows_mut().zip(&variances) {
        let weight = if variance > 1e-10 * variances[0] { variance.sqrt().recip() } else { 0.0 };
        axis.iter_mut().zip(&scaler.deviations).for_each(|(part, deviation)| *part *= weight / deviation);
    }
    axes
}
