//! Dense linear algebra.
//!
//! faer's routines are called from here alone, on one thread, so that each is compiled once and no result
//! depends on the number of threads.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::traits::ComplexField;
pub use faer::{Accum, MatMut, MatRef};
use faer::{Par, Side};

use crate::{Matrix, simd};

/// The floats whose matrices can be multiplied: `f32` and `f64`.
///
/// A generic function would compile faer's large kernels again in every crate that calls it.
pub trait Multiply: Sized {
    /// [`multiply`] for this type.
    fn multiply(out: MatMut<Self>, how: Accum, a: MatRef<Self>, b: MatRef<Self>);
}

impl Multiply for f32 {
    fn multiply(out: MatMut<Self>, how: Accum, a: MatRef<Self>, b: MatRef<Self>) {
        multiply_with_faer(out, how, a, b);
    }
}

impl Multiply for f64 {
    fn multiply(out: MatMut<Self>, how: Accum, a: MatRef<Self>, b: MatRef<Self>) {
        multiply_with_faer(out, how, a, b);
    }
}

/// Sets `out` to the product AB with [`Accum::Replace`], or adds AB to it with [`Accum::Add`].
#[inline]
pub fn multiply<T: Multiply>(out: MatMut<T>, how: Accum, a: MatRef<T>, b: MatRef<T>) {
    T::multiply(out, how, a, b);
}

fn multiply_with_faer<T: ComplexField + From<f32>>(out: MatMut<T>, how: Accum, a: MatRef<T>, b: MatRef<T>) {
    // faer's kernels write along columns, so a result that is stored by rows is made as BᵀAᵀ.
    let (out, a, b) =
        if out.row_stride() == 1 { (out, a, b) } else { (out.transpose_mut(), b.transpose(), a.transpose()) };
    faer::linalg::matmul::matmul(out, how, a, b, T::from(1.0), Par::Seq);
}

/// Returns the product AB. Use [`Matrix::view`] and `transpose` to make the arguments.
pub fn product(a: MatRef<f64>, b: MatRef<f64>) -> Matrix {
    let mut out = Matrix::zeros(a.nrows(), b.ncols());
    multiply(out.view_mut(), Accum::Replace, a, b);
    out
}

/// Returns the Gram matrix AAᵀ: the dot product of each row with each row.
pub fn gram(a: MatRef<f64>) -> Matrix {
    let mut out = Matrix::zeros(a.nrows(), a.nrows());
    add_gram(&mut out, a);
    for i in 0..out.rows() {
        (0..i).for_each(|j| out.row_mut(i)[j] = out.row(j)[i]);
    }
    out
}

/// Adds AAᵀ to the upper triangle of `out`.
pub fn add_gram(out: &mut Matrix, a: MatRef<f64>) {
    let (out, lower, full) = (out.view_mut(), BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(out.transpose_mut(), lower, Accum::Add, a, full, a.transpose(), full, 1.0, Par::Seq);
}

/// Returns XWᵀ: the dot product of each row of `x` with each row of `directions`.
///
/// A row's result has the same bits whichever rows come with it. faer picks its kernel, and so its rounding,
/// by size, so the rows are multiplied in tiles of one size.
pub fn project(x: &Matrix, directions: &Matrix) -> Matrix {
    const TILE: usize = 64;
    let mut tile = Matrix::zeros(TILE, x.columns());
    let mut projected = Matrix::zeros(TILE, directions.rows());
    let mut values = Vec::with_capacity(x.rows() * directions.rows());
    for start in (0..x.rows()).step_by(TILE) {
        let rows = TILE.min(x.rows() - start);
        let cells = rows * x.columns();
        tile.values_mut()[..cells].copy_from_slice(&x.values()[start * x.columns()..][..cells]);
        multiply(projected.view_mut(), Accum::Replace, tile.view(), directions.view().transpose());
        values.extend_from_slice(&projected.values()[..rows * directions.rows()]);
    }
    Matrix::new(x.rows(), directions.rows(), values)
}

/// Returns the eigenvalues of a finite symmetric matrix, largest first, and a matrix with a unit eigenvector
/// for each as its rows.
pub fn symmetric_eigen(a: &Matrix) -> (Vec<f64>, Matrix) {
    let n = a.rows();
    let eigen = a.view().self_adjoint_eigen(Side::Lower).expect("a finite symmetric matrix has eigenvalues");
    let values = eigen.S().column_vector().iter().rev().copied().collect();
    (values, Matrix::from_fn(n, n, |i, j| eigen.U()[(j, n - 1 - i)]))
}

/// The Cholesky factorisation LLᵀ of a symmetric positive definite matrix.
pub struct Cholesky {
    /// Lᵀ in the upper triangle.
    upper: Matrix,
}

impl Cholesky {
    /// Factors A + ridge·I from the upper triangle of A. None unless that is positive definite.
    pub fn new(a: &Matrix, ridge: f64) -> Option<Self> {
        let mut upper = a.clone();
        (0..a.rows()).for_each(|i| upper.row_mut(i)[i] += ridge);
        let mut scratch =
            MemBuffer::new(cholesky_in_place_scratch::<f64>(a.rows(), Par::Seq, Default::default()));
        let (lower, stack) = (upper.view_mut().transpose_mut(), MemStack::new(&mut scratch));
        cholesky_in_place(lower, Default::default(), Par::Seq, stack, Default::default()).ok()?;
        Some(Self { upper })
    }

    /// Iterates over the squares of L's diagonal. Their product is the determinant.
    pub fn pivots(&self) -> impl Iterator<Item = f64> {
        self.upper.iter_rows().enumerate().map(|(i, row)| row[i] * row[i])
    }

    /// Solves LLᵀx = b by forward and back substitution, and leaves x in `b`.
    pub fn solve(&self, b: &mut [f64]) {
        for (i, row) in self.upper.iter_rows().enumerate() {
            b[i] /= row[i];
            let solved = b[i];
            add_scaled(&mut b[i + 1..], -solved, &row[i + 1..]);
        }
        for i in (0..b.len()).rev() {
            let row = self.upper.row(i);
            b[i] = (b[i] - dot(&row[i + 1..], &b[i + 1..])) / row[i];
        }
    }

    /// Returns L⁻¹, which turns vectors of covariance LLᵀ into uncorrelated ones of variance 1.
    pub fn whitener(&self) -> Matrix {
        let mut inverse = Matrix::zeros(self.upper.rows(), self.upper.rows());
        invert_lower_triangular(inverse.view_mut(), self.upper.view().transpose(), Par::Seq);
        inverse
    }
}

/// Returns the dot product Σ aᵢbᵢ. It is added up in 16 running sums, so that every CPU adds in the same
/// order.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    if a_blocks.is_empty() {
        return rest;
    }
    let sums = simd::dispatch(
        #[inline(always)]
        || {
            let mut sums = [0.0; 16];
            for (a, b) in a_blocks.iter().zip(b_blocks) {
                for lane in 0..16 {
                    sums[lane] += a[lane] * b[lane];
                }
            }
            sums
        },
    );
    sums.iter().sum::<f64>() + rest
}

