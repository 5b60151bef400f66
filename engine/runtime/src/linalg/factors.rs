//! Factorisations, in double precision whatever the arrays hold, as NumPy's are. No matrix here is empty.

use jitpad_ir::ErrorKind;
use jitpad_numerics::{Factorise, Mat, Vectors, c64};

use crate::matrix::{Element, Kind, Lent, Matrix};
use crate::routine::{fail, routines};
use crate::{Context, Result};

trait Field: Element + Factorise {}

impl Field for f64 {}
impl Field for c64 {}

/// Defines routines that call a function for the field of their first operand.
macro_rules! for_each_field {
    ($($routine:ident = $function:ident, $count:literal;)*) => {
        routines![$($routine),*];

        $(fn $routine(context: &mut Context<'_>, operands: Lent<$count>) -> Result<()> {
            super::require_copies(operands)?;
            match operands[0].kind() {
                Kind::Complex => $function::<c64>(context, operands),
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

fn read<T: Field>(matrix: &Matrix) -> Mat<T> {
    let (rows, columns) = matrix.shape();
    Mat::from_fn(rows, columns, |row, column| matrix.get(row, column))
}

fn write<T: Field>(to: &Matrix, values: &Mat<T>) {
    for (at, row) in values.row_iter().enumerate() {
        to.set_row(at, row.iter().copied());
    }
}

/// The prelude passes an empty matrix for vectors that it does not want.
fn is_wanted(vectors: &Matrix) -> bool {
    vectors.shape() != (0, 0)
}

/// Does the work where an interrupt need not wait for it. It fills `others` columns besides the factors.
fn factorise<T: Field, R: Send + 'static>(
    context: &Context<'_>,
    matrix: &Matrix,
    others: usize,
    work: impl FnOnce(Mat<T>) -> R + Send + 'static,
) -> Result<R> {
    let (rows, columns) = matrix.shape();
    let operations = (rows * columns).saturating_mul(others + rows.min(columns));
    let matrix = read(matrix);
    context.run_errand(operations, || Ok(work(matrix)))
}

fn or_fail<T>(found: Option<T>, message: &str) -> Result<T> {
    found.map_or_else(|| fail(ErrorKind::LinAlgError, message), Ok)
}

fn solve<T: Field>(context: &Context<'_>, [matrix, ordinates, solution]: Lent<3>) -> Result<()> {
    let ordinates = read(ordinates);
    let solved = factorise(context, matrix, ordinates.ncols(), |matrix| T::solve(matrix, ordinates))?;
    write(solution, &or_fail(solved, "Singular matrix")?);
    Ok(())
}

fn log_determinant<T: Field>(context: &Context<'_>, [matrix, sign, logarithm]: Lent<3>) -> Result<()> {
    let found = factorise(context, matrix, 0, T::log_determinant)?;
    sign.set(0, 0, found.0);
    logarithm.set(0, 0, found.1);
    Ok(())
}

fn cholesky<T: Field>(context: &Context<'_>, [matrix, lower]: Lent<2>) -> Result<()> {
    write(lower, &or_fail(factorise(context, matrix, 0, T::cholesky)?, "Matrix is not positive definite")?);
    Ok(())
}

fn qr<T: Field>(context: &Context<'_>, [matrix, q, r]: Lent<3>) -> Result<()> {
    let (rows, columns) = q.shape();
    let factors = factorise(context, matrix, columns, move |matrix| T::qr(matrix, rows == columns))?;
    write(q, &factors[0]);
    write(r, &factors[1]);
    Ok(())
}

const NO_EIGENVALUES: &str = "Eigenvalues did not converge";

fn eigh<T: Field>(context: &Context<'_>, [matrix, values, vectors]: Lent<3>) -> Result<()> {
    let has_vectors = is_wanted(vectors);
    let found = or_fail(factorise(context, matrix, 0, move |matrix| T::eigh(matrix, has_vectors))?, NO_EIGENVALUES)?;
    values.set_row(0, found.values);
    found.vectors.inspect(|found| write(vectors, found));
    Ok(())
}

fn eig<T: Field>(context: &Context<'_>, [matrix, values, vectors]: Lent<3>) -> Result<()> {
    let has_vectors = is_wanted(vectors);
    let found = or_fail(factorise(context, matrix, 0, move |matrix| T::eig(matrix, has_vectors))?, NO_EIGENVALUES)?;
    values.set_row(0, found.values);
    found.vectors.inspect(|found| write(vectors, found));
    Ok(())
}

fn svd<T: Field>(context: &Context<'_>, [matrix, left, values, right]: Lent<4>) -> Result<()> {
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
