//! The factorisations, implemented for concrete types so that faer's generic code is compiled once, in this crate.

use faer::{Mat, c64};

use super::{Eigen, Field, Svd, Vectors, eigen, factors};

/// The factorisations of matrices of one element type. A result is `None` if the matrix is singular or not positive
/// definite, or if the iteration does not converge.
pub trait Factorise: Field {
    fn solve(matrix: Mat<Self>, ordinates: Mat<Self>) -> Option<Mat<Self>>;
    /// Returns the determinant's phase, and the logarithm of its magnitude.
    fn log_determinant(matrix: Mat<Self>) -> (Self, f64);
    /// Returns the lower factor. Only the matrix's lower triangle is read.
    fn cholesky(matrix: Mat<Self>) -> Option<Mat<Self>>;
    /// Returns Q and R, with a real diagonal in R.
    fn qr(matrix: Mat<Self>, is_complete: bool) -> [Mat<Self>; 2];
    /// Decomposes a Hermitian matrix, of which only the lower triangle is read. The eigenvalues are in ascending order.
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
