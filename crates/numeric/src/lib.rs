//! The numerical building blocks of bakeoff's models.
//!
//! * [`Matrix`] is the one matrix type: doubles, stored row by row.
//! * [`linalg`] has products, the Cholesky factorisation and symmetric eigenvectors.
//! * [`simd`] runs a plain loop with the best vector instructions of the CPU, and [`panel`] lays rows out for
//!   such loops.
//! * [`lbfgs`] minimises a smooth function, with or without an L1 penalty.
//!
//! Nothing here starts a thread, and sums are taken in a fixed order, so no result depends on the number of
//! threads.
//!
//! # Example
//!
//! Least squares by the normal equations, XᵀXβ = Xᵀy:
//!
//! ```
//! use numeric::Matrix;
//! use numeric::linalg::{Cholesky, gram, product};
//!
//! // A column of ones and a column x, with y = 1 + 2x.
//! let x = Matrix::from_rows(&[[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]);
//! let y = Matrix::from_rows(&[[1.0], [3.0], [5.0]]);
//!
//! let factor = Cholesky::new(&gram(x.view().transpose()), 0.0).expect("the columns are independent");
//! let mut beta = product(x.view().transpose(), y.view());
//! factor.solve(beta.values_mut());
//!
//! assert!((beta.values()[0] - 1.0).abs() < 1e-12);
//! assert!((beta.values()[1] - 2.0).abs() < 1e-12);
//! ```

#![warn(missing_docs)]

pub mod lbfgs;
pub mod linalg;
mod matrix;
pub mod panel;
pub mod simd;

pub use matrix::{Matrix, argmax};
