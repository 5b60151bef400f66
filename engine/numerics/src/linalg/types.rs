//! The element types and the results of factorisations.

use faer::traits::ComplexField;
use faer::{Mat, c64};

/// An element type that can be factorised: `f64` or `c64`.
pub trait Field: ComplexField<Real = f64, Canonical = Self> + Copy + From<f64> + Into<c64> + Send + 'static {}

impl Field for f64 {}
impl Field for c64 {}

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
    /// As many singular vectors as there are singular values.
    Thin,
    Full,
}
