//! Changes to the training rows themselves, after Bustos and Gedeon (1995). Test rows never see them.

use rand::RngExt;
use rand_distr::StandardNormal;
use seed::Seed;

use crate::{Inputs, Scaler, Term};
use numeric::Matrix;

/// Pattern reduction: the rows, ascending, that remain of each class. They are evenly spaced from
/// its most typical row to its least, so the smaller set keeps the spread of the whole.
pub(crate) fn reduced(x: &Matrix, terms: &[Term], labels: &[u32], share: f64) -> Vec<u32> {
    let z = Scaler::fit(x, terms).apply(x);
    let mut rows: Vec<u32> = (0..labels.len() as u32).collect();
    rows.sort_by_key(|&row| labels[row as usize]);
    let mut kept = Vec::new();
    for members in rows.chunk_by(|&a, &b| labels[a as usize] == labels[b as usize]) {
        let z = z.take_rows(members);
        let centre: Vec<f64> = (0..z.columns()).map(|j| z.column(j).sum::<f64>() / z.rows() as f64).collect();
        let distance =
            |row: &[f64]| row.iter().zip(&centre).map(|(x, centre)| (x - centre).powi(2)).sum::<f64>();
        let mut by_distance: Vec<_> = z.iter_rows().map(distance).zip(members).collect();
        by_distance.sort_by(|a, b| a.0.total_cmp(&b.0));
        let count = (share * members.len() as f64).ceil() as usize;
        kept.extend((0..count).map(|i| by_distance[(2 * i + 1) * members.len() / (2 * count)].1));
    }
    kept.sort_unstable();
    kept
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
