//! The routines for matrix products and factorisations. The prelude checks the shapes and allocates the results.
//!
//! As in NumPy, factorisations work in double precision whatever the arrays hold. No factorised matrix is empty.

use jitpad_ir::ErrorKind;
use jitpad_numerics::linalg::{Factorise, Mat, Product, Vectors};
use jitpad_numerics::{Element, ElementKind, Matrix, c64};

use crate::binding::{Matrices, routines};
use crate::error::fail;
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

trait Field: Element + Factorise {}

impl Field for f64 {}
impl Field for c64 {}

/// Defines routines that call a generic function with `f64` or `c64`, according to their first operand.
macro_rules! for_each_field {
    ($($routine:ident = $function:ident, $count:literal;)*) => {
        routines! { safe [$($routine),*] unsafe [multiply_matrices(context, matrices)] }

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
    Mat::from_fn(rows, columns, |row, column| matrix.get(row, column))
}

fn write<T: Field>(to: &Matrix<'_>, values: &Mat<T>) {
    for (at, row) in values.row_iter().enumerate() {
        to.set_row(at, row.iter().copied());
    }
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
    work: impl FnOnce(Mat<T>) -> R + Send + 'static,
) -> Result<R> {
    let (rows, columns) = matrix.shape();
    let operations = (rows * columns).saturating_mul(others + rows.min(columns));
    let matrix = read(matrix);
    context.run_interruptibly(operations, || Ok(work(matrix)))
}

fn or_fail<T>(found: Option<T>, message: &str) -> Result<T> {
    found.map_or_else(|| fail(ErrorKind::LinAlgError, message), Ok)
}

fn solve<T: Field>(context: &Context<'_>, [matrix, ordinates, solution]: Matrices<'_, 3>) -> Result<()> {
    let ordinates = read(ordinates);
    let solved = factorise(context, matrix, ordinates.ncols(), |matrix| T::solve(matrix, ordinates))?;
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
    let factors = factorise(context, matrix, columns, move |matrix| T::qr(matrix, rows == columns))?;
    write(q, &factors[0]);
    write(r, &factors[1]);
    Ok(())
}

const NO_EIGENVALUES: &str = "Eigenvalues did not converge";

fn eigh<T: Field>(context: &Context<'_>, [matrix, values, vectors]: Matrices<'_, 3>) -> Result<()> {
    let has_vectors = is_wanted(vectors);
    let found = or_fail(factorise(context, matrix, 0, move |matrix| T::eigh(matrix, has_vectors))?, NO_EIGENVALUES)?;
    values.set_row(0, found.values);
    found.vectors.inspect(|found| write(vectors, found));
    Ok(())
}

fn eig<T: Field>(context: &Context<'_>, [matrix, values, vectors]: Matrices<'_, 3>) -> Result<()> {
    let has_vectors = is_wanted(vectors);
    let found = or_fail(factorise(context, matrix, 0, move |matrix| T::eig(matrix, has_vectors))?, NO_EIGENVALUES)?;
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
    let found = factorise(context, matrix, counts.0 + counts.1, move |matrix| T::svd(matrix, vectors))?;
    let found = or_fail(found, "SVD did not converge")?;
    values.set_row(0, found.values);
    if let Some([u, adjoint]) = &found.vectors {
        write(left, u);
        write(right, adjoint);
    }
    Ok(())
}
