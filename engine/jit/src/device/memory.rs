//! Serves the prelude's requests about device arrays. The owner of a device array is an object that wraps its memory.

use std::ops::Range;
use std::time::Instant;

use jitpad_compiler::Compiler;
use jitpad_device::DeviceMemory;
use jitpad_ir::Diagnostic;
use jitpad_runtime::TypedValue;

use super::failure::{from_device, no_service};
use super::mirrors::{Direction, Traffic, host_bytes};
use super::operands::{handle, memory_at};
use super::pins::Pins;
use super::scheduler::Scheduler;

/// What a request about memory may use.
pub struct MemoryService<'a> {
    pub scheduler: &'a mut Scheduler,
    pub pins: &'a mut Pins,
    pub traffic: &'a mut Traffic,
    pub compiler: &'a mut Compiler,
}

impl MemoryService<'_> {
    pub fn serve(&mut self, service: &str, operands: &TypedValue<'_>) -> Result<Vec<u64>, Diagnostic> {
        match (service, operands.words()) {
            ("allocate", &[bytes]) => {
                let memory = self.scheduler.selection.device()?.allocate::<u8>(bytes as usize).map_err(from_device)?;
                let address = memory.address();
                return Ok(vec![handle(memory)?, address]);
            }
            ("upload", &[_, _, start, bytes, _]) => self.copy(Direction::In, operands, start..start + bytes)?,
            ("download", &[_, _, start, bytes, _]) => self.copy(Direction::Out, operands, start..start + bytes)?,
            ("duplicate", &[.., bytes, _]) => {
                let to = part_at(operands, 0, bytes)?;
                let from = part_at(operands, 2, bytes)?;
                let queue = self.scheduler.queue_at(operands, 5)?;
                self.scheduler.enqueue(&queue, |stream| stream.then_copy_on_device(&from, &to))?;
            }
            ("pin", &[_, start, bytes]) => {
                let is_pinned =
                    self.pins.pin(operands.object_at(0), start..start + bytes, self.scheduler, self.compiler)?;
                return Ok(vec![is_pinned.into()]);
            }
            ("unpin", &[start]) => {
                let waited = self.scheduler.wait(self.compiler);
                self.pins.unpin(start);
                waited?;
            }
            _ => return Err(no_service(service)),
        }
        Ok(Vec::new())
    }

    /// Copies between a device array and the host. As in CUDA, the copy is asynchronous only if the host memory is
    /// pinned and a stream is named.
    fn copy(&mut self, direction: Direction, operands: &TypedValue<'_>, host: Range<u64>) -> Result<(), Diagnostic> {
        let memory = part_at(operands, 0, host.end - host.start)?;
        if operands.words()[4] != 0 && self.pins.covers(&host, memory.device()) && !self.scheduler.is_lockstep()? {
            let queue = self.scheduler.queue_at(operands, 4)?;
            let start = std::ptr::with_exposed_provenance_mut(host.start as usize);
            // SAFETY: the pin keeps the memory allocated until the device is idle. The memory holds plain numbers, so a
            // program that reads it too soon only gets stale values, as it would from a card.
            return self.scheduler.enqueue(&queue, |stream| unsafe {
                match direction {
                    Direction::In => stream.then_copy_from_pointer(start, &memory),
                    Direction::Out => stream.then_copy_to_pointer(&memory, start),
                }
            });
        }
        self.scheduler.wait(self.compiler)?;
        // SAFETY: the prelude passes the bytes of a host array that it keeps alive.
        let bytes = unsafe { host_bytes(&host) };
        let began = Instant::now();
        let copied = match direction {
            Direction::In => memory.copy_from_host(0, bytes),
            Direction::Out => memory.copy_to_host(0, bytes),
        };
        self.traffic.note(direction, bytes.len(), began);
        copied.map_err(from_device)
    }
}

/// A range of a device array's memory. Leaf `leaf` is the array's owner, and the next leaf is the start address.
fn part_at(operands: &TypedValue<'_>, leaf: usize, bytes: u64) -> Result<DeviceMemory, Diagnostic> {
    let memory = memory_at(operands, leaf);
    let offset = if bytes == 0 { 0 } else { operands.words()[leaf + 1].wrapping_sub(memory.address()) };
    memory.slice(offset as usize, bytes as usize).map_err(from_device)
}
