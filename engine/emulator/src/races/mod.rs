//! The race detector. A race is two accesses to one scalar, at least one a write, where neither happens before the
//! other.
//!
//! Each scalar has a [`ShadowCell`] with the stamps of its last write and of two reads. Two are enough, because
//! whichever thread writes next made at most one of them. Cells are not locked, so simultaneous accesses from different
//! cores may hide a race, but the order of the steps here prevents false reports.

mod deferred;
mod order;
mod shadow;
mod stamp;

use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

pub use self::deferred::{DeferredReads, WarpRead};
pub use self::order::{BlockClock, LaunchOrder, RaceChecker, WarpClock};
pub use self::shadow::{CellBudget, MAX_CELLS, Shadow, ShadowCell};
use self::stamp::kind_of;
pub use self::stamp::{Checked, Conflict, StampKind};

impl RaceChecker<'_> {
    /// Checks and records a plain read. Call it after loading the value. Returns whether an atomic wrote that value.
    #[inline(always)]
    pub fn read(&self, cell: &ShadowCell, lane: usize) -> Checked<bool> {
        let write = cell.write.load(Acquire);
        if matches!(kind_of(write), StampKind::Plain | StampKind::Accumulate) {
            self.check(write, lane)?;
        }
        self.note_read(cell, lane);
        Ok(matches!(kind_of(write), StampKind::Atomic | StampKind::Accumulate))
    }

    /// Checks and records a plain write. `store` must write the value, and return whether memory already held it.
    #[inline(always)]
    pub fn write(&self, cell: &ShadowCell, lane: usize, is_contended: bool, store: impl FnOnce() -> bool) -> Checked {
        let reads = cell.reads.each_ref().map(|read| read.load(Acquire));
        let write = cell.write.load(Acquire);
        let is_same_value = store();
        if write | reads[0] | reads[1] == 0 && !is_contended {
            cell.write.store(self.stamp(lane, StampKind::Plain), Release);
            return Ok(());
        }
        let after_write = self.check(write, lane);
        let kind = if is_same_value && (after_write.is_err() || kind_of(write) == StampKind::SameValue) {
            StampKind::SameValue
        } else {
            reads.into_iter().try_for_each(|read| self.check(read, lane))?;
            after_write?;
            StampKind::Plain
        };
        if !is_contended {
            cell.write.store(self.stamp(lane, kind), Release);
        } else if cell.write.compare_exchange(write, self.stamp(lane, kind), AcqRel, Acquire).is_err() {
            // Another core is writing too. Its value is unknown, so assume that it is the same.
            cell.write.store(self.stamp(lane, StampKind::SameValue), Release);
        }
        Ok(())
    }

    /// Records an atomic update of memory that has had no plain access, so that nothing can race with it yet.
    #[inline(always)]
    pub fn note_update(&self, cell: &ShadowCell, lane: usize, kind: StampKind) {
        cell.write.store(self.stamp(lane, kind), Release);
    }

    /// Checks and records an atomic update. Call it before updating, so that a thread that sees the value sees the stamp.
    #[inline(always)]
    pub fn update(&self, cell: &ShadowCell, lane: usize, kind: StampKind) -> Checked {
        let write = cell.write.load(Acquire);
        if write != 0 && kind_of(write) == StampKind::Plain {
            self.check(write, lane)?;
            // This thread is ordered after the write, but others may not be. Keep the write as a read, which races with
            // the same accesses.
            cell.reads[1].store(write, Release);
        }
        if kind == StampKind::Accumulate {
            cell.reads.iter().try_for_each(|read| self.check(read.load(Acquire), lane))?;
        }
        // The stamp of a concurrent atomic of the same kind reveals the same races, and leaving it spares the other
        // cores' caches.
        if kind_of(write) != kind || self.trivially_follows(write, lane) {
            cell.write.store(self.stamp(lane, kind), Release);
        }
        Ok(())
    }
}
