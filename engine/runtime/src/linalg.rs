//! The routines for matrix products and factorisations. The prelude checks the shapes and allocates the results.
//!
//! As in NumPy, factorisations work in double precision whatever the arrays hold. No factorised matrix is empty.

use std::sync::OnceLock;

use jitpad_ir::ErrorKind;
use jitpad_numerics::linalg::{Factorise, Mat, Par, Product, Vectors, dot};
use jitpad_numerics::{Element, ElementKind, Matrix, c64, for_each_position};

use crate::binding::{Matrices, routines};
use crate::error::fail;
use crate::parallel::Shared;
use crate::{Context, Result, memory};

/// Stores `left @ right` in `product`, which holds zeros. All three have one element type.
///
/// # Safety
/// `product` overlaps neither factor.
unsafe fn multiply_matrices(context: &mut Context<'_>, matrices: Matrices<'_, 3>) -> Result<()> {
    let product = Product::new(*matrices, context.threads());
    memory::require(product.scratch_bytes())?;
    let run = |context: &mut Context<'_>, task| {
        // SAFETY: each task runs once while this thread waits, and the caller rules out overlap.
        let has_finished = unsafe { product.run(task, context.interrupt) };
        if has_finished { Ok(()) } else { fail(ErrorKind::KeyboardInterrupt, "") }
    };
    if product.is_worth_sharing() {
        context.share(product.tasks(), run)
    } else {
        (0..product.tasks()).try_for_each(|task| run(context, task))
    }
}

/// The dot product of two float vectors of one type and length.
#[inline]
fn dot_vectors(context: &mut Context<'_>, vectors: Matrices<'_, 2>) -> Result<f64> {
    let (_, length) = vectors[0].shape();
    if length <= DOT_PART { Ok(dot(vectors, 0..length)) } else { dot_in_parts(context, vectors) }
}

/// The terms that one task adds up.
const DOT_PART: usize = 1 << 16;

fn dot_in_parts(context: &mut Context<'_>, vectors: Matrices<'_, 2>) -> Result<f64> {
    let (_, length) = vectors[0].shape();
    // SAFETY: the tasks only read the vectors.
    let shared = unsafe { Shared::new(vectors) };
    let sums = vec![OnceLock::new(); length.div_ceil(DOT_PART)];
    context.share(sums.len(), |context, part| {
        sums[part].get_or_init(|| dot(shared.get(), part * DOT_PART..length.min((part + 1) * DOT_PART)));
        context.check_interrupt()
    })?;
    Ok(sums.iter().flat_map(OnceLock::get).sum())
}

trait Field: Element + Factorise {}

impl Field for f64 {}
impl Field for c64 {}

