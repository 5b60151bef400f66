//! The factorisations, implemented for concrete types so that faer's generic code is compiled once, in this crate.

use faer::{Mat, c64};

use super::{Eigen, Field, Svd, Vectors, eigen, factors};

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

macro_rules! factorise {
    ($($number:ty),*) => {$(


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
