//! Reads of shared memory that need no check, because nothing has written to it since the block's last barrier.
//!
//! A later write could still race with them, so they are kept until one comes. Usually the next barrier comes first.

use std::cell::{Cell, RefCell};

use super::order::{BlockClock, LaunchOrder, WarpClock};
use super::shadow::Shadow;
use crate::lanes::{Lanes, WARP_SIZE};
use crate::program::Pc;

const MAX_READS: usize = 1 << 12;

#[derive(Default)]
pub struct DeferredReads {
    reads: RefCell<Vec<WarpRead>>,
    is_written: Cell<bool>,
    /// A read of what an atomic wrote may order other accesses, so then none is deferred.
    has_atomics: Cell<bool>,
}

/// One instruction's reads of scalars of one size.
pub struct WarpRead {
    pub warp: usize,
    pub pc: Pc,
    pub clock: BlockClock,
    pub lanes: Lanes,
    pub size: usize,
    /// Each lane's offset, in scalars.
    pub indices: [u32; WARP_SIZE],
}

impl DeferredReads {
    /// Keeps a read if that is enough, and returns whether it was.
    #[inline(always)]
    pub fn defer(&self, read: impl FnOnce() -> WarpRead) -> bool {
        let mut reads = self.reads.borrow_mut();
        let can_defer = !self.is_written.get() && !self.has_atomics.get() && reads.len() < MAX_READS;
        if can_defer {
            reads.push(read());
        }
        can_defer
    }

    /// Records the reads in the shadow of a block's shared memory, which has `bytes` bytes.
    pub fn before_write(&self, is_atomic: bool, order: &LaunchOrder, block: u64, shadow: &Shadow, bytes: usize) {
        self.is_written.set(true);
        self.has_atomics.set(self.has_atomics.get() || is_atomic);
        let warp_clock = WarpClock::default();
        for read in self.reads.borrow_mut().drain(..) {
            let checker = order.race_checker((block, &read.clock), (read.warp, &warp_clock), read.pc);
            let cells = shadow.cells(bytes, read.size, None);
            for lane in read.lanes {
                checker.note_read(cells.get(read.indices[lane] as usize).expect("it has no budget"), lane);
            }
        }
    }

    pub fn after_barrier(&mut self) {
        self.reads.get_mut().clear();
        self.is_written.set(false);
    }
}
