//! Host arrays that are pinned in memory.

use std::ops::Range;

use jitpad_compiler::Compiler;
use jitpad_device::{Device, HostMemory};
use jitpad_ir::Diagnostic;
use jitpad_runtime::{Object, Owned};

use super::scheduler::Scheduler;

/// The pinned ranges of host memory, which a stream can copy while the host goes on running.
#[derive(Default)]
pub struct Pins(Vec<Pin>);

struct Pin {
    range: Range<u64>,
    /// This field comes before `owner`, so that the memory is unpinned before it can be freed.
    memory: HostMemory<u8>,
    owner: Owned,
}

impl Pins {
    /// Pins a range of an array, and returns whether that succeeded. Memory that is not pinned can still be copied,
    /// only not in the background.
    pub fn pin(
        &mut self,
        owner: Object<'_>,
        range: Range<u64>,
        scheduler: &mut Scheduler,
        compiler: &mut Compiler,
    ) -> Result<bool, Diagnostic> {
        if self.0.iter().any(|pin| pin.owner.as_object().count() == 1) {
            scheduler.wait(compiler)?;
            self.release_unused();
        }
        let overlaps = |pin: &Pin| pin.range.start < range.end && range.start < pin.range.end;
        if range.is_empty() || self.0.iter().any(overlaps) {
            return Ok(false);
        }
        let start = std::ptr::with_exposed_provenance_mut(range.start as usize);
        let owner = owner.into();
        // SAFETY: the pin holds the array's owner, and never hands out a reference to the memory.
        let pinned = unsafe { scheduler.selection.device()?.register_host(start, (range.end - range.start) as usize) };
        Ok(pinned.map(|memory| self.0.push(Pin { range, memory, owner })).is_ok())
    }

    /// Unpins the memory that starts at this address. The device has to be idle.
    pub fn unpin(&mut self, start: u64) {
        self.0.retain(|pin| pin.range.start != start);
    }

    /// Unpins the arrays that the program no longer has. The device has to be idle.
    pub fn release_unused(&mut self) {
        self.0.retain(|pin| pin.owner.as_object().count() > 1);
    }

    pub fn covers(&self, range: &Range<u64>, device: &Device) -> bool {
        let contains = |pin: &Pin| pin.range.start <= range.start && range.end <= pin.range.end;
        self.0.iter().any(|pin| contains(pin) && pin.memory.device() == device)
    }
}
