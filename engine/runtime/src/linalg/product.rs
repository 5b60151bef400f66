//! The product of two matrices of floats or complex numbers.

use matrixmultiply::CGemmOption::Standard;

use super::thin;
use crate::matrix::{Kind, Lent};
use crate::routine::routines;
use crate::{Context, Result};

routines![multiply_matrices];

/// The multiplications between two checks for an interrupt, and the fewest that repay waking another thread.
const BATCH: usize = 1 << 30;
const SHARE: usize = 1 << 21;

/// All three have one type, and `product` is a fresh array.
fn multiply_matrices(context: &mut Context<'_>, [left, right, product]: Lent<3>) -> Result<()> {
    let ((rows, inner), (_, columns)) = (left.shape(), right.shape());
    assert!(right.shape().0 == inner && product.shape() == (rows, columns));
    let is_thin = rows == 1 || columns == 1 || rows * columns <= 16;
    match (product.kind(), product.width()) {
        _ if rows == 0 || columns == 0 => return Ok(()),
        (Kind::Float, 4) if is_thin => return thin::multiply::<f32>(context, [*left, *right, *product]),
        (Kind::Float, 8) if is_thin => return thin::multiply::<f64>(context, [*left, *right, *product]),
        _ => {}
    }
    // Each task packs its own copy of a factor, so there are no more of them than it takes.
    let each = if product.kind() == Kind::Complex { 4 } else { 1 };
    let (work, threads) = ((rows * columns).saturating_mul(inner * each), context.threads());
    let tasks = if work > BATCH {
        // A power of two can always be cut into squarish tiles, which a prime cannot.
        threads * work.div_ceil(BATCH * threads).next_power_of_two()
    } else {
        (work / SHARE).clamp(1, threads)
    };
    let [height, width] = tile([rows, columns], tasks);
    let across = columns.div_ceil(width);
    context.share(rows.div_ceil(height) * across, |context, task| {
        context.check_interrupt()?;
        let (row, column) = (task / across * height, task % across * width);
        macro_rules! gemm {
            ($name:ident, $one:expr, $zero:expr $(, $option:ident)*) => {{
                let ((a, a_down, a_across), (b, b_down, b_across), (c, c_down, c_across)) =
                    (left.raw_parts(row, 0), right.raw_parts(0, column), product.raw_parts(row, column));
                // SAFETY: the tile is within the product, which overlaps neither factor, and no other task writes it.
                unsafe {
                    matrixmultiply::$name(
                        $($option,)* height.min(rows - row), inner, width.min(columns - column),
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
        Ok(())
    })
}

/// The sides of tiles that cut a shape into about so many, as square as can be, and in whole vectors.
fn tile([rows, columns]: [usize; 2], count: usize) -> [usize; 2] {
    let cuts = (1..=count).filter(|&down| count.is_multiple_of(down));
    let tiles = cuts.map(|down| [rows.div_ceil(down), columns.div_ceil(count / down)]);
    tiles
        .min_by_key(|[height, width]| height + width)
        .unwrap_or([rows, columns])
        .map(|side| side.max(1).next_multiple_of(16))
}
