//! The memory of objects. Each thread keeps the small blocks that it has freed, since programs drop and make small
//! objects at a rate at which even a fast allocator would take most of their time.

use std::alloc::{Layout, alloc, alloc_zeroed, dealloc};
use std::cell::Cell;
use std::ptr::NonNull;

use crate::{Result, memory};

/// The alignment of a block, of which its size is a multiple.
pub(super) const UNIT: usize = 16;
/// The size of the largest block that is kept.
const MAX_KEPT_SIZE: usize = 1024;
/// The most bytes that a thread keeps.
const CAPACITY: usize = 1 << 20;

type Link = Option<NonNull<u8>>;

struct Cache {
    /// A list of blocks for each size. The first word of a block links to the next.
    lists: [Cell<Link>; MAX_KEPT_SIZE / UNIT + 1],
    /// How many more bytes may be kept. It is zero unless the thread has a [`Cleaner`].
    room: Cell<usize>,
    /// The number of blocks that this thread has been given and has not freed.
    live: Cell<isize>,
}

/// Empties the cache when its thread ends. A destructor of the cache's own would add a check to each access.
struct Cleaner;

thread_local! {
    static CACHE: Cache =
        const { Cache { lists: [const { Cell::new(None) }; _], room: Cell::new(0), live: Cell::new(0) } };
    static CLEANER: Cleaner = {
        CACHE.with(|cache| cache.room.set(CAPACITY));
        Cleaner
    };
}

impl Cache {
    #[inline]
    fn take(&self, size: usize) -> Link {
        let list = self.lists.get(size / UNIT)?;
        let block = list.get()?;
        // SAFETY: a block in a list starts with a link.
        list.set(unsafe { block.cast::<Link>().read() });
        self.room.set(self.room.get() + size);
        Some(block)
    }
}

impl Drop for Cleaner {
    fn drop(&mut self) {
        CACHE.with(|cache| {
            for size in (UNIT..=MAX_KEPT_SIZE).step_by(UNIT) {
                while let Some(block) = cache.take(size) {
                    // SAFETY: the block was allocated with this layout, and nothing else has it.
                    unsafe { dealloc(block.as_ptr(), Layout::from_size_align_unchecked(size, UNIT)) };
                }
            }
            cache.room.set(0);
        });
    }
}

/// What a new block holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Contents {
    /// Zeros, from this offset on. It is a multiple of [`UNIT`].
    ZeroedFrom(usize),
    Uninitialised,
}

/// A block that this thread has kept, if there is one of this size, which is a multiple of [`UNIT`].
#[inline(always)]
pub(super) fn reuse(size: usize, contents: Contents) -> Link {
    let block = CACHE.with(|cache| cache.take(size).inspect(|_| cache.live.set(cache.live.get() + 1)))?;
    if let Contents::ZeroedFrom(start) = contents {
        for unit in start / UNIT..size / UNIT {
            // SAFETY: the block has this many aligned units. Volatile stores do not become a slower call of `memset`.
            unsafe { block.cast::<u128>().add(unit).write_volatile(0) };
        }
    }
    Some(block)
}

/// Gets a block from the allocator. Panics unless `size` is a positive multiple of [`UNIT`].
#[inline(never)]
pub(super) fn allocate(size: usize, contents: Contents) -> Result<NonNull<u8>> {
    assert!(size > 0 && size.is_multiple_of(UNIT));
    memory::require(size)?;
    _ = CLEANER.try_with(|_| ());
    let allocate = if contents == Contents::Uninitialised { alloc } else { alloc_zeroed };
    // SAFETY: the size is not zero.
    let block = Layout::from_size_align(size, UNIT).ok().and_then(|layout| NonNull::new(unsafe { allocate(layout) }));
    block.inspect(|_| count(1)).map_or_else(|| memory::refuse(size as f64), Ok)
}

/// # Safety
/// The block came from this module with this size, and is not used again.
#[inline(always)]
pub(super) unsafe fn free(block: NonNull<u8>, size: usize) {
    let is_kept = CACHE.with(|cache| {
        cache.live.set(cache.live.get() - 1);
        let list = cache.lists.get(size / UNIT)?;
        cache.room.set(cache.room.get().checked_sub(size)?);
        // SAFETY: a block has room for a link.
        unsafe { block.cast::<Link>().write(list.replace(Some(block))) };
        Some(())
    });
    if is_kept.is_none() {
        // SAFETY: the block was allocated with this layout.
        unsafe { dealloc(block.as_ptr(), Layout::from_size_align_unchecked(size, UNIT)) };
    }
}

/// Changes the number that [`live_objects`] reports.
pub(super) fn count(change: isize) {
    CACHE.with(|cache| cache.live.set(cache.live.get() + change));
}

/// The number of objects that this thread has allocated and not freed, excluding immortal ones.
pub fn live_objects() -> isize {
    CACHE.with(|cache| cache.live.get())
}
