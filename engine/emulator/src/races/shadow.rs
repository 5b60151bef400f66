//! The cells behind a region of memory.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

const CELLS_PER_PAGE: usize = 1024;

/// Stamps of accesses to one scalar. Zero stands for none.
#[derive(Default)]
pub struct Cell {
    pub(super) write: AtomicU64,
    pub(super) reads: [AtomicU64; 2],
}

/// Empty if it came too late for the allowance.
type Page = OnceLock<Box<[Cell]>>;

/// Pages appear as they are touched. Each size of scalar has its own, so an access costs one cell whatever its size,
/// at the price of not comparing accesses of different sizes.
#[derive(Default)]
pub struct Shadow {
    pages_by_size: [OnceLock<Box<[Page]>>; 4],
}

/// How many more cells a launch may have for global memory, so that a large kernel cannot exhaust the host's.
pub struct Allowance(AtomicUsize);

impl Default for Allowance {
    fn default() -> Self {
        Self(AtomicUsize::new(1 << 24))
    }
}

/// A shadow's cells for one size of scalar.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pages: &'a [Page],
    scalars: usize,
    allowance: Option<&'a Allowance>,
}

impl Shadow {
    #[inline(always)]
    pub fn cells<'a>(&'a self, region_len: usize, size: usize, allowance: Option<&'a Allowance>) -> Cells<'a> {
        let scalars = region_len / size;
        let pages = self.pages_by_size[size.trailing_zeros() as usize]
            .get_or_init(|| defaults(scalars.div_ceil(CELLS_PER_PAGE)));
        Cells { pages, scalars, allowance }
    }
}

impl<'a> Cells<'a> {
    /// The cell of a scalar of the region, unless that is not watched.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<&'a Cell> {
        self.pages.get(index / CELLS_PER_PAGE)?.get_or_init(|| self.new_page()).get(index % CELLS_PER_PAGE)
    }

    #[cold]
    fn new_page(self) -> Box<[Cell]> {
        let count = CELLS_PER_PAGE.min(self.scalars);
        let take = |left: &Allowance| left.0.try_update(Relaxed, Relaxed, |left| left.checked_sub(count)).is_ok();
        defaults(if self.allowance.is_none_or(take) { count } else { 0 })
    }
}

fn defaults<T: Default>(count: usize) -> Box<[T]> {
    (0..count).map(|_| T::default()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_beyond_the_allowance_are_not_watched() {
        let shadow = Shadow::default();
        let allowance = Allowance(AtomicUsize::new(CELLS_PER_PAGE));
        let cells = shadow.cells(3 * CELLS_PER_PAGE, 1, Some(&allowance));
        assert_eq!(
            [CELLS_PER_PAGE, 0, CELLS_PER_PAGE + 1].map(|index| cells.get(index).is_some()),
            [true, false, true]
        );
    }
}
