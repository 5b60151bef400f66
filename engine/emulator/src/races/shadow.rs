//! The cells behind a region of memory.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;

const CELLS_PER_PAGE: usize = 1024;

/// Stamps of accesses to one scalar. Zero stands for none.
#[derive(Default)]
pub struct Cell {
    pub(super) write: AtomicU64,
    pub(super) reads: [AtomicU64; 2],
}

type Page = OnceLock<Box<[Cell]>>;

/// Pages appear as they are touched. Each size of scalar has its own, so an access costs one cell whatever its size,
/// at the price of not comparing accesses of different sizes.
#[derive(Default)]
pub struct Shadow {
    pages_by_size: [OnceLock<Box<[Page]>>; 4],
}

impl Shadow {
    /// The cell of a scalar that lies inside a region of `region_len` bytes.
    #[inline(always)]
    pub fn cell(&self, region_len: usize, offset: usize, size: usize) -> &Cell {
        let pages = self.pages_by_size[size.trailing_zeros() as usize]
            .get_or_init(|| defaults(region_len.div_ceil(size * CELLS_PER_PAGE)));
        let index = offset / size;
        &pages[index / CELLS_PER_PAGE].get_or_init(|| defaults(CELLS_PER_PAGE.min(region_len / size)))
            [index % CELLS_PER_PAGE]
    }
}

fn defaults<T: Default>(count: usize) -> Box<[T]> {
    (0..count).map(|_| T::default()).collect()
}
