//! Factorisations, in double precision whatever the arrays hold, as NumPy's are. No matrix here is empty.

use jitpad_ir::ErrorKind;
use nalgebra::{ComplexField, DMatrix, DVector};
use num_complex::Complex64;

use crate::matrix::{Element, Kind, Lent, Matrix};
use crate::routine::{fail, routines};
use crate::{Context, Result};

trait Field: Element + ComplexField<RealField = f64> {}

impl Field for f64 {}
impl Field for Complex64 {}

/// Defines routines that call a function for the field of their first operand.
macro_rules! for_each_field {
    ($($routine:ident = $function:ident, $count:literal;)*) => {
        routines![$($routine),*];

        $(fn $routine(_: &mut Context<'_>, operands: Lent<$count>) -> Result<()> {
            match operands[0].kind() {
                Kind::Complex => $function::<Complex64>(operands),
                _ => $function::<f64>(operands),
            }
        })*
    };
}

for_each_field! {
    matrix_solve = solve, 3;
    matrix_log_determinant = log_determinant, 3;
    matrix_cholesky = cholesky, 2;
    matrix_qr = qr, 3;
    matrix_eigh = eigh, 3;
    matrix_svd = svd, 4;
}

fn read<T: Field>(matrix: &Matrix) -> DMatrix<T> {
    let (rows, columns) = matrix.shape();
    DMatrix::from_fn(rows, columns, |row, column| matrix.get(row, column))
}

/// Copies as much of the upper left corner as fits.
fn write<T: Field>(to: &Matrix, values: &DMatrix<T>) {
    let (rows, columns) = to.shape();
    (0..rows).for_each(|row| to.set_row(row, (0..columns).map(|column| values[(row, column)])));
}

fn solve<T: Field>([coefficients, ordinates, solution]: Lent<3>) -> Result<()> {
    let Some(solved) = read::<T>(coefficients).lu().solve(&read(ordinates)) else {
        return fail(ErrorKind::LinAlgError, "Singular matrix");
    };
    write(solution, &solved);
    Ok(())
}

fn log_determinant<T: Field>([matrix, sign, logarithm]: Lent<3>) -> Result<()> {
    let factors = read::<T>(matrix).lu();
    let (mut phase, mut sum) = (factors.p().determinant::<T>(), 0.0);
    for &pivot in factors.u().diagonal().iter() {
        let size = pivot.modulus();
        phase = if size == 0.0 || phase == T::zero() { T::zero() } else { phase * pivot.unscale(size) };
        sum += size.ln();
    }
    sign.set(0, 0, phase);
    logarithm.set(0, 0, sum);
    Ok(())
}

/// The Hermitian matrix with this lower triangle.
fn hermitian<T: Field>(lower: &Matrix) -> DMatrix<T> {
    let (rows, columns) = lower.shape();
    DMatrix::from_fn(rows, columns, |row, column| match row.cmp(&column) {
        std::cmp::Ordering::Less => lower.get::<T>(column, row).conjugate(),
        std::cmp::Ordering::Equal => T::from_real(lower.get::<T>(row, column).real()),
        std::cmp::Ordering::Greater => lower.get(row, column),
    })
}

fn cholesky<T: Field>([matrix, lower]: Lent<2>) -> Result<()> {
    // A negative pivot has a complex root, so the factorisation itself does not notice it.
    let is_positive = |root: &T| root.real() > root.imaginary().abs();
    match hermitian::<T>(matrix).cholesky().map(|factor| factor.l()) {
        Some(factor) if factor.diagonal().iter().all(is_positive) => write(lower, &factor),
        _ => return fail(ErrorKind::LinAlgError, "Matrix is not positive definite"),
    }
    Ok(())
}