/// Adds `scale` times `x` to `y`: BLAS's `axpy`.
#[inline]
pub fn add_scaled(y: &mut [f64], scale: f64, x: &[f64]) {
    simd::dispatch(
        #[inline(always)]
        || {
            for (y, x) in y.iter_mut().zip(x) {
                *y += scale * x;
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waves(rows: usize, columns: usize) -> Matrix {
        Matrix::from_fn(rows, columns, |i, j| ((i * columns + j).pow(2) as f64).sin())
    }

    fn assert_close(a: &[f64], b: &[f64]) {
        assert_eq!(a.len(), b.len());
        a.iter().zip(b).for_each(|(a, b)| assert!((a - b).abs() < 1e-9, "{a} is not {b}"));
    }

    #[test]
    fn products_equal_their_plain_sums() {
        let a = waves(70, 37);
        let plain = Matrix::from_fn(70, 70, |i, j| a.row(i).iter().zip(a.row(j)).map(|(x, y)| x * y).sum());
        assert_close(gram(a.view()).values(), plain.values());
        assert_close(product(a.view(), a.view().transpose()).values(), plain.values());
        assert_close(project(&a, &a).values(), plain.values());
        assert_close(&[dot(a.row(3), a.row(5))], &[plain.row(3)[5]]);
    }

    #[test]
    fn a_row_is_projected_alike_alone_and_among_others() {
        for (columns, directions) in [(1, 1), (3, 2), (37, 1), (37, 9), (301, 1), (301, 70)] {
            let (x, directions) = (waves(100, columns), waves(directions, columns));
            let together = project(&x, &directions);
            for i in 0..100 {
                assert_eq!(project(&x.take_rows(&[i]), &directions).values(), together.row(i as usize));
            }
        }
    }

    #[test]
    fn eigenvectors_come_as_rows_from_the_largest_value_down() {
        let a = gram(waves(6, 20).view());
        let (values, vectors) = symmetric_eigen(&a);
        assert!(values.is_sorted_by(|a, b| a > b));
        let scaled = Matrix::from_fn(6, 6, |i, j| values[i] * vectors.row(i)[j]);
        assert_close(product(vectors.view().transpose(), scaled.view()).values(), a.values());
    }

    #[test]
    fn the_cholesky_factor_solves_and_whitens() {
        let x = waves(40, 90);
        let a = gram(x.view());
        let factor = Cholesky::new(&a, 0.0).unwrap();
        let identity = Matrix::from_fn(40, 40, |i, j| f64::from(i == j));
        let mut solved = a.clone();
        solved.iter_rows_mut().for_each(|row| factor.solve(row));
        assert_close(solved.values(), identity.values());
        assert_close(gram(product(factor.whitener().view(), x.view()).view()).values(), identity.values());
        assert!(Cholesky::new(&Matrix::zeros(2, 2), 0.0).is_none());
    }
}
