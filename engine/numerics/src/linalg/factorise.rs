//! The factorisations, implemented for concrete types so that faer's generic code is compiled once, in this crate.

use faer::{Mat, Par, c64};

use super::{Eigen, Field, Svd, Vectors, eigen, factors};

/// The factorisations of matrices of one element type. A result is `None` if the matrix is singular or not positive
/// definite, or if the iteration does not converge. `par` says how many threads of the current rayon pool to use.
pub trait Factorise: Field {
    fn solve(matrix: Mat<Self>, ordinates: Mat<Self>, par: Par) -> Option<Mat<Self>>;
    /// Returns the determinant's phase, and the logarithm of its magnitude.
    fn log_determinant(matrix: Mat<Self>, par: Par) -> (Self, f64);
    /// Returns the lower factor. Only the matrix's lower triangle is read.
    fn cholesky(matrix: Mat<Self>, par: Par) -> Option<Mat<Self>>;
    /// Returns Q and R, with a real diagonal in R.
    fn qr(matrix: Mat<Self>, is_complete: bool, par: Par) -> [Mat<Self>; 2];
    /// Decomposes a Hermitian matrix, of which only the lower triangle is read. The eigenvalues are in ascending order.
    fn eigh(matrix: Mat<Self>, has_vectors: bool, par: Par) -> Option<Eigen<f64, Self>>;
    fn eig(matrix: Mat<Self>, has_vectors: bool) -> Option<Eigen<c64, c64>>;
    fn svd(matrix: Mat<Self>, vectors: Vectors, par: Par) -> Option<Svd<Self>>;
}

macro_rules! factorise {
    ($($number:ty),*) => {$(
        impl Factorise for $number {
            fn solve(matrix: Mat<Self>, ordinates: Mat<Self>, par: Par) -> Option<Mat<Self>> {
                factors::solve(matrix, ordinates, par)
            }

            fn log_determinant(matrix: Mat<Self>, par: Par) -> (Self, f64) {
                factors::log_determinant(matrix, par)
            }

            fn cholesky(matrix: Mat<Self>, par: Par) -> Option<Mat<Self>> {
                factors::cholesky(matrix, par)
            }

            fn qr(matrix: Mat<Self>, is_complete: bool, par: Par) -> [Mat<Self>; 2] {
                factors::qr(matrix, is_complete, par)
            }

            fn eigh(matrix: Mat<Self>, has_vectors: bool, par: Par) -> Option<Eigen<f64, Self>> {
                eigen::hermitian(matrix, has_vectors, par)
            }

            fn eig(matrix: Mat<Self>, has_vectors: bool) -> Option<Eigen<c64, c64>> {
                eigen::general(matrix, has_vectors)
            }

            fn svd(matrix: Mat<Self>, vectors: Vectors, par: Par) -> Option<Svd<Self>> {
                factors::svd(matrix, vectors, par)
            }
        }
    )*};
}

factorise!(f64, c64);