/// The first `columns` of Q, and R. The reflections have LAPACK's signs, which nalgebra's do not.
fn householder<T: Field>(mut r: DMatrix<T>, columns: usize) -> (DMatrix<T>, DMatrix<T>) {
    let reflect = |matrix: &mut DMatrix<T>, at: usize, axis: &DVector<T>, factor: T| {
        for mut column in matrix.view_range_mut(at.., at..).column_iter_mut() {
            column.axpy(-factor * axis.dotc(&column), axis, T::one());
        }
    };
    let mut reflections = Vec::new();
    for at in 0..r.nrows().min(r.ncols()) {
        let mut axis = r.view_range(at.., at).into_owned();
        let head = axis[0];
        if head.imaginary() == 0.0 && axis.iter().skip(1).all(|&value| value == T::zero()) {
            continue;
        }
        let scale = axis.camax();
        let pivot = T::from_real(-(axis.unscale(scale).norm() * scale).copysign(head.real()));
        axis /= head - pivot;
        axis[0] = T::one();
        let factor = (pivot - head) / pivot;
        reflect(&mut r, at, &axis, factor.conjugate());
        r.view_range_mut(at.., at).fill(T::zero());
        r[(at, at)] = pivot;
        reflections.push((at, axis, factor));
    }
    let mut q = DMatrix::identity(r.nrows(), columns);
    reflections.iter().rev().for_each(|(at, axis, factor)| reflect(&mut q, *at, axis, *factor));
    (q, r)
}

fn qr<T: Field>([matrix, q, r]: Lent<3>) -> Result<()> {
    let factors = householder(read::<T>(matrix), q.shape().1);
    write(q, &factors.0);
    write(r, &factors.1);
    Ok(())
}

/// nalgebra's iterations never end on a NaN unless they are limited.
fn iteration_limit<T: Field>(matrix: &DMatrix<T>) -> Option<usize> {
    matrix.iter().all(T::is_finite).then_some(1000 + 100 * matrix.nrows().min(matrix.ncols()))
}

/// Whether a factorisation multiplies out to its matrix, as one that stopped early would not.
fn reproduces<T: Field>(product: DMatrix<T>, matrix: &DMatrix<T>) -> bool {
    (product - matrix).camax() <= 1e-9 * matrix.camax()
}

fn eigh<T: Field>([matrix, values, vectors]: Lent<3>) -> Result<()> {
    let matrix = hermitian::<T>(matrix);
    let found = iteration_limit(&matrix).and_then(|limit| matrix.clone().try_symmetric_eigen(f64::EPSILON, limit));
    let Some(found) = found.filter(|found| reproduces(found.recompose(), &matrix)) else {
        return fail(ErrorKind::LinAlgError, "Eigenvalues did not converge");
    };
    let mut order: Vec<usize> = (0..matrix.nrows()).collect();
    order.sort_by(|&a, &b| found.eigenvalues[a].total_cmp(&found.eigenvalues[b]));
    values.set_row(0, order.iter().map(|&at| found.eigenvalues[at]));
    write(vectors, &found.eigenvectors.select_columns(&order));
    Ok(())
}

/// Adds orthonormal columns until there are `columns`.
fn completed<T: Field>(basis: DMatrix<T>, columns: usize) -> DMatrix<T> {
    if basis.ncols() >= columns {
        return basis;
    }
    let (mut whole, _) = householder(basis.clone(), columns);
    whole.columns_mut(0, basis.ncols()).copy_from(&basis);
    whole
}

fn svd<T: Field>([matrix, left, values, right]: Lent<4>) -> Result<()> {
    let matrix = read::<T>(matrix);
    let found =
        iteration_limit(&matrix).and_then(|limit| matrix.clone().try_svd(true, true, 5.0 * f64::EPSILON, limit));
    let found = found.filter(|found| found.clone().recompose().is_ok_and(|product| reproduces(product, &matrix)));
    let Some(nalgebra::SVD { u: Some(u), v_t: Some(v_t), singular_values }) = found else {
        return fail(ErrorKind::LinAlgError, "SVD did not converge");
    };
    values.set_row(0, singular_values.iter().copied());
    write(left, &completed(u, left.shape().1));
    write(right, &completed(v_t.adjoint(), right.shape().0).adjoint());
    Ok(())
}
