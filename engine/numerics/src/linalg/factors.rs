//! LU, Cholesky, QR and the singular values.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
};
use faer::linalg::lu::partial_pivoting::factor::{lu_in_place, lu_in_place_scratch};
use faer::linalg::lu::partial_pivoting::solve::{solve_in_place, solve_in_place_scratch};
use faer::linalg::qr::no_pivoting::factor::{qr_in_place, qr_in_place_scratch, recommended_block_size};
use faer::linalg::svd::{self, ComputeSvdVectors, svd_scratch};
use faer::perm::Perm;
use faer::traits::math_utils::{abs, conj, imag, is_nan, mul, mul_real, real};
use faer::{Conj, Mat, MatMut, Par};
use rayon::iter::ParallelIterator;

use super::scaling::{normalise, scale};
use super::{Field, Svd, Vectors};

/// Runs `work` with the scratch memory that it needs.
pub fn with_scratch<R>(needs: StackReq, work: impl FnOnce(&mut MemStack) -> R) -> R {
    work(MemStack::new(&mut MemBuffer::new(needs)))
}

/// Replaces a matrix by its LU factors. Returns the permutation of its rows and whether that is odd, unless the matrix
/// is singular.
fn lu<T: Field>(matrix: &mut Mat<T>, par: Par) -> Option<(Perm<usize>, bool)> {
    let size = matrix.nrows();
    // The steps of a smaller factorisation are too short to share.
    let par = if size < 384 { Par::Seq } else { par };
    let [mut forward, mut inverse] = [(); 2].map(|()| vec![0; size].into_boxed_slice());
    let swaps = with_scratch(lu_in_place_scratch::<usize, T>(size, size, par, Default::default()), |stack| {
        lu_in_place(matrix.as_mut(), &mut forward, &mut inverse, par, stack, Default::default()).0.transposition_count
    });
    let is_regular = pivots(matrix).all(|pivot| pivot != T::from(0.0));
    is_regular.then(|| (Perm::new_checked(forward, inverse, size), swaps % 2 == 1))
}

fn pivots<T: Field>(factors: &Mat<T>) -> impl Iterator<Item = T> {
    factors.diagonal().column_vector().iter().copied()
}

pub fn solve<T: Field>(mut matrix: Mat<T>, mut ordinates: Mat<T>, par: Par) -> Option<Mat<T>> {
    /// The fewest right-hand sides in a task. Threads that take whole tasks need not wait for each other at every step.
    const COLUMNS: usize = 96;
    let (rows, _) = lu(&mut matrix, par)?;
    let substitute = |ordinates: MatMut<'_, T>, par| {
        with_scratch(solve_in_place_scratch::<usize, T>(matrix.nrows(), ordinates.ncols(), par), |stack| {
            solve_in_place(matrix.as_ref(), matrix.as_ref(), rows.as_ref(), ordinates, par, stack);
        });
    };
    match (ordinates.ncols() / COLUMNS).min(par.degree()) {
        ..=1 => substitute(ordinates.as_mut(), par),
        tasks => ordinates.par_col_partition_mut(tasks).for_each(|part| substitute(part, Par::Seq)),
    }
    Some(ordinates)
}

pub fn log_determinant<T: Field>(mut matrix: Mat<T>, par: Par) -> (T, f64) {
    let Some((_, is_odd)) = lu(&mut matrix, par) else { return (T::from(0.0), f64::NEG_INFINITY) };
    let mut phase = T::from(if is_odd { -1.0 } else { 1.0 });
    let mut logarithm = 0.0;
    for pivot in pivots(&matrix) {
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

pub fn cholesky<T: Field>(mut matrix: Mat<T>, par: Par) -> Option<Mat<T>> {
    drop_imaginary_diagonal(&mut matrix);
    let outcome = with_scratch(cholesky_in_place_scratch::<T>(matrix.nrows(), par, Default::default()), |stack| {
        cholesky_in_place(matrix.as_mut(), Default::default(), par, stack, Default::default())
    });
    clear_upper_triangle(&mut matrix);
    outcome.ok().map(|_| matrix)
}

pub fn clear_upper_triangle<T: Field>(square: &mut Mat<T>) {
    for column in 1..square.ncols() {
        square.col_mut(column).get_mut(..column).fill(T::from(0.0));
    }
}

/// Makes the diagonal real, because LAPACK ignores its imaginary part in a Hermitian matrix.
pub fn drop_imaginary_diagonal<T: Field>(matrix: &mut Mat<T>) {
    for element in matrix.diagonal_mut().column_vector_mut().iter_mut() {
        *element = T::from(real(element));
    }
}

pub fn qr<T: Field>(mut matrix: Mat<T>, is_complete: bool, par: Par) -> [Mat<T>; 2] {
    let (rows, columns) = matrix.shape();
    let inner = if is_complete { rows } else { rows.min(columns) };
    // faer would treat a column with a NaN as linearly dependent, and leave it out.
    if !matrix.is_all_finite() {
        let upper = |row, column| T::from(if row <= column { f64::NAN } else { 0.0 });
        return [Mat::full(rows, inner, T::from(f64::NAN)), Mat::from_fn(inner, columns, upper)];
    }
    let divisor = normalise(&mut matrix);
    let block = recommended_block_size::<T>(rows, columns);
    let count = rows.min(columns);
    let mut coefficients = Mat::zeros(block, count);
    with_scratch(qr_in_place_scratch::<T>(rows, columns, block, par, Default::default()), |stack| {
        qr_in_place(matrix.as_mut(), coefficients.as_mut(), par, stack, Default::default())
    });
    let mut q = Mat::identity(rows, inner);
    with_scratch(reflect_scratch::<T>(rows, block, inner), |stack| {
        reflect(matrix.subcols(0, count), coefficients.as_ref(), Conj::No, q.as_mut(), par, stack);
    });
    let mut r = Mat::zeros(count, columns);
    r.copy_from_triangular_upper(matrix.subrows(0, count));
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

pub fn svd<T: Field>(mut matrix: Mat<T>, vectors: Vectors, par: Par) -> Option<Svd<T>> {
    matrix.is_all_finite().then_some(())?;
    let divisor = normalise(&mut matrix);
    let (rows, columns) = matrix.shape();
    let count = rows.min(columns);
    let (wanted, mut vectors) = match vectors {
        Vectors::None => (ComputeSvdVectors::No, None),
        Vectors::Thin => (ComputeSvdVectors::Thin, Some([rows, columns].map(|length| Mat::zeros(length, count)))),
        Vectors::Full => (ComputeSvdVectors::Full, Some([rows, columns].map(|length| Mat::zeros(length, length)))),
    };
    let mut values = Diag::<T>::zeros(count);
    let (u, v) = vectors.as_mut().map(|[u, v]| (u.as_mut(), v.as_mut())).unzip();
    with_scratch(svd_scratch::<T>(rows, columns, wanted, wanted, par, Default::default()), |stack| {
        svd::svd(matrix.as_ref(), values.as_mut(), u, v, par, stack, Default::default()).ok()
    })?;
    let values: Vec<f64> = values.column_vector().iter().map(real).collect();
    let vectors = vectors.map(|[u, v]| [u, v.adjoint().to_owned()]);
    (!values.iter().any(is_nan)).then(|| Svd { values: values.iter().map(|value| value * divisor).collect(), vectors })
}
