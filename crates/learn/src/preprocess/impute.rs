//! Filling in missing values from the training rows.

use numeric::Matrix;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stats::describe::{mean, median, mode, variance};

use super::nearest::{RowDistance, keep_nearest};
use super::settings::{Impute, Preprocess};

/// Fitted imputation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Imputer {
    /// Each column's median or mode. It also serves where no neighbour has a value.
    #[serde(rename = "typical")]
    fill_values: Vec<f64>,
    #[serde(rename = "donors")]
    knn: Option<KnnImputer>,
}

/// Imputation from the nearest training rows (Troyanskaya et al. 2001).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct KnnImputer {
    /// The training rows, with their missing values.
    rows: Matrix,
    /// Each number's standard deviation. Unset for a category.
    deviations: Vec<Option<f64>>,
    neighbours: usize,
}

impl Imputer {
    /// Fits the imputation that the settings name to the rows of `x`.
    pub fn fit(settings: &Preprocess, x: &Matrix, categorical: &[bool]) -> Self {
        let known = |j: usize| x.column(j).filter(|value| value.is_finite()).collect::<Vec<_>>();
        let fill_value = |j: usize| match known(j) {
            values if values.is_empty() => 0.0,
            values if categorical[j] || settings.impute == Impute::Mode => mode(values),
            mut values => median(&mut values),
        };
        let knn = (settings.impute == Impute::Knn).then(|| KnnImputer {
            rows: x.clone(),
            deviations: (0..x.columns())
                .map(|j| (!categorical[j]).then(|| deviation_or_one(&known(j))))
                .collect(),
            neighbours: settings.neighbours,
        });
        Self { fill_values: (0..x.columns()).map(fill_value).collect(), knn }
    }

    /// Returns a copy of the rows with every missing value filled in, or None if they have none.
    pub fn filled(&self, x: &Matrix) -> Option<Matrix> {
        let mut filled = has_missing(x.values()).then(|| x.clone())?;
        self.fill(&mut filled);
        Some(filled)
    }

    /// Fills in every missing value.
    pub fn fill(&self, x: &mut Matrix) {
        if let Some(knn) = &self.knn {
            let rows = x.values_mut().par_chunks_mut(self.fill_values.len());
            rows.filter(|row| has_missing(row)).for_each(|row| knn.fill(row));
        }
        for row in x.iter_rows_mut() {
            for (value, &fill_value) in row.iter_mut().zip(&self.fill_values) {
                if value.is_nan() {
                    *value = fill_value;
                }
            }
        }
    }
}

impl KnnImputer {
    /// Fills each missing value with the mean, or the commonest level, of the nearest rows that have a value
    /// there.
    fn fill(&self, row: &mut [f64]) {
        let measure = |(index, other)| Some(RowDistance { row: index, distance: self.distance(row, other)? });
        let comparable: Vec<RowDistance> = self.rows.iter_rows().enumerate().filter_map(measure).collect();
        for (j, missing) in row.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
            let value_of = |other: &RowDistance| self.rows.row(other.row)[j];
            let mut neighbours: Vec<_> =
                comparable.iter().copied().filter(|other| !value_of(other).is_nan()).collect();
            keep_nearest(&mut neighbours, self.neighbours);
            let values: Vec<f64> = neighbours.iter().map(value_of).collect();
            if !values.is_empty() {
                *missing = if self.deviations[j].is_some() { mean(&values) } else { mode(values) };
            }
        }
    }

    /// Returns the mean squared difference, in standard deviations, over the columns that both rows have, or
    /// None if there is no such column. Two different levels are 1 apart.
    fn distance(&self, a: &[f64], b: &[f64]) -> Option<f64> {
        let (mut total, mut shared) = (0.0, 0);
        for ((a, b), deviation) in a.iter().zip(b).zip(&self.deviations) {
            if !(a - b).is_nan() {
                total += deviation.map_or(f64::from(a != b), |sd| ((a - b) / sd).powi(2));
                shared += 1;
            }
        }
        (shared > 0).then(|| total / f64::from(shared))
    }
}

fn has_missing(values: &[f64]) -> bool {
    values.iter().any(|value| value.is_nan())
}

/// Returns the standard deviation, or 1 for values that do not vary.
fn deviation_or_one(values: &[f64]) -> f64 {
    let variance = variance(values);
    if variance > 0.0 { variance.sqrt() } else { 1.0 }
}
