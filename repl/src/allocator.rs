//! The binary's allocator. mimalloc replaces `malloc`, because it reuses large blocks that the C library would unmap
//! and fault in again.
//!
//! As in NumPy, only large blocks ask for huge pages. Zeroing a huge page for a few small objects can stall a cell for
//! milliseconds, and keeping it makes a long session grow.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_int;
use std::sync::OnceLock;
use std::thread::{self, Thread};
use std::time::Duration;

use libmimalloc_sys::{mi_collect, mi_option_arena_purge_immediate_size, mi_option_set_default};

const HUGE_PAGE: usize = 2 << 20;
const LARGE: usize = 2 * HUGE_PAGE;
/// A freed block of at least this size is returned to the system at once. mimalloc's default, 32 MiB, is small for an
/// array.
const IMMEDIATE_PURGE_KIB: libc::c_long = 1 << 20;
/// A little more than the four seconds for which mimalloc keeps a freed block.
const PURGE_DELAY: Duration = Duration::from_secs(5);

struct HugePageAllocator;

#[global_allocator]
static ALLOCATOR: HugePageAllocator = HugePageAllocator;

/// A thread that makes mimalloc return freed memory. mimalloc does that only when called, so an idle process never
/// would.
static PURGE_THREAD: OnceLock<Thread> = OnceLock::new();

/// Configures mimalloc and starts the purge thread. Call it before any other thread starts.
pub fn set_up() {
    let off: libc::c_ulong = 0;
    // SAFETY: These change only how memory is backed, and no other thread reads the option yet.
    unsafe {
        // mimalloc's `no_thp` build disables huge pages for the whole process at start-up. Enable them again.
        libc::prctl(libc::PR_SET_THP_DISABLE, off, off, off, off);
        mi_option_set_default(mi_option_arena_purge_immediate_size, IMMEDIATE_PURGE_KIB);
    }
    let purge = || {
        loop {
            thread::park();
            thread::sleep(PURGE_DELAY);
            // SAFETY: Any thread may call `mi_collect`, and it touches only free memory.
            unsafe { mi_collect(false) };
        }
    };
    if let Ok(purger) = thread::Builder::new().name("janitor".into()).spawn(purge) {
        PURGE_THREAD.get_or_init(|| purger.thread().clone());
    }
}

/// Overrides the C library's `malloc_trim`, which mimalloc does not. The runtime calls it before failing an allocation.
#[unsafe(no_mangle)]
extern "C" fn malloc_trim(_: usize) -> c_int {
    // SAFETY: Any thread may call `mi_collect`, and it touches only free memory.
    unsafe { mi_collect(true) };
    1
}

fn advise(block: *mut u8, size: usize, advice: c_int) {
    let skipped = block.addr().wrapping_neg() % HUGE_PAGE;
    let whole = (size - skipped) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: Advice about huge pages leaves the contents of memory unchanged.
    unsafe { libc::madvise(block.wrapping_add(skipped).cast(), whole, advice) };
}

fn after_allocation(block: *mut u8, size: usize) -> *mut u8 {
    if size >= LARGE && !block.is_null() {
        advise(block, size, libc::MADV_HUGEPAGE);
    }
    block
}

/// Withdraws the huge-page advice. It sticks to the addresses, so small objects allocated there later would inherit it.
fn before_release(block: *mut u8, size: usize) -> *mut u8 {
    if size >= LARGE {
        advise(block, size, libc::MADV_NOHUGEPAGE);
        if let Some(purger) = PURGE_THREAD.get() {
            purger.unpark();
        }
    }
    block
}

// SAFETY: Each method forwards to the system allocator, and returns its block unchanged.
unsafe impl GlobalAlloc for HugePageAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller upholds the same contract.
        after_allocation(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller upholds the same contract.
        after_allocation(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: The caller upholds the same contract.
        after_allocation(unsafe { System.realloc(before_release(block, layout.size()), layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: The caller upholds the same contract.
        unsafe { System.dealloc(before_release(block, layout.size()), layout) }
    }
}

#[cfg(test)]
mod tests {
    fn wants_huge_pages(address: usize) -> bool {
        let maps = std::fs::read_to_string("/proc/self/smaps").unwrap();
        let end = |line: &str| usize::from_str_radix(line.split(' ').next()?.split_once('-')?.1, 16).ok();
        let mut lines = maps.lines().skip_while(|line| end(line).is_none_or(|end| end <= address));
        lines.find(|line| line.starts_with("VmFlags")).unwrap().contains(" hg")
    }

    #[test]
    fn only_a_live_large_block_asks_for_huge_pages() {
        let block = Vec::<u8>::with_capacity(3 * super::LARGE);
        let middle = block.as_ptr().addr() + super::LARGE;
        assert_eq!(wants_huge_pages(middle), std::fs::exists("/sys/kernel/mm/transparent_hugepage").unwrap());
        drop(block);
        assert!(!wants_huge_pages(middle));
    }
}