/// Defines routines that call a generic function with `f64` or `c64`, according to their first operand.
macro_rules! for_each_field {
    ($($routine:ident = $function:ident, $count:literal;)*) => {
        routines! { safe [dot_vectors, $($routine),*] unsafe [multiply_matrices(context, matrices)] }

        $(fn $routine(context: &mut Context<'_>, operands: Matrices<'_, $count>) -> Result<()> {
            require_copies(operands)?;
            match operands[0].kind() {
                ElementKind::Complex => $function::<c64>(context, operands),
                _ => $function::<f64>(context, operands),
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
    matrix_eig = eig, 3;
    matrix_svd = svd, 4;
}

/// Checks that there is memory for a factorisation, which works on several copies of its operands in double precision.
fn require_copies(operands: &[Matrix<'_>]) -> Result<()> {
    const COPIES: usize = 4;
    let bytes = |matrix: &Matrix<'_>| {
        let (rows, columns) = matrix.shape();
        let parts = 1 + usize::from(matrix.kind() == ElementKind::Complex);
        rows.saturating_mul(columns).saturating_mul(COPIES * parts * size_of::<f64>())
    };
    memory::require(operands.iter().map(bytes).fold(0, usize::saturating_add))
}

fn read<T: Field>(matrix: &Matrix<'_>) -> Mat<T> {
    let (rows, columns) = matrix.shape();
    let mut values = Mat::zeros(rows, columns);
    for_each_position(0..rows, 0..columns, |row, column| values[(row, column)] = matrix.get(row, column));
    values
}

fn write<T: Field>(to: &Matrix<'_>, values: &Mat<T>) {
    for_each_position(0..values.nrows(), 0..values.ncols(), |row, column| to.set(row, column, values[(row, column)]));
}

/// Whether to compute vectors for this result. The prelude passes an empty matrix for those that it does not want.
fn is_wanted(vectors: &Matrix<'_>) -> bool {
    vectors.shape() != (0, 0)
}

/// Runs `work` interruptibly on a copy of `matrix`. `others` is the number of columns that it computes besides the
/// factors, for estimating its cost.
fn factorise<T: Field, R: Send + 'static>(
    context: &Context<'_>,
    matrix: &Matrix<'_>,
    others: usize,
    work: impl FnOnce(Mat<T>, Par) -> R + Send + 'static,
) -> Result<R> {
    let (rows, columns) = matrix.shape();
    let operations = (rows * columns).saturating_mul(others + rows.min(columns));
    let matrix = read(matrix);
    context.run_on_threads(operations, |threads| {
        Ok(work(matrix, if threads > 1 { Par::rayon(threads) } else { Par::Seq }))
    })
}

fn or_fail<T>(found: Option<T>, message: &str) -> Result<T> {
    found.map_or_else(|| fail(ErrorKind::LinAlgError, message), Ok)
}

fn solve<T: Field>(context: &Context<'_>, [matrix, ordinates, solution]: Matrices<'_, 3>) -> Result<()> {
    let ordinates = read(ordinates);
    let solved = factorise(context, matrix, ordinates.ncols(), |matrix, par| T::solve(matrix, ordinates, par))?;
    write(solution, &or_fail(solved, "Singular matrix")?);
    Ok(())
}

fn log_determinant<T: Field>(context: &Context<'_>, [matrix, sign, logarithm]: Matrices<'_, 3>) -> Result<()> {
    let found = factorise(context, matrix, 0, T::log_determinant)?;
    sign.set(0, 0, found.0);
    logarithm.set(0, 0, found.1);
    Ok(())
}

fn cholesky<T: Field>(context: &Context<'_>, [matrix, lower]: Matrices<'_, 2>) -> Result<()> {
    write(lower, &or_fail(factorise(context, matrix, 0, T::cholesky)?, "Matrix is not positive definite")?);
    Ok(())
}

fn qr<T: Field>(context: &Context<'_>, [matrix, q, r]: Matrices<'_, 3>) -> Result<()> {
    let (rows, columns) = q.shape();
    let factors = factorise(context, matrix, columns, move |matrix, par| T::qr(matrix, rows == columns, par))?;
    write(q, &factors[0]);
    write(r, &factors[1]);
    Ok(())
}

/// Reducing a matrix for its eigenvalues or singular values takes many short steps, which threads slow down unless the
/// matrix is large.
fn if_large<T>(matrix: &Mat<T>, par: Par) -> Par {
    if matrix.nrows().min(matrix.ncols()) >= 1000 { par } else { Par::Seq }
}

const NO_EIGENVALUES: &str = "Eigenvalues did not converge";

fn eigh<T: Field>(context: &Context<'_>, [matrix, values, vectors]: Matrices<'_, 3>) -> Result<()> {
    let has_vectors = is_wanted(vectors);
    let found = or_fail(
        factorise(context, matrix, 0, move |matrix, par| {
            let par = if_large(&matrix, par);
            T::eigh(matrix, has_vectors, par)
        })?,
        NO_EIGENVALUES,
    )?;
    values.set_row(0, found.values);
    found.vectors.inspect(|found| write(vectors, found));
    Ok(())
}

fn eig<T: Field>(context: &Context<'_>, [matrix, values, vectors]: Matrices<'_, 3>) -> Result<()> {
    let has_vectors = is_wanted(vectors);
    let found = or_fail(factorise(context, matrix, 0, move |matrix, _| T::eig(matrix, has_vectors))?, NO_EIGENVALUES)?;
    values.set_row(0, found.values);
    found.vectors.inspect(|found| write(vectors, found));
    Ok(())
}

fn svd<T: Field>(context: &Context<'_>, [matrix, left, values, right]: Matrices<'_, 4>) -> Result<()> {
    let counts = (left.shape().1, right.shape().0);
    let vectors = match () {
        () if !is_wanted(left) => Vectors::None,
        () if counts == matrix.shape() => Vectors::Full,
        () => Vectors::Thin,
    };
    let found = factorise(context, matrix, counts.0 + counts.1, move |matrix, par| {
        let par = if_large(&matrix, par);
        T::svd(matrix, vectors, par)
    })?;
    let found = or_fail(found, "SVD did not converge")?;
    values.set_row(0, found.values);
    if let Some([u, adjoint]) = &found.vectors {
        write(left, u);
        write(right, adjoint);
    }
    Ok(())
}
