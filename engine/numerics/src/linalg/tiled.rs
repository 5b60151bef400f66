//! The general matrix product, cut into tiles that faer multiplies and that threads can share.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par, c32, c64};

use crate::{Element, ElementKind, Matrix, for_each_position};

/// The most multiplications in one task.
const MAX_TASK_WORK: usize = 1 << 30;
/// The fewest multiplications that repay waking another thread.
const MIN_TASK_WORK: usize = 1 << 21;
/// The terms of each sum that faer gets at a time. With more, or in a tile narrower than [`MIN_TILE_SIDE`], faer would
/// order a sum by the tile's shape, and so by the number of threads.
const SLAB: usize = 512;
const MIN_TILE_SIDE: usize = 24;
/// faer does not pack the large factor of a product with a side this short. It reads a little from each row of a slab,
/// so a slab has only as many rows as the CPU can prefetch at once.
const SHORT_SIDE: usize = 16;
const THIN_SLAB: usize = 16;

pub struct Tiled<'a> {
    /// The left factor, the right factor and the product.
    matrices: [Matrix<'a>; 3],
    /// The number of tiles along each axis of the product.
    down: usize,
    across: usize,
    /// Whether the product is that of a matrix and its transpose, so that half of it is the mirror of the other half.
    is_symmetric: bool,
    /// The memory that faer's packed copies of the factors take, over all threads.
    pub scratch_bytes: usize,
}

impl<'a> Tiled<'a> {
    pub fn new(matrices: [Matrix<'a>; 3], threads: usize) -> Tiled<'a> {
        let [left, right, product] = matrices;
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
        let is_symmetric = work >= MIN_TASK_WORK && rows >= 2 * MIN_TILE_SIDE && left.is_same(&right.transposed());
        let [down, across] = match () {
            () if is_symmetric => [(2 * tasks).isqrt().next_multiple_of(2).min(rows / MIN_TILE_SIDE); 2],
            () if tasks == 1 => [1, 1],
            () => cuts([rows, columns], tasks),
        };
        let packed = (rows / down).max(columns / across) * inner.min(SLAB) * product.width();
        Tiled { matrices, down, across, is_symmetric, scratch_bytes: packed * threads.min(down * across) }
    }

    pub fn tasks(&self) -> usize {
        self.down * self.across
    }

    fn slab(&self) -> usize {
        let [left, right, _] = &self.matrices;
        let is_streamed = |short: &Matrix<'_>, large: &Matrix<'_>| {
            let (rows, columns) = large.shape();
            short.shape().0 <= SHORT_SIDE && columns >= 1024 && rows * columns >= 1 << 20 && large.has_dense_rows()
        };
        if is_streamed(left, right) || is_streamed(&right.transposed(), &left.transposed()) { THIN_SLAB } else { SLAB }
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
        let [row, column] = [task / self.across, task % self.across];
        // The tiles on the diagonal take half as long, so they come last.
        let row = if self.is_symmetric { (column + row + 1) % self.down } else { row };
        if self.is_symmetric && row < column {
            return true;
        }
        let rows = part(product.shape().0, self.down, row);
        let columns = part(product.shape().1, self.across, column);
        let slab = self.slab();
        for first in (0..inner).step_by(slab) {
            if interrupt.load(Ordering::Relaxed) {
                return false;
            }
            // SAFETY: the product overlaps neither factor, and no other task has this tile.
            unsafe { multiply(self, [&rows, &(first..inner.min(first + slab)), &columns]) };
        }
        true
    }
}

trait Multiply: Element {
    /// Adds `left * right` to `sum`, or only to its lower triangle.
    fn multiply_add(sum: MatMut<'_, Self>, left: MatRef<'_, Self>, right: MatRef<'_, Self>, is_lower: bool);
}

macro_rules! multiply {
    ($($number:ty),*) => {$(
        impl Multiply for $number {
            fn multiply_add(sum: MatMut<'_, Self>, left: MatRef<'_, Self>, right: MatRef<'_, Self>, is_lower: bool) {
                let one = Self::from(1.0);
                if is_lower {
                    let [lower, whole] = [BlockStructure::TriangularLower, BlockStructure::Rectangular];
                    triangular::matmul(sum, lower, Accum::Add, left, whole, right, whole, one, Par::Seq);
                } else {
                    faer::linalg::matmul::matmul(sum, Accum::Add, left, right, one, Par::Seq);
                }
            }
        }
    )*};
}

multiply!(f32, f64, c32, c64);

/// Adds some terms to a tile. After the last, a tile of a symmetric product is mirrored.
///
/// # Safety
/// The ranges are within the matrices, and nothing else touches that tile or its mirror meanwhile.
unsafe fn multiply_tile<T: Multiply>(tiled: &Tiled<'_>, [rows, terms, columns]: [&Range<usize>; 3]) {
    let [left, right, product] = &tiled.matrices;
    let part = |matrix: &Matrix<'_>, rows: &Range<usize>, columns: &Range<usize>| {
        let (start, down, across) = matrix.raw_parts::<T>(rows.start, columns.start);
        // SAFETY: guaranteed by the caller.
        unsafe { MatRef::from_raw_parts(start, rows.len(), columns.len(), down, across) }
    };
    let (start, down, across) = product.raw_parts(rows.start, columns.start);
    // SAFETY: as above.
    let sum = unsafe { MatMut::from_raw_parts_mut(start, rows.len(), columns.len(), down, across) };
    let is_lower = tiled.is_symmetric && rows == columns;
    T::multiply_add(sum, part(left, rows, terms), part(right, terms, columns), is_lower);
    if tiled.is_symmetric && terms.end == left.shape().1 {
        for_each_position(rows.clone(), columns.clone(), |row, column| {
            if row > column {
                product.set::<T>(column, row, product.get(row, column));
            }
        });
    }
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
