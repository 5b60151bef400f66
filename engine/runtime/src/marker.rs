//! Tells a profiler which call in the user's code a thread is inside, and counts what that call allocates.
//!
//! Code that is compiled for a profile stores a [`CallSite`] in its thread's marker before each call of the library, and
//! null after it. Other code never touches the marker.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use jitpad_ir::Span;

pub struct CallSite {
    pub span: Span,
    pub allocations: AtomicU64,
    pub bytes: AtomicU64,
}

thread_local! {
    static MARKER: Cell<Option<&'static CallSite>> = const { Cell::new(None) };
}

impl CallSite {
    /// A site that is never freed, since a panic may leave it in a thread's marker.
    pub fn leak(span: Span) -> &'static CallSite {
        Box::leak(Box::new(CallSite { span, allocations: 0.into(), bytes: 0.into() }))
    }

    /// The call that this thread is inside. A signal handler may ask, once the thread itself has.
    pub fn current() -> Option<&'static CallSite> {
        MARKER.get()
    }
}

pub(crate) fn marker_address() -> u64 {
    MARKER.with(|marker| marker.as_ptr().expose_provenance() as u64)
}

/// `is_shared` says whether other threads may be at the same site. Atomic additions would slow a loop that allocates.
#[inline(always)]
pub(crate) fn note_allocation(bytes: usize, is_shared: impl Fn() -> bool) {
    let Some(site) = MARKER.get() else { return };
    for (total, amount) in [(&site.allocations, 1), (&site.bytes, bytes as u64)] {
        if is_shared() {
            total.fetch_add(amount, Relaxed);
        } else {
            total.store(total.load(Relaxed) + amount, Relaxed);
        }
    }
}
