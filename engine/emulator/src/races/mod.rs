//! The race detector. A race is two accesses to one scalar, at least one a write, where neither happens before the
//! other.
//!
//! Each scalar has a [`ShadowCell`] with the stamps of its last write and of two reads. Two are enough, because
//! whichever thread writes next made at most one of them. Cells are not locked, so simultaneous accesses from different
//! cores may hide a race, but the order of the steps here prevents false reports.

mod order;
mod shadow;
mod stamp;

use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

pub use self::order::{BlockClock, LaunchOrder, Observer, WarpClock};
pub use self::shadow::{Allowance, Cell, Cells, Shadow};
use self::stamp::{Checked, use_of};
pub use self::stamp::{Conflict, Use};

impl Observer<'_> {
    /// Checks and records a plain read. Call it after loading the value. Returns whether an atomic wrote that value.
    #[inline(always)]
    pub fn read(&self, cell: &Cell, lane: usize) -> Checked<bool> {
        let write = cell.write.load(Acquire);
        if matches!(use_of(write), Use::Plain | Use::Accumulate) {
            self.check(write, lane)?;
        }
        let slot = usize::from(!self.plainly_follows(cell.reads[0].load(Acquire), lane));
        cell.reads[slot].store(self.stamp(lane, Use::Plain), Release);
        Ok(matches!(use_of(write), Use::Atomic | Use::Accumulate))
    }

    /// Checks and records a plain write. `store` must write the value, and return whether memory already held it.
    #[inline(always)]
    pub fn write(&self, cell: &Cell, lane: usize, store: impl FnOnce() -> bool) -> Checked {
        let reads = cell.reads.each_ref().map(|read| read.load(Acquire));
        let write = cell.write.load(Acquire);
        let is_same_value = store();
        let after_write = self.check(write, lane);
        let how = if is_same_value && (after_write.is_err() || use_of(write) == Use::Agreed) {
            Use::Agreed
        } else {
            reads.into_iter().try_for_each(|read| self.check(read, lane))?;
            after_write?;
            Use::Plain
        };
        if cell.write.compare_exchange(write, self.stamp(lane, how), AcqRel, Acquire).is_err() {
            // Another core is writing too. Its value is unknown, so assume that it is the same.
            cell.write.store(self.stamp(lane, Use::Agreed), Release);
        }
        Ok(())
    }

    /// Checks and records an atomic update. Call it first, so that any thread that sees the new value sees the stamp.
    #[inline(always)]
    pub fn update(&self, cell: &Cell, lane: usize, how: Use) -> Checked {
        let write = cell.write.load(Acquire);
        if write != 0 && use_of(write) == Use::Plain {
            self.check(write, lane)?;
            // This thread is ordered after the write, but others may not be. Keep the write as a read, which races with
            // the same accesses.
            cell.reads[1].store(write, Release);
        }
        if how == Use::Accumulate {
            cell.reads.iter().try_for_each(|read| self.check(read.load(Acquire), lane))?;
        }
        // The stamp of a concurrent atomic of the same kind reveals the same races, and leaving it spares the other
        // cores' caches.
        if use_of(write) != how || self.plainly_follows(write, lane) {
            cell.write.store(self.stamp(lane, how), Release);
        }
        Ok(())
    }
}
