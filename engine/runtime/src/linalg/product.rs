//! The product of two matrices of floats or complex numbers.

use matrixmultiply::CGemmOption::Standard;

use crate::matrix::{Kind, Lent};
use crate::routine::routines;
use crate::{Context, Result};

routines![multiply_matrices];

/// The multiplications between two checks for an interrupt.
const BATCH: usize = 1 << 32;

/// All three have one type, and `product` is a fresh array.
fn multiply_matrices(context: &mut Context<'_>, [left, right, product]: Lent<3>) -> Result<()> {
    let ((rows, inner), (_, columns)) = (left.shape(), right.shape());
    assert!(right.shape().0 == inner && product.shape() == (rows, columns));
    let step = (BATCH / (inner * columns).max(1)).max(64);
    for first in (0..rows).step_by(step) {
        context.check_interrupt()?;
        macro_rules! gemm {
            ($name:ident, $one:expr, $zero:expr $(, $option:ident)*) => {{
                let ((a, a_down, a_across), (b, b_down, b_across), (c, c_down, c_across)) =
                    (left.raw_parts(), right.raw_parts(), product.raw_parts());
                // SAFETY: the rows from `first` on are in both matrices, the shapes agree, and the product overlaps
                // neither factor.
                unsafe {
                    let (a, c) = (<*mut _>::offset(a, first as isize * a_down), <*mut _>::offset(c, first as isize * c_down));
                    matrixmultiply::$name(
                        $($option,)* step.min(rows - first), inner, columns,
                        $one, a, a_down, a_across, b, b_down, b_across,
                        $zero, c, c_down, c_across,
                    )
                }
            }};
        }
        match (product.kind(), product.width()) {
            (Kind::Float, 4) => gemm!(sgemm, 1.0, 0.0),
            (Kind::Float, _) => gemm!(dgemm, 1.0, 0.0),
            (_, 8) => gemm!(cgemm, [1.0, 0.0], [0.0; 2], Standard, Standard),
            _ => gemm!(zgemm, [1.0, 0.0], [0.0; 2], Standard, Standard),
        }
    }
    Ok(())
}
