//! The general matrix product, cut into tiles that faer multiplies and that threads can share.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use faer::{Accum, MatMut, MatRef, Par, c32, c64};

use crate::{ElementKind, Matrix};

/// The most multiplications in one task.
const MAX_TASK_WORK: usize = 1 << 30;
/// The fewest multiplications that repay waking another thread.
const MIN_TASK_WORK: usize = 1 << 21;
/// The terms of each sum that faer gets at a time. With more, or in a tile narrower than [`MIN_TILE_SIDE`], faer would
/// order a sum by the tile's shape, and `a @ a.T` would not be exactly symmetric.
const SLAB: usize = 512;
const MIN_TILE_SIDE: usize = 24;

pub struct Tiled<'a> {
    /// The left factor, the right factor and the product.
    matrices: [Matrix<'a>; 3],
    /// The number of tiles along each axis of the product.
    down: usize,
    across: usize,
    /// The memory that faer's packed copies of the factors take, over all threads.
    pub scratch_bytes: usize,
}

impl<'a> Tiled<'a> {
    pub fn new(matrices: [Matrix<'a>; 3], threads: usize) -> Tiled<'a> {
        let [left, _, product] = matrices;
        let (rows, columns) = product.shape();
        let (_, inner) = left.shape();
        // Each task packs its own copy of a factor, so the product is cut into as few tasks as will do.
        let each = if product.kind() == ElementKind::Complex { 4 } else { 1 };
        let work = (rows * columns).saturating_mul(inner * each);
        let tasks = if work > MAX_TASK_WORK {
            // A power of two can always be cut into nearly square tiles, which a prime cannot.
            threads * work.div_ceil(MAX_TASK_WORK * threads).next_power_of_two()
        } else {
            (work / MIN_TASK_WORK).clamp(1, threads)
        };
        let [down, across] = cuts([rows, columns], tasks);
        let packed = (rows / down).max(columns / across) * inner.min(SLAB) * product.width();
        Tiled { matrices, down, across, scratch_bytes: packed * threads.min(down * across) }
    }

    pub fn tasks(&self) -> usize {
        self.down * self.across
    }

    /// Computes one tile. Returns false if it stopped early because `interrupt` was set.
    ///
    /// # Safety
    /// As for `Product::run`.
    pub unsafe fn run(&self, task: usize, interrupt: &AtomicBool) -> bool {
        let [left, _, product] = &self.matrices;
        let (_, inner) = left.shape();
        let multiply = match (product.kind(), product.width()) {
            (ElementKind::Float, 4) => multiply_tile::<f32>,
            (ElementKind::Float, _) => multiply_tile::<f64>,
            (_, 8) => multiply_tile::<c32>,
            _ => multiply_tile::<c64>,
        };
        let rows = part(product.shape().0, self.down, task / self.across);
        let columns = part(product.shape().1, self.across, task % self.across);
        for first in (0..inner).step_by(SLAB) {
            if interrupt.load(Ordering::Relaxed) {
                return false;
            }
            // SAFETY: the product overlaps neither factor, and no other task has this tile.
            unsafe { multiply(self.matrices.each_ref(), [&rows, &(first..inner.min(first + SLAB)), &columns]) };
        }
        true
    }
}

trait Multiply: Sized {
    /// Adds `left * right` to `sum`.
    fn multiply_add(sum: MatMut<'_, Self>, left: MatRef<'_, Self>, right: MatRef<'_, Self>);
}

macro_rules! multiply {
    ($($number:ty),*) => {$(
        impl Multiply for $number {
            fn multiply_add(sum: MatMut<'_, Self>, left: MatRef<'_, Self>, right: MatRef<'_, Self>) {
                faer::linalg::matmul::matmul(sum, Accum::Add, left, right, Self::from(1.0), Par::Seq);
            }
        }
    )*};
}

multiply!(f32, f64, c32, c64);

/// # Safety
/// The ranges are within the matrices, and nothing else touches that part of the product meanwhile.
unsafe fn multiply_tile<T: Multiply>(
    [left, right, product]: [&Matrix<'_>; 3],
    [rows, terms, columns]: [&Range<usize>; 3],
) {
    let part = |matrix: &Matrix<'_>, rows: &Range<usize>, columns: &Range<usize>| {
        let (start, down, across) = matrix.raw_parts::<T>(rows.start, columns.start);
        // SAFETY: guaranteed by the caller.
        unsafe { MatRef::from_raw_parts(start, rows.len(), columns.len(), down, across) }
    };
    let (start, down, across) = product.raw_parts(rows.start, columns.start);
    // SAFETY: as above.
    let sum = unsafe { MatMut::from_raw_parts_mut(start, rows.len(), columns.len(), down, across) };
    T::multiply_add(sum, part(left, rows, terms), part(right, terms, columns));
}

/// Chooses how many parts to cut each side into, for at most `count` tiles that are as square as possible.
fn cuts([rows, columns]: [usize; 2], count: usize) -> [usize; 2] {
    let cuts = (1..=count).filter(|&down| count.is_multiple_of(down)).map(|down| [down, count / down]);
    let [down, across] = cuts.min_by_key(|[down, across]| rows / down + columns / across).unwrap_or([1, 1]);
    [down.min(rows / MIN_TILE_SIDE), across.min(columns / MIN_TILE_SIDE)].map(|parts| parts.max(1))
}

/// Part number `index` of a side that is cut into `parts`. Each starts at a multiple of the vector width.
fn part(side: usize, parts: usize, index: usize) -> Range<usize> {
    let start = |index| if index == parts { side } else { side * index / parts / 8 * 8 };
    start(index)..start(index + 1)
}
