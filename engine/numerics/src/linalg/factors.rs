//! LU, Cholesky, QR and the singular values.

use faer::linalg::solvers::{PartialPivLu, Solve};
use faer::traits::math_utils::{abs, conj, imag, is_nan, mul, mul_real, real};
use faer::{Mat, Side};

use super::scaling::{normalise, scale};
use super::{Field, Svd, Vectors};

fn pivots<T: Field>(lu: &PartialPivLu<T>) -> impl Iterator<Item = T> {
    lu.U().diagonal().column_vector().iter().copied()
}

fn is_singular<T: Field>(lu: &PartialPivLu<T>) -> bool {
    pivots(lu).any(|pivot| pivot == T::from(0.0))
}

pub fn solve<T: Field>(matrix: Mat<T>, mut ordinates: Mat<T>) -> Option<Mat<T>> {
    let lu = matrix.partial_piv_lu();
    if is_singular(&lu) {
        return None;
    }
    lu.solve_in_place(&mut ordinates);
    Some(ordinates)
}

pub fn log_determinant<T: Field>(matrix: Mat<T>) -> (T, f64) {
    let lu = matrix.partial_piv_lu();
    if is_singular(&lu) {
        return (T::from(0.0), f64::NEG_INFINITY);
    }
    let mut phase = T::from(if is_odd(lu.P().arrays().0.to_vec()) { -1.0 } else { 1.0 });
    let mut logarithm = 0.0;
    for pivot in pivots(&lu) {
        phase = mul(&phase, &direction(pivot));
        logarithm += abs(&pivot).ln();
    }
    (phase, logarithm)
}

/// A nonzero number divided by its magnitude.
pub fn direction<T: Field>(number: T) -> T {
    match imag(&number) {
        0.0 => T::from(if real(&number) < 0.0 { -1.0 } else { 1.0 }),
        _ => mul_real(&number, &abs(&number).recip()),
    }
}

fn is_odd(mut permutation: Vec<usize>) -> bool {
    let mut is_odd = false;
    for at in 0..permutation.len() {
        while permutation[at] != at {
            let home = permutation[at];
            permutation.swap(at, home);
            is_odd = !is_odd;
        }
    }
    is_odd
}

pub fn cholesky<T: Field>(mut matrix: Mat<T>) -> Option<Mat<T>> {
    drop_imaginary_diagonal(&mut matrix);
    matrix.llt(Side::Lower).ok().map(|factor| factor.L().to_owned())
}

/// Makes the diagonal real, because LAPACK ignores its imaginary part in a Hermitian matrix.
pub fn drop_imaginary_diagonal<T: Field>(matrix: &mut Mat<T>) {
    for element in matrix.diagonal_mut().column_vector_mut().iter_mut() {
        *element = T::from(real(element));
    }
}

pub fn qr<T: Field>(mut matrix: Mat<T>, is_complete: bool) -> [Mat<T>; 2] {
    let (rows, columns) = matrix.shape();
    let inner = if is_complete { rows } else { rows.min(columns) };
    // faer would treat a column with a NaN as linearly dependent, and leave it out.
    if !matrix.is_all_finite() {
        let upper = |row, column| T::from(if row <= column { f64::NAN } else { 0.0 });
        return [Mat::full(rows, inner, T::from(f64::NAN)), Mat::from_fn(inner, columns, upper)];
    }
    let divisor = normalise(&mut matrix);
    let factors = matrix.qr();
    let mut q = if is_complete { factors.compute_Q() } else { factors.compute_thin_Q() };
    let mut r = factors.thin_R().to_owned();
    scale(r.as_mut(), divisor);
    for at in 0..r.nrows() {
        let pivot = r[(at, at)];
        if imag(&pivot) != 0.0 {
            let sign = real(&pivot).signum();
            let turn = mul_real(&direction(pivot), &sign);
            for element in r.row_mut(at).iter_mut() {
                *element = mul(element, &conj(&turn));
            }
            for element in q.col_mut(at).iter_mut() {
                *element = mul(element, &turn);
            }
            r[(at, at)] = T::from(sign * abs(&pivot));
        }
    }
    r.resize_with(inner, columns, |_, _| T::from(0.0));
    [q, r]
}

pub fn svd<T: Field>(mut matrix: Mat<T>, vectors: Vectors) -> Option<Svd<T>> {
    matrix.is_all_finite().then_some(())?;
    let divisor = normalise(&mut matrix);
    let (values, vectors) = match vectors {
        Vectors::None => (matrix.singular_values().ok()?, None),
        _ => {
            let found = if vectors == Vectors::Thin { matrix.thin_svd() } else { matrix.svd() }.ok()?;
            let values = found.S().column_vector().iter().map(real).collect();
            (values, Some([found.U().to_owned(), found.V().adjoint().to_owned()]))
        }
    };
    (!values.iter().any(is_nan)).then(|| Svd { values: values.iter().map(|value| value * divisor).collect(), vectors })
}
