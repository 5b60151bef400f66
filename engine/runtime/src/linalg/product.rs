//! The product of two matrices of floats or complex numbers.

use std::ops::Range;

use matrixmultiply::CGemmOption::Standard;

use super::thin;
use crate::matrix::{Kind, Lent};
use crate::routine::routines;
use crate::{Context, Result, memory};

routines![multiply_matrices];

/// The most multiplications in a task, and the fewest that repay waking another thread.
const BATCH: usize = 1 << 30;
const SHARE: usize = 1 << 21;

/// With more terms at a time, or in a narrower tile, `gemm` would order a sum by the tile's shape. `a @ a.T` would then
/// not be exactly symmetric.
const SLAB: usize = 512;
const NARROWEST: usize = 24;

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
    let [down, across] = cuts([rows, columns], tasks);
    let packed = (rows / down).max(columns / across) * inner.min(SLAB) * product.width();
    memory::require(packed * threads.min(down * across))?;

    // `gemm` is twice as fast with AVX-512. But it is slow to start, and its sums of one or two terms can be -0.0.
    let is_large = work >= 1 << 16 && inner > 2;
    context.share(down * across, |context, task| {
        let (rows, columns) = (part(rows, down, task / across), part(columns, across, task % across));
        for first in (0..inner.max(1)).step_by(SLAB) {
            context.check_interrupt()?;
            let (height, depth, width, adds) = (rows.len(), SLAB.min(inner - first), columns.len(), first > 0);
            macro_rules! multiply {
                (|$a:ident, $b:ident, $c:ident| $call:expr) => {{
                    let ($a, $b) = (left.raw_parts(rows.start, first), right.raw_parts(first, columns.start));
                    let $c = product.raw_parts(rows.start, columns.start);
                    // SAFETY: the tile is within the product, which overlaps neither factor, and no other task writes it.
                    unsafe { $call }
                }};
                (large $float:ty) => {
                    multiply!(|a, b, c| gemm::gemm::<$float>(
                        height, width, depth, c.0, c.2, c.1, adds, a.0, a.2, a.1, b.0, b.2, b.1,
                        1.0, 1.0, false, false, false, gemm::Parallelism::None,
                    ))
                };
                ($name:ident, $one:expr, $zero:expr $(, $option:ident)*) => {
                    multiply!(|a, b, c| matrixmultiply::$name(
                        $($option,)* height, depth, width, $one, a.0, a.1, a.2, b.0, b.1, b.2,
                        if adds { $one } else { $zero }, c.0, c.1, c.2,
                    ))
                };
            }
            match (product.kind(), product.width()) {
                (Kind::Float, 4) if is_large => multiply!(large f32),
                (Kind::Float, _) if is_large => multiply!(large f64),
                (Kind::Float, 4) => multiply!(sgemm, 1.0, 0.0),
                (Kind::Float, _) => multiply!(dgemm, 1.0, 0.0),
                (_, 8) => multiply!(cgemm, [1.0, 0.0], [0.0; 2], Standard, Standard),
                _ => multiply!(zgemm, [1.0, 0.0], [0.0; 2], Standard, Standard),
            }
        }
        Ok(())
    })
}

/// Into how many parts to cut each side, for at most so many tiles that are as square as can be.
fn cuts([rows, columns]: [usize; 2], count: usize) -> [usize; 2] {
    let cuts = (1..=count).filter(|&down| count.is_multiple_of(down)).map(|down| [down, count / down]);
    let [down, across] = cuts.min_by_key(|[down, across]| rows / down + columns / across).unwrap_or([1, 1]);
    [down.min(rows / NARROWEST), across.min(columns / NARROWEST)].map(|parts| parts.max(1))
}

/// One of so many parts of a side, which start at whole vectors.
fn part(side: usize, parts: usize, index: usize) -> Range<usize> {
    let start = |index| if index == parts { side } else { side * index / parts / 8 * 8 };
    start(index)..start(index + 1)
}
