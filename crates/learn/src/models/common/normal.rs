//! The likelihoods of Gaussian naive Bayes.

use numeric::Matrix;

/// Returns a matrix with the logarithms of the priors in each of so many rows.
pub(crate) fn log_prior_rows(priors: &[f64], rows: usize) -> Matrix {
    let logs: Vec<f64> = priors.iter().copied().map(libm::log).collect();
    Matrix::new(rows, logs.len(), logs.repeat(rows))
}

/// Adds to `log_joint`, for each row of `x` and each class, the log-likelihood −Σⱼ (ln σⱼ + ½((xⱼ − μⱼ)/σⱼ)²)
/// of independent normal columns. It leaves out the constant that all classes share.
///
/// `means` and `deviations` have a row for each class.
pub(crate) fn add_normal_log_likelihoods(
    x: &Matrix,
    means: &Matrix,
    deviations: &Matrix,
    log_joint: &mut Matrix,
) {
    let inverse_deviations = deviations.map(f64::recip);
    let log_scales: Vec<f64> =
        deviations.iter_rows().map(|row| row.iter().copied().map(libm::log).sum()).collect();
    for (row, log_joint) in x.iter_rows().zip(log_joint.iter_rows_mut()) {
        for (class, log_joint) in log_joint.iter_mut().enumerate() {
            let cells = row.iter().zip(means.row(class)).zip(inverse_deviations.row(class));
            let squares: f64 = cells.map(|((x, mean), inverse)| ((x - mean) * inverse).powi(2)).sum();
            *log_joint -= log_scales[class] + 0.5 * squares;
        }
    }
}
