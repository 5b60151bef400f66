//! Shadow memory: the race detector's record for each scalar of a region.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

pub const MAX_CELLS: usize = 1 << 28;
const CELLS_PER_PAGE: usize = 1024;

/// The stamps of recent accesses to one scalar. Zero means no access.
#[derive(Default)]
pub struct ShadowCell {
    pub(super) write: AtomicU64,
    pub(super) reads: [AtomicU64; 2],
}

/// A lazily allocated page of cells. It is empty if the budget had run out when it was first touched.
type Page = OnceLock<Box<[ShadowCell]>>;

/// The shadow of one region. Pages are allocated on first touch. Each scalar size has its own pages, so an access costs
/// one cell whatever its size, but accesses of different sizes are not compared.
#[derive(Default)]
pub struct Shadow {
    pages_by_size: [OnceLock<Box<[Page]>>; 4],
    has_plain_access: AtomicBool,
}

/// How many more cells a launch may allocate for global memory, so that a large kernel cannot exhaust the host's
/// memory. They take 6 GiB.
pub struct CellBudget(AtomicUsize);

impl Default for CellBudget {
    fn default() -> Self {
        Self(AtomicUsize::new(MAX_CELLS))
    }
}

/// A shadow's cells for one size of scalar.
#[derive(Clone, Copy)]
pub struct ShadowCells<'a> {
    pages: &'a [Page],
    scalars: usize,
    budget: Option<&'a CellBudget>,
}

impl Shadow {
    #[inline(always)]
    pub fn cells<'a>(&'a self, region_len: usize, size: usize, budget: Option<&'a CellBudget>) -> ShadowCells<'a> {
        let scalars = region_len / size;
        let pages = self.pages_by_size[size.trailing_zeros() as usize]
            .get_or_init(|| defaults(scalars.div_ceil(CELLS_PER_PAGE)));
        ShadowCells { pages, scalars, budget }
    }
}

impl Shadow {
    #[inline(always)]
    pub fn note_plain_access(&self) {
        if !self.has_plain_access() {
            self.has_plain_access.store(true, Relaxed);
        }
    }

    #[inline(always)]
    pub fn has_plain_access(&self) -> bool {
        self.has_plain_access.load(Relaxed)
    }

    /// Calls `visit` with the offsets of each scalar that has been written or read, and a stamp of that. For each size
    /// of scalar, the writes come in order, and then the reads.
    pub fn for_each_access(&self, mut visit: impl FnMut(Range<usize>, u64)) {
        for (pages, size) in self.pages_by_size.iter().zip([1, 2, 4, 8]) {
            for stamp_of in
                [|cell: &ShadowCell| cell.write.load(Relaxed), |cell: &ShadowCell| cell.reads[0].load(Relaxed)]
            {
                for (page, first) in pages.get().into_iter().flatten().zip((0..).step_by(CELLS_PER_PAGE)) {
                    for (stamp, index) in page.get().into_iter().flatten().map(stamp_of).zip(first..) {
                        if stamp != 0 {
                            visit(index * size..(index + 1) * size, stamp);
                        }
                    }
                }
            }
        }
    }
}

impl<'a> ShadowCells<'a> {
    /// Returns the cell of the scalar at `index`, or `None` if the budget has run out.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<&'a ShadowCell> {
        self.pages.get(index / CELLS_PER_PAGE)?.get_or_init(|| self.new_page()).get(index % CELLS_PER_PAGE)
    }

    #[cold]
    fn new_page(self) -> Box<[ShadowCell]> {
        let count = CELLS_PER_PAGE.min(self.scalars);
        let take = |left: &CellBudget| left.0.try_update(Relaxed, Relaxed, |left| left.checked_sub(count)).is_ok();
        defaults(if self.budget.is_none_or(take) { count } else { 0 })
    }
}

fn defaults<T: Default>(count: usize) -> Box<[T]> {
    std::iter::repeat_with(T::default).take(count).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_beyond_the_budget_have_no_cells() {
        let shadow = Shadow::default();
        let budget = CellBudget(AtomicUsize::new(CELLS_PER_PAGE));
        let cells = shadow.cells(3 * CELLS_PER_PAGE, 1, Some(&budget));
        assert_eq!(
            [CELLS_PER_PAGE, 0, CELLS_PER_PAGE + 1].map(|index| cells.get(index).is_some()),
            [true, false, true]
        );
    }
}
