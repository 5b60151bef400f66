//! Shadow memory: the race detector's record for each scalar of a region.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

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
}

/// How many more cells a launch may allocate for global memory, so that a large kernel cannot exhaust the host's
/// memory.
pub struct CellBudget(AtomicUsize);

impl Default for CellBudget {
    fn default() -> Self {
        Self(AtomicUsize::new(1 << 24))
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

impl<'a> ShadowCells<'a> {
    /// Returns the cell of the scalar at `index`, or `None` if the budget left it unwatched.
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
    (0..count).map(|_| T::default()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_beyond_the_budget_are_not_watched() {
        let shadow = Shadow::default();
        let budget = CellBudget(AtomicUsize::new(CELLS_PER_PAGE));
        let cells = shadow.cells(3 * CELLS_PER_PAGE, 1, Some(&budget));
        assert_eq!(
            [CELLS_PER_PAGE, 0, CELLS_PER_PAGE + 1].map(|index| cells.get(index).is_some()),
            [true, false, true]
        );
    }
}
