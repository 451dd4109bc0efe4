//! Adjusting p-values for the number of tests.

/// Holm's step-down method, which bounds the chance of any false rejection.
///
/// ```
/// assert_eq!(stats::holm(&[0.25, 0.0625, 0.375]), [0.5, 0.1875, 0.5]);
/// ```
pub fn holm(p: &[f64]) -> Vec<f64> {
    let mut adjusted = vec![0.0; p.len()];
    let mut floor = 0_f64;
    for (rank, index) in ascending(p).into_iter().enumerate() {
        floor = floor.max(p[index] * (p.len() - rank) as f64);
        adjusted[index] = floor.min(1.0);
    }
    adjusted
}

/// Benjamini and Hochberg's step-up method, which bounds the expected share of false rejections.
pub fn benjamini_hochberg(p: &[f64]) -> Vec<f64> {
    let mut adjusted = vec![0.0; p.len()];
    let mut ceiling = 1_f64;
    for (rank, index) in ascending(p).into_iter().enumerate().rev() {
        ceiling = ceiling.min(p[index] * p.len() as f64 / (rank + 1) as f64);
        adjusted[index] = ceiling;
    }
    adjusted
}

fn ascending(p: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..p.len()).collect();
    order.sort_by(|&a, &b| p[a].total_cmp(&p[b]));
    order
}
