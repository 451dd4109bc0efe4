//! Conversions between linfa's types and ours.

use ndarray::ArrayView2;
use numeric::Matrix;

use crate::Error;

/// Borrows a matrix as linfa's records.
pub(super) fn as_records(x: &Matrix) -> ArrayView2<'_, f64> {
    ArrayView2::from_shape((x.rows(), x.columns()), x.values()).expect("the values fill the matrix")
}

/// Reports that linfa refused some rows.
pub(super) fn linfa_error(cause: impl std::fmt::Display) -> Error {
    Error::Unfit(format!("linfa could not fit these rows: {cause}"))
}
