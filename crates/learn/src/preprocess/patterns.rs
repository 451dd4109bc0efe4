//! Changes to the training rows themselves, after Bustos and Gedeon (1995). Test rows are never changed.

use rand::RngExt;
use rand_distr::StandardNormal;
use seed::Seed;

use crate::grouping::{id_count, split_by_id};
use crate::{Inputs, Scaler, Term};
use numeric::Matrix;

/// Pattern reduction: chooses `share` of each class's rows, and returns them in ascending order.
///
/// They are evenly spaced from the row nearest to the class's mean to the furthest, so the smaller set keeps
/// the spread of the whole.
pub(crate) fn reduced(x: &Matrix, terms: &[Term], labels: &[u32], share: f64) -> Vec<u32> {
    let z = Scaler::fit(x, terms).apply(x);
    let mut kept = Vec::new();
    for members in split_by_id(0.., labels, id_count(labels)) {
        let distances = squared_distances_from_mean(&z.take_rows(&members));
        let mut nearest_first: Vec<usize> = (0..members.len()).collect();
        nearest_first.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        let count = (share * members.len() as f64).ceil() as usize;
        // The middle of each of `count` equal stretches.
        kept.extend((0..count).map(|i| members[nearest_first[(2 * i + 1) * members.len() / (2 * count)]]));
    }
    kept.sort_unstable();
    kept
}

fn squared_distances_from_mean(x: &Matrix) -> Vec<f64> {
    let mean: Vec<f64> = (0..x.columns()).map(|j| x.column(j).sum::<f64>() / x.rows() as f64).collect();
    x.iter_rows().map(|row| row.iter().zip(&mean).map(|(x, mean)| (x - mean).powi(2)).sum()).collect()
}

/// Adds normal noise of so many standard deviations to each number. Indicators stay 0 or 1.
pub(crate) fn add_noise(inputs: &mut Inputs, terms: &[Term], deviations: f64, seed: Seed) {
    let (scaler, mut rng) = (Scaler::fit(&inputs.dense, terms), seed.rng());
    for i in 0..inputs.rows() {
        for (j, term) in terms.iter().enumerate().filter(|(_, term)| term.level.is_none()) {
            let noise = deviations * scaler.deviations[j] * rng.sample::<f64, _>(StandardNormal);
            inputs.dense.row_mut(i)[j] += noise;
            if let Some(native) = &mut inputs.native {
                native.row_mut(i)[term.predictor] += noise;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TERMS: [Term; 2] = [Term { predictor: 0, level: None }, Term { predictor: 1, level: Some(0) }];

    #[test]
    fn reduction_keeps_every_class_and_rows_from_typical_to_unusual() {
        let x = Matrix::from_rows(&[0.0, 1.0, -2.0, 3.0, -4.0, 5.0, -6.0, 7.0, 50.0].map(|x| [x, 0.0]));
        assert_eq!(reduced(&x, &TERMS, &[0, 0, 0, 0, 0, 0, 0, 0, 1], 0.25), [2, 6, 8]);
    }

    #[test]
    fn noise_scales_with_the_column_and_spares_indicators() {
        let x = Matrix::from_fn(4000, 2, |i, j| (i % 2 * [20, 1][j]) as f64);
        let mut inputs = Inputs::from(x.clone());
        add_noise(&mut inputs, &TERMS, 0.1, Seed::new(1));
        let noise: Vec<f64> = inputs.dense.column(0).zip(x.column(0)).map(|(a, b)| a - b).collect();
        assert!((stats::describe::variance(&noise) - 1.0).abs() < 0.1);
        assert!(inputs.dense.column(1).eq(x.column(1)));
    }
}
