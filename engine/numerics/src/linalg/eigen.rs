//! Eigenvalues and eigenvectors.

use faer::diag::Diag;
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::traits::math_utils::real;
use faer::{Col, ColMut, Mat, Par, c64};

use super::factors::{clear_upper_triangle, direction, drop_imaginary_diagonal, with_scratch};
use super::scaling::{normalise, scale};
use super::{Eigen, Field};

pub fn hermitian<T: Field>(mut matrix: Mat<T>, has_vectors: bool, par: Par) -> Option<Eigen<f64, T>> {
    drop_imaginary_diagonal(&mut matrix);
    clear_upper_triangle(&mut matrix);
    matrix.is_all_finite().then_some(())?;
    let divisor = normalise(&mut matrix);
    let size = matrix.nrows();
    let wanted = if has_vectors { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let mut values = Diag::<T>::zeros(size);
    let mut vectors = has_vectors.then(|| Mat::zeros(size, size));
    with_scratch(self_adjoint_evd_scratch::<T>(size, wanted, par, Default::default()), |stack| {
        let vectors = vectors.as_mut().map(Mat::as_mut);
        self_adjoint_evd(matrix.as_ref(), values.as_mut(), vectors, par, stack, Default::default()).ok()
    })?;
    let values: Vec<f64> = values.column_vector().iter().map(real).collect();
    Some(Eigen { values: values.iter().map(|value| value * divisor).collect(), vectors })
}

pub fn general<T: Field>(mut matrix: Mat<T>, has_vectors: bool) -> Option<Eigen<c64, c64>> {
    // faer's methods below would otherwise start rayon's global pool.
    faer::set_global_parallelism(Par::Seq);
    let divisor = normalise(&mut matrix);
    let order = isolate(&mut matrix);
    let factors = balance(&mut matrix);
    let divisor = divisor * normalise(&mut matrix);
    let (values, vectors): (Vec<c64>, _) = if has_vectors {
        let found = matrix.eigen().ok()?;
        let mut vectors = Mat::zeros(order.len(), order.len());
        for (column, mut vector) in vectors.col_iter_mut().enumerate() {
            let mut balanced = found.U().col(column).to_owned();
            if !balanced.is_all_finite() {
                balanced = null_vector(&matrix, found.S()[column])?;
            }
            for (row, (&original, &factor)) in order.iter().zip(&factors).enumerate() {
                vector[original] = balanced[row] * factor;
            }
            standardise(vector);
        }
        (found.S().column_vector().iter().copied().collect(), Some(vectors))
    } else {
        (matrix.eigenvalues().ok()?, None)
    };
    let is_finite =
        values.iter().all(|value| value.is_finite()) && vectors.as_ref().is_none_or(|it| it.is_all_finite());
    is_finite.then(|| Eigen { values: values.iter().map(|value| value * divisor).collect(), vectors })
}

/// Finds an eigenvector by the singular value decomposition. This is the fallback for a long Jordan block, on which
/// faer's back substitution overflows.
fn null_vector<T: Field>(matrix: &Mat<T>, value: c64) -> Option<Col<c64>> {
    let size = matrix.nrows();
    let shifted = Mat::from_fn(size, size, |i, j| matrix[(i, j)].into() - value * f64::from(i == j));
    Some(shifted.svd().ok()?.V().col(size - 1).to_owned())
}

/// Permutes the rows that already expose an eigenvalue to the bottom, and such columns to the left. Returns each row's
/// original index.
fn isolate<T: Field>(matrix: &mut Mat<T>) -> Vec<usize> {
    let zero = T::from(0.0);
    let mut order: Vec<usize> = (0..matrix.nrows()).collect();
    let mut exchange = |matrix: &mut Mat<T>, a, b| {
        faer::perm::swap_rows_idx(matrix.as_mut(), a, b);
        faer::perm::swap_cols_idx(matrix.as_mut(), a, b);
        order.swap(a, b);
    };
    let mut end = matrix.nrows();
    while let Some(row) = (0..end).rfind(|&row| (0..end).all(|at| at == row || matrix[(row, at)] == zero)) {
        end -= 1;
        exchange(matrix, row, end);
    }
    let mut start = 0;
    while let Some(column) = (start..end).find(|&it| (start..end).all(|at| at == it || matrix[(at, it)] == zero)) {
        exchange(matrix, column, start);
        start += 1;
    }
    order
}

/// Scales by powers of two until each row is about as large as its column. Returns each column's factor.
fn balance<T: Field>(matrix: &mut Mat<T>) -> Vec<f64> {
    let mut factors = vec![1.0; matrix.nrows()];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (at, total) in factors.iter_mut().enumerate() {
            let column = matrix.col(at).norm_l2();
            let row = matrix.row(at).norm_l2();
            let factor = ((row / column).log2() / 2.0 - 0.5).ceil().exp2();
            let is_safe = (1e-140..1e140).contains(&(*total * factor));
            if is_safe && column * factor + row / factor < 0.95 * (column + row) {
                scale(matrix.row_mut(at).as_mat_mut(), factor.recip());
                scale(matrix.col_mut(at).as_mat_mut(), factor);
                *total *= factor;
                has_changed = true;
            }
        }
    }
    factors
}

/// Scales a vector to length one, and rotates it so that its largest element is real.
fn standardise(mut vector: ColMut<'_, c64>) {
    let length = vector.norm_l2();
    for element in vector.as_mut().iter_mut() {
        *element /= length;
    }
    let size = |&at: &usize| vector[at].norm_sqr();
    let largest = (0..vector.nrows()).rev().max_by(|a, b| size(a).total_cmp(&size(b))).expect("it is not empty");
    if vector[largest].im != 0.0 {
        let turn = direction(vector[largest]).conj() * vector[largest].re.signum();
        for element in vector.as_mut().iter_mut() {
            *element *= turn;
        }
        vector[largest].im = 0.0;
    }
}
