//! Matrix products and factorisations, on faer, with what LAPACK adds around them: scaling, balancing and the form
//! of the results.
//!
//! The entry points are the traits [`Multiply`] and [`Factorise`]. They are implemented for concrete types, so that
//! faer's generic code is compiled once, here. No matrix that is factorised may be empty.

mod eigen;
mod factors;
mod scaling;

use faer::traits::ComplexField;
use faer::{Accum, Par};
pub use faer::{Mat, MatMut, MatRef, c32, c64};

pub trait Multiply: Sized {
    /// Adds `left * right` to `sum`.
    fn multiply_add(sum: MatMut<'_, Self>, left: MatRef<'_, Self>, right: MatRef<'_, Self>);
}

macro_rules! multiply {
    ($($number:ty),*) => {$(
        impl Multiply for $number {
            fn multiply_add(sum: MatMut<'_, Self>, left: MatRef<'_, Self>, right: MatRef<'_, Self>) {
                faer::linalg::matmul::matmul(sum, Accum::Add, left, right, Self::from(1.0), Par::Seq);
            }
        }
    )*};
}

multiply!(f32, f64, c32, c64);

/// Eigenvalues, and their unit eigenvectors as columns if those were asked for.
pub struct Eigen<Value, T> {
    pub values: Vec<Value>,
    pub vectors: Option<Mat<T>>,
}

/// Singular values, the largest first, and U and the adjoint of V if those were asked for.
pub struct Svd<T> {
    pub values: Vec<f64>,
    pub vectors: Option<[Mat<T>; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vectors {
    None,
    /// As many as there are singular values.
    Thin,
    Full,
}

/// A result is `None` if the matrix is singular, is not positive definite, or the iteration has not converged.
pub trait Factorise: Field {
    fn solve(matrix: Mat<Self>, ordinates: Mat<Self>) -> Option<Mat<Self>>;
    /// The determinant's phase, and the logarithm of its size.
    fn log_determinant(matrix: Mat<Self>) -> (Self, f64);
    /// Reads the lower triangle, and gives the lower factor.
    fn cholesky(matrix: Mat<Self>) -> Option<Mat<Self>>;
    /// The diagonal of R is real.
    fn qr(matrix: Mat<Self>, is_complete: bool) -> [Mat<Self>; 2];
    /// Reads the lower triangle. The values rise.
    fn eigh(matrix: Mat<Self>, has_vectors: bool) -> Option<Eigen<f64, Self>>;
    fn eig(matrix: Mat<Self>, has_vectors: bool) -> Option<Eigen<c64, c64>>;
    fn svd(matrix: Mat<Self>, vectors: Vectors) -> Option<Svd<Self>>;
}

/// `f64` or `c64`.
pub trait Field: ComplexField<Real = f64, Canonical = Self> + Copy + From<f64> + Into<c64> + Send + 'static {}

macro_rules! factorise {
    ($($number:ty),*) => {$(
        impl Field for $number {}

        impl Factorise for $number {
            fn solve(matrix: Mat<Self>, ordinates: Mat<Self>) -> Option<Mat<Self>> {
                factors::solve(matrix, ordinates)
            }

            fn log_determinant(matrix: Mat<Self>) -> (Self, f64) {
                factors::log_determinant(matrix)
            }

            fn cholesky(matrix: Mat<Self>) -> Option<Mat<Self>> {
                factors::cholesky(matrix)
            }

            fn qr(matrix: Mat<Self>, is_complete: bool) -> [Mat<Self>; 2] {
                factors::qr(matrix, is_complete)
            }

            fn eigh(matrix: Mat<Self>, has_vectors: bool) -> Option<Eigen<f64, Self>> {
                eigen::hermitian(matrix, has_vectors)
            }

            fn eig(matrix: Mat<Self>, has_vectors: bool) -> Option<Eigen<c64, c64>> {
                eigen::general(matrix, has_vectors)
            }

            fn svd(matrix: Mat<Self>, vectors: Vectors) -> Option<Svd<Self>> {
                factors::svd(matrix, vectors)
            }
        }
    )*};
}

factorise!(f64, c64);
