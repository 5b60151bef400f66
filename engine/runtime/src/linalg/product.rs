//! The product of two matrices of floats or complex numbers.

use std::ops::Range;

use jitpad_numerics::{MatMut, MatRef, Multiply, c32, c64};

use super::thin;
use crate::matrix::{Kind, Lent, Matrix};
use crate::routine::routines;
use crate::{Context, Result, memory};

routines![multiply_matrices];

/// The most multiplications in a task, and the fewest that repay waking another thread.
const BATCH: usize = 1 << 30;
const SHARE: usize = 1 << 21;

/// With more terms at a time, or in a narrower tile, faer would order a sum by the tile's shape. `a @ a.T` would then
/// not be exactly symmetric.
const SLAB: usize = 512;
const NARROWEST: usize = 24;

/// All three have one type, and `product` is a fresh array of zeros.
fn multiply_matrices(context: &mut Context<'_>, [left, right, product]: Lent<3>) -> Result<()> {
    let (rows, inner) = left.shape();
    let (_, columns) = right.shape();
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
    let work = (rows * columns).saturating_mul(inner * each);
    let threads = context.threads();
    let tasks = if work > BATCH {
        // A power of two can always be cut into squarish tiles, which a prime cannot.
        threads * work.div_ceil(BATCH * threads).next_power_of_two()
    } else {
        (work / SHARE).clamp(1, threads)
    };
    let [down, across] = cuts([rows, columns], tasks);
    let packed = (rows / down).max(columns / across) * inner.min(SLAB) * product.width();
    memory::require(packed * threads.min(down * across))?;

    let multiply = match (product.kind(), product.width()) {
        (Kind::Float, 4) => multiply_tile::<f32>,
        (Kind::Float, _) => multiply_tile::<f64>,
        (_, 8) => multiply_tile::<c32>,
        _ => multiply_tile::<c64>,
    };
    context.share(down * across, |context, task| {
        let rows = part(rows, down, task / across);
        let columns = part(columns, across, task % across);
        for first in (0..inner).step_by(SLAB) {
            context.check_interrupt()?;
            // SAFETY: the product overlaps neither factor, and no other task has this tile.
            unsafe { multiply([left, right, product], [&rows, &(first..inner.min(first + SLAB)), &columns]) };
        }
        Ok(())
    })
}

/// # Safety
/// The ranges are within the matrices, and nothing else touches that part of the product meanwhile.
unsafe fn multiply_tile<T: Multiply>([left, right, product]: [&Matrix; 3], [rows, terms, columns]: [&Range<usize>; 3]) {
    let part = |matrix: &Matrix, rows: &Range<usize>, columns: &Range<usize>| {
        let (start, down, across) = matrix.raw_parts::<T>(rows.start, columns.start);
        // SAFETY: as the caller promises.
        unsafe { MatRef::from_raw_parts(start, rows.len(), columns.len(), down, across) }
    };
    let (start, down, across) = product.raw_parts(rows.start, columns.start);
    // SAFETY: likewise.
    let sum = unsafe { MatMut::from_raw_parts_mut(start, rows.len(), columns.len(), down, across) };
    T::multiply_add(sum, part(left, rows, terms), part(right, terms, columns));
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
