//! The prelude's device arrays and pinned arrays. A device array's owner is an object around its memory.

use std::ops::Range;
use std::time::Instant;

use jitpad_device::{Device, DeviceMemory, HostMemory};
use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_runtime::Owned;

use super::failure::from_device;
use super::mirrors::{Direction, host_bytes};
use super::{Words, handle, no_service};
use crate::Engine;

/// The host memory that a stream can copy while the host goes on.
#[derive(Default)]
pub struct Pins(Vec<Pin>);

struct Pin {
    range: Range<u64>,
    /// Comes before the owner, so that the memory is unpinned before it can be freed.
    memory: HostMemory<u8>,
    owner: Owned,
}

impl Pins {
    /// Unpins the arrays that the program no longer has. The device has to be idle.
    pub fn release_unused(&mut self) {
        self.0.retain(|pin| pin.owner.count() > 1);
    }

    fn cover(&self, range: &Range<u64>, device: &Device) -> bool {
        let covers = |pin: &Pin| pin.range.start <= range.start && range.end <= pin.range.end;
        self.0.iter().any(|pin| covers(pin) && pin.memory.device() == device)
    }
}

pub fn check_home(what: &str, home: &Device, selected: &Device) -> Result<(), Diagnostic> {
    let message = || format!("this {what} is on {}, but the device in use is {}", home.name(), selected.name());
    if home == selected { Ok(()) } else { Err(Diagnostic::new(ErrorKind::CudaError, message())) }
}

pub fn memory_at(operands: &Words, leaf: usize) -> DeviceMemory {
    operands.object(leaf).foreign().cloned().expect("a device array's owner holds its memory")
}

/// The bytes of the device array whose owner is this leaf, from the address in the next.
fn part_at(operands: &Words, leaf: usize, bytes: u64) -> Result<DeviceMemory, Diagnostic> {
    let memory = memory_at(operands, leaf);
    let offset = if bytes == 0 { 0 } else { operands.leaves[leaf + 1].wrapping_sub(memory.address()) };
    memory.slice(offset as usize, bytes as usize).map_err(from_device)
}

impl Engine {
    pub(super) fn serve_memory(&mut self, service: &str, operands: &Words) -> Result<Vec<u64>, Diagnostic> {
        match (service, &operands.leaves[..]) {
            ("allocate", &[bytes]) => {
                let memory = self.device()?.allocate::<u8>(bytes as usize).map_err(from_device)?;
                let address = memory.address();
                return Ok(vec![handle(memory)?, address]);
            }
            ("upload", &[_, _, start, bytes, _]) => self.copy(Direction::In, operands, start..start + bytes)?,
            ("download", &[_, _, start, bytes, _]) => self.copy(Direction::Out, operands, start..start + bytes)?,
            ("duplicate", &[.., bytes, _]) => {
                let to = part_at(operands, 0, bytes)?;
                let from = part_at(operands, 2, bytes)?;
                let queue = self.queue_at(operands, 5)?;
                self.enqueue(&queue, |stream| stream.then_copy_on_device(&from, &to))?;
            }
            ("pin", &[_, start, bytes]) => return Ok(vec![self.pin(operands, start..start + bytes)?.into()]),
            ("unpin", &[start]) => {
                let waited = self.wait();
                self.devices.pins.0.retain(|pin| pin.range.start != start);
                waited?;
            }
            _ => return Err(no_service(service)),
        }
        Ok(Vec::new())
    }

    /// Only a copy of pinned memory that names a stream can overlap with the host, as in CUDA.
    fn copy(&mut self, direction: Direction, operands: &Words, host: Range<u64>) -> Result<(), Diagnostic> {
        let memory = part_at(operands, 0, host.end - host.start)?;
        if operands.leaves[4] != 0 && self.devices.pins.cover(&host, memory.device()) && !self.is_lockstep()? {
            let queue = self.queue_at(operands, 4)?;
            let start = std::ptr::with_exposed_provenance_mut(host.start as usize);
            // SAFETY: a pin keeps the memory allocated until the device is idle. It holds plain numbers, so a program
            // that uses it too soon gets old ones, as it would from a card.
            return self.enqueue(&queue, |stream| unsafe {
                match direction {
                    Direction::In => stream.then_copy_from_pointer(start, &memory),
                    Direction::Out => stream.then_copy_to_pointer(&memory, start),
                }
            });
        }
        self.wait()?;
        // SAFETY: the prelude passes the bytes of a host array that it keeps alive.
        let bytes = unsafe { host_bytes(&host) };
        let began = Instant::now();
        let copied = match direction {
            Direction::In => memory.copy_from_host(0, bytes),
            Direction::Out => memory.copy_to_host(0, bytes),
        };
        self.devices.mirrors.traffic.note(direction, bytes.len(), began);
        copied.map_err(from_device)
    }

    /// Says whether this pinned it. Memory that cannot be pinned is copied all the same, only not in the background.
    fn pin(&mut self, operands: &Words, range: Range<u64>) -> Result<bool, Diagnostic> {
        if self.devices.pins.0.iter().any(|pin| pin.owner.count() == 1) {
            self.wait()?;
            self.devices.pins.release_unused();
        }
        let overlaps = |pin: &Pin| pin.range.start < range.end && range.start < pin.range.end;
        if range.is_empty() || self.devices.pins.0.iter().any(overlaps) {
            return Ok(false);
        }
        let start = std::ptr::with_exposed_provenance_mut(range.start as usize);
        let owner = operands.object(0).into();
        // SAFETY: the pin holds the array's owner, and never lends the memory.
        let pinned = unsafe { self.device()?.register_host(start, (range.end - range.start) as usize) };
        Ok(pinned.map(|memory| self.devices.pins.0.push(Pin { range, memory, owner })).is_ok())
    }
}
