//! mimalloc stands in for `malloc`. It reuses large blocks, which the C library would hand back and fault in again.
//!
//! Only large blocks ask for huge pages, as NumPy's do. Clearing one for a few small objects can stall a cell for
//! milliseconds, and keeping it makes a long session grow.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_int;
use std::sync::OnceLock;
use std::thread::{self, Thread};
use std::time::Duration;

use libmimalloc_sys::{mi_collect, mi_option_arena_purge_immediate_size, mi_option_set_default};

const HUGE_PAGE: usize = 2 << 20;
const LARGE: usize = 2 * HUGE_PAGE;
/// A block of this size goes back to the system at once. mimalloc's own limit, 32 MiB, is small for an array.
const KEPT_KIBIBYTES: libc::c_long = 1 << 20;
/// A little more than the four seconds for which mimalloc keeps a block.
const KEPT_FOR: Duration = Duration::from_secs(5);

struct Advising;

#[global_allocator]
static ALLOCATOR: Advising = Advising;

/// mimalloc returns what it has kept only when it is called, which an idle process would never do.
static JANITOR: OnceLock<Thread> = OnceLock::new();

/// Call it before there is another thread.
pub fn set_up() {
    let off: libc::c_ulong = 0;
    // SAFETY: these change only how memory is backed, and no other thread reads the option yet.
    unsafe {
        // Built not to ask for huge pages, mimalloc also forbids them to the whole process as it starts.
        libc::prctl(libc::PR_SET_THP_DISABLE, off, off, off, off);
        mi_option_set_default(mi_option_arena_purge_immediate_size, KEPT_KIBIBYTES);
    }
    let tidy = || {
        loop {
            thread::park();
            thread::sleep(KEPT_FOR);
            // SAFETY: any thread may call it, and it touches only free memory.
            unsafe { mi_collect(false) };
        }
    };
    if let Ok(janitor) = thread::Builder::new().name("janitor".into()).spawn(tidy) {
        JANITOR.get_or_init(|| janitor.thread().clone());
    }
}

/// The runtime calls this function of the C library before it refuses an allocation. mimalloc does not replace it.
#[unsafe(no_mangle)]
extern "C" fn malloc_trim(_: usize) -> c_int {
    // SAFETY: any thread may call it, and it touches only free memory.
    unsafe { mi_collect(true) };
    1
}

fn advise(block: *mut u8, size: usize, advice: c_int) {
    let skipped = block.addr().wrapping_neg() % HUGE_PAGE;
    let whole = (size - skipped) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: those pages are within the block, and the advice leaves their contents alone.
    unsafe { libc::madvise(block.add(skipped).cast(), whole, advice) };
}

fn taken(block: *mut u8, size: usize) -> *mut u8 {
    if size >= LARGE && !block.is_null() {
        advise(block, size, libc::MADV_HUGEPAGE);
    }
    block
}

/// The advice belongs to the addresses, so the small objects that come to lie there would inherit it.
fn given_up(block: *mut u8, size: usize) -> *mut u8 {
    if size >= LARGE {
        advise(block, size, libc::MADV_NOHUGEPAGE);
        JANITOR.get().into_iter().for_each(Thread::unpark);
    }
    block
}

// SAFETY: each method passes its call on to the system's allocator, and returns that one's block.
unsafe impl GlobalAlloc for Advising {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        taken(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: likewise.
        taken(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: likewise.
        taken(unsafe { System.realloc(given_up(block, layout.size()), layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: likewise.
        unsafe { System.dealloc(given_up(block, layout.size()), layout) }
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
